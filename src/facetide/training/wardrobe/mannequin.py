"""A solid head and shoulders whose outlines are the canvas's. In millimetres, with z toward the camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.portrait import outlines
from facetide.portrait.canvas import millimetre_grid, region, to_pixels

CENTRE = np.array([0, -20, 0], np.float32)
"""Of the skull."""
NOTHING = -500.0
"""The depth of the ground."""
_HALF_LENGTH, _CHIN_FORWARD, _EAR_DEPTH, _SPINE_DEPTH = 92.0, 52.0, -8.0, -38.0
_VOXEL, _CORNER, _VOXELS = 4.0, np.array([-180, -180, -160], np.float32), (91, 116, 76)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-12)[..., None]


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)


def _midplane(y: Floats) -> Floats:
    """The depth of the head's outline, which runs forward along the jaw."""
    return _CHIN_FORWARD * ramp(y, 15, 135)


def _reach(shape: Floats, x: Floats, y: Floats) -> Floats:
    """0 at the head's centre and 1 on its outline."""
    across, down = (outlines.head(shape)[0] - CENTRE[:2]).T
    angle = np.arctan2(y - CENTRE[1], x)
    return np.hypot(x, y - CENTRE[1]) / np.interp(
        angle, np.arctan2(down, across), np.hypot(across, down), period=2 * np.pi
    )


def _trunk_thickness(body: Floats) -> Floats:
    """Half the depth of the neck and chest at each pixel."""
    edge = cv2.distanceTransform((body > 0.5).astype(np.uint8), cv2.DIST_L2, 5) / 3
    radius = 55 + 50 * ramp(millimetre_grid()[1], 130, 250)
    return np.sqrt(radius**2 - np.maximum(radius - edge, 0) ** 2)


@dataclass(frozen=True, eq=False)
class Mannequin:
    """What hair grows on, falls on and hides behind."""

    shape: Floats
    depth: Floats
    """The z of what each pixel of the canvas shows."""
    matte: Floats
    """1 on the head and body, with a soft edge."""
    field: Floats
    """For each voxel, the outward normal n and the number d such that n.p + d is a near point's height."""

    @staticmethod
    def of(shape: Floats, *, with_ears: bool = True) -> "Mannequin":
        """The mannequin of the canvas's marks. Without ears, loose hair closes over the place where they are."""
        ears = outlines.ears(shape) if with_ears else []
        x, y = millimetre_grid()
        body = region(outlines.body(shape))
        thickness = _trunk_thickness(body)
        depth = np.where(body > 0.5, _SPINE_DEPTH + thickness, NOTHING)
        depth = np.where(region(ears) > 0.5, _EAR_DEPTH, depth)
        reach = _reach(shape, x, y)
        depth = np.where(reach < 1, _midplane(y) + _HALF_LENGTH * np.sqrt(np.maximum(1 - reach**2, 0)), depth)

        voxels = np.moveaxis(np.indices(_VOXELS), 0, -1) * _VOXEL + _CORNER
        x, y, z = np.moveaxis(voxels, -1, 0)
        level = np.hypot(_reach(shape, x[..., :1], y[..., :1]), (z - _midplane(y)) / _HALF_LENGTH)
        head = (level - 1) / np.maximum(np.linalg.norm(np.gradient(level, _VOXEL), axis=0), 1e-3)
        half = cv2.remap(thickness, to_pixels(voxels[:, :, 0, :2]), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        inside = abs(z - _SPINE_DEPTH) < half[..., None]
        trunk = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        height = np.minimum(head, ndimage.gaussian_filter(trunk, 1.2) * _VOXEL)
        normals = unit(np.stack(np.gradient(height), -1))
        field = np.concatenate([normals, (height - dot(normals, voxels))[..., None]], -1)
        matte = region([*outlines.body(shape), *ears, *outlines.head(shape)], 0, 0.8)
        matte = np.maximum(matte, cv2.erode((depth > NOTHING).astype(np.float32), np.ones((5, 5), np.uint8)))
        return Mannequin(shape, depth.astype(np.float32), matte, field.reshape(-1, 4).astype(np.float32))

    def probe(self, points: Floats) -> tuple[Floats, Floats]:
        """The height of (..., 3) points above the surface, and the surface's normal."""
        voxels = ((points - _CORNER) * np.float32(1 / _VOXEL) + 0.5).astype(np.intp)
        planes = self.field.take(np.ravel_multi_index(tuple(np.moveaxis(voxels, -1, 0)), _VOXELS, "clip"), 0)
        return dot(planes[..., :3], points) + planes[..., 3], planes[..., :3]

    def settled(self, points: Floats) -> Floats:
        """The nearest points of the surface."""
        for _ in range(3):
            height, normals = self.probe(points)
            points = points - height[:, None] * normals
        return points

    def lifted(self, points: Floats) -> Floats:
        """The points of the surface that are seen at these (N, 2) places."""
        return np.column_stack([points, sampled(self.depth, points)]).astype(np.float32)


def sampled(image: Floats, points: Floats) -> Floats:
    """The pixels of a map on the canvas that are nearest to (N, 2 or 3) points."""
    columns, rows = (to_pixels(points[:, :2]) + 0.5).astype(np.intp).T
    return image.take(np.ravel_multi_index((rows, columns), image.shape, "clip"))
