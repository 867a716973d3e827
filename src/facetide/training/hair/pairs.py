"""Pairs of a head to recolour and a real head that has the new colour.

Every head serves as both, so all that the critic can tell a recoloured one by is what the network does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import warped
from facetide.rendering.recolouring import HairView
from facetide.segmentation.colours import luma_of_planes
from facetide.segmentation.filters import blur
from facetide.training.hair.heads import Head

SIDE = 96
"""Coarse pixels across a lesson."""
Lesson = tuple[Floats | list[Floats], ...]
"""The network's inputs, its coarse and fine guides, the true hair and its core, and a real picture with its hair."""


@dataclass(frozen=True)
class _Pairing:
    """Who is paired with whom. Lightness and warmth are those of a shade, and lengths are coarse pixels."""

    light: float = 0.42  # above which hair is grey or fair
    warm: float = 0.4  # the log of red over blue above which it is fair
    elder: float = 42  # years
    grey: tuple[float, float] = 1, 0.25  # how often a grey head is drawn, and a fair one
    greying: float = 0.15  # an older head that is still dark
    sharp: float = 5  # and how many times as often a head of APPA-REAL
    weights: tuple[float, ...] = 3, 1.5, 9, 0.9, 2  # of sex, softness, set, the hair's log area and the log exposure
    peers: int = 80
    shift: int = 14  # of a lesson from its spot
    misplaced: float = 0.25  # the share of lessons whose mattes are moved, so that the network learns to mend them
    error: tuple[float, float] = 2.2, 7  # the deviation of that move, and its width


_PAIRING = _Pairing()


def _lesson(view: HairView, real: HairView, random: np.random.Generator) -> Lesson:
    colour, truth = view.exposure.colour_of(real.exposure.shade), view.mattes[:2]
    if random.random() < _PAIRING.misplaced:
        flow = blur(random.standard_normal((SIDE, SIDE, 2), np.float32), _PAIRING.error[1])
        flow *= _PAIRING.error[0] / flow.std()
        view = replace(view, mattes=np.array([warped(matte, flow, cv2.INTER_LINEAR) for matte in view.mattes]))
    return view.inputs(colour), view.coarse_guides(colour), view.fine_guides, truth, real.picture, real.mattes[:1]


@dataclass(frozen=True)
class Pairs:
    """Draws the network's lessons."""

    heads: Sequence[Head]
    chances: Floats
    """That a head is drawn as the grey or fair one of a pair."""
    peers: Indices
    """For each, the young heads that are most like it."""

    @staticmethod
    def of(heads: Sequence[Head]) -> "Pairs":
        """The pairs among these heads."""
        tuned, shades = _PAIRING, np.array([one.exposure.shade for one in heads]).T.clip(0.01)
        young = np.array([one.age < tuned.elder for one in heads])
        sharp, light = np.array([one.source == "appa-real" for one in heads]), luma_of_planes(shades) > tuned.light
        grey = ~young & (np.log(shades[0] / shades[2]) < tuned.warm)
        chances = np.select([light & grey, light, ~young], [*tuned.grey, tuned.greying])
        chances *= np.where(sharp, tuned.sharp, 1)
        traits = [(round(one.male), one.exposure.softness) for one in heads]
        sizes = np.log([(one.area, one.exposure.white[1]) for one in heads])
        traits, others = np.column_stack([traits, sharp, sizes]) * tuned.weights, np.flatnonzero(young)
        return Pairs(heads, chances / chances.sum(), others[KDTree(traits[others]).query(traits, tuned.peers)[1]])

    def __call__(self, random: np.random.Generator) -> list[Lesson]:
        """The lessons of one pair, cut at like places. Nobody is made to look half grey."""
        number = random.choice(len(self.heads), p=self.chances)
        heads, mirrored = (self.heads[number], self.heads[random.choice(self.peers[number])]), random.random(2) < 0.5
        spots = [(one.spots - one.bridge) * (-1 if flip else 1, 1) for one, flip in zip(heads, mirrored, strict=True)]
        spot, shift = random.choice(spots[random.integers(2)]), random.uniform(-_PAIRING.shift, _PAIRING.shift, 2)
        first, second = (
            head.view(own[abs(own - spot).sum(1).argmin()] + shift, SIDE, mirrored=flip)
            for head, own, flip in zip(heads, spots, mirrored, strict=True)
        )
        is_light = luma_of_planes(first.exposure.shade) > _PAIRING.light
        return [_lesson(first, second, random)] + ([_lesson(second, first, random)] if is_light else [])
