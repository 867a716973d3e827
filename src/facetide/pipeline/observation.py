"""Finding the faces that the user means in a photo, and what is known of each."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from facetide.attributes.aging import Aging
from facetide.attributes.kinship import joint_shape
from facetide.bundle import Model
from facetide.cores import one_blas_thread
from facetide.errors import NoFaceError, UsageError
from facetide.estimation.estimator import Estimate
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.io.images.points import read_points
from facetide.landmarks.corrections import landmarks_from_points
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.search import find_faces
from facetide.notes import tell
from facetide.pipeline.options import OLDEST, YOUNGEST, number_between
from facetide.segmentation.mattes import segment

FaceChoice = int | str | None
"""A face's number from the left, from 1; "all"; or None for the largest."""


@dataclass(frozen=True)
class FaceObservation:
    """One face in one photo."""

    model: Model
    photo: Photo
    landmarks: Landmarks
    everyone: list[Landmarks]
    name: str
    """The photo and, if it has several, the face; for messages."""

    @cached_property
    @one_blas_thread()
    def estimate(self) -> Estimate:
        return self.model.estimator.estimate(self.photo.pyramid, self.landmarks)

    @cached_property
    @one_blas_thread()
    def fit(self) -> PhotoFit:
        mattes = segment(self.photo.pyramid, self.landmarks, self.everyone)
        return fit_photo(self.model.morphable, self.photo.pyramid, self.landmarks, mattes)

    def aging(
        self, age: float | None, male: float | None, seed: int = 0, views: Sequence["FaceObservation"] = ()
    ) -> Aging:
        """The user is told of whatever had to be estimated, from this and any other `views` of the same moment."""
        if age is not None and male is not None:
            return Aging(self.model.morphable, self.model.aging, self.fit.face, age, male, True, seed)
        estimate = mean_estimate([self, *views])
        guesses = []
        if age is None:
            guesses.append(f"age {estimate.age:.0f} (likely {estimate.low:.0f} to {estimate.high:.0f})")
        if male is None:
            male = estimate.male
            guesses.append(f"{'male' if male > 0.5 else 'female'} ({max(male, 1 - male):.0%})")
        start = min(max(estimate.age, YOUNGEST), OLDEST) if age is None else age
        note = "%s: estimated %s. Give what you know, for a truer result."
        tell(note, self.name, " and ".join(guesses), assumed=(self.name, start, male))
        return Aging(self.model.morphable, self.model.aging, self.fit.face, start, male, age is not None, seed)


def mean_estimate(sightings: Sequence[FaceObservation]) -> Estimate:
    return Estimate(*np.mean([astuple(sighting.estimate) for sighting in sightings], 0).tolist())


def face_number(face: FaceChoice) -> int | None:
    if face is None or str(face).strip().lower() == "all":
        return None
    number = number_between(face, 1, 999, "the face's number")
    if not number.is_integer():
        raise UsageError(f"there is no face {face}. Count from the left, starting at 1, or say all.")
    return int(number)


def find(
    model: Model, source: PhotoSource, face: FaceChoice = None, points: AnyPath | None = None
) -> list[FaceObservation]:
    """At least one sighting."""
    number = face_number(face)
    if points is not None and face is not None:
        raise UsageError("a points file already says which face is meant. Leave out the face's number.")
    photo = read_photo(source)
    faces = find_faces(photo.pyramid)
    if points is not None:
        marked = landmarks_from_points(photo.pixels, read_points(points))
        if marked.presence <= 0:
            tell("%s: no face was recognised at the points, so they alone shape it.", photo.name)
        return [FaceObservation(model, photo, marked, faces, photo.name)]
    if not faces:
        raise NoFaceError(f"{photo.name}: no face was found. Crop closer to it, or mark it with --points.")
    if number is not None and number > len(faces):
        raise NoFaceError(f"{photo.name}: there is no face {number}; {len(faces)} found. Count from the left, from 1.")
    names = [f"{photo.name}, face {n}" for n in range(1, len(faces) + 1)] if len(faces) > 1 else [photo.name]
    sightings = [FaceObservation(model, photo, found, faces, name) for found, name in zip(faces, names, strict=True)]
    if face is not None and number is None:
        return sightings
    if number is None:
        number = 1 + max(range(len(faces)), key=lambda index: faces[index].size)
        if len(faces) > 1:
            tell("%s: took the largest of %d faces, number %d from the left.", photo.name, len(faces), number)
    return [sightings[number - 1]]


def pooled(sightings: list[FaceObservation], agings: list[Aging]) -> Aging:
    """The first photo's person, with the shape that all the photos of them agree on."""
    if len(sightings) == 1:
        return agings[0]
    shape = joint_shape(agings, [sighting.fit.shape_precision for sighting in sightings])
    return replace(agings[0], face=replace(agings[0].face, shape=shape))
