"""Guessing at heads seen from the side, in which the networks find no face: by their round outline and their depth."""

from collections.abc import Iterator
from dataclasses import dataclass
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
from facetide.registration.depth import aligned, on_surface, sample_vertices
from facetide.registration.surface import PlacedSurface, ScanRender

_CENTRE, _RADIUS, _HALF_WIDTH = np.array([0, 35, 15]), 82.0, 75.0
"""Millimetres: the largest circle in a head's profile, and how far before its centre the skin lies."""


@dataclass(frozen=True)
class _ProfileSearch:
    """Where the mean head is tried. A dome is a large circle in the outline that bulges toward the camera."""

    most_domes: int = 4
    dome_spacing: float = 1.2
    """The least distance between two domes' middles, in radii."""
    ring_width: float = 0.3
    """Of a dome's top and of its rim, in radii."""
    least_bulge: float = 0.08
    """How much nearer its top is than its rim, in radii."""
    yaws: tuple[int, ...] = (75, -75, 45, -45)
    rolls: range = range(0, 360, 30)
    """Degrees."""
    samples: int = 300
    least_facing: float = 0.2
    """The cosine to the camera above which a sample is taken to be visible."""
    cauchy_scales: tuple[int, ...] = (30, 25, 18, 12, 8, 5)
    """Millimetres, for each step of the alignment."""


_SEARCH = _ProfileSearch()


def _domes(render: ScanRender) -> Iterator[Similarity]:
    """For each dome in a render, the transform that gives it the size and place of a head."""
    camera, grid = render.camera, pixel_grid(render.depth.shape)
    filled = cv2.morphologyEx(np.pad(render.covered, 8).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((11, 11)))
    filled = binary_fill_holes(filled).astype(np.uint8)
    radii = cv2.distanceTransform(filled, cv2.DIST_L2, 5)[8:-8, 8:-8]
    for _ in range(_SEARCH.most_domes):
        middle, radius = grid.reshape(-1, 2)[radii.argmax()], float(radii.max())
        away = np.linalg.norm(grid - middle, axis=2) / max(radius, 1)
        radii[away < _SEARCH.dome_spacing] = 0
        rings = ((low <= away) & (away < low + _SEARCH.ring_width) for low in (0, 1 - _SEARCH.ring_width))
        top, rim = (render.depth[render.covered & ring] for ring in rings)
        if top.size and rim.size and np.median(rim) - np.median(top) > _SEARCH.least_bulge * radius:
            apex = np.append(middle - camera.centre, np.median(top)) * (1, -1, -1) / camera.scale
            scale = _RADIUS * camera.scale / radius
            yield Similarity(scale, camera.rotation, (0, 0, _HALF_WIDTH) - scale * (apex + camera.rotation @ PIVOT))


def profiles(model: MorphableModel, placed: PlacedSurface, render: ScanRender) -> Iterator[tuple[float, PlacedSurface]]:
    """Scores and placements of the scan, from trying the mean head every way up on each dome in its render."""
    chosen = sample_vertices(model, _SEARCH.samples)
    points: Floats = model.geometry.mean[chosen]
    normals = vertex_normals(model.geometry.mean, model.template.triangles)[chosen]
    for dome, yaw, roll in product(_domes(render), _SEARCH.yaws, _SEARCH.rolls):
        turn = rotation(yaw, 0, roll)
        shown = normals @ turn[2] > _SEARCH.least_facing
        start = placed.moved(dome.then(Similarity(1, turn.T, _CENTRE)))
        guess = aligned(start, points[shown], normals[shown], np.ones(shown.sum()), _SEARCH.cauchy_scales)
        yield on_surface(guess.match(points[shown], normals[shown]), _SEARCH.cauchy_scales[-1]), guess
