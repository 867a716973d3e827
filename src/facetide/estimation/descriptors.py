"""What the age estimator sees of a face: its proportions, and pooled filter responses of its luminance.

The texture features follow Coates, Lee and Ng (2011). Everything comes in twos, for the photo and for its mirror
image, and each of the two describes the half of the face on its left.
"""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from facetide.arrays import Floats
from facetide.geometry.frames import Cuttable, Window, similarity
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks

Portrait = NDArray[np.uint8]
"""The luminance of an upright face and its surroundings, (PORTRAIT_SIZE, PORTRAIT_SIZE)."""

PORTRAIT_SIZE = 168
"""Pixels, of which the face takes 112."""
FACE_SIZE = 96
"""Pixels across the face once it is warped to the mean shape."""
PATCH, _STRIDE = 8, 2
"""Pixels."""
_FLAT_VARIANCE = 0.01
"""As a share of the whole face's variance. Patches flatter than this are mostly grain, and are not amplified."""
_THRESHOLD = 0.2
"""Standard deviations of a filter's response below which it counts as silent."""

_NOSE = [168, 197, 5, 4, 2, 97, 326, 240, 460]
_MIRRORED_NOSE = [168, 197, 5, 4, 2, 326, 97, 460, 240]
_PARTS = [
    (topology.RIGHT_EYE + topology.LEFT_EYE, topology.LEFT_EYE + topology.RIGHT_EYE),
    (topology.RIGHT_BROW + topology.LEFT_BROW, topology.LEFT_BROW + topology.RIGHT_BROW),
    (topology.OVAL, topology.OVAL[:1] + topology.OVAL[:0:-1]),
    *((lips, lips[10::-1] + lips[:10:-1]) for lips in (topology.OUTER_LIPS, topology.INNER_LIPS)),
    (_NOSE, _MIRRORED_NOSE),
]
_OUTLINE, _MIRRORED_OUTLINE = np.hstack(_PARTS)


def portrait_window(landmarks: Landmarks) -> Window:
    """The upright square of the photo that `portrait` cuts out."""
    return replace(landmarks.window, size=PORTRAIT_SIZE)


def portrait(pixels: Cuttable, landmarks: Landmarks) -> Portrait:
    """The part of a photo that the estimator needs. It does not depend on training, so it can be cached."""
    return cv2.cvtColor(portrait_window(landmarks).cut(pixels), cv2.COLOR_RGB2GRAY)


def in_portrait(points: Floats, landmarks: Landmarks) -> Floats:
    """Rows of x, y and a length (a depth or a radius), from the photo's pixels to the portrait's."""
    window = portrait_window(landmarks)
    return np.column_stack([window.from_photo(points[:, :2]), points[:, 2] / window.step])


def outlines(landmarks: Landmarks) -> Floats:
    """(2, K, 3): the outlines of the face and its features in the portrait, and in its mirror image."""
    points = in_portrait(landmarks.points, landmarks)
    return np.stack([points[_OUTLINE], points[_MIRRORED_OUTLINE] * [-1, 1, 1] + [PORTRAIT_SIZE - 1, 0, 0]])


@dataclass(frozen=True)
class Projection:
    """A linear projection onto principal axes."""

    mean: Floats
    axes: Floats

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) @ self.axes


@dataclass(frozen=True)
class MeanFace:
    """The mean shape, to which each face is warped before its texture is described."""

    outline: Floats
    """(K, 3), symmetric."""
    spline: Floats
    """(G, G, K): where each node of a grid on the mean face lies in a portrait, as weights on its outline."""

    def warp(self, picture: Portrait, landmarks: Landmarks) -> Floats:
        """A portrait's face in the mean shape, with unit contrast."""
        grid = self.spline @ outlines(landmarks)[0, :, :2].astype(np.float32)
        sources = cv2.resize(grid, (FACE_SIZE, FACE_SIZE))
        face = cv2.remap(picture.astype(np.float32), sources, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        middle = face[FACE_SIZE // 4 : -FACE_SIZE // 4, FACE_SIZE // 4 : -FACE_SIZE // 4]
        return (face - middle.mean()) / (middle.std() + 1)

    def proportions(self, landmarks: Landmarks) -> Floats:
        """(2, P): the outline with pose and size taken out, the head's turn and nod, and the size of the iris."""
        rows = []
        radii = in_portrait(landmarks.irises, landmarks)[:, 2]
        for outline, radius in zip(outlines(landmarks), radii, strict=True):
            pose = similarity(outline, self.outline)
            rows.append(np.r_[pose(outline).ravel(), pose.rotation[2, :2], pose.scale * radius])
        return np.array(rows, np.float32)


def patches(face: Floats, size: int) -> Floats:
    """(2, rows, columns, PATCH²): the patches of each half of a face shrunk to `size`, with even contrast."""
    overlap = PATCH - _STRIDE
    face = cv2.resize(face, (size, size), interpolation=cv2.INTER_AREA)
    face = cv2.copyMakeBorder(face, *[overlap // 2] * 4, cv2.BORDER_REFLECT_101)
    halves = np.stack([face, face[:, ::-1]])[:, :, : size // 2 + overlap]
    squares = sliding_window_view(halves, (PATCH, PATCH), (1, 2))[:, ::_STRIDE, ::_STRIDE]
    rows = squares.reshape(*squares.shape[:3], -1)
    rows -= np.einsum("...i->...", rows)[..., None] / PATCH**2
    rows /= np.sqrt(np.einsum("...i,...i", rows, rows) / PATCH**2 + _FLAT_VARIANCE)[..., None]
    return rows


@cache
def _tents(cells: int, length: int) -> Floats:
    """(cells, length): overlapping weights that average a line into cells."""
    tents = np.maximum(0, 1 - abs((np.arange(length) + 0.5) * cells / length - 0.5 - np.arange(cells)[:, None]))
    return (tents / tents.sum(1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True)
class FilterBank:
    """Learned filters on patches, and the grid over which their responses are pooled."""

    size: int
    """Pixels across the face."""
    cells: int
    """Pooling cells across the face."""
    filters: Floats
    """(PATCH², F)."""

    def pool(self, face: Floats) -> Floats:
        """(2, cells² / 2, F): how strongly each filter responds in each cell of each half."""
        squares = patches(face, self.size)
        _, rows, columns, _ = squares.shape
        responses = squares.reshape(-1, PATCH**2) @ self.filters
        responses -= _THRESHOLD
        cv2.threshold(responses, 0, 0, cv2.THRESH_TOZERO, responses)
        bands = _tents(self.cells, rows) @ responses.reshape(2, rows, -1)
        pooled = _tents(self.cells // 2, columns) @ bands.reshape(2, self.cells, columns, -1)
        return np.sqrt(pooled).reshape(2, -1, self.filters.shape[1])


@dataclass(frozen=True)
class TextureDescriptor:
    """The texture features of a warped face, at one scale."""

    bank: FilterBank
    projection: Projection
    """Shortens each cell's responses."""

    def __call__(self, face: Floats) -> Floats:
        return self.projection(self.bank.pool(face)).reshape(2, -1)


@dataclass(frozen=True)
class Describer:
    """The estimator's feature extractor: proportions, and texture at two scales."""

    mean_face: MeanFace
    shape: Projection
    coarse: TextureDescriptor
    fine: TextureDescriptor

    def __call__(self, picture: Portrait, landmarks: Landmarks) -> Floats:
        """(2, D): the features of each half of a face."""
        face = self.mean_face.warp(picture, landmarks)
        return np.hstack([self.shape(self.mean_face.proportions(landmarks)), self.coarse(face), self.fine(face)])
