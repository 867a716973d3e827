"""The grain and creases that the skin in a photo already has, and taking them away or deepening them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facetide.appearance.grain import CREASE_WIDTH
from facetide.arrays import Floats, Span
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, ramp, weighted_blur
from facetide.geometry.polygons import polygon
from facetide.model.colour import to_log

_GRAIN_WIDTH = 0.8
"""Millimetres. Finer than this are pores, stubble and the photo's own noise."""
_ROUGHEST = 0.03
"""The most deviation of log brightness that young skin has in those."""
_DEEPEST = 0.35
"""Log brightness. A stronger edge is the form of the face, or a shadow, and not a crease."""
_FURROWS, _RIDGES, _IN_FURROW = 1.25, 0.7, (0.0, -0.05)
"""Factors on their smoothing, and the log brightness at which a place comes to count as a furrow."""
_WIDEST = 7.0
"""Millimetres across the widest crease that is smoothed away."""
_DEEPER, _FLESHY = 0.9, (0.01, 0.06)
"""The further depth of a crease that is so much redder than the skin round it, which the wire of glasses is not."""
_OF_HUE = 0.5
"""The share of a crease's red that goes with it. The younger network takes some too, and more would leave it grey."""
_FRAMES, _BY_FRAMES = [162, 63, 66, 9, 296, 293, 389, 447, 352, 280, 371, 195, 142, 50, 123, 227], 0.75
"""The landmarks round all that the frames of glasses can cover, and the share of smoothing that is spared there."""


@dataclass(frozen=True)
class _Mole:
    """What tells a mole, which going younger must not take."""

    widest: float = 11  # millimetres
    depth: Span = 0.07, 0.12  # log brightness below its surroundings
    outline: float = 0.55  # the share of that at its edge
    filling: Span = 0.38, 0.52  # its share of the square round it
    alone: Span = 0.16, 0.09  # the share of the skin nearby that is as dark


_MOLE = _Mole()


@dataclass(frozen=True)
class OwnRelief:
    """The skin's own relief, in log brightness, on a box of a fitted photo."""

    fit: PhotoFit
    box: Box
    brightness: Floats
    plain: Floats
    """Where the box shows bare skin without features."""

    @cached_property
    def grain(self) -> Floats:
        return self.brightness - blur(self.brightness, _GRAIN_WIDTH * self.fit.scene.scale)

    @cached_property
    def creases(self) -> Floats:
        smooth = self.brightness - self.grain
        creases = smooth - weighted_blur(smooth, self.plain + 1e-2, CREASE_WIDTH * self.fit.scene.scale)
        return _DEEPEST * np.tanh(creases / _DEEPEST)

    def smoothed(self, of_grain: Floats, of_creases: Floats, squarely: Floats) -> tuple[Floats, list[Floats]]:
        """The log brightness to add, and the log colour planes to take away, for losing these shares.

        Creases go only where the skin is seen `squarely`, or the line of the jaw would go with them.
        """
        if not of_grain.any():
            return -of_creases * squarely * self.creases, []
        of_creases = of_creases * squarely
        if self.fit.mattes.glasses.any():
            of_grain, of_creases = of_grain * self._off_frames, of_creases * self._off_frames
        spared = 1 - self._moles * ramp(of_grain, 0.85, 0.65)  # moles stay, unless a beard goes with them
        # Furrows go before ridges, whose sheen keeps skin from looking like wax, and take their fine floors along.
        furrows = ramp(self._lines[1], *_IN_FURROW)
        of_creases = np.minimum(of_creases * (_RIDGES + (_FURROWS - _RIDGES) * furrows), 1) * spared
        relief = np.minimum(of_grain * (1 + furrows), 1) * spared * (self._fresh_grain - self.grain)
        return relief, [of_creases * plane for plane in self._lines]

    @cached_property
    def _lines(self) -> list[Floats]:
        """The log colour of the creases that smoothing takes, by channel. A median spares the face's edges."""
        millimetre, pixels = self.fit.scene.scale, self.fit.pixels[self.box.slices()]
        around = cv2.medianBlur(pixels, 2 * round(_WIDEST * millimetre) + 3).astype(np.float32)
        lines = to_log(pixels) - to_log(blur(around, _GRAIN_WIDTH * millimetre))
        planes = [plane - self.grain for plane in cv2.split(lines)]
        deepest = _DEEPEST + _DEEPER * ramp(blur(planes[0] - planes[1], _GRAIN_WIDTH * millimetre), *_FLESHY)
        planes = [planes[1] + _OF_HUE * (plane - planes[1]) for plane in planes]
        return [deepest * np.tanh(plane / deepest) for plane in planes]

    @cached_property
    def _off_frames(self) -> Floats:
        """The share of smoothing that shows. The matte misses much of a wire frame, which would go as a crease."""
        band = polygon(self.box.shape, self.box.from_photo(self.fit.landmarks.points[_FRAMES, :2]))
        return 1 - _BY_FRAMES * self.fit.mattes.glasses.max() * blur(band, 3 * self.fit.scene.scale)

    @cached_property
    def _moles(self) -> Floats:
        return _moles(self.brightness - self.grain, self.fit.scene.scale)

    @cached_property
    def _fresh_grain(self) -> Floats:
        """Pores and faint mottling, as strong as the smoothest skin has, in place of what is smoothed away."""
        noise = np.random.default_rng(0).standard_normal(self.box.shape, np.float32)
        noise = blur(noise, max(0.3 * self.fit.scene.scale, 0.5)) + 0.8 * blur(noise, max(self.fit.scene.scale, 1))
        grain = np.abs(self.grain[::3, ::3][self.plain[::3, ::3] > 0.5])
        return noise * np.float32(min(4 * np.quantile(grain, 0.3), _ROUGHEST) / noise.std() if len(grain) else 0)


def _moles(smooth: Floats, millimetre: float) -> Floats:
    """1 on small dark spots that are round and stand alone. A crease is long, and stubble comes in crowds."""
    window = np.ones((round(_MOLE.widest * millimetre) | 1,) * 2)
    depth = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, window)
    deepest = cv2.dilate(depth, window)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((depth > _MOLE.outline * deepest).view(np.uint8))
    across, area = stats[:, 2:4].max(1) + 1e-3, stats[:, cv2.CC_STAT_AREA]
    is_spot = ramp(area / across**2, *_MOLE.filling) * (across < len(window)) * (np.arange(len(area)) > 0)
    spots = is_spot.astype(np.float32)[labels] * ramp(deepest, *_MOLE.depth)
    spots *= ramp(blur((labels > 0) * ramp(deepest, *_MOLE.depth), _MOLE.widest * millimetre), *_MOLE.alone)
    return blur(cv2.dilate(spots, np.ones((round(3 * millimetre) | 1,) * 2)), 0.8 * millimetre)
