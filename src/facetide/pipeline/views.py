"""The ways to show a person from a photo: in that photo, as a portrait, in a host, or as a turned head.

A view is a function `(subjects, ages, request, find_face) -> pictures`, chosen by an option of the same name. The
portrait's modules are loaded only by the views that draw one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import get_args

import numpy as np

from facetide.cores import one_blas_thread
from facetide.errors import UsageError
from facetide.io.images.photo import Photo, read_photo
from facetide.model.change import Step
from facetide.pipeline.observation import FaceFinder, head_box
from facetide.pipeline.progression import Picture, Steps, upright
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.rendering.model import draw_turned
from facetide.settings.record import OPTIONS, Settings

View = Callable[[list[Subject], Sequence[float], Request, FaceFinder], list[Picture]]
_CHILD, _GROWTH = 16, 6
"""Years: the age below which a face is a child's, and the growth after which their photo no longer suits them."""


def in_own_photo(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """The photo itself with each subject changed in it. With no ages, each keeps their own."""
    faces = [subject.observations[0] for subject in subjects]
    original, head = faces[0].photo, head_box(faces)

    def steps(age: float | None) -> Steps:
        drawings = [subject.drawing(age or subject.known[0].age, request) for subject in subjects]

        def draw(step: Step) -> Photo:
            return reduce(lambda photo, drawing: drawing.draw(photo, step), drawings, original)

        draws = {"original": lambda: original} | {step: partial(draw, step) for step in get_args(Step)}
        return Steps(draws, drawings[0].head if len(drawings) == 1 else None)  # one face's warp may move the next

    def picture(age: float | None) -> Picture:
        shown, turns = age or subjects[0].known[0].age, faces[0].quarter_turns
        return Picture(shown, None, lambda: steps(age).draws["hair"](), head, turns, partial(steps, age))

    return [picture(age) for age in ages] or [picture(None)]


def as_portraits(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """A new picture of the head and shoulders, with each hairstyle or in each likely variant."""
    subject, settings = subjects[0], request.settings
    ages = ages or [subject.known[0].age]

    def picture(number: int, look: Settings, age: float) -> Picture:
        steps = partial(_portrait_steps, subject, age, replace(request, settings=look))
        return Picture(age, number if len(looks) > 1 else None, lambda: steps().draws["hair"](), None, 0, steps)

    looks = [replace(settings, hairstyle=style) for style in settings.hairstyle.split(",")]
    if settings.portrait or settings.variants or settings.poster:  # otherwise they may never be drawn
        from facetide.pipeline.portraits import likely_variants, tell_assumptions

        tell_assumptions(subject, settings)
        looks = likely_variants(subject, min(ages), looks[0]) if settings.variants else looks
    return [picture(number, look, age) for number, look in enumerate(looks, 1) for age in ages]


@one_blas_thread()
def _portrait_steps(subject: Subject, age: float, request: Request) -> Steps:
    from facetide.pipeline.portraits import grooming_of, portrait_of
    from facetide.portrait.drawing import Stage

    portrait = portrait_of(subject, age, request)
    grooming = grooming_of(subject, portrait, request.settings)

    @one_blas_thread()
    def draw(last: Stage) -> Photo:
        return read_photo(portrait.draw(grooming, last))

    return Steps({stage: partial(draw, stage) for stage in get_args(Stage)})


def in_hosts(subjects: list[Subject], ages: Sequence[float], request: Request, find_face: FaceFinder) -> list[Picture]:
    """The face drawn into each host photo."""
    from facetide.pipeline.hosts import HostPhoto, chosen_hosts
    from facetide.pipeline.portraits import tell_assumptions
    from facetide.portrait.drawing import Stage

    subject, ages = subjects[0], ages or [subjects[0].known[0].age]

    def picture(number: int, host: HostPhoto, age: float) -> Picture:
        draw = one_blas_thread()(partial(host.with_face, subject, age, request))
        stages = {stage: partial(draw, stage) for stage in get_args(Stage) if stage != "teeth"}
        steps = Steps({"host": lambda: host.face.photo} | stages)
        return Picture(age, number, draw, head_box([host.face]), host.face.quarter_turns, lambda: steps)

    tell_assumptions(subject, request.settings)
    hosts = chosen_hosts(subject, float(np.median(ages)), request.settings, find_face)
    return [picture(number, host, age) for number, host in enumerate(hosts, 1) for age in ages]


def turned(subjects: list[Subject], ages: Sequence[float], request: Request, _: FaceFinder) -> list[Picture]:
    """The head alone on a plain ground."""
    subject, face = subjects[0], subjects[0].observations[0]

    def draw(age: float) -> Photo:
        head = subject.face_at(age, request)
        pixels = draw_turned(face.model.morphable, head, face.fit.scene, request.settings.turn or 0)
        return read_photo(upright(pixels, face.quarter_turns))

    return [Picture(age, None, partial(draw, age), None) for age in ages or [subject.known[0].age]]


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
