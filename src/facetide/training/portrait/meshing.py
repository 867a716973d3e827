"""Building the canvas's mesh round the mean shape."""

import numpy as np
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from facetide.arrays import Floats
from facetide.landmarks import marks
from facetide.portrait.canvas import Canvas, spline

_RIGHT_CURVES = [
    [18, 19, 20, 21, 22], [18, 28, 29, 30, 22], [34, 35, 36, 37, 38], [71, 72, 73, 74, 75, 76], [71, 83, 84, 76],
    [51, 52, 53], [61, 62, 63, 64], [109, 115, 116, 117, 118, 119, 111], [126, 145],
]  # fmt: skip
_MIDDLE_CURVES = [
    [64, 55, 69], marks.LIPS[:7], [*marks.LIPS[6:], 87], marks.MOUTH[:7], [*marks.MOUTH[6:], 87], marks.JAW,
    marks.HAIRLINE,
]  # fmt: skip
_CURVES = _RIGHT_CURVES + [marks.TWINS[curve].tolist() for curve in _RIGHT_CURVES] + _MIDDLE_CURVES
_GRIDS = (5, 85, -90, 135), (12, 140, -160, 200), (40, 280, -280, 360)
"""Millimetres between the vertices that fill the gaps, and how far each grid reaches sideways, up and down."""


def _filling(taken: Floats) -> Floats:
    points = taken
    for step, side, top, bottom in _GRIDS:
        half = np.arange(0, side + 1, step)
        grid = np.stack(np.meshgrid(np.union1d(half, -half), np.arange(top, bottom + 1, step)), -1).reshape(-1, 2)
        points = np.vstack([points, grid[cdist(grid, points).min(1) > 0.6 * step]])
    return points[len(taken) :]


def build_canvas(neutral: Floats, smiling: Floats) -> Canvas:
    """It is triangulated with the lips half parted, so that they are edges of the mesh and can open."""
    parted = (neutral + smiling) / 2
    on_curves = np.unique(np.vstack([spline(np.eye(marks.COUNT)[curve]) for curve in _CURVES]).round(6), axis=0)
    curves = on_curves @ parted
    filling = _filling(curves)
    # Kriging with a linear variogram: it does not overshoot, and it levels off beyond the marks.
    system = np.pad(cdist(curves, curves), (0, 1), constant_values=1)
    system[-1, -1] = 0
    weights = np.linalg.solve(system, np.pad(cdist(curves, filling), ((0, 1), (0, 0)), constant_values=1))[:-1].T
    follow, vertices = np.vstack([on_curves, weights @ on_curves]), np.vstack([curves, filling])
    triangles = Delaunay(vertices).simplices.astype(np.int32)
    vertices += follow @ (neutral - parted)
    return Canvas(neutral.astype(np.float32), vertices.astype(np.float32), follow.astype(np.float32), triangles)
