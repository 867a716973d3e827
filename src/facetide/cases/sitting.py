"""One face, fitted once and redrawn quickly: what a slider needs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.attributes.aging import Aging
from facetide.attributes.own import own_amounts
from facetide.bundle import Model, load_model
from facetide.cases.preview import preview_observation, preview_subject
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.images.photo import PhotoSource
from facetide.model.face import Face
from facetide.notes import Note, noting
from facetide.pipeline.observation import FaceFinder, FaceObservation, added_face, find, head_box
from facetide.pipeline.photo import progression_of, subject_of
from facetide.pipeline.progression import Progression, upright
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.pipeline.views import view_of
from facetide.rendering.model import draw_turned
from facetide.settings.ages import Ages, target_ages
from facetide.settings.options import taking
from facetide.settings.record import OPTIONS, PERSON, PHOTOS, Method, Settings, options_in, options_kept_in

_HOSTS_KEPT = 4


@dataclass(frozen=True, repr=False)
class Sitting:
    """One face that has been fitted, to be drawn many times. `facetide.sitting` makes one.

    Its previews are upright arrays: a whole portrait, or the head alone, about 520 pixels high at most.
    """

    request: Request
    find_face: FaceFinder
    subject: Subject
    small: Subject
    """The subject at a small size, from which previews are drawn."""
    small_host: Callable[[FaceObservation], FaceObservation]
    """Gives a host at a small size. The last few are cached, with their fits."""
    _faces: dict[float, Face] = field(default_factory=dict, init=False)

    @staticmethod
    def of(request: Request, face: FaceObservation, find_face: FaceFinder) -> "Sitting":
        """The sitting of a face that has been found."""
        with noting(request.notes):
            subject = subject_of(face, request.settings, find_face)
        return Sitting(
            request, find_face, subject, preview_subject(subject), lru_cache(_HOSTS_KEPT)(preview_observation)
        )

    @taking(options_kept_in("look"))
    def styled(self, **options: Any) -> "Sitting":
        """A sitting with these options of `transform`, and the rest at their defaults. Nothing is fitted again."""
        defaults = dict.fromkeys(option.name for option in options_kept_in("look"))
        request = self._with(**defaults | options)
        if request.settings.attribute:
            own_amounts(self.person.model, request.settings)
        return replace(self, request=request)

    @property
    def person(self) -> Aging:
        """The person, with the `age` and `male` that were given or estimated."""
        return self.subject.person

    @property
    def notes(self) -> list[Note]:
        """What was estimated or chosen on the way."""
        return self.request.notes

    @property
    def box(self) -> Box:
        """The part of the photo that previews show."""
        return head_box(self.subject.observations[:1])

    @property
    def original(self) -> Pixels:
        """The photo, cut, scaled and turned as the previews are."""
        face = self.small.observations[0]
        return upright(face.photo.pixels, face.quarter_turns)

    def preview(self, age: float, into: PhotoSource | None = None) -> Pixels:
        """The face at an age, in a host if one is given."""
        request = self._with(to=[age], into=into)
        view, ages = view_of(request.settings), request.settings.to
        picture = view([self.small], ages, request, lambda host: self.small_host(self.find_face(host)))[0]
        return upright(picture.to_array(), picture.quarter_turns)

    def turned(self, age: float | None, degrees: float) -> Pixels:
        """The 3D head at an age, turned to its left. An age of None gives the unchanged head."""
        face, degrees = self.small.observations[0], OPTIONS["turn"].parse(degrees)
        head = self._own_face if age is None else self._face(target_ages([age])[0])
        return upright(draw_turned(face.model.morphable, head, face.fit.scene, degrees), face.quarter_turns)

    def trajectories(self, ages: Ages) -> dict[Method, Floats]:
        """For each method, the (N, 2) way of the face's shape, in millimetres that a point of the face moves (RMS).

        The first axis is the linear method's direction; the second, that in which the other leaves it most.
        """
        person = self.person
        weights = person.morphable.template.face
        scale = np.sqrt(weights / weights.sum())[:, None]
        methods: tuple[Method, ...] = "svr", "linear"
        curved, straight = (
            np.array([(person.to(age, method).displacement * scale).ravel() for age in sorted(target_ages(ages))])
            for method in methods
        )
        along = straight[-1] - straight[0]
        along /= np.linalg.norm(along) + 1e-9
        rest = curved - np.outer(curved @ along, along)
        across = np.linalg.svd(rest, full_matrices=False)[2][0]
        axes = np.column_stack([along, across * np.copysign(1, rest[-1] @ across)])
        return {"svr": curved @ axes, "linear": straight @ axes}

    def progression(self, to: Ages, into: PhotoSource | None = None) -> Progression:
        """What `facetide.age` gives, without fitting again."""
        return progression_of(self._with(to=to, into=into), [self.subject], self.find_face)

    def _with(self, **options: Any) -> Request:
        return replace(self.request, settings=self.request.settings.updated(**options))

    @cached_property
    def _own_face(self) -> Face:
        """The head with no change, built as a changed one is, so that the two differ by that change alone."""
        return replace(self.small, relatives=None).face_at(self.person.age, Request(self.request.source, Settings()))

    def _face(self, age: float) -> Face:
        """The face at an age. The last one is kept, since turning asks for it again and again."""
        if age not in self._faces:
            self._faces.clear()
            self._faces[age] = self.small.face_at(age, self.request)
        return self._faces[age]


@taking(
    option for option in [*options_in(PERSON, PHOTOS), OPTIONS["seed"], OPTIONS["model"]] if "photo" in option.media
)
def sitting(photo: PhotoSource, **options: Any) -> Sitting:
    """Fit the face in a photo once, to draw it many times, as a slider needs.

    Args:
        photo: A path, bytes, a Pillow image or an RGB array.

    Returns:
        The `Sitting`.
    """
    request = Request(photo, settings := Settings.checked(**options))
    model = load_model(settings.model)
    with noting(request.notes):
        face, *others = find(model, photo, settings.face, settings.points)
    if others:
        raise UsageError(f"{face.photo.name}: a sitting is for one face. Choose one by its number.")
    return Sitting.of(request, face, _remembering(model))


def _remembering(model: Model) -> FaceFinder:
    """A finder that fits each file or Photo once. Arrays and Pillow images can change, so are fitted each time."""
    once = cache(partial(added_face, model))
    return lambda source: once(source) if isinstance(source, Hashable) else added_face(model, source)
