"""From a subject and their settings to a portrait and what it wears."""

from dataclasses import replace
from typing import Any

from facetide.appearance.anatomy import FIRST_CREASE
from facetide.appearance.balding import usual_hair_loss
from facetide.appearance.greying import GREYING
from facetide.appearance.relief import aged_detail, creasable, shaded
from facetide.model.colour import from_log, with_colourfulness
from facetide.notes import tell
from facetide.pipeline.changes import whole_change
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.portrait.atlas import atlas_view
from facetide.portrait.choices import HAIRSTYLES
from facetide.portrait.colours import grown_hair, name_of
from facetide.portrait.drawing import Alteration, Portrait
from facetide.portrait.likeness import Likeness
from facetide.portrait.model import bundled
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, SKIN_COLOURS, colour_of
from facetide.portrait.wardrobe import Grooming
from facetide.settings.record import ATTRIBUTES, Settings

_PALETTES = {"skin": SKIN_COLOURS, "eyes": EYE_COLOURS, "hair": HAIR_COLOURS}
_GROWN, _MORE_LOSS, _WEIGHTS = 20, 0.5, (1.0, -0.8)
"""The age from which a man's variants are bald and bearded, how much balder, and how much heavier and leaner."""
_BROADEST = 1.3
"""The broadest smile that is drawn, where 1 is the studio's."""
WORN = "facial_hair", "hair_loss"
"""The attributes of hair, which a portrait or a host wears, and which so do not change the face."""


def coloured(person: Likeness, age: float, settings: Settings) -> Likeness:
    """The likeness with its hair as dark as it grows to be, and with the colours that the user knows."""
    read = replace(person.colours, hair=grown_hair(person.colours.hair, person.age, age))
    colours = read.given(
        skin=colour_of(settings.skin_colour, SKIN_COLOURS),
        eyes=colour_of(settings.eye_colour, EYE_COLOURS),
        hair=colour_of(settings.hair_colour, HAIR_COLOURS),
    )
    return replace(person, colours=colours)


def tell_assumptions(subject: Subject, settings: Settings) -> None:
    """Say what was made of each colour that was not given, which the public will take for a fact."""
    colours, name = subject.likeness.colours, subject.observations[0].name
    asked = {"skin": settings.skin_colour, "eyes": settings.eye_colour, "hair": settings.hair_colour}
    missing = [part for part, given in asked.items() if not given]
    if settings.method != "svr":
        tell("%s: a new face is drawn in its own way, so the method %s does not apply.", name, settings.method)
    if read := [f"{name_of(getattr(colours, p), _PALETTES[p])} {p}" for p in missing if p in colours.known]:
        tell("%s: read as %s. Light can mislead, so give the colours that are known.", name, ", ".join(read))
    if unseen := [part for part in missing if part not in colours.known]:
        tell("%s: no colour shows of %s, which stay grey. Give the colours that are known.", name, ", ".join(unseen))


def _alteration(subject: Subject, age: float, request: Request) -> Alteration:
    """The attributes' Changes, the wrinkles of that age and the person's protected marks, on the canvas."""
    settings = request.settings
    changed = request.difference or settings.given(ATTRIBUTES)
    if not changed and age <= FIRST_CREASE:  # which spares the 3D fit
        return Alteration(colour=subject.marks)
    person = replace(subject.person, age=age)
    view = atlas_view(bundled().canvas, person.morphable)
    skin = subject.person.skin
    detail = settings.texture * view.picture(aged_detail(skin.creases, skin.mottling, age, person.male))
    if not changed:
        return Alteration(None, subject.marks, detail)
    change = whole_change(person, age, request)
    if change.relief.any():
        detail += view.picture(shaded(change.relief) * creasable(person.morphable.template))
    colour = view.picture(change.colour) + (0 if subject.marks is None else subject.marks)
    return Alteration(view.moves(change.displacement + change.parting), colour, detail + view.picture(change.detail))


def portrait_of(subject: Subject, age: float, request: Request, *, in_host: bool = False) -> Portrait:
    """The subject at an age. In a host they smile only as an emotion asks, since the host may smile already."""
    settings, emotions = request.settings, dict(request.settings.emotion)
    smile = 0.0
    if not in_host and emotions.get("happy", 0) >= 0:
        smile = min(settings.smile + emotions.pop("happy", 0), _BROADEST)
    bare = replace(request, settings=settings.updated(emotion=emotions, **dict.fromkeys(WORN)))
    person, amounts = coloured(subject.likeness, age, settings), (settings.shape, settings.colour)
    return Portrait(bundled(), person, age, smile, _alteration(subject, age, bare), amounts)


def likely_variants(subject: Subject, age: float, settings: Settings) -> list[Settings]:
    """The settings as they are, and then with each thing that an artist would vary for someone long missing."""
    male, own = subject.likeness.male, settings.hairstyle or subject.hairstyle
    other, third = [style for style in HAIRSTYLES["male" if male else "female"] if style != own][:2]
    hair: list[dict[str, Any]] = [{"hairstyle": other}, {"hairstyle": third}]
    if male and age >= _GROWN:
        hair = [{"hair_loss": min(usual_hair_loss(age, male) + _MORE_LOSS, 1)}, {"facial_hair": "beard"}]
    builds = [{"weight": settings.weight + more} for more in _WEIGHTS]
    return [replace(settings, **change) for change in [{}, *builds, *hair, {"glasses": not settings.glasses}]]


def grooming_of(subject: Subject, portrait: Portrait, settings: Settings) -> Grooming:
    """What a portrait wears. With no hairstyle it keeps to the person's own; one of the other sex is drawn too."""
    person, age, hairstyle = portrait.person, portrait.age, settings.hairstyle or subject.hairstyle
    male = bool(person.male) == (hairstyle in HAIRSTYLES["male" if person.male else "female"])
    hair = with_colourfulness(person.colours.hair, float("hair" in person.colours.known))
    grey = 0.0 if settings.hair == "keep" else float(GREYING.share(age))
    loss = usual_hair_loss(age, person.male) if settings.hair_loss is None else settings.hair_loss
    beard = "none" if settings.facial_hair == "keep" else settings.facial_hair
    return Grooming(hairstyle, male, tuple(from_log(hair).tolist()), grey, loss, beard, settings.glasses)
