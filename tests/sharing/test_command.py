import json
import re
import sys
from functools import partial

import pytest

from garden_core.sharing.address import Address
from sharing.cluster import PASSWORD
from support import contents

FILES = {
    "USER.md": "- Ines is diabetic.\n",
    "memory/2026-08-20.md": "- The ferry leaves at nine.\n- The router's password: plum7tree9\n",
}


@pytest.fixture
def share(run):
    return partial(run, "share")


def test_it_says_what_will_leave_and_sends_nothing_without_a_yes(share, unprepared, folder):
    root = folder(FILES)
    before, command = contents(root), (root, unprepared.url("admin"), "--as", "laptop")
    for answer in ("n\n", "\n", ""):
        status, _, err = share(*command, stdin=answer)
        assert status
        assert unprepared.dump() == ""
    for words in ("2 memories will leave", "masked in 1", "stays home: USER.md (1)", "--yes"):
        assert words in err
    assert share(*command, stdin="y\n")[0] == 0
    assert "up to date" in share(*command)[1]
    assert "USER.md" in share(*command, "--core", "user.txt")[2]
    record = json.loads(share(*command, "--core", "USER.md", "--yes", "--json")[1])
    assert (record["added"], record["removed"], record["memories"], record["at_home"]) == (1, 0, 3, 0)
    assert share(*command, "--withdraw", stdin="n\n")[0]
    assert json.loads(share(*command[1:], "--withdraw", "--yes", "--json")[1])["withdrawn"] == 3
    assert "laptop" not in unprepared.dump()
    assert contents(root) == before


def test_a_password_comes_from_libpq_or_the_url_and_never_shows(share, meeting, folder, monkeypatch):
    root, url = folder(FILES), meeting.url("guarded")
    host = url.partition("@")[2]
    for good in (f"postgresql://guarded:{PASSWORD}@{host}", f"{url}?password={PASSWORD}"):
        status, out, err = share(root, good, "--as", "laptop", "--yes", "--json")
        assert status == 0
        assert PASSWORD not in out + err + meeting.dump()
    for bad in (
        f"postgresql://guarded:hush1@{host}",
        f"postgresql://guarded:hush1@hush2@{host}",
        f"postgresql://guarded:hush1/hush2@{host}",
        f"postgresql://guarded:12/hush2@{host}",
        f"postgresql://guarded:hush1%zz@{host}",
        f"postgresql://guarded:hush1%ff@{host}",
        "postgresql://guarded:hush1",
        f"postgresql://{host}?password=hush1@hush2",
        f"{url}?password=hush1&hush2",
        f"{url}&password=hush1",
        f"{url}?pasword=hush1",
        "user=guarded password=hush1",
    ):
        for places in ((root, bad), (bad, root)):
            status, out, err = share(*places, "--as", "laptop", "--yes")
            assert (bool(status), out, err.count("\n")) == (True, "", 1), bad
            assert "hush" not in err
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert share(url, "--as", "laptop", "--withdraw", "--yes")[0] == 0


def test_without_the_extra_it_says_how_to_install_it(share, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    status, _, err = share(tmp_path, "postgresql:///meeting", "--as", "laptop")
    assert (status, err.count("\n")) == (1, 1)
    assert ".[postgres]" in err


def test_the_server_is_named_wherever_the_url_names_it():
    address = Address("postgresql:///meeting?host=/run/pg&sslpassword=hush&user=ash&password=hush")
    assert address.label == "postgresql:///meeting?host=/run/pg&user=ash"


def test_a_database_s_owner_needs_only_pgvector_turned_on(share, unprepared, folder):
    unprepared.sql(f"ALTER DATABASE {unprepared.database} OWNER TO ash")
    root = folder(FILES)
    assert "CREATE EXTENSION vector" in share(root, unprepared.url("ash"), "--as", "ash", "--yes")[2]
    unprepared.sql("CREATE EXTENSION vector")
    for role in ("ash", "birch"):
        assert share(root, unprepared.url(role), "--as", role, "--yes")[0] == 0
    assert share(unprepared.url("birch"), "--as", "birch", "--withdraw", "--yes")[0] == 0
    assert len(unprepared.texts()) == 2


def test_list_and_search_give_each_memory_with_its_garden(meeting, run):
    assert json.loads(run("list", meeting.url(), "--json")[1]) == []
    meeting.publish("ash", FILES)
    assert [each["garden"] for each in json.loads(run("list", meeting.url(), "--json")[1])] == ["ash"] * 2
    assert re.search(r" ash/.* The ferry leaves at nine", run("search", meeting.url(), "ferry")[1])
    assert "--person" in run("list", meeting.url(), "--topic", "boats")[2]
