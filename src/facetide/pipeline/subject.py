"""One person, with all the evidence of them, ready to be shown at any age."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from facetide.arrays import Pixels
from facetide.attributes.aging import Aging
from facetide.attributes.kinship import toward
from facetide.cores import both, one_blas_thread
from facetide.fitting.texture import merge
from facetide.io.images.photo import Photo
from facetide.model.change import Change, Step
from facetide.model.face import Face
from facetide.model.zones import FacePart
from facetide.pipeline.edit import Edit
from facetide.pipeline.observation import FaceObservation, pooled
from facetide.pipeline.request import Style
from facetide.rendering.photo import PhotoRenderer

_TEXTURE_SIZES = 512, 1024
_SHARP = 2.0
"""Pixels per millimetre from which a photo fills the larger texture."""


@dataclass(frozen=True)
class Kin:
    relatives: list[Aging]
    amount: float
    parts: Collection[FacePart]


@dataclass(frozen=True)
class Subject:
    sightings: list[FaceObservation]
    """The photo to change, then any others of the same person."""
    agings: list[Aging]
    style: Style
    edit: Edit
    kin: Kin | None = None
    protected: Pixels | None = None
    """Of the first photo: 255 where its skin and hair stay as they are."""

    def restyled(self, style: Style, edit: Edit) -> "Subject":
        """It shares all that was worked out about the person, so the seed must stay."""
        twin = replace(self, style=style, edit=edit)
        vars(twin).update(person=self.person, _family_likeness=self._family_likeness, _renderers=self._renderers)
        return twin

    def change_to(self, age: float | None) -> Change:
        """None keeps the age."""
        return self._change(self.person, age)

    @one_blas_thread()
    def in_photo(self, photo: Photo, age: float | None, step: Step = "hair") -> Photo:
        return self._renderers[0].render(photo, self._prepared(self._renderers[0], self.person, age).up_to(step))

    @one_blas_thread()
    def face_at(self, age: float) -> Face:
        """The face at an age, with the textures of all its photos brought to that age and merged."""
        agings = self.person, *self.agings[1:]
        changes = [self._prepared(*pair, age) for pair in zip(self._renderers, agings, strict=True)]
        size = _TEXTURE_SIZES[self.sightings[0].fit.scene.scale > _SHARP]
        textures = [
            renderer.changed_texture(change, size) for renderer, change in zip(self._renderers, changes, strict=True)
        ]
        face = self.person.face
        return replace(
            face, fine=face.fine + changes[0].displacement, texture=merge(self.person.morphable.template, textures)
        )

    def _prepared(self, renderer: PhotoRenderer, aging: Aging, age: float | None) -> Change:
        """The change to an age. Meanwhile another core gets the renderer ready for it."""
        keeps_hair = self.style.keep_hair or self.style.method == "linear" or self.edit.colour <= 0
        later = aging.age if age is None or keeps_hair else age
        painter = renderer.painter  # or each thread might make its own

        def change() -> Change:
            painter.skin.prepare()
            return self._change(aging, age)

        return both(change, lambda: painter.hair_for(later))[0]

    def _change(self, aging: Aging, age: float | None) -> Change:
        age = aging.age if age is None else age
        change = aging.to(age, self.style.method)
        if self._family_likeness is not None:
            change += self._family_likeness
        change = self.edit.after(change, aging, age)
        return replace(change, hair_years=0.0) if self.style.keep_hair else change

    @cached_property
    def person(self) -> Aging:
        return pooled(self.sightings, self.agings)

    @cached_property
    def _family_likeness(self) -> Change | None:
        if self.kin is None:
            return None
        first, *others = (toward(self.person, relative, self.kin.parts) for relative in self.kin.relatives)
        return sum(others, first) * (self.kin.amount / len(self.kin.relatives))

    @cached_property
    def _renderers(self) -> list[PhotoRenderer]:
        return [
            PhotoRenderer(aging.morphable, sighting.fit, aging.age, aging.male, aging.seed, protected)
            for sighting, aging, protected in zip_longest(self.sightings, self.agings, [self.protected])
        ]
