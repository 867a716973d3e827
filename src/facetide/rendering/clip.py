"""Applying a Change to one person in frame after frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.clip import Moment
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, resize
from facetide.geometry.raster import rasterise
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change
from facetide.rendering.keyframe import CELL, Carried, Keyframe, blended, layer_of, with_layer
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import flow_to, reach_of, reframed, warped
from facetide.segmentation.mattes import segment

_FADE = 0.2
"""Seconds over which one key frame gives way to the next, and the least between two."""
_MOST_TURN, _MOST_ZOOM, _MOST_STALE = 9.0, 0.15, 0.08
"""A new key frame is due after these degrees, this log zoom, or when this share of the old one no longer fits."""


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

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._key = None

    def draw(
        self,
        pixels: Pixels,
        moment: Moment,
        time: float,
        amount: float,
        others: list[Landmarks],
        gesture: Gesture | None,
    ) -> None:
        """In place, on the moment's frame, in which other faces may have been changed since."""
        fit, change, box = moment.fit, self._change, reach_of(moment.fit)
        layer, exposure = self._layer(fit, moment.vertices, box, time, others)
        patch, displacement = with_layer(pixels[box.slices()], layer, amount * exposure), change.displacement
        if gesture is not None:
            displacement = displacement + gesture.displacement
            self._tint(patch, fit, box, gesture.colour * amount)
        moved = reframed(self._model, moment.vertices + displacement * amount, change.growth * amount)
        pixels[box.slices()] = warped(patch, flow_to(self._model, fit, fit.scene.project(moved), box, CELL))

    def _layer(
        self, fit: PhotoFit, vertices: Floats, box: Box, time: float, others: list[Landmarks]
    ) -> tuple[Pixels, float]:
        """The change of skin and hair over the box, and the factor by which the light has changed since it was drawn."""
        key = self._key
        carried = None if key is None else key.faded_in((time - key.time) / _FADE).carried(self._model, fit, box)
        if key is not None and carried is not None and not _is_due(key, carried, fit, time):
            return blended(carried.layer, None, carried.agreement), carried.exposure
        view = View.of(self._model.template, vertices, fit.scene)
        fitted = replace(fit, mattes=segment(fit.pixels, fit.landmarks, others), view=view)
        # Gaze moves from frame to frame, so irises keep their size.
        recoloured = replace(self._photo, fit=fitted).recoloured(fit.pixels, replace(self._change, growth=0.0))
        layer = layer_of(fit.pixels[box.slices()], recoloured)
        earlier = layer if carried is None else blended(carried.layer, layer, carried.agreement)
        self._key = Keyframe.of(fit, time, box, layer, earlier)
        return earlier, 1.0

    def _tint(self, patch: Pixels, fit: PhotoFit, box: Box, logs: Floats) -> None:
        face = Box.around(fit.landmarks.points[:, :2], 4 * CELL * fit.scene.scale, box)
        grid, part = face.with_cells(CELL * fit.scene.scale), face.slices(box)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        patch[part] = cv2.multiply(patch[part], resize(np.exp(blur(drawn, 0.8)), face.shape), dtype=cv2.CV_8U)


def _is_due(key: Keyframe, carried: Carried, fit: PhotoFit, time: float) -> bool:
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    strain = max(turn / _MOST_TURN, zoom / _MOST_ZOOM, carried.stale / _MOST_STALE)
    return bool(strain > (1 if time - key.time >= _FADE else 2.5))
