import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier, Event

import numpy as np
import psycopg
import pytest

from garden_core.clock import DAY
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.sharing import publishing
from garden_core.sharing.address import Address
from garden_core.sharing.parcel import pack
from garden_core.sharing.server import Unreachable, connect, prepare
from garden_core.sharing.watching import keep_published
from support import NOW, opened, saying

LOG = "memory/2026-08-20.md"
BEES, KILN, FERRY = (
    "The bees swarmed in May.",
    "The kiln fires at 1,200 degrees.",
    "The ferry leaves at nine.",
)


def log(*lines):
    return {LOG: "".join(f"- {line}\n" for line in lines)}


def sizes(difference):
    return len(difference.new), len(difference.reworded), len(difference.gone)


def test_three_gardens_publish_at_once(meeting):
    names, inside = ("ash", "birch", "cedar"), Barrier(3, timeout=60)

    def publish(name):
        garden = meeting.garden(name, log(BEES, f"The {name} was planted by the gate."))
        # No transaction ends until all three have begun.
        meeting.publisher(name).publish(pack(garden.settle()), garden.models, lambda *_: inside.wait())

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(publish, names))
    assert meeting.sql("SELECT name, owner, size FROM memory_garden.gardens ORDER BY 1") == [
        (name, name, 2) for name in names
    ]
    assert meeting.sql("SELECT count(DISTINCT tableoid), count(*) FROM memory_garden.passages") == [(3, 6)]


def test_the_schema_is_made_once_by_a_role_that_may_and_a_later_one_is_refused(unprepared):
    with pytest.raises(GardenError, match="--prepare"):
        unprepared.publish("ash", log(BEES))

    def make(_):
        with connect(Address(unprepared.url("admin"))) as db:
            return prepare(db)

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(make, range(3))) == [False, False, True]
    unprepared.publish("ash")
    unprepared.sql("INSERT INTO memory_garden.versions VALUES (99)")
    for use in (lambda: unprepared.publish("ash"), unprepared.publisher("ash").withdraw):
        with pytest.raises(GardenError, match="version 99"):
            use()


def test_a_role_cannot_write_to_the_rows_of_another(meeting):
    meeting.publish("ash", log(BEES))
    meeting.publish("birch", log(KILN))
    before = meeting.dump()
    for table in ("memories", "passages", "vocabulary"):
        for name in (f"memory_garden.{table}", f"memory_garden.{table}_1"):
            assert meeting.sql(f"SELECT 1 FROM {name} WHERE garden = 'ash'", role="birch")
            assert meeting.sql(f"DELETE FROM {name} WHERE garden = 'ash'", role="birch") == 0
            assert meeting.sql(f"UPDATE {name} SET garden = 'birch' WHERE garden = 'ash'", role="birch") == 0
            for write in (f"INSERT INTO {name} SELECT * FROM memory_garden.{table}_1", f"TRUNCATE {name}"):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    meeting.sql(write, role="birch")
    for write in (
        "UPDATE memory_garden.memories SET garden = 'ash'",
        "UPDATE memory_garden.gardens SET owner = 'birch'",
        "SELECT memory_garden.plant('ash', 'other', 3)",
        "SELECT memory_garden.unveil('ash')",
        "SELECT memory_garden.uproot('ash')",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            meeting.sql(write, role="birch")
    with pytest.raises(GardenError, match="belongs to the role ash"):
        publishing.Publisher(Address(meeting.url("birch")), "ash").withdraw()
    assert meeting.dump() == before


@pytest.mark.parametrize("earlier", [[], [BEES]])
def test_a_server_killed_in_mid_publish_has_nothing_half_written(meeting, monkeypatch, earlier):
    if earlier:
        meeting.publish("ash", log(*earlier))
    before, garden = meeting.dump(), meeting.garden("ash", log(KILN, FERRY))
    monkeypatch.setattr(publishing, "_BATCH", 1)

    def crash(doing, done, total):
        if done == 1:
            meeting.sql("CHECKPOINT")  # so that the first row is on the disk
            meeting.cluster.crash()

    try:
        with pytest.raises(Unreachable):
            meeting.publisher("ash").publish(pack(garden.settle()), garden.models, crash)
    finally:
        meeting.cluster.start()
    assert meeting.dump() == before
    assert sizes(meeting.publish("ash")) == (2, 0, len(earlier))


def test_only_what_changed_is_sent_and_a_retirement_propagates(meeting):
    meeting.publish("ash", log(BEES, KILN))
    vectors = "SELECT id, xmin::text FROM memory_garden.passages"
    before, sent = meeting.dump(), set(meeting.sql(vectors))
    assert not meeting.publish("ash")
    assert meeting.dump() == before

    assert sizes(meeting.publish("ash", log(FERRY, BEES, KILN))) == (1, 0, 0)
    assert sent < set(meeting.sql(vectors))
    assert meeting.sql("SELECT memory->'line' FROM memory_garden.memories WHERE words @@ 'kiln'") == [(3,)]

    garden = meeting.garden("ash", {})
    garden.apply(actions.retire([saying(garden, "kiln")]))
    assert sizes(meeting.publish("ash")) == (0, 0, 1)
    assert "kiln" not in meeting.dump()
    assert len(meeting.sql(vectors)) == 2


def test_the_clock_changes_next_to_nothing(meeting, demo):
    garden, publisher = opened(demo), meeting.publisher("ash")
    snapshot = garden.settle()
    size = len(publisher.publish(pack(snapshot), garden.models).new)
    assert not publisher.compare(pack(snapshot.at(NOW + DAY / 24)))
    later = publisher.compare(pack(snapshot.at(NOW + 60 * DAY)))
    assert sizes(later) == (0, 0, 0)
    assert 0 < len(later.touched) < size / 4


def test_no_secret_or_superseded_claim_reaches_any_column(meeting):
    key, word, pin = "sk-live4Zq8Lm2Xv7Rt5Yw9Bn3K", "plum7tree9", "PIN: 48213"
    files = {
        f"memory/keys-{key}.md": f"---\ntags: [{word}]\n---\n# Hub {key}\n\n- Its password: {word}\n",
        **log(
            f"The door's {pin}",
            "~~Lunch is in the orangery.~~ (superseded 2026-08-21: Lunch moved.)",
            "Tea is at four. ~~It is served in the gazebo.~~ (superseded 2026-08-21: It is served indoors.)",
        ),
    }
    meeting.publish("ash", files)
    garden, dump = meeting.garden("ash", {}), meeting.dump().lower()
    assert len(meeting.texts()) == 3
    for hidden in (
        key,
        word,
        "pin: 48213",
        "'48213'",
        "orangeri",
        "orangery",
        "gazebo",
        saying(garden, pin).id,
    ):
        assert hidden.lower() not in dump
    [(stored,)] = meeting.sql(
        "SELECT embedding::real[] FROM memory_garden.passages JOIN memory_garden.memories USING (garden, id)"
        " WHERE words @@ 'door'"
    )
    masked, bare = garden.models.encode(
        garden.models.names.encoder, ["The door's PIN: ••••••", f"The door's {pin}"]
    )
    assert np.dot(stored, masked) > 0.995 > np.dot(stored, bare)
    assert not meeting.publish("ash", {LOG: files[LOG].replace("48213", "99999")})


def test_core_memory_stays_home_unless_named(meeting):
    files = {"SOUL.md": "I am patient.\n", "USER.md": "- Ines is diabetic.\n", "MEMORY.md": f"- {KILN}\n"}
    meeting.publish("ash", files | log(BEES) | {"memory/old/USER.md": "- Ines was ill.\n"})
    assert meeting.texts() == [BEES]
    meeting.publish("ash", core=["MEMORY.md"])
    assert meeting.texts() == [BEES, KILN]
    meeting.publish("ash")
    assert meeting.texts() == [BEES]


def test_any_text_can_be_published(meeting):
    odd = ["Robert'); DROP TABLE memories; -- 100% {x} \\u0000 $1", "a" * 5_000, "!!! ??? 1"]
    meeting.publish("ash", log(*odd))
    assert meeting.texts() == sorted(odd)


def test_withdrawing_leaves_nothing_and_frees_the_name(meeting):
    meeting.publish("birch", log(KILN))
    before = meeting.dump()
    meeting.publish("ash", log(BEES, FERRY))
    assert meeting.publisher("ash").withdraw() == 2
    assert meeting.dump() == before
    garden = meeting.garden("ash", {})
    publishing.Publisher(Address(meeting.url("cedar")), "ash").publish(pack(garden.settle()), garden.models)
    assert len(meeting.texts()) == 3


def test_a_new_model_replaces_every_vector(meeting):
    meeting.publish("ash", log(BEES, KILN))

    class Narrow:
        def encode(self, model, texts):
            return np.tile([0.6, 0.8, 0], (len(texts), 1))

    parcel = replace(pack(meeting.garden("ash", {}).settle()), model="narrow")
    assert sizes(meeting.publisher("ash").publish(parcel, Narrow())) == (0, 2, 0)
    assert meeting.sql("SELECT vector_dims(embedding) FROM memory_garden.passages") == [(3,), (3,)]


def test_watching_outlives_the_server(meeting):
    garden, stop = meeting.garden("ash", log(BEES)), Event()
    garden.settle()
    rounds = keep_published(garden, meeting.publisher("ash"), (), stop)

    def until(condition):
        deadline = time.monotonic() + 60
        while not condition(next(rounds)):
            assert time.monotonic() < deadline

    try:
        assert sizes(next(rounds)) == (1, 0, 0)
        meeting.cluster.crash()
        try:
            (garden.root / LOG).write_text(log(KILN)[LOG])
            until(lambda outcome: isinstance(outcome, Unreachable))
        finally:
            meeting.cluster.start()
        until(lambda _: meeting.texts() == [KILN])
    finally:
        rounds.close()
