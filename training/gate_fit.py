"""Fit the promotion gate on half of gate_lines.txt, and measure it on the other half.

python training/gate_fit.py           cross-validate on the fitting half; nothing is written
python training/gate_fit.py --write   write the heads, then measure them on the held-back half
"""

import json
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
from gate_lines import halves
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.reflection import gate
from garden_core.reflection.promotion import BEYOND_DOUBT
from garden_core.settings import ModelSettings, ReflectionSettings

# The vectors have unit length, so they are stretched to weigh as much as the cues do.
STRETCH = 1.5
STRENGTH = 3.0
GATE = ReflectionSettings().gate


def score(name: str, lasting: np.ndarray, kinds: np.ndarray, least: float = GATE) -> None:
    passed, true = lasting >= least, kinds == gate.LASTING
    hits = (passed & true).sum()
    print(f"{name}: {len(kinds)} lines, precision {hits}/{passed.sum()}, found {hits}/{true.sum()}")


def fit(models: Models, model: str, lines: list[tuple[str, int]]) -> list[list[float]]:
    texts, kinds = [gate.unframed(text) for text, _ in lines], np.array([kind for _, kind in lines])
    vectors = models.encode(model, texts) if model else np.zeros((len(texts), 0))
    features = np.hstack([vectors * STRETCH, gate.grammar(texts)])
    head = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000)
    tried = cross_val_predict(head, features, kinds, cv=len(lines) // 10, method="predict_proba")
    score(f"cross-validated, {model or 'grammar alone'}", tried[:, gate.LASTING], kinds)
    weights = head.fit(features, kinds).coef_
    weights[:, : vectors.shape[1]] *= STRETCH
    return weights.astype(float).round(3).tolist()


def main() -> None:
    models = Models(ModelSettings())
    fitting, held = halves()
    english = [line for line in fitting if not foreign([line[0]])[0]]
    heads = {
        models.names.encoder: fit(models, models.names.encoder, english),
        models.names.multilingual_encoder: fit(models, models.names.multilingual_encoder, fitting),
        gate.ANY_ENCODER: fit(models, gate.ANY_ENCODER, fitting),
    }
    if "--write" in sys.argv:
        Path(str(files("garden_core.reflection") / gate.HEADS_FILE)).write_text(json.dumps(heads) + "\n")
        texts, kinds = [text for text, _ in held], np.array([kind for _, kind in held])
        lasting, other = gate.weigh(texts, models)[:, gate.LASTING], foreign(texts)
        score("held back", lasting, kinds)
        score("held back, unattended", lasting, kinds, BEYOND_DOUBT)
        score("held back, English", lasting[~other], kinds[~other])
        score("held back, other languages", lasting[other], kinds[other])


if __name__ == "__main__":
    main()
