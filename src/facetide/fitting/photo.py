"""Fitting the model to a face in a photo."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.landmarks import fit_landmarks, trust
from facetide.fitting.outline import outline_offsets
from facetide.fitting.pixels import Evidence, fit_appearance
from facetide.fitting.solver import Solution
from facetide.fitting.texture import View, lift
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Cuttable, Pyramid, similarity
from facetide.geometry.raster import sample
from facetide.landmarks import marks, topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.face import Face
from facetide.model.morphable import MorphableModel
from facetide.model.scene import POSE_SIZE, Scene
from facetide.segmentation.mattes import Mattes

TEXTURE_SIZE = 256
"""Enough to read a face by. Whatever draws the texture itself lifts a larger one."""
SCANNED = 1e6
"""The precision of a shape that was measured in 3D."""
_CROWN = 85.0, 120.0
"""Heights on the template, in millimetres, between which the landmarks lose all hold on the skull."""
AHEAD = np.array([0, 0, 1], np.float32)
_GRAZING = 0.35
"""The cosine between normal and view below which skin forms an outline, and has to move with its landmark."""
_EDGES = topology.RIGHT_EYE + topology.LEFT_EYE + topology.RIGHT_BROW + topology.LEFT_BROW
_EDGES += topology.INNER_LIPS + topology.OUTER_LIPS
"""Landmarks that stay on their own piece of skin as the head turns. The others slide over it."""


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

    @property
    def is_scanned(self) -> bool:
        """Whether the shape was measured in 3D."""
        return bool(self.shape_precision[0, 0] >= SCANNED)

    def face_among(self, model: MorphableModel, usual: Floats, head: Floats) -> Face:
        """The face, with what the photo cannot show taken from the person's peers.

        `usual` is the mean of their shapes as fitted, and `head` their true mean head, for depth and the crown.
        """
        if self.is_scanned:
            return self.face
        fitted = model.geometry(usual)
        unseen = np.maximum(AHEAD, ramp(fitted[:, 1:2], *_CROWN))
        truer = (similarity(head, fitted, model.template.face)(head) - fitted) * unseen
        shape = self.face.shape + np.linalg.solve(self.shape_precision, usual)
        return replace(self.face, shape=shape, fine=(self.face.fine + truer).astype(np.float32))

    def with_texture(self, model: MorphableModel, size: int) -> Face:
        return replace(self.face, texture=lift(model.template, self.pixels, self.mattes, self.view, size))


def along_skin(model: MorphableModel, offsets: Floats, rays: Floats = AHEAD) -> Floats:
    """The landmarks' offsets, with as much added along the rays of sight as keeps them from denting the skin."""
    facing, denting = ((model.landmark_normals * vectors).sum(-1, keepdims=True) for vectors in (rays, offsets))
    return (offsets - rays * denting * facing / (facing**2 + _GRAZING**2)).astype(np.float32)


def landmark_offsets(model: MorphableModel, points: Floats, solution: Solution, *, exact: bool = False) -> Floats:
    """(468, 3) moves that put the landmarks' vertices on these points.

    Unless the points are `exact`, those that have turned away or slid over the skin are allowed for.
    """
    scene, errors = solution.scene, model.landmark_errors
    vertices = model.landmark_geometry(solution.coefficients)
    misses = (points - scene.project(vertices)) / scene.scale
    if not exact:
        slide = errors.bias @ errors.pose_terms(scene) @ scene.unroll
        slide[_EDGES] = 0
        misses = (misses - slide) * trust(model, scene)[:, None]
    rays = AHEAD - scene.nearness * scene.turned(vertices)
    return along_skin(model, misses * rays[:, 2:] * (1, -1, 0) @ scene.rotation, rays @ scene.rotation)


def fine_shape(model: MorphableModel, landmarks: Landmarks, solution: Solution) -> Floats:
    """(V, 3) what the bases miss: offsets that put the head on its landmarks, and on the marks of ears and neck."""
    found = landmarks.marks
    exact = found is not None and not found.deviations[marks.JAW].any()
    fine = model.template.spread(landmark_offsets(model, landmarks.points, solution, exact=exact))
    if found is not None:
        fine += outline_offsets(model, found, model.geometry(solution.coefficients) + fine, solution.scene)
    return fine


def bare_skin(
    model: MorphableModel, pixels: Cuttable, landmarks: Landmarks, mattes: Mattes, solution: Solution
) -> Evidence:
    """The photo's pixels, and how far each of the model's samples falls on bare skin."""
    places = solution.scene.project(model.sample_geometry(solution.coefficients))[:, :2]
    return Evidence.of(pixels, landmarks, sample(mattes.bare, mattes.window.from_photo(places)))


def fit_photo(model: MorphableModel, pixels: Cuttable, landmarks: Landmarks, mattes: Mattes) -> PhotoFit:
    """The head on these landmarks, which are best refined first, and then its light, albedo and texture."""
    solution = fit_landmarks(model, landmarks.points, landmarks.marks)
    evidence = bare_skin(model, pixels, landmarks, mattes, solution)
    fine = fine_shape(model, landmarks, solution)
    return fit_colours(model, pixels, landmarks, mattes, evidence, solution, fine, shape_precision(model, solution))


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


def shape_precision(model: MorphableModel, solution: Solution) -> Floats:
    """The inverse covariance of the shape coefficients, whatever the pose and expression."""
    shape = slice(POSE_SIZE, POSE_SIZE + model.shape_size)
    return np.linalg.inv(np.linalg.inv(solution.precision)[shape, shape])
