"""Drawing triangles whose corners are already in pixel coordinates, and reading images at points."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Mask

_DISTANCE, _DEPTH = 1e4, 10
"""How far away a mesh is set, and how deep. OpenCV only draws in perspective, which from this far is affine."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_AROUND = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
_SETTINGS = (
    cv2.TriangleRasterizeSettings()
    .setCullingMode(cv2.RASTERIZE_CULLING_NONE)
    .setShadingType(cv2.RASTERIZE_SHADING_SHADED)
)


def rasterise(
    points: Floats, triangles: Indices, values: Floats, shape: tuple[int, int], fill: float = 0.0
) -> tuple[Floats, Mask]:
    """Interpolate up to three values per vertex over the nearest triangles: (H, W, C), and where it drew.

    `points` is (V, 2), or (V, 3) with a depth that grows away from the viewer.
    """
    return _drawn(points, triangles, values, shape, fill)[:2]


def rasterise_with_depth(
    points: Floats, triangles: Indices, values: Floats, shape: tuple[int, int]
) -> tuple[Floats, Mask, Floats]:
    """What `rasterise` returns, and each pixel's depth to 1/3000 of the mesh's, or 0 where nothing was drawn."""
    image, covered, distances = _drawn(points, triangles, values, shape, 0.0)
    nearest, deep = float(points[:, 2].min()), float(np.ptp(points[:, 2]))
    return image, covered, ((distances - _DISTANCE) * (deep / _DEPTH) + nearest) * covered


def _drawn(
    points: Floats, triangles: Indices, values: Floats, shape: tuple[int, int], fill: float
) -> tuple[Floats, Mask, Floats]:
    """The interpolated values, where they were drawn, and OpenCV's depth buffer."""
    height, width = shape
    x, y, *rest = np.ascontiguousarray(points.T)  # NumPy is slow along a long, narrow array
    depth = rest[0] if rest else np.zeros(len(points))
    distance = _DISTANCE + (depth - depth.min()) * (_DEPTH / (np.ptp(depth) + 1e-9))
    # Not quite half a pixel: a centre that lies exactly on an edge falls between two triangles.
    across, up = x + 0.503 - width / 2, height / 2 - 0.502 - y
    vertices = np.empty((len(points), 3), np.float32)
    for axis, direction in enumerate((across * 2 / height, up * 2 / height, -1)):
        vertices[:, axis] = direction * distance.astype(float)
    # OpenCV only promises to interpolate colours within 0..1.
    low = float(min(values.min(), fill))
    span = float(max(values.max(), fill)) - low + 1e-9
    colours = np.zeros((len(points), 3), np.float32)
    colours[:, : values.shape[1]] = (values - low) / span
    image, depths = cv2.triangleRasterize(
        vertices,
        triangles.astype(np.int32, copy=False),
        colours,
        np.full((height, width, 3), (fill - low) / span, np.float32),
        np.full((height, width), 2 * _DISTANCE, np.float32),
        np.eye(4),
        np.pi / 2,
        _DISTANCE / 2,
        2 * _DISTANCE,
        _SETTINGS,
    )
    _close_pinholes(image, depths)
    image *= span
    image += low
    return image[..., : values.shape[1]], depths < 2 * _DISTANCE, depths


def _close_pinholes(image: Floats, depths: Floats) -> None:
    """Give a neighbour's values to each pixel whose centre fell between two triangles, which would show as a speck."""
    covered = cv2.compare(depths, 2 * _DISTANCE, cv2.CMP_LT)
    if (holes := cv2.findNonZero(cv2.morphologyEx(covered, cv2.MORPH_BLACKHAT, _CROSS))) is not None:
        x, y = (holes.reshape(-1, 1, 2) + _AROUND).clip(0, np.subtract(depths.shape[::-1], 1)).transpose(2, 0, 1)
        nearest = np.arange(len(x)), depths[y, x].argmin(1)
        for picture in image, depths:
            picture[y[:, 0], x[:, 0]] = picture[y[nearest], x[nearest]]


@dataclass(frozen=True)
class Stencil:
    """Triangles that stay where they are, so that painting new values on them is one look-up.

    Each triangle is a 2 x 2 square `[[a, b], [c, c]]` of a chart, in which bilinear sampling is barycentric.
    """

    chart: Indices
    """The vertex at each of its pixels."""
    places: Floats
    """Where in the chart each pixel of the picture lies."""

    @staticmethod
    def of(points: Floats, triangles: Indices, shape: tuple[int, int]) -> "Stencil":
        """The stencil of triangles with (V, 2) corners, in a picture of a (height, width)."""
        count = len(triangles)
        side = int(np.ceil(np.sqrt(count)))
        marks = np.zeros((count, 3, 3), np.float32)
        marks[..., 0], marks[:, 1, 1], marks[:, 2, 2] = np.arange(count)[:, None] / count, 1, 1
        apart = np.arange(3 * count).reshape(-1, 3)
        drawn, covered = rasterise(points[triangles.ravel()], apart, marks.reshape(-1, 3), shape)
        number, second, third = cv2.split(drawn.clip(0, 1))
        row, column = np.divmod(np.rint(number * count).astype(np.int32), side)
        places = np.array([2 * column + second / np.maximum(1 - third, second + 1e-9), 2 * row + third], np.float32)
        squares = np.resize(triangles[:, [0, 1, 2, 2]], (side, side, 2, 2))
        return Stencil(squares.swapaxes(1, 2).reshape(2 * side, -1), cv2.merge(list(np.where(covered, places, -2))))

    def paint(self, values: Floats, fill: float = 0.0) -> Floats:
        """The picture of values at the vertices, interpolated over the triangles, with `fill` around them."""
        chart = values.astype(np.float32).take(self.chart, axis=0)
        return cv2.remap(chart, self.places, None, cv2.INTER_LINEAR, None, cv2.BORDER_CONSTANT, (float(fill),) * 4)


def sample(image: np.ndarray, points: Floats, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    """An image's bilinear values at (N, 2) or (H, W, 2) points."""
    grid = np.ascontiguousarray(points if points.ndim == 3 else points[None], np.float32)
    values = cv2.remap(image, grid, None, cv2.INTER_LINEAR, borderMode=border)
    return values if points.ndim == 3 else values[0]


def unhidden(points: Floats, triangles: Indices, tolerance: float, size: int = 128) -> Mask:
    """Which (V, 3) projected vertices lie no more than `tolerance` behind the nearest surface."""
    axes = np.ascontiguousarray(points.T[:2])
    grid = ((axes - axes.min(1, keepdims=True)) * ((size - 1) / np.ptp(axes, axis=1).max())).T
    depth = points[:, 2:]
    nearest, _ = rasterise(np.hstack([grid, depth]), triangles, depth, (size, size), fill=depth.max())
    # Taking the farthest of the neighbours keeps steep surfaces from hiding themselves.
    return depth[:, 0] <= sample(cv2.dilate(nearest, np.ones((2, 2))), grid + 0.5) + tolerance
