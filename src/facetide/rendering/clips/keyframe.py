"""What a change does to the skin and hair of one frame, propagated to the frames that follow it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, pixel_grid, ramp, resize
from facetide.geometry.flow import optical_flow, stretched
from facetide.geometry.raster import sample
from facetide.model.colour import to_log
from facetide.model.morphable import MorphableModel
from facetide.rendering.backdrop import face_mask
from facetide.rendering.clips.erased import Erased
from facetide.rendering.clips.occlusion import colour_gap, occluder
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES, OCCLUSION
from facetide.rendering.warp import head_flow
from facetide.segmentation.lighting import Lighting


@dataclass(frozen=True)
class PropagatedKeyframe:
    """A key frame as it lies on a later frame."""

    key: "Keyframe"
    time: float
    box: Box
    places: Floats
    """On a grid over the box: where each cell is in the key frame's overlay."""
    agreement: Floats
    """On that grid: 1 where the frame shows what the key frame did, and 0 where a hand or the like is in the way."""
    exposure: float
    """The face's brightness, as a multiple of that in the key frame."""
    stale: float
    """The share of the overlay that no longer fits."""
    hidden: Floats | None = None
    """On that grid: 1 on whatever has come in front of the face, if anything has."""

    def over(self, other: Overlay) -> Overlay:
        """The RGB overlay, with another on the same box showing where this one no longer fits."""
        overlay = self.key.overlay.mixed(self.key.earlier, self.key.share_at(self.time))
        across, down = (resize(axis, self.box.shape) for axis in cv2.split(self.places))
        return overlay.at(across, down, self.box, cv2.INTER_CUBIC).masked(self.agreement, other)


@dataclass(frozen=True)
class Keyframe:
    """A frame that the photo renderer drew, with the difference that it made."""

    fit: PhotoFit
    time: float
    """When it came into use."""
    overlay: Overlay
    earlier: Overlay
    """The last key frame's overlay as it lay on this frame, from which this one fades in."""
    grid: Box
    picture: Pixels
    """The unchanged frame, on the grid."""
    touched: Floats
    """Where on the grid the overlay changes anything."""
    person: Floats
    """Their matte, on the grid."""
    occlusion: float
    """How unlike their usual face it shows them."""
    is_blurred: bool = False
    """Whether it caught a quick move, in which brows and strands cannot be found."""
    erased: Erased | None = None
    lighting: Lighting | None = None
    softness: float = 0.0
    """Its light and its blur in millimetres, if there are new teeth to draw."""

    @staticmethod
    def of(fit: PhotoFit, time: float, overlay: Overlay, occlusion: float) -> "Keyframe":
        """The key frame of an overlay that was drawn on this fit."""
        grid = overlay.box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        touched = ramp(blur(overlay.strength(grid.shape), 1), *KEYFRAMES.touched)
        person = grid.view(fit.mattes.person, fit.mattes.window)
        return Keyframe(fit, time, overlay, overlay, grid, on_grid(fit.pixels, grid), touched, person, occlusion)

    def after(self, last: "Keyframe", model: MorphableModel, time: float) -> "Keyframe":
        """This key frame, fading in from another from this time on."""
        earlier = last.propagated(model, self.fit, time, 0, self.overlay.box).over(self.overlay)
        if self.erased is not None:
            earlier = earlier.masked(1 - self.erased.mask, self.overlay)
        return replace(self, time=time, earlier=earlier)

    def _box_in(self, fit: PhotoFit) -> Box:
        """Where the overlay lies in a later frame. The shift is rounded up, so that a still face keeps its grid."""
        own, step = self.grid, 4 * KEYFRAMES.cell * self.fit.scene.scale
        shift = step * np.rint((fit.scene.centre - self.fit.scene.centre) / step)
        corners = own.corners
        ends = np.vstack([corners, corners + shift]) if abs(shift).max() < own.width / 4 else corners + shift
        frame = Box.whole(fit.pixels)
        return Box.around(ends, 0, frame).even(frame)

    def own(self) -> PropagatedKeyframe:
        """The key frame as it lies on the frame that it was drawn on."""
        places = stretched(pixel_grid(self.grid.shape), self.grid.cell)
        return PropagatedKeyframe(self, self.time, self.overlay.box, places, np.ones(self.grid.shape, np.float32), 1, 0)

    def share_at(self, time: float) -> float:
        """How far it has faded in."""
        return 1 if self.earlier is self.overlay else (time - self.time) / KEYFRAMES.fade

    def propagated(
        self, model: MorphableModel, fit: PhotoFit, time: float, occlusion: float, box: Box | None = None
    ) -> PropagatedKeyframe:
        """The key frame as it lies on a later frame.

        The face follows the mesh, which keeps wrinkles on the skin. Hair has no mesh, and follows the optical flow.
        """
        box = box or self._box_in(fit)
        grid = box.with_cells(KEYFRAMES.cell * self.fit.scene.scale)
        picture, face = on_grid(fit.pixels, grid), face_mask(grid, fit.view.points)
        flow, _ = head_flow(model, self.fit.view.points, fit.view.points, fit.view.facing, grid)
        cells, corner = pixel_grid(grid.shape), np.array([box.left - self.grid.left, box.top - self.grid.top])

        def in_overlay(at: Floats) -> Floats:
            return stretched(at, grid.cell, corner) + sample(flow, at)

        residual = optical_flow(picture, sample(self.picture, stretched(in_overlay(cells), 1 / self.grid.cell)))
        residual = blur(residual, KEYFRAMES.flow_blur)
        length = cv2.magnitude(*cv2.split(residual))
        trust = ramp(length, KEYFRAMES.flow_noise, 3 * KEYFRAMES.flow_noise) * ramp(length, *KEYFRAMES.far_flow)
        trust = trust * ramp(blur(face, KEYFRAMES.face_blur), *KEYFRAMES.off_face)
        places = in_overlay(cells + residual * per_channel(trust, residual))
        on_key = stretched(places, 1 / self.grid.cell)
        seen, expected = (to_log(cv2.GaussianBlur(one, (0, 0), 1)) for one in (picture, sample(self.picture, on_key)))
        changes = (seen - expected)[::3, ::3][face[::3, ::3] > 0]
        light = np.median(changes, 0) if len(changes) else np.zeros(3)
        expected = cv2.add(expected, tuple(light.tolist()))
        doubt, stale = self._mismatch(seen, expected, on_key)
        hidden = None
        if occlusion > self.occlusion + OCCLUSION.occlusion:
            hidden = occluder(seen, expected, sample(self.person, on_key), face)
        agreement = 1 - (doubt if hidden is None else np.maximum(doubt, hidden))
        return PropagatedKeyframe(self, time, box, places, agreement, float(np.exp(light.mean())), stale, hidden)

    def _mismatch(self, seen: Floats, expected: Floats, places: Floats) -> tuple[Floats, float]:
        """Where a later picture's log colours are not those expected, and the share of the overlay that lies there."""
        miss = colour_gap(seen, expected)
        touched = sample(self.touched, places, cv2.BORDER_CONSTANT)
        agreement = ramp(blur(miss, KEYFRAMES.mismatch_blur), *KEYFRAMES.mismatch)
        doubt = blur(cv2.dilate(1 - agreement, None), 1) * (cv2.dilate(touched, None) > 0)
        return doubt, float(np.vdot(touched, doubt) / (touched.sum() + 1))


def on_grid(pixels: Pixels, grid: Box) -> Pixels:
    """A picture's part on a coarse grid. It takes two steps, since averaging is only quick by a whole factor."""
    height, width = grid.shape
    return resize(cv2.resize(pixels[grid.slices()], (2 * width, 2 * height)), grid.shape)
