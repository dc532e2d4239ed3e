import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from garden_core.meaning.models import Models
from garden_core.meaning.protocol import address_file
from garden_core.settings import ModelSettings
from garden_core.store.cache import Cache

MODELS = Models(ModelSettings())
ENCODER = MODELS.names.encoder


def test_a_vector_hardly_depends_on_its_batch():
    text = "The pump hums."
    alone = MODELS.encode_query(ENCODER, [text])[0]
    crowded = MODELS.encode_query(ENCODER, [text, "A far longer text, which pads the other. " * 20])[0]
    assert alone @ crowded > 0.999


def test_a_query_is_never_stored():
    query = "a private question about my health"
    assert np.linalg.norm(MODELS.encode_query(ENCODER, [query])) == pytest.approx(1, abs=0.01)
    assert Cache(f"encode {ENCODER}").get([query]) == {}


def test_warmth_is_known_by_model_and_starts_nothing(tmp_path, monkeypatch):
    MODELS.warm_up()
    assert MODELS.warm()
    assert not MODELS.warm("another/encoder")
    address = address_file()
    monkeypatch.setenv("GARDEN_CACHE_DIR", str(tmp_path))
    assert not MODELS.warm()
    assert list(tmp_path.iterdir()) == []
    shutil.copy(address, address_file())
    assert MODELS.warm()
    # What a worker that was killed leaves behind.
    address_file().write_bytes(address.read_bytes().replace(b"listener-", b"gone-"))
    assert not MODELS.warm()


def test_queries_are_answered_during_a_batch():
    MODELS.warm_up()
    texts = [f"Batch text {n}. " + "word " * 240 for n in range(16)]
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(MODELS.encode, ENCODER, texts)
        answered = next(
            n for n in count() if MODELS.encode_query(ENCODER, ["quick"]).size and (n > 4 or batch.done())
        )
    assert answered > 4
    assert batch.result().shape == (16, 384)


def test_what_a_caller_puts_first_is_encoded_first():
    texts = [f"An urgent and rather long text, number {n}." for n in range(4_000)] + ["Short."]

    def stop(doing, done, total):
        if done:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        MODELS.encode(ENCODER, texts, stop)
    stored = Cache(f"encode {ENCODER}").get(texts)
    assert texts[0] in stored
    assert "Short." not in stored
