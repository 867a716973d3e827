"""Building our own mesh and atlas on the mean scanned head."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from facetide.arrays import Floats, Indices, Mask
from facetide.geometry.fields import ramp
from facetide.geometry.raster import unhidden
from facetide.geometry.surface import area_normals, triangle_areas
from facetide.landmarks import topology
from facetide.model.scene import Scene, rotation
from facetide.model.template import ATLAS_MILLIMETRES, OPENINGS, Template, on_ears
from facetide.training.morphable.correspondence import locate_landmarks
from facetide.training.morphable.heads import Heads, interpolation
from facetide.training.morphable.meshing import laplacian, triangulate

_PARTED_JAW = 0.12
"""The mesh is laid out with the lips apart, so that the mouth has room in the atlas."""
_FACE_SPACING, _OUTER_SPACING = 2.3, 4.2
"""Least millimetres between vertices."""
_RELAXATION = 3.0
"""Millimetres over which the atlas is smoothed, which unfolds nostrils and lids."""
_NOSE_BASE = 2
_FLIP = np.array([-1, 1, 1])


def _in_nostrils(vertices: Floats, triangles: Indices, marks: Floats) -> Mask:
    """The vertices of the nose that cannot be seen from the front or the sides."""
    views = [Scene(rotation(yaw), np.zeros(2), 1.0, 0).project(vertices) for yaw in (-70, -35, 0, 35, 70)]
    seen = np.any([unhidden(points, triangles, 0.5, 1024) for points in views], axis=0)
    return (
        ~seen
        & (np.linalg.norm(vertices - marks[_NOSE_BASE], axis=1) < 30)
        & (vertices[:, 1] > marks[_NOSE_BASE, 1] - 4)
    )


def _unwrap(vertices: Floats, triangles: Indices, marks: Floats) -> Floats:
    """Atlas millimetres from the middle: the view from inside the head, squeezed toward its rim, then relaxed."""
    drop = np.minimum(vertices[:, 1] + 50, 0)  # the viewpoint slides down the neck
    rays = vertices - np.column_stack([np.zeros_like(drop), drop, 5 + 0.15 * drop])
    sideways = np.linalg.norm(rays[:, :2], axis=1) + 1e-9
    flat = 105 * rays[:, :2] * (np.arctan2(sideways, rays[:, 2]) / sideways)[:, None]
    flat[:, 1] += drop
    flat = 170 * np.tanh(flat / 170)
    normals = area_normals(vertices, triangles)
    outward = np.einsum("nc,nc->n", normals, rays) / np.linalg.norm(rays, axis=1)
    # Ears and the insides of lips, lids and nostrils overlap the skin around them, so they are left to follow it.
    inside_lips = (_inside(marks[topology.OUTER_LIPS, :2], vertices[:, :2]) > 0) & (outward < 0)
    hold = (
        np.clip(outward, 0, None)
        * ~(on_ears(vertices) | inside_lips | _in_nostrils(vertices, triangles, marks))
        / _RELAXATION**2
    )
    return spsolve((laplacian(vertices, triangles) + sparse.diags_array(hold)).tocsc(), hold[:, None] * flat)


def _inside(outline: Floats, points: Floats) -> Floats:
    """The distance of each point inside a polygon; negative outside."""
    polygon = outline.astype(np.float32)
    return np.array([cv2.pointPolygonTest(polygon, point, True) for point in points.tolist()])


def _in_template(points: Floats) -> Mask:
    """The head in front of a plane behind the ears, and the neck down to the collar."""
    _, y, z = points.T
    return (z > np.interp(y, (-100, -50), (-10, -32))) & (y > -108 - z)


def _thin(points: Floats, spacing: Floats, taken: Floats) -> Indices:
    """A Poisson-disk subset of the points, in their order, that keeps clear of those `taken`."""
    tree = KDTree(points)
    free = KDTree(taken).query(points)[0] > 0.7 * spacing
    kept = []
    for index in range(len(points)):
        if free[index]:
            kept.append(index)
            free[tree.query_ball_point(points[index], spacing[index])] = False
    return np.array(kept)


def _rims() -> sparse.csr_array:
    """Two more points between neighbouring landmarks of each opening, so that triangles follow its edge."""
    ends = np.vstack([np.column_stack([loop, np.roll(loop, 1)]) for loop in OPENINGS])
    weights = np.repeat([[1 / 3, 2 / 3], [2 / 3, 1 / 3]], len(ends), axis=0)
    return interpolation(np.vstack([ends, ends]), weights, topology.COUNT)


def _fill_in(heads: Heads, posed: Floats, flat: Floats, seeds: Floats, marks_flat: Floats) -> Floats:
    """Evenly spread points on the skin between the seeds: on the midline first, then in mirror pairs."""
    random = np.random.default_rng(0)
    corners = posed[heads.triangles]
    half = (corners[..., 0] > -0.01).all(1) & _in_template(corners.reshape(-1, 3)).reshape(-1, 3).any(1)
    area, flat_area = triangle_areas(corners), triangle_areas(np.pad(flat, ((0, 0), (0, 1)))[heads.triangles])
    in_nostril = (flat_area < 0.03 * area) & ~on_ears(corners.mean(1))
    in_nostril |= _in_nostrils(posed, heads.triangles, seeds)[heads.triangles].any(1)
    area *= half & ~in_nostril
    chosen = heads.triangles[random.choice(len(area), 60_000, p=area / area.sum())]
    weights = random.dirichlet(np.ones(3), len(chosen))
    on_midline = np.abs(posed[chosen, 0]) < 0.01
    bordering = on_midline.sum(1) == 2
    weights[bordering] *= on_midline[bordering]
    order = np.argsort(~bordering, kind="stable")
    mix = interpolation(chosen[order], (weights / weights.sum(1, keepdims=True))[order], len(posed))
    points, places = mix @ posed, mix @ flat
    on_skin = np.all([_inside(marks_flat[loop], places) < -0.5 for loop in OPENINGS], axis=0) & _in_template(points)
    points, places = points[on_skin], places[on_skin]
    spacing = _FACE_SPACING + (_OUTER_SPACING - _FACE_SPACING) * ramp(
        _inside(marks_flat[topology.OVAL], places), 5, -25
    )
    points = points[_thin(points, np.where(on_ears(points), 2.5, spacing), seeds)]
    return np.vstack([points, points[points[:, 0] > 0.01] * _FLIP])


def _followers(vertices: Floats, skin: Indices) -> tuple[Indices, Floats]:
    """Harmonic weights: they keep the lips apart, since they spread along the skin only."""
    count = topology.COUNT
    system = (laplacian(vertices, skin) + sparse.eye_array(len(vertices)) * 0.02).tocsc()
    weights = np.vstack([np.eye(count), spsolve(system[count:, count:], -system[count:, :count].toarray())])
    nearest = np.argsort(-weights, axis=1)[:, :6]
    kept = np.take_along_axis(weights, nearest, 1)
    return nearest.astype(np.int16), (kept * (weights.sum(1) / (kept.sum(1) + 1e-12))[:, None]).astype(np.float32)


def build_template(heads: Heads) -> tuple[Template, sparse.csr_array]:
    """The template, and the matrix that resamples anything on the scans' vertices onto it."""
    posed = heads.posed("jawOpen", _PARTED_JAW)
    marks = locate_landmarks(heads, posed)
    flat = _unwrap(posed, heads.triangles, marks)
    on_surface = heads.nearest(posed, marks)
    seeds, marks_flat = sparse.vstack([on_surface, _rims() @ on_surface]), on_surface @ flat
    between = heads.nearest(posed, _fill_in(heads, posed, flat, seeds @ posed, marks_flat))
    resample = sparse.vstack([seeds, between]).tocsr()
    points, places = resample @ posed, resample @ flat
    on_rim = np.any([_inside(marks_flat[loop], places) > -0.01 for loop in OPENINGS], axis=0)
    used, triangles = np.unique(triangulate(places, points, on_rim), return_inverse=True)
    resample, points, places, triangles = resample[used], points[used], places[used], triangles.astype(np.int32)
    assert used[topology.COUNT - 1] == topology.COUNT - 1, "every landmark must be a vertex"
    is_cap = np.any([_inside(marks_flat[loop], places[triangles].mean(1)) > -1e-3 for loop in OPENINGS], axis=0)
    template = Template(
        triangles,
        np.flatnonzero(is_cap).astype(np.int32),
        (0.5 + places * (1, -1) / ATLAS_MILLIMETRES).astype(np.float32),
        KDTree(points).query(points * _FLIP)[1].astype(np.int32),
        (ramp(_inside(marks_flat[topology.OVAL], places), -4, 6) * ~on_ears(points)).astype(np.float32),
        *_followers(points, triangles[~is_cap]),
    )
    return template, resample
