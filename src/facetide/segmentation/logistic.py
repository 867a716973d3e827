"""Yes-or-no questions about a whole head, answered from a few measured cues."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.io.archive import read_archive

WEIGHTS = Path(__file__).with_name("classifiers.npz")
FORMAT = "facetide head classifiers", 1


@dataclass(frozen=True)
class Logistic:
    """A logistic regression. Calling it with cues gives 0 for no and 1 for yes, with a narrow band of doubt."""

    weights: Floats
    bias: float

    def __call__(self, cues: Floats) -> float:
        return float(ramp(self.bias + self.weights @ cues, -0.5, 0.5))


@dataclass(frozen=True)
class Classifiers:
    """Whether a head wears glasses, and whether it has a beard."""

    glasses: Logistic
    beard: Logistic


@cache
def classifiers() -> Classifiers:
    """The bundled classifiers."""
    return read_archive(Classifiers, WEIGHTS, *FORMAT)
