"""The mean heads of real children, from 3D photographs, carried onto the template."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from facetide.arrays import Floats, Indices
from facetide.errors import explaining_damage
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.frames import similarity
from facetide.io.files import check_input
from facetide.io.meshes.scan import Scan
from facetide.model.morphable import MorphableModel
from facetide.registration.register import register
from facetide.training.morphable.meshing import laplacian

_STIFFNESS = 1.5
"""Of the membrane that smooths growth, in squared edges of the mesh."""
_FADE = 12.0
"""Edges over which growth dies away where the heads end, at the neck."""


@dataclass(frozen=True)
class ChildHeads:
    """Mean heads that share their triangles."""

    ages: Floats
    vertices: Floats
    """(2, A, V, 3) millimetres, of girls and of boys."""
    triangles: Indices


@dataclass(frozen=True)
class Growth:
    """How girls and boys of each age differ from the mean of the oldest of them."""

    ages: Floats
    offsets: Floats
    """(2, A, V, 3) millimetres on the template, with the face's size held."""
    log_sizes: Floats
    """(2, A)."""


def read_children(path: Path) -> ChildHeads:
    """The heads in a file of `ages`, `sexes`, `vertices` and `triangles`."""
    refusal = "not children's mean heads, or damaged. See docs/training.md for the layout."
    with explaining_damage(path, refusal), np.load(check_input(path)) as arrays:
        ages, sexes, vertices = arrays["ages"], arrays["sexes"].tolist(), arrays["vertices"].astype(float)
        if vertices.shape[:2] + vertices.shape[3:] != (2, len(ages), 3) or (np.diff(ages) <= 0).any():
            raise ValueError("the arrays do not belong together")
        triangles = np.arange(vertices.shape[2])[arrays["triangles"]].reshape(-1, 3)
        return ChildHeads(ages, vertices[[sexes.index("female"), sexes.index("male")]], triangles)


def measure_growth(model: MorphableModel, children: ChildHeads) -> Growth:
    """Register the oldest mean head, and follow each vertex of the template through the younger ones."""
    oldest, template = children.vertices[:, -1].mean(0), model.template
    registration = register(model, [Scan(oldest, children.triangles)])
    placement = registration.scans[0].placement
    places = Closest.of(oldest, children.triangles)(placement.inverse(registration.vertices), 8)
    reference, seen = placement(mixed(oldest, *places)), registration.measured.astype(float)
    stiffness = laplacian(model.geometry.mean, template.triangles) + sparse.eye_array(len(seen)) / _FADE**2
    membrane = splu((_STIFFNESS * stiffness + sparse.diags_array(seen)).tocsc())
    log_sizes, offsets = np.zeros(children.vertices.shape[:2]), []
    for index in np.ndindex(log_sizes.shape):
        head = placement(mixed(children.vertices[index], *places))
        onto = similarity(reference, head, template.face)
        offsets.append(membrane.solve(seen[:, None] * (onto.inverse(head) - reference)))
        log_sizes[index] = np.log(onto.scale)
    return Growth(children.ages, np.reshape(offsets, (*log_sizes.shape, -1, 3)).astype(np.float32), log_sizes)
