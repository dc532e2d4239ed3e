"""The models themselves. Only the worker process imports this, because torch takes seconds to load."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from garden_core.arrays import Floats, unit
from garden_core.meaning.adapters import adapter_of

NLI_LABELS = ("contradiction", "entailment", "neutral")
_building = Lock()
"""transformers patches its own classes while it builds a model."""


def load(task: str, name: str) -> Any:
    """The model that does a task, from the hub if need be."""
    try:
        return _built(task, name)
    except OSError:
        # Asking the hub only for what is missing keeps every later start offline and quick.
        _kind(task)(name)
        return _built(task, name)


def between_layers(model: Any, pause: Callable[[], None]) -> None:
    """Have the model call `pause` every few milliseconds of its work."""
    for layer in model.modules():
        if isinstance(layer, torch.nn.LayerNorm):
            layer.register_forward_pre_hook(lambda *_: pause())


def _kind(task: str) -> Any:
    return SentenceTransformer if task.startswith("encode") else CrossEncoder


def _built(task: str, name: str) -> Any:
    with _building:
        model = _kind(task)(name, local_files_only=True).float().eval()
    if task == "compare":
        _adapt(model, name)
    if task in ("encode", "judge"):
        return model
    if model.device.type != "cpu":
        return model if task == "compare" else model.half()
    # bfloat16 is three times as fast where the processor has it, and several times slower elsewhere.
    native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return model.bfloat16() if native else model


def _adapt(judge: Any, name: str) -> None:
    """Add an NLI model's adapter into its weights."""
    with np.load(str(adapter_of(name))) as adapter, torch.no_grad():
        for layer, factors in adapter.items():
            weight = judge.model.get_submodule(layer).weight
            up, down = torch.split(torch.from_numpy(factors).to(weight), list(weight.shape))
            weight += up @ down.T


def _vectors(encoder: Any, texts: list[str]) -> Floats:
    """One unit vector a text."""
    return unit(_array(encoder.encode(texts, show_progress_bar=False, convert_to_tensor=True)))


def _chances(judge: Any, pairs: list[list[str]]) -> Floats:
    """For each pair, the chances of NLI_LABELS."""
    columns = {label.lower(): int(column) for column, label in judge.config.id2label.items()}
    chances = judge.predict(pairs, apply_softmax=True, show_progress_bar=False, convert_to_tensor=True)
    return _array(chances)[:, [columns[label] for label in NLI_LABELS]]


def _odds(reranker: Any, pairs: list[list[str]]) -> Floats:
    """For each question and passage, the log-odds that the passage answers it."""
    raw = torch.nn.Identity()
    odds = reranker.predict(
        pairs, batch_size=8, activation_fn=raw, show_progress_bar=False, convert_to_tensor=True
    )
    return _array(odds).reshape(len(pairs), 1)


def _array(tensor: Any) -> Floats:
    return np.asarray(tensor.float().cpu())


TASKS: dict[str, Callable[[Any, list[Any]], Floats]] = {
    "encode": _vectors,
    "encode in bulk": _vectors,
    "judge": _chances,
    "compare": _chances,
    "rerank": _odds,
}
