"""What a change does to the skin and hair of one frame, propagated to the frames that follow it."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, pixel_grid, ramp, resize
from facetide.geometry.flow import optical_flow, stretched
from facetide.geometry.raster import sample
from facetide.io.video.planes import Plane
from facetide.landmarks import topology
from facetide.model.colour import to_log
from facetide.model.morphable import MorphableModel
from facetide.rendering.clips.overlay import Overlay
from facetide.rendering.clips.parameters import KEYFRAMES
from facetide.rendering.warp import head_flow


@dataclass(frozen=True)
class PropagatedKeyframe:
    """A key frame as it lies on a later frame."""

    key: "Keyframe"
    share: float
    """How far it has faded in."""
    box: Box
    places: Floats
    """On a grid over the box: where each cell is in the key frame's overlay."""
    agreement: Floats
    """On that grid: 1 where the frame shows what the key frame did, and 0 where a hand or the like is in the way."""
    exposure: float
    """The face's brightness, as a multiple of that in the key frame."""
    stale: float
    """The share of the overlay that no longer fits."""

    def over(self, other: Overlay) -> Overlay:
        """The RGB overlay, with another on the same box showing where this one no longer fits."""
        overlay = self.key.overlay.mixed(self.key.earlier, self.share)
        return overlay.resampled(self.places, self.box).masked(self.agreement, other)

    def in_plane(self, plane: Plane) -> Overlay:
        """The overlay for one plane, with no change where it no longer fits."""
        overlay = self.key.overlay.in_plane(plane).mixed(self.key.earlier.in_plane(plane), self.share)
        return overlay.resampled(self.places, self.box.with_cells(plane.step)).masked(self.agreement)


@dataclass(frozen=True)
class Keyframe:
    """A frame that the photo renderer drew, with the difference that it made."""

    fit: PhotoFit
    time: float
    overlay: Overlay
    earlier: Overlay
    """The last key frame's overlay as it lay on this frame, from which this one fades in."""
    grid: Box
    picture: Pixels
    """The unchanged frame, on the grid."""
    touched: Floats
    """Where on the grid the overlay changes anything."""

    @staticmethod
    def of(fit: PhotoFit, time: float, overlay: Overlay, earlier: Overlay) -> "Keyframe":
        grid = overlay.box.with_cells(KEYFRAMES.cell * fit.scene.scale)
        touched = ramp(blur(overlay.strength(grid.shape), 1), *KEYFRAMES.touched)
        return Keyframe(fit, time, overlay, earlier, grid, on_grid(fit.pixels, grid), touched)

    def box_in(self, fit: PhotoFit) -> Box:
        """Where the overlay lies in a later frame. The shift is rounded up, so that a still face keeps its grid."""
        own, step = self.grid, 4 * KEYFRAMES.cell * self.fit.scene.scale
        shift = step * np.rint((fit.scene.centre - self.fit.scene.centre) / step)
        corners = np.array([[own.left, own.top], [own.left + own.width, own.top + own.height]])
        ends = np.vstack([corners, corners + shift]) if abs(shift).max() < own.width / 4 else corners + shift
        frame = Box.whole(fit.pixels)
        return Box.around(ends, 0, frame).even(frame)

    def own(self) -> PropagatedKeyframe:
        """The key frame as it lies on the frame that it was drawn on."""
        box = self.overlay.box.even(Box.whole(self.fit.pixels))
        places = cv2.add(pixel_grid(box.shape), (box.left - self.grid.left, box.top - self.grid.top))
        return PropagatedKeyframe(self, 0, box, places, np.ones(self.grid.shape, np.float32), 1, 0)

    def propagated(self, model: MorphableModel, fit: PhotoFit, time: float, box: Box) -> PropagatedKeyframe:
        """The key frame as it lies on a later frame.

        The face follows the mesh, which keeps wrinkles on the skin. Hair has no mesh, and follows the optical flow.
        """
        grid = box.with_cells(KEYFRAMES.cell * self.fit.scene.scale)
        picture, face = on_grid(fit.pixels, grid), np.zeros(grid.shape, np.float32)
        cv2.fillPoly(face, [grid.from_photo(fit.view.points[topology.OVAL, :2]).astype(np.int32)], 1)
        flow, _ = head_flow(model, self.fit.view.points, fit.view.points, fit.view.facing, grid)
        cells, corner = pixel_grid(grid.shape), np.array([box.left - self.grid.left, box.top - self.grid.top])

        def in_overlay(at: Floats) -> Floats:
            return stretched(at, grid.cell, corner) + sample(flow, at)

        residual = optical_flow(picture, sample(self.picture, stretched(in_overlay(cells), 1 / self.grid.cell)))
        residual = blur(residual, KEYFRAMES.flow_blur)
        trust = ramp(cv2.magnitude(*cv2.split(residual)), KEYFRAMES.flow_noise, 3 * KEYFRAMES.flow_noise)
        trust = trust * ramp(blur(face, KEYFRAMES.face_blur), *KEYFRAMES.off_face)
        places = in_overlay(cells + residual * per_channel(trust, residual))
        compared = self._compared(picture, face, stretched(places, 1 / self.grid.cell))
        return PropagatedKeyframe(self, (time - self.time) / KEYFRAMES.fade, box, places, *compared)

    def _compared(self, picture: Pixels, face: Floats, places: Floats) -> tuple[Floats, float, float]:
        """The `agreement`, `exposure` and `stale` of a later picture, as PropagatedKeyframe defines them."""
        difference = np.subtract(
            *(to_log(cv2.GaussianBlur(seen, (0, 0), 1)) for seen in (picture, sample(self.picture, places)))
        )
        light = cv2.mean(difference, face.astype(np.uint8))
        miss = cv2.transform(cv2.absdiff(difference, light), np.full((1, 3), 1 / 3))
        touched = sample(self.touched, places, cv2.BORDER_CONSTANT)
        agreement = ramp(blur(miss, KEYFRAMES.mismatch_blur), *KEYFRAMES.mismatch)
        doubt = blur(cv2.dilate(1 - agreement, None), 1) * (cv2.dilate(touched, None) > 0)
        return 1 - doubt, float(np.exp(np.mean(light[:3]))), float(np.vdot(touched, doubt) / (touched.sum() + 1))


def on_grid(pixels: Pixels, grid: Box) -> Pixels:
    """A picture's part on a coarse grid. It takes two steps, since averaging is only quick by a whole factor."""
    height, width = grid.shape
    return resize(cv2.resize(pixels[grid.slices()], (2 * width, 2 * height)), grid.shape)
