"""One person, with all the evidence of them, ready to be shown at any age."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from operator import call
from typing import TYPE_CHECKING, Any

from facetide.arrays import Floats, Pixels
from facetide.attributes.aging import Aging
from facetide.attributes.kinship import toward
from facetide.cores import each, one_blas_thread, shared_property
from facetide.fitting.texture import merge
from facetide.model.change import Change
from facetide.model.face import Face
from facetide.model.zones import FacePart
from facetide.pipeline.changes import hair_age, whole_change
from facetide.pipeline.observation import AgeAndSex, FaceObservation, pooled
from facetide.pipeline.request import Request
from facetide.rendering.crop import HeadCrop
from facetide.rendering.hair import UsualHair
from facetide.rendering.photo import Drawing, PhotoRenderer

if TYPE_CHECKING:  # the portrait's modules are loaded only by those who draw one
    from facetide.portrait.likeness import Likeness

_TEXTURE_SIZES = 512, 1024
_MOSTLY = 0.7
"""The share of a likeness that groups must hold to choose the kind of its hair."""
_SHARP = 2.0
"""Pixels per millimetre from which a photo fills the larger texture."""


@dataclass(frozen=True)
class Relatives:
    """The relatives whom a person is to resemble, by how much, and in which parts of the face."""

    people: list[Aging]
    amount: float
    parts: Collection[FacePart]
    faces: list[FaceObservation]
    """Of each relative."""


@dataclass(frozen=True)
class Subject:
    """A person as all their photos show them. What it works out holds for any age and any request."""

    observations: list[FaceObservation]
    """The face to change, then any others of the same person."""
    known: list[AgeAndSex]
    """What is given or estimated of the person in each of those."""
    relatives: Relatives | None = None
    protected: Pixels | None = None
    """A mask of the first photo: 255 where its skin and hair stay as they are."""

    @shared_property
    def agings(self) -> list[Aging]:
        """The person as each photo shows them. Only now are the photos fitted, which a young portrait never needs."""
        return [face.person(known) for face, known in zip(self.observations, self.known, strict=True)]

    @shared_property
    def person(self) -> Aging:
        """The person in the first photo, with the shape that all the photos agree on."""
        return pooled(self.observations, self.agings)

    @cached_property
    @one_blas_thread()
    def likeness(self) -> "Likeness":
        """What a portrait keeps of the person, from all their photos and their relatives. It has one sex."""
        from facetide.portrait.blemishes import unmarked
        from facetide.portrait.likeness import likeness_of, resembling
        from facetide.portrait.model import bundled

        model, faces = bundled(), [observation.frontal for observation in self.observations]
        if self.marks is not None:  # or they would show on both sides
            faces[0] = replace(faces[0], seen=faces[0].seen * unmarked(self.marks))
        person = likeness_of(model, faces, [known.age for known in self.known], round(self.known[0].male))
        if self.relatives is None:
            return person
        pairs = zip(self.relatives.faces, self.relatives.people, strict=True)
        family = [likeness_of(model, [face.frontal], [aging.age], aging.male) for face, aging in pairs]
        return resembling(model, person, family, self.relatives.amount, self.relatives.parts)

    @cached_property
    def hairstyle(self) -> str:
        """The portrait's hairstyle that is nearest to the hair in the first photo."""
        from facetide.portrait.hairstyle import suited

        face, person = self.observations[0], self.likeness
        return suited(face.photo.pyramid, face.landmarks, face.mattes, bool(person.male), self.usual_hair().coily)

    def usual_hair(self) -> UsualHair:
        """What their hair is likely to be, where the photo does not show it."""
        from facetide.portrait.complexion import GROUPS

        shares = dict(zip(GROUPS, self.likeness.mixture.tolist(), strict=True))
        return UsualHair(black=1 - shares["white"] > _MOSTLY, coily=shares["black"] > _MOSTLY)

    @cached_property
    def marks(self) -> Floats | None:
        """The protected moles and scars, as log colour on the portrait's canvas."""
        from facetide.portrait.blemishes import protected_marks
        from facetide.portrait.model import bundled

        face = self.observations[0]
        if self.protected is None:
            return None
        return protected_marks(bundled().canvas, face.photo.pixels, face.refined, self.protected)

    def change_to(self, age: float | None, request: Request) -> Change:
        """The whole Change that takes the person to an age. None keeps their own."""
        return whole_change(self.person, self.person.age if age is None else age, request, self._toward_relatives)

    @one_blas_thread()
    def drawing(self, age: float, request: Request) -> Drawing:
        """The drawing that changes the person to an age in their photo."""
        change = self._prepared(0, age, request)
        drawing = self._renderers[0].drawing(change)
        return replace(drawing, draw=one_blas_thread()(drawing.draw))

    @one_blas_thread()
    def face_at(self, age: float, request: Request) -> Face:
        """The face at an age, with the textures of all its photos brought to that age and merged."""
        changes = [self._prepared(number, age, request) for number in range(len(self.observations))]
        size = _TEXTURE_SIZES[self.observations[0].fit.scene.scale > _SHARP]
        textures = [
            renderer.changed_texture(change, size) for renderer, change in zip(self._renderers, changes, strict=True)
        ]
        face, displacement = self._in_depth.face, changes[0].displacement
        if request.settings.method == "svr":
            displacement = displacement + request.settings.shape * self._in_depth.outgrowing.in_profile(age)
        return replace(face, fine=face.fine + displacement, texture=merge(self.person.morphable.template, textures))

    def _prepared(self, number: int, age: float, request: Request) -> Change:
        """The change to an age, for one of the photos.

        Another core prepares the hair while the face is fitted, and then the renderer while the change is made.
        """
        own, _ = self.known[number].age, self.observations[number].refined
        tasks: list[Callable[[], Any]] = [
            lambda: whole_change(self.agings[number] if number else self.person, age, request, self._toward_relatives),
            lambda: self._renderers[number].silhouette,
            lambda: self._renderers[number].painter.skin.prepare(),
            lambda: self._crops[number].hair_between(own, hair_age(own, age, request.settings)),
        ]
        return each(call, tasks)[0]

    @cached_property
    def _in_depth(self) -> Aging:
        """The person with the depth that shading shows, which only a turned head needs."""
        from facetide.fitting.shading import with_shading

        person, fits = self.person, [observation.fit for observation in self.observations]
        return replace(
            person, face=with_shading(person.morphable, person.face, fits, [one.face for one in self.agings])
        )

    @cached_property
    def _toward_relatives(self) -> Change | None:
        if self.relatives is None:
            return None
        first, *others = (toward(self.person, relative, self.relatives.parts) for relative in self.relatives.people)
        return sum(others, first) * (self.relatives.amount / len(self.relatives.people))

    @shared_property
    def _crops(self) -> list[HeadCrop]:
        return [
            HeadCrop.of(face.model.morphable, face.photo.pixels, face.refined, face.mattes, known.male, known.seed)
            for face, known in zip(self.observations, self.known, strict=True)
        ]

    @shared_property
    def _renderers(self) -> list[PhotoRenderer]:
        return [
            PhotoRenderer(
                face.model.morphable, face.fit, known.age, known.male, known.seed, protected, crop, self.usual_hair
            )
            for face, known, protected, crop in zip_longest(
                self.observations, self.known, [self.protected], self._crops
            )
        ]
