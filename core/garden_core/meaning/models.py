"""Ask the worker for vectors and judgements, through the cache."""

import os
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from garden_core.arrays import Flags, Floats
from garden_core.errors import ModelsUnavailable
from garden_core.meaning.adapters import adapter_of, edition_of
from garden_core.meaning.protocol import Address, Reply, Request, address_file
from garden_core.progress import Progress, quiet
from garden_core.settings import ModelSettings
from garden_core.store.cache import Cache

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_START_SECONDS = 60
_CHARACTERS_PER_BATCH = {"encode": 20_000, "judge": 2_500, "compare": 2_500}
"""About half a second of work, which is as long as a new memory waits for its turn."""
_MOST_IN_FULL_PRECISION = 1_500
"""More are encoded in half precision, where a vector varies a little with its batch and the processor."""
_WINDOW = 4_000
"""Texts are reordered only within runs of this many, so what a caller puts first is done first."""
_THRIFT = {
    "OMP_WAIT_POLICY": "PASSIVE",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
    "MALLOC_ARENA_MAX": "1",
}
"""The worker must not spin while it waits, nor keep memory for each shape of batch and each thread."""


class Models:
    def __init__(self, names: ModelSettings) -> None:
        self.names = names

    def encode(
        self, model: str, texts: Sequence[str], progress: Progress = quiet, doing: str = "Reading"
    ) -> Floats:
        """One unit vector a text."""
        task = "encode" if len(texts) <= _MOST_IN_FULL_PRECISION else "encode in bulk"
        return self._rows(task, model, texts, texts, progress, doing)

    def judge(
        self,
        model: str,
        pairs: Sequence[tuple[str, str]],
        progress: Progress = quiet,
        doing: str = "Comparing",
    ) -> Floats:
        """For each premise and hypothesis, the chances of contradiction, entailment and neither."""
        return self._rows("judge", model, ["\0".join(pair) for pair in pairs], pairs, progress, doing)

    def compare(
        self,
        model: str,
        pairs: Sequence[tuple[str, str]],
        progress: Progress = quiet,
        doing: str = "Comparing",
    ) -> Floats:
        """The chances that two statements conflict, say the same, or neither. Plain NLI with no adapter."""
        if not adapter_of(model):
            return self.judge(model, pairs, progress, doing)
        edition = edition_of(model)
        keys = ["\0".join((edition, *pair)) for pair in pairs]
        return self._rows("compare", model, keys, pairs, progress, doing)

    def adapted(self, multilingual: Flags) -> Flags:
        """For each pair, whether the NLI model for its language has an adapter."""
        return np.where(
            multilingual, bool(adapter_of(self.names.multilingual_nli)), bool(adapter_of(self.names.nli))
        )

    def encode_query(self, model: str, texts: Sequence[str]) -> Floats:
        """As `encode`, for a few texts that someone waits for. They go first, and are never stored."""
        return _array(self._ask(Request("encode", model, list(texts), urgent=True)))

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each question and passage, the log-odds that the passage answers it. Never stored."""
        return _array(self._ask(Request("rerank", self.names.reranker, list(pairs), urgent=True))).ravel()

    def warm(self, encoder: str | None = None) -> bool:
        """Whether a search would be answered at once, with no worker to start and no model to load.

        A reranker that has proved unavailable counts as loaded. This never starts or waits for anything.
        """
        address = _address()
        if not address or not set(self._for_search(encoder)) <= set(address.ready):
            return False
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            return probe.connect_ex(address.socket) == 0

    def warm_up(self, encoder: str | None = None, *, wait: bool = True) -> None:
        """Load the encoder and, if it can be had, the reranker. Without `wait`, only set that going."""
        encoding, reranking = (Request(task, model, []) for task, model in self._for_search(encoder))
        if wait:
            self._ask(encoding)
            with suppress(ModelsUnavailable):
                self._ask(reranking)
            return
        with suppress(OSError):
            for request in (encoding, reranking):
                self._send(request).close()

    def forget(self, texts: Sequence[str]) -> None:
        """Take their vectors out of the cache."""
        for model in (self.names.encoder, self.names.multilingual_encoder):
            Cache(f"encode {model}").forget(texts)

    def _for_search(self, encoder: str | None) -> list[tuple[str, str]]:
        return [("encode", encoder or self.names.encoder), ("rerank", self.names.reranker)]

    def _rows(
        self,
        task: str,
        model: str,
        keys: Sequence[str],
        inputs: Sequence[Any],
        progress: Progress,
        doing: str,
    ) -> Floats:
        kind = task.removesuffix(" in bulk")
        cache = Cache(f"{kind} {model}")
        rows = cache.get(keys)
        missing = {key: value for key, value in zip(keys, inputs, strict=True) if key not in rows}
        total = len(rows) + len(missing)
        for batch in _batches(list(missing), _CHARACTERS_PER_BATCH[kind]):
            progress(doing, len(rows), total)
            answers = self._ask(Request(task, model, [missing[key] for key in batch]))
            fresh = dict(zip(batch, answers, strict=True))
            cache.put(fresh)
            rows |= fresh
        return _array([rows[key] for key in keys])

    def _send(self, request: Request) -> "Connection":
        connection = _connect() or self._start()
        connection.send_bytes(msgspec.msgpack.encode(request))
        return connection

    def _ask(self, request: Request, *, retry: bool = True) -> list[bytes]:
        try:
            with self._send(request) as connection:
                reply = msgspec.msgpack.decode(connection.recv_bytes(), type=Reply)
        except (EOFError, OSError):
            if retry:  # it may have left, idle, at that very moment
                return self._ask(request, retry=False)
            reply = Reply(error="the model worker stopped")
        if reply.error:
            raise ModelsUnavailable(
                f"The model {request.model} is unavailable: {reply.error.rstrip('.')}."
                " Go online once to download it, or name a local one in your settings."
            )
        return reply.rows

    def _start(self) -> "Connection":
        from subprocess import DEVNULL

        from garden_core.background import start_module

        idle_seconds, environment = str(self.names.idle_minutes * 60), _THRIFT | os.environ
        with address_file().with_suffix(".log").open("wb") as log:
            worker = start_module(
                "garden_core.meaning.worker",
                idle_seconds,
                stdin=DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
            )
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            ended = worker.poll() is not None
            if connection := _connect():
                return connection
            if ended:
                break
            time.sleep(0.02)
        raise ConnectionError("the worker did not start")


def _address() -> Address | None:
    try:
        return msgspec.json.decode(address_file().read_bytes(), type=Address)
    except (OSError, msgspec.DecodeError):
        return None


def _connect() -> "Connection | None":
    from multiprocessing import AuthenticationError
    from multiprocessing.connection import Client

    address = _address()
    try:
        return Client(address.socket, authkey=address.key) if address else None
    except (OSError, EOFError, AuthenticationError):
        return None


def _array(rows: list[bytes]) -> Floats:
    if not rows:
        return np.zeros((0, 0), np.float32)
    return np.frombuffer(b"".join(rows), np.float16).reshape(len(rows), -1).astype(np.float32)


def _batches(keys: list[str], characters: int) -> Iterator[list[str]]:
    """Texts of like length go together, so that little of a batch is padding."""
    for start in range(0, len(keys), _WINDOW):
        batch: list[str] = []
        for key in sorted(keys[start : start + _WINDOW], key=len):
            if batch and (len(batch) + 1) * max(len(key), 50) > characters:
                yield batch
                batch = []
            batch.append(key)
        yield batch
