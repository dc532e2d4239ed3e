"""A PostgreSQL server of one's own, in a temporary folder and on a private socket."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg

BIN = Path(os.environ.get("POSTGRES_BIN") or Path(__file__).parents[2] / ".venv/postgres/bin").resolve()
PASSWORD = "tr0ub4dor-horse"
"""Of the role `guarded`. The others need none."""
# PostgreSQL will not run as root.
_AS = {"user": "nobody", "extra_groups": []} if os.name == "posix" and os.geteuid() == 0 else {}


def is_installed():
    """Somewhere that the user who will run it can reach."""
    return (BIN / "postgres").exists() and not (_AS and any(~up.stat().st_mode & 0o001 for up in BIN.parents))


@contextmanager
def silent_server():
    """Accepts, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"postgresql://ash@127.0.0.1:{server.getsockname()[1]}/meeting"


class Cluster:
    def __init__(self, *settings):
        # Not under pytest's folder, which only its owner may enter and whose path is too long for a socket.
        self.home = Path(tempfile.mkdtemp(prefix="garden-pg-"))
        self._databases = count()
        self._settings = ["listen_addresses=", f"unix_socket_directories={self.home}", *settings]
        if _AS:
            shutil.chown(self.home, _AS["user"])
        initdb = [BIN / "initdb", "data", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, cwd=self.home, check=True, capture_output=True, **_AS)
        (self.home / "data/pg_hba.conf").write_text("local all guarded scram-sha-256\nlocal all all trust\n")
        self.start()
        with psycopg.connect(self.url("admin", "postgres")) as db:
            db.execute("CREATE ROLE ash LOGIN; CREATE ROLE birch LOGIN; CREATE ROLE cedar LOGIN")
            db.execute(f"CREATE ROLE guarded LOGIN PASSWORD '{PASSWORD}'")

    def url(self, role, database):
        return f"postgresql://{role}@{quote(str(self.home), safe='')}/{database}"

    def new_database(self):
        name = f"meeting{next(self._databases)}"
        with psycopg.connect(self.url("admin", "postgres"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name} STRATEGY file_copy")
        return name

    def start(self):
        command = [BIN / "postgres", "-D", "data", *(f"--{setting}" for setting in self._settings)]
        with (self.home / "log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self.home, stdout=log, stderr=log, **_AS)
        while True:
            try:
                psycopg.connect(self.url("admin", "postgres")).close()
                return
            except psycopg.OperationalError:
                assert self._process.poll() is None, (self.home / "log").read_text()
                time.sleep(0.03)

    def crash(self):
        """Every process quits on the spot, with no checkpoint: the next start replays the log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.home)
