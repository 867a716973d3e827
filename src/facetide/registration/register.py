"""Registering one or more scans of a person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import NoFaceError
from facetide.fitting.solver import Quadratic
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.geometry.surface import vertex_normals
from facetide.io.meshes.scan import Scan
from facetide.model.morphable import MorphableModel
from facetide.registration.conform import conform
from facetide.registration.depth import aligned, feature_offsets, fit_depth, probes
from facetide.registration.search import find_face, look
from facetide.registration.surface import Placed, Surface

Marks = tuple[Indices, Floats]
"""Landmark numbers, and where the user put them on the scan."""
_FEWEST_ON_HEAD, _HEAD_VERTICES = 100, 250_000
_HEAD_CENTRE, _HEAD_RADIUS = np.array([0, 0, 20]), 220.0
_MILLIMETRES_IN_UNITS = np.array([1, 10, 25.4, 1000])
_LIKELY_SIZES = 0.62, 1.18
"""Of a real head beside the template, from an infant's to a large man's."""
_LEAST_SHOWN = 0.8
"""The share of the landmarks that must lie on the scan; on half a face the network guesses."""
_MEASURING_ERROR = 1.5
"""Millimetres, with room for neighbouring vertices to err together."""


@dataclass(frozen=True)
class Registration:
    """In the template's space, in which every head has an adult's size."""

    scans: list[Placed]
    coefficients: Floats
    vertices: Floats
    measured: Floats
    """(V,) 1 where a vertex lies on a scan, and 0 where it is the model's guess."""

    @property
    def size(self) -> float | None:
        """Of the head beside the template, if the first scan is in millimetres, centimetres, inches or metres."""
        sizes = _MILLIMETRES_IN_UNITS / self.scans[0].placement.scale
        return next((float(size) for size in sizes if _LIKELY_SIZES[0] < size < _LIKELY_SIZES[1]), None)

    @property
    def millimetres_per_unit(self) -> float:
        """The length of the first scan's unit. If that is unknown, the length that gives the head an adult's size."""
        return (self.size or 1) * self.scans[0].placement.scale

    def distances(self) -> Floats:
        """(V,) millimetres to the nearest scan; at an adult's size if the unit is unknown."""
        nearest = [scan.match(self.vertices, np.zeros_like(self.vertices), 8).distances for scan in self.scans]
        return np.min(nearest, 0) * (self.size or 1)


def _fitted(model: MorphableModel, scan: Scan, marks: Marks | None) -> tuple[Placed, Floats, Floats | float]:
    """The scan in place, its coefficients, and what its colours add to where the vertices lie."""
    mean = model.landmark_geometry.mean
    placement = find_face(model, scan) if marks is None else similarity(marks[1], mean[marks[0]])
    if placement is None:
        raise NoFaceError(f"{scan.name}: no face was found. Crop the scan to the head, or mark it with --points.")
    head = np.linalg.norm(placement(scan.vertices) - _HEAD_CENTRE, axis=1) < _HEAD_RADIUS
    if head.sum() < _FEWEST_ON_HEAD:
        raise NoFaceError(f"{scan.name}: the points do not lie on this scan. Give them in its own coordinates.")
    placed = Placed(Surface.of(scan, head, _HEAD_VERTICES), placement)
    sight = look(model, placed)
    shown = sample(sight.picture.covered.astype(np.float32), sight.landmarks.points[:, :2]).mean()
    if sight.landmarks.presence <= 0 or shown < _LEAST_SHOWN:
        return *fit_depth(model, placed, rough=True), 0
    fitted, coefficients = fit_depth(model, placed, sight)
    return fitted, coefficients, feature_offsets(model, fitted, coefficients, sight, placed) if scan.has_colour else 0


def _aligned(model: MorphableModel, scan: Placed, vertices: Floats, measured: Floats) -> Placed:
    """A further scan in line with those before it; where they do not overlap, with the fit."""
    chosen = probes(model, 3000)
    normals = vertex_normals(vertices, model.template.triangles)
    return aligned(scan, vertices[chosen], normals[chosen], measured[chosen] + 0.02, (4, 3, 2, 1, 1, 0.7))


def _explained(model: MorphableModel, vertices: Floats, measured: Floats) -> Floats:
    """The most probable coefficients of measured vertices."""
    roots = np.repeat(np.sqrt(measured * (model.template.face + 0.1)), 3).astype(np.float32) / _MEASURING_ERROR
    modes = model.geometry.modes.reshape(len(roots), -1) * roots[:, None]
    return Quadratic.of(modes, (vertices - model.geometry.mean).ravel() * roots).best(np.ones(modes.shape[1]))


def register(model: MorphableModel, scans: Sequence[Scan], marks: Marks | None = None) -> Registration:
    """Step 6 of Scherbaum et al.: fit each scan, take what was measured, and keep the fit in the holes.

    `marks` are on the first scan.
    """
    first, coefficients, fine = _fitted(model, scans[0], marks)
    placed = [first]
    vertices, measured = conform(model, model.geometry(coefficients) + fine, placed)
    for scan in scans[1:]:
        placed.append(_aligned(model, _fitted(model, scan, None)[0], vertices, measured))
        coefficients = _explained(model, *conform(model, model.geometry(coefficients) + fine, placed))
        vertices, measured = conform(model, model.geometry(coefficients) + fine, placed)
    return Registration(placed, coefficients, vertices.astype(np.float32), measured.astype(np.float32))
