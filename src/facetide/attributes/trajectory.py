"""Age functions on the model's coefficients, and the trajectories along their gradients (Scherbaum et al. 2007)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.maturity import maturity, years

_STEPS = 6
"""Runge-Kutta steps along a trajectory."""
MOST_INDIVIDUAL_SHARE = 0.5
"""The longest that a face's individual part may be, as a share of the average change."""
_FLATTEST = 0.04
"""Maturity per standard deviation. Where the kernels have died out, a trajectory slows down instead of flying off."""


class AgeFunction(Protocol):
    """Maturity as a function of (N, k) coefficients in standard deviations, for a probability of being male."""

    @property
    def size(self) -> int: ...

    def __call__(self, faces: Floats, male: float) -> Floats: ...

    def gradient(self, faces: Floats, male: float) -> Floats: ...


@dataclass(frozen=True)
class RadialAge:
    """`f(x) = sum_i a_i exp(-g |x_i - x|^2) + b`, with weights `a` and bias `b` for each sex."""

    centres: Floats
    """(I, k), each the average of several faces."""
    weights: Floats
    """(2, I) for female and male."""
    bias: Floats
    gamma: float

    @property
    def size(self) -> int:
        return self.centres.shape[1]

    @cached_property
    def _squared_centres(self) -> Floats:
        return (self.centres**2).sum(1)

    def kernels(self, faces: Floats) -> Floats:
        squares = (faces**2).sum(1)[:, None] - 2 * faces @ self.centres.T + self._squared_centres
        return np.exp(-self.gamma * squares)

    def __call__(self, faces: Floats, male: float) -> Floats:
        return self.kernels(faces) @ by_sex(self.weights, male) + by_sex(self.bias, male)

    def gradient(self, faces: Floats, male: float) -> Floats:
        """`2g sum_i a_i exp(-g |x_i - x|^2) (x_i - x)`."""
        terms = self.kernels(faces) * by_sex(self.weights, male)
        return 2 * self.gamma * (terms @ self.centres - terms.sum(1)[:, None] * faces)


@dataclass(frozen=True)
class LinearAge:
    """The baseline: one straight direction for everybody of a sex."""

    slope: Floats
    """(2, k) for female and male."""
    bias: Floats

    @property
    def size(self) -> int:
        return self.slope.shape[1]

    def __call__(self, faces: Floats, male: float) -> Floats:
        return faces @ by_sex(self.slope, male) + by_sex(self.bias, male)

    def gradient(self, faces: Floats, male: float) -> Floats:
        return np.broadcast_to(by_sex(self.slope, male), faces.shape)


def by_sex(pair: Floats, male: float) -> Floats:
    """The mix of a female and a male value, for a probability of being male."""
    return (1 - male) * pair[0] + male * pair[1]


def at_most(move: Floats, length: float) -> Floats:
    """The move, shortened to `length` if it is longer, so a regressor that misjudges a face cannot move it far."""
    return move * length / max(length, float(np.linalg.norm(move)), 1e-9)


def individual_part(own: Floats, usual: Floats, true: Floats, moves: Floats) -> Floats:
    """How a face's `own` move departs from its peers' `usual` one, in the measure in which such moves are true.

    That measure is the least-squares factor, from 0 to 1, that takes the (N, k) `moves` to the `true` average change.
    """
    return (own - usual) * np.clip(usual @ true / (np.square(moves).sum(1).mean() + 1e-9), 0, 1)


def follow(function: AgeFunction, faces: Floats, male: float, rise: Floats, steps: int = _STEPS) -> Floats:
    """Integrate `dz/dt = grad f / |grad f|^2` by fourth-order Runge-Kutta, so that `f` goes up by `rise`."""

    def velocity(points: Floats) -> Floats:
        gradient = function.gradient(points, male)
        return gradient / np.maximum((gradient**2).sum(1, keepdims=True), _FLATTEST**2)

    step = np.reshape(rise, (-1, 1)) / steps
    for _ in range(steps):
        first = velocity(faces)
        second = velocity(faces + step / 2 * first)
        third = velocity(faces + step / 2 * second)
        fourth = velocity(faces + step * third)
        faces = faces + step / 6 * (first + 2 * second + 2 * third + fourth)
    return faces


def travel(function: AgeFunction, faces: Floats, male: float, to: float, start: float | None = None) -> Floats:
    """The faces at the age `to`.

    With a known `start`, each goes `to - start` years on from the age that it looks, so that someone who looks
    young stays young-looking. Without one, each goes until it looks `to`.
    """
    looks = function(faces, male)
    goal = np.full(len(faces), to) if start is None else np.maximum(years(looks) + to - start, 0)
    return follow(function, faces, male, maturity(goal) - maturity(years(looks)))
