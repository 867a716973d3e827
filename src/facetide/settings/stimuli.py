"""The options that the verbs for research share. stimuli/stimuli.py checks them."""

from facetide.settings.kinds import Word
from facetide.settings.options import Option, Section
from facetide.settings.record import OPTIONS

SIZE, ANCHOR = "768x1024", "pupils"


def _option(name: str, default: str | None, metavar: str, help: str) -> Option:
    return Option(name, Section("Stimuli"), default, Word(metavar), help, ("photo",))


FINISHING = [
    _option("mask", None, "PARTS", "Hide all but these: skin, or face,ears,neck, or eyes,reverse, and others."),
    _option("background", None, "COLOUR", "Behind a mask and beyond the photo: white, #808080, transparent."),
    _option("save_points", None, "tem|pts|json", "Write each result's landmarks beside it."),
    OPTIONS["detect"],
    OPTIONS["model"],
]
ALIGNING = [
    _option("size", SIZE, "WxH", "In pixels."),
    _option("by", ANCHOR, "pupils|face", "Align on the pupils, or on all landmarks."),
    *FINISHING,
]
