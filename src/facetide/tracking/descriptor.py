"""Telling faces apart, by the shape and the colours that the tracker measures anyway.

It compares the faces of one clip. It is far too weak to say who somebody is.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import LUMA
from facetide.geometry.surface import unit
from facetide.io.archive import read_archive
from facetide.landmarks import topology
from facetide.model.colour import to_log

WEIGHTS = Path(__file__).with_name("descriptor.npz")
FORMAT = "facetide face descriptor", 1
_SIDES, _FOREHEAD = [234, 454], 10
_SHAPE_WEIGHT = 25.0
"""Face radii to standard deviations of colour, so that both vary about equally."""
_HIDING = 1.2
"""The share of its weight that the far half of a face loses, for each unit of the sine of its turn."""


def sine_of_yaw(points: Floats) -> Floats:
    """How far faces with (..., 468, 3) landmarks are turned. It is positive if their left side is the further."""
    across = points[..., _SIDES[1], :] - points[..., _SIDES[0], :]
    return unit(across)[..., 2]


def frontal(points: Floats) -> Floats:
    """(N, 468, 3) landmarks, each face centred, turned to the front, and scaled to a radius of 1."""
    across = unit(points[:, _SIDES[1]] - points[:, _SIDES[0]])
    ahead = unit(np.cross(across, points[:, topology.CHIN] - points[:, _FOREHEAD]))
    turned = (points - points.mean(1, keepdims=True)) @ np.stack([across, np.cross(ahead, across), ahead], 2)
    return turned / np.sqrt((turned**2).sum(2).mean(1))[:, None, None]


def features(marks: np.ndarray, mirror: Indices) -> Floats:
    """(N, D): the shape and even-contrast colours of one half of each face, averaged with the other's mirror image."""
    logs = to_log(marks["look"])
    logs -= logs.mean(1, keepdims=True)
    logs /= (logs @ LUMA).std(1)[:, None, None] + 1e-2
    values = np.concatenate([_SHAPE_WEIGHT * frontal(marks["points"]), logs], 2)
    one, other = values[:, mirror[0]], values[:, mirror[1]] * np.array([-1, 1, 1, 1, 1, 1], np.float32)
    share = np.clip(0.5 + _HIDING * sine_of_yaw(marks["points"]), 0, 1)[:, None, None]
    return (other + (one - other) * share).reshape(len(marks), -1).astype(np.float32)


@dataclass(frozen=True)
class Describer:
    """A linear discriminant: the axes along which people differ most, beside how one person's pictures do."""

    mirror: Indices
    """(2, K) the landmarks of the face's right half and midline, and their mirror images."""
    mean: Floats
    axes: Floats

    def __call__(self, marks: np.ndarray) -> Floats:
        """A unit vector for each record of a track. The dot product of two is the faces' similarity."""
        return unit((features(marks, self.mirror) - self.mean) @ self.axes)


@cache
def bundled_describer() -> Describer:
    return read_archive(Describer, WEIGHTS, *FORMAT)
