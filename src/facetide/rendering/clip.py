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
from facetide.rendering.keyframe import CELL, FADE, Carried, Keyframe
from facetide.rendering.layer import Layer
from facetide.rendering.photo import PhotoRenderer
from facetide.rendering.warp import REACH, flow_to, reach_of, reframed, warped, warped_part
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
        fit, change = moment.fit, self._change
        layer, exposure = self._layer(moment, reach_of(fit), time, others)
        layer.add_to(pixels, amount * exposure)
        displacement, box = change.displacement, reach_of(fit, self._reach)
        face = Box.around(fit.landmarks.points[:, :2], 2 * _WARP_CELL * fit.scene.scale, box)
        if gesture is not None:
            displacement = displacement + gesture.displacement
            self._tint(pixels[face.slices()], fit, face, gesture.colour * amount)
        moved = reframed(self._model, moment.vertices + displacement * amount, change.growth * amount)
        flow = flow_to(self._model, fit, fit.scene.project(moved), box, _WARP_CELL, self._reach)
        # Only the face gets the cubic warp, which is four times as slow as a linear one on four channels.
        patch, part = pixels[box.slices()], face.slices(box)
        sharp = warped_part(patch, flow[part], part[1].start, part[0].start)
        cv2.cvtColor(
            warped(cv2.cvtColor(patch, cv2.COLOR_RGB2RGBA), flow, cv2.INTER_LINEAR), cv2.COLOR_RGBA2RGB, dst=patch
        )
        patch[part] = sharp

    def _layer(self, moment: Moment, box: Box, time: float, others: list[Landmarks]) -> tuple[Layer, float]:
        """The change of skin and hair, and the factor by which the light has changed since it was drawn."""
        key, fit = self._key, moment.fit
        if key is not None:
            carried = key.carried(self._model, fit, time, key.box_in(fit, box))
            if _strain(key, carried, fit) < (1 if time - key.time >= FADE else _URGENT):
                return carried.layer.giving_way(carried.agreement), carried.exposure
        earlier = layer = self._drawn(moment, box, others)
        if key is not None:
            carried = key.carried(self._model, fit, time, layer.box)
            earlier = carried.layer.giving_way(carried.agreement, layer)
        self._key = Keyframe.of(fit, time, layer, earlier)
        return earlier, 1.0

    def _drawn(self, moment: Moment, box: Box, others: list[Landmarks]) -> Layer:
        fit, view = moment.fit, View.of(self._model.template, moment.vertices, moment.fit.scene)
        renderer = replace(self._photo, fit=replace(fit, mattes=segment(fit.pixels, fit.landmarks, others), view=view))
        # Gaze moves from frame to frame, so irises keep their size.
        recoloured = renderer.recoloured(fit.pixels, replace(self._change, growth=0.0))
        return Layer.between(fit.pixels[box.slices()], recoloured, box, _MARGIN * fit.scene.scale)

    def _tint(self, patch: Pixels, fit: PhotoFit, box: Box, logs: Floats) -> None:
        grid = box.with_cells(CELL * fit.scene.scale)
        drawn, _ = rasterise(grid.from_photo(fit.view.points), self._model.template.triangles, logs, grid.shape)
        cv2.multiply(patch, resize(np.exp(blur(drawn, 0.8)), box.shape), dst=patch, dtype=cv2.CV_8U)


def _strain(key: Keyframe, carried: Carried, fit: PhotoFit) -> float:
    """From 1, the key frame has served its time."""
    turn = np.hypot(*fit.scene.yaw_and_pitch - key.fit.scene.yaw_and_pitch)
    zoom = abs(np.log(fit.scene.scale / key.fit.scene.scale))
    return max(turn / _MOST_TURN, zoom / _MOST_ZOOM, carried.stale / _MOST_STALE)
