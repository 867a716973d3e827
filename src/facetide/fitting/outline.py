"""The outline term: the silhouettes of the ears and the neck, which lie beyond the landmarks."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.fitting.solver import Quadratic, Solution, cauchy
from facetide.geometry.fields import ramp
from facetide.geometry.surface import unit
from facetide.landmarks import marks
from facetide.landmarks.marks import Marks
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene

_MARKS = marks.EARS + marks.NECK
_BEFORE = [109, 115, 116, 117, 118, 121, 122, 123, 124, 114]
_AFTER = [116, 117, 118, 119, 111, 112, 120, 121, 122, 123]
"""Each ear mark's neighbours, anticlockwise round the head in the picture."""


@dataclass(frozen=True)
class _Outline:
    """Lengths are in millimetres."""

    probe_radius: float = 12.0
    """Of the curve that is brought up to the head from outside, to find the vertex that a mark shows."""
    slack: float = 1.0
    """The error that is added to a mark's own, since its vertex is only near it."""
    outlier: float = 8.0
    unseen: tuple[float, float] = 4.8, 2.4
    """Deviations between which a mark goes from a guess, as under hair, to a measurement."""
    turned: tuple[float, float] = 24.0, 12.0
    """Degrees of yaw within which the refiner's search reaches an ear."""
    reach: float = 16.0
    """Over which the skin follows a mark."""


_OUTLINE = _Outline()


@dataclass(frozen=True)
class _Contacts:
    """Where the head's silhouette comes nearest to each mark."""

    vertices: Indices
    outward: Floats
    """(N, 2) unit vectors in the picture."""
    gaps: Floats
    """Millimetres from the silhouette out to the mark."""
    belief: Floats
    """From 0 for a mark that is only a guess, to 1."""


def _contacts(model: MorphableModel, found: Marks, places: Floats, scene: Scene) -> _Contacts:
    """`places` are those of the model's `outline` vertices."""
    points, deviations, rightward = found.points[_MARKS], found.deviations[_MARKS], scene.unroll[0, :2]
    along = unit(found.points[_AFTER] - found.points[_BEFORE])
    outward = np.vstack([along[:, ::-1] * (-1, 1), -rightward, rightward])
    image = scene.project(places)[:, :2]
    out, aside = (
        (axes @ image.T - (axes * points).sum(1)[:, None]) / scene.scale
        for axes in (outward, outward[:, ::-1] * (1, -1))
    )
    eligible = model.on_ears[model.outline] == np.isin(_MARKS, marks.EARS)[:, None]
    nearest = np.where(eligible, out - aside**2 / (2 * _OUTLINE.probe_radius), -np.inf).argmax(1)
    gaps = -out[np.arange(len(nearest)), nearest]
    belief = ramp(deviations, *_OUTLINE.unseen) * ramp(abs(scene.yaw_and_pitch[0]), *_OUTLINE.turned)
    belief = np.where(deviations == 0, 1, belief * cauchy(gaps, _OUTLINE.outlier))
    return _Contacts(model.outline[nearest], outward, gaps, belief)


def outline_term(model: MorphableModel, found: Marks, solution: Solution) -> Quadratic:
    """`sum_m w_m (outward_m . (project(vertex_m) - mark_m))^2`, for the vertices on the silhouette."""
    scene = solution.scene
    contacts = _contacts(model, found, model.outline_geometry(solution.coefficients), scene)
    basis = model.geometry.at(contacts.vertices)
    by_vertex, by_pose = scene.derivatives(basis(solution.coefficients))
    jacobian = contacts.outward[:, None] @ np.concatenate([by_pose, by_vertex @ basis.modes], 2)[:, :2] / scene.scale
    roots = np.sqrt(contacts.belief) / np.hypot(found.deviations[_MARKS], _OUTLINE.slack)
    return Quadratic.of(jacobian[:, 0] * roots[:, None], contacts.gaps * roots)


def outline_offsets(model: MorphableModel, found: Marks, vertices: Floats, scene: Scene) -> Floats:
    """(V, 3) smooth moves that take the ears and the neck the rest of the way, and leave the landmarks in place."""
    contacts = _contacts(model, found, vertices[model.outline], scene)
    ends, free = vertices[contacts.vertices], (1 - model.template.near_weights.sum(1)).clip(0)
    squares = (vertices**2).sum(1)[:, None] - 2 * vertices @ ends.T + (ends**2).sum(1)
    bumps = free[:, None] / (1 + squares / _OUTLINE.reach**2) ** 2
    nearer = 1 - scene.nearness * scene.turned(ends)[:, 2:]
    moves = np.pad(contacts.outward * (1, -1), ((0, 0), (0, 1))) @ scene.rotation
    effects = bumps[contacts.vertices] * (moves @ moves.T) / nearer
    doubts = (found.deviations[_MARKS] / _OUTLINE.unseen[1]) ** 2 / (contacts.belief + 1e-6) + 0.02
    return (bumps * np.linalg.solve(effects + np.diag(doubts), contacts.gaps) @ moves).astype(np.float32)
