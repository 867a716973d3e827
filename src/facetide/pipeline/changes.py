"""Adding up the Changes that a request asks for, whatever the medium."""

from dataclasses import replace
from pkgutil import resolve_name

from facetide.attributes.aging import Aging
from facetide.model.change import Change
from facetide.pipeline.request import Request
from facetide.settings.record import ATTRIBUTES, Settings


def whole_change(person: Aging, age: float, request: Request, likeness: Change | None = None) -> Change:
    """The sum of aging, a `likeness` to relatives, each attribute and any difference, with its parts scaled."""
    settings = request.settings
    change = person.to(age, settings.method)
    if likeness is not None:
        change += likeness
    for attribute in settings.given(ATTRIBUTES):
        change += resolve_name(f"facetide.attributes.{attribute.change}")(person, age, settings)
    if request.difference is not None:
        change += request.difference.change.for_colourfulness(person.face.colourfulness) * settings.amount
    change = scaled(change, settings)
    return replace(change, hair_years=0.0) if settings.hair == "keep" else change


def hair_age(own: float, age: float, settings: Settings) -> float:
    """The age that a change to `age` will take the hair to, for preparing it before the change is made."""
    return own if settings.hair == "keep" or settings.method == "linear" or settings.colour <= 0 else age


def scaled(change: Change, settings: Settings) -> Change:
    """The change with its shape, colour and texture each at the amount that the settings give it."""
    if settings.shape == settings.colour == settings.texture == 1:
        return replace(change, smoothing=change.smoothing.clip(max=1))
    return replace(
        change,
        displacement=change.displacement * settings.shape,
        colour=change.colour * settings.colour,
        detail=change.detail * settings.texture,
        smoothing=(change.smoothing * settings.texture).clip(max=1),
        growth=change.growth * settings.shape,
        hair_years=change.hair_years * max(settings.colour, 0),
        relief=change.relief * settings.texture,
        parting=change.parting * max(settings.shape, 0),
        teeth=change.teeth * settings.shape,
        whiskers=change.whiskers * max(settings.texture, 0),
        shaving=change.shaving * max(settings.texture, 0),
        shaven=change.shaven * max(settings.texture, 0),
        hairline=change.hairline * settings.shape,
        hair_loss=change.hair_loss * min(max(settings.colour, 0), 1),
    )
