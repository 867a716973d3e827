"""Wrinkles, folds and spots: adding them with age, and smoothing a face's own away."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, ramp, resize, weighted_blur
from facetide.geometry.surface import unit
from facetide.model.change import COLOUR_SIZE, DETAIL_SIZE
from facetide.model.colour import luma
from facetide.model.face import Face
from facetide.model.template import ATLAS_MILLIMETRES, Template
from facetide.model.zones import Zones, zones_of

CREASE_WIDTH = 4.0
"""Millimetres. Finer relief is a crease; broader is the colour and shape of the face."""
_STUBBLE = 0.028
"""A standard deviation of log brightness."""
_LEVELS = 256
"""Of the stored layers, per unit of log brightness."""
_AGES, _DEPTHS = (13, 22, 32, 42, 52, 62, 75, 90), (0, 0.15, 0.32, 0.63, 1.0, 1.32, 1.62, 1.85)
"""How deep wrinkles are at each age, beside those of the layers' donors."""
_CHOOSINESS = 4.0
"""How firmly a face prefers one layer. Firmer is crisper, but lets two photos of one person disagree."""
_FLAWLESS_AND_USUAL = 0.005, 0.011
"""The mean relief of children's cheeks, in log brightness: of the smoothest photos, and of the median."""
_PUCKER = 0.6
"""The share of the relief on a donor's chin that is a pout, and would make a calm face look sour."""


def creases(brightness: Floats, skin: Floats, zones: Zones, width: float = CREASE_WIDTH) -> Floats:
    """The fine band of an atlas of log brightness, unaffected by what is not plain skin."""
    weight = skin * zones.plain_skin + 1e-2
    return brightness - weighted_blur(brightness, weight, width * zones.size / ATLAS_MILLIMETRES)


def _own_creases(face: Face, zones: Zones) -> tuple[Floats, Floats]:
    """With how well each place shows skin."""
    skin = resize(face.texture.seen * face.texture.skin, zones.face.shape)
    return creases(resize(luma(face.texture.logs), skin.shape), skin, zones), skin


def unevenness(face: Face, zones: Zones) -> float:
    """0 for flawless cheeks, on which the faintest line shows, up to 1 where their own grain would hide one."""
    relief, skin = _own_creases(face, zones)
    return float(ramp(np.average(np.abs(relief), weights=zones.cheeks * skin + 1e-9), *_FLAWLESS_AND_USUAL))


def stubble(template: Template, seed: int) -> Floats:
    """The grain of a shaved beard, which averages wash out, as a detail layer."""
    zones = zones_of(template, DETAIL_SIZE)
    grain = blur(np.random.default_rng(seed).standard_normal(zones.beard.shape, np.float32), 0.6)
    return grain * (_STUBBLE / grain.std()) * zones.beard * zones.plain_skin


def depth(age: float) -> float:
    return float(np.interp(age, _AGES, _DEPTHS))


@dataclass(frozen=True)
class Wrinkles:
    layers: np.ndarray
    """(L, 512, 512) int8."""

    @staticmethod
    def packed(layers: Floats) -> "Wrinkles":
        return Wrinkles(np.rint(layers * _LEVELS).clip(-127, 127).astype(np.int8))

    def of(self, template: Template, face: Face, seed: int) -> Floats:
        """One person's wrinkles at full depth: in each part of the face, the layer that best continues their creases.

        Where the skin is still smooth, the shape of the face and the seed decide, so a person keeps their wrinkles.
        """
        pattern = np.zeros((DETAIL_SIZE, DETAIL_SIZE), np.float32)
        if not len(self.layers):
            return pattern
        zones = zones_of(template, COLOUR_SIZE)
        own, skin = _own_creases(face, zones)
        own = (own.clip(-0.1, 0.1) * skin * zones.plain_skin)[::2, ::2].ravel()
        small, bands = self.layers[:, 1::4, 1::4].reshape(len(self.layers), -1) / _LEVELS, zones.bands[:, ::2, ::2]
        bands = bands.reshape(len(bands), -1)
        agreement = (bands * own) @ small.T / np.sqrt((bands @ own**2)[:, None] * (bands @ small.T**2) + 1e-3)
        taste = np.random.default_rng(seed).normal(size=(*agreement.shape, 9)) @ unit(np.append(face.shape[:8], 0.7))
        scores = _CHOOSINESS * (taste + 5 * agreement)
        weights = np.exp(scores - scores.max(1, keepdims=True))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True) * _LEVELS
        for band_weight, mix in zip(zones_of(template, DETAIL_SIZE).bands, weights.astype(np.float32), strict=True):
            rows = np.flatnonzero(band_weight[:, 0])
            band = slice(rows[0], rows[-1] + 1)
            pattern[band] += band_weight[band] * np.tensordot(mix, self.layers[:, band], 1)
        return pattern * (1 - _PUCKER * zones_of(template, DETAIL_SIZE).chin)
