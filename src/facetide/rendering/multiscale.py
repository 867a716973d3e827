"""The warp that takes one delineation to another, by multiscale interpolation of their points and curves."""

from collections.abc import Callable

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.box import Box
from facetide.geometry.fields import resize, warped
from facetide.io.images.photo import Photo
from facetide.landmarks.delineation import Delineation

_WIDTHS = 32, 16, 8, 4, 2, 1
"""Millimetres: the deviation of the Gaussians at each scale."""
_ROUNDS = 4
_REACH = 4 * _WIDTHS[0]
"""Millimetres from the points at which the picture no longer moves."""


def _bilinear(places: Floats, shape: tuple[int, int]) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
    """A function that reads a grid at some places, and its transpose, which adds values at them to an empty grid.

    Both take an offset for one complex number, which NumPy gathers and scatters several times as fast as a pair.
    """
    places = places.clip(0, np.array(shape[::-1]) - 1.001)
    low = places.astype(int)
    x, y = (places - low).T
    cells = low[:, 1] * shape[1] + low[:, 0] + np.array([[0], [1], [shape[1]], [shape[1] + 1]])
    shares = np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], np.float32)

    def read(grid: Floats) -> Floats:
        return (grid.view(np.complex64).take(cells) * shares).sum(0)

    def spread(values: Floats) -> Floats:
        grid = np.zeros((*shape, 2), np.float32)
        np.add.at(grid.view(np.complex64).ravel(), cells.ravel(), (values * shares).ravel())
        return grid

    return read, spread


def _held_at_edges(cells: Floats, count: int) -> Floats:
    """Along one axis, 1 over the points and falling to 0 at the edges, since nothing can come in from beyond them."""
    stops = [min(cells.min(), 0) - 0.5, cells.min(), cells.max(), max(cells.max(), count - 1) + 0.5]
    return np.interp(np.arange(count), stops, [0, 1, 1, 0]).astype(np.float32)


def flow_between(start: Delineation, end: Delineation, box: Box) -> Floats:
    """(h, w, 2) on cells of the box, the offset back to the source when a picture moves from `start` to `end`.

    From coarse to fine, each point adds a Gaussian as high as its remaining miss, shared with the points that it
    overlaps. Unlike a spline, this cannot overshoot where points meet, as those of closed lips do.
    """
    places = end.contours(end.lines)
    offsets = ((start.contours(end.lines) - places) @ (1, 1j)).astype(np.complex64)
    flow = np.zeros((2, 2, 2), np.float32)
    for width in _WIDTHS:
        grid = box.with_cells(max(width * end.scale, 1))
        cells = grid.from_photo(places)
        inside = ((cells > -1) & (cells < grid.shape[::-1])).all(1)
        read, spread = _bilinear(cells[inside], grid.shape)
        crowding = read(cv2.GaussianBlur(spread(np.ones_like(offsets[inside])), (7, 7), 1)).real
        flow = cv2.resize(flow, grid.shape[::-1], interpolation=cv2.INTER_LINEAR)
        flow = cv2.GaussianBlur(flow, (5, 5), 0.8)  # or the coarser grid's edges would show as kinks
        for _ in range(_ROUNDS):
            flow += cv2.GaussianBlur(spread((offsets[inside] - read(flow)) / crowding), (7, 7), 1)
    return flow * np.dstack(np.meshgrid(*map(_held_at_edges, cells.T, grid.shape[::-1])))


def moved(image: np.ndarray, start: Delineation, end: Delineation) -> np.ndarray:
    """An image of up to four channels, warped from one shape to another."""
    flow = resize(flow_between(start, end, Box.whole(image)), image.shape)
    return warped(image, flow, cv2.INTER_LANCZOS4)  # a cubic warp takes a fifth of the finest grain


def moved_photo(photo: Photo, start: Delineation, end: Delineation) -> Photo:
    """A photo in its own depth and profile, warped round the head from one shape to another."""
    box = Box.around(np.vstack([start.points, end.points]), _REACH * end.scale, Box.whole(photo.pixels))
    return photo.warped(box, flow_between(start, end, box))
