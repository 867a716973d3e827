"""Where the 468 landmarks lie on the mean head, found by showing renders of it to the landmark network."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import ramp
from facetide.geometry.raster import rasterise
from facetide.geometry.surface import unit, vertex_normals
from facetide.landmarks import topology
from facetide.landmarks.search import find_faces
from facetide.model.scene import Scene, rotation
from facetide.training.morphable.heads import Heads

_SIZE = 512
_UPRIGHT = Scene(np.eye(3), np.full(2, _SIZE / 2), 1.5, nearness=0)
_FLIP = np.array([-1, 1, 1])
_VIEWS = [(yaw, pitch) for yaw in (-16, -8, 0, 8, 16) for pitch in (-8, 0, 8)]
"""Degrees. Wider views would slide the outline's landmarks over the cheeks."""

_DRAG = 4.0
"""Millimetres within which landmarks follow an edge that is moved to its exact place."""

# Edges that the scans mark exactly: our landmarks along each, and the iBUG points along it.
EDGES = (
    (topology.RIGHT_UPPER_LID, [36, 37, 38, 39]),
    (topology.RIGHT_LOWER_LID, [36, 41, 40, 39]),
    (topology.LEFT_UPPER_LID, [45, 44, 43, 42]),
    (topology.LEFT_LOWER_LID, [45, 46, 47, 42]),
    (topology.INNER_LIPS[:11], [60, 61, 62, 63, 64]),
    (topology.INNER_LIPS[:1] + topology.INNER_LIPS[:9:-1], [60, 67, 66, 65, 64]),
    (topology.OUTER_LIPS[:11], [48, 49, 50, 51, 52, 53, 54]),
    (topology.OUTER_LIPS[:1] + topology.OUTER_LIPS[:9:-1], [48, 59, 58, 57, 56, 55, 54]),
)


def _curve(marks: Floats, shares: Floats) -> Floats:
    """Points on the spline through `marks`, at shares of its width."""
    return CubicSpline((marks[:, 0] - marks[0, 0]) / (marks[-1, 0] - marks[0, 0]), marks)(shares)


def _painted(heads: Heads, vertices: Floats) -> Floats:
    """Vertex colours with brows and lips, which the network expects."""
    marks = vertices[heads.landmarks68]
    shares = np.linspace(0, 1, 40)
    brows = np.vstack([_curve(marks[17:22], shares), _curve(marks[22:27], shares)]) - (0, 2.5, 0)
    brow = ramp(KDTree(brows).query(vertices)[0], 5, 2)
    outline = marks[48:60, :2].astype(np.float32)
    inside = np.array([cv2.pointPolygonTest(outline, point[:2], True) for point in vertices.tolist()])
    lip = ramp(inside, -0.7, 0.7) * (vertices[:, 2] > 60)
    return np.array([215, 165, 140]) * (1 - 0.65 * brow[:, None]) * (1 - np.outer(lip, [0.12, 0.32, 0.25]))


def _portrait(heads: Heads, vertices: Floats, colours: Floats, scene: Scene) -> Pixels:
    lit = vertex_normals(vertices, heads.triangles) @ scene.rotation.T @ unit(np.array([0, 0.15, 1]))
    shaded = colours * (0.35 + 0.65 * np.clip(lit, 0, 1) ** 0.7)[:, None]
    points = scene.project(vertices)
    front = heads.triangles[(lit[heads.triangles] > -0.6).any(1) & (vertices[heads.triangles, 2] > -25).all(1)]
    head, drawn = rasterise(points, front, shaded, (_SIZE, _SIZE))
    behind = np.full_like(head, 110)
    marks = points[heads.landmarks68, :2]
    cv2.fillPoly(behind, [marks[48:60].astype(np.int32)], (50, 25, 25))
    for eye in (marks[36:42], marks[42:48]):
        centre = (eye[[1, 2, 4, 5]].mean(0) - (0, scene.scale)).round().astype(int)
        for millimetres, colour in ((16, (190, 180, 175)), (6, (70, 50, 40)), (2, (10, 10, 10))):
            cv2.circle(behind, centre, round(millimetres * scene.scale), colour, -1)
    return cv2.GaussianBlur(np.where(drawn[..., None], head, behind), (0, 0), 0.8).astype(np.uint8)


def locate_landmarks(heads: Heads, vertices: Floats) -> Floats:
    """The (468, 3) landmarks near the surface of `vertices`, made symmetric."""
    colours = _painted(heads, vertices)
    rows, seen = [], []
    for view in _VIEWS:
        scene = replace(_UPRIGHT, rotation=rotation(*view))
        found = find_faces(_portrait(heads, vertices, colours, scene))[0].points[:, :2]
        origin = scene.project(np.zeros((1, 3)))[:, :2]
        rows.append((scene.project(np.eye(3))[:, :2] - origin).T)
        seen.append((found - origin).T)
    points = np.linalg.lstsq(np.vstack(rows), np.vstack(seen))[0].T
    mirror = linear_sum_assignment(cdist(points, points * _FLIP, "sqeuclidean"))[1]

    exact: dict[int, Floats] = {}
    for ours, theirs in EDGES:
        shares = (points[ours, 0] - points[ours[0], 0]) / (points[ours[-1], 0] - points[ours[0], 0])
        exact.update(zip(ours, _curve(vertices[heads.landmarks68[theirs]], shares), strict=True))
    marked, places = list(exact), np.array(list(exact.values()))
    closeness = cdist(points[:, :2], points[marked, :2], "sqeuclidean") + 0.01
    points += closeness**-2 @ (places - points[marked]) / ((closeness**-2).sum(1, keepdims=True) + _DRAG**-4)

    # Parallax gives depth only roughly, so take it from the surface wherever that faces the front.
    normals = vertex_normals(vertices, heads.triangles)
    relief, _ = rasterise(
        _UPRIGHT.project(vertices), heads.triangles, np.c_[vertices, normals][:, [2, 5]], (_SIZE,) * 2
    )
    column, row = _UPRIGHT.project(points)[:, :2].round().astype(int).T
    depth, facing = relief[row, column].T
    on_front = (facing > 0.45) & (np.abs(depth - points[:, 2]) < 25)
    points[on_front, 2] = depth[on_front]
    points[marked] = places
    return (points + points[mirror] * _FLIP) / 2
