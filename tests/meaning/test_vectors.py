import subprocess
import sys

import numpy as np
import pytest

from garden_core.errors import ModelsUnavailable
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.meaning.protocol import address_file
from garden_core.meaning.vectors import embed
from garden_core.settings import ModelSettings
from support import opened

MODELS = Models(ModelSettings())
CHINESE = ["温室每天早上七点浇水", "仓库的钥匙在前台"]


def test_languages_are_told_apart():
    english = [
        "Timezone: UTC",
        "Run `pnpm tauri dev` via src-tauri/Cargo.toml",
        "Renée cycles to the café daily.",
    ]
    others = [
        *CHINESE,
        "Насос снова шумит.",
        "Der Schlüssel liegt unter der Matte.",
        "Le chat dort dans la maison.",
    ]
    assert foreign([*english, *others]).tolist() == [False] * len(english) + [True] * len(others)


def test_a_chinese_folder_takes_the_multilingual_encoder():
    vectors = embed([*CHINESE, "The greenhouse is watered at seven every morning."], MODELS)
    assert vectors.multilingual
    assert vectors.whole[0] @ vectors.whole[2] > 0.7 > 0.4 > vectors.whole[0] @ vectors.whole[1]


def test_a_little_chinese_gets_no_meaningless_vector_but_is_found_by_keyword(demo):
    (demo / "memory" / "2026-08-30-cn.md").write_text("".join(f"- {line}\n" for line in CHINESE), "utf-8")
    garden = opened(demo)
    snapshot = garden.settle()
    assert not snapshot.web.vectors.multilingual
    (hit,) = garden.search("温室")
    assert snapshot.memories[hit.row].text == CHINESE[0]
    assert not snapshot.web.vectors.whole[snapshot.planting.node[hit.row]].any()


def test_the_end_of_a_long_note_is_read():
    padding = " ".join(f"Invoice {n} was filed with the accountant on time." for n in range(80))
    vectors = embed(
        [f"{padding} A swarm of bees settled in the pear tree. " + "The bees stayed. " * 20], MODELS
    )
    assert (vectors.passages @ MODELS.encode(vectors.model, ["honeybees"])[0]).max() > 0.3


def test_a_missing_model_is_named_and_the_worker_lives_on(tmp_path):
    with pytest.raises(ModelsUnavailable, match="nowhere"):
        MODELS.encode(str(tmp_path / "nowhere"), ["text"])
    assert MODELS.encode(MODELS.names.encoder, [f"A text about {tmp_path}"]).shape == (1, 384)
    assert address_file().stat().st_mode & 0o077 == 0


def test_no_process_but_the_worker_imports_torch(demo):
    script = (
        "import sys, garden_app.tui.app; from garden_core.garden import Garden;"
        "Garden(sys.argv[1]).settle(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, demo], check=False).returncode == 0


def test_a_garden_changes_its_encoder_once_it_has_grown_foreign(folder):
    crops = ("beans", "peas", "leeks", "onions", "kale", "chard", "beets", "corn", "figs", "pears")
    lines = [f"- The {crop} need water in the morning." for crop in crops]
    garden = opened(folder({"a.md": "\n".join([*lines, f"- {CHINESE[0]}"])}))
    assert not garden.settle().web.vectors.multilingual
    (garden.root / "b.md").write_text(CHINESE[1], "utf-8")
    garden.refresh()
    assert garden.settle().web.vectors.multilingual


def test_a_vector_hardly_depends_on_its_batch_or_its_precision(demo, monkeypatch):
    texts = [f"Once more: {memory.text[:200]}" for memory in opened(demo).snapshot.memories[::8]]
    encoder = MODELS.names.encoder
    alone = np.vstack([MODELS.encode_query(encoder, [text]) for text in texts])
    assert MODELS.encode(encoder, texts) == pytest.approx(alone, abs=2e-4)
    MODELS.forget(texts)
    monkeypatch.setattr("garden_core.meaning.models._MOST_IN_FULL_PRECISION", 0)
    assert (MODELS.encode(encoder, texts) * alone).sum(axis=1).min() > 0.998
