"""The part of a photo that holds the hair, at two working resolutions, with the mattes laid over it."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import resize
from facetide.geometry.frames import Window
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.colours import luma_of_planes
from facetide.segmentation.filters import resized
from facetide.segmentation.mattes import Mattes

_COARSE = 90
"""The face's size in pixels where light and colour are measured, and where the hair's network works."""
_FINEST = 3
"""How many times as fine the strands are drawn, at most."""
_BEARD = 0.15
"""The room below the chin, over its distance from the nose."""
_MARGIN = 0.15
"""Face sizes beyond the mattes in which stray hairs are looked for."""


@dataclass(frozen=True)
class Part:
    """A rectangle of a closeup."""

    coarse: tuple[slice, slice]
    zoom: int

    @property
    def fine(self) -> tuple[slice, slice]:
        rows, columns = (slice(side.start * self.zoom, side.stop * self.zoom) for side in self.coarse)
        return rows, columns

    def enlarged(self, planes: Floats) -> Floats:
        """This part of the whole closeup's coarse planes, in fine pixels."""
        return resized(planes[..., *self.coarse], tuple(side.stop - side.start for side in self.fine))


@dataclass(frozen=True)
class Closeup:
    """A crop round the hair, as fine and as coarse colour planes. One is finer than the other by a whole factor."""

    box: tuple[slice, slice]
    """Of the photo."""
    fine: Floats
    """(3, H, W), sRGB."""
    coarse: Floats
    fine_size: float
    """Of the face, in fine pixels."""
    size: float
    """Of the face, in coarse pixels."""
    corner: Floats
    """The centre of the first coarse pixel, in the photo."""
    step: Floats
    """Photo pixels per coarse pixel, across and down."""

    @cached_property
    def light(self) -> Floats:
        """The fine luma."""
        return luma_of_planes(self.fine)

    def from_photo(self, points: Floats) -> Floats:
        """Points of the photo, in coarse pixels."""
        return (points - self.corner) / self.step

    def around(self, weights: Floats) -> Part | None:
        """The part in which a coarse map is not nearly 0, if there is one."""
        left, top, width, height = cv2.boundingRect(cv2.dilate((weights > 0.02).view(np.uint8), None))
        return Part(np.s_[top : top + height, left : left + width], self.zoom) if width else None

    @property
    def whole(self) -> Part:
        return Part(np.s_[0 : self.coarse.shape[1], 0 : self.coarse.shape[2]], self.zoom)

    @property
    def zoom(self) -> int:
        """Fine pixels per coarse pixel."""
        return self.fine.shape[1] // self.coarse.shape[1]

    def lay(self, window: Window, image: Floats) -> Floats:
        """A map over a window, as seen in the coarse pixels."""
        matrix = window.matrix / self.step[:, None]
        matrix[:, 2] -= self.corner / self.step
        return cv2.warpAffine(image, matrix, self.coarse.shape[:0:-1], borderMode=cv2.BORDER_REPLICATE)


def _growing(mattes: Mattes) -> Floats:
    """The hair, any beard and any bald scalp, at half the mattes' resolution."""
    top, middle = mattes.hair[::2, ::2] + mattes.beard[::2, ::2], len(mattes.hair) // 4
    top[:middle] += mattes.skin[: 2 * middle : 2, ::2]
    return top


def close_in(pixels: Pixels, mattes: Mattes, landmarks: Landmarks) -> Closeup | None:
    """The closeup of a head, or None if the photo misses it."""
    rows, columns = np.nonzero(_growing(mattes) > 0.2)
    hair = mattes.window.to_photo(2.0 * np.column_stack([columns, rows]))
    nose, chin = landmarks.points[[topology.NOSE_TIP, topology.CHIN], :2]
    head, margin = np.vstack([hair, landmarks.points[:, :2], chin + _BEARD * (chin - nose)]), _MARGIN * landmarks.size
    low, high = np.clip([head.min(0) - margin, head.max(0) + margin], 0, pixels.shape[1::-1]).astype(int)
    if (high - low).min() < margin:
        return None
    size: float = _COARSE
    zoom = min(ceil(0.9 * landmarks.size / size), _FINEST)
    if zoom == _FINEST and landmarks.size < zoom * size:  # the photo's own pixels will do, and need no resampling
        size, high = landmarks.size / zoom, high - (high - low) % zoom
    box, shape = (slice(low[1], high[1]), slice(low[0], high[0])), np.rint((high - low) * size / landmarks.size)
    part = pixels[box]
    while part.shape[1] > 1.9 * zoom * shape[0]:
        part = cv2.pyrDown(part)
    fine = cv2.resize(part, (zoom * shape).astype(int)).astype(np.float32)
    planes = (np.array(cv2.split(image)) for image in (fine, resize(fine, tuple(shape[::-1].astype(int)))))
    step = (high - low) / shape
    return Closeup(box, next(planes), next(planes), zoom * size, size, low + (step - 1) / 2, step)
