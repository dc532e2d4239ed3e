"""Ask the worker for vectors and judgements, through the cache."""

import subprocess
import sys
import time
from collections.abc import Sequence
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from typing import Any

import msgspec
import numpy as np

from garden_core.arrays import Floats
from garden_core.errors import ModelsUnavailable
from garden_core.meaning.adapters import adapter_of, edition_of
from garden_core.meaning.protocol import Address, Reply, Request, address_file
from garden_core.progress import Progress, quiet
from garden_core.settings import ModelSettings
from garden_core.store.cache import Cache

_START_SECONDS = 60
# Small enough that a search, which waits for the batch before it, still feels quick.
_CHARACTERS_PER_BATCH = 6_000


class Models:
    def __init__(self, names: ModelSettings) -> None:
        self.names = names

    def encode(
        self, model: str, texts: Sequence[str], progress: Progress = quiet, doing: str = "Reading"
    ) -> Floats:
        """One unit vector a text."""
        return self._rows("encode", model, texts, texts, progress, doing)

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

    @property
    def warm(self) -> bool:
        """Whether a query would be encoded at once, with no worker to start and no model to load."""
        if connection := _connect():
            connection.close()
        return connection is not None

    def forget(self, texts: Sequence[str]) -> None:
        """Take their vectors out of the cache."""
        for model in (self.names.encoder, self.names.multilingual_encoder):
            Cache(f"encode {model}").forget(texts)

    def _rows(
        self,
        task: str,
        model: str,
        keys: Sequence[str],
        inputs: Sequence[Any],
        progress: Progress,
        doing: str,
    ) -> Floats:
        if not keys:
            return np.zeros((0, 0), np.float32)
        cache = Cache(f"{task} {model}")
        rows = cache.get(keys)
        missing = {key: value for key, value in zip(keys, inputs, strict=True) if key not in rows}
        total = len(rows) + len(missing)
        for batch in _batches(list(missing)):
            progress(doing, len(rows), total)
            answers = self._ask(Request(task, model, [missing[key] for key in batch]))
            fresh = dict(zip(batch, answers, strict=True))
            cache.put(fresh)
            rows |= fresh
        return (
            np.frombuffer(b"".join(rows[key] for key in keys), np.float16)
            .reshape(len(keys), -1)
            .astype(np.float32)
        )

    def _ask(self, request: Request, *, retry: bool = True) -> list[bytes]:
        try:
            with _connect() or self._start() as connection:
                connection.send_bytes(msgspec.msgpack.encode(request))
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

    def _start(self) -> Connection:
        command = [
            sys.executable,
            "-P",
            "-m",
            "garden_core.meaning.worker",
            str(self.names.idle_minutes * 60),
        ]
        with address_file().with_suffix(".log").open("wb") as log:
            worker = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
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


def _connect() -> Connection | None:
    try:
        address = msgspec.json.decode(address_file().read_bytes(), type=Address)
        return Client(address.socket, authkey=address.key)
    except (OSError, EOFError, AuthenticationError, msgspec.DecodeError):
        return None


def _batches(keys: list[str]) -> list[list[str]]:
    """Texts of like length go together, so that little of a batch is padding."""
    batches: list[list[str]] = []
    for key in sorted(keys, key=len):
        if not batches or (len(batches[-1]) + 1) * max(len(key), 50) > _CHARACTERS_PER_BATCH:
            batches.append([])
        batches[-1].append(key)
    return batches
