"""Host photos: choosing those that suit a person, and drawing the person into one."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facetide.appearance.greying import GREYING
from facetide.attributes.maturity import maturity
from facetide.errors import FacetideError, NoFaceError
from facetide.geometry.fields import LUMA
from facetide.io.images.folders import is_folder, photos_in
from facetide.io.images.photo import Photo
from facetide.landmarks import marks
from facetide.notes import tell
from facetide.pipeline.changes import whole_change
from facetide.pipeline.observation import FaceFinder, FaceObservation
from facetide.pipeline.portraits import WORN, coloured, portrait_of
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.portrait.compositing import composited
from facetide.portrait.drawing import Stage
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import bundled
from facetide.portrait.zones import zones_of
from facetide.settings.record import HOSTS_FROM_A_FOLDER, Settings


@dataclass(frozen=True)
class HostScales:
    """How much of each difference between a host and the subject counts as one unit against the host."""

    sex: float = 0.25
    maturity: float = 0.15
    tone: float = 0.12  # log brightness of the skin
    hair: float = 0.5  # log brightness
    outline: float = 4.0  # millimetres
    turn: float = 0.3  # a sine
    covered: float = 0.12  # a share of the face


_SCALES = HostScales()


@dataclass(frozen=True)
class HostPhoto:
    """The face in a photo that is to take another."""

    face: FaceObservation

    def mismatch(self, other: Likeness, age: float) -> float:
        """How badly this host suits a person at an age."""
        own, frontal, unit = self.face.host.own.person, self.face.frontal, _SCALES
        differences = [
            (own.male - other.male) / unit.sex,
            (maturity(own.age) - maturity(age)) / unit.maturity,
            (own.colours.skin - other.colours.skin) @ LUMA / unit.tone,
            (own.colours.hair - other.colours.hair) @ LUMA / unit.hair,
            (own.shape - other.shape)[marks.JAW].std() / unit.outline,
            np.linalg.norm(frontal.turn) / unit.turn,
            (1 - np.average(frontal.seen, weights=zones_of(bundled().canvas).face)) / unit.covered,
        ]
        return float(np.square(np.array(differences)).sum())

    def with_face(self, subject: Subject, age: float, request: Request, last: Stage = "hair") -> Photo:
        """The photo with the subject's face at an age, and with its hair as grey as that age makes it."""
        photo = self._groomed(age, request) if last == "hair" else self.face.photo
        portrait = portrait_of(subject, age, request, in_host=True)
        photo = composited(self.face.host, photo, portrait, last)
        return photo if "skin" in portrait.person.colours.known else photo.greyed()

    def _groomed(self, age: float, request: Request) -> Photo:
        face, settings = self.face, request.settings
        worn = Settings().updated(**{name: getattr(settings, name) for name in WORN})
        greys = settings.hair != "keep" and age > GREYING.first_grey
        years = max(age - face.estimate.age, 0) if greys else 0
        if not worn.given():
            return face.renderer.with_older_hair(face.photo, years) if years else face.photo
        host = face.aging(face.estimate.age, face.estimate.male)
        change = whole_change(host, host.age, Request(face.photo, worn))
        return face.renderer.render(face.photo, replace(change, hair_years=years))


def chosen_hosts(subject: Subject, age: float, settings: Settings, find_face: FaceFinder) -> list[HostPhoto]:
    """The hosts that were named, and from each folder among them the few that suit the subject best."""
    hosts, person = [], coloured(subject.likeness, age, settings)
    for source in settings.into:
        if not is_folder(source):
            hosts.append(HostPhoto(find_face(source)))
            continue
        ranked: list[tuple[float, Path]] = []
        for file in photos_in(source):
            try:
                ranked.append((HostPhoto(find_face(file)).mismatch(person, age), file))
            except FacetideError as error:
                tell("Skipped %s", error)
        if not ranked:
            raise NoFaceError(f"{source!s}: no face was found in this folder. Name one with photos of people.")
        best = [file for _, file in sorted(ranked)[:HOSTS_FROM_A_FOLDER]]
        tell("%s: chose %s.", source, ", ".join(map(str, best)))
        hosts += [HostPhoto(find_face(file)) for file in best]
    for host in hosts:
        hair = host.face.host.own.person.colours.hair
        if settings.hair_colour and abs((hair - person.colours.hair) @ LUMA) > _SCALES.hair:
            tell(
                "%s: the hair stays this host's, which is not %s. Choose another host.",
                host.face.name,
                settings.hair_colour,
            )
    return hosts
