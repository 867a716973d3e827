"""The Change that gives a head a higher or lower hairline than is usual at its age."""

from dataclasses import replace

from facetide.appearance.balding import receded, usual_hair_loss
from facetide.attributes.aging import Aging
from facetide.model.change import Change
from facetide.settings.record import Settings


def hair_loss(person: Aging, age: float, settings: Settings) -> Change:
    """The Change for `--hair-loss`, beyond the usual loss that aging brings."""
    assert settings.hair_loss is not None
    usual = usual_hair_loss(person.age if settings.method == "linear" else age, person.male)
    hairline = receded(person.morphable, usual, settings.hair_loss)
    return replace(Change.none(len(hairline)), hairline=hairline, hair_loss=settings.hair_loss - usual)
