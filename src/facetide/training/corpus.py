"""The labelled photos that a model learns from, and what is found in each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.geometry.fields import resize
from facetide.geometry.frames import Pyramid
from facetide.io.images.photo import read_photo
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import refine
from facetide.landmarks.search import find_faces
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene
from facetide.segmentation.mattes import Mattes, segment
from facetide.training.stages import Stages

REVISIONS = {"landmarks": 3, "estimator": 3, "mattes": 5, "fits": 3}
"""Raise one when its stage would now give another result, so that caches are not reused."""
_MATTE_SIZE, WEIGHT_SIZE = 144, 64
_LOG_LEVELS, _LOG_ZERO = 80, 170
"""Textures are cached as JPEG, with this many levels per unit of log albedo and the skin tone at this level."""


@dataclass(frozen=True)
class Example:
    """A row of a training table. Its text identifies it in the cache."""

    path: Path
    stamp: tuple[int, int]
    """The file's size and time of change."""
    age: float
    male: float
    """1, 0, or NaN where unknown."""
    group: str
    source: str
    landmarks: Landmarks = field(default=None, repr=False)  # type: ignore[assignment]
    packed_mattes: Mattes = field(default=None, repr=False)  # type: ignore[assignment]

    def pixels(self) -> Pixels:
        return read_photo(self.path).pixels

    def deviation(self, of: list[int]) -> float:
        """The mean deviation of some marks, in millimetres: how clearly the photo shows them."""
        assert self.landmarks.marks is not None, "the landmarks have been refined"
        return float(self.landmarks.marks.deviations[of].mean())

    def mattes(self) -> Mattes:
        return self.packed_mattes.mapped(lambda matte: matte / np.float32(255), self.packed_mattes.window)

    def fit(self, model: MorphableModel) -> PhotoFit:
        """The model's fit to the photo, with the cached landmarks and mattes."""
        return fit_photo(model, self.pixels(), self.landmarks, self.mattes())


@dataclass(frozen=True)
class Fitted:
    """What the statistics need of one fit, small enough to hold for a whole corpus."""

    coefficients: Floats
    misses: Floats
    """(468, 3) millimetres, on the template's axes, from the bases' head to the landmarks, across the line of sight."""
    scene: Scene
    tone: Floats
    albedo: Floats
    colourfulness: float
    jpeg: np.ndarray
    weight: np.ndarray
    """A coarse uint8 atlas of where bare skin was seen."""

    def logs(self) -> Floats:
        """The atlas of log albedo, relative to the skin tone."""
        return (cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR_RGB) - np.float32(_LOG_ZERO)) / np.float32(_LOG_LEVELS)


def _largest_face(example: Example) -> Landmarks | str:
    photo = Pyramid(example.pixels())
    faces = find_faces(photo, quick=True) or find_faces(photo)  # most training photos show one large, upright face
    return max(faces, key=lambda face: face.size) if faces else f"{example.path}: no face was found."


def _refined(example: Example) -> tuple[Landmarks, Mattes]:
    photo = Pyramid(example.pixels())
    mattes = segment(photo, example.landmarks)
    window = replace(mattes.window, size=_MATTE_SIZE)
    small = mattes.mapped(lambda matte: cv2.convertScaleAbs(resize(matte, (_MATTE_SIZE,) * 2), alpha=255), window)
    return refine(photo, example.landmarks, mattes), small


def survey(examples: Sequence[Example], stages: Stages) -> tuple[list[Example], list[str]]:
    """The examples that show a face, with their landmarks, and why each other one was skipped."""
    faces = stages.attempt("Finding faces", REVISIONS["landmarks"], _largest_face, examples)
    found = [replace(e, landmarks=face) for e, face in zip(examples, faces, strict=True) if not isinstance(face, str)]
    return found, [face for face in faces if isinstance(face, str)]


def with_mattes(examples: Sequence[Example], stages: Stages) -> list[Example]:
    """The examples with their mattes, and with their landmarks refined."""
    found = stages.map("Refining landmarks", (REVISIONS["landmarks"], REVISIONS["mattes"]), _refined, examples)
    return [replace(e, landmarks=face, packed_mattes=mattes) for e, (face, mattes) in zip(examples, found, strict=True)]


def _fitted(example: Example, model: MorphableModel) -> Fitted:
    fit = example.fit(model)
    face, texture = fit.face, fit.face.texture
    coefficients = np.concatenate([face.shape, face.expression])
    levels = np.clip((texture.logs - face.tone) * _LOG_LEVELS + _LOG_ZERO + 0.5, 0, 255).astype(np.uint8)
    return Fitted(
        coefficients,
        (face.fine[: topology.COUNT] @ fit.scene.rotation.T * (1, 1, 0) @ fit.scene.rotation).astype(np.float32),
        fit.scene,
        face.tone,
        face.albedo,
        face.colourfulness,
        cv2.imencode(".jpg", levels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 93])[1],
        cv2.convertScaleAbs(resize(texture.seen * texture.skin, (WEIGHT_SIZE,) * 2), alpha=255),
    )


def fingerprint(model: MorphableModel) -> list[int]:
    """Numbers that tell models apart in the cache."""
    return [round(float(np.abs(basis.modes).sum(dtype=float))) for basis in (model.geometry, model.albedo)]


def fit_all(name: str, examples: Sequence[Example], model: MorphableModel, stages: Stages) -> list[Fitted]:
    """Each example's fit, as the stage `name`."""
    return stages.map(name, (REVISIONS, fingerprint(model)), _fitted, examples, model)
