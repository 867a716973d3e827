"""Applying a Change to one person in frame after frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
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
from facetide.rendering.clips.carrier import Carrier
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe, on_grid
from facetide.rendering.clips.mood import Mood
from facetide.rendering.clips.outline import Outline
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES, OCCLUSION
from facetide.rendering.clips.retouch import Difference, Retouch
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import CELL, REACH, as_framed, flow_to, reach_of, reframed
from facetide.segmentation.mattes import segment

_LEAST_REACH, _FACE_MARGIN = 50.0, 7.0
"""Millimetres: the least distance over which the warp fades out, and the sharply warped rim of the face."""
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


@dataclass
class _Spell:
    """A state that comes and goes, and that counts as lasting for a pause of up to so many seconds."""

    pause: float = 0.0
    start: float = np.inf
    last: float = -np.inf

    def lasted(self, time: float, *, is_on: bool) -> float:
        """The seconds for which it has lasted, or minus infinity if it is over."""
        if is_on:
            self.start, self.last = min(self.start, time), time
        elif time - self.last > self.pause:
            self.start = np.inf
        return time - self.start


class ClipRenderer:
    """Draws one Change in frame after frame.

    The photo renderer draws skin and hair on key frames only. Some frames between are fitted, to lay the key frame on
    them and make their warp, and the rest take the last of those along. Fits and offsets are of the coarse model.
    """

    def __init__(self, photo: PhotoRenderer, change: Change) -> None:
        self._photo, self._change = photo, change
        self._model, kept = coarse_model(photo.model)
        self._displacement = photo.displacement(change)[kept]
        self._key: Keyframe | None = None
        self._carrier: Carrier | None = None
        self._outline: Outline | None = None
        self._mood: Mood | None = None
        self._amount = 1.0
        self._hole, self._hiding, self._hole_redrawn = _Spell(), _Spell(OCCLUSION.calm), False
        rest = self._model.geometry.mean
        moves = np.linalg.norm(reframed(self._model, rest + self._displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, _FAR_MOVE), _LEAST_REACH, REACH))

    def forget(self) -> None:
        """Start afresh, since the next frame does not follow the last."""
        self._key = self._carrier = self._mood = None

    def carried(self, points: Floats, luma: Pixels, time: float, amount: float) -> Retouch | None:
        """The edit of the next frame from its tracked landmarks, or None if it must be fitted."""
        return self._carrier.carried(points, luma, time) if self._carrier and amount == self._amount else None

    def retouch(
        self, frame: FrameFit, luma: Pixels, time: float, amount: float, company: Company, offsets: VertexOffsets | None
    ) -> Retouch:
        """The edit of the next frame, at an `amount` from 0 to 1."""
        fit, scale, whole = frame.fit, frame.fit.scene.scale, Box.whole(frame.fit.pixels)
        displacement = self._displacement if offsets is None else self._displacement + offsets.displacement
        moved = as_framed(self._model, fit.view, frame.vertices, displacement * amount, self._change.growth * amount)
        points, grid = fit.scene.project(moved), reach_of(fit, self._reach).with_cells(CELL * scale)
        flow = flow_to(self._model, fit, points, grid, reach=self._reach)
        key = _behind(self._propagated(frame, time, company), company.in_front)
        if self._outline is None or self._outline.key is not key.key:
            self._outline = Outline.of(key.key, grid, flow)
        face = Box.around(points[: topology.COUNT, :2], _FACE_MARGIN * scale, whole).even(whole)
        retouch = Retouch.of(key, amount, grid, flow, self._outline.backdrop(fit, grid, flow, key), face)
        last, self._carrier, self._amount = self._carrier, None, amount
        if offsets is not None:
            return replace(retouch, tint=self._tint(fit, face, offsets.colour * amount))
        if key.hidden is not None:
            return retouch
        self._carrier = Carrier(retouch, self._model.template, frame.tracked, points - fit.view.points, luma)
        return self._carrier.eased_in(last)

    def _propagated(self, frame: FrameFit, time: float, company: Company) -> PropagatedKeyframe:
        """The change of skin and hair, from a new key frame if one is due."""
        key, fit = self._key, frame.fit
        mood = self._mood = self._mood or Mood(frame.vertices, time)
        mood.add(frame.vertices, time)
        if key is not None and _in_frame(fit) > _in_frame(key.fit) + KEYFRAMES.most_new:
            key = None  # it has nothing for the part that has come in, and so nothing to fade from
        if key is not None:
            propagated = key.propagated(self._model, fit, time, key.box_in(fit), company.clutter)
            hidden_for = self._hiding.lasted(time, is_on=propagated.hidden is not None)
            if np.isinf(company.clutter) or (
                0 <= min(hidden_for, time - key.time) < OCCLUSION.longest and _wear(key, fit, 0) < KEYFRAMES.urgent
            ):
                return propagated
            holed_for = min(self._hole.lasted(time, is_on=propagated.stale >= KEYFRAMES.hole), time - key.time)
            holed = not self._hole_redrawn and holed_for >= KEYFRAMES.hole_seconds
            most_wear = 1 if time - key.time >= KEYFRAMES.fade else KEYFRAMES.urgent
            is_due = most_wear == 1 and (mood.has_changed or company.clutter < key.clutter - OCCLUSION.clearer)
            if not (holed or is_due) and _wear(key, fit, propagated.stale) < most_wear:
                return propagated
            self._hole_redrawn = holed
        mood.mark_drawn()
        fit = replace(fit, mattes=segment(fit.pixels, fit.landmarks, company.others))
        overlay = self._drawn(frame.in_full(self._photo.model, fit.mattes))
        earlier = overlay if key is None else key.propagated(self._model, fit, time, overlay.box, 0).over(overlay)
        self._key = Keyframe.of(fit, time, overlay, earlier, company.clutter)
        return self._key.own()

    def _drawn(self, fit: PhotoFit) -> Overlay:
        renderer = replace(self._photo, fit=fit)
        # Gaze moves from frame to frame, so irises keep their size.
        after, box = renderer.unmoved(renderer.reshaded(replace(self._change, growth=0.0))), reach_of(fit)
        silhouette = Silhouette.of(fit, box.with_cells(CELL * fit.scene.scale))
        silhouette.confine(after[box.slices()], fit.pixels[box.slices()])
        face, margin = fit.landmarks.points[:, :2], KEYFRAMES.margin * fit.scene.scale
        return Overlay.between(fit.pixels[box.slices()], after[box.slices()], box, face, margin)

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Difference:
        grid = box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return Difference(box, np.expm1(blur(drawn, _TINT_BLUR)) * on_grid(fit.pixels, grid).astype(np.float32))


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
