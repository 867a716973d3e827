"""Finding the faces that the user means in a photo, and what is known of each."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from facetide.attributes.aging import Aging
from facetide.attributes.kinship import joint_shape
from facetide.bundle import Model, load_model
from facetide.cores import both, one_blas_thread, shared_property
from facetide.errors import NoFaceError, UsageError
from facetide.estimation.estimator import Estimate
from facetide.fitting.photo import PhotoFit, fit_photo
from facetide.geometry.box import Box
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import refine
from facetide.landmarks.search import find_faces
from facetide.model.placement import mean_head_on
from facetide.notes import Estimated, LargestFace, Role, tell
from facetide.segmentation.mattes import Mattes, segment
from facetide.settings.ages import OLDEST, YOUNGEST
from facetide.settings.kinds import NumberedFace, number_between
from facetide.settings.record import Settings

if TYPE_CHECKING:  # most verbs need none of these
    from facetide.portrait.frontal import FrontalFace
    from facetide.portrait.host import Host
    from facetide.rendering.photo import PhotoRenderer

FaceChoice = int | str | None
"""A face's number from the left, from 1; "all"; or None for the largest."""
_HEAD_MARGIN = 0.33
"""The room round a head in a strip or a preview, in sizes of the face."""


@dataclass(frozen=True)
class AgeAndSex:
    """What is given or estimated of the person in a photo. It needs no fit."""

    age: float
    male: float
    age_is_known: bool
    seed: int


@dataclass(frozen=True, eq=False)
class FaceObservation:
    """One face in one photo, with its estimate and its fit, which are each worked out when first asked for."""

    model: Model
    photo: Photo
    landmarks: Landmarks
    everyone: list[Landmarks]
    """All the faces in the photo, from the left."""
    name: str
    """The photo and, if it has several, the face; for messages."""

    @shared_property
    @one_blas_thread()
    def estimate(self) -> Estimate:
        """How old and how male the face looks."""
        return self.model.estimator.estimate(self.photo.pyramid, self.landmarks)

    @shared_property
    @one_blas_thread()
    def mattes(self) -> Mattes:
        """Where this person's skin, hair and glasses are."""
        return segment(self.photo.pyramid, self.landmarks, self.everyone)

    @shared_property
    @one_blas_thread()
    def refined(self) -> Landmarks:
        """The landmarks on the edges that the photo shows, with the marks of ears, hairline and neck."""
        return refine(self.photo.pyramid, self.landmarks, self.mattes)

    @shared_property
    @one_blas_thread()
    def fit(self) -> PhotoFit:
        """The morphable model's face, pose and light that match the photo."""
        return fit_photo(self.model.morphable, self.photo.pyramid, self.refined, self.mattes)

    @shared_property
    @one_blas_thread()
    def frontal(self) -> "FrontalFace":
        """The face turned to the front and laid on the portrait's canvas."""
        from facetide.portrait.frontal import frontal_face
        from facetide.portrait.model import bundled

        return frontal_face(bundled().canvas, self.photo.pyramid, self.refined, self.mattes)

    @shared_property
    def host(self) -> "Host":
        """The photo, ready to take another face."""
        from facetide.portrait.host import Host

        return Host.of(self.refined, self.mattes, self.frontal, self.estimate.age, self.estimate.male)

    @shared_property
    def renderer(self) -> "PhotoRenderer":
        """What draws changes into the photo of somebody of whom only the estimate is known."""
        from facetide.rendering.photo import PhotoRenderer

        return PhotoRenderer(self.model.morphable, self.fit, self.estimate.age, self.estimate.male)

    @property
    def quarter_turns(self) -> int:
        """How often the photo must be turned anticlockwise by a right angle to show this face upright."""
        return quarter_turns(self.landmarks)

    def aging(self, age: float | None, male: float | None, *, role: Role = "subject") -> Aging:
        """The person with this face. An age or sex of None is estimated."""
        return self.person(self.age_and_sex(age, male, role=role))

    def age_and_sex_by(self, settings: Settings, views: Sequence["FaceObservation"] = ()) -> AgeAndSex:
        """The age and sex that the settings give or allow."""
        return self.age_and_sex(settings.from_age, settings.male, settings.seed, views, oldest=settings.age_last_seen)

    def age_and_sex(
        self,
        age: float | None,
        male: float | None,
        seed: int = 0,
        views: Sequence["FaceObservation"] = (),
        *,
        oldest: float | None = None,
        role: Role = "subject",
    ) -> AgeAndSex:
        """The age and sex as given. One that is None is estimated, with any `views` of the same moment.

        An estimated age is at most `oldest`, even when it is rounded to whole years.
        """
        if age is not None and male is not None:
            return AgeAndSex(age, male, True, seed)
        estimate, guesses = mean_estimate([self, *views]), []
        start, sex = min(max(estimate.age, YOUNGEST), OLDEST), estimate.male
        if age is None:
            guesses.append(f"age {estimate.age:.0f} (likely {estimate.low:.0f} to {estimate.high:.0f})")
            if oldest is not None and start > (most := min(oldest, int(oldest) + 0.49)):
                start, guesses = most, [f"age {most:.0f} (the most that the dates allow; it looks {estimate.age:.0f})"]
        if male is None:
            guesses.append(f"{'male' if sex > 0.5 else 'female'} ({max(sex, 1 - sex):.0%})")
        text = f"{self.name}: estimated {' and '.join(guesses)}. Give what you know, for a truer result."
        tell(Estimated(text, role, start if age is None else None, sex if male is None else None))
        start, sex = start if age is None else age, sex if male is None else male
        return AgeAndSex(start, sex, age is not None, seed)

    def person(self, known: AgeAndSex) -> Aging:
        """The person of this age and sex, with their fitted face."""
        age, male, age_is_known, seed = astuple(known)
        morphable, trend = self.model.morphable, self.model.aging.trend
        usual, offsets = (trend.at(table, age, male) for table in (trend.shape, trend.offsets))
        face = self.fit.face_among(morphable, usual, morphable.geometry.mean + offsets)
        return Aging(morphable, self.model.aging, face, age, male, age_is_known, seed, self.fit.is_scanned)


FaceFinder = Callable[[PhotoSource], FaceObservation]
"""A function that finds the face in a host, or in another photo of the person or of a relative."""


def quarter_turns(face: Landmarks) -> int:
    """How often a picture must be turned anticlockwise by a right angle to show this face upright."""
    return round(face.window.angle / (np.pi / 2)) % 4


def head_box(faces: Sequence[FaceObservation]) -> Box:
    """The part of their photo that shows these heads."""
    points = np.vstack([mean_head_on(face.model.morphable, face.landmarks.points)[0] for face in faces])
    margin = _HEAD_MARGIN * max(face.landmarks.size for face in faces)
    return Box.around(points, margin, Box.whole(faces[0].photo.pixels))


def mean_estimate(observations: Sequence[FaceObservation]) -> Estimate:
    """The mean of the estimates of several views of one person."""
    return Estimate(*np.mean([astuple(observation.estimate) for observation in observations], 0).tolist())


def face_number(face: FaceChoice) -> int | None:
    """The number of the chosen face, or None for "all" and for the largest."""
    if face is None or str(face).strip().lower() == "all":
        return None
    number = number_between(face, 1, 999, "the face's number")
    if not number.is_integer():
        raise UsageError(f"there is no face {face}. Count from the left, starting at 1, or say all.")
    return int(number)


def _searched(source: PhotoSource) -> tuple[Photo, list[Landmarks]]:
    photo = read_photo(source)
    return photo, find_faces(photo.pyramid)


def find(
    model: Model | AnyPath | None, source: PhotoSource, face: FaceChoice = None, points: AnyPath | None = None
) -> list[FaceObservation]:
    """The faces in a photo that `face` or `points` picks. There is at least one, or NoFaceError is raised.

    A model that is still in its file is read meanwhile.
    """
    number = face_number(face)
    if points is not None and face is not None:
        raise UsageError("a points file already says which face is meant. Leave out the face's number.")
    searched, model = both(partial(_searched, source), partial(load_model, model))
    photo, faces = searched
    if points is not None:
        from facetide.io.images.points import read_points
        from facetide.landmarks.corrections import landmarks_from_points

        marked = landmarks_from_points(photo.pixels, read_points(points))
        if marked.presence <= 0:
            tell("%s: no face was recognised at the points, so they alone shape it.", photo.name)
        return [FaceObservation(model, photo, marked, faces, photo.name)]
    if not faces:
        raise NoFaceError(f"{photo.name}: no face was found. Crop closer to it.", by_option="mark it with --points")
    if number is not None and number > len(faces):
        raise NoFaceError(f"{photo.name}: there is no face {number}; {len(faces)} found. Count from the left, from 1.")
    names = [f"{photo.name}, face {n}" for n in range(1, len(faces) + 1)] if len(faces) > 1 else [photo.name]
    observations = [FaceObservation(model, photo, found, faces, name) for found, name in zip(faces, names, strict=True)]
    if face is not None and number is None:
        return observations
    if number is None:
        number = 1 + max(range(len(faces)), key=lambda index: faces[index].size)
        if len(faces) > 1:
            text = f"{photo.name}: took the largest of {len(faces)} faces, number {number} from the left."
            tell(LargestFace(text, number, len(faces)))
    return [observations[number - 1]]


def added_face(model: Model, source: PhotoSource) -> FaceObservation:
    """The face in a host or a further photo: the one whose number its name gives, or else the largest."""
    try:
        return find(model, source, source.number if isinstance(source, NumberedFace) else None)[0]
    except NoFaceError as error:  # --points marks only the main photo
        raise NoFaceError(error.plain) from error


def pooled(observations: list[FaceObservation], agings: list[Aging]) -> Aging:
    """The first photo's person, with the shape that all the photos of them agree on."""
    if len(observations) == 1:
        return agings[0]
    shape = joint_shape(agings, [observation.fit.shape_precision for observation in observations])
    fine = np.mean([aging.face.fine for aging in agings], 0)
    return replace(agings[0], face=replace(agings[0].face, shape=shape, fine=fine))
