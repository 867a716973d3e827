"""The Change that takes a person's skin, lips and hair to another age."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.complexion import Complexion, shaved, transfer
from facetide.appearance.creases import Creases, depths_at
from facetide.appearance.grain import stubble
from facetide.appearance.lips import rolled_in
from facetide.appearance.pigment import mottled, mottling
from facetide.appearance.sagging import ADULT, sagged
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

    skin_gain: Ramp = (14, 28), (0.8, 1.1)
    """A gain on the average's change of skin. Adults' hollows differ, so their average is too flat."""
    lip_fullness: Ramp = (30, 90), (1, 0.72)
    """A factor beyond what the averages show: the landmark network draws every lip near the usual size."""
    lip_fading: float = 1.2
    """The share of their colour that lips lose, for each share of their fullness."""
    darkest_lips: float = -0.5
    """The most contrast with the skin that can fade, in log colour."""
    creasing: tuple[tuple[float, ...], tuple[float, ...]] = (8, 22, 32, 52, 90), (0.25, 0.55, 0.72, 1.4, 2.25)
    """Ages, and how deep a skin's own creases are at each, in any unit."""
    beard: Ramp = (13, 23), (0, 1)
    """The share of a man's beard that has come."""


_TUNING = SkinTuning()


@dataclass(frozen=True)
class SkinAging:
    """One person's skin, lips and hair through life. What holds at any age is worked out once."""

    morphable: MorphableModel
    trend: Trend
    face: Face
    age: float
    male: float
    seed: int

    def to(self, age: float) -> Change:
        """The Change that takes them to an age."""
        colour = with_colourfulness(self._average_colour(age), self.face.colourfulness)
        return Change(
            self._lips * self._thinning(age) + self._sagging(age),
            colour,
            self._detail(age),
            self._smoothing(age),
            hair_years=age - self.age,
            relief=self._relief(age),
        )

    def _average_colour(self, to: float) -> Floats:
        zones, own = self._zones, self._complexion
        later = shaven_average(self.trend, to, self.male, zones)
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

    def _sagging(self, to: float) -> Floats:
        start, end = max(self.age, ADULT), max(to, ADULT)
        before, after = (self.trend.at(self.trend.offsets, age, self.male) for age in (start, end))
        return sagged(self.morphable.template, end - start, after - before)

    def _relief(self, to: float) -> Floats:
        now = depths_at(self.age, self.male)
        return self.creases.relief({name: depth - now[name] for name, depth in depths_at(to, self.male).items()})

    def _detail(self, to: float) -> Floats:
        template, shaving = self.morphable.template, self.male * (beardedness(to) - beardedness(self.age))
        pigment = mottled(to) - mottled(self.age)
        detail = pigment * self._mottling if pigment > 0 else np.zeros((DETAIL_SIZE, DETAIL_SIZE), np.float32)
        return detail + shaving * stubble(template, self.seed) if shaving > 0 else detail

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
        return shaven_average(self.trend, self.age, self.male, self._zones)

    @cached_property
    def _lips(self) -> Floats:
        return rolled_in(self.morphable.template, self.face.vertices(self.morphable))

    @cached_property
    def _mottling(self) -> Floats:
        return mottling(self.morphable.template, self.face, self.seed)

    @cached_property
    def creases(self) -> Creases:
        """Where and how this person's skin creases."""
        return Creases(self.morphable.template, self.seed, self.face)


def shaven_average(trend: Trend, age: float, male: float, zones: Zones) -> Complexion:
    """The average skin of an age and sex, with the women's where men wear beards, which average to a smear."""
    own, women = trend.colour(age, male), trend.colour(age, 0)
    bearded = np.minimum(2 * zones.blurred(zones.beard + zones.lips, 3), 1)
    return Complexion.of(own + (women - own) * per_channel(bearded, own), zones)


def _lip_fullness(age: float) -> float:
    return float(np.interp(age, *_TUNING.lip_fullness))


def _creasing(age: float) -> float:
    return float(np.interp(age, *_TUNING.creasing))


def beardedness(age: float) -> float:
    """The share of a man's beard that has come by an age."""
    return float(np.interp(age, *_TUNING.beard))
