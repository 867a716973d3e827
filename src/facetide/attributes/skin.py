"""The Change that takes a person's skin, lips and hair to another age."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.complexion import Complexion, shaved, transfer
from facetide.appearance.lips import rolled_in
from facetide.appearance.wrinkles import Wrinkles, depth, stubble, unevenness
from facetide.arrays import Floats
from facetide.attributes.trend import Trend
from facetide.geometry.fields import per_channel
from facetide.model.change import COLOUR_SIZE, DETAIL_SIZE, Change
from facetide.model.colour import with_colourfulness
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.zones import Zones, zones_of

Ramp = tuple[tuple[float, float], tuple[float, float]]
"""Two ages in years, and a value at each. It is linear between them, and constant beyond."""


@dataclass(frozen=True)
class SkinTuning:
    """The numbers of the skin's aging that were set by eye."""

    skin_gain: Ramp = (14, 28), (1.0, 1.3)
    """A gain on the average's change of skin. Adults' hollows differ, so their average is too flat."""
    lip_fullness: Ramp = (30, 90), (1, 0.72)
    """A factor beyond what the averages show: the landmark network draws every lip near the usual size."""
    lip_fading: float = 1.2
    """The share of their colour that lips lose, for each share of their fullness."""
    darkest_lips: float = -0.5
    """The most contrast with the skin that can fade, in log colour."""
    beard: Ramp = (13, 23), (0, 1)
    """The share of a man's beard that has come."""


_TUNING = SkinTuning()
_BABY_FAT = 0.2
"""The depth of the folds by the eyes and the mouth that a child's fat fills, and that open as it grows up."""


@dataclass(frozen=True)
class SkinAging:
    """One person's skin, lips and hair through life. What holds at any age is worked out once."""

    morphable: MorphableModel
    trend: Trend
    wrinkles: Wrinkles
    face: Face
    age: float
    male: float
    seed: int

    def to(self, age: float) -> Change:
        """The Change that takes them to an age."""
        colour = with_colourfulness(self._average_colour(age), self.face.colourfulness)
        return Change(
            self._lips * self._thinning(age), colour, self._detail(age), self._smoothing(age), hair_years=age - self.age
        )

    def _average_colour(self, to: float) -> Floats:
        zones, own = self._zones, self._complexion
        later = Complexion.of(self.trend.colour(to, self.male), zones)
        change = transfer(
            own, self._peers_complexion, later, zones, float(np.interp(max(to, self.age), *_TUNING.skin_gain))
        )
        lips = per_channel(zones.lips * (1 - zones.openings), change)
        change -= _TUNING.lip_fading * self._thinning(to) * own.features.clip(_TUNING.darkest_lips, 0) * lips
        if shaving := self._shaving(to):
            change += shaving * shaved(own.skin + change, zones)
        return change

    def _thinning(self, to: float) -> float:
        return 1 - _lip_fullness(to) / _lip_fullness(self.age)

    def _detail(self, to: float) -> Floats:
        maturing, deepening = beardedness(to) - beardedness(self.age), max(depth(to) - depth(self.age), 0)
        if maturing > 0:
            _, eyes, lower_face, _ = zones_of(self.morphable.template, DETAIL_SIZE).bands
            deepening = deepening + _BABY_FAT * maturing * self._unevenness * (eyes + lower_face)
        detail, shaving = self._wrinkles * deepening, self.male * maturing
        return detail + shaving * stubble(self.morphable.template, self.seed) if shaving > 0 else detail

    def _shaving(self, to: float) -> float:
        return self.male * max(beardedness(self.age) - beardedness(to), 0)

    def _smoothing(self, to: float) -> Floats:
        """Skin keeps the share of its grain and creases that is usual at the new age."""
        zones = self._zones
        creases = 1 - min(_creasing(to) / _creasing(self.age), 1.25)
        shaven = 0.95 * self._shaving(to) * zones.beard
        kept = [np.float32(1 - 0.6 * max(creases, 0)), np.float32(1 - creases) + creases * 0.6 * zones.nose]
        return cv2.merge([(1 - share * (1 - shaven)) * zones.plain_skin for share in kept])

    @property
    def _zones(self) -> Zones:
        return zones_of(self.morphable.template, COLOUR_SIZE)

    @cached_property
    def _complexion(self) -> Complexion:
        return Complexion.of_face(self.face, self._zones)

    @cached_property
    def _peers_complexion(self) -> Complexion:
        return Complexion.of(self.trend.colour(self.age, self.male), self._zones)

    @cached_property
    def _lips(self) -> Floats:
        return rolled_in(self.morphable.template, self.face.vertices(self.morphable))

    @cached_property
    def _unevenness(self) -> float:
        return unevenness(self.face, self._zones)

    @cached_property
    def _wrinkles(self) -> Floats:
        return self.wrinkles.of(self.morphable.template, self.face, self.seed)


def _lip_fullness(age: float) -> float:
    return float(np.interp(age, *_TUNING.lip_fullness))


def _creasing(age: float) -> float:
    return float(np.interp(age, (8, 22), (0.25, 0.4))) + depth(age)


def beardedness(age: float) -> float:
    """The share of a man's beard that has come by an age."""
    return float(np.interp(age, *_TUNING.beard))
