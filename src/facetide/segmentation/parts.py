"""Sorting the pixels of a head into parts, with a small U-Net. docs/training.md tells how it is trained."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.segmentation.view import HeadView

WEIGHTS = Path(__file__).with_name("parts.npz")
FORMAT = "facetide parts network", 1


class HeadPart(IntEnum):
    """The classes that the network tells apart."""

    BACKGROUND = 0
    HAIR = 1
    SKIN = 2
    CLOTHES = 3
    HAT = 4
    HELD = 5
    """A hand, a microphone, a cup."""


@cache
def _bundled() -> Network:
    return read_archive(Network, WEIGHTS, *FORMAT)


@dataclass(frozen=True)
class Chances:
    """The network's probabilities at each pixel of a view."""

    parts: Floats
    """(parts, H, W), summing to 1."""
    beard: Floats
    """Of facial hair, which as a part counts as skin."""
    glasses: Floats
    """That glasses are worn. It is given all over the band of the eyes."""


def part_chances(view: HeadView) -> Chances:
    """The probabilities from the head and from its mirror image, whose mistakes differ."""
    inputs = view.inputs()
    straight, mirrored = each(_bundled(), (inputs, inputs[:, ::-1]))
    parts, worn = np.split((straight + mirrored[..., ::-1]) / 2, [len(HeadPart)])
    odds = np.exp(parts - parts.max(0))
    return Chances(odds / odds.sum(0), *(1 + np.tanh(worn / 2)) / 2)
