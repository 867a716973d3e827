"""The Change that shaves a face, or gives it a short beard."""

from dataclasses import replace

from facetide.appearance.whiskers import whiskers
from facetide.attributes.aging import Aging
from facetide.model.change import Change
from facetide.settings.record import Settings


def facial_hair(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--facial-hair`."""
    if settings.facial_hair == "none":
        return person.skin.shave * (1 - person.skin.shaving(age))
    hairs = whiskers(person.morphable.template, settings.facial_hair, age, person.seed)
    return replace(Change.none(len(person.face.fine)), whiskers=hairs)
