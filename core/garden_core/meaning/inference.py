"""The models themselves. Only the worker process imports this, because torch takes seconds to load."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from garden_core.arrays import Floats
from garden_core.meaning.adapters import adapter_of, edition_of

NLI_LABELS = ("contradiction", "entailment", "neutral")


@cache
def _load(kind: Any, name: str) -> Any:
    try:
        return kind(name, local_files_only=True)
    except OSError:
        # Asking the hub only for what is missing keeps every later start offline and quick.
        return kind(name)


def encode(model: str, texts: list[str]) -> Floats:
    """One unit vector a text."""
    vectors = _load(SentenceTransformer, model).encode(
        texts, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors, np.float32)


def judge(model: str, pairs: list[list[str]]) -> Floats:
    """For each premise and hypothesis, the chances of NLI_LABELS."""
    return _chances(_load(CrossEncoder, model).float(), pairs)


def compare(model: str, pairs: list[list[str]]) -> Floats:
    """For each two statements, the chances that they conflict, say the same, or do neither."""
    return _chances(_adapted(model, edition_of(model)), pairs)


def _chances(judge: Any, pairs: list[list[str]]) -> Floats:
    columns = {label.lower(): int(column) for column, label in judge.config.id2label.items()}
    chances = judge.predict(pairs, apply_softmax=True, show_progress_bar=False, convert_to_tensor=True)
    return np.asarray(chances.float().cpu())[:, [columns[label] for label in NLI_LABELS]]


@cache
def _adapted(model: str, edition: str) -> Any:
    """A second copy of an NLI model, with its adapter added into its weights."""
    judge = _load.__wrapped__(CrossEncoder, model).float()
    with np.load(str(adapter_of(model))) as adapter, torch.no_grad():
        for layer, factors in adapter.items():
            weight = judge.model.get_submodule(layer).weight
            up, down = torch.split(torch.from_numpy(factors).to(weight), list(weight.shape))
            weight += up @ down.T
    # bfloat16 is four times as fast where the processor has it, and several times slower elsewhere.
    native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return judge.bfloat16() if native and judge.device.type == "cpu" else judge


TASKS: dict[str, Callable[[str, list[Any]], Floats]] = {"encode": encode, "judge": judge, "compare": compare}
