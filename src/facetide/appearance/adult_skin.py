"""How an adult's skin, lids, brows and lips change between youth and old age, by a small network for each way.

A network sees the face with its creases already drawn or smoothed away, and adds the colour that real faces of the new
age have besides. docs/training.md tells how they learn.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from facetide.appearance.grain import CREASE_WIDTH
from facetide.appearance.relief import SHADOW_COLOUR, creasable, shaded
from facetide.arrays import Floats
from facetide.geometry.fields import blur, per_channel, pixel_grid, ramp, resize, weighted_blur
from facetide.geometry.unet import Network
from facetide.io.archive import read_archive
from facetide.model.change import COLOUR_SIZE
from facetide.model.colour import LUMA, luma
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES
from facetide.model.zones import Zones

WEIGHTS = Path(__file__).with_name("adult_skin.npz")
FORMAT = "facetide skin networks", 1
YOUNG, OLD = 24, 80
"""The mean ages of the faces that each network imitates."""
SIDE = 160
WINDOW = np.s_[40 : 40 + SIDE, 48 : 48 + SIDE]
"""The part of the atlas of colour that holds the face."""
LOG_LIMITS = -2.75, 1.2
"""Of a texel, beside the skin's tone."""
TO_COLOUR = 0.2 * np.array([[1, 0.2, 0.04], [1, -0.09, 0.04], [1, -0.09, -0.3]], np.float32)
"""From a network's outputs, which are brightness and two weak hues, to log colour."""
_NO_GRID = np.array([-1, 4, 10, 4, -1], np.float32) / 16
"""Takes out the pattern that a network's cells of four texels leave, and little else."""
_TEXEL = ATLAS_MILLIMETRES / COLOUR_SIZE
_BROADEST = 20
"""Millimetres, of a change that is kept."""
_STRONGEST = 0.07
"""The most deviation of its log brightness. In hard light, the networks overdo it."""
_ACROSS, _DOWN = cv2.split(pixel_grid((SIDE, SIDE)) * np.float32(2 / (SIDE - 1)) - 1)
_FRONT = 1 - 0.6 * ramp(abs(_ACROSS), 0.45, 0.75)
"""The share of it that is kept. Few training photos show the sides of the face, and there it would leave scratches."""


@dataclass(frozen=True)
class SkinNetworks:
    """The networks that take a face to `OLD` and to `YOUNG`."""

    older: Network
    younger: Network


@cache
def bundled() -> SkinNetworks:
    """The networks that come with the package."""
    return read_archive(SkinNetworks, WEIGHTS, *FORMAT)


@lru_cache(4)
def changeable(zones: Zones) -> Floats:
    """Where in the window a network may draw: on the lashes and lips, but never in the eyes or the mouth."""
    return (1 - zones.insides[WINDOW]) * ramp(np.maximum(abs(_ACROSS), abs(_DOWN)), 1, 0.9)


def relief_shading(heights: Floats, zones: Zones) -> Floats:
    """The log brightness, in the window, that a relief has under a soft light."""
    coarse, where = (resize(part, zones.face.shape)[WINDOW] for part in (heights, creasable(zones.template)))
    return shaded(coarse, texel=_TEXEL) * where


@dataclass(frozen=True)
class SkinView:
    """A face in the window, as the networks see it."""

    logs: Floats
    """Log albedo, beside the skin's tone."""
    seen: Floats
    skin: Floats
    bare: Floats
    """The skin without any beard."""
    brightness: float
    """Of that tone, as a logarithm."""
    male: float

    @staticmethod
    def of(face: Face, male: float) -> "SkinView":
        """The view of a face's own texture."""
        texture = face.texture
        parts = texture.logs, texture.seen, texture.skin, texture.beard
        logs, seen, skin, beard = (resize(part, (COLOUR_SIZE,) * 2)[WINDOW] for part in parts)
        logs = (logs - face.tone.astype(np.float32)).clip(*LOG_LIMITS)
        return SkinView(logs, np.minimum(4 * seen, 1), skin, skin * (1 - beard), float(face.tone @ LUMA), male)

    def lines(self, zones: Zones) -> Floats:
        """The log brightness of its own creases, as far as smoothing reaches them."""
        light, plain = luma(self.logs), self.skin * zones.plain_skin[WINDOW]
        return (light - weighted_blur(light, plain + 0.01, CREASE_WIDTH / _TEXEL)) * plain

    def with_shading(self, shading: Floats) -> Floats:
        """Its log albedo under this much more log brightness."""
        return self.logs + cv2.merge([shading * part for part in SHADOW_COLOUR.tolist()])

    def inputs(self, shading: Floats, zones: Zones) -> Floats:
        """(SIDE, SIDE, 13), each channel of about unit range. `shading` is what creases will add or lose."""
        logs, flat = self.with_shading(shading), np.ones_like(shading)
        light, (red, green, blue) = luma(logs), cv2.split(logs)
        picture = [2 * light, 4 * (light - blur(light, 3)), 5 * (red - green), 5 * (green - blue), 8 * shading]
        layout = [2 * abs(_ACROSS) - 1, 1.5 * _DOWN, *(zone[WINDOW] for zone in (zones.eyes - zones.brows, zones.lips))]
        layout += [zones.nose[WINDOW], self.seen * self.skin]
        person = [flat * (2 * self.male - 1), flat * (2 * self.brightness + 1)]
        return cv2.merge([plane * self.skin for plane in picture] + layout + person)

    def change(self, network: Network, shading: Floats, zones: Zones) -> Floats:
        """The whole atlas of log colour that a network adds, with the person's skin tone and light held."""
        colour = cv2.transform(cv2.merge(list(network(self.inputs(shading, zones)))), TO_COLOUR)
        colour = cv2.sepFilter2D(colour, -1, _NO_GRID, _NO_GRID)
        colour -= weighted_blur(colour, self.seen * self.bare + 1e-2, _BROADEST / _TEXEL)
        plain = zones.plain_skin[WINDOW] * self.seen * self.bare + 1e-6
        colour /= max(float(np.sqrt(np.average(luma(colour) ** 2, weights=plain))) / _STRONGEST, 1)
        atlas = np.zeros((COLOUR_SIZE, COLOUR_SIZE, 3), np.float32)
        # Old people's hair is pale, so a network would lighten whatever hair the matte leaves at the skin's edge.
        inside = ramp(blur(self.skin, 3), 0.5, 0.97) * (self.bare / (self.skin + 1e-6))
        atlas[WINDOW] = colour * per_channel(changeable(zones) * inside * _FRONT, colour)
        return atlas
