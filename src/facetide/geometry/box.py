"""Upright rectangles of a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.frames import Window


@dataclass(frozen=True)
class Box:
    """Whole pixels of a photo, seen on a grid of `shape` cells that may be coarser than they are."""

    left: int
    top: int
    width: int
    height: int
    shape: tuple[int, int]

    @staticmethod
    def around(points: Floats, margin: float, within: "Box") -> "Box":
        """The pixels within `margin` of the (N, 2) points' extent, each its own cell."""
        start, stop = within.corners
        axes = np.ascontiguousarray(points.T)  # NumPy is slow to reduce along a long, narrow array
        left, top = np.clip(np.floor(axes.min(1) - margin), start, stop - 1).astype(int).tolist()
        right, bottom = np.clip(np.ceil(axes.max(1) + margin), (left + 1, top + 1), stop).astype(int).tolist()
        return Box(left, top, right - left, bottom - top, (bottom - top, right - left))

    @staticmethod
    def whole(picture: np.ndarray) -> "Box":
        """The box of all of a picture's pixels."""
        return Box(0, 0, picture.shape[1], picture.shape[0], picture.shape[:2])

    def with_cells(self, pixels: float) -> "Box":
        """The same box in cells of about this many pixels."""
        shape = max(round(self.height / pixels), 2), max(round(self.width / pixels), 2)
        return Box(self.left, self.top, self.width, self.height, shape)

    def even(self, within: "Box") -> "Box":
        """The box grown to even corners, as far as `within` allows."""
        return Box.around((self.corners + np.array([[0], [1]])) // 2 * 2, 0, within)

    @property
    def corners(self) -> np.ndarray:
        """The (x, y) of its first pixel, and of the one just past its last."""
        return np.array([[self.left, self.top], [self.left + self.width, self.top + self.height]])

    @property
    def cell(self) -> Floats:
        """Pixels across and down one cell."""
        return np.array([self.width / self.shape[1], self.height / self.shape[0]], np.float32)

    def slices(self, within: "Box | None" = None) -> tuple[slice, slice]:
        """Its rows and columns in the photo, or among the pixels of a larger box."""
        left, top = self.left - (within.left if within else 0), self.top - (within.top if within else 0)
        return slice(top, top + self.height), slice(left, left + self.width)

    def from_photo(self, points: Floats) -> Floats:
        """(N, 2) points in cells; a third column is kept."""
        cells = points.astype(np.float32)
        for axis, start, cell in zip(cells.T, (self.left, self.top), self.cell.tolist(), strict=False):
            axis[:] = (axis.astype(float) + 0.5 - start) / cell - 0.5
        return cells

    def view(self, image: Floats, window: Window) -> Floats:
        """An image that covers a window, on this grid; 0 beyond the window."""
        corners = self.from_photo(window.to_photo(np.array([[1.0, 0], [0, 1], [0, 0]])))
        matrix = np.column_stack([*(corners[:2] - corners[2]), corners[2]])
        return cv2.warpAffine(image, matrix, self.shape[::-1])
