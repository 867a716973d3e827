"""Measuring how the refined landmarks err, on rendered heads whose true shape is known."""

from collections.abc import Sequence

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.landmarks import misses
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import per_channel, resize
from facetide.geometry.frames import Window
from facetide.landmarks import topology
from facetide.landmarks.detector import MESH_SIZE
from facetide.landmarks.mesh import locate
from facetide.landmarks.refinement import refine
from facetide.model.colour import from_log
from facetide.model.morphable import LandmarkErrors, MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.rendering.model import draw_head
from facetide.segmentation.mattes import segment
from facetide.training.corpus import Fitted

_MODES = 30
_SIZE = 288
_BLENDED = 6
"""Textures in each render: enough to cover each other's gaps, few enough to look like somebody."""


def blended_albedo(fits: Sequence[Fitted]) -> Floats:
    """The mean atlas of some fits, relative to the skin tone, which it returns to where none saw skin."""
    logs = [fit.logs() for fit in fits]
    weights = [per_channel(resize(fit.weight, logs[0].shape) / np.float32(255), logs[0]) for fit in fits]
    return np.multiply(weights, logs).sum(0) / (np.sum(weights, 0) + np.float32(0.3))


def _random_portrait(
    model: MorphableModel, fits: Sequence[Fitted], random: np.random.Generator
) -> tuple[Pixels, Floats, Scene]:
    chosen = [fits[index] for index in random.choice(len(fits), _BLENDED)]
    coefficients = np.concatenate([random.normal(size=model.shape_size), chosen[0].coefficients[model.shape_size :]])
    pose = rotation(random.uniform(-50, 50), random.normal(-6, 10))
    scene = Scene(pose, np.full(2, _SIZE / 2), 1.0, 1 / random.uniform(600, 2500), chosen[0].scene.light)
    vertices, box = model.geometry(coefficients), Box(0, 0, _SIZE, _SIZE, (_SIZE, _SIZE))
    view = View.of(model.template, vertices, scene)
    logs, covered = draw_head(model.template, view, blended_albedo(chosen) + chosen[0].tone, box)
    picture = np.where(covered[..., None] > 0, from_log(logs), random.uniform(30, 230) + random.normal(0, 15, 3))
    return cv2.GaussianBlur(picture, (0, 0), 0.5).clip(0, 255).astype(np.uint8), vertices[: topology.COUNT], scene


def measure_landmark_errors(model: MorphableModel, fits: Sequence[Fitted], count: int) -> LandmarkErrors:
    """The errors' regression on pose, and the principal components of what is left, from `count` renders."""
    random = np.random.default_rng(0)
    terms, errors = [], []
    for _ in range(count):
        pixels, vertices, scene = _random_portrait(model, fits, random)
        found = locate(pixels, Window(scene.project(vertices)[:, :2].mean(0), 250, 0, MESH_SIZE))
        if found.presence > 0:
            found = refine(pixels, found, segment(pixels, found))
            terms.append(LandmarkErrors.pose_terms(scene))
            errors.append(misses(model, found.points, vertices, scene).ravel())
    design, observed = np.array(terms), np.array(errors)
    bias = np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ observed)
    _, spread, modes = np.linalg.svd(observed - design @ bias, full_matrices=False)
    bias[0].reshape(-1, 3)[:, :2] = 0  # seen from the front, the landmarks say where their vertices are
    modes = modes[:_MODES] * spread[:_MODES, None] / np.sqrt(len(observed))
    return LandmarkErrors(
        *(np.ascontiguousarray(rows.T, np.float32).reshape(topology.COUNT, 3, -1) for rows in (bias, modes))
    )
