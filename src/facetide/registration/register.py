"""Registering one or more scans of a person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.cores import both
from facetide.errors import NoFaceError
from facetide.fitting.solver import Quadratic
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.geometry.surface import vertex_normals
from facetide.io.meshes.scan import Scan
from facetide.landmarks.refinement import refine
from facetide.model.morphable import MorphableModel
from facetide.registration.conform import conform
from facetide.registration.depth import aligned, feature_offsets, fit_depth, sample_vertices
from facetide.registration.search import detect_landmarks, find_face
from facetide.registration.surface import PlacedSurface, Surface
from facetide.segmentation.mattes import segment

Marks = tuple[Indices, Floats]
"""Landmark numbers, and where the user put them on the scan."""
_HEAD_CENTRE, _HEAD_RADIUS = np.array([0, 0, 20]), 220.0
"""Millimetres: the ball of the template's space to which a scan is cropped."""
_MILLIMETRES_IN_UNITS = np.array([1, 10, 25.4, 1000])
_LIKELY_SIZES = 0.62, 1.18
"""Of a real head beside the template, from an infant's to a large man's."""


@dataclass(frozen=True)
class _Settings:
    """How much of a scan is used, and how several are merged."""

    fewest_vertices: int = 100
    most_vertices: int = 250_000
    """Of a cropped scan. It is thinned if it has more."""
    least_shown: float = 0.8
    """The share of the landmarks that must lie on the scan; on half a face the network guesses."""
    merge_samples: int = 3000
    merge_scales: tuple[float, ...] = (4, 3, 2, 1, 1, 0.7)
    """Millimetres at which a distance counts half, in each step of aligning a further scan."""
    unmeasured_weight: float = 0.02
    off_face_weight: float = 0.1
    """These are added to the weights of all vertices, beside 1 for a measured one and 1 for one on the face."""
    measuring_error: float = 1.5
    """Millimetres, with room for neighbouring vertices to err together."""


_SETTINGS = _Settings()


@dataclass(frozen=True)
class Registration:
    """The template fitted to scans. All lie in the template's space, in which every head has an adult's size."""

    scans: list[PlacedSurface]
    coefficients: Floats
    """Of the model's nearest head, in standard deviations."""
    vertices: Floats
    """(V, 3) the template's vertices on the scans."""
    measured: Floats
    """(V,) 1 where a vertex lies on a scan, and 0 where it is the model's guess."""

    @property
    def size(self) -> float | None:
        """The head's size as a share of the template's, if the first scan is in mm, cm, inches or metres."""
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


def place(model: MorphableModel, scan: Scan, marks: Marks | None) -> tuple[PlacedSurface, Floats, Floats | float]:
    """The scan in line with the model's nearest head, that head's coefficients, and what its colours add to it."""
    mean = model.landmark_geometry.mean
    placement = find_face(model, scan) if marks is None else similarity(marks[1], mean[marks[0]])
    if placement is None:
        raise NoFaceError(
            f"{scan.name}: no face was found. Crop the scan to the head.", by_option="mark it with --points"
        )
    head = np.linalg.norm(placement(scan.vertices) - _HEAD_CENTRE, axis=1) < _HEAD_RADIUS
    if head.sum() < _SETTINGS.fewest_vertices:
        raise NoFaceError(f"{scan.name}: the points do not lie on this scan. Give them in its own coordinates.")
    placed = PlacedSurface(Surface.of(scan, head, _SETTINGS.most_vertices), placement)
    view, _ = both(lambda: detect_landmarks(model, placed), lambda: placed.surface.closest)
    shown = sample(view.render.covered.astype(np.float32), view.landmarks.points[:, :2]).mean()
    if view.landmarks.presence <= 0 or shown < _SETTINGS.least_shown:
        return *fit_depth(model, placed, rough=True), 0
    if scan.has_colour:
        pixels, found = view.render.pixels, view.landmarks
        view = replace(view, landmarks=refine(pixels, found, segment(pixels, found)))
    fitted, coefficients = fit_depth(model, placed, view)
    offsets = feature_offsets(model, fitted, coefficients, view, placed) if scan.has_colour else 0
    return fitted, coefficients, offsets


def _aligned(model: MorphableModel, scan: PlacedSurface, vertices: Floats, measured: Floats) -> PlacedSurface:
    """A further scan in line with those before it; where they do not overlap, with the fit."""
    chosen = sample_vertices(model, _SETTINGS.merge_samples)
    normals = vertex_normals(vertices, model.template.triangles)
    weights = measured[chosen] + _SETTINGS.unmeasured_weight
    return aligned(scan, vertices[chosen], normals[chosen], weights, _SETTINGS.merge_scales)


def _coefficients(model: MorphableModel, vertices: Floats, measured: Floats) -> Floats:
    """The most probable coefficients of measured vertices."""
    weights = measured * (model.template.face + _SETTINGS.off_face_weight)
    roots = np.repeat(np.sqrt(weights), 3).astype(np.float32) / _SETTINGS.measuring_error
    modes = model.geometry.modes.reshape(len(roots), -1) * roots[:, None]
    return Quadratic.of(modes, (vertices - model.geometry.mean).ravel() * roots).best(np.ones(modes.shape[1]))


def register(model: MorphableModel, scans: Sequence[Scan], marks: Marks | None = None) -> Registration:
    """Register scans of one person: fit each, take what was measured, and keep the fit in the holes.

    This is step 6 of Scherbaum et al. `marks` are on the first scan.
    """
    first, coefficients, fine = place(model, scans[0], marks)
    placed = [first]
    vertices, measured = conform(model, model.geometry(coefficients) + fine, placed)
    for scan in scans[1:]:
        placed.append(_aligned(model, place(model, scan, None)[0], vertices, measured))
        coefficients = _coefficients(model, *conform(model, model.geometry(coefficients) + fine, placed))
        vertices, measured = conform(model, model.geometry(coefficients) + fine, placed)
    return Registration(placed, coefficients, vertices.astype(np.float32), measured.astype(np.float32))
