"""The Change that takes a person's skin, lips and hair to another age."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.balding import receded, usual_hair_loss
from facetide.appearance.beard import OwnBeard
from facetide.appearance.complexion import Complexion, TransferTuning, transfer
from facetide.appearance.creases import Creases, depths_at
from facetide.appearance.greying import GREYING
from facetide.appearance.lips import rolled_in
from facetide.appearance.pigment import dulling, mottled, mottling
from facetide.appearance.sagging import ADULT, eyes_kept_open, sagged, stopped_at_usual
from facetide.appearance.whiskers import whiskers
from facetide.arrays import Floats
from facetide.attributes.trend import Trend
from facetide.geometry.fields import per_channel, ramp, resize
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

    skin_gain: Ramp = (14, 28), (1.1, 1.5)
    """A gain on the average's change of skin. Adults' hollows differ, so their average is too flat."""
    lip_fullness: Ramp = (30, 90), (1, 0.85)
    """A factor beyond the thinning that the average faces show."""
    lip_fading: float = 3.0
    """The share of their colour that lips lose, for each share of their fullness."""
    darkest_lips: float = -0.5
    """The most contrast with the skin that can fade, in log colour."""
    creasing: tuple[tuple[float, ...], tuple[float, ...]] = (8, 22, 32, 52, 90), (0.25, 0.55, 0.72, 1.4, 2.25)
    """Ages, and how deep a skin's own creases are at each, in any unit."""
    lashes: float = 0.7
    """The share of their contrast that lashes have lost in old age."""
    second_teeth: Ramp = (9, 11), (0, 1)
    """The share of the front teeth that are an adult's, and have grown into a row."""
    shaven: float = 0.95
    """The share of a beard's grain that shaving removes."""
    too_grey: tuple[float, float] = 0.4, 0.7
    """The share of grey hairs that regain their pigment, at which a white beard goes."""
    beard: Ramp = (13, 23), (0, 1)
    """The share of a man's beard that has come."""


_TUNING = SkinTuning()
_OLDER, _YOUNGER = TransferTuning(), TransferTuning(darkest=0.025, hue=0.25)
"""What is darker in a younger average is make-up and the shade of its lips, which would show as smears."""
_LEANER = {"hollow cheek": 0.6, "eye socket": 0.6, "temple": 0.3, "malar groove": 0.35, "chin crease": 0.4}
"""The hollows that open as a child's fat goes, as shares of their depth in old age."""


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
        hairline = receded(self.morphable, *(usual_hair_loss(then, self.male) for then in (self.age, age)))
        change = Change(
            self._sagging(age),
            colour,
            self._detail(age),
            self._smoothing(age),
            hair_years=age - self.age,
            relief=self._relief(age),
            hairline=hairline,
            teeth=max(_second_teeth(age) - _second_teeth(self.age), 0),
        )
        if shaving := self.shaving(age):
            shave = self.shave * shaving
            change += replace(shave, smoothing=shave.smoothing * (1 - change.smoothing))
        return replace(change, whiskers=self._whiskers(age))

    def shaving(self, to: float) -> float:
        """The share of a man's beard that goes on the way to an age: it had not come yet, or it is too grey."""
        return max(self.male * (beardedness(self.age) - beardedness(to)), self._too_grey(to))

    def _too_grey(self, to: float) -> float:
        if self.male < 0.5 or self.age <= max(to, GREYING.first_grey):
            return 0.0
        return self._beard.whiteness(self._zones) * float(ramp(GREYING.restored(self.age, to), *_TUNING.too_grey))

    def _whiskers(self, to: float) -> Floats:
        """A boy gains the shadow of a beard, and a white beard gives way to a dark one in its place."""
        template, coming = self.morphable.template, self.male * (beardedness(to) - beardedness(self.age))
        if coming > 0:
            return coming * whiskers(template, "shaven", to, self.seed)
        if share := self._too_grey(to) * beardedness(to):
            hairs = whiskers(template, "beard", to, self.seed)
            return hairs * resize(share * self._zones.blurred(self._beard.density, 2), hairs.shape)[..., None]
        return np.zeros(1, np.float32)

    @cached_property
    def shave(self) -> Change:
        """The Change that takes off a beard, or its shadow."""
        colour = with_colourfulness(self._beard.shaved(), self.face.colourfulness)
        smoothing = cv2.merge([_TUNING.shaven * self._beard.density] * 2)
        return replace(Change.none(len(self.face.fine)), colour=colour, smoothing=smoothing)

    def _average_colour(self, to: float) -> Floats:
        zones, own = self._zones, self._complexion
        later = shaven_average(self.trend, to, self.male, zones)
        gain = float(np.interp(max(to, self.age), *_TUNING.skin_gain))
        change = transfer(own, self._peers_complexion, later, zones, gain, _OLDER if to > self.age else _YOUNGER)
        lips = per_channel(zones.lips * (1 - zones.openings), change)
        change -= _TUNING.lip_fading * self._thinning(to) * own.features.clip(_TUNING.darkest_lips, 0) * lips
        change += (mottled(to) - mottled(self.age)) * self._dulling
        return change

    def _thinning(self, to: float) -> float:
        return 1 - _lip_fullness(to) / _lip_fullness(self.age)

    def _sagging(self, to: float) -> Floats:
        start, end = max(self.age, ADULT), max(to, ADULT)
        before, after = (self.trend.at(self.trend.offsets, age, self.male) for age in (start, end))
        template, own, averages = self.morphable.template, self._vertices, after - before
        sagging = sagged(template, end - start, averages) + self._lips * self._thinning(to)
        if end < start:
            sagging += stopped_at_usual(template, own, self.morphable.geometry.mean + after, sagging + averages)
        return sagging + eyes_kept_open(template, own, sagging + averages)

    def _relief(self, to: float) -> Floats:
        now = depths_at(self.age, self.male)
        depths = {name: depth - now[name] for name, depth in depths_at(to, self.male).items()}
        for name, depth in _LEANER.items():
            depths[name] += depth * (beardedness(to) - beardedness(self.age))
        return self.creases.relief(depths)

    def _detail(self, to: float) -> Floats:
        pigment = mottled(to) - mottled(self.age)
        return pigment * self.mottling if pigment > 0 else np.zeros((DETAIL_SIZE, DETAIL_SIZE), np.float32)

    def _smoothing(self, to: float) -> Floats:
        """Skin keeps the share of its grain and creases that is usual at the new age."""
        zones = self._zones
        creases = 1 - min(_creasing(to) / _creasing(self.age), 1.25)
        kept = [np.full_like(zones.nose, 1 - 0.6 * max(creases, 0)), 1 - creases + creases * 0.6 * zones.nose]
        lashes = _TUNING.lashes * max(mottled(to) - mottled(self.age), 0) * (zones.eyes - zones.openings).clip(0)
        grain, lines = ((1 - share) * zones.plain_skin for share in kept)
        return cv2.merge([grain, lines + lashes])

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
        return rolled_in(self.morphable.template, self._vertices)

    @cached_property
    def _vertices(self) -> Floats:
        return self.face.vertices(self.morphable)

    @cached_property
    def _beard(self) -> OwnBeard:
        return OwnBeard.of(self._complexion.skin, self._peers_complexion.skin, self._zones)

    @cached_property
    def _dulling(self) -> Floats:
        return dulling(self.face, self._zones, self.seed)

    @cached_property
    def mottling(self) -> Floats:
        """This person's pigment at its fullest."""
        return mottling(self.morphable.template, self.face, self.seed)

    @cached_property
    def creases(self) -> Creases:
        """Where and how this person's skin creases."""
        return Creases(self.morphable.template, self.seed, self.face)


def shaven_average(trend: Trend, age: float, male: float, zones: Zones) -> Complexion:
    """The average skin of an age and sex, with the women's where men wear beards, which average to a smear."""
    own, women = trend.colour(age, male), trend.colour(age, 0)
    return Complexion.of(own + (women - own) * per_channel(zones.around_beard, own), zones)


def _second_teeth(age: float) -> float:
    return float(np.interp(age, *_TUNING.second_teeth))


def _lip_fullness(age: float) -> float:
    return float(np.interp(age, *_TUNING.lip_fullness))


def _creasing(age: float) -> float:
    return float(np.interp(age, *_TUNING.creasing))


def beardedness(age: float) -> float:
    """The share of a man's beard that has come by an age."""
    return float(np.interp(age, *_TUNING.beard))
