"""The options that the verbs for research share. stimuli/stimuli.py checks them."""

from facetide.settings.kinds import Word
from facetide.settings.options import Option, Section
from facetide.settings.record import OPTIONS

SIZE, ANCHOR = "768x1024", "pupils"


def _option(name: str, default: str | None, metavar: str, help: str) -> Option:
    return Option(name, Section("Stimuli"), default, Word(metavar), help, ("photo",))


FINISHING = [
    _option("mask", None, "PARTS", "The parts to keep, such as skin or face,ears,neck. With reverse, they are hidden."),
    _option("background", None, "COLOUR", "Behind a mask and beyond the photo, as white, #808080 or transparent."),
    _option("save_points", None, "tem|pts|json", "Write each result's landmarks beside it."),
    OPTIONS["detect"],
    OPTIONS["model"],
]
ALIGNING = [
    _option("size", SIZE, "WxH", "The picture's width and height in pixels."),
    _option("by", ANCHOR, "pupils|face", "Align on the pupils, or on all landmarks."),
    *FINISHING,
]
