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
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe, on_grid
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES
from facetide.rendering.clips.retouch import Retouch
from facetide.rendering.clips.warp import Warp
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import REACH, as_framed, flow_to, reach_of, reframed
from facetide.segmentation.mattes import segment

_WARP_CELL, _LEAST_REACH, _FACE_MARGIN = 3.5, 50.0, 7.0
"""Millimetres: the warp's grid, the least distance over which it fades out, and the sharply warped rim of the face."""
_REACH_PER_MOVE = 8
"""The warp fades out over this many times the distance that it moves the head, so a slight one is quick."""
_FAR_MOVE = 0.98
"""The quantile of the vertices' moves that is taken for that distance."""
_TINT_BLUR = 0.8
"""Cells."""


@dataclass(frozen=True)
class VertexOffsets:
    """What one frame adds to a Change, at each vertex: millimetres and log colour."""

    displacement: Floats
    colour: Floats


class ClipRenderer:
    """Draws one Change in frame after frame.

    The photo renderer draws skin and hair on key frames only, and the warp is made far more often. The frames' fits
    and offsets are those of the coarse model.
    """

    def __init__(self, photo: PhotoRenderer, change: Change) -> None:
        self._photo, self._change = photo, photo.reshaded(change)
        self._model, kept = coarse_model(photo.model)
        self._displacement = (change.displacement + change.hairline)[kept]
        self._key: Keyframe | None = None
        self._warp: Warp | None = None
        self._warp_age = 0
        self._last_whole, self._hole_redrawn = 0.0, False
        rest = self._model.geometry.mean
        moves = np.linalg.norm(reframed(self._model, rest + self._displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, _FAR_MOVE), _LEAST_REACH, REACH))

    def forget(self) -> None:
        """Start afresh, since the next frame does not follow the last."""
        self._key = self._warp = None

    def retouch(
        self, frame: FrameFit, time: float, amount: float, others: list[Landmarks], offsets: VertexOffsets | None
    ) -> Retouch:
        """The edit of the next frame, at an `amount` from 0 to 1. `others` are the faces to leave alone."""
        fit, change = frame.fit, self._change
        displacement = self._displacement if offsets is None else self._displacement + offsets.displacement
        moved = as_framed(self._model, fit.view, frame.vertices, displacement * amount, change.growth * amount)
        warp = self._warp_to(fit, fit.scene.project(moved))
        reach = warp.grid.with_cells(1)
        face = Box.around(fit.landmarks.points[:, :2], _FACE_MARGIN * fit.scene.scale, reach).even(reach)
        tint = None if offsets is None else self._tint(fit, face, offsets.colour * amount)
        return Retouch(self._propagated(fit, time, others), amount, tint, warp.flow, reach, face)

    def _warp_to(self, fit: PhotoFit, points: Floats) -> Warp:
        self._warp_age += 1
        if self._warp is not None and (warp := self._warp.passed_on(fit, points, self._warp_age)):
            return warp
        grid = reach_of(fit, self._reach).even(Box.whole(fit.pixels)).with_cells(_WARP_CELL * fit.scene.scale)
        flow = flow_to(self._model, fit, points, grid, _WARP_CELL, self._reach)
        self._warp, self._warp_age = Warp.of(fit, points, grid, flow), 0
        return self._warp

    def _propagated(self, fit: PhotoFit, time: float, others: list[Landmarks]) -> PropagatedKeyframe:
        """The change of skin and hair, from a new key frame if one is due."""
        key = self._key
        if key is not None:
            propagated = key.propagated(self._model, fit, time, key.box_in(fit))
            self._last_whole = time if propagated.stale < KEYFRAMES.hole else self._last_whole
            holed = not self._hole_redrawn and time - max(self._last_whole, key.time) > KEYFRAMES.hole_seconds
            most_wear = 1 if time - key.time >= KEYFRAMES.fade else KEYFRAMES.urgent
            if not holed and _wear(key, propagated, fit) < most_wear:
                return propagated
            self._hole_redrawn = holed
        overlay = self._drawn(in_full(self._photo.model, fit), others)
        earlier = overlay if key is None else key.propagated(self._model, fit, time, overlay.box).over(overlay)
        self._key = Keyframe.of(fit, time, overlay, earlier)
        return self._key.own()

    def _drawn(self, fit: PhotoFit, others: list[Landmarks]) -> Overlay:
        renderer = replace(self._photo, fit=replace(fit, mattes=segment(fit.pixels, fit.landmarks, others)))
        # Gaze moves from frame to frame, so irises keep their size.
        after, box = renderer.unmoved(replace(self._change, growth=0.0)), reach_of(fit)
        return Overlay.between(fit.pixels[box.slices()], after[box.slices()], box, KEYFRAMES.margin * fit.scene.scale)

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Floats:
        grid = box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return np.expm1(blur(drawn, _TINT_BLUR)) * on_grid(fit.pixels, grid).astype(np.float32)


def _wear(key: Keyframe, propagated: PropagatedKeyframe, fit: PhotoFit) -> float:
    """How near a key frame is to its limits. At 1 or more, a new one is due."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return max(turn / KEYFRAMES.most_turn, zoom / KEYFRAMES.most_zoom, propagated.stale / KEYFRAMES.most_stale)
