"""The models themselves. Only the worker process imports this, because torch takes seconds to load."""

from functools import cache
from typing import Any

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

from garden_core.arrays import Floats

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
    judge = _load(CrossEncoder, model).float()
    columns = {label.lower(): int(column) for column, label in judge.config.id2label.items()}
    chances = judge.predict(pairs, apply_softmax=True, show_progress_bar=False)
    return np.asarray(chances, np.float32)[:, [columns[label] for label in NLI_LABELS]]


TASKS = {"encode": encode, "judge": judge}
