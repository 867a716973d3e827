"""Moving a face along the difference of two faces, or of two groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from facetide.arrays import Floats
from facetide.attributes.prototype import Prototype, difference
from facetide.bundle import Model, load_model
from facetide.cores import both, one_blas_thread
from facetide.errors import UsageError
from facetide.io.files import AnyPath
from facetide.io.images.photo import Photo, PhotoSource
from facetide.io.images.points import read_points
from facetide.landmarks.delineation import Delineation
from facetide.landmarks.mesh import locate
from facetide.model.change import Change
from facetide.pipeline.media import Result
from facetide.pipeline.observation import FaceChoice, FaceObservation, face_number, find
from facetide.pipeline.progression import Picture, Progression, Steps
from facetide.pipeline.request import Difference, Request
from facetide.pipeline.views import in_own_photo, view_of
from facetide.rendering.difference import Transform
from facetide.rendering.frame import Delineated
from facetide.settings.kinds import Amount, number_between, several
from facetide.settings.options import Medium, taking
from facetide.settings.record import MOST_AMOUNT, Settings
from facetide.settings.stimuli import FINISHING
from facetide.stimuli.marked_photos import (
    MarkedPhoto,
    Photos,
    delineated,
    files_of,
    inputs_of,
    marked_photos,
    plain_face,
    points_beside,
)
from facetide.stimuli.stimuli import Stimuli, Stimulus, StimulusOptions, steps_between


@dataclass(frozen=True)
class _DrawnDifference(Difference):
    """A difference that is drawn into finished pictures from its photos and their points, so its Change is none."""

    ends: Sequence[list[Delineated]]


def _ends(away_from: Photos, toward: Photos, detect: bool) -> tuple[list[MarkedPhoto], list[MarkedPhoto]]:
    if not several(away_from) or not several(toward):
        raise UsageError("a difference has two ends. Give both --away-from and --toward.")
    return marked_photos(away_from, detect), marked_photos(toward, detect)


def _delineated_ends(start: list[MarkedPhoto], end: list[MarkedPhoto], model: Model) -> list[list[Delineated]]:
    found = list(delineated(start + end, model))
    return [found[: len(start)], found[len(start) :]]


def _name(start: list[MarkedPhoto], end: list[MarkedPhoto]) -> str:
    return f"difference of {len(start)} and {len(end)} faces"


def _delineated(face: FaceObservation, points: AnyPath | None) -> Delineated:
    if points is None and len(face.everyone) == 1:  # found as the ends are, so that a photo has one set of marks
        face = plain_face(face.model, face.photo) or face
    return Delineated(face.photo, Delineation(face.refined, None if points is None else read_points(points)))


@one_blas_thread()
def difference_of(settings: Settings, medium: Medium) -> Difference:
    """The difference that the settings ask for. One face in its own photo takes it by points, all else as a Change."""
    model, (start, end) = load_model(settings.model), _ends(settings.away_from, settings.toward, settings.detect)
    name, files, morphable = _name(start, end), files_of(start + end), model.morphable
    is_one = settings.face is None or face_number(settings.face) is not None
    if medium == "photo" and is_one and view_of(settings) is in_own_photo and settings.protect is None:
        ends = _delineated_ends(start, end, model)
        return _DrawnDifference(Change.none(len(morphable.geometry.mean)), name, files, ends)
    prototypes = (Prototype.of(morphable, (member.face(model).fit for member in group)) for group in (start, end))
    return Difference(difference(morphable, *prototypes), name, files)


def _carried(subject: Delineated, photo: Photo) -> Delineated:
    """A changed copy of the subject's photo, with the points moved as the landmarks nearest to them have."""
    shape, original = subject.shape, subject.photo
    before, after = (locate(one.pyramid, shape.face.window).points[:, :2] for one in (original, photo))

    def move(points: Floats) -> Floats:
        weights = (np.linalg.norm(points[:, None] - before, axis=2) + shape.scale) ** -4.0
        return points + weights @ (after - before) / weights.sum(1, keepdims=True)

    return Delineated(photo, shape.mapped(move))


def with_difference(result: Result, request: Request) -> Result:
    """The result of a request, with any difference that was not part of its Change drawn into each picture."""
    if not isinstance(request.difference, _DrawnDifference) or not isinstance(result, Progression):
        return result
    settings, subject = request.settings, _delineated(result.observation, request.settings.points)
    transform = Transform(subject, *request.difference.ends)
    amounts = settings.amount * np.array([settings.shape, settings.colour, settings.texture])

    @one_blas_thread()
    def draw(changed: Callable[[], Photo], step: str = "hair") -> Photo:
        parts = np.arange(3) < {"original": 0, "shape": 1, "colour": 2}.get(step, 3)
        photo = changed()
        along = transform if photo is subject.source else replace(transform, subject=_carried(subject, photo))
        return along.at(*(amounts * parts).tolist()).photo

    def steps(picture: Picture) -> Steps:
        return Steps({step: partial(draw, changed, step) for step, changed in picture.steps().draws.items()})

    def moved(picture: Picture) -> Picture:
        return replace(picture, draw=partial(draw, picture.draw), steps=partial(steps, picture))

    return replace(result, pictures=[moved(picture) for picture in result])


def _span(amounts: str | tuple[float, float]) -> tuple[float, float]:
    ends = amounts.split("..") if isinstance(amounts, str) else amounts
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise UsageError(f"{amounts!r} is not a range of amounts. Write it like -0.5..0.5.")
    first, last = (number_between(end, -MOST_AMOUNT, MOST_AMOUNT, "the amount") for end in ends)
    return first, last


@taking(FINISHING)
def continuum(
    photo: PhotoSource,
    *,
    away_from: Photos,
    toward: Photos,
    amounts: str | tuple[float, float] = "-1..1",
    steps: int | str = 11,
    shape: Amount = 1,
    colour: Amount = 1,
    texture: Amount = 1,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    output: AnyPath | None = None,
    **options: Any,
) -> Stimuli:
    """Even steps of `photo + amount * (toward - away_from)`, in the photo's own pose and hair.

    Args:
        photo: The photo to change.
        away_from: The photo, photos or folder where the difference starts.
        toward: Where it ends.
        amounts: The first and last amount, as "-1..1" or a pair.
        steps: How many pictures, with both ends.
        shape: A factor on the change in shape.
        colour: A factor on the change in colour.
        texture: A factor on the change in wrinkles and grain.
        face: Which face, counted from the left, from 1. None takes the largest.
        points: A file of landmarks that pick, find or correct the face.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named by its amount in percent.
    """
    parts = Settings.checked(shape=shape, colour=colour, texture=texture)
    setup = StimulusOptions.checked(**options)
    finish, trained, detect = setup.finish, setup.model, setup.detect
    named = steps_between(*_span(amounts), steps)
    points = points or (None if detect or face is not None else points_beside(photo))
    observation, *others = find(trained, photo, face, points)
    if others:
        raise UsageError(f"{observation.photo.name}: a continuum is of one face. Choose it by its number.")
    start, end = _ends(away_from, toward, detect)
    ends, subject = both(lambda: _delineated_ends(start, end, trained), lambda: _delineated(observation, points))
    transform = Transform(subject, *ends)

    def draw(amount: float) -> Delineated:
        return transform.at(amount * parts.shape, amount * parts.colour, amount * parts.texture)

    pictures = [Stimulus(name, partial(draw, amount), finish) for name, amount in named.items()]
    how = f"Transform in percent along the {_name(start, end)}, shape {parts.shape:g}, colour {parts.colour:g}"
    inputs = [*inputs_of([MarkedPhoto(photo, None, "")]), points, *inputs_of(start + end)]
    return Stimuli(pictures, f"{how}, texture {parts.texture:g}", trained, inputs).saved_as(output)
