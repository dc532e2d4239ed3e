"""Step 2: fit a low-rank adapter that teaches an NLI model the garden's labels.

    python training/adapt.py WORK MODEL english|multilingual [again]

With `again`, it continues from the adapter that is in the package, at a lower rate.
"""

import json
import random
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from worlds import CONFLICT, NO_CONFLICT

from garden_core.meaning.inference import skip_unused_positions

RANK = 8
FIXED_LAYERS = re.compile(r"layer\.[012]\.")
"""The lowest layers need no change, and leaving them out shortens each backward pass."""
LONGEST = 128
SHORT = 90
BATCH, RATE = 20, 7e-4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# How often a model sees each English example, and each of the others.
MIXES = {"english": (1, 0), "multilingual": (0.25, 1.3)}
ADAPTERS = Path(__file__).parents[1] / "core/garden_core/meaning/adapters"
Row = dict[str, Any]


class Adapted(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer.bfloat16()
        self.down = torch.nn.Parameter(torch.randn(RANK, layer.in_features) / layer.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(layer.out_features, RANK))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.layer(inputs) + inputs @ self.down.T @ self.up.T
        return outputs


class Judge:
    def __init__(self, name: str) -> None:
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name).float().requires_grad_(False)
        linear = [(n, layer) for n, layer in self.model.named_modules() if isinstance(layer, torch.nn.Linear)]
        self.adapters = {path: Adapted(layer) for path, layer in linear if not FIXED_LAYERS.search(path)}
        for path, adapter in self.adapters.items():
            self.model.set_submodule(path, adapter)
        skip_unused_positions(self.model.to(DEVICE).eval())
        columns = {label.lower(): int(column) for column, label in self.model.config.id2label.items()}
        self.order = [columns[label] for label in ("contradiction", "entailment", "neutral")]

    def log_chances(self, pairs: Sequence[Sequence[str]]) -> torch.Tensor:
        firsts, seconds = map(list, zip(*pairs, strict=True))
        inputs = self.tokenizer(
            firsts,
            seconds,
            padding=True,
            pad_to_multiple_of=4,
            truncation=True,
            max_length=LONGEST,
            return_tensors="pt",
        )
        with torch.autocast(DEVICE, torch.bfloat16):
            logits: torch.Tensor = self.model(**inputs.to(DEVICE)).logits
        return logits.float()[:, self.order].log_softmax(1)

    def fit(self, batches: Sequence[Sequence[Row]], rate: float) -> None:
        rng = random.Random(0)
        learned = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(learned, rate)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.1)
        for batch in batches:
            chances = self.log_chances([_as_read(row, rng) for row in batch])
            labels = torch.tensor([row["label"] for row in batch], device=DEVICE)
            either = chances[:, CONFLICT + 1 :].logsumexp(1, keepdim=True)
            right = torch.cat([chances, either], 1).gather(1, labels[:, None])[:, 0]
            # Some mined pairs really do conflict. This loss stops pressing on a label that cannot be learned.
            loss = (1 - (0.3 * right).exp()) * torch.where(labels == NO_CONFLICT, 0.5, 1.0)
            torch.autograd.backward(loss.mean())
            torch.nn.utils.clip_grad_norm_(learned, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    @torch.no_grad()
    def load(self, path: Path) -> None:
        for name, factors in np.load(path).items():
            own = self.adapters[name]
            own.up.copy_(torch.from_numpy(factors[: len(own.up)]))
            own.down.copy_(torch.from_numpy(factors[len(own.up) :].T))

    def save(self, path: Path) -> None:
        """For each layer, the two factors of its change, as one array: `up` above `down` transposed."""
        factors = {name: torch.cat([own.up, own.down.T]) for name, own in self.adapters.items()}
        np.savez_compressed(
            path, allow_pickle=False, **{name: f.detach().half().cpu().numpy() for name, f in factors.items()}
        )


def _batches(rows: Sequence[Row], size: int, rng: random.Random) -> list[Sequence[Row]]:
    """Rows of about the same length go together, so that little of a batch is padding."""
    rows = sorted(rows, key=lambda row: len((row["a"] + row["b"]).encode()) * rng.uniform(0.8, 1.25))
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return rng.sample(batches, len(batches))


def _as_read(row: Row, rng: random.Random) -> list[str]:
    """The finder puts the longer text first. Only short ones, as duplicates, are also read the other way."""
    texts = [_restyle(row[side], rng) for side in "ab"]
    return sorted(texts, key=len, reverse=max(map(len, texts)) > SHORT or rng.random() < 0.6)


def _restyle(text: str, rng: random.Random) -> str:
    """A full stop must not give a label away."""
    if rng.random() < 0.3:
        return text[:-1] if text[-1] in ".。" else text + ("." if text.isascii() else "。")
    return text


def main(work: Path, model: str, mix: str, *, again: bool) -> None:
    rng, rows = random.Random(0), json.loads((work / "examples.json").read_text("utf-8"))
    rows = [row for row in rows for _ in range(int(rng.random() + MIXES[mix][row["multilingual"]]))]
    judge, path = Judge(model), ADAPTERS / f"{model.replace('/', '--')}.npz"
    if again:
        judge.load(path)
    print(len(rows), "rows", flush=True)
    judge.fit(_batches(rows, BATCH, rng), RATE * (0.7 if again else 1))
    judge.save(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], again=sys.argv[4:] == ["again"])
