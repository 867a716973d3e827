"""A difference between two pictures, held in bytes and with a fourth channel, since those warp fastest."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import resize

_ZERO, _STEP = 100, 1.25
"""The byte for no difference, and the grey levels in one step."""
_NONE = (_ZERO,) * 4


@dataclass(frozen=True)
class Layer:
    box: Box
    steps: Pixels

    @staticmethod
    def between(before: Pixels, after: Floats, box: Box, margin: float) -> "Layer":
        """Of two pictures of a box, cut to within `margin` of where they differ."""
        steps = cv2.addWeighted(after, 1 / _STEP, before.astype(np.float32), -1 / _STEP, _ZERO, dtype=cv2.CV_8U)
        x, y, width, height = cv2.boundingRect(255 - cv2.inRange(steps, _NONE[:3], _NONE[:3]))
        tight = Box.around(np.array([[x, y], [x + width, y + height]]) + np.array([box.left, box.top]), margin, box)
        return Layer(tight, cv2.cvtColor(steps[tight.slices(box)], cv2.COLOR_RGB2RGBA))

    def strength(self, shape: tuple[int, int]) -> Floats:
        """Grey levels, on a grid."""
        return resize(cv2.absdiff(self.steps, _NONE), shape)[..., 1] * np.float32(_STEP)

    def seen_at(self, places: Floats, box: Box) -> "Layer":
        """On another box, from a grid over it of places in this layer's pixels."""
        places = cv2.resize(places, (box.width, box.height))
        return Layer(box, cv2.remap(self.steps, places, None, cv2.INTER_LINEAR, borderValue=_NONE))

    def mixed(self, other: "Layer", share: float) -> "Layer":
        return replace(self, steps=cv2.addWeighted(self.steps, share, other.steps, 1 - share, 0))

    def giving_way(self, kept: Floats, other: "Layer | None" = None) -> "Layer":
        """This layer where the grid `kept` is 1; where it is 0 the other, or no difference."""
        x, y, width, height = cv2.boundingRect(cv2.dilate((kept < 0.99).astype(np.uint8), None))
        if not width:
            return self
        across, down = np.divide(self.steps.shape[1::-1], kept.shape[::-1])
        part = np.s_[round(y * down) : round((y + height) * down), round(x * across) : round((x + width) * across)]
        steps = self.steps.copy()
        weight = resize(kept[y : y + height, x : x + width], steps[part].shape)
        rest = np.full_like(steps[part], _ZERO) if other is None else other.steps[part]
        steps[part] = cv2.blendLinear(steps[part], rest, weight, 1 - weight)
        return replace(self, steps=steps)

    def add_to(self, pixels: Pixels, amount: float) -> None:
        """In place, on a whole frame."""
        part, steps = pixels[self.box.slices()], cv2.cvtColor(self.steps, cv2.COLOR_RGBA2RGB)
        cv2.addWeighted(part, 1, steps, _STEP * amount, -_ZERO * _STEP * amount, dst=part)
