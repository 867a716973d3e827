"""One face's change in one frame, worked out on coarse grids, and drawn in each plane at that plane's own size."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import resize
from facetide.io.video.planes import Plane
from facetide.rendering.backdrop import Backdrop
from facetide.rendering.clips.keyframe import PropagatedKeyframe

_STILL = 0.04
"""What moves by fewer pixels of its plane than this is left alone."""


@dataclass(frozen=True)
class Retouch:
    """The PlaneEdit of one face. Its boxes are even, so that they are whole in a plane of half the size."""

    propagated: PropagatedKeyframe
    amount: float
    tint: Floats | None
    """A grid over `face`, of differences in RGB."""
    flow: Floats
    """A grid over `reach`, of offsets to each pixel's source."""
    reach: Box
    face: Box
    backdrop: Backdrop | None
    """What stays still within `reach`."""

    def __call__(self, plane: Plane) -> None:
        key = self.propagated
        key.in_plane(plane).add_to(_part(plane, key.box), self.amount * key.exposure)
        if self.tint is not None:
            face = _part(plane, self.face)
            tint = resize(cv2.transform(self.tint, np.array([plane.weights])), face.shape)
            cv2.add(face, tint, dst=face, dtype=cv2.CV_8U)
        if self.backdrop is None:
            self._warp(plane)
        else:
            still = _part(plane, self.reach).copy()
            self._warp(plane)
            self.backdrop.restore(_part(plane, self.reach), still)

    def _warp(self, plane: Plane) -> None:
        """Warp a plane in place. The cubic warp is three times as slow, so only the face gets it, in full planes."""
        patch = _part(plane, self.reach)
        flow = self.flow / np.float32(plane.step)
        maps = [resize(axis, patch.shape) for axis in cv2.split(flow)]
        rows, columns = face = self.face.slices(self.reach)
        sharp = None
        if plane.step == 1:
            sharp = _warped(patch, maps[0][face] + columns.start, maps[1][face] + rows.start, cv2.INTER_CUBIC)
        part = _moving(flow, patch.shape)
        patch[part] = _warped(patch[part], maps[0][part], maps[1][part], cv2.INTER_LINEAR)
        if sharp is not None:
            patch[face] = sharp


def _warped(values: Pixels, across: Floats, down: Floats, interpolation: int) -> Pixels:
    """The values at these offsets. Two maps of one channel are enlarged and read faster than one of two."""
    return cv2.remap(values, across, down, interpolation | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE)


def _part(plane: Plane, box: Box) -> Pixels:
    return plane.values[tuple(slice(span.start // plane.step, span.stop // plane.step) for span in box.slices())]


def _moving(flow: Floats, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The part of a picture in which a grid of flow over it moves anything. It is never empty."""
    still = cv2.erode(cv2.inRange(flow, (-_STILL,) * 2, (_STILL,) * 2), None)
    x, y, width, height = cv2.boundingRect(255 - still)
    down, across = np.divide(shape, flow.shape[:2])
    return np.s_[int(y * down) : int((y + height) * down) + 1, int(x * across) : int((x + width) * across) + 1]
