"""Applying a Change to one person in frame after frame."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats
from facetide.fitting.clip import FrameFit, in_full
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur
from facetide.geometry.raster import rasterise
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.model.coarse import coarse_model
from facetide.rendering.clips.keyframe import CELL, FADE, Carried, Keyframe, on_grid
from facetide.rendering.clips.layer import Overlay
from facetide.rendering.clips.passing import Warp
from facetide.rendering.clips.retouch import Retouch
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import REACH, as_framed, flow_to, reach_of, reframed
from facetide.segmentation.mattes import segment

_MOST_TURN, _MOST_ZOOM, _MOST_STALE = 9.0, 0.15, 0.08
"""A new key frame is due after these degrees, this log zoom, or when this share of the old one no longer fits."""
_URGENT = 2.5
"""How far past one of those limits a key frame is replaced before it has faded in."""
_HOLE, _LASTING = 0.01, 0.5
"""So small a share brings a new key frame too if it lasts these seconds, unless that was just tried."""
_MARGIN = 14.0
"""Millimetres round a layer, into which it may move."""
_WARP_CELL, _LEAST_REACH, _FACE_MARGIN = 3.5, 50.0, 7.0
"""Millimetres."""
_REACH_PER_MOVE = 8
"""The warp fades out over this many times the distance that it moves the head, so a slight one is quick."""


@dataclass(frozen=True)
class Gesture:
    """What one frame adds to a Change, at each vertex."""

    displacement: Floats
    colour: Floats


class ClipRenderer:
    """The photo renderer draws skin and hair on key frames only. The warp is made far more often.

    Moments and gestures are those of the coarse model.
    """

    def __init__(self, photo: PhotoRenderer, change: Change) -> None:
        self._photo, self._change = photo, photo.reshaded(change)
        self._model, kept = coarse_model(photo.model)
        self._displacement = change.displacement[kept]
        self._key: Keyframe | None = None
        self._warp: Warp | None = None
        self._warp_age = 0
        self._last_whole, self._mended = 0.0, False
        rest = self._model.geometry.mean
        moves = np.linalg.norm(reframed(self._model, rest + self._displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, 0.98), _LEAST_REACH, REACH))

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._key = self._warp = None

    def retouch(
        self, moment: FrameFit, time: float, amount: float, others: list[Landmarks], gesture: Gesture | None
    ) -> Retouch:
        fit, change = moment.fit, self._change
        displacement = self._displacement if gesture is None else self._displacement + gesture.displacement
        moved = as_framed(self._model, fit.view, moment.vertices, displacement * amount, change.growth * amount)
        warp = self._warp_to(fit, fit.scene.project(moved))
        reach = warp.grid.with_cells(1)
        face = Box.around(fit.landmarks.points[:, :2], _FACE_MARGIN * fit.scene.scale, reach).even(reach)
        tint = None if gesture is None else self._tint(fit, face, gesture.colour * amount)
        return Retouch(self._carried(fit, time, others), amount, tint, warp.flow, reach, face)

    def _warp_to(self, fit: PhotoFit, points: Floats) -> Warp:
        self._warp_age += 1
        if self._warp is not None and (warp := self._warp.passed_on(fit, points, self._warp_age)):
            return warp
        grid = reach_of(fit, self._reach).even(Box.whole(fit.pixels)).with_cells(_WARP_CELL * fit.scene.scale)
        flow = flow_to(self._model, fit, points, grid, _WARP_CELL, self._reach)
        self._warp, self._warp_age = Warp.of(fit, points, grid, flow), 0
        return self._warp

    def _carried(self, fit: PhotoFit, time: float, others: list[Landmarks]) -> Carried:
        """The change of skin and hair, from a new key frame if one is due."""
        key = self._key
        if key is not None:
            carried = key.carried(self._model, fit, time, key.box_in(fit))
            self._last_whole = time if carried.stale < _HOLE else self._last_whole
            holed = not self._mended and time - max(self._last_whole, key.time) > _LASTING
            if not holed and _strain(key, carried, fit) < (1 if time - key.time >= FADE else _URGENT):
                return carried
            self._mended = holed
        layer = self._drawn(in_full(self._photo.model, fit), others)
        earlier = layer if key is None else key.carried(self._model, fit, time, layer.box).over(layer)
        self._key = Keyframe.of(fit, time, layer, earlier)
        return self._key.own()

    def _drawn(self, fit: PhotoFit, others: list[Landmarks]) -> Overlay:
        renderer = replace(self._photo, fit=replace(fit, mattes=segment(fit.pixels, fit.landmarks, others)))
        # Gaze moves from frame to frame, so irises keep their size.
        after, box = renderer.unmoved(replace(self._change, growth=0.0)), reach_of(fit)
        return Overlay.between(fit.pixels[box.slices()], after[box.slices()], box, _MARGIN * fit.scene.scale)

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Floats:
        grid = box.with_cells(CELL * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return np.expm1(blur(drawn, 0.8)) * on_grid(fit.pixels, grid).astype(np.float32)


def _strain(key: Keyframe, carried: Carried, fit: PhotoFit) -> float:
    """From 1, the key frame has served its time."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return max(turn / _MOST_TURN, zoom / _MOST_ZOOM, carried.stale / _MOST_STALE)
