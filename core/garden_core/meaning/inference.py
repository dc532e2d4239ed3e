"""The models themselves. Only the worker process imports this, because torch takes seconds to load."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.util import get_device_name

from garden_core.arrays import Floats, unit
from garden_core.meaning.adapters import factors_of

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
    # Built in its final precision, a model is never in memory twice.
    with _building:
        model = _kind(task)(name, local_files_only=True, model_kwargs={"dtype": _precision(task)}).eval()
    if task == "judge":  # which no query uses, so that no other thread sees its reach change
        skip_unused_positions(model)
    return model


def _precision(task: str) -> torch.dtype:
    if task == "encode":
        return torch.float32
    if get_device_name() != "cpu":
        return torch.float32 if task == "judge" else torch.float16
    # bfloat16 is three times as fast where the processor has it, and several times slower elsewhere.
    native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def skip_unused_positions(model: Any) -> None:
    """DeBERTa weighs each word against 512 distances, however short the text. Fewer give the same answer."""

    def shorten(attention: Any, args: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        distances = named["rel_embeddings"]
        middle = len(distances) // 2
        attention.pos_ebd_size = reach = min(middle, args[0].shape[1])
        return args, named | {"rel_embeddings": distances[middle - reach : middle + reach]}

    for layer in model.modules():
        if getattr(layer, "position_buckets", 0) > 0 and hasattr(layer, "pos_ebd_size"):
            layer.register_forward_pre_hook(shorten, with_kwargs=True)


def _vectors(encoder: Any, texts: list[str]) -> Floats:
    """One unit vector a text."""
    return unit(_array(encoder.encode(texts, show_progress_bar=False, convert_to_tensor=True)))


def _chances(judge: Any, pairs: list[list[str]]) -> Floats:
    """For each pair, the chances of NLI_LABELS."""
    columns = {label.lower(): int(column) for column, label in judge.config.id2label.items()}
    chances = judge.predict(pairs, apply_softmax=True, show_progress_bar=False, convert_to_tensor=True)
    return _array(chances)[:, [columns[label] for label in NLI_LABELS]]


def _adapted_chances(judge: Any, pairs: list[list[str]]) -> Floats:
    """As `_chances`, with the adapter beside the weights, so that one copy of the model does both."""
    with ExitStack() as hooks:
        for name, factors in factors_of(judge.config.name_or_path).items():
            layer = judge.model.get_submodule(name)
            up, down = torch.split(torch.from_numpy(factors).to(layer.weight), list(layer.weight.shape))
            hooks.enter_context(layer.register_forward_hook(partial(_add_change, up, down)))
        return _chances(judge, pairs)


def _add_change(up: torch.Tensor, down: torch.Tensor, _: Any, inputs: Any, outputs: torch.Tensor) -> None:
    outputs.view(-1, len(up)).addmm_(inputs[0].reshape(-1, len(down)) @ down, up.T)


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
    "compare": _adapted_chances,
    "rerank": _odds,
}
