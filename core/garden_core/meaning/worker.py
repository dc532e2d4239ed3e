"""The one process that holds the models. It keeps no texts, and leaves when idle.

Run as `python -m garden_core.meaning.worker IDLE_SECONDS`.
"""

import secrets
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from garden_core.background import lower_priority
from garden_core.errors import ModelsUnavailable
from garden_core.meaning.protocol import Address, Reply, Request, address_file

_RERANKER_PATIENCE = 5
"""In seconds, for all searches together."""


class Worker:
    """Queries run in one lane and batches in another, which pauses while a query runs."""

    def __init__(self, listener: Listener, key: bytes) -> None:
        self._listener, self._published = listener, address_file()
        self._address, self._bookkeeping = Address(str(listener.address), key), threading.Lock()
        self._queries, self._batches = ThreadPoolExecutor(1, "query"), ThreadPoolExecutor(1, "batch")
        self._querying, self._importing = threading.Lock(), threading.Lock()
        self._models: dict[tuple[str, str], Any] = {}
        self._loading: dict[tuple[str, str], threading.Lock] = defaultdict(threading.Lock)
        self._awaited: dict[str, tuple[threading.Thread, float]] = {}
        self._talks: set[Connection] = set()
        self._last_used = time.monotonic()

    def serve(self, idle_seconds: float) -> None:
        threading.Thread(target=self._accept, daemon=True).start()
        self._publish()
        while self._published.exists() and (self._talks or time.monotonic() - self._last_used < idle_seconds):
            time.sleep(1)
        self._published.unlink(missing_ok=True)

    def _publish(self) -> None:
        draft = self._published.with_suffix(".new")
        draft.touch(0o600)
        draft.write_bytes(msgspec.json.encode(self._address))
        draft.replace(self._published)

    def _accept(self) -> None:
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                threading.Thread(target=self._talk, args=(self._listener.accept(),), daemon=True).start()

    def _talk(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            request = msgspec.msgpack.decode(connection.recv_bytes(), type=Request)
            self._talks.add(connection)
            reply = self._answer(request)
            self._last_used = time.monotonic()
            self._talks.remove(connection)
            connection.send_bytes(msgspec.msgpack.encode(reply))

    def _answer(self, request: Request) -> Reply:
        try:
            if request.task == "rerank" and request.inputs:
                self._await_reranker(request.model)
            model = self._model(request.task, request.model)
            if not request.inputs:
                return Reply()
            lane, work = (self._queries, self._run_first) if request.urgent else (self._batches, _run)
            return Reply(lane.submit(work, request.task, model, request.inputs).result())
        except Exception as error:  # whatever a model raises is the client's to report
            return Reply(error=_cause(error))

    def _await_reranker(self, name: str) -> None:
        """Searches wait for it to load, but not for a slow download or a hub that cannot be reached."""
        with self._bookkeeping:
            if name not in self._awaited:
                loading = threading.Thread(
                    target=self._answer, args=(Request("rerank", name, []),), daemon=True
                )
                loading.start()
                self._awaited[name] = loading, time.monotonic() + _RERANKER_PATIENCE
        loading, deadline = self._awaited[name]
        loading.join(max(0, deadline - time.monotonic()))
        if loading.is_alive():
            raise ModelsUnavailable("it is still being downloaded")

    def _model(self, task: str, name: str) -> Any:
        task = "judge" if task == "compare" else task
        key = task, name
        with self._loading[key]:
            if key not in self._models:
                self._models[key] = self._load(task, name)
                with self._bookkeeping:
                    self._address.ready.append(key)
                    if self._published.exists():
                        self._publish()
        if isinstance(self._models[key], str):
            raise ModelsUnavailable(self._models[key])
        return self._models[key]

    def _load(self, task: str, name: str) -> Any:
        """The model; or why there is no reranker, so that no later search waits for the hub again."""
        with self._importing:  # two threads at once can deadlock
            from garden_core.meaning import inference
        try:
            model = inference.load(task, name)
        except Exception as error:
            if task != "rerank":
                raise
            return _cause(error)
        inference.between_layers(model, self._give_way)
        # A model's first run is slow, and sets up its tokenizer, which both lanes then share.
        first = "A first text."
        _run(task, model, [first] if task.startswith("encode") else [[first, "And a second."]])
        return model

    def _run_first(self, task: str, model: Any, inputs: list[Any]) -> list[bytes]:
        with self._querying:
            return _run(task, model, inputs)

    def _give_way(self) -> None:
        if not threading.current_thread().name.startswith("query"):
            with self._querying:
                pass


def _run(task: str, model: Any, inputs: list[Any]) -> list[bytes]:
    from garden_core.meaning.inference import TASKS

    return [row.tobytes() for row in TASKS[task](model, inputs).astype("float16")]


def _cause(error: Exception) -> str:
    return str(error).strip().split("\n")[0] or type(error).__name__


def main() -> None:
    lower_priority()
    sys.setswitchinterval(0.0002)  # a query takes the interpreter back from a loading model hundreds of times
    key = secrets.token_bytes(32)
    lock = FileLock(address_file().with_suffix(".lock"), timeout=2)
    with suppress(Timeout), lock, Listener(authkey=key, backlog=32) as listener:
        Worker(listener, key).serve(float(sys.argv[1]))


if __name__ == "__main__":
    main()
