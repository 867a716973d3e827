"""Fitting the model to a face in a photo."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.landmarks import fit_landmarks, trust
from facetide.fitting.pixels import Evidence, fit_appearance, fit_pixels
from facetide.fitting.solver import Solution
from facetide.fitting.texture import View, lift
from facetide.geometry.frames import Cuttable, Pyramid
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.scene import POSE_SIZE, Scene
from facetide.segmentation.mattes import Mattes

TEXTURE_SIZE = 256
"""Enough to read a face by. Whatever draws the texture itself lifts a larger one."""
_EXACT = topology.RIGHT_EYE + topology.LEFT_EYE + topology.INNER_LIPS
"""Landmarks on sharp edges, which the network finds more exactly than the bases can follow."""


@dataclass(frozen=True)
class PhotoFit:
    pixels: Pixels
    landmarks: Landmarks
    mattes: Mattes
    face: Face
    scene: Scene
    view: View
    shape_precision: Floats
    """The inverse covariance of the shape coefficients: how much this photo says of each."""

    def with_texture(self, model: MorphableModel, size: int) -> Face:
        return replace(self.face, texture=lift(model.template, self.pixels, self.mattes, self.view, size))


def fine_shape(model: MorphableModel, points: Floats, solution: Solution) -> Floats:
    """Offsets, across the line of sight, that put the lids and lips exactly on their landmarks."""
    scene = solution.scene
    misses = (points - scene.project(model.landmark_geometry(solution.coefficients))) * (1, -1, 0) / scene.scale
    weights = np.zeros(topology.COUNT)
    weights[_EXACT] = trust(model, scene)[_EXACT]
    return model.template.spread((misses * weights[:, None] @ scene.rotation).astype(np.float32))


def fit_photo(
    model: MorphableModel, pixels: Cuttable, landmarks: Landmarks, mattes: Mattes, *, pixel_term: bool = True
) -> PhotoFit:
    """Analysis by synthesis: geometry from the landmarks and then the pixels, then light, albedo and texture."""
    solution = fit_landmarks(model, landmarks.points)
    places = solution.scene.project(model.sample_geometry(solution.coefficients))[:, :2]
    usable = sample(mattes.bare, mattes.window.from_photo(places))
    evidence = Evidence.of(pixels, landmarks, usable)
    if pixel_term:
        solution = fit_pixels(model, evidence, landmarks.points, solution)
    fine = fine_shape(model, landmarks.points, solution)
    return fit_colours(model, pixels, landmarks, mattes, evidence, solution, fine, _shape_precision(model, solution))


def fit_colours(
    model: MorphableModel,
    pixels: Cuttable,
    landmarks: Landmarks,
    mattes: Mattes,
    evidence: Evidence,
    solution: Solution,
    fine: Floats,
    precision: Floats,
) -> PhotoFit:
    """The light, albedo and texture of a face whose geometry is solved."""
    appearance = fit_appearance(model, evidence, solution)
    scene = replace(solution.scene, light=appearance.light)
    view = View.of(model.template, model.geometry(solution.coefficients) + fine, scene)
    shape, expression = np.split(solution.coefficients, [model.shape_size])
    texture = lift(model.template, pixels, mattes, view, TEXTURE_SIZE)
    face = Face(shape, expression, appearance.albedo, appearance.tone, fine, texture, appearance.colourfulness)
    return PhotoFit(Pyramid.of(pixels).halved(0), landmarks, mattes, face, scene, view, precision)


def _shape_precision(model: MorphableModel, solution: Solution) -> Floats:
    shape = slice(POSE_SIZE, POSE_SIZE + model.shape_size)
    return np.linalg.inv(np.linalg.inv(solution.precision)[shape, shape])
