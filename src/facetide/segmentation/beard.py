"""A man's beard and sideburns in a closeup of his head."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Span
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.landmarks import topology
from facetide.segmentation.colours import roughness_of
from facetide.segmentation.filters import floored, local_mean
from facetide.segmentation.hair import HeadOfHair
from facetide.segmentation.sideburns import before_ears

_CHEEKS = [[117, 118, 101, 36, 205, 50, 123], [346, 347, 330, 266, 425, 280, 352]]
_NOSE = [168, 343, 358, 327, 2, 98, 129, 114]
MOUSTACHE = [2, 326, 423, 426, 436, 410, 270, 269, 267, 0, 37, 39, 40, 186, 216, 206, 203, 97]
BEARD_ORIGIN = 168
"""The landmark away from which its hairs run."""


@dataclass(frozen=True)
class _Beard:
    """Tuned values. Widths are face sizes, and contrasts are in log lightness."""

    whole: Span = 0.1, 0.18  # the square face sizes at which it comes to reach the ears
    jaw: Span = 0.1, 0.2  # below the ears
    reach: float = 0.035  # the width over which stray hairs pass the matte
    strays: Span = 0.04, 0.18  # of the matte so blurred
    at_outline: Span = -0.12, -0.05  # outside the face, where the matte falls short
    thinning: float = 0.04  # the width over which it thins out
    thick: Span = 0.35, 0.95  # of the matte so blurred
    faint: Span = 0.05, 0.4  # of the matte, on the upper lip
    mouth: float = 0.2  # the widest gap that it leaves in the matte
    bristly: Span = 0.006, 0.019  # its roughness
    lip: Span = -0.12, -0.03  # a lip's redness beside the cheeks


_TUNED = _Beard()


@dataclass(frozen=True)
class Beard:
    """What shows of a man's facial hair. All its maps are coarse, and are worked out when first needed."""

    head: HeadOfHair

    @cached_property
    def bare(self) -> Floats:
        """(3, h, w) the tones that the skin has nearby."""
        head = self.head
        return local_mean(head.tones, polygon(head.skin.shape, *head.points[_CHEEKS]), 0.15 * head.closeup.size)

    def _mouth(self, margin: float) -> Floats:
        """The lips as far as they show, and a margin round what lies between them. A moustache can hide their red."""
        head = self.head
        outer, inner = (
            polygon(head.skin.shape, head.points[lip]) for lip in (topology.OUTER_LIPS, topology.INNER_LIPS)
        )
        red = floored(ramp(head.tones[1] - self.bare[1], *_TUNED.lip), 1 - head.lighting.colourful)
        return ramp(head.blurred(outer, 0.008), 0.2, 0.6) * np.maximum(
            red, ramp(head.blurred(inner, margin), 0.05, 0.3)
        )

    @cached_property
    def _lips(self) -> Floats:
        """What no colour may be drawn on."""
        return self._mouth(0.012)

    @cached_property
    def _reach(self) -> Floats:
        """What the matte misses at the face's outline: stray hairs, and the sides of a whole beard."""
        head = self.head
        strays = ramp(head.blurred(head.beard, _TUNED.reach), *_TUNED.strays)
        whole = float(ramp(head.beard.sum() / head.closeup.size**2, *_TUNED.whole))
        jaw = ramp(head.layout.below_ears, *_TUNED.jaw) * ramp(head.layout.outside, 0.06, 0.01)
        jaw *= ramp(head.blurred(head.beard, 2 * _TUNED.reach), 0.02, 0.1)  # or a goatee would bring a white nape along
        sides = np.maximum(head.lighting.colourful * before_ears(head.points, jaw.shape, head.closeup.size), jaw)
        return np.maximum(strays, whole * sides * (1 - head.hair)) * ramp(head.layout.outside, *_TUNED.at_outline)

    @cached_property
    def moustache(self) -> Floats:
        """The matte of a thin one is faint, and too narrow to count as thick."""
        head = self.head
        lip = head.blurred(polygon(head.skin.shape, head.points[MOUSTACHE]), 0.012)
        return lip * ramp(head.beard, *_TUNED.faint) * head.uncovered * (1 - self._lips)

    @cached_property
    def zone(self) -> Floats:
        """The skin on which it grows. It thins out toward the cheeks, where the matte is generous."""
        head, mouth = self.head, self._lips
        matte = np.maximum(head.beard, self._reach)
        thick = ramp(head.blurred(np.maximum.reduce([matte, mouth, 1 - head.skin]), _TUNED.thinning), *_TUNED.thick)
        return matte * thick * head.uncovered * (1 - mouth)

    @cached_property
    def surroundings(self) -> Floats:
        """The skin onto which it may reach. The matte of a white one often ends below the cheeks."""
        head = self.head
        near = ramp(head.blurred(head.beard, 2 * _TUNED.reach), *_TUNED.strays)
        nose = polygon(near.shape, head.points[_NOSE])
        return near * head.uncovered * (1 - self._lips) * (1 - head.blurred(nose, 0.015))

    @cached_property
    def to_shave(self) -> Floats:
        """All of that skin, right up to the mouth."""
        head = self.head
        closed = cv2.morphologyEx(
            head.beard, cv2.MORPH_CLOSE, np.ones((round(_TUNED.mouth * head.closeup.size) | 1,) * 2)
        )
        return np.maximum.reduce([closed, self._reach, self.moustache]) * head.uncovered * (1 - self._mouth(0.002))

    @cached_property
    def rim(self) -> Floats:
        """Where its stray hairs stand before the clothes or the wall."""
        return self._reach * ramp(self.head.skin + self.head.hair, 1, 0.6)

    @cached_property
    def behind(self) -> Floats:
        """(3, h, w) the colour of what lies behind those."""
        head = self.head
        clear = ramp(head.blurred(head.skin + head.hair, 0.02), 0.05, 0.005)
        return local_mean(head.closeup.coarse, clear, 0.018 * head.closeup.size)

    @cached_property
    def bristly(self) -> Floats:
        """Where single hairs show."""
        return ramp(self.head.blurred(cv2.medianBlur(roughness_of(self.head.tones[0]), 5), 0.04), *_TUNED.bristly)
