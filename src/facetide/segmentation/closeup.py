"""The part of a photo that holds the hair, at two working resolutions, with the mattes laid over it."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import resize
from facetide.geometry.frames import Window
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.filters import resized
from facetide.segmentation.mattes import Mattes

_FINE, _COARSE = 320, 90
"""The face's size in pixels, at most, where strands are drawn and where light and colour are measured."""
_MARGIN = 0.15
"""Face sizes beyond the mattes in which stray hairs are looked for."""


@dataclass(frozen=True)
class Closeup:
    """A crop round the hair, as fine and as coarse colour planes."""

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

    def from_photo(self, points: Floats) -> Floats:
        """Points of the photo, in coarse pixels."""
        return (points - self.corner) / self.step

    def lay(self, window: Window, image: Floats) -> Floats:
        """A map over a window, as seen in the coarse pixels."""
        matrix = window.matrix / self.step[:, None]
        matrix[:, 2] -= self.corner / self.step
        return cv2.warpAffine(image, matrix, self.coarse.shape[:0:-1], borderMode=cv2.BORDER_REPLICATE)


def close_in(pixels: Pixels, mattes: Mattes, landmarks: Landmarks) -> Closeup | None:
    """The closeup of a head, or None if the photo misses it."""
    rows, columns = np.nonzero(mattes.hair[::2, ::2] > 0.2)
    hair = mattes.window.to_photo(2.0 * np.column_stack([columns, rows]))
    head, margin = np.vstack([hair, landmarks.points[:, :2]]), _MARGIN * landmarks.size
    low, high = np.clip([head.min(0) - margin, head.max(0) + margin], 0, pixels.shape[1::-1]).astype(int)
    if (high - low).min() < margin:
        return None
    box = slice(low[1], high[1]), slice(low[0], high[0])
    fine_size, size = min(_FINE, landmarks.size), min(_COARSE, landmarks.size)
    fine_shape, shape = (
        tuple(round(side * face / landmarks.size) for side in (high - low)[::-1]) for face in (fine_size, size)
    )
    fine = np.array(cv2.split(resize(pixels[box], fine_shape)), np.float32)
    step = (high - low) / shape[::-1]
    return Closeup(box, fine, resized(fine, shape), fine_size, size, low + (step - 1) / 2, step)
