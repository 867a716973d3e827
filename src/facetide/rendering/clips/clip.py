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
from facetide.rendering.backdrop import Silhouette, face_mask
from facetide.rendering.clips.carrier import Carrier
from facetide.rendering.clips.edit import Difference, FrameEdit
from facetide.rendering.clips.erased import Erased
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe, on_grid
from facetide.rendering.clips.outline import Outline
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES
from facetide.rendering.clips.schedule import KeyframeSchedule
from facetide.rendering.clips.teeth import with_teeth
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.quality import Quality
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
class Surroundings:
    """Who and what else is in a frame."""

    others: list[Landmarks]
    in_front: list[Floats]
    """The landmarks of those who hide the person, where they overlap."""
    occlusion: float
    """How unlike their usual face the person's is; infinite if it is too hidden to be tracked."""
    is_passed: bool
    """Whether somebody untracked is just behind them, whom a new matte would take for a part of them."""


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
        self._schedule: KeyframeSchedule | None = None
        self._amount, self._quality = 1.0, photo.painter.skin.quality
        rest = self._model.geometry.mean
        moves = np.linalg.norm(reframed(self._model, rest + self._displacement, change.growth) - rest, axis=1)
        self._reach = float(np.clip(_REACH_PER_MOVE * np.quantile(moves, _FAR_MOVE), _LEAST_REACH, REACH))

    @property
    def has_new_teeth(self) -> bool:
        """Whether a child outgrows their milk teeth."""
        return self._change.teeth > 0.5

    def forget(self) -> None:
        """Start afresh, since the next frame does not follow the last."""
        self._key = self._carrier = self._schedule = None

    def carried(self, points: Floats, luma: Pixels, time: float, amount: float) -> FrameEdit | None:
        """The edit of the next frame from its tracked landmarks, or None if it must be fitted."""
        return self._carrier.carried(points, luma, time) if self._carrier and amount == self._amount else None

    def edit(
        self,
        frame: FrameFit,
        luma: Pixels,
        time: float,
        amount: float,
        surroundings: Surroundings,
        offsets: VertexOffsets | None,
    ) -> FrameEdit:
        """The edit of the next frame, at an `amount` from 0 to 1."""
        fit, scale, whole = frame.fit, frame.fit.scene.scale, Box.whole(frame.fit.pixels)
        moved = self._moved(frame, amount, offsets)
        points, grid = fit.scene.project(moved), reach_of(fit, self._reach).with_cells(CELL * scale)
        flow = flow_to(self._model, fit, points, grid, reach=self._reach)
        key = _behind(self._propagated(frame, time, surroundings), surroundings.in_front)
        if self._outline is None or self._outline.key is not key.key:
            self._outline = Outline.of(key.key, grid, flow)
        face = Box.around(points[: topology.COUNT, :2], _FACE_MARGIN * scale, whole).even(whole)
        edit = FrameEdit.of(key, amount, grid, flow, self._outline.backdrop(fit, grid, flow, key), face)
        last, self._carrier, self._amount = self._carrier, None, amount
        if offsets is not None:
            return replace(edit, tint=self._tint(fit, face, offsets.colour * amount))
        if key.hidden is not None:
            return edit
        self._carrier = Carrier(edit, self._model.template, frame.tracked, points - fit.view.points, luma)
        return self._carrier.eased_in(last)

    def with_teeth(self, edit: FrameEdit, frame: FrameFit, offsets: VertexOffsets | None) -> FrameEdit:
        """The frame's edit, with any new teeth."""
        return (
            with_teeth(edit, frame, self._moved(frame, self._amount, offsets), self._amount)
            if self.has_new_teeth
            else edit
        )

    def _moved(self, frame: FrameFit, amount: float, offsets: VertexOffsets | None) -> Floats:
        """The vertices of the changed head."""
        displacement = self._displacement if offsets is None else self._displacement + offsets.displacement
        return as_framed(
            self._model, frame.fit.view, frame.vertices, displacement * amount, self._change.growth * amount
        )

    def _propagated(self, frame: FrameFit, time: float, surroundings: Surroundings) -> PropagatedKeyframe:
        """The change of skin and hair, from a new key frame if one is due."""
        key, fit, occlusion = self._key, frame.fit, surroundings.occlusion
        schedule = self._schedule = self._schedule or KeyframeSchedule(frame.vertices, time)
        schedule.watch(frame.vertices, time)
        if key is not None and _has_come_in(key, fit):
            key = None  # it has nothing for that part, and so nothing to fade from
        if key is not None:
            propagated = key.propagated(self._model, fit, time, occlusion)
            if not schedule.is_due(propagated, fit, occlusion, is_passed=surroundings.is_passed):
                return propagated
        old = key and schedule.nearest(fit, occlusion)
        new = None if old is None or _has_come_in(old, fit) else old.propagated(self._model, fit, time, occlusion)
        if new is None or new.stale >= KEYFRAMES.hole:
            new = self._drawn(frame, time, surroundings).own()
        self._key = new.key if key is None else new.key.after(key, self._model, time)
        schedule.use(self._key, new.exposure)
        return replace(new, key=self._key)

    def _drawn(self, frame: FrameFit, time: float, surroundings: Surroundings) -> Keyframe:
        """A new key frame, from the photo renderer."""
        mattes = segment(frame.fit.pixels, frame.fit.landmarks, surroundings.others)
        fit = frame.in_full(self._photo.model, mattes)
        renderer = replace(self._photo, fit=fit)
        painter, own = renderer.painter, renderer.painter.skin.quality
        vars(painter.skin)["quality"] = quality = _lasting(own, self._quality)  # in place of the one that it cached
        # Gaze moves from frame to frame, so irises keep their size.
        after, box = renderer.unmoved(renderer.reshaded(replace(self._change, growth=0.0))), reach_of(fit)
        silhouette = Silhouette.of(fit, box.with_cells(CELL * fit.scene.scale))
        silhouette.confine(after[box.slices()], fit.pixels[box.slices()])
        face, margin = fit.landmarks.points[:, :2], KEYFRAMES.margin * fit.scene.scale
        overlay = Overlay.between(fit.pixels[box.slices()], after[box.slices()], box, face, margin)
        key = Keyframe.of(replace(frame.fit, mattes=mattes), time, overlay, surroundings.occlusion)
        return replace(
            key,
            is_blurred=own.softness - quality.softness > KEYFRAMES.most_blur,
            erased=Erased.of(renderer, self._change, key.grid, overlay.box),
            lighting=painter.lighting if self.has_new_teeth else None,
            softness=quality.softness,
        )

    def _tint(self, fit: PhotoFit, box: Box, logs: Floats) -> Difference:
        grid = box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        return Difference(box, np.expm1(blur(drawn, _TINT_BLUR)) * on_grid(fit.pixels, grid).astype(np.float32))


def _lasting(own: Quality, usual: Quality) -> Quality:
    """A key frame's quality, less what a blink or a quick move takes from it."""
    softness = np.sqrt(max(own.softness**2 - KEYFRAMES.passing_blur**2, min(own.softness, usual.softness) ** 2))
    return replace(own, softness=float(softness), contrast=max(own.contrast, usual.contrast))


def _behind(key: PropagatedKeyframe, faces: list[Floats]) -> PropagatedKeyframe:
    """The key frame, with nothing drawn on these other faces."""
    grid = replace(key.box, shape=key.agreement.shape)
    theirs = np.max([np.zeros(grid.shape, np.float32), *(face_mask(grid, points) for points in faces)], 0)
    if not theirs.any():
        return key
    theirs = blur(cv2.dilate(theirs, None), 0.6)
    hidden = theirs if key.hidden is None else np.maximum(theirs, key.hidden)
    return replace(key, agreement=key.agreement * (1 - theirs), hidden=hidden)


def _has_come_in(key: Keyframe, fit: PhotoFit) -> bool:
    """Whether a frame shows a part of the head that lay beyond the key frame's edge."""
    return _in_frame(fit) > _in_frame(key.fit) + KEYFRAMES.most_new


def _in_frame(fit: PhotoFit) -> float:
    """The share of the head's extent, with room for hair, that lies within the frame."""
    face = fit.landmarks.window
    ends = np.clip(face.centre + np.array([[-0.5], [0.5]]) * face.side, 0, fit.pixels.shape[1::-1])
    return float(np.prod(np.diff(ends, axis=0) / face.side))
