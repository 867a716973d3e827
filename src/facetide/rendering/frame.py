"""Setting faces in a common frame, by turning, scaling and shifting alone."""

from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.texture import View
from facetide.geometry.frames import Similarity, Window, similarity
from facetide.io.images.photo import Photo
from facetide.io.images.raster import eight_bit
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import MorphableModel

Anchor = Literal["pupils", "face"]
Colour = tuple[int, int, int]
_PUPILS_APART, _PUPILS_DOWN = 356 / 1800, 825 / 1800
"""Of the frame's height, as in the Face Research Lab's alignment."""


@dataclass(frozen=True)
class Alignment:
    width: int
    height: int
    anchor: Anchor = "pupils"

    @property
    def pupils(self) -> Floats:
        apart = np.array([-0.5, 0.5]) * _PUPILS_APART * self.height
        return np.column_stack([(self.width - 1) / 2 + apart, np.full(2, _PUPILS_DOWN * self.height)])

    def placing(self, model: MorphableModel, face: Landmarks) -> Similarity:
        """From the photo to the frame: the pupils on their marks, or all landmarks closest to the mean face's."""
        if self.anchor == "pupils":
            return similarity(face.irises[:, :2], self.pupils)
        mean = model.landmark_geometry.mean[:, :2] * (1, -1)
        eyes = np.array([mean[eye].mean(0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)])
        return similarity(face.points[:, :2], similarity(eyes, self.pupils)(mean))

    def cut(self, photo: Photo, place: Similarity, ground: Colour | None) -> Pixels:
        """Where the photo ends or is transparent, the ground shows: by default, the colour of the photo's top edge."""
        window, alpha = self.window(place), photo.raster.alpha
        opaque = np.full(photo.pixels.shape[:2], 255, np.uint8) if alpha is None else eight_bit(alpha)
        cover = window.cut(opaque, cv2.BORDER_CONSTANT)[: self.height, : self.width] / np.float32(255)
        pixels = window.cut(photo.pixels, interpolation=cv2.INTER_CUBIC)[: self.height, : self.width]
        behind = np.full_like(pixels, np.median(photo.pixels[0], 0) if ground is None else ground)
        return cv2.blendLinear(pixels, behind, cover, 1 - cover)

    def window(self, place: Similarity) -> Window:
        """The square of the photo whose top left part is the frame."""
        side, back = max(self.width, self.height), place.inverse
        angle = float(np.arctan2(back.rotation[1, 0], back.rotation[0, 0]))
        return Window(back(np.full(2, (side - 1) / 2)), side * back.scale, angle, side)


def _placed(points: Floats, place: Similarity) -> Floats:
    """The third column is a length: a depth or a radius."""
    return np.column_stack([place(points[:, :2]), place.scale * points[:, 2]]).astype(np.float32)


def placed_landmarks(face: Landmarks, place: Similarity) -> Landmarks:
    return replace(face, points=_placed(face.points, place), irises=_placed(face.irises, place))


def placed_view(view: View, place: Similarity) -> View:
    return replace(view, points=_placed(view.points, place), scale=view.scale * place.scale)
