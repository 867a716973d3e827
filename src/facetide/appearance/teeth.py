"""The inside of an open mouth, laid out in millimetres: both rows of teeth, the tongue and the throat."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.smile import TEETH_PER_MILLIMETRE, TEETH_SHAPE, load_smile
from facetide.arrays import Floats, Span
from facetide.geometry.fields import blur, per_channel, ramp
from facetide.geometry.raster import sample


@dataclass(frozen=True)
class _Inside:
    """Tuned values. Lengths are millimetres, and colours are shares of the teeth's white."""

    shown: tuple[tuple[float, ...], tuple[float, ...]] = (0, 9, 13, 20), (0.5, 8.4, 8.2, 4.5)
    """Gaps, and how much of the front teeth each shows. A wide gap comes from the jaw, and leaves the lip low."""
    lower_shown: float = 3.5
    lower_narrower: float = 1.4
    lower_brightness: float = 0.62
    least_bite: float = 0.8  # between the rows
    jaw_shut: Span = 9, 5  # the room below the upper teeth at which the lower ones come to show
    ivory: tuple[float, float, float] = 1.02, 1.0, 0.97
    throat: tuple[float, float, float] = 0.17, 0.08, 0.08
    tongue: tuple[float, float, float] = 0.6, 0.33, 0.33
    tongue_height: float = 11  # above the lower lip
    tongue_arch: float = 0.012  # its fall, over the square of the distance from the middle
    smile_line: float = 0.007  # likewise the rise of the teeth's edges
    below_teeth: Span = 0.0, 1.4  # where the average teeth give way to those
    corners: Span = 1.08, 0.7  # shares of the mouth's half width, where it is dark and where fully lit
    in_corners: float = 0.35  # the light there
    shadow_width: float = 1.0  # of the lips
    shadow_depth: float = 0.42


_INSIDE = _Inside()


def teeth_shown(gap: float) -> float:
    """The millimetres of the front teeth that show below the upper lip, when the lips are so far apart."""
    return float(np.interp(gap, *_INSIDE.shown))


def inside_of_mouth(across: Floats, down: Floats, gap: float, half_width: float) -> Floats:
    """(H, W, 3) shares of the teeth's white, at places from where the edges of the two front teeth meet.

    `gap` is between the lips, and `half_width` from their middle to a corner.
    """
    style, floor = _INSIDE, gap - teeth_shown(gap)
    mound = ramp(down - style.tongue_arch * across**2, max(floor - style.tongue_height, 1), floor + 2)
    cavity = np.array(style.throat) + np.subtract(style.tongue, style.throat) * mound[..., None]
    rise = max(floor - style.lower_shown, style.least_bite) - down - style.smile_line * across**2
    narrow = across * style.lower_narrower
    lower = style.lower_brightness * _upper_teeth(narrow, np.clip(rise, -6, 0) - 1 - style.smile_line * narrow**2)
    cavity += (lower - cavity) * (ramp(rise, 0.5, -0.5) * ramp(floor, *style.jaw_shut))[..., None]
    teeth = _upper_teeth(across, down)
    colours = teeth + (cavity - teeth) * ramp(down + style.smile_line * across**2, *style.below_teeth)[..., None]
    lit = style.in_corners + (1 - style.in_corners) * ramp(np.abs(across) / half_width, *style.corners)
    return (colours * lit[..., None] * style.ivory).astype(np.float32)


def shaded_by_lips(inside: Floats, opening: Floats, millimetre: float) -> Floats:
    """That picture under the shadow of the lips round a mask, with so many pixels to the millimetre."""
    shadow = ramp(blur(opening, _INSIDE.shadow_width * millimetre), 1, 0.4)
    return inside * per_channel(1 - _INSIDE.shadow_depth * shadow, inside)


def _upper_teeth(across: Floats, down: Floats) -> Floats:
    middle = (np.array(TEETH_SHAPE[::-1]) - 1) / 2
    return sample(load_smile().teeth, cv2.merge([across, down]) * TEETH_PER_MILLIMETRE + middle)
