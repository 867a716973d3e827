"""A network with one hidden layer, from a face's features to a distribution over ages and the odds of male."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity

STAGES = np.linspace(maturity(0), maturity(100), 24)
"""The maturities between which the network chooses."""
_SHARPNESS = 1.5
"""A power on the stages' probabilities, so that unlikely stages do not pull the very young and old to the middle."""


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


@dataclass(frozen=True)
class Perceptron:
    """The weights of a multilayer perceptron with one hidden layer of rectified units."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    """(hidden units, stages + 1): a logit for each stage, then the one for male."""
    output_biases: Floats

    def __call__(self, halves: Floats) -> Floats:
        """(..., 2): the expected maturity and the logit of male, from the (..., 2, D) features of both halves."""
        hidden = np.maximum(halves.mean(-2) @ self.hidden_weights + self.hidden_biases, 0)
        logits = hidden @ self.output_weights + self.output_biases
        return np.stack([softmax(_SHARPNESS * logits[..., :-1]) @ STAGES, logits[..., -1]], -1)
