"""Bringing each of a user's scans and photos onto the template."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats
from facetide.bundle import Model
from facetide.errors import NoFaceError
from facetide.estimation.physique import estimate_from_shape
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.geometry.fields import blur
from facetide.geometry.raster import sample
from facetide.io.images.photo import read_photo
from facetide.io.images.points import read_points
from facetide.io.meshes.points import read_scan_points
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.recognition import is_scan
from facetide.landmarks.corrections import landmarks_from_points
from facetide.landmarks.refinement import refine
from facetide.landmarks.search import find_faces
from facetide.model.morphable import MorphableModel
from facetide.registration.conform import without_nostrils
from facetide.registration.register import register
from facetide.registration.views import PIXELS_PER_MILLIMETRE, fit_view, render_view
from facetide.segmentation.mattes import segment
from facetide.training.own.table import FaceFiles

REVISION = 3
"""Raise it when a file would now give another face, so that caches are not reused."""
_PASSING_MOVEMENTS = "mouthSmile", "jawOpen", "eyeBlink"
"""What a sitter may do for a moment. Whatever else a scan's fit calls expression may be the shape of the face."""


@dataclass(frozen=True)
class NeutralFace:
    """One neutral face."""

    shape: Floats
    missed_shape: Floats
    """(V, 3) what the shape coefficients do not explain; 0 for a photo, which cannot tell."""
    albedo: Floats
    missed_albedo: Floats
    has_colour: bool
    is_photo: bool
    log_size: float
    """NaN where the unit is unknown."""
    male: float
    """As estimated."""


def _missed_albedo(model: MorphableModel, fit: PhotoFit) -> Floats:
    texture = fit.face.texture
    texels = model.template.texels(len(texture.logs))
    weights = sample(texture.seen * texture.skin, texels) * model.template.face
    return (sample(blur(texture.logs, 1.0), texels) - fit.face.modelled_albedo(model)) * weights[:, None]


def _lasting(model: MorphableModel, expression: Floats) -> Floats:
    """The (V, 3) offsets of an expression without its passing movements."""
    modes = model.geometry.modes[..., model.shape_size :].reshape(-1, model.expression_size)
    passing = modes @ model.named_expressions[[n.startswith(_PASSING_MOVEMENTS) for n in model.expression_names]].T
    offsets = modes @ expression
    return (offsets - passing @ np.linalg.lstsq(passing, offsets)[0]).reshape(-1, 3)


def _of_scan(source: FaceFiles, trained: Model) -> NeutralFace:
    model, scan = trained.morphable, read_scan(source.path, source.intrinsics)
    registration = register(model, [scan], None if source.points is None else read_scan_points(source.points))
    fit = fit_view(model, registration, render_view(registration.scans[0], PIXELS_PER_MILLIMETRE))
    face, size = fit.face, registration.size
    # Beyond the face a scan shows hair and collars.
    fine = registration.vertices - without_nostrils(model, model.geometry(registration.coefficients))
    missed = fine * model.template.face[:, None] + _lasting(model, face.expression)
    male = estimate_from_shape(trained.aging.trend, face.shape, size).male
    if scan.has_colour:
        male = trained.estimator.estimate(fit.pixels, fit.landmarks).male
    albedo = face.albedo, _missed_albedo(model, fit)
    return NeutralFace(
        face.shape, missed.astype(np.float32), *albedo, scan.has_colour, False, np.log(size or np.nan), male
    )


def _of_photo(source: FaceFiles, trained: Model) -> NeutralFace:
    model, pixels = trained.morphable, read_photo(source.path).pixels
    faces = [landmarks_from_points(pixels, read_points(source.points))] if source.points else find_faces(pixels)
    if not faces:
        raise NoFaceError(f"{source.path}: no face was found. Crop closer to it, or add a points column.")
    landmarks = max(faces, key=lambda face: face.size)
    mattes = segment(pixels, landmarks, faces)
    fit = fit_photo(model, pixels, refine(pixels, landmarks, mattes), mattes)
    face, male = fit.face, trained.estimator.estimate(pixels, landmarks).male
    return NeutralFace(face.shape, 0 * face.fine, face.albedo, _missed_albedo(model, fit), True, True, np.nan, male)


def neutral_face(source: FaceFiles, trained: Model) -> NeutralFace | str:
    """The face, or that there is no face. Other errors may pass, so they are not results to be cached."""
    try:
        return (_of_scan if is_scan(source.path, source.intrinsics) else _of_photo)(source, trained)
    except NoFaceError as error:
        return str(error)
