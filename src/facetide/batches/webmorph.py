"""WebMorph's table of transforms."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from facetide.attributes.prototype import Prototype, difference
from facetide.batches.jobs import Job, JobTable, Made
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, as_spelt_on_disk, check_output, read_text
from facetide.io.images.photo import PHOTO_SUFFIXES
from facetide.io.tables.reading import MOST_MEGABYTES, Row, read_table
from facetide.io.values import parse_number
from facetide.notes import noting
from facetide.pipeline.changes import scaled
from facetide.settings.kinds import number_between
from facetide.settings.record import MOST_AMOUNT, Settings
from facetide.stimuli.difference import Canvas, prototype
from facetide.stimuli.marked_photos import MarkedPhoto, inputs_of, points_beside
from facetide.stimuli.stimuli import Finish, Stimuli, Stimulus

_PHOTOS = "trans-img", "from-img", "to-img"
_AMOUNTS = "shape", "color", "texture"


def is_webmorph(table: AnyPath) -> bool:
    """Whether a table has WebMorph's heading for the photo to transform."""
    return bool(re.search(r'(?im)(^|[\t,;])[ "]*trans[ _-]img[ "]*([\t,;]|$)', read_text(table, MOST_MEGABYTES)))


def _percent(row: Row, column: str) -> float:
    def parse(text: str) -> float:
        number = parse_number(text.removesuffix("%"), decimal_comma=row.decimal_comma)
        return number_between(number, -100 * MOST_AMOUNT, 100 * MOST_AMOUNT, "the percentage")

    return row.parsed(column, parse) or 0.0


def read_transforms(table: AnyPath, model: Model) -> JobTable:
    """The jobs in WebMorph's table of transforms."""
    rows = read_table(table, (*_PHOTOS, *_AMOUNTS, "outname"), {"colour": "color"})
    cells = [cell for row in rows for column in _AMOUNTS for cell in row.cells.get(column, ())]
    # A spreadsheet holds 50% as 0.5, and may save it so.
    if all(re.fullmatch(r"[-+]?[0-3]?([.,]\d+)?", cell) for cell in cells) and re.search("[1-9]", "".join(cells)):
        raise FacetideError(f"{table}: the amounts look like fractions, not percent. Write 50 or 50% for a half.")
    return JobTable(rows, _PHOTOS[0], _reads, _plan, _Transformer(model))


def _path(row: Row, column: str) -> Path:
    """WebMorph's paths start with / at its project, which is the table's folder, unless the row's photo says not."""
    subject, path = (Path(row.path(name) or "") for name in (_PHOTOS[0], column))
    if str(row.text(column)).startswith(("/", "\\")) and not (subject.is_file() and subject.is_absolute()):
        path = as_spelt_on_disk(row.table.parent / path.relative_to(path.anchor))
    return path if column != "outname" or re.fullmatch(r"\.[A-Za-z]\w{2,3}", path.suffix) else Path(f"{path}.jpg")


def _reads(row: Row) -> list[Path]:
    try:
        photos = [_path(replace(row, fault=None), column) for column in _PHOTOS]
        return [Path(str(file)) for file in inputs_of([MarkedPhoto(photo, None, photo.stem) for photo in photos])]
    except (FacetideError, OSError, ValueError):
        return []


def _plan(row: Row) -> Job:
    amounts = [_percent(row, column) / 100 for column in _AMOUNTS]
    output = _path(row, "outname")
    return Job({"photos": [_path(row, column) for column in _PHOTOS], "amounts": amounts, "output": output}, [output])


def _marked(path: Path) -> MarkedPhoto:
    return MarkedPhoto(path, points_beside(path), path.stem)


@dataclass
class _Transformer:
    """Writes a row's picture. Rows mostly share their photos, so the last few stay fitted."""

    model: Model

    @cached_property
    def _canvas(self) -> Callable[[Path], Canvas]:
        return lru_cache(2)(lambda path: Canvas(_marked(path).face(self.model)))

    @cached_property
    def _end(self) -> Callable[[Path], Prototype]:
        return lru_cache(16)(lambda path: prototype(self.model, [_marked(path)]))

    def __call__(self, arguments: dict[str, Any]) -> Made:
        (subject, first, second), (shape, colour, texture) = arguments["photos"], arguments["amounts"]
        output = check_output(arguments["output"], PHOTO_SUFFIXES)
        with noting() as notes:
            face = self._canvas(subject)
            whole = difference(self.model.morphable, self._end(first), self._end(second))
        change = scaled(whole, Settings(shape=shape, colour=colour, texture=texture))
        how = f"Transform along the difference of two faces, shape {shape:g}, colour {colour:g}, texture {texture:g}"
        picture = Stimulus(subject.stem, lambda: face.changed(change), Finish())
        return Made(Stimuli([picture], how, self.model, []).save(output), notes=[note.text for note in notes])
