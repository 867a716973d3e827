"""The page's fields for a case's look and notice, made from the record of settings."""

import re
from typing import Any

from facetide.bundle import Model
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, SKIN_COLOURS
from facetide.settings.kinds import Choice, Number
from facetide.settings.options import Option
from facetide.settings.record import EMOTION_NAMES, options_kept_in

_OWN_CONTROLS = "portrait", "own_photo", "hairstyle", "smile", "glasses"
"""The options that the page offers by picture, in page/looks.js."""
_PALETTES = {"eye_colour": EYE_COLOURS, "hair_colour": HAIR_COLOURS, "skin_colour": SKIN_COLOURS}
_STRENGTH = Number(0, 1.5)
_OWN_STEPS = 60
"""The steps on each side of 0 in the slider for a user's own attribute."""


def _inputs(option: Option, model: Model) -> list[tuple[str, str, dict[str, Any]]]:
    """The name within the case, the label and the attributes of each input that an option has."""
    if option.name in _OWN_CONTROLS:
        return []
    if option.name in _PALETTES:
        colours = {name: "#" + bytes(colour).hex() for name, colour in _PALETTES[option.name].items()}
        return [(option.name, option.title, {"type": "color", "choices": [*colours.items()]})]
    if option.name == "emotion":
        choice = Choice(*EMOTION_NAMES).control()
        choice["choices"].insert(0, ("", "As in the photo"))
        return [("emotion", option.title, choice), ("emotion_amount", "Strength", _STRENGTH.control())]
    if option.name == "attribute":
        return [
            (
                f"attribute.{own.name}",
                own.name.replace("-", " ").capitalize(),
                Number(-own.most, own.most).control() | {"step": own.most / _OWN_STEPS, "data-plain": ""},
            )
            for own in model.aging.attributes
        ]
    return [(option.name, option.title, option.kind.control())] if option.kind.stored else []


def controls(model: Model) -> list[dict[str, Any]]:
    """Each field's part of the case, section, label, help, media and HTML attributes, in the record's order."""
    return [
        {
            "part": part,
            "section": option.section.title,
            "label": label,
            "help": re.sub(r"--(\w)", lambda flag: flag[1].upper(), option.help),
            "optional": option.default is None,
            "media": " ".join(option.media),
            "input": attributes | {"name": f"{part}.{name}"},
        }
        for part in ("look", "notice")
        for option in options_kept_in(part)
        for name, label, attributes in _inputs(option, model)
    ]
