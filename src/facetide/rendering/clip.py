"""Applying a Change to one person in frame after frame."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.clip import Moment
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur
from facetide.geometry.raster import rasterise
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.rendering.keyframe import CELL, FADE, Carried, Keyframe, on_grid
from facetide.rendering.layer import Layer
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.retouch import Retouch
from facetide.rendering.warp import REACH, flow_to, reach_of, reframed
from facetide.segmentation.mattes import segment

_MOST_TURN, _MOST_ZOOM, _MOST_STALE = 9.0, 0.15, 0.08
"""A new key frame is due after these degrees, this log zoom, or when this share of the old one no longer fits."""
_URGENT = 2.5
"""How far past one of those limits a key frame is replaced before it has faded in."""
_MARGIN = 14.0
"""Millimetres round a layer, into which it may move."""
_WARP_CELL, _LEAST_REACH = 3.5, 50.0
"""Millimetres."""
_REACH_PER_MOVE = 8
"""The warp fades out over this many times the distance that it moves the head, so a slight one is quick."""


@dataclass(frozen=True)
class Gesture:
    """What one frame adds to a Change, at each vertex."""

    displacement: Floats
    colour: Floats


class ClipRenderer:
    """The photo renderer draws skin and hair on key frames only. The warp is made anew for every frame."""

    def __init__(self, photo: PhotoRenderer, change: Change) -> None:
        self._photo, self._model, self._change = photo, photo.model, change
        self._key: Keyframe | None = None
        rest = photo.model.geometry.mean
        moves = np.linalg.norm(reframed(photo.model, rest + change.displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, 0.98), _LEAST_REACH, REACH))

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._key = None

    def retouch(
        self, moment: Moment, time: float, amount: float, others: list[Landmarks], gesture: Gesture | None
    ) -> Retouch:
        fit, change, frame = moment.fit, self._change, Box.whole(moment.fit.pixels)
        carried = self._carried(moment, reach_of(fit), time, others)
        displacement, tint, reach = change.displacement, None, reach_of(fit, self._reach).even(frame)
        face = Box.around(fit.landmarks.points[:, :2], 2 * _WARP_CELL * fit.scene.scale, reach).even(reach)
        if gesture is not None:
            displacement, tint = displacement + gesture.displacement, self._tint(fit, face, gesture.colour * amount)
        moved = reframed(self._model, moment.vertices + displacement * amount, change.growth * amount)
        grid = reach.with_cells(_WARP_CELL * fit.scene.scale)
        flow = flow_to(self._model, fit, fit.scene.project(moved), grid, _WARP_CELL, self._reach)
        return Retouch(carried, amount, tint, flow, reach, face)

    def _carried(self, moment: Moment, box: Box, time: float, others: list[Landmarks]) -> Carried:
        """The change of skin and hair, from a new key frame if one is due."""
        key, fit = self._key, moment.fit
        if key is not None:
            carried = key.carried(self._model, fit, time, key.box_in(fit, box))
            if _strain(key, carried, fit) < (1 if time - key.time >= FADE else _URGENT):
                return carried
        layer = self._drawn(moment, box, others)
        earlier = layer if key is None else key.carried(self._model, fit, time, layer.box).over(layer)
        self._key = Keyframe.of(fit, time, layer, earlier)
        return self._key.own()

    def _drawn(self, moment: Moment, box: Box, others: list[Landmarks]) -> Layer:
        fit, view = moment.fit, View.of(self._model.template, moment.vertices, moment.fit.scene)
        renderer = replace(self._photo, fit=replace(fit, mattes=segment(fit.pixels, fit.landmarks, others), view=view))
        # Gaze moves from frame to frame, so irises keep their size.
        recoloured = renderer.recoloured(fit.pixels, replace(self._change, growth=0.0))
        return Layer.between(fit.pixels[box.slices()], recoloured, box, _MARGIN * fit.scene.scale)

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Floats:
        grid = box.with_cells(CELL * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return np.expm1(blur(drawn, 0.8)) * on_grid(fit.pixels, grid).astype(np.float32)


def _strain(key: Keyframe, carried: Carried, fit: PhotoFit) -> float:
    """From 1, the key frame has served its time."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return max(turn / _MOST_TURN, zoom / _MOST_ZOOM, carried.stale / _MOST_STALE)
