"""The facts that travel with a model: its data, and its errors on faces that it had not seen."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from facetide.arrays import Mask
from facetide.attributes.trend import Trend
from facetide.training.corpus import Example
from facetide.training.estimation.estimator import HeldOut

_AGE_BANDS = 0, 6, 13, 20, 35, 50, 70, 121


def write_card(examples: Sequence[Example], held_out: HeldOut, trend: Trend, fitted: int) -> dict[str, Any]:
    """A new model's card, as JSON values."""
    ages, male = np.array([(example.age, example.male) for example in examples])[held_out.faces].T
    groups = np.array([example.group for example in examples])[held_out.faces]

    def errors(chosen: Mask) -> dict[str, float]:
        covered = (held_out.low <= ages) & (ages <= held_out.high)
        error = np.abs(held_out.age - ages)[chosen].mean()
        return {
            "photos": int(chosen.sum()),
            "years": round(float(error), 1),
            "covered": round(float(covered[chosen].mean()), 2),
        }

    subsets = {"all": ages >= 0, "female": male == 0, "male": male == 1}
    subsets |= {f"{low} to {high - 1}": (low <= ages) & (ages < high) for low, high in pairwise(_AGE_BANDS)}
    subsets |= {f"group {group}": groups == group for group in sorted(set(groups) - {""})}
    return {
        "id": hashlib.sha256(
            held_out.age.tobytes() + trend.offsets.tobytes() + trend.half_colour.tobytes()
        ).hexdigest()[:8],
        "photos": dict(Counter(example.source or "unnamed" for example in examples)),
        "fitted photos": fitted,
        "age error": {name: errors(chosen) for name, chosen in subsets.items() if chosen.any()},
        "terms": "A model is bound by the terms of the photos that it was trained on.",
    }
