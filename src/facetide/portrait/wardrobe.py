"""Dressing a bald canvas in a shirt, hair, a beard and glasses."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.errors import FacetideError
from facetide.geometry.fields import ramp
from facetide.portrait.canvas import SHAPE
from facetide.portrait.choices import FACIAL_HAIR, HAIRSTYLES
from facetide.portrait.layers import LOSS_STAGES, MEDIAN_SHADE, Layer, Plane, hair_name, load_layer

Colour = tuple[float, float, float]
"""sRGB, from 0 to 255."""

_SHIRT, _RIMS, _WHITE_HAIR = (62, 66, 74), (52, 50, 50), (172, 169, 164)
_BEARD_TINT, _BROW_DARKNESS = np.array([0.77, 0.73, 0.72]), 0.45
_TURN = 0.25
"""The part of the way between two stages of hair loss in which one pixel changes."""
_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)


@dataclass(frozen=True)
class Grooming:
    """What a portrait wears."""

    hairstyle: str
    """One of HAIRSTYLES for that sex."""
    male: bool
    colour: Colour
    """The median of the lit hair, before any of it is grey."""
    grey: float = 0.0
    """The share of white strands, from 0 to 1."""
    hair_loss: float = 0.0
    """From 0, through bare temples and a thin crown, to a horseshoe at 1. Only men's hairstyles show it."""
    facial_hair: str = "none"
    glasses: bool = False

    @property
    def covers_ears(self) -> bool:
        return not self.male and self.hairstyle not in ("tied", "coiled")

    def __post_init__(self) -> None:
        hairstyles = HAIRSTYLES["male" if self.male else "female"]
        for what, name, names in ("hairstyle", self.hairstyle, hairstyles), ("beard", self.facial_hair, FACIAL_HAIR):
            if name not in names:
                raise FacetideError(f"There is no {what} called {name!r}. Choose from {', '.join(names)}.")


@dataclass(frozen=True)
class Scattering:
    """How a fibre's colour changes with the light on it. Light travels far in fair hair, and comes out warm."""

    contrast: float = 1.1
    """The power of the shade, for black."""
    filling: float = 0.3
    """By how much that power falls from black to white."""
    warming: float = 0.55
    """How it rises in the channels that fair hair absorbs."""
    paling: float = 0.2
    """The share of its saturation that hair loses in full light."""
    sheen: float = 0.34
    """The brightest highlight, as a share of white."""
    tint: float = 0.35
    """The share of a highlight on fair hair that has passed through the fibre."""
    flare: float = 0.0065
    """The share of white that a lens adds to the deepest shadow."""
    glow: float = 0.4
    """The share of its shadow that white hair fills in again."""
    seepage: float = 0.6
    """The share of the light in white hair that comes out of the strands next to it."""
    mingling: float = 0.35
    """How far white strands are lost among the others within a pixel."""


_FIBRE = Scattering()


def _palette(colour: Colour | Floats) -> Pixels:
    """(256, 256, 3): the colour at each level of sheen and of shade."""
    tone = np.sqrt(np.maximum((np.array(colour, np.float32) / 255) ** 2 - _FIBRE.flare, _FIBRE.flare / 4))
    absorbed = np.sqrt(1 - tone / tone.max()) * tone.min()
    power = _FIBRE.contrast - _FIBRE.filling * tone.max() + _FIBRE.warming * absorbed
    body = (tone * (_LEVELS[:, None] * (255 / MEDIAN_SHADE)) ** power) ** 2
    body += (body.max(1, keepdims=True) - body) * _FIBRE.paling * ramp(_LEVELS[:, None], 0.35, 0.8)
    body /= (1 + body.max(1, keepdims=True) ** 3) ** (1 / 3)  # a camera's shoulder, so that nothing burns out
    gloss = _FIBRE.sheen * (tone / tone.max()) ** (2 * _FIBRE.tint * ramp(tone.max(), 0.05, 0.4))
    light = body.reshape(1, -1) + np.outer(_LEVELS**2, ((1 - body) * gloss).ravel())
    return cv2.convertScaleAbs(cv2.sqrt(light + _FIBRE.flare), alpha=255).reshape(256, 256, 3)


def _mixed(under: Pixels, over: Pixels, share: Plane) -> Pixels:
    weight = share * np.float32(1 / 255)
    return cv2.blendLinear(under, over, 1 - weight, weight)


def _wear(canvas: Pixels, layer: Layer, colour: Colour | Floats, grey: float = 0.0) -> None:
    """Paint a layer and its shadow on the canvas."""
    cover, shade, sheen, greying, shadow = layer.planes
    seepage = _FIBRE.seepage * max(max(colour) / 255, grey / 2)
    shade = cv2.addWeighted(shade, 1 - seepage, cv2.GaussianBlur(shade, (0, 0), 1.6), seepage, 0)
    levels = cv2.merge([shade, sheen]).astype(np.int16)
    paint = cv2.remap(_palette(colour), levels, None, cv2.INTER_NEAREST)
    if grey > 0:
        # Ranks are evenly spread, so the mean of this power of them is `grey`.
        whole = (0.01 + 0.99 * _LEVELS) ** (1 / grey - 1)
        share = cv2.convertScaleAbs(whole + _FIBRE.mingling * (grey - whole), alpha=255)
        paint = _mixed(
            paint, cv2.remap(_palette(_WHITE_HAIR), levels, None, cv2.INTER_NEAREST), cv2.LUT(greying, share)
        )
    depth = 1 - _FIBRE.glow * ((1 - grey) * np.array(colour) + grey * np.array(_WHITE_HAIR)) / 255
    passed = cv2.convertScaleAbs((1 - _LEVELS[:, None, None]) ** depth, alpha=255)
    shaded = cv2.multiply(canvas[layer.box], cv2.LUT(cv2.merge([shadow] * 3), passed), scale=1 / 255)
    canvas[layer.box] = _mixed(shaded, paint, cover)


def _hair(grooming: Grooming) -> Layer:
    """The hairstyle, between the two stored stages of hair loss that are nearest."""
    stage, part = divmod(float(np.clip(grooming.hair_loss, 0, 1)) * (LOSS_STAGES - 1) * grooming.male, 1)
    fuller = load_layer(hair_name(grooming.hairstyle, grooming.male, int(stage)))
    if part == 0:
        return fuller
    thinner = load_layer(hair_name(grooming.hairstyle, grooming.male, int(stage) + 1))
    # A plain fade would leave a ghost. Each pixel has its own turn, from the edges inward and strand by strand.
    inward = cv2.blur(cv2.addWeighted(fuller.planes[0], 0.5, thinner.planes[0], 0.5, 0), (15, 15))
    turn = cv2.addWeighted(inward, 0.7, fuller.planes[3], 0.3, 0)
    share = cv2.LUT(turn, ramp(part * (1 + _TURN) - _LEVELS, 0, _TURN))
    *strands, shadow = zip(fuller.planes, thinner.planes, strict=True)
    planes = [cv2.blendLinear(*pair, 1 - share, share) for pair in strands]
    return replace(fuller, planes=np.array([*planes, cv2.addWeighted(shadow[0], 1 - part, shadow[1], part, 0)]))


def dressed(canvas: Pixels, grooming: Grooming) -> Pixels:
    """A copy of the bald canvas with a shirt, facial hair, glasses and hair, and their shadows."""
    canvas, grey = canvas.copy(), float(np.clip(grooming.grey, 0, 1))
    _wear(canvas, load_layer("shirt"), _SHIRT)
    if grooming.facial_hair != "none":
        _wear(canvas, load_layer(grooming.facial_hair), _BEARD_TINT * grooming.colour, grey)
    if grooming.glasses:
        _wear(canvas, load_layer("glasses"), _RIMS)
    return with_hair(canvas, grooming)


def with_hair(canvas: Pixels, grooming: Grooming) -> Pixels:
    """The canvas, on which the hair of the head and its shadow are painted in place."""
    _wear(canvas, _hair(grooming), grooming.colour, float(np.clip(grooming.grey, 0, 1)))
    return canvas


def brow_hairs() -> Floats:
    """(1200, 1024): the fine hairs of the brows, as a change in log brightness whose local mean is zero."""
    layer, detail = load_layer("brows"), np.zeros(SHAPE, np.float32)
    light = np.log1p(layer.planes[0] * np.float32(-_BROW_DARKNESS / 255))
    detail[layer.box] = light - cv2.GaussianBlur(light, (0, 0), 2)
    return detail
