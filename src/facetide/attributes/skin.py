"""The Change that takes a person's skin, lips and hair to another age."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.adult_skin import OLD, WINDOW, YOUNG, SkinView, bundled, relief_shading
from facetide.appearance.balding import receded, usual_hair_loss
from facetide.appearance.beard import OwnBeard
from facetide.appearance.complexion import Complexion, TransferTuning, transfer
from facetide.appearance.creases import Creases, depths_at
from facetide.appearance.lips import rolled_in
from facetide.appearance.pigment import dulling, mottled, mottling
from facetide.appearance.puberty import past_puberty
from facetide.appearance.sagging import ADULT, eyes_kept_open, lifted, sagged, stopped_at_usual
from facetide.appearance.whiskers import whiskers
from facetide.arrays import Floats
from facetide.attributes.trend import Trend
from facetide.cores import both
from facetide.geometry.fields import per_channel, resize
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

    skin_gain: Ramp = (14, YOUNG), (1.1, 1.5)
    """A gain on the average's change of skin. Adults' hollows differ, so their average is too flat."""
    shown: float = 0.7
    """The share of new creases that the older network is shown. It flattens them, since its photos were soft."""
    features_kept: float = 0.75
    """The share of its change that the brows, the nose and the eyes' surroundings are spared, for the likeness."""
    progress: tuple[tuple[float, ...], tuple[float, ...]] = (YOUNG, 32, 52, OLD, 100), (0, 0.12, 0.72, 1, 1.2)
    """Ages, and how far skin has come at each, on the way from the younger network's faces to the older one's."""
    least_way: float = 0.5
    """The share of that way over which a network's whole change is spread at least, since it learned from long ones."""
    lip_fullness: Ramp = (30, 90), (1, 0.7)
    """A factor beyond the thinning that the average faces show."""
    lip_return: float = 0.55
    """The share of that which going younger undoes, since a thin lip that is stretched further looks painted."""
    creasing: tuple[tuple[float, ...], tuple[float, ...]] = (8, 22, 32, 52, 90), (0.25, 0.55, 0.72, 1.4, 2.25)
    """Ages, and how deep a skin's own creases are at each, in any unit."""
    most_deepening: float = 1.25
    """The greatest factor on them."""
    pores: tuple[float, float] = 0.85, 0.8
    """The share by which grain goes with them, on the way to a child and to a young adult."""
    nose_kept: float = 0.6
    """The share of that smoothing which the nose is spared, since its edges would go with it."""
    contours_kept: float = 0.8
    """Likewise the ears and the edge of the jaw."""
    least_mottled: float = 0.15
    """The unevenness that young skin has, as a share of what old age adds."""
    lashes: float = 0.7
    """The share of their contrast that lashes have lost in old age."""
    second_teeth: Ramp = (9, 11), (0, 1)
    """The share of the front teeth that are an adult's, and have grown into a row."""
    beard_kept: float = 0.8
    """The share of a beard's grain that going younger spares."""
    shaven: float = 0.95
    """The share of a beard's grain that shaving removes."""


_TUNING = SkinTuning()
_OLDER, _YOUNGER = (
    TransferTuning(),
    TransferTuning(darkest=0.025, hue=0.25, feature_factors=(0.35, 1.35), feature_hue=0.3),
)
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
        relief, colour = both(lambda: self._relief(age), lambda: self._colour(age))
        before, after = (usual_hair_loss(then, self.male) for then in (self.age, age))
        change = Change(
            self._sagging(age),
            with_colourfulness(colour, self.face.colourfulness),
            self._detail(age),
            self._smoothing(age),
            hair_years=age - self.age,
            relief=relief,
            hairline=receded(self.morphable, before, after),
            hair_loss=after - before,
            teeth=max(_second_teeth(age) - _second_teeth(self.age), 0),
        )
        if shaving := self.shaving(age):
            shave = self.shave * shaving
            change += replace(shave, smoothing=shave.smoothing * (1 - change.smoothing))
        return replace(change, whiskers=self._whiskers(age))

    def shaving(self, to: float) -> float:
        """The share of a man's beard that goes on the way to an age at which it had not come yet."""
        return max(self.male * (past_puberty(self.age) - past_puberty(to)), 0)

    def _whiskers(self, to: float) -> Floats:
        """A boy gains the shadow of a beard."""
        coming = self.male * (past_puberty(to) - past_puberty(self.age))
        return (
            coming * whiskers(self.morphable.template, "shaven", to, self.seed)
            if coming > 0
            else np.zeros(1, np.float32)
        )

    @cached_property
    def shave(self) -> Change:
        """The Change that takes off a beard, or its shadow."""
        colour = with_colourfulness(self._beard.shaved(), self.face.colourfulness)
        smoothing = cv2.merge([_TUNING.shaven * self._beard.density] * 2)
        shaven = with_colourfulness(self.trend.colour(YOUNG, 0), self.face.colourfulness)
        return replace(Change.none(len(self.face.fine)), colour=colour, smoothing=smoothing, shaving=1.0, shaven=shaven)

    def _colour(self, to: float) -> Floats:
        """The averages tell how skin grows up, and the networks how an adult's ages."""
        colour = self._growing_up(to) + (mottled(to) - mottled(self.age)) * self._dulling
        before, after = np.interp((self.age, to), *_TUNING.progress).tolist()
        if after > before:
            colour += (after - before) / max(1 - before, _TUNING.least_way) * self._older
        elif after < before:
            colour += (before - after) / max(before, _TUNING.least_way) * self._younger
        return colour

    def _growing_up(self, to: float) -> Floats:
        start, end = min(self.age, YOUNG), min(to, YOUNG)
        if start == end:
            return np.zeros((COLOUR_SIZE, COLOUR_SIZE, 3), np.float32)
        before, after = (shaven_average(self.trend, age, self.male, self._zones) for age in (start, end))
        gain = float(np.interp(max(start, end), *_TUNING.skin_gain))
        return transfer(self._complexion, before, after, self._zones, gain, _OLDER if end > start else _YOUNGER)

    @cached_property
    def _older(self) -> Floats:
        view = SkinView.of(self.face, self.male)
        if self.age < YOUNG:
            view = replace(view, logs=view.logs + self._growing_up(YOUNG)[WINDOW])
        change = view.change(bundled().older, self.shading_at(OLD), self._zones)
        zones = self._zones
        features = np.maximum(zones.brows, zones.features) * (1 - zones.eyes) * (1 - zones.lips)
        return change * per_channel(1 - _TUNING.features_kept * features, change)

    @cached_property
    def _younger(self) -> Floats:
        view = SkinView.of(self.face, self.male)
        return view.change(bundled().younger, -creases_lost(self.age, YOUNG) * view.lines(self._zones), self._zones)

    def shading_at(self, age: float) -> Floats:
        """The log brightness of the creases that they gain by an age, as the networks see it."""
        return _TUNING.shown * relief_shading(self._relief(age), self._zones)

    def _firming(self, to: float) -> float:
        """The share of an old face's weight that it had not got yet at a lower age."""
        return max(mottled(self.age) - mottled(to), 0) / (mottled(self.age) + _TUNING.least_mottled)

    def _thinning(self, to: float) -> float:
        thinning = 1 - _lip_fullness(to) / _lip_fullness(self.age)
        return max(thinning, _TUNING.lip_return * thinning)

    def _sagging(self, to: float) -> Floats:
        start, end = max(self.age, ADULT), max(to, ADULT)
        before, after = (self.trend.at(self.trend.offsets, age, self.male) for age in (start, end))
        template, own, averages = self.morphable.template, self._vertices, after - before
        sagging = sagged(template, end - start, averages) + self._lips * self._thinning(to)
        if end < start:
            sagging += self._firming(to) * lifted(template)
            sagging += stopped_at_usual(template, own, self.morphable.geometry.mean + after, sagging + averages)
        return sagging + eyes_kept_open(template, own, sagging + averages)

    def _relief(self, to: float) -> Floats:
        now = depths_at(self.age, self.male)
        depths = {name: depth - now[name] for name, depth in depths_at(to, self.male).items()}
        for name, depth in _LEANER.items():
            depths[name] += depth * (past_puberty(to) - past_puberty(self.age))
        return self.creases.relief(depths)

    def _detail(self, to: float) -> Floats:
        pigment = mottled(to) - mottled(self.age)
        return pigment * self.mottling if pigment > 0 else np.zeros((DETAIL_SIZE, DETAIL_SIZE), np.float32)

    def _smoothing(self, to: float) -> Floats:
        """Skin keeps the share of its grain and creases that is usual at the new age."""
        zones = self._zones
        creases = creases_lost(self.age, to)
        pores = float(np.interp(past_puberty(to), (0, 1), _TUNING.pores))
        kept = [
            np.full_like(zones.nose, 1 - pores * max(creases, 0)),
            1 - creases * (1 - _TUNING.nose_kept * zones.nose),
        ]
        lashes = _TUNING.lashes * max(mottled(to) - mottled(self.age), 0) * (zones.eyes - zones.openings).clip(0)
        bare = zones.plain_skin * (
            self._beardless(to) * (1 - _TUNING.contours_kept * zones.contours) if to < self.age else 1
        )
        grain, lines = ((1 - share) * bare for share in kept)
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

    def _beardless(self, to: float) -> Floats:
        """Where smoothing would not blur a beard that is still there at a lower age."""
        return 1 - _TUNING.beard_kept * self.male * past_puberty(to) * self._zones.blurred(self._beard.density, 2)

    @cached_property
    def _lips(self) -> Floats:
        return rolled_in(self.morphable.template, self._vertices)

    @cached_property
    def _vertices(self) -> Floats:
        return self.face.vertices(self.morphable)

    @cached_property
    def _beard(self) -> OwnBeard:
        return OwnBeard.of(self._complexion.skin, self._peers_complexion.skin, self._matte, self._zones)

    @property
    def _matte(self) -> Floats:
        """Of the beard."""
        return resize(self.face.texture.beard, self._zones.face.shape)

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


def creases_lost(age: float, to: float) -> float:
    """The share of a skin's own creases that goes between two ages. It is negative where they deepen."""
    before, after = np.interp((age, to), *_TUNING.creasing).tolist()
    return 1 - min(after / before, _TUNING.most_deepening)
