"""What a change does to the skin and hair of one frame, carried to the frames that follow it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, like, pixel_grid, ramp, resize
from facetide.geometry.flow import optical_flow
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.model.colour import to_log
from facetide.model.morphable import MorphableModel
from facetide.rendering.warp import head_flow

CELL = 2.8
"""Millimetres; the grid on which a frame's motion is worked out."""
_ZERO, _STEP = 100, 1.25
"""A layer is a difference in bytes, which warp fastest: the byte for none, and the grey levels in a step."""
_DOUBT = 0.16, 0.34
"""The differences in log colour from the key frame at which its layer starts to fade, and is gone."""
_FLOW_NOISE = 0.12
"""Cells; the optical flow of still hair, under a sensor's noise."""


def layer_of(before: Pixels, after: Floats) -> Pixels:
    return cv2.addWeighted(after, 1 / _STEP, before.astype(np.float32), -1 / _STEP, _ZERO, dtype=cv2.CV_8U)


def with_layer(patch: Pixels, layer: Pixels, amount: float) -> Pixels:
    return cv2.addWeighted(patch, 1, layer, _STEP * amount, -_ZERO * _STEP * amount)


def blended(layer: Pixels, other: Pixels | None, share: Floats) -> Pixels:
    """The layer where the coarse `share` is 1, and the other, or no change, where it is 0. It works in place."""
    x, y, width, height = cv2.boundingRect(cv2.dilate((share < 0.99).astype(np.uint8), None))
    if width:
        across, down = np.divide(layer.shape[1::-1], share.shape[::-1])
        part = np.s_[round(y * down) : round((y + height) * down), round(x * across) : round((x + width) * across)]
        weight = resize(share[y : y + height, x : x + width], layer[part].shape)
        rest = np.full_like(layer[part], _ZERO) if other is None else other[part]
        layer[part] = cv2.blendLinear(layer[part], rest, weight, 1 - weight)
    return layer


@dataclass(frozen=True)
class Carried:
    layer: Pixels
    """Over the new frame's box."""
    agreement: Floats
    """On its grid: 1 where the frame shows what the key frame did, and 0 where a hand or the like is in the way."""
    exposure: float
    """The face's brightness, beside the key frame's."""
    stale: float
    """The share of the layer that no longer fits."""


@dataclass(frozen=True)
class Keyframe:
    fit: PhotoFit
    time: float
    box: Box
    layer: Pixels
    earlier: Pixels
    """The last key frame's layer as it lay on this frame, from which this one fades in."""
    picture: Pixels
    """The box on its grid."""
    touched: Floats
    """Where on that grid the layer changes anything."""

    @staticmethod
    def of(fit: PhotoFit, time: float, box: Box, layer: Pixels, earlier: Pixels) -> "Keyframe":
        grid = box.with_cells(CELL * fit.scene.scale)
        strength = resize(cv2.absdiff(layer, (_ZERO,) * 3), grid.shape)[..., 1].astype(np.float32)
        return Keyframe(fit, time, box, layer, earlier, _coarse(fit.pixels, grid), ramp(blur(strength, 1), 0.3, 3))

    def faded_in(self, share: float) -> "Keyframe":
        return (
            self if share >= 1 else replace(self, layer=cv2.addWeighted(self.layer, share, self.earlier, 1 - share, 0))
        )

    def carried(self, model: MorphableModel, fit: PhotoFit, box: Box) -> Carried:
        """The face follows the mesh, which keeps wrinkles on the skin. Hair has no mesh, and follows the pixels."""
        grid, own = box.with_cells(CELL * fit.scene.scale), replace(self.box, shape=self.picture.shape[:2])
        flow, _ = head_flow(model, self.fit.view.points, fit.view.points, fit.view.facing, grid)
        cells, picture = pixel_grid(grid.shape), _coarse(fit.pixels, grid)
        places = _stretched(cells, grid.cell, np.subtract((box.left, box.top), (own.left, own.top))) + flow
        face = np.zeros(grid.shape, np.float32)
        cv2.fillPoly(face, [grid.from_photo(fit.view.points[topology.OVAL, :2]).astype(np.int32)], 1)

        slip = blur(optical_flow(picture, sample(self.picture, _stretched(places, 1 / own.cell))), 1.5)
        trust = ramp(cv2.magnitude(*cv2.split(slip)), _FLOW_NOISE, 3 * _FLOW_NOISE) * ramp(blur(face, 3), 0.6, 0.1)
        places += (
            sample(flow, cells + slip * like(trust, slip))
            - flow
            + _stretched(slip * like(trust, slip), grid.cell, (1 - grid.cell) / 2)
        )
        on_key = _stretched(places, 1 / own.cell)

        difference = to_log(blur(picture, 1)) - to_log(blur(sample(self.picture, on_key), 1))
        light = cv2.mean(difference, face.astype(np.uint8))
        miss = cv2.transform(np.abs(cv2.subtract(difference, light)), np.full((1, 3), 1 / 3))
        agreement = blur(cv2.erode(ramp(blur(miss, 1.2), *_DOUBT[::-1]), None), 1)
        touched = sample(self.touched, on_key, cv2.BORDER_CONSTANT)
        agreement = 1 - (1 - agreement) * (cv2.dilate(touched, None, iterations=2) > 0)
        stale = float(np.vdot(touched, 1 - agreement) / (touched.sum() + 1))
        layer = cv2.remap(self.layer, _enlarged(places, box), None, cv2.INTER_LINEAR, borderValue=(_ZERO,) * 3)
        return Carried(layer, agreement, float(np.exp(np.mean(light[:3]))), stale)


def _stretched(points: Floats, factors: Floats, shift: Floats | float = 0.0) -> Floats:
    """(H, W, 2) pixel coordinates, in a picture that is larger by these factors."""
    return cv2.transform(points, np.column_stack([np.diag(factors), (factors - 1) / 2 + shift]))


def _enlarged(places: Floats, box: Box) -> Floats:
    return cv2.resize(places, box.shape[::-1])


def _coarse(pixels: Pixels, grid: Box) -> Pixels:
    """Averaging is only quick by a whole factor."""
    height, width = grid.shape
    return resize(cv2.resize(pixels[grid.slices()], (2 * width, 2 * height)), grid.shape)
