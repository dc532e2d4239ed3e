import os

import psycopg
import pytest

from garden_core.sharing.address import Address
from garden_core.sharing.parcel import pack
from garden_core.sharing.publishing import Publisher
from garden_core.sharing.server import connect, prepare
from sharing.cluster import Cluster, is_installed
from support import opened, write_files


class Meeting:
    """One database, and the folders that are published to it."""

    def __init__(self, cluster, home):
        self.cluster, self.home, self.database = cluster, home, cluster.new_database()

    def url(self, role="ash"):
        return self.cluster.url(role, self.database)

    def prepared(self):
        with connect(Address(self.url("admin"))) as db:
            prepare(db)
        return self

    def garden(self, name, files):
        return opened(write_files(self.home / name, files))

    def publisher(self, name):
        """Each role calls its garden by its own name."""
        return Publisher(Address(self.url(name)), name)

    def publish(self, name, files=None, core=()):
        garden = self.garden(name, files or {})
        return self.publisher(name).publish(pack(garden.settle(), core), garden.models)

    def sql(self, query, values=None, role="admin"):
        with psycopg.connect(self.url(role), autocommit=True) as db:
            answer = db.execute(query, values)
            return answer.fetchall() if answer.description else answer.rowcount

    def texts(self):
        return sorted(text for (text,) in self.sql("SELECT memory->>'text' FROM memory_garden.memories"))

    def dump(self):
        """Every value of every table."""
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'memory_garden' ORDER BY 1")
        return "\n".join(
            f"{table} {row}"
            for (table,) in tables
            for (row,) in self.sql(f"SELECT t::text FROM memory_garden.{table} t ORDER BY 1")
        )


@pytest.fixture(scope="package")
def cluster():
    if not is_installed() and "POSTGRES_BIN" not in os.environ:
        pytest.skip("No PostgreSQL with pgvector. .ci/run installs one, or set POSTGRES_BIN.")
    with Cluster("fsync=off") as cluster:
        yield cluster


@pytest.fixture
def unprepared(cluster, tmp_path):
    return Meeting(cluster, tmp_path)


@pytest.fixture
def meeting(unprepared):
    return unprepared.prepared()
