"""The warp that moves a photo's pixels as the head under them moves, and takes hair, neck and shoulders along."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, like, pixel_grid, ramp, resize
from facetide.geometry.raster import rasterise
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel

_REACH = 125.0
"""Millimetres from the head at which the photo is no longer touched."""
_CELL = 1.8
"""Millimetres; the flow is smooth below this."""
_HEAD_SHRINK = 0.22
"""Of the head's growth, the share by which it shrinks in the picture instead, since the body grows more."""
_NECK_HOLD = 0.02
"""The neck of the fit is a guess, so it only steers the flow at large."""
_BORDER = 45.0
"""Millimetres from the photo's edge within which the flow turns to run along it."""


def _hold(model: MorphableModel) -> Floats:
    """(V,) how firmly the picture follows each vertex. Just under the jaw it is free, so that nothing folds there."""
    _, y, z = model.geometry.mean.T
    under_jaw = -45 - 0.42 * z - y
    return np.maximum(ramp(under_jaw, 2, -8), _NECK_HOLD * ramp(under_jaw, 20, 35)).astype(np.float32)


def reach_of(fit: PhotoFit) -> Box:
    """The pixels that a change to this head may touch."""
    return Box.around(fit.view.points[:, :2], _REACH * fit.scene.scale, Box.whole(fit.pixels))


def flow_to(model: MorphableModel, fit: PhotoFit, points: Floats, box: Box) -> Floats:
    """(h, w, 2) for each pixel of the box, the offset to its source, when the head's (V, 3) image moves to `points`."""
    scale = fit.scene.scale
    grid = box.with_cells(_CELL * scale)
    values = np.column_stack([(fit.view.points - points)[:, :2], _hold(model) * ramp(fit.view.facing, -0.2, 0.25)])
    drawn, on_head = rasterise(grid.from_photo(points), model.template.triangles, values, grid.shape)
    hold = drawn[..., 2].clip(0, 1) * on_head
    flow = blur(fill(np.ascontiguousarray(drawn[..., :2]), hold**2 * 0.8), 0.6)
    away = cv2.distanceTransform((~on_head).astype(np.uint8), cv2.DIST_L2, 5) * _CELL
    flow *= like(blur(ramp(away, _REACH - 25, 12), 2), flow)

    # Nothing can come in from beyond the photo, but a face at its very edge must still move whole.
    on_face = np.zeros_like(hold)
    cv2.fillPoly(on_face, [grid.from_photo(points[topology.OVAL, :2]).astype(np.int32)], 1)
    places = (pixel_grid(grid.shape) + 0.5) * grid.cell + np.array([box.left, box.top], np.float32)
    beyond = np.where(flow < 0, places, np.array(fit.pixels.shape[1::-1], np.float32) - places)
    flow *= np.maximum(ramp(beyond, 0, _BORDER * scale), like(blur(on_face, 8), flow))
    return resize(flow, box.shape)


def reframed(model: MorphableModel, vertices: Floats, growth: float) -> Floats:
    """A grown head as a photo of the same framing shows it: a little smaller, on a neck that stays where it was."""
    throat = vertices[topology.CHIN] * (0, 1, 0.5)
    shrink = np.expm1(-_HEAD_SHRINK * growth) * (_hold(model) > 2 * _NECK_HOLD)
    return vertices + (vertices - throat) * shrink[:, None].astype(np.float32)


def warped(patch: Floats, flow: Floats) -> Floats:
    return cv2.remap(patch, pixel_grid(flow.shape) + flow, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
