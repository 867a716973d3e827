"""Reading WebMorph's three tables: of transforms, of averages and of edits."""

import re
from collections.abc import Callable
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path

from facetide.batches.chains import Plans
from facetide.batches.jobs import JobTable
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, read_text
from facetide.io.images.decoding import READ_SUFFIXES
from facetide.io.tables.reading import MOST_MEGABYTES, Row, RowError, read_table, records
from facetide.io.values import parse_number
from facetide.settings.kinds import number_between, one_of
from facetide.settings.record import MOST_AMOUNT
from facetide.stimuli.edits import EDITS

_PHOTOS = "trans-img", "from-img", "to-img"
_AMOUNTS = "shape", "color", "texture"
_TITLE_LINES = 20


class _Column(Row):
    """A column of the table of averages, which is one job as a row of the other tables is."""

    def error(self, cause: str, column: str | None = None) -> RowError:
        return RowError(f"{self.table}, column {self.line}: {cause}")


def _amounts(row: Row) -> list[float]:
    def parse(text: str) -> float:
        number = parse_number(text.removesuffix("%").replace(",", "."))  # no amount is large enough to mark thousands
        return number_between(number, -100 * MOST_AMOUNT, 100 * MOST_AMOUNT, "the percentage") / 100

    return [row.parsed(column, parse) or 0.0 for column in _AMOUNTS]


def _read_transforms(table: AnyPath, model: Model) -> JobTable:
    rows = read_table(table, (*_PHOTOS, *_AMOUNTS, "outname"), {"colour": "color"})
    cells = [cell for row in rows for column in _AMOUNTS for cell in row.cells.get(column, ())]
    # A spreadsheet holds 50% as 0.5, and may save it so.
    if all(re.fullmatch(r"[-+]?[0-3]?([.,]\d+)?", cell) for cell in cells) and re.search("[1-9]", "".join(cells)):
        raise FacetideError(f"{table}: the amounts look like fractions, not percent. Write 50 or 50% for a half.")
    return Plans("transform", _PHOTOS, _amounts).table(rows, model)


def _edits(row: Row) -> list[tuple[str, str]]:
    """The name and the checked text of each edit, in order. FALSE is an empty cell."""

    def plain(text: str) -> str:
        return "" if text.lower() == "false" else "".join(text.lower().split())

    def checked(name: str, text: str) -> str:
        if text := plain(text):
            EDITS[name](text)
        return text

    def order(text: str) -> list[str]:
        return [one_of(name, EDITS, "an edit") for name in plain(text).split(",") if name]

    names = row.parsed("order", order) or EDITS
    return [(name, text) for name in names if (text := row.parsed(name, partial(checked, name)))]


def _read_edits(table: AnyPath, model: Model) -> JobTable:
    rows = read_table(table, ("image", "outname"))
    for column in sorted({column for row in rows for column in row.cells} - {"image", "outname", "order", *EDITS}):
        raise FacetideError(f"{table}: the column {column!r} is not an edit. Choose from: {', '.join(EDITS)}.")
    return Plans("edit", ("image",), _edits).table(rows, model)


def _averages_start(text: str) -> tuple[int, str] | None:
    """The lines before a table of averages, and its delimiter. It has no header, so it is known by its names."""
    titled = False
    for number, line in enumerate(islice(StringIO(text), _TITLE_LINES)):
        delimiter = max("\t,;", key=line.count)
        names = [name for cell in line.lower().split(delimiter) if (name := cell.strip(' \t\n"'))]
        if {"input", "output"} & {*names}:
            break
        if names and all(name[0] == "/" or (not titled and name.endswith(tuple(READ_SUFFIXES))) for name in names):
            return number, delimiter
        titled |= bool(names)
    return None


def _read_averages(skipped: int, delimiter: str, table: AnyPath, model: Model) -> JobTable:
    """The jobs in a table of which each column names an average, and then its photos."""
    text, columns = read_text(table, MOST_MEGABYTES), dict[int, list[str]]()
    head, *body = (cells for _, cells in records(table, text, skipped, delimiter))
    names = {number: name for number, name in enumerate(head, 1) if name}
    for number, cell in ((number, cell) for cells in body for number, cell in enumerate(cells, 1) if cell):
        columns.setdefault(number, []).append(cell)
    for number in sorted(names.keys() ^ columns.keys()):
        raise FacetideError(f"{table}, column {number}: put an average's name in the first row, and its photos below.")
    jobs: list[Row] = [
        _Column(Path(table), number, {"outname": (names[number],), "first": (first,), "others": tuple(others)})
        for number, (first, *others) in sorted(columns.items())
    ]
    return Plans("average", ("first", "others"), lambda _: []).table(jobs, model)


def reader_of(table: AnyPath) -> Callable[[AnyPath, Model], JobTable] | None:
    """The function that reads a table's jobs, if it is one of WebMorph's."""
    text = read_text(table, MOST_MEGABYTES)
    for heading, reader in ("trans[ _-]img", _read_transforms), ("outname", _read_edits):
        if re.search(rf'(?im)(^|[\t,;])[ "]*{heading}[ "]*([\t,;]|$)', text):
            return reader
    start = _averages_start(text)
    return partial(_read_averages, *start) if start else None
