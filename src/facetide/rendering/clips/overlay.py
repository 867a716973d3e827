"""A difference between two pictures, held in bytes, since those warp fastest."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import resize
from facetide.io.video.planes import Plane, Weights

_ZERO, _STEP = 100, 1.25
"""The byte for no difference, and the grey levels in one step."""
_NONE = (_ZERO,) * 3
_WHOLE = 0.99
"""A share of an overlay that cannot be told from all of it."""


def fineness(plane: Plane) -> float:
    """An overlay's cells to a frame's pixel. In a full plane they are enough for the quick, linear look-up."""
    return 2 if plane.step == 1 else 1 / plane.step


@dataclass(frozen=True)
class Overlay:
    """What to add to a box of a picture."""

    box: Box
    steps: Pixels
    """The differences as bytes on the box's grid, in RGB or in one plane."""
    _planes: dict[tuple[Weights, int], "Overlay"] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(before: Pixels, after: Pixels, box: Box) -> "Overlay":
        """The difference between two pictures of a box."""
        return Overlay(box, cv2.addWeighted(after, 1 / _STEP, before, -1 / _STEP, _ZERO))

    @staticmethod
    def between(before: Pixels, after: Pixels, box: Box, face: Floats, margin: float) -> "Overlay":
        """The difference between two pictures of a box, within `margin` pixels of it and of the face's points."""
        steps = Overlay.of(before, after, box).steps
        x, y, width, height = cv2.boundingRect(255 - cv2.inRange(steps, _NONE, _NONE))
        corners = np.array([[x, y], [x + width, y + height]]) + np.array([box.left, box.top])
        tight = Box.around(np.vstack([corners, face]) if width else face, margin, box)
        return Overlay(tight, steps[tight.slices(box)].copy())

    def strength(self, shape: tuple[int, int]) -> Floats:
        """The size of the difference in grey levels, on a grid of this shape."""
        return resize(cv2.absdiff(self.steps, _NONE), shape)[..., 1] * np.float32(_STEP)

    def in_plane(self, plane: Plane) -> "Overlay":
        """What this RGB overlay does to such a plane."""
        if (kind := (plane.weights, plane.step)) not in self._planes:
            matrix, factor = np.array([[*plane.weights, _ZERO * (1 - sum(plane.weights))]]), fineness(plane)
            how = cv2.INTER_LANCZOS4 if factor > 1 else cv2.INTER_AREA
            steps = cv2.resize(cv2.transform(self.steps, matrix), None, fx=factor, fy=factor, interpolation=how)
            self._planes[kind] = Overlay(self.box, steps)
        return self._planes[kind]

    def at(self, across: Floats, down: Floats, box: Box, interpolation: int = cv2.INTER_LINEAR) -> "Overlay":
        """The overlay of another box, whose pixels lie at these cells of this one."""
        return Overlay(box, cv2.remap(self.steps, across, down, interpolation, borderValue=_NONE))

    def mixed(self, other: "Overlay", share: float) -> "Overlay":
        """A share of this overlay, and the rest of another on the same box."""
        if share >= 1:
            return self
        return replace(self, steps=cv2.addWeighted(self.steps, share, other.steps, 1 - share, 0))

    def masked(self, kept: Floats, other: "Overlay | None" = None) -> "Overlay":
        """This overlay where the grid `kept` is 1; where it is 0 the other, or no difference."""
        if kept.min() >= _WHOLE:
            return self
        x, y, width, height = cv2.boundingRect(cv2.dilate((kept < _WHOLE).view(np.uint8), None))
        across, down = np.divide(self.steps.shape[1::-1], kept.shape[::-1])
        part = np.s_[round(y * down) : round((y + height) * down), round(x * across) : round((x + width) * across)]
        if not self.steps[part].size:
            return self
        steps = self.steps.copy()
        weight = resize(kept[y : y + height, x : x + width], steps[part].shape)
        rest = np.full_like(steps[part], _ZERO) if other is None else other.steps[part]
        steps[part] = cv2.blendLinear(steps[part], rest, weight, 1 - weight)
        return replace(self, steps=steps)

    def add_to(self, values: Pixels, amount: float) -> None:
        """Add an amount of the difference, in place, to the box's part of a plane."""
        cv2.addWeighted(values, 1, self.steps, _STEP * amount, -_ZERO * _STEP * amount, dst=values)
