"""WebMorph's table of transforms."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from facetide.api.difference import Canvas, prototype
from facetide.api.edit import MOST_AMOUNT, Edit
from facetide.api.options import number_between
from facetide.api.sitters import Sitter, points_beside
from facetide.api.stimuli import Finish, Stimuli, Stimulus
from facetide.attributes.prototype import Prototype, difference
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, check_output, read_text
from facetide.io.photo import PHOTO_SUFFIXES
from facetide.io.table import MOST_MEGABYTES, Row, read_table
from facetide.io.values import parse_number

Claim = Callable[[list[Path]], None]
"""Refuses files that a table must not write."""
_PHOTOS = "trans-img", "from-img", "to-img"
_AMOUNTS = "shape", "color", "texture"


def is_webmorph(table: AnyPath) -> bool:
    return bool(re.search(r'(?im)(^|[\t,;])[ "]*trans[ _-]img[ "]*([\t,;]|$)', read_text(table, MOST_MEGABYTES)))


def _percent(row: Row, column: str) -> float:
    def parse(text: str) -> float:
        number = parse_number(text.removesuffix("%"), decimal_comma=row.decimal_comma)
        return number_between(number, -100 * MOST_AMOUNT, 100 * MOST_AMOUNT, "the percentage")

    return row.parsed(column, parse) or 0.0


def read_transforms(table: AnyPath) -> list[Row]:
    rows = read_table(table, (*_PHOTOS, *_AMOUNTS, "outname"), {"colour": "color"})
    cells = [cell for row in rows for column in _AMOUNTS for cell in row.cells.get(column, ())]
    # A spreadsheet holds 50% as 0.5, and may save it so.
    if all(re.fullmatch(r"[-+]?[0-3]?([.,]\d+)?", cell) for cell in cells) and re.search("[1-9]", "".join(cells)):
        raise FacetideError(f"{table}: the amounts look like fractions, not percent. Write 50 or 50% for a half.")
    return rows


def _path(row: Row, column: str) -> Path:
    """WebMorph's paths start with / at its project, which is the table's folder, unless the row's photo says not."""
    subject, path = (Path(row.path(name) or "") for name in (_PHOTOS[0], column))
    if str(row.text(column)).startswith(("/", "\\")) and not (subject.is_file() and subject.is_absolute()):
        path = row.table.parent / path.relative_to(path.anchor)
    return path if column != "outname" or re.fullmatch(r"\.[A-Za-z]\w{2,3}", path.suffix) else Path(f"{path}.jpg")


def photos_of(row: Row) -> list[str]:
    """Of a faulty row too: it will not run, but its photos must not be written over either."""
    try:
        return [os.path.realpath(_path(replace(row, fault=None), column)) for column in _PHOTOS]
    except (FacetideError, ValueError):
        return []


def transformer(model: Model) -> Callable[[Row, Claim], list[Path]]:
    """Writes a row's picture. Rows mostly share their photos, so the last few stay fitted."""

    def sitter(path: Path) -> Sitter:
        return Sitter(path, points_beside(path), path.stem)

    @lru_cache(2)
    def canvas(path: Path) -> Canvas:
        return Canvas(sitter(path).seen(model))

    @lru_cache(16)
    def end(path: Path) -> Prototype:
        return prototype(model, [sitter(path)])

    def transformed(row: Row, claim: Claim) -> list[Path]:
        shape, colour, texture = (_percent(row, column) / 100 for column in _AMOUNTS)
        subject, first, second = (_path(row, column) for column in _PHOTOS)
        output = _path(row, "outname")
        claim([check_output(output, PHOTO_SUFFIXES)])
        face, whole = canvas(subject), difference(model.morphable, end(first), end(second))
        change = Edit(shape=shape, colour=colour, texture=texture).scaled(whole)
        how = f"Transform along the difference of two faces, shape {shape:g}, colour {colour:g}, texture {texture:g}"
        return Stimuli([Stimulus(subject.stem, lambda: face.changed(change), Finish())], how, model, []).save(output)

    return transformed
