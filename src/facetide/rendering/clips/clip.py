"""Applying a Change to one person in frame after frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.clip import FrameFit
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur
from facetide.geometry.raster import rasterise
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.model.coarse import coarse_model
from facetide.rendering.backdrop import Silhouette
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe, on_grid
from facetide.rendering.clips.mood import Mood
from facetide.rendering.clips.outline import Outline
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES, OCCLUSION
from facetide.rendering.clips.retouch import Retouch
from facetide.rendering.clips.warp import Warp
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import CELL, REACH, as_framed, flow_to, reach_of, reframed
from facetide.segmentation.mattes import segment

_WARP_CELL, _LEAST_REACH, _FACE_MARGIN = 3.0, 50.0, 7.0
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


@dataclass(frozen=True)
class Company:
    """Who and what else is in a frame."""

    others: list[Landmarks]
    in_front: list[Floats]
    """The landmarks of those who hide the person, where they overlap."""
    clutter: float
    """How unlike their usual face the person's is; infinite if it is too hidden to be tracked."""


class ClipRenderer:
    """Draws one Change in frame after frame.

    The photo renderer draws skin and hair on key frames only, and the warp is made far more often. The frames' fits
    and offsets are those of the coarse model.
    """

    def __init__(self, photo: PhotoRenderer, change: Change) -> None:
        self._photo, self._change = photo, photo.reshaded(change)
        self._model, kept = coarse_model(photo.model)
        self._displacement = photo.displacement(change)[kept]
        self._key: Keyframe | None = None
        self._warp: Warp | None = None
        self._outline: Outline | None = None
        self._mood: Mood | None = None
        self._warp_age = 0
        self._last_whole, self._last_clear, self._hole_redrawn = 0.0, 0.0, False
        rest = self._model.geometry.mean
        moves = np.linalg.norm(reframed(self._model, rest + self._displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, _FAR_MOVE), _LEAST_REACH, REACH))
        self._cell = CELL if self._reach > _LEAST_REACH else _WARP_CELL  # a far move needs a photo's finer grid

    def forget(self) -> None:
        """Start afresh, since the next frame does not follow the last."""
        self._key = self._warp = self._mood = None

    def retouch(
        self, frame: FrameFit, time: float, amount: float, company: Company, offsets: VertexOffsets | None
    ) -> Retouch:
        """The edit of the next frame, at an `amount` from 0 to 1."""
        fit, change = frame.fit, self._change
        displacement = self._displacement if offsets is None else self._displacement + offsets.displacement
        moved = as_framed(self._model, fit.view, frame.vertices, displacement * amount, change.growth * amount)
        warp = self._warp_to(fit, fit.scene.project(moved))
        reach = warp.grid.with_cells(1)
        face = Box.around(fit.landmarks.points[:, :2], _FACE_MARGIN * fit.scene.scale, reach).even(reach)
        tint = None if offsets is None else self._tint(fit, face, offsets.colour * amount)
        key = _behind(self._propagated(frame, time, company), company.in_front)
        if self._outline is None or self._outline.key is not key.key:
            self._outline = Outline.of(key.key, warp)
        return Retouch(key, amount, tint, warp.flow, reach, face, self._outline.backdrop(fit, warp, key))

    def _warp_to(self, fit: PhotoFit, points: Floats) -> Warp:
        self._warp_age += 1
        if self._warp is not None and (warp := self._warp.passed_on(fit, points, self._warp_age)):
            return warp
        grid = reach_of(fit, self._reach).even(Box.whole(fit.pixels)).with_cells(self._cell * fit.scene.scale)
        flow = flow_to(self._model, fit, points, grid, self._cell, self._reach)
        self._warp, self._warp_age = Warp.of(fit, points, grid, flow), 0
        return self._warp

    def _propagated(self, frame: FrameFit, time: float, company: Company) -> PropagatedKeyframe:
        """The change of skin and hair, from a new key frame if one is due."""
        key, fit = self._key, frame.fit
        mood = self._mood = self._mood or Mood(frame.vertices, time)
        mood.add(frame.vertices, time)
        if key is not None and _in_frame(fit) > _in_frame(key.fit) + KEYFRAMES.most_new:
            key = None  # it has nothing for the part that has come in, and so nothing to fade from
        if key is not None:
            propagated = key.propagated(self._model, fit, time, key.box_in(fit), company.clutter)
            self._last_clear = time if propagated.hidden is None else self._last_clear
            if np.isinf(company.clutter) or (
                0 < time - max(self._last_clear, key.time) < OCCLUSION.longest and _wear(key, fit, 0) < KEYFRAMES.urgent
            ):
                return propagated
            self._last_whole = time if propagated.stale < KEYFRAMES.hole else self._last_whole
            holed = not self._hole_redrawn and time - max(self._last_whole, key.time) > KEYFRAMES.hole_seconds
            most_wear = 1 if time - key.time >= KEYFRAMES.fade else KEYFRAMES.urgent
            is_due = most_wear == 1 and (mood.has_changed or company.clutter < key.clutter - OCCLUSION.clearer)
            if not (holed or is_due) and _wear(key, fit, propagated.stale) < most_wear:
                return propagated
            self._hole_redrawn = holed
        mood.mark_drawn()
        fit = replace(fit, mattes=segment(fit.pixels, fit.landmarks, company.others))
        overlay = self._drawn(replace(frame, fit=fit).in_full(self._photo.model))
        earlier = overlay if key is None else key.propagated(self._model, fit, time, overlay.box, 0).over(overlay)
        self._key = Keyframe.of(fit, time, overlay, earlier, company.clutter)
        return self._key.own()

    def _drawn(self, fit: PhotoFit) -> Overlay:
        renderer = replace(self._photo, fit=fit)
        # Gaze moves from frame to frame, so irises keep their size.
        after, box = renderer.unmoved(replace(self._change, growth=0.0)), reach_of(fit)
        silhouette = Silhouette.of(fit, box.with_cells(CELL * fit.scene.scale))
        silhouette.confine(after[box.slices()], fit.pixels[box.slices()])
        face, margin = fit.landmarks.points[:, :2], KEYFRAMES.margin * fit.scene.scale
        return Overlay.between(fit.pixels[box.slices()], after[box.slices()], box, face, margin)

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Floats:
        grid = box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return np.expm1(blur(drawn, _TINT_BLUR)) * on_grid(fit.pixels, grid).astype(np.float32)


def _behind(key: PropagatedKeyframe, faces: list[Floats]) -> PropagatedKeyframe:
    """The key frame, with nothing drawn on these other faces."""
    grid = replace(key.box, shape=key.agreement.shape)
    theirs = np.zeros(grid.shape, np.float32)
    for points in faces:
        cv2.fillPoly(theirs, [grid.from_photo(points[topology.OVAL, :2]).astype(np.int32)], 1)
    if not theirs.any():
        return key
    theirs = blur(cv2.dilate(theirs, None), 0.6)
    hidden = theirs if key.hidden is None else np.maximum(theirs, key.hidden)
    return replace(key, agreement=key.agreement * (1 - theirs), hidden=hidden)


def _in_frame(fit: PhotoFit) -> float:
    """The share of the head's extent, with room for hair, that lies within the frame."""
    face = fit.landmarks.window
    ends = np.clip(face.centre + np.array([[-0.5], [0.5]]) * face.side, 0, fit.pixels.shape[1::-1])
    return float(np.prod(np.diff(ends, axis=0) / face.side))


def _wear(key: Keyframe, fit: PhotoFit, stale: float) -> float:
    """How near a key frame is to its limits. At 1 or more, a new one is due."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return max(turn / KEYFRAMES.most_turn, zoom / KEYFRAMES.most_zoom, stale / KEYFRAMES.most_stale)
