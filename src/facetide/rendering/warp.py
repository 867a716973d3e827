"""The warp that moves a photo's pixels as the head under them moves, and takes hair, neck and shoulders along."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from facetide.arrays import Floats, Mask, Pixels, Span
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, per_channel, pixel_grid, ramp, resize
from facetide.geometry.raster import rasterise
from facetide.landmarks import topology
from facetide.model.morphable import MorphableModel
from facetide.rendering.backdrop import face_mask

REACH = 125.0
"""Millimetres from the head at which the photo is no longer touched."""
CELL = 1.8
"""Millimetres; the flow is smooth below this."""


@dataclass(frozen=True)
class _Warp:
    """Tuned values of the warp, in millimetres."""

    jaw_line: tuple[float, float] = -45, -0.42  # its height on the template, and its slope in depth
    head_hold: Span = 2, -8  # below the jaw, as the picture comes to follow the head
    neck_hold: Span = 15, 30  # likewise the neck
    neck_weight: float = 0.25  # the neck of the fit is a guess, so it only steers the flow at large
    neck_stretch: Span = 20, 0  # below the jaw, as the neck comes to move with a resized head
    facing: Span = -0.2, 0.25  # the cosine to the camera at which a vertex steers
    fading: tuple[float, float] = 0.8, 12  # the flow ends at this share of its reach, and is whole this near the head
    border: float = 45.0  # from the photo's edge, within which the flow turns to run along it
    head_shrink: float = 0.35  # the share of its growth by which a head shrinks in the picture, as the body grows more
    adult_growth: float = 0.06  # a head that grows by no more than this log is not a child's
    neck_growth: float = 60.0  # by which the head rises on its neck, for each unit of growth beyond that
    cramped: Span = 85.0, 35.0  # above the head: ample room, and so little that the hair reaches the photo's top
    oversampled: float = 8.0  # pixels per millimetre at which a linear warp, three times as quick, is sharp enough


_TUNED = _Warp()


class HeadPicture(Protocol):
    """A picture, and where a head's vertices lie in it."""

    @property
    def pixels(self) -> Pixels: ...
    @property
    def view(self) -> View: ...


def under_jaw(model: MorphableModel) -> Floats:
    """(V,) millimetres below the line of the jaw."""
    _, y, z = model.geometry.mean.T
    return _TUNED.jaw_line[0] + _TUNED.jaw_line[1] * z - y


def _hold(model: MorphableModel) -> Floats:
    """(V,) how firmly the picture follows each vertex. Just under the jaw it is free, so that nothing folds there."""
    below = under_jaw(model)
    return np.maximum(ramp(below, *_TUNED.head_hold), _TUNED.neck_weight * ramp(below, *_TUNED.neck_hold))


def reach_of(fit: PhotoFit, reach: float = REACH) -> Box:
    """The pixels that a change to this head may touch."""
    return Box.around(fit.view.points[:, :2], reach * fit.scene.scale, Box.whole(fit.pixels))


def interpolation_at(scale: float) -> int:
    """OpenCV's interpolation for warping a photo with so many pixels to the millimetre."""
    return cv2.INTER_CUBIC if scale < _TUNED.oversampled else cv2.INTER_LINEAR


def head_flow(model: MorphableModel, start: Floats, end: Floats, facing: Floats, grid: Box) -> tuple[Floats, Mask]:
    """For each cell, the offset back from the head's (V, 3) image `end` to `start`, and whether it is on the head."""
    values = np.column_stack([(start - end)[:, :2], _hold(model) * ramp(facing, *_TUNED.facing)])
    drawn, on_head = rasterise(grid.from_photo(end), model.template.triangles, values, grid.shape)
    hold = drawn[..., 2].clip(0, 1) * on_head
    return blur(fill(np.ascontiguousarray(drawn[..., :2]), hold**2 * 0.8), 0.6), on_head


def flow_to(
    model: MorphableModel, fit: HeadPicture, points: Floats, box: Box, cell: float = CELL, reach: float = REACH
) -> Floats:
    """(h, w, 2) for each pixel of the box, the offset to its source, when the head's (V, 3) image moves to `points`."""
    scale = fit.view.scale
    grid = box.with_cells(cell * scale)
    flow, on_head = head_flow(model, fit.view.points, points, fit.view.facing, grid)
    away = cv2.distanceTransform((~on_head).astype(np.uint8), cv2.DIST_L2, 5) * cell
    flow *= per_channel(blur(ramp(away, _TUNED.fading[0] * reach, _TUNED.fading[1]), 2), flow)

    # Nothing can come in from beyond the photo, but a face at its very edge must still move whole.
    on_face = face_mask(grid, points)
    places = (pixel_grid(grid.shape) + 0.5) * grid.cell + np.array([box.left, box.top], np.float32)
    beyond = np.where(flow < 0, places, np.array(fit.pixels.shape[1::-1], np.float32) - places)
    flow *= np.maximum(ramp(beyond, 0, _TUNED.border * scale), per_channel(blur(on_face, 8), flow))
    return resize(flow, box.shape)


def resized_head(model: MorphableModel, vertices: Floats, excess: float, rise: float = 0.0) -> Floats:
    """The head scaled by 1 + `excess` about the throat, and raised, on a neck that stays where it was."""
    throat = vertices[topology.CHIN] * (0, 1, 0.5)
    move = (vertices - throat) * excess + (0, rise, 0)
    return (vertices + move * ramp(under_jaw(model), *_TUNED.neck_stretch)[:, None]).astype(np.float32)


def reframed(model: MorphableModel, vertices: Floats, growth: float) -> Floats:
    """A grown head as a photo of the same framing shows it: a little smaller, and on a longer neck."""
    in_childhood = max(growth - _TUNED.adult_growth, 0)
    excess = np.expm1(-_TUNED.head_shrink * growth)
    return resized_head(model, vertices, excess, _TUNED.neck_growth * in_childhood)


def _held_in_place(model: MorphableModel, before: Floats, after: Floats) -> Floats:
    """A changed head with its crown and chin at their old heights, for a photo that shows nothing beyond them."""
    ends = [int(model.geometry.mean[:, 1].argmax()), topology.CHIN]
    (old_crown, old_chin), (crown, chin) = before[ends, 1], after[ends, 1]
    return resized_head(model, after, (old_crown - old_chin) / (crown - chin) - 1, old_chin - chin)


def as_framed(model: MorphableModel, view: View, before: Floats, displacement: Floats, growth: float) -> Floats:
    """The changed head, in the room that it has. Pinned at the top edge, a sinking crown would come to a point."""
    changed, cramped = before + displacement, ramp(view.points[:, 1].min() / view.scale, *_TUNED.cramped)
    moved = reframed(model, changed, growth)
    if share := float(cramped * ramp(growth, 0, 0.03)):
        moved += (_held_in_place(model, before, changed) - moved) * share
    return moved
