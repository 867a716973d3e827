"""The ways to show a person from a photo: in that photo, as a portrait, in a host, or as a turned head.

A view is a function `(subjects, ages, request, find_face) -> pictures`, chosen by an option of the same name.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from statistics import median
from typing import get_args

from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.images.photo import Photo, read_photo
from facetide.model.change import Step
from facetide.pipeline.hosts import HostPhoto, chosen_hosts
from facetide.pipeline.observation import FaceFinder, head_box
from facetide.pipeline.portraits import grooming_of, likely_variants, portrait_of, tell_assumptions
from facetide.pipeline.progression import Picture, upright
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.portrait.drawing import Stage
from facetide.rendering.model import draw_turned
from facetide.settings.record import OPTIONS, Settings

View = Callable[[list[Subject], Sequence[float], Request, FaceFinder], list[Picture]]
_CHILD, _GROWTH = 16, 6
"""Years."""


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


def as_portraits(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """A new picture of the head and shoulders, with each hairstyle or in each likely variant."""
    subject, settings = subjects[0], request.settings
    ages = ages or [subject.person.age]

    @one_blas_thread()
    def draw(look: Settings, age: float, last: Stage = "hair") -> Photo:
        portrait = portrait_of(subject, age, replace(request, settings=look))
        return read_photo(portrait.draw(grooming_of(subject, portrait, look), last))

    def picture(number: int, look: Settings, age: float) -> Picture:
        steps = {stage: partial(draw, look, age, stage) for stage in get_args(Stage)}
        return Picture(age, number if len(looks) > 1 else None, steps["hair"], None, 0, {**steps})

    if settings.portrait or settings.variants or settings.poster:  # otherwise they may never be drawn
        tell_assumptions(subject, settings)
    looks = [replace(settings, hairstyle=style) for style in settings.hairstyle.split(",")]
    looks = likely_variants(subject, min(ages), looks[0]) if settings.variants else looks
    return [picture(number, look, age) for number, look in enumerate(looks, 1) for age in ages]


def in_hosts(subjects: list[Subject], ages: Sequence[float], request: Request, find_face: FaceFinder) -> list[Picture]:
    """The face drawn into each host photo."""
    subject, ages = subjects[0], ages or [subjects[0].person.age]

    def picture(number: int, host: HostPhoto, age: float) -> Picture:
        draw = one_blas_thread()(partial(host.with_face, subject, age, request))
        steps = {"host": lambda: host.face.photo} | {s: partial(draw, s) for s in get_args(Stage) if s != "teeth"}
        return Picture(age, number, draw, head_box([host.face]), host.face.quarter_turns, steps)

    tell_assumptions(subject, request.settings)
    hosts = chosen_hosts(subject, median(ages), request.settings, find_face)
    return [picture(number, host, age) for number, host in enumerate(hosts, 1) for age in ages]


def turned(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """The head alone on a plain ground."""
    subject, face = subjects[0], subjects[0].observations[0]

    def draw(age: float) -> Photo:
        head = subject.face_at(age, request)
        pixels = draw_turned(face.model.morphable, head, face.fit.scene, request.settings.turn or 0)
        return read_photo(upright(pixels, face.quarter_turns))

    return [Picture(age, None, partial(draw, age), None) for age in ages or [subject.person.age]]


VIEWS: dict[str, View] = {
    "portrait": as_portraits,
    "variants": as_portraits,
    "own_photo": in_own_photo,
    "into": in_hosts,
    "turn": turned,
}
"""By the option that asks for each."""


def suits_a_portrait(settings: Settings, photo_age: float) -> bool:
    """Whether no view was asked for, and a child grows too much for their own photo to show it to the public."""
    grows = photo_age < _CHILD and max(settings.to, default=0) - photo_age >= _GROWTH
    return grows and not settings.given(OPTIONS[name] for name in VIEWS)


def view_of(settings: Settings) -> View:
    """The view that the settings ask for."""
    asked = settings.given(OPTIONS[name] for name in VIEWS)
    if len({VIEWS[option.name] for option in asked}) > 1:
        raise UsageError(f"--{asked[0].column} and --{asked[-1].column} each set the pose. Leave out one of them.")
    return VIEWS[asked[0].name] if asked else in_own_photo
