"""What the worker does to a model must not change its answers."""

import numpy as np
import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from garden_core.meaning.inference import TASKS, load, skip_unused_positions
from garden_core.settings import ModelSettings


@pytest.mark.parametrize("length", [1, 7, 16, 17, 40, 90])
def test_skipping_unused_positions_gives_the_same_answer(length):
    torch.manual_seed(length)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    positions = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}
    config = DebertaV2Config(vocab_size=50, initializer_range=0.5, share_att_key=True, **sizes, **positions)
    model, words = DebertaV2Model(config).eval(), torch.randint(1, 50, (3, length))
    whole = model(words).last_hidden_state
    skip_unused_positions(model)
    assert torch.allclose(model(words).last_hidden_state, whole, atol=1e-4)
    assert model.encoder.layer[0].attention.self.pos_ebd_size == min(length, 32)


def test_one_model_answers_with_and_without_its_adapter():
    model, pairs = load("judge", ModelSettings().nli), [["Bram has a blue van.", "Bram has a van."]]
    plain, adapted = TASKS["judge"](model, pairs), TASKS["compare"](model, pairs)
    assert plain[0, 1] > 0.9 > 0.5 > adapted[0, 1]
    assert np.array_equal(TASKS["judge"](model, pairs), plain)
