"""Printed pages, set by Typst, which shapes any script."""

import json
import re
import shutil
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from facetide.arrays import Pixels
from facetide.errors import FacetideError, UsageError
from facetide.io.documents.fonts import STANDARD, fonts_for, noto_font, script_of
from facetide.io.files import AnyPath, writing
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.provenance import comment

PAPERS = {"a4": (595.276, 841.89), "letter": (612, 792)}
"""Points."""
_NUMBER = re.compile(r"([A-Z]+-|\+)?(\(\d+\)|\d)([ ./-]*(\(\d+\)|\d))+")
_FEWEST_DIGITS = 5
"""Of a telephone number or a case number."""


def isolated(text: str) -> str:
    """The text with each line in its own direction, and telephone numbers left to right even in Arabic or Hebrew."""

    def held(number: re.Match[str]) -> str:
        is_grouped = _FEWEST_DIGITS <= sum(map(str.isdigit, number[0])) < len(number[0])
        return f"\N{LEFT-TO-RIGHT OVERRIDE}{number[0]}\N{POP DIRECTIONAL FORMATTING}" if is_grouped else number[0]

    lines = _NUMBER.sub(held, text).splitlines()
    return "\n".join(f"\N{FIRST STRONG ISOLATE}{line}\N{POP DIRECTIONAL ISOLATE}" for line in lines)


def _refusal(path: AnyPath, message: str) -> FacetideError:
    if message.startswith("assertion failed: "):  # a layout's own words for the user
        return UsageError(f"{path}: {message.partition(': ')[2]}")
    missing = re.search(r'"(.+)"`? could not be displayed', message)
    if missing is None:
        return FacetideError(f"{path}: cannot be typeset ({message}). Check the text, or name another font.")
    script = script_of(missing[1][0])  # none, if Typst wrote it as an escape
    font = noto_font(script) if script else "a font that has it"
    return FacetideError(
        f"{path}: no installed font can print {missing[1]!r}. Install {font}.", by_option="give a font file with --font"
    )


def write_page(
    layout: str,
    facts: dict[str, Any],
    pictures: list[Pixels],
    path: AnyPath,
    description: str,
    font: AnyPath | None,
    *,
    files: Mapping[str, bytes] = {},
    ppi: float = 300,
) -> None:
    """Fill a layout from pages/, and write it as PDF or as a picture. The facts go in as data, never as markup.

    The layout finds the pictures as 0.jpg and so on, with their `aspects` among the facts, and `files` by their names.
    """
    import typst

    fonts, families = fonts_for(json.dumps(facts, ensure_ascii=False), font)
    aspects = [pixels.shape[1] / len(pixels) for pixels in pictures]
    given = {"facts": json.dumps(facts | {"aspects": aspects, "fonts": families, "mark": comment(description)})}
    with TemporaryDirectory(prefix="facetide-") as folder:
        for number, pixels in enumerate(pictures):
            Image.fromarray(pixels).save(Path(folder, f"{number}.jpg"), quality=95, subsampling="4:4:4")
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        for name in "common.typ", f"{layout}.typ":
            source = shutil.copy(Path(__file__).with_name("pages") / name, folder)
        compiler: Any = typst.Compiler(source, root=folder, font_paths=fonts, sys_inputs=given)
        try:
            pdf = compiler.compile(pdf_standards=STANDARD)
        except typst.TypstError as error:
            raise _refusal(path, error.message) from error
        if Path(path).suffix.lower() == ".pdf":
            with writing(path) as temporary:
                temporary.write_bytes(pdf)
        else:
            page = Image.open(BytesIO(compiler.compile(format="png", ppi=ppi))).convert("RGB")
            page.info["dpi"] = ppi, ppi
            write_photo(read_photo(page), path, description)
