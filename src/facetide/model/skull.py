"""The whole head, for showing it from the side: the template with the back of the skull and neck closed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import ramp
from facetide.model.morphable import MorphableModel
from facetide.model.template import Template

_RINGS = 10
_HEIGHTS = -142, -115, -99, -57, -31, 11, 61, 107, 125, 140
_DEPTHS = 0, 0.68, 1.0, 0.6, 0.57, 0.71, 0.73, 0.67, 0.58, 0.25
"""Heights on the template in millimetres, and how far the scanned adults' heads reach behind its edge there, as a
share of their half width."""
_NAPE = 60.0
"""Millimetres by which hair grows lower on the back of the head than above the ears."""
_SMOOTHING = (0.55, -0.58) * 6
"""Taubin's steps, which even out a surface without shrinking it."""


@dataclass(frozen=True)
class WholeHead:
    """A closed mesh. It starts with the template's vertices and triangles."""

    vertices: Floats
    triangles: Indices
    uv: Floats
    """The back has no room in the atlas, and continues the colours of the edge."""


@lru_cache(2)
def _edge(template: Template) -> Indices:
    """The vertices round the template's open back, in order."""
    starts, ends = template.triangles.ravel().tolist(), np.roll(template.triangles, -1, 1).ravel().tolist()
    edges = set(zip(starts, ends, strict=True))
    following = {start: end for start, end in edges if (end, start) not in edges}
    loop = [min(following, key=lambda vertex: template.uv[vertex, 1])]
    while len(loop) < len(following) and following[loop[-1]] != loop[0]:
        loop.append(following[loop[-1]])
    return np.array(loop)


def _smoothed(vertices: Floats, triangles: Indices, shares: Floats) -> Floats:
    starts, ends = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    counts = np.maximum(np.bincount(starts, minlength=len(vertices)), 1)[:, None]
    for step in _SMOOTHING:
        around = np.column_stack([np.bincount(starts, axis[ends], len(vertices)) for axis in vertices.T]) / counts
        vertices = vertices + step * shares[:, None] * (around - vertices)
    return vertices


def _back_uv(model: MorphableModel, edge: Indices, angles: Floats) -> Floats:
    """(rings, E, 2): farther back, the colour comes from higher up the same side."""
    x, y, _ = model.geometry.mean[edge].T
    wanted = y + _NAPE * ramp(y, -_NAPE - 20, -_NAPE) * np.sin(angles[..., 0])
    sources = (np.abs(wanted[..., None] - y) + 1e3 * (x[:, None] * x < 0)).argmin(2)
    return 0.5 + 0.98 * (model.template.uv[edge[sources]] - 0.5)


def whole_head(model: MorphableModel, vertices: Floats) -> WholeHead:
    """The head with these vertices, closed, and with its ears smoothed, since the template samples them coarsely.

    Each point of the edge sweeps back to the midline along a quarter of an ellipse, so the back grows with the head.
    """
    template, count, edge = model.template, len(vertices), _edge(model.template)
    rest, angles = model.geometry.mean[edge], np.linspace(0, np.pi / 2, _RINGS + 1)[1:, None, None]
    twins = np.linalg.norm(rest[:, None] * (-1, 1, 1) - rest, axis=2).argmin(1)
    rim = np.mean([np.roll(vertices[edge], shift, 0) for shift in range(-2, 3)], 0)
    middle = (rim + rim[twins]) / 2
    backward = np.outer(np.linalg.norm(rim - middle, axis=1) * np.interp(rest[:, 1], _HEIGHTS, _DEPTHS), (0, 0, -1))
    rings = middle + (rim - middle) * np.cos(angles) + backward * np.sin(angles)
    rings[-1] = (rings[-1] + rings[-1, twins]) / 2
    numbers = np.vstack([edge, count + np.arange(_RINGS * len(edge)).reshape(_RINGS, -1)])
    (near, far), (next_near, next_far) = ((at[:-1], at[1:]) for at in (numbers, np.roll(numbers, -1, 1)))
    back = np.stack([next_near, near, far, next_near, far, next_far], -1).reshape(-1, 3)
    triangles, uv = np.vstack([template.triangles, back]), np.vstack([template.uv, *_back_uv(model, edge, angles)])
    loose = np.zeros(len(uv))
    loose[:count] = model.on_ears * ramp(template.near_weights.sum(1), 0.9, 0.5)
    loose[numbers[:4]] = 1
    closed = _smoothed(np.vstack([vertices, *rings]), triangles, loose)
    return WholeHead(closed.astype(np.float32), triangles.astype(np.int32), uv.astype(np.float32))
