"""Noticing a lasting change of expression, which deepens some wrinkles and smooths others."""

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks import topology
from facetide.rendering.clips.parameters import KEYFRAMES


class Mood:
    """A face's shape, averaged over long enough for speech to cancel out."""

    def __init__(self, vertices: Floats, time: float) -> None:
        self._mean = self._drawn = vertices[: topology.COUNT]
        self._time = time

    def add(self, vertices: Floats, time: float) -> None:
        share = float(-np.expm1((self._time - time) / KEYFRAMES.mood_seconds))
        self._mean, self._time = self._mean + share * (vertices[: topology.COUNT] - self._mean), time

    def mark_drawn(self) -> None:
        self._drawn = self._mean

    @property
    def has_changed(self) -> bool:
        """Whether it is far from what it was when it was last drawn."""
        return bool(((self._mean - self._drawn) ** 2).sum(1).mean() > KEYFRAMES.most_mood**2)
