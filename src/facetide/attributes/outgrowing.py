"""What a child grows out of. Adding the average growth alone would carry their fat and pout into the adult."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetide.appearance.puberty import ADULT_NECK, BABY_FAT, MALE_BONES, past_puberty
from facetide.appearance.pulls import pulled
from facetide.appearance.sagging import eyes_narrowed, jowls_narrowed
from facetide.arrays import Floats, Span
from facetide.attributes.skin import Ramp
from facetide.attributes.trend import Trend
from facetide.geometry.fields import ramp
from facetide.geometry.frames import similarity
from facetide.landmarks.topology import COUNT
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel


@dataclass(frozen=True)
class _Lasting:
    """Ages, and the share of a departure from the average of that age that an adult still has. Set by eye."""

    shape: Ramp = (0, 10), (0.7, 1)
    lag: Ramp = (0, 16), (0.2, 1)  # of being behind or ahead of their peers in growth
    pout: Ramp = (0, 16), (0.25, 1)
    depth: Ramp = (8, 16), (0.3, 1)  # as one photo suggests it
    fat: Ramp = (1, 14), (0, 1)  # here, the share of that fat which is gone
    calm: Ramp = (4, 16), (0, 0.7)  # likewise of a wide-eyed look
    jowls: Ramp = (1, 9), (0, 0.75)  # likewise of a jaw that is wider than usual
    bones: float = 0.6  # the share of the sexes' difference by which men outgrow the average fits
    grown: float = 26  # the age of the average face toward which growth leads
    most_pout: float = 12  # millimetres; a mouth that is narrower still is pursed on purpose
    mouth_height: Span = 34, 6  # millimetres above or below its corners, over which the skin comes to widen with it
    mouth_side: Span = 2.7, 1  # likewise beside it, in half widths


_LASTING = _Lasting()
_MOUTH_CORNERS = [61, 291]
_IN_PICTURE = np.array([1, 1, 0], np.float32)
"""A fit takes its depth from the average of the child's age, so depth has no lag to make up."""


@dataclass(frozen=True)
class Outgrowing:
    """One person beside their peers. Each result is (V, 3) millimetres to add."""

    model: MorphableModel
    trend: Trend
    face: Face
    age: float
    male: float

    def to(self, age: float) -> Floats:
        """The loss of baby fat and pout, and the evening out of early or late growth."""
        if not self._lost(_LASTING.lag, age):
            return np.zeros_like(self.face.fine)
        usual, grown = (self.trend.at(self.trend.shape, at, self.male) for at in (self.age, _LASTING.grown))
        own, ahead = (self.model.geometry.offset(shape - usual) for shape in (self.face.shape, grown))
        seen = ahead[:, :2] * self.model.template.face[:, None]
        lead = ahead * float(np.vdot(own[:, :2], seen) / (np.vdot(ahead[:, :2], seen) + 1e-9))
        move = -self._lost(_LASTING.shape, age) * (own - lead) - self._lost(_LASTING.lag, age) * lead * _IN_PICTURE
        return move + self._lost(_LASTING.pout, age) * self._unpouted(self._landmarks + move[:COUNT])

    def matured(self, age: float, growth: Floats) -> Floats:
        """What to add to the `growth` to an age: less fat, no jowls, and calmer eyes.

        An adult's neck and a man's bones come with it too, and go again on the way back.
        """
        template, grown = self.model.template, past_puberty(age) - past_puberty(self.age)
        move = _LASTING.bones * self.male * grown * pulled(template, MALE_BONES)
        move += grown * pulled(template, ADULT_NECK)
        move -= self._gained(_LASTING.fat, age) * pulled(template, BABY_FAT)
        if share := self._gained(_LASTING.calm, age):
            usual = self.model.geometry.mean + self.trend.at(self.trend.offsets, age, self.male)
            head = self._landmarks + growth[:COUNT] + move[:COUNT]
            move += share * eyes_narrowed(template, head, usual[:COUNT])
            move += self._gained(_LASTING.jowls, age) * jowls_narrowed(template, head, usual[:COUNT])
        return move

    def in_profile(self, age: float) -> Floats:
        """A further move in depth toward the average, for a head that was fitted to a photo and is to be turned."""
        head = self.model.geometry(self.face.shape) + self.face.fine + self.to(age)
        usual = similarity(self._usual, head, self.model.template.face)(self._usual)
        return (self._lost(_LASTING.depth, age) * (usual - head) * (0, 0, 1)).astype(np.float32)

    def _lost(self, lasting: Ramp, age: float) -> float:
        return max(1 - float(np.interp(self.age, *lasting) / np.interp(age, *lasting)), 0)

    def _gained(self, course: Ramp, age: float) -> float:
        return max(float(np.interp(age, *course) - np.interp(self.age, *course)), 0)

    @property
    def _landmarks(self) -> Floats:
        face = self.face
        return self.model.landmark_geometry(np.concatenate([face.shape, face.expression])) + face.fine[:COUNT]

    @cached_property
    def _usual(self) -> Floats:
        return self.model.geometry.mean + self.trend.at(self.trend.offsets, self.age, self.male)

    def _unpouted(self, head: Floats) -> Floats:
        """The widening of a narrow mouth to the usual width. A fit takes a child's small mouth for an expression."""
        own, usual = (float(np.ptp(vertices[_MOUTH_CORNERS, 0])) for vertices in (head, self._usual))
        x, y, _ = (self._usual - self._usual[_MOUTH_CORNERS].mean(0)).T
        across = 2 * x / usual
        near = ramp(abs(across), *_LASTING.mouth_side) * ramp(abs(y), *_LASTING.mouth_height) * self.model.template.face
        widening = np.clip(usual - own, 0, _LASTING.most_pout) / 2 * across.clip(-1, 1) * near
        return np.outer(widening, (1, 0, 0)).astype(np.float32)
