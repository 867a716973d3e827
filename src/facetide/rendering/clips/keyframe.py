"""What a change does to the skin and hair of one frame, carried to the frames that follow it."""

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
from facetide.rendering.clips.layer import Overlay
from facetide.rendering.warp import head_flow

CELL = 2.8
"""Millimetres; the grid on which a frame's motion is worked out."""
FADE = 0.2
"""Seconds over which one key frame gives way to the next."""
_DOUBT = 0.34, 0.16
"""The differences in log colour from the key frame at which its layer is gone, and starts to fade."""
_FLOW_NOISE = 0.12
"""Cells; the optical flow of still hair, under a sensor's noise."""


@dataclass(frozen=True)
class Carried:
    """A key frame as it lies on a later frame."""

    key: "Keyframe"
    share: float
    """How far it has faded in."""
    box: Box
    places: Floats
    """On a grid over the box: where each cell is in the key frame's layer."""
    agreement: Floats
    """On that grid: 1 where the frame shows what the key frame did, and 0 where a hand or the like is in the way."""
    exposure: float
    """The face's brightness, beside the key frame's."""
    stale: float
    """The share of the layer that no longer fits."""

    def over(self, other: Overlay) -> Overlay:
        """In RGB, with another layer on the same box showing where this one no longer fits."""
        layer = self.key.layer.mixed(self.key.earlier, self.share)
        return layer.seen_at(self.places, self.box).giving_way(self.agreement, other)

    def in_plane(self, plane: Plane) -> Overlay:
        layer = self.key.layer.in_plane(plane).mixed(self.key.earlier.in_plane(plane), self.share)
        return layer.seen_at(self.places, self.box.with_cells(plane.step)).giving_way(self.agreement)


@dataclass(frozen=True)
class Keyframe:
    fit: PhotoFit
    time: float
    layer: Overlay
    earlier: Overlay
    """The last key frame's layer as it lay on this frame, from which this one fades in."""
    grid: Box
    picture: Pixels
    touched: Floats
    """Where on the grid the layer changes anything."""

    @staticmethod
    def of(fit: PhotoFit, time: float, layer: Overlay, earlier: Overlay) -> "Keyframe":
        grid = layer.box.with_cells(CELL * fit.scene.scale)
        touched = ramp(blur(layer.strength(grid.shape), 1), 0.3, 3)
        return Keyframe(fit, time, layer, earlier, grid, on_grid(fit.pixels, grid), touched)

    def box_in(self, fit: PhotoFit) -> Box:
        """Where the layer lies in a later frame. The shift is rounded up, so that a still face keeps its grid."""
        own, step = self.grid, 4 * CELL * self.fit.scene.scale
        shift = step * np.rint((fit.scene.centre - self.fit.scene.centre) / step)
        corners = np.array([[own.left, own.top], [own.left + own.width, own.top + own.height]])
        ends = np.vstack([corners, corners + shift]) if abs(shift).max() < own.width / 4 else corners + shift
        frame = Box.whole(fit.pixels)
        return Box.around(ends, 0, frame).even(frame)

    def own(self) -> Carried:
        """On the frame that it was drawn on."""
        box = self.layer.box.even(Box.whole(self.fit.pixels))
        places = cv2.add(pixel_grid(box.shape), (box.left - self.grid.left, box.top - self.grid.top))
        return Carried(self, 0, box, places, np.ones(self.grid.shape, np.float32), 1, 0)

    def carried(self, model: MorphableModel, fit: PhotoFit, time: float, box: Box) -> Carried:
        """The face follows the mesh, which keeps wrinkles on the skin. Hair has no mesh, and follows the pixels."""
        grid = box.with_cells(CELL * self.fit.scene.scale)
        picture, face = on_grid(fit.pixels, grid), np.zeros(grid.shape, np.float32)
        cv2.fillPoly(face, [grid.from_photo(fit.view.points[topology.OVAL, :2]).astype(np.int32)], 1)
        flow, _ = head_flow(model, self.fit.view.points, fit.view.points, fit.view.facing, grid)
        cells, corner = pixel_grid(grid.shape), np.array([box.left - self.grid.left, box.top - self.grid.top])

        def in_layer(at: Floats) -> Floats:
            return stretched(at, grid.cell, corner) + sample(flow, at)

        slip = optical_flow(picture, sample(self.picture, stretched(in_layer(cells), 1 / self.grid.cell)))
        slip = blur(slip, 1.5)
        trust = ramp(cv2.magnitude(*cv2.split(slip)), _FLOW_NOISE, 3 * _FLOW_NOISE) * ramp(blur(face, 3), 0.6, 0.1)
        places = in_layer(cells + slip * per_channel(trust, slip))
        compared = self._compared(picture, face, stretched(places, 1 / self.grid.cell))
        return Carried(self, (time - self.time) / FADE, box, places, *compared)

    def _compared(self, picture: Pixels, face: Floats, places: Floats) -> tuple[Floats, float, float]:
        """Agreement, exposure and staleness."""
        difference = np.subtract(
            *(to_log(cv2.GaussianBlur(seen, (0, 0), 1)) for seen in (picture, sample(self.picture, places)))
        )
        light = cv2.mean(difference, face.astype(np.uint8))
        miss = cv2.transform(cv2.absdiff(difference, light), np.full((1, 3), 1 / 3))
        touched = sample(self.touched, places, cv2.BORDER_CONSTANT)
        doubt = blur(cv2.dilate(1 - ramp(blur(miss, 1.2), *_DOUBT), None), 1) * (cv2.dilate(touched, None) > 0)
        return 1 - doubt, float(np.exp(np.mean(light[:3]))), float(np.vdot(touched, doubt) / (touched.sum() + 1))


def on_grid(pixels: Pixels, grid: Box) -> Pixels:
    """Averaging is only quick by a whole factor."""
    height, width = grid.shape
    return resize(cv2.resize(pixels[grid.slices()], (2 * width, 2 * height)), grid.shape)
