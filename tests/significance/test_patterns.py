from itertools import pairwise

from support import opened, row_of


def test_chains_go_one_way_in_time_and_never_revisit(demo):
    garden = opened(demo).settle()
    lengths = set()
    for row in garden.planting.row_of_node.tolist():
        for forwards in (False, True):
            rows = garden.patterns.chain(row, forwards=forwards).rows
            lengths.add(len(rows))
            assert len(set(rows)) == len(rows)
            for a, b in pairwise(garden.memories[r] for r in rows):
                assert "file" in (a.dated, b.dated) or (b.created > a.created) == forwards
        assert len(garden.patterns.echoes(row)) <= 3
    assert lengths == {1, 2, 3, 4, 5}


def test_constellations_are_named_for_their_themes_not_their_people(demo):
    garden = opened(demo).settle()
    names = " | ".join(group.name for group in garden.patterns.constellations)
    assert all(
        theme in names for theme in ("vents", "blight", "pump", "hive", "hedgehog", "stripe", "compost")
    )
    assert not any(person.name.lower() in names for person in garden.corpus.people.everyone)
    assert sorted(row for bed in garden.patterns.beds for row in bed.rows) == list(
        range(len(garden.memories))
    )


def test_a_tunnel_joins_the_entities_that_share_a_topic(folder):
    notes = [("ilse", "orchard"), ("tomas", "orchard"), ("tomas", "billing")]
    header = "---\nid: {0}{1}\nsector: semantic\nentity: {0}\ntopic: {1}\n---\nAbout {0} and {1}."
    garden = opened(folder({f"active/{a}{b}.md": header.format(a, b) for a, b in notes})).settle()
    assert [(tunnel.name, tunnel.about) for tunnel in garden.patterns.tunnels] == [
        ("orchard", ("ilse", "tomas"))
    ]


def test_a_stated_link_is_an_echo_however_unlike_the_texts(folder):
    garden = opened(folder({"a.md": "Taxes are due. See [[b]].", "b.md": "Otters hold hands."})).settle()
    assert [(echo.row, echo.stated) for echo in garden.patterns.echoes(0)] == [(1, True)]
    assert [echo.row for echo in garden.patterns.echoes(1, forwards=True)] == [0]
    assert garden.health.coherence == 1


def test_motifs_are_subjects_in_any_script_and_never_filler_or_secrets(folder):
    lines = [
        "Fixed the oauth callback in 2026 with password=hunter-two-three",
        "Fixed the oauth redirect in 2026 with password=hunter-two-three",
        "温室的水泵坏了",
        "今天给温室浇水",
    ]
    garden = opened(folder({"notes.md": "".join(f"- {line}\n" for line in lines)})).settle()
    assert set(garden.planting.motifs(row_of(garden, "callback"))) == {"oauth", "password"}
    assert garden.planting.motifs(row_of(garden, "水泵")) == ("温室",)
