"""The main verb: a face at other ages."""

from functools import partial, reduce
from pathlib import Path
from typing import get_args

import numpy as np

from facetide import __version__
from facetide.api.options import AgedPhoto, Ages, Date, maleness, number_between, one_of, several, span, with_age
from facetide.api.progression import OUTPUT_SUFFIXES, Picture, Progression
from facetide.api.sightings import FaceChoice, Sighting, find
from facetide.api.subject import Kin, Subject
from facetide.attributes.aging import Method
from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.files import AnyPath, check_output
from facetide.io.photo import Photo, PhotoSource, read_photo
from facetide.model.zones import Part
from facetide.rendering.host import Host
from facetide.rendering.model import draw_turned

_PORTRAIT_MARGIN = 0.22
"""Of the head's height, round it in a strip."""


def age(
    photo: PhotoSource,
    to: Ages | None = None,
    *,
    from_age: float | str | None = None,
    sex: str | None = None,
    born: Date | None = None,
    taken: Date | None = None,
    on: Date | None = None,
    face: FaceChoice = None,
    points: AnyPath | None = None,
    into: PhotoSource | list[PhotoSource] | None = None,
    also: AgedPhoto | list[AgedPhoto] | None = None,
    relative: AgedPhoto | list[AgedPhoto] | None = None,
    relative_amount: float | str = 0.3,
    relative_region: str | list[str] | None = None,
    turn: float | str | None = None,
    hair: str = "age",
    seed: int | str = 0,
    method: str = "svr",
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Progression:
    """The face in a photo at one or more other ages. The arguments are described in docs/commands.md.

    With `output`, the result is saved too, and `saved` lists the files.
    """
    start, targets = span(to, from_age, born, taken, on)
    male, variant = maleness(sex), int(number_between(seed, 0, 2**31, "the seed"))
    how, keep_hair = one_of(method, get_args(Method), "the method"), one_of(hair, ("age", "keep"), "hair") == "keep"
    amount = number_between(relative_amount, 0, 1, "the relative's amount")
    regions = [name for text in several(relative_region) for name in text.replace(",", " ").split()]
    parts = [one_of(name, get_args(Part), "a relative's region") for name in regions]
    degrees = None if turn is None else number_between(turn, -90, 90, "the turn")
    hosts, others, relatives = (
        several(into),
        [with_age(p) for p in several(also)],
        [with_age(p) for p in several(relative)],
    )
    if hosts and degrees is not None:
        raise UsageError("a host photo sets the pose, so the head cannot be turned too. Leave out one of them.")
    if parts and not relatives:
        raise UsageError("a relative's region was given, but no relative. Add their photo.")
    sources = [photo, points, model, *hosts, *(source for source, _ in others + relatives)]
    inputs = [
        source.path if isinstance(source, Photo) else source
        for source in sources
        if isinstance(source, str | Path | Photo)
    ]
    if output is not None:
        check_output(output, OUTPUT_SUFFIXES, inputs)

    trained = load_model(model)
    sightings = find(trained, photo, face, points)
    if len(sightings) > 1 and (hosts or others or relatives or degrees is not None):
        raise UsageError(f"{sightings[0].photo.name}: into, also, relative and turn are for one face. Choose one.")
    family = [find(trained, source)[0].aging(years, None) for source, years in relatives]
    subjects = []
    for sighting in sightings:
        person, more = (
            sighting.aging(start, male, variant),
            [(find(trained, source)[0], years) for source, years in others],
        )
        agings = [person, *(seen.aging(years, person.male, variant) for seen, years in more)]
        kin = Kin(family, amount, parts) if family else None
        subjects.append(Subject([sighting, *(seen for seen, _ in more)], agings, how, keep_hair, kin))

    if hosts:
        pictures = _in_hosts(subjects[0], [find(trained, host)[0] for host in hosts], targets)
    elif degrees is not None:
        pictures = [Picture(years, None, partial(_turned, subjects[0], years, degrees), None) for years in targets]
    else:
        pictures = [
            Picture(years, None, partial(_in_own_photo, subjects, years), _head(sightings)) for years in targets
        ]
    settings = {
        "facetide": __version__, "model": trained.card["id"], "method": how, "male": f"{subjects[0].agings[0].male:.2g}",
        "seed": variant, "hair": "kept" if keep_hair else "aged", "hosts": len(hosts), "more photos": len(others),
        "relatives": len(family) and f"{len(family)} by {amount:g} {' '.join(parts)}".strip(), "turn": degrees,
    }  # fmt: skip
    original = Picture(subjects[0].agings[0].age, None, lambda: sightings[0].photo, _head(sightings))
    described = ", ".join(f"{name} {value}" for name, value in settings.items() if value)
    progression = Progression(original, start is not None, pictures, described, list(inputs))
    if output is not None:
        progression.save(output)
    return progression


def _head(sightings: list[Sighting]) -> Box:
    points = np.vstack([sighting.fit.view.points[:, :2] for sighting in sightings])
    margin = _PORTRAIT_MARGIN * max(sighting.landmarks.size for sighting in sightings) * 1.5
    return Box.around(points, margin, Box.whole(sightings[0].photo.pixels))


def _in_own_photo(subjects: list[Subject], years: float) -> Photo:
    return reduce(lambda photo, subject: subject.in_photo(photo, years), subjects, subjects[0].sightings[0].photo)


def _in_hosts(subject: Subject, hosts: list[Sighting], targets: list[float]) -> list[Picture]:
    def draw(host: Sighting, years: float) -> Photo:
        return Host(host.model.morphable, host.photo, host.fit).render(subject.face_at(years), subject.sharpness)

    return [
        Picture(years, number, partial(draw, host, years), _head([host]))
        for number, host in enumerate(hosts, 1)
        for years in targets
    ]


def _turned(subject: Subject, years: float, degrees: float) -> Photo:
    sighting = subject.sightings[0]
    return read_photo(draw_turned(sighting.model.morphable, subject.face_at(years), sighting.fit.scene, degrees))
