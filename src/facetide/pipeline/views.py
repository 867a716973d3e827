"""The ways to show a person from a photo: in that photo, in a host, or as a turned head.

A view is a function `(subjects, ages, request, find_face) -> pictures`, chosen by an option of the same name.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import get_args

from facetide.errors import UsageError
from facetide.io.images.photo import Photo, read_photo
from facetide.model.change import Step
from facetide.pipeline.observation import FaceFinder, FaceObservation, head_box
from facetide.pipeline.progression import Picture, upright
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.rendering.host import Host
from facetide.rendering.model import draw_turned
from facetide.settings.record import OPTIONS, Settings

View = Callable[[list[Subject], Sequence[float], Request, FaceFinder], list[Picture]]


def in_own_photo(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """The photo itself with each subject changed in it. With no ages, each keeps their own."""
    faces = [subject.observations[0] for subject in subjects]
    original, head = faces[0].photo, head_box(faces)

    def draw(age: float | None, step: Step = "hair") -> Photo:
        return reduce(lambda photo, one: one.in_photo(photo, age or one.person.age, request, step), subjects, original)

    def picture(age: float | None) -> Picture:
        steps = {"original": lambda: original} | {step: partial(draw, age, step) for step in get_args(Step)}
        return Picture(age or subjects[0].person.age, None, partial(draw, age), head, faces[0].quarter_turns, steps)

    return [picture(age) for age in ages] or [picture(None)]


def in_hosts(subjects: list[Subject], ages: Sequence[float], request: Request, find_face: FaceFinder) -> list[Picture]:
    """The face drawn into each host photo."""

    def draw(host: FaceObservation, age: float) -> Photo:
        return Host(host.model.morphable, host.photo, host.fit).render(subjects[0].face_at(age, request))

    def picture(number: int, host: FaceObservation, age: float) -> Picture:
        face = partial(draw, host, age)
        return Picture(
            age, number, face, head_box([host]), host.quarter_turns, {"host": lambda: host.photo, "face": face}
        )

    hosts = [find_face(host) for host in request.settings.into]
    return [picture(n, host, age) for n, host in enumerate(hosts, 1) for age in ages or [subjects[0].person.age]]


def turned(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """The head alone on a plain ground."""
    subject, face = subjects[0], subjects[0].observations[0]

    def draw(age: float) -> Photo:
        head = subject.face_at(age, request)
        pixels = draw_turned(face.model.morphable, head, face.fit.scene, request.settings.turn or 0)
        return read_photo(upright(pixels, face.quarter_turns))

    return [Picture(age, None, partial(draw, age), None) for age in ages or [subject.person.age]]


VIEWS: dict[str, View] = {"into": in_hosts, "turn": turned}
"""By the option that asks for each."""


def view_of(settings: Settings) -> View:
    """The view that the settings ask for."""
    asked = settings.given(OPTIONS[name] for name in VIEWS)
    if len(asked) > 1:
        raise UsageError(f"--{asked[0].column} and --{asked[1].column} each set the pose. Leave out one of them.")
    return VIEWS[asked[0].name] if asked else in_own_photo
