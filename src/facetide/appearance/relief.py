"""How heights in the atlas look under a light, and the whole detail of an older skin under a studio's."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from facetide.appearance.creases import Creases, depths_at
from facetide.appearance.pigment import mottled
from facetide.arrays import Floats
from facetide.geometry.fields import blur, ramp, resize
from facetide.model.change import COLOUR_SIZE, RELIEF_SIZE
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import zones_of

_TEXEL = ATLAS_MILLIMETRES / RELIEF_SIZE
_NECK_END = 282, 268
"""Millimetres down the atlas, over which relief fades before the edge of the head."""
SHADOW_COLOUR = np.array([0.87, 1.04, 1.13], np.float32)
"""Red light travels furthest under the skin, so a crease is warmer than the skin round it."""
FROM_ABOVE = 0.4
"""Log brightness per unit of upward slope, under the soft light of most portraits."""


@dataclass(frozen=True)
class _Shading:
    """Tuned values of the shading of skin."""

    cavities: tuple[tuple[float, float], ...] = (1.0, 0.36), (4.5, 0.115)
    """Widths in millimetres, and the log brightness lost for each millimetre below the surroundings that wide."""
    limits: tuple[float, float] = 0.55, 0.18
    """The most log brightness that is lost, and gained. Light spreads under the skin, and flattens highlights."""


_SHADING = _Shading()


@lru_cache(4)
def creasable(template: Template) -> Floats:
    """Where relief may show: not on the eyes, lips and nostrils, and little under the brows."""
    zones = zones_of(template, COLOUR_SIZE)
    skin = (1 - zones.openings) * (1 - zones.lips) * (1 - zones.nostrils) * (1 - 0.6 * zones.brows)
    down = np.linspace(0, ATLAS_MILLIMETRES, COLOUR_SIZE, dtype=np.float32)[:, None]
    return resize(skin * ramp(down, *_NECK_END), (RELIEF_SIZE, RELIEF_SIZE))


def shaded(heights: Floats, right: float = 0.0, up: float = FROM_ABOVE, texel: float = _TEXEL) -> Floats:
    """The log brightness of a relief: the light on its slopes, less what its hollows hide of the sky.

    `right` and `up` are the log brightness that a unit of slope gains in those directions. `texel` is in millimetres.
    """
    kernel = np.array([[0, -up, 0], [right, 0, -right], [0, up, 0]]) / (2 * texel)
    kernel[1, 1] = sum(loss for _, loss in _SHADING.cavities)
    light = cv2.filter2D(heights, -1, kernel)
    for width, loss in _SHADING.cavities:
        cv2.scaleAdd(blur(heights, width / texel), -loss, light, light)
    below, above = 0.35 / _SHADING.limits[0], 0.7 / _SHADING.limits[1]
    limiting = np.abs(light)
    light /= cv2.addWeighted(limiting, (above + below) / 2, light, (above - below) / 2, 1, limiting)
    return light


def aged_detail(creases: Creases, mottling: Floats, age: float, male: float) -> Floats:
    """The (768, 768) log brightness of the folds, wrinkles and spots of an age, for skin that has none yet.

    The light is soft, frontal and a little from above.
    """
    light = shaded(creases.relief(depths_at(age, male))) * creasable(creases.template)
    return light + resize(mottled(age) * mottling, light.shape)
