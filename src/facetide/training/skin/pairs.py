"""Pairs of a face to change and a real face of the new age that is like it in all else."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from facetide.appearance.adult_skin import YOUNG, changeable
from facetide.arrays import Floats, Indices, Span
from facetide.attributes.skin import creases_lost
from facetide.geometry.fields import blur
from facetide.model.colour import with_colourfulness
from facetide.model.zones import Zones
from facetide.training.skin.faces import OLDEST_AGED, Adult


@dataclass(frozen=True)
class Way:
    """The ages of the faces that a network changes, and of those that it imitates."""

    sources: Span
    favoured: Span
    """Sources that are drawn twice as often."""
    targets: Span
    halfway: Span
    """Real faces that the critic must reject too, so that a network cannot stop at their age."""
    steps: int


OLDER, YOUNGER = (
    Way((19, OLDEST_AGED), (19, 38), (74, 95), (40, 62), 6500),
    Way((36, 95), (58, 95), (20, 28), (34, 52), 4000),
)
_WEIGHTS = 1, 0.7, 0.6, 0.6, 1, 0.9, 0.5
"""Of the circumstances, per deviation of each."""
_SEX_GAP, _GROUP_GAP, _PEERS = 5, 1.5, 32
_GREY, _SHOWING = 0.08, (0.6, 1.15)
"""The share of pairs that are shown without colour, and how strongly photos show new creases."""


@dataclass(frozen=True)
class Pairs:
    """Draws the lessons of one network."""

    adults: Sequence[Adult]
    way: Way
    zones: Zones
    sources: Indices
    peers: Indices
    """(adults, 2, `_PEERS`): the targets, and the faces halfway there, that are most like each adult."""

    @staticmethod
    def of(adults: Sequence[Adult], way: Way, zones: Zones) -> "Pairs":
        """The pairs among these adults."""
        ages, traits = np.array([one.age for one in adults]), np.array([one.circumstances for one in adults])
        groups = np.array([one.group for one in adults])[:, None] == ["asian", "black", "indian"]
        sexes = np.rint([one.male for one in adults])
        traits = np.column_stack([traits / traits.std(0) * _WEIGHTS, _SEX_GAP * sexes, _GROUP_GAP * groups])
        sources, favoured, *others = (np.flatnonzero((low <= ages) & (ages <= high)) for low, high in astuple(way)[:-1])
        peers = np.stack([among[KDTree(traits[among]).query(traits, _PEERS)[1]] for among in others], 1)
        return Pairs(adults, way, zones, np.append(sources, favoured), peers)

    def __call__(self, random: np.random.Generator) -> tuple[Floats, ...]:
        """The inputs, the face with its creases changed, a real one of the new age, one halfway, and a weight.

        The three share that weight, so that hair and beards tell nothing of their ages.
        """
        source, mirrored = random.choice(self.sources), random.random() < 0.5
        people = [self.adults[number] for number in (source, *map(random.choice, self.peers[source]))]
        views, shadings = zip(*(adult.unpacked(mirrored=mirrored) for adult in people), strict=True)
        if random.random() < _GREY:
            views = tuple(replace(view, logs=with_colourfulness(view.logs, 0)) for view in views)
        own, real, halfway = views
        if self.way is OLDER:
            shading = blur(shadings[0], 0.3 + 0.7 * people[0].softness) * random.uniform(*_SHOWING)
        else:
            shading = -creases_lost(people[0].age, YOUNG) * own.lines(self.zones)
        weight = np.prod([changeable(self.zones), *(view.seen * view.bare for view in views)], 0)[..., None]
        return own.inputs(shading, self.zones), own.with_shading(shading), real.logs, halfway.logs, weight
