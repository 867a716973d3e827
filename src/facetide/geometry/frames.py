"""Square windows on a photo, and the similarity transforms between point sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import halved_by_area

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
"""Its corners, in order round it."""
LONGEST_STEP = 1.6
"""Pixels between samples, beyond which a picture is first halved so that it does not alias."""
_LARGE = 12_000_000
"""Pixels. A photo with more is soft enough for its first halving to be a plain average, which is far quicker."""


class Pyramid:
    """A photo that keeps its halvings, since many windows will be cut from it."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.shape, self._levels, self._lock = pixels.shape, [pixels], Lock()
        self._is_large = self.shape[0] * self.shape[1] > _LARGE and min(self.shape[:2]) > 1

    @staticmethod
    def of(picture: "Cuttable") -> "Pyramid":
        """The pyramid of a picture, or the pyramid that was given."""
        return picture if isinstance(picture, Pyramid) else Pyramid(picture)

    def halved(self, times: int) -> np.ndarray:
        """The photo after halving it so many times."""
        with self._lock:
            while len(self._levels) <= times:
                halve = halved_by_area if self._is_large and len(self._levels) == 1 else cv2.pyrDown
                self._levels.append(halve(self._levels[-1]))
            return self._levels[times]

    def origin(self, times: int) -> float:
        """Where the first pixel of that halving lies in the photo, along either axis."""
        return 0.5 if times and self._is_large else 0


Cuttable = np.ndarray | Pyramid
"""What a Window can be cut from."""


@dataclass(frozen=True)
class Window:
    """A rotated square of a photo, seen as `size` x `size` pixels."""

    centre: Floats
    side: float
    """In the photo's pixels."""
    angle: float
    """The direction of the window's x axis, in radians."""
    size: int

    @property
    def step(self) -> float:
        """Photo pixels per window pixel."""
        return self.side / self.size

    @cached_property
    def matrix(self) -> Floats:
        """The (2, 3) affine map from window to photo coordinates."""
        cosine, sine = self.step * np.cos(self.angle), self.step * np.sin(self.angle)
        linear = np.array([[cosine, -sine], [sine, cosine]])
        return np.column_stack([linear, self.centre - linear @ np.full(2, (self.size - 1) / 2)])

    def scaled(self, factor: float) -> "Window":
        """The same window on a photo that is larger by this factor."""
        return replace(self, centre=self.centre * factor, side=self.side * factor)

    def to_photo(self, points: Floats) -> Floats:
        """(N, 2) points of the window, in the photo's pixels."""
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]

    def from_photo(self, points: Floats) -> Floats:
        """(N, 2) points of the photo, in the window's pixels."""
        inverse = cv2.invertAffineTransform(self.matrix)
        return points @ inverse[:, :2].T + inverse[:, 2]

    def onto(self, other: "Window") -> Floats:
        """The (2, 3) affine map from this window's coordinates to another's."""
        return cv2.invertAffineTransform(other.matrix) @ np.vstack([self.matrix, [0, 0, 1]])

    def on_photo(self, shape: tuple[int, ...]) -> Floats:
        """1 where the window lies on a photo of this shape, and 0 beyond it."""
        corners = self.from_photo(UNIT_SQUARE * shape[1::-1] - 0.5)
        return cv2.fillConvexPoly(np.zeros((self.size, self.size), np.float32), np.rint(corners).astype(np.int32), 1)

    def cut(
        self,
        photo: Cuttable,
        border: int = cv2.BORDER_REPLICATE,
        interpolation: int = cv2.INTER_LINEAR,
        *,
        ground: Sequence[float] = (0,),
        flow: Floats | None = None,
    ) -> np.ndarray:
        """The window's pixels, without aliasing, in time that follows the window and not the photo.

        `ground` is the colour of a constant border. A `flow` warps the part that it covers, in the same resampling.
        """
        halvings = max(math.ceil(math.log2(self.step / LONGEST_STEP + 1e-12) - 1e-9), 0)
        if isinstance(photo, Pyramid):
            halved = replace(self, centre=self.centre - photo.origin(halvings)).scaled(0.5**halvings)
            return halved.cut(photo.halved(halvings), border, interpolation, ground=ground, flow=flow)
        corners = self.to_photo(UNIT_SQUARE * (self.size + 3.0) - 2)
        limit = np.array(photo.shape[1::-1])
        low = np.clip(np.floor(corners.min(0)) - 1, 0, limit - 1).astype(int)
        high = np.clip(np.ceil(corners.max(0)) + 2, low + 1, limit).astype(int)
        part = photo[low[1] : high[1], low[0] : high[0]]
        matrix = self.matrix.copy()
        matrix[:, 2] -= low
        for _ in range(halvings):
            part, matrix = cv2.pyrDown(part), matrix / 2
        if flow is not None:
            places = cv2.transform(flow, matrix)
            across, down = (np.arange(side, dtype=np.float32) for side in flow.shape[1::-1])
            steps, numbers = (matrix[0] + 1j * matrix[1]).astype(np.complex64), places.view(np.complex64)[..., 0]
            numbers += steps[0] * across  # as complex numbers, NumPy adds vectors many times as fast
            numbers += steps[1] * down[:, None]
            return cv2.remap(part, places, None, interpolation, None, border, ground)
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(part, matrix, (self.size, self.size), None, flags, border, ground)


@dataclass(frozen=True)
class Similarity:
    """The transform `scale * rotation @ point + translation`. Call it on (N, D) points."""

    scale: float
    rotation: Floats
    translation: Floats

    def __call__(self, points: Floats) -> Floats:
        return self.scale * points @ self.rotation.T + self.translation

    @property
    def inverse(self) -> "Similarity":
        """The transform that undoes this one."""
        return Similarity(1 / self.scale, self.rotation.T, -self.translation @ self.rotation / self.scale)

    def window(self, size: int) -> Window:
        """The window that this 2D transform takes a picture of `size` pixels a side to."""
        angle = float(np.arctan2(self.rotation[1, 0], self.rotation[0, 0]))
        return Window(self(np.full(2, (size - 1) / 2)), size * self.scale, angle, size)

    def then(self, other: "Similarity") -> "Similarity":
        """This transform followed by another."""
        return Similarity(self.scale * other.scale, other.rotation @ self.rotation, other(self.translation))


def similarity(source: Floats, target: Floats, weights: Floats | None = None) -> Similarity:
    """The scale, rotation and translation that take `source` closest to `target` (Umeyama), in 2D or 3D."""
    weights = np.ones(len(source)) if weights is None else weights
    weights = weights / weights.sum()
    source_mean, target_mean = weights @ source, weights @ target
    source, target = source - source_mean, target - target_mean
    left, singular, right = np.linalg.svd((target.T * weights) @ source)
    signs = np.ones_like(singular)
    signs[-1] = np.sign(np.linalg.det(left @ right))
    rotation = left * signs @ right
    scale = float(singular @ signs / (weights @ (source**2).sum(1)))
    return Similarity(scale, rotation, target_mean - scale * rotation @ source_mean)
