"""Connections, whose every failure is one line, and the schema's versions."""

import math
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from threading import Timer
from typing import TYPE_CHECKING, Any, TypeAlias

from garden_core.errors import GardenError
from garden_core.sharing.address import MALFORMED, Address

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"

VERSION = 1
PATIENCE_SECONDS = 15.0
_CONNECT_SECONDS = 5
# The URL may override these. A server that has vanished is noticed within a minute.
_DEFAULTS = {
    "keepalives_idle": 20,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
    "fallback_application_name": "memory-garden",
}
# Under a LIMIT the planner would gamble on meeting a word early in a scan of the whole table.
_TUNING = """
    SET enable_seqscan = off; SET jit = off; SET hnsw.ef_search = 200; SET hnsw.iterative_scan = relaxed_order
"""
_GONE = ("08", "57")
"""The classes of SQLSTATE for a broken connection and a server that is stopping."""


class Unreachable(GardenError):
    """The server is down, slow or busy, or will not let the role in. Later it may be otherwise."""


@contextmanager
def connect(address: Address, seconds: float | None = PATIENCE_SECONDS) -> Iterator[Connection]:
    """A connection that commits each statement, and is cut once it has been open for this long."""
    import psycopg  # takes a tenth of a second, and is an extra

    try:
        given = psycopg.conninfo.conninfo_to_dict(address.url)
    except (psycopg.Error, UnicodeError):
        raise GardenError(MALFORMED) from None
    timeout = {"connect_timeout": math.ceil(min(seconds or math.inf, _CONNECT_SECONDS))}
    options: dict[str, Any] = _DEFAULTS | timeout | given | {"client_encoding": "utf8"}
    try:
        with psycopg.connect(autocommit=True, prepare_threshold=None, **options) as db, _cut(db, seconds):
            db.execute(f"{_TUNING}; SET statement_timeout = {int((seconds or 0) * 2000)}")
            yield db
    except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
        raise Unreachable(f"{address} is busy with another client. Nothing changed; try again.") from None
    except psycopg.Error as error:
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(_GONE):
            cure = "Check the server, the URL and ~/.pgpass."
            raise Unreachable(f"{address} cannot be reached: {_reason(error)}. {cure}") from None
        raise GardenError(f"{address} refused: {_reason(error)}. Ask its administrator.") from None
    except UnicodeError:
        raise GardenError(MALFORMED) from None
    except TimeoutError:
        raise Unreachable(f"{address} did not answer within {seconds:g} s. Try again later.") from None


@contextmanager
def _cut(db: Connection, seconds: float | None) -> Iterator[None]:
    """A frozen server obeys no timeout of its own, so the socket is shut from this side."""
    if seconds is None:
        yield
        return
    expired = False

    def shut() -> None:
        nonlocal expired
        expired = True
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=os.dup(db.fileno())) as line:
        timer = Timer(seconds, shut)
        timer.daemon = True
        timer.start()
        try:
            yield
        except Exception:
            if expired:
                raise TimeoutError from None
            raise
        finally:
            timer.cancel()


def _reason(error: "psycopg.Error") -> str:
    line = error.diag.message_primary or str(error).partition("\n")[0]
    return " ".join(line.rpartition("failed: ")[2].removeprefix("FATAL:").split()).rstrip(".")


def checked(version: int) -> int:
    if version > VERSION:
        raise GardenError(f"The server's schema is version {version}, newer than this program. Upgrade it.")
    return version


def _version(db: Connection) -> int:
    """0 where nothing was ever shared."""
    [(prepared,)] = db.execute("SELECT to_regclass('memory_garden.versions') IS NOT NULL")
    [(version,)] = db.execute("SELECT max(version) FROM memory_garden.versions") if prepared else [(0,)]
    return checked(version)


def prepare(db: Connection) -> bool:
    """Make or upgrade the schema, which the role then owns. False if it was up to date."""
    from psycopg.errors import FeatureNotSupported, InsufficientPrivilege

    if _version(db) == VERSION:
        return False
    # Held outside the transaction, so that whoever waited for it sees what the other made.
    db.execute("SELECT pg_advisory_lock(hashtext('memory_garden'))")
    try:
        with db.transaction():
            missing = range(_version(db) + 1, VERSION + 1)
            for version in missing:
                db.execute(files(__package__).joinpath(f"schema_{version}.sql").read_bytes())
                db.execute("INSERT INTO memory_garden.versions VALUES (%s)", [version])
    except InsufficientPrivilege:
        [(owns,)] = db.execute("SELECT has_database_privilege(current_database(), 'CREATE')")
        raise GardenError(
            "Only a superuser may turn pgvector on. Have one run `CREATE EXTENSION vector` in this database."
            if owns
            else "The database is not ready for gardens, and this role may not prepare it."
            " Have its administrator run `garden share --prepare URL` once."
        ) from None
    except FeatureNotSupported:
        raise GardenError("The server lacks pgvector. Install version 0.8 or later there.") from None
    db.execute("SELECT pg_advisory_unlock(hashtext('memory_garden'))")
    return bool(missing)
