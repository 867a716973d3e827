"""One face, fitted once and redrawn quickly: what a slider needs."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import get_args

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.attributes.aging import Aging, Method
from facetide.bundle import Model, load_model
from facetide.cases.miniature import miniature, miniature_subject
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.files import AnyPath
from facetide.io.images.photo import PhotoSource
from facetide.model.face import Face
from facetide.pipeline.edit import Amount, Edit, Emotions
from facetide.pipeline.observation import FaceObservation, find
from facetide.pipeline.options import AgedPhoto, Ages, maleness, number_between, photo_age, target_ages
from facetide.pipeline.photo import PhotoOptions, Seen, head_box, progression_of, subjects_of
from facetide.pipeline.progression import Progression
from facetide.pipeline.request import Request, Style
from facetide.pipeline.subject import Subject
from facetide.rendering.host import Host
from facetide.rendering.model import draw_turned

_TEXTURE_SIZE = 512


@dataclass(frozen=True)
class Sitting:
    """Previews show the head alone, at most 520 pixels high. `progression` draws the whole photo."""

    request: Request
    options: PhotoOptions
    seen: Seen
    subject: Subject
    small: Subject
    _faces: dict[float, Face] = field(default_factory=dict, init=False)

    @staticmethod
    def of(request: Request, options: PhotoOptions, sighting: FaceObservation, seen: Seen) -> "Sitting":
        (subject,) = subjects_of(request, options, [sighting], seen)
        return Sitting(request, options, seen, subject, miniature_subject(subject))

    def styled(
        self,
        *,
        shape: Amount = 1,
        colour: Amount = 1,
        texture: Amount = 1,
        hair: str = "age",
        masculine: Amount = 0,
        emotion: Emotions | None = None,
        method: str = "svr",
    ) -> "Sitting":
        """With these arguments of `transform`. Nothing is fitted again."""
        style = Style.checked(method, hair, self.request.style.seed)
        edit = Edit.checked(masculine, emotion, "mean", shape=shape, colour=colour, texture=texture)
        subject, small = (one.restyled(style, edit) for one in (self.subject, self.small))
        return replace(self, request=replace(self.request, style=style, edit=edit), subject=subject, small=small)

    @property
    def person(self) -> Aging:
        """With the `age` and `male` that were given or estimated."""
        return self.subject.person

    @property
    def box(self) -> Box:
        """The part of the photo that previews show."""
        return head_box(self.subject.sightings[:1])

    @property
    def original(self) -> Pixels:
        """The photo, cut and scaled as the previews are."""
        return self.small.sightings[0].photo.pixels

    def preview(self, age: float, into: PhotoSource | None = None) -> Pixels:
        age = _one_age(age)
        if into is None:
            return self.small.in_photo(self.small.sightings[0].photo, age).pixels
        host = miniature(self.seen(into))
        return Host(host.model.morphable, host.photo, host.fit).render(self._face(age)).pixels

    def turned(self, age: float | None, degrees: float) -> Pixels:
        """The 3D head, turned to its left. None gives the unchanged one."""
        sighting, degrees = self.small.sightings[0], number_between(degrees, -90, 90, "the turn")
        face = self._own_face if age is None else self._face(_one_age(age))
        return draw_turned(sighting.model.morphable, face, sighting.fit.scene, degrees)

    def trajectories(self, ages: Ages) -> dict[Method, Floats]:
        """For each method, the (N, 2) way of the face's shape, in millimetres that a point of the face moves (RMS).

        The first axis is the linear method's direction; the second, that in which the other leaves it most.
        """
        person = self.person
        weights = person.morphable.template.face
        scale = np.sqrt(weights / weights.sum())[:, None]
        curved, straight = (
            np.array([(person.to(age, method).displacement * scale).ravel() for age in sorted(target_ages(ages))])
            for method in get_args(Method)
        )
        along = straight[-1] - straight[0]
        along /= np.linalg.norm(along) + 1e-9
        rest = curved - np.outer(curved @ along, along)
        across = np.linalg.svd(rest, full_matrices=False)[2][0]
        axes = np.column_stack([along, across * np.copysign(1, rest[-1] @ across)])
        return {"svr": curved @ axes, "linear": straight @ axes}

    def progression(self, to: Ages, into: PhotoSource | None = None) -> Progression:
        """What `facetide.age` gives, without fitting again."""
        options = replace(self.options, hosts=[] if into is None else [into])
        return progression_of(replace(self.request, targets=target_ages(to)), options, [self.subject], self.seen)

    @cached_property
    def _own_face(self) -> Face:
        return self.small.sightings[0].fit.with_texture(self.person.morphable, _TEXTURE_SIZE)

    def _face(self, age: float) -> Face:
        """The last one is kept, since turning asks for it again and again."""
        if age not in self._faces:
            self._faces.clear()
            self._faces[age] = self.small.face_at(age)
        return self._faces[age]


def _one_age(age: float) -> float:
    return target_ages([age])[0]


def sitting(
    photo: PhotoSource,
    *,
    from_age: float | str | None = None,
    sex: str | None = None,
    face: int | None = None,
    points: AnyPath | None = None,
    also: AgedPhoto | list[AgedPhoto] | None = None,
    relative: AgedPhoto | list[AgedPhoto] | None = None,
    relative_amount: float | str | None = None,
    relative_region: str | list[str] | None = None,
    protect: PhotoSource | None = None,
    seed: int | str = 0,
    model: Model | AnyPath | None = None,
) -> Sitting:
    """Fit the face in a photo once, to draw it many times. The arguments are those of `age`."""
    style, trained = Style.checked("svr", "age", seed), load_model(model)
    request = Request(photo, photo_age(from_age), [], maleness(sex), face, points, style, model, None)
    options = PhotoOptions.checked(None, also, relative, relative_amount, relative_region, None, protect)
    sighting, *others = find(trained, photo, face, points)
    if others:
        raise UsageError(f"{sighting.photo.name}: a sitting is for one face. Choose one by its number.")
    return Sitting.of(request, options, sighting, _remembering(trained))


def _remembering(model: Model) -> Seen:
    """Fits each file or Photo once. Arrays and Pillow images can change, so they are fitted each time."""
    once = cache(lambda source: find(model, source)[0])
    return lambda source: once(source) if isinstance(source, Hashable) else find(model, source)[0]
