"""The one process that holds the models. It keeps no texts, and leaves when idle.

Run as `python -m garden_core.meaning.worker IDLE_SECONDS`.
"""

import os
import secrets
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener

import msgspec
from filelock import FileLock, Timeout

from garden_core.meaning.protocol import Address, Reply, Request, address_file


class Worker:
    def __init__(self) -> None:
        self._busy = threading.Lock()
        self._last_used = time.monotonic()

    def serve(self, idle_seconds: float) -> None:
        key, published = secrets.token_bytes(32), address_file()
        with Listener(authkey=key, backlog=32) as listener:
            threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
            draft = published.with_suffix(".new")
            draft.touch(0o600)
            draft.write_bytes(msgspec.json.encode(Address(str(listener.address), key)))
            draft.replace(published)
            while published.exists() and (
                self._busy.locked() or time.monotonic() - self._last_used < idle_seconds
            ):
                time.sleep(1)
            published.unlink(missing_ok=True)

    def _accept(self, listener: Listener) -> None:
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                threading.Thread(target=self._talk, args=(listener.accept(),), daemon=True).start()

    def _talk(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            request = msgspec.msgpack.decode(connection.recv_bytes(), type=Request)
            connection.send_bytes(msgspec.msgpack.encode(self._answer(request)))

    def _answer(self, request: Request) -> Reply:
        with self._busy:
            try:
                from garden_core.meaning.inference import TASKS

                rows = TASKS[request.task](request.model, request.inputs)
                return Reply([row.tobytes() for row in rows.astype("float16")])
            except Exception as error:  # whatever a model raises is the client's to report
                return Reply(error=str(error).strip().split("\n")[0] or type(error).__name__)
            finally:
                self._last_used = time.monotonic()


def main() -> None:
    os.nice(5)  # the person's screen and their agent come first
    with suppress(Timeout), FileLock(address_file().with_suffix(".lock"), timeout=2):
        Worker().serve(float(sys.argv[1]))


if __name__ == "__main__":
    main()
