"""Printed pages, set by Typst, which shapes any script and finds it a font among those installed."""

import json
import re
import shutil
import unicodedata
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from facetide.arrays import Pixels
from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, check_input, writing
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.provenance import comment

PAPERS = {"a4": "a4", "letter": "us-letter"}
"""Typst's name for each."""
_FAMILIES = ["Helvetica Neue", "Segoe UI", "Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans"]
_FONT_SUFFIXES = ".ttf", ".otf", ".ttc", ".otc"
_NOTO_NAMES = {"CJK": "CJK", "HIRAGANA": "CJK", "KATAKANA": "CJK", "HANGUL": "CJK", "CANADIAN": "Canadian Aboriginal"}
"""By the first word of a letter's Unicode name, where that is not the name of its Noto font."""
_UNFIT = re.compile(r"Math|Last ?Resort|Unifont|Blank|NotDef", re.IGNORECASE)
"""Fonts that claim a script, but draw it unshaped or as boxes."""
_NUMBER = re.compile(r"\+?(\(\d+\)|\d)([ ./-]*(\(\d+\)|\d))+")
_DPI = 300


def isolated(text: str) -> str:
    """The text with each line in its own direction, and telephone numbers left to right even in Arabic or Hebrew."""
    text = _NUMBER.sub(lambda number: f"\N{LEFT-TO-RIGHT OVERRIDE}{number[0]}\N{POP DIRECTIONAL FORMATTING}", text)
    return "\n".join(f"\N{FIRST STRONG ISOLATE}{line}\N{POP DIRECTIONAL ISOLATE}" for line in text.splitlines())


def is_font_file(font: AnyPath | None) -> bool:
    """Whether a font is named by its file, and not by its family."""
    return str(font).lower().endswith(_FONT_SUFFIXES)


def _fonts(font: AnyPath | None) -> tuple[Any, list[str]]:
    """The fonts on hand and the order in which to try their families, given the user's choice of a family or a file."""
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
    others = [family for family in fonts.families() if not _UNFIT.search(family)]
    others.sort(key=lambda family: ("Mono" in family, "Sans" not in family, family))
    return fonts, [*chosen[:1], *_FAMILIES, *others]


def _refusal(path: AnyPath, message: str) -> FacetideError:
    missing = re.search(r'"(.+)"`? could not be displayed', message)
    if missing is None:
        return FacetideError(f"{path}: cannot be typeset ({message}). Check the text, or name another font.")
    letter = missing[1][0]  # a backslash, if Typst wrote it as an escape
    script = unicodedata.name(letter, "").partition(" ")[0]
    known = unicodedata.category(letter)[0] in "LM" and script
    font = f"Noto Sans {_NOTO_NAMES.get(script, script.title())}" if known else "a font that has it"
    return FacetideError(
        f"{path}: no installed font can print {missing[1]!r}. Install {font}.", by_option="give a font file with --font"
    )


def write_page(
    layout: str, facts: dict[str, Any], pictures: list[Pixels], path: AnyPath, description: str, font: AnyPath | None
) -> None:
    """Fill a layout from pages/, and write it as PDF or as a picture. The facts go in as data, never as markup."""
    import typst

    fonts, families = _fonts(font)
    given = {"facts": json.dumps(facts | {"fonts": families, "mark": comment(description)})}
    with TemporaryDirectory(prefix="facetide-") as folder:
        for number, pixels in enumerate(pictures):
            Image.fromarray(pixels).save(Path(folder, f"{number}.jpg"), quality=95, subsampling="4:4:4")
        source = shutil.copy(Path(__file__).with_name("pages") / f"{layout}.typ", folder)
        compiler: Any = typst.Compiler(source, root=folder, font_paths=fonts, sys_inputs=given)
        try:
            # The standard for accessible PDF forbids empty boxes, so Typst refuses a letter that no font has.
            pdf = compiler.compile(pdf_standards="ua-1")
        except typst.TypstError as error:
            raise _refusal(path, error.message) from error
        if Path(path).suffix.lower() == ".pdf":
            with writing(path) as temporary:
                temporary.write_bytes(pdf)
        else:
            page = Image.open(BytesIO(compiler.compile(format="png", ppi=_DPI))).convert("RGB")
            page.info["dpi"] = _DPI, _DPI
            write_photo(read_photo(page), path, description)
