"""Changing the faces in a photo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import get_args

import numpy as np

from facetide.arrays import Pixels
from facetide.bundle import load_model
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.geometry.fields import resize
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.model.change import Step
from facetide.model.zones import FacePart
from facetide.pipeline.observation import FaceObservation, find
from facetide.pipeline.options import AgedPhoto, number_between, one_of, several, with_age
from facetide.pipeline.progression import OUTPUT_SUFFIXES, Picture, Progression
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Kin, Subject
from facetide.rendering.host import Host
from facetide.rendering.model import draw_turned

Seen = Callable[[PhotoSource], FaceObservation]
"""Finds the face in a host, or in another photo of the person or of a relative."""
_USUAL_LIKENESS = 0.3
_PORTRAIT_MARGIN = 0.22
"""Of the head's height, round it in a strip."""


@dataclass(frozen=True)
class PhotoOptions:
    """True if any is given."""

    hosts: list[PhotoSource] = field(default_factory=list)
    others: list[tuple[PhotoSource, float | None]] = field(default_factory=list)
    relatives: list[tuple[PhotoSource, float | None]] = field(default_factory=list)
    amount: float = 0.0
    parts: list[FacePart] = field(default_factory=list)
    degrees: float | None = None
    protect: PhotoSource | None = None

    @staticmethod
    def checked(
        into: PhotoSource | list[PhotoSource] | None,
        also: AgedPhoto | list[AgedPhoto] | None,
        relative: AgedPhoto | list[AgedPhoto] | None,
        amount: float | str | None,
        region: str | list[str] | None,
        turn: float | str | None,
        protect: PhotoSource | None = None,
    ) -> "PhotoOptions":
        regions = [name for text in several(region) for name in text.replace(",", " ").split()]
        options = PhotoOptions(
            several(into),
            [with_age(photo) for photo in several(also)],
            [with_age(photo) for photo in several(relative)],
            number_between(_USUAL_LIKENESS if amount is None else amount, 0, 1, "the relative's amount"),
            [one_of(name, get_args(FacePart), "a relative's region") for name in regions],
            None if turn is None else number_between(turn, -90, 90, "the turn"),
            protect,
        )
        if options.hosts and turn is not None:
            raise UsageError("a host photo sets the pose, so the head cannot be turned too. Leave out one of them.")
        if (options.parts or amount is not None) and not options.relatives:
            raise UsageError("a relative's amount or region was given, but no relative. Add their photo.")
        return options

    def __bool__(self) -> bool:
        return bool(self.hosts or self.others or self.relatives or self.degrees is not None or self.protect is not None)

    def inputs(self, request: Request) -> list[AnyPath | None]:
        return request.inputs(*self.hosts, *(source for source, _ in self.others + self.relatives), self.protect)


def change_photo(request: Request, options: PhotoOptions) -> Progression:
    if request.output is not None:
        check_output(request.output, OUTPUT_SUFFIXES, options.inputs(request))
    trained = load_model(request.model)

    def seen(source: PhotoSource) -> FaceObservation:
        return find(trained, source)[0]

    sightings = find(trained, request.source, request.face, request.points)
    if len(sightings) > 1 and options:
        name = sightings[0].photo.name
        raise UsageError(f"{name}: into, also, relative, protect and turn are for one face. Choose one.")
    return progression_of(request, options, subjects_of(request, options, sightings, seen), seen)


def _protected(mask: PhotoSource, photo: Photo) -> Pixels:
    given = read_photo(mask)
    (height, width), (rows, columns) = photo.pixels.shape[:2], given.pixels.shape[:2]
    if abs(columns * height / (rows * width) - 1) > 0.02:
        raise UsageError(f"{given.name}: this mask has not the photo's shape. Make it {width} x {height} pixels.")
    return resize(np.ascontiguousarray(given.pixels[..., 1]), (height, width))


def subjects_of(request: Request, options: PhotoOptions, sightings: list[FaceObservation], seen: Seen) -> list[Subject]:
    seed = request.style.seed
    protected = None if options.protect is None else _protected(options.protect, sightings[0].photo)
    family = [seen(source).aging(years, None) for source, years in options.relatives]
    kin = Kin(family, options.amount, options.parts) if family else None
    subjects = []
    for sighting in sightings:
        person = sighting.aging(request.start, request.male, seed)
        more = [(seen(source), years) for source, years in options.others]
        agings = [person, *(other.aging(years, person.male, seed) for other, years in more)]
        views = [sighting, *(other for other, _ in more)]
        subjects.append(Subject(views, agings, request.style, request.edit, kin, protected))
    return subjects


def progression_of(request: Request, options: PhotoOptions, subjects: list[Subject], seen: Seen) -> Progression:
    hosts, others, family, degrees = options.hosts, options.others, options.relatives, options.degrees
    sightings = [subject.sightings[0] for subject in subjects]
    trained, inputs = sightings[0].model, options.inputs(request)
    first, targets, head = subjects[0].agings[0], request.targets, head_box(sightings)
    if hosts:
        pictures = _in_hosts(subjects[0], [seen(host) for host in hosts], targets)
    elif degrees is not None:
        pictures = [Picture(years, None, partial(_turned, subjects[0], years, degrees), None) for years in targets]
    elif targets:
        pictures = [_own_picture(subjects, years, head) for years in targets]
    else:
        pictures = [_own_picture(subjects, None, head)]
    kinship = len(family) and f"{len(family)} by {options.amount:g} {' '.join(options.parts)}".strip()
    settings = {"male": f"{first.male:.2g}", "hosts": len(hosts), "more photos": len(others)}
    settings["protected area"] = options.protect is not None and "yes"
    described = request.settings(trained, settings | {"relatives": kinship, "turn": degrees})
    original = Picture(first.age, None, lambda: sightings[0].photo, head)
    return Progression(original, request.start is not None, pictures, described, inputs, sightings[0])


def head_box(sightings: list[FaceObservation]) -> Box:
    points = np.vstack([sighting.fit.view.points[:, :2] for sighting in sightings])
    margin = _PORTRAIT_MARGIN * max(sighting.landmarks.size for sighting in sightings) * 1.5
    return Box.around(points, margin, Box.whole(sightings[0].photo.pixels))


def _own_picture(subjects: list[Subject], years: float | None, head: Box) -> Picture:
    original = subjects[0].sightings[0].photo

    def draw(step: Step = "hair") -> Photo:
        return reduce(lambda photo, subject: subject.in_photo(photo, years, step), subjects, original)

    steps = {"original": lambda: original} | {step: partial(draw, step) for step in get_args(Step)}
    return Picture(subjects[0].agings[0].age if years is None else years, None, draw, head, steps)


def _in_hosts(subject: Subject, hosts: list[FaceObservation], targets: list[float]) -> list[Picture]:
    def draw(host: FaceObservation, years: float) -> Photo:
        return Host(host.model.morphable, host.photo, host.fit).render(subject.face_at(years))

    def picture(number: int, host: FaceObservation, years: float) -> Picture:
        face = partial(draw, host, years)
        return Picture(years, number, face, head_box([host]), {"host": lambda: host.photo, "face": face})

    return [picture(number, host, years) for number, host in enumerate(hosts, 1) for years in targets]


def _turned(subject: Subject, years: float, degrees: float) -> Photo:
    sighting = subject.sightings[0]
    return read_photo(draw_turned(sighting.model.morphable, subject.face_at(years), sighting.fit.scene, degrees))
