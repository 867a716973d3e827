"""Changing the faces in a photo."""

from dataclasses import dataclass, field
from functools import partial, reduce
from typing import get_args

import numpy as np

from facetide.api.options import AgedPhoto, number_between, one_of, several, with_age
from facetide.api.progression import OUTPUT_SUFFIXES, Picture, Progression
from facetide.api.request import Request
from facetide.api.sightings import Sighting, find
from facetide.api.subject import Kin, Subject
from facetide.bundle import load_model
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.files import check_output
from facetide.io.photo import Photo, PhotoSource, read_photo
from facetide.model.zones import Part
from facetide.rendering.host import Host
from facetide.rendering.model import draw_turned

_PORTRAIT_MARGIN = 0.22
"""Of the head's height, round it in a strip."""


@dataclass(frozen=True)
class PhotoOptions:
    """True if any is given."""

    hosts: list[PhotoSource] = field(default_factory=list)
    others: list[tuple[PhotoSource, float | None]] = field(default_factory=list)
    relatives: list[tuple[PhotoSource, float | None]] = field(default_factory=list)
    amount: float = 0.0
    parts: list[Part] = field(default_factory=list)
    degrees: float | None = None

    @staticmethod
    def checked(
        into: PhotoSource | list[PhotoSource] | None,
        also: AgedPhoto | list[AgedPhoto] | None,
        relative: AgedPhoto | list[AgedPhoto] | None,
        amount: float | str,
        region: str | list[str] | None,
        turn: float | str | None,
    ) -> "PhotoOptions":
        regions = [name for text in several(region) for name in text.replace(",", " ").split()]
        options = PhotoOptions(
            several(into),
            [with_age(photo) for photo in several(also)],
            [with_age(photo) for photo in several(relative)],
            number_between(amount, 0, 1, "the relative's amount"),
            [one_of(name, get_args(Part), "a relative's region") for name in regions],
            None if turn is None else number_between(turn, -90, 90, "the turn"),
        )
        if options.hosts and turn is not None:
            raise UsageError("a host photo sets the pose, so the head cannot be turned too. Leave out one of them.")
        if options.parts and not options.relatives:
            raise UsageError("a relative's region was given, but no relative. Add their photo.")
        return options

    def __bool__(self) -> bool:
        return bool(self.hosts or self.others or self.relatives or self.degrees is not None)


def change_photo(request: Request, options: PhotoOptions) -> Progression:
    hosts, others, relatives, degrees = options.hosts, options.others, options.relatives, options.degrees
    inputs = request.inputs(*hosts, *(source for source, _ in others + relatives))
    if request.output is not None:
        check_output(request.output, OUTPUT_SUFFIXES, inputs)

    trained, seed = load_model(request.model), request.style.seed
    sightings = find(trained, request.source, request.face, request.points)
    if len(sightings) > 1 and options:
        raise UsageError(f"{sightings[0].photo.name}: into, also, relative and turn are for one face. Choose one.")
    family = [find(trained, source)[0].aging(years, None) for source, years in relatives]
    kin = Kin(family, options.amount, options.parts) if family else None
    subjects = []
    for sighting in sightings:
        person = sighting.aging(request.start, request.male, seed)
        more = [(find(trained, source)[0], years) for source, years in others]
        agings = [person, *(seen.aging(years, person.male, seed) for seen, years in more)]
        subjects.append(Subject([sighting, *(seen for seen, _ in more)], agings, request.style, request.edit, kin))

    first, targets, head = subjects[0].agings[0], request.targets, _head(sightings)
    if hosts:
        pictures = _in_hosts(subjects[0], [find(trained, host)[0] for host in hosts], targets)
    elif degrees is not None:
        pictures = [Picture(years, None, partial(_turned, subjects[0], years, degrees), None) for years in targets]
    elif targets:
        pictures = [Picture(years, None, partial(_in_own_photo, subjects, years), head) for years in targets]
    else:
        pictures = [Picture(first.age, None, partial(_in_own_photo, subjects, None), head)]
    kinship = len(family) and f"{len(family)} by {options.amount:g} {' '.join(options.parts)}".strip()
    settings = {"male": f"{first.male:.2g}", "hosts": len(hosts), "more photos": len(others)}
    described = request.settings(trained, settings | {"relatives": kinship, "turn": degrees})
    original = Picture(first.age, None, lambda: sightings[0].photo, head)
    return Progression(original, request.start is not None, pictures, described, inputs)


def _head(sightings: list[Sighting]) -> Box:
    points = np.vstack([sighting.fit.view.points[:, :2] for sighting in sightings])
    margin = _PORTRAIT_MARGIN * max(sighting.landmarks.size for sighting in sightings) * 1.5
    return Box.around(points, margin, Box.whole(sightings[0].photo.pixels))


def _in_own_photo(subjects: list[Subject], years: float | None) -> Photo:
    return reduce(lambda photo, subject: subject.in_photo(photo, years), subjects, subjects[0].sightings[0].photo)


def _in_hosts(subject: Subject, hosts: list[Sighting], targets: list[float]) -> list[Picture]:
    def draw(host: Sighting, years: float) -> Photo:
        return Host(host.model.morphable, host.photo, host.fit).render(subject.face_at(years))

    return [
        Picture(years, number, partial(draw, host, years), _head([host]))
        for number, host in enumerate(hosts, 1)
        for years in targets
    ]


def _turned(subject: Subject, years: float, degrees: float) -> Photo:
    sighting = subject.sightings[0]
    return read_photo(draw_turned(sighting.model.morphable, subject.face_at(years), sighting.fit.scene, degrees))
