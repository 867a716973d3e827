"""Setting faces in a common frame, by turning, scaling and shifting alone."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.frames import UNIT_SQUARE, Cuttable, Similarity, Window, similarity
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.io.images.raster import eight_bit
from facetide.landmarks import topology
from facetide.landmarks.delineation import Delineation, mapped_landmarks
from facetide.landmarks.mesh import Landmarks
from facetide.model.morphable import MorphableModel

if TYPE_CHECKING:
    from facetide.fitting.texture import View

Anchor = Literal["pupils", "face"]
Colour = tuple[int, int, int]
_PUPILS_APART, _PUPILS_DOWN = 356 / 1800, 825 / 1800
"""Of the frame's height, as in the Face Research Lab's alignment."""


@dataclass(frozen=True)
class Alignment:
    """A picture's size, and how a face is placed in it."""

    width: int
    height: int
    anchor: Anchor = "pupils"
    pupils_at: Floats | None = None
    """(2, 2), if not at their usual places."""

    @property
    def box(self) -> Box:
        """All the frame's pixels."""
        return Box(0, 0, self.width, self.height, (self.height, self.width))

    @property
    def pupils(self) -> Floats:
        if self.pupils_at is not None:
            return self.pupils_at
        apart = np.array([-0.5, 0.5]) * _PUPILS_APART * self.height
        return np.column_stack([(self.width - 1) / 2 + apart, np.full(2, _PUPILS_DOWN * self.height)])

    def placing(self, model: MorphableModel, shape: Delineation) -> Similarity:
        """From the photo to the frame: the pupils on their marks, or all landmarks closest to the mean face's."""
        if self.anchor == "pupils":
            return similarity(shape.pupils, self.pupils)
        mean = model.landmark_geometry.mean[:, :2] * (1, -1)
        eyes = np.array([mean[eye].mean(0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)])
        return similarity(shape.face.points[:, :2], similarity(eyes, self.pupils)(mean))

    def cut(self, photo: Photo, place: Similarity, ground: Colour | None, flow: Floats | None = None) -> Pixels:
        """The photo in the frame, warped there by any flow.

        Where the photo ends or is transparent, the ground shows: by default, the colour of the photo's top edge.
        """
        pixels: Cuttable = photo.pyramid
        colour = np.median(photo.pixels[0], 0).astype(np.uint8).tolist() if ground is None else ground
        if photo.raster.alpha is not None:
            pixels = over(photo.pixels, eight_bit(photo.raster.alpha) / np.float32(255), colour)
        corners = place.inverse(UNIT_SQUARE * (self.width - 1, self.height - 1))
        is_filled = ((corners >= 0) & (corners + 1 <= pixels.shape[1::-1])).all()
        border = cv2.BORDER_REPLICATE if is_filled else cv2.BORDER_CONSTANT
        cut = self.window(place).cut(pixels, border, cv2.INTER_CUBIC, ground=colour, flow=flow)
        return np.ascontiguousarray(cut[: self.height, : self.width])

    def window(self, place: Similarity) -> Window:
        """The square of the photo whose top left part is the frame."""
        return place.inverse.window(max(self.width, self.height))


@dataclass(frozen=True)
class Delineated:
    """A photo and its points. A file is read anew for each use, so that a large group holds no pixels."""

    source: PhotoSource
    shape: Delineation

    @property
    def photo(self) -> Photo:
        return read_photo(self.source)

    def placed(self, frame: Alignment, place: Similarity, ground: Colour | None = None) -> "Delineated":
        """The photo and its points, in a frame."""
        return Delineated(read_photo(frame.cut(self.photo, place, ground)), self.shape.placed(place))


def over(pixels: Pixels, cover: Floats, ground: Colour | Floats) -> Pixels:
    """A picture with an opacity at each pixel, on a plain ground."""
    behind = np.tile(np.full_like(pixels[:1], ground), (len(pixels), 1, 1))
    return cv2.blendLinear(pixels, behind, cover, 1 - cover)


def placed_landmarks(face: Landmarks, place: Similarity) -> Landmarks:
    return mapped_landmarks(face, place, place.scale)


def placed_view(view: "View", place: Similarity) -> "View":
    points = np.column_stack([place(view.points[:, :2]), place.scale * view.points[:, 2]]).astype(np.float32)
    return replace(view, points=points, scale=view.scale * place.scale)
