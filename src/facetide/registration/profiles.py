"""Guessing at heads seen from the side, in which the networks find no face: by their round outline and their depth."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from facetide.arrays import Floats
from facetide.geometry.fields import pixel_grid
from facetide.geometry.frames import Similarity
from facetide.geometry.surface import vertex_normals
from facetide.model.morphable import MorphableModel
from facetide.model.scene import PIVOT, rotation
from facetide.registration.depth import aligned, on_surface, probes
from facetide.registration.surface import Placed, ScanRender

_CENTRE, _RADIUS, _HALF_WIDTH = np.array([0, 35, 15]), 82.0, 75.0
"""Millimetres: the largest circle in a head's profile, and how far before its centre the skin lies."""
_MOST_DOMES, _LEAST_BULGE = 4, 0.08
"""The bulge is the share of its radius by which a dome's middle is nearer than its rim."""
_YAWS, _ROLLS = (75, -75, 45, -45), range(0, 360, 30)
_REACHES = 30, 25, 18, 12, 8, 5
_PROBES = 300


def _domes(picture: ScanRender) -> Iterator[Similarity]:
    """For each large circle in the outline that bulges toward the camera, the move that makes it a head's."""
    camera, grid = picture.camera, pixel_grid(picture.depth.shape)
    filled = cv2.morphologyEx(np.pad(picture.covered, 8).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((11, 11)))
    filled = binary_fill_holes(filled).astype(np.uint8)
    room = cv2.distanceTransform(filled, cv2.DIST_L2, 5)[8:-8, 8:-8]
    for _ in range(_MOST_DOMES):
        middle, radius = grid.reshape(-1, 2)[room.argmax()], float(room.max())
        away = np.linalg.norm(grid - middle, axis=2) / max(radius, 1)
        room[away < 1.2] = 0
        top, rim = (picture.depth[picture.covered & (low <= away) & (away < low + 0.3)] for low in (0, 0.7))
        if top.size and rim.size and np.median(rim) - np.median(top) > _LEAST_BULGE * radius:
            apex = np.append(middle - camera.centre, np.median(top)) * (1, -1, -1) / camera.scale
            scale = _RADIUS * camera.scale / radius
            yield Similarity(scale, camera.rotation, (0, 0, _HALF_WIDTH) - scale * (apex + camera.rotation @ PIVOT))


def profiles(model: MorphableModel, placed: Placed, picture: ScanRender) -> Iterator[tuple[float, Placed]]:
    """The mean head, turned every way, on each dome in a picture of the scan; and how well it lies there."""
    chosen = probes(model, _PROBES)
    points: Floats = model.geometry.mean[chosen]
    normals = vertex_normals(model.geometry.mean, model.template.triangles)[chosen]
    for dome, yaw, roll in product(_domes(picture), _YAWS, _ROLLS):
        turn = rotation(yaw, 0, roll)
        shown = normals @ turn[2] > 0.2
        start = placed.moved(dome.then(Similarity(1, turn.T, _CENTRE)))
        guess = aligned(start, points[shown], normals[shown], np.ones(shown.sum()), _REACHES)
        yield on_surface(guess.match(points[shown], normals[shown]), _REACHES[-1]), guess
