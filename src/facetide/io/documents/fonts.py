"""Choosing the fonts of a page among those installed, so that each script is set in one family."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_input

_USUAL = ["Helvetica Neue", "Segoe UI", "Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans"]
_SUFFIXES = ".ttf", ".otf", ".ttc", ".otc"
_SCRIPTS = dict.fromkeys(["CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC"], "CJK")
_SCRIPTS["CANADIAN"] = "Canadian Aboriginal"
"""By the first word of a letter's Unicode name, where that is not the name of its Noto font."""
_REGIONS = {"JP": re.compile("[\u3040-\u30ff]"), "KR": re.compile("[\uac00-\ud7af]"), "SC": re.compile("")}
"""The languages draw shared characters differently. Kana give Japanese away, and Hangul Korean."""
_UNFIT = re.compile(r"Math|Last ?Resort|Unifont|Blank|NotDef", re.IGNORECASE)
"""Fonts that claim a script, but draw it unshaped or as boxes."""
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_TRIAL = (
    b'#set document(title: "Trial")\n#set text(font: sys.inputs.family, fallback: false)\n'
    b"#sys.inputs.letters #strong(sys.inputs.letters)"
)
STANDARD: Any = "ua-1"
"""The standard for accessible PDF. It forbids empty boxes, so Typst refuses a letter that no font has."""


def is_font_file(font: AnyPath | None) -> bool:
    """Whether a font is named by its file, and not by its family."""
    return str(font).lower().endswith(_SUFFIXES)


def script_of(letter: str) -> str | None:
    """A letter's script as Noto's fonts name it, or None for a digit, a sign or an accent that scripts share."""
    word = re.split("[ -]", unicodedata.name(letter, ""))[0]
    if unicodedata.category(letter)[0] not in "LM" or word in ("", "COMBINING", "VARIATION"):
        return None
    return _SCRIPTS.get(word, word.title())


def noto_font(script: str) -> str:
    """The name of the Noto family for a script."""
    return "Noto Sans" if script in ("Latin", "Greek", "Cyrillic") else f"Noto Sans {script}"


def fonts_for(text: str, font: AnyPath | None) -> tuple[Any, list[Any]]:
    """The fonts on hand, and Typst's list of families for this text, given the user's choice of a family or a file.

    Each script gets the first family that has all its letters: a word that mixes two fonts falls apart in Arabic.
    """
    fonts, chosen = _installed(font)
    on_hand = [family for family in fonts.families() if not _UNFIT.search(family)]
    on_hand.sort(key=lambda family: ("Mono" in family, "Sans" not in family, family))
    usual = [family for family in _USUAL if family in on_hand]
    scripts = defaultdict(list)
    for letter in sorted(set(text)):
        scripts[script_of(letter)].append(letter)

    covers = []
    for script, letters in ((script, "".join(letters)) for script, letters in scripts.items() if script):
        if letters.isascii():
            continue
        noto = noto_font(script)
        if script == "CJK":
            noto += " " + next(region for region, sign in _REGIONS.items() if sign.search(letters))
        families = dict.fromkeys([*chosen, *[noto] * (noto in on_hand and noto not in usual), *usual, *on_hand])
        if family := next((family for family in families if _prints(fonts, family, letters)), None):
            covers.append((family, letters + _JOINERS * (script != "Latin")))
    return fonts, [*covers, *dict.fromkeys([*chosen, *usual, *(family for family, _ in covers), *on_hand])]


def _installed(font: AnyPath | None) -> tuple[Any, list[str]]:
    """The fonts on hand, and a list of the family that the user chose, if any."""
    import typst

    if font is not None and is_font_file(font):
        file = check_input(font).resolve()
        fonts = typst.Fonts(font_paths=[file.parent])
        chosen = [face.family for face in fonts.fonts() if face.path and Path(face.path).resolve() == file]
    else:
        fonts = typst.Fonts()
        chosen = [family for family in fonts.families() if family.lower() == str(font).lower()]
    if font is not None and not chosen:
        raise UsageError(f"{font}: not an installed font, nor a font file. Give a font's name, or a .ttf or .otf file.")
    return fonts, chosen[:1]


def _prints(fonts: Any, family: str, letters: str) -> bool:
    """Whether a family has all these letters, in plain and in bold."""
    import typst

    compiler = typst.Compiler(_TRIAL, font_paths=fonts, sys_inputs={"family": family, "letters": letters})
    try:
        compiler.compile(pdf_standards=STANDARD)
    except typst.TypstError:
        return False
    return True
