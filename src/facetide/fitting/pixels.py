"""Explaining a face's pixels by light and albedo, and the pixel term with which a scan's colours move the head."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.solver import Quadratic, Solution, cauchy
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Cuttable, Window
from facetide.geometry.raster import sample
from facetide.geometry.surface import unit
from facetide.landmarks.mesh import Landmarks
from facetide.model.colour import LUMA, colourfulness, luma, to_log
from facetide.model.morphable import MorphableModel
from facetide.model.scene import LIGHT_SIZE, harmonics, shading_gradient

_BLUR = 0.8
"""Pixels of a crop with about 1.4 mm to the pixel."""
_PIXEL_ERROR = 0.2
"""In log brightness. It is set above the true error, since neighbouring samples err together."""
_OUTLIER = 0.13
"""The difference in log brightness at which a sample counts half: hair, glasses, hands and cast shadows."""
_LIGHT_DEVIATIONS = np.array([10, 0.3, 0.3, 0.3, 0.12, 0.12, 0.12, 0.12, 0.12])
"""Of exposure, and of each harmonic."""
_ALBEDO_MODES = 36
"""Those that the geometry is fitted with; finer ones would explain away a misplaced feature."""


@dataclass(frozen=True)
class Evidence:
    """A photo's face as the pixel term sees it."""

    window: Window
    logs: Floats
    """(H, W, 3) log colour."""
    usable: Floats
    """(N,) how far each sample vertex shows bare skin."""

    @staticmethod
    def of(pixels: Cuttable, landmarks: Landmarks, usable: Floats) -> "Evidence":
        return Evidence(landmarks.window, to_log(landmarks.window.cut(pixels)), usable)


@dataclass(frozen=True)
class Appearance:
    light: Floats
    tone: Floats
    """The log colour of the skin."""
    albedo: Floats
    colourfulness: float


def _normals(model: MorphableModel, solution: Solution) -> Floats:
    return unit(model.sample_normals(solution.coefficients)) @ solution.scene.rotation.T.astype(np.float32)


def _weighted(design: Floats, target: Floats, weights: Floats) -> Quadratic:
    roots = (np.sqrt(weights) / _PIXEL_ERROR).astype(np.float32)
    return Quadratic.of(design * roots[:, None], target * roots)


def _explain(
    model: MorphableModel, normals: Floats, brightness: Floats, weights: Floats, rounds: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Brightness as exposure, light and albedo: the design, its prior, the solution, and the inlier weights."""
    design = np.hstack(
        [np.ones((len(normals), 1), np.float32), harmonics(normals), model.sample_luma[:, :_ALBEDO_MODES]]
    )
    deviations = np.concatenate([_LIGHT_DEVIATIONS, np.ones(design.shape[1] - len(_LIGHT_DEVIATIONS))])
    inliers = weights * cauchy(brightness - np.median(brightness[weights >= np.median(weights)]), 4 * _OUTLIER)
    for _ in range(rounds):
        values = _weighted(design, brightness, inliers).best(deviations)
        inliers = weights * cauchy(brightness - design @ values, _OUTLIER)
    return design, deviations, values, inliers


def pixel_term(model: MorphableModel, evidence: Evidence, solution: Solution, blur: float) -> Quadratic:
    """`sum_n w_n (log photo(project(vertex_n)) - log albedo_n - log shading(normal_n))^2`, over geometry alone."""
    scene, basis, window = solution.scene, model.sample_geometry, evidence.window
    image = cv2.GaussianBlur(luma(evidence.logs), (0, 0), blur)
    slopes = [cv2.Sobel(image, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))]
    vertices, normals = basis(solution.coefficients), _normals(model, solution)
    seen = sample(cv2.merge([image, *slopes]), window.from_photo(scene.project(vertices)[:, :2]))
    brightness = seen[:, 0] - model.sample_albedo.mean @ LUMA
    weights = evidence.usable * ramp(normals[:, 2], 0.15, 0.45)
    design, deviations, values, inliers = _explain(model, normals, brightness, weights, rounds=2)

    slope = (seen[:, None, 1:] @ np.linalg.inv(window.matrix[:, :2])).astype(np.float32)
    by_vertex, by_pose = scene.derivatives(vertices)
    by_normal = (shading_gradient(normals, values[1 : 1 + LIGHT_SIZE]) @ scene.rotation).astype(np.float32)
    by_geometry = by_normal[:, None] @ model.sample_normals.modes - slope @ by_vertex[:, :2] @ basis.modes
    jacobian = np.hstack([-(slope @ by_pose[:, :2])[:, 0], by_geometry[:, 0], design])
    return _weighted(jacobian, brightness, inliers).eliminating(deviations)


def fit_appearance(model: MorphableModel, evidence: Evidence, solution: Solution) -> Appearance:
    """The light, skin tone and albedo of a head that is already in place."""
    places = evidence.window.from_photo(solution.scene.project(model.sample_geometry(solution.coefficients))[:, :2])
    logs = sample(cv2.GaussianBlur(evidence.logs, (0, 0), _BLUR), places)
    normals, albedo = _normals(model, solution), model.sample_albedo
    weights = evidence.usable * ramp(normals[:, 2], 0.15, 0.45) + 1e-3
    *_, values, inliers = _explain(model, normals, (logs - albedo.mean) @ LUMA, weights, rounds=3)
    light = values[1 : 1 + LIGHT_SIZE]
    unlit = logs - albedo.mean - (harmonics(normals) @ light)[:, None]
    tone = inliers @ unlit / inliers.sum()
    # Brightness alone gives the coefficients, so that a grey print of a photo is the same face.
    coefficients = _weighted(model.sample_luma, (unlit - tone) @ LUMA, inliers).best(np.ones(len(albedo)))
    return Appearance(light, tone.astype(np.float32), coefficients, colourfulness(logs[weights >= np.median(weights)]))
