"""CSV tables as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from facetide.errors import FacetideError, UsageError
from facetide.io.files import AnyPath, as_spelt_on_disk, read_text
from facetide.io.values import Sex, parse_number, parse_sex

MOST_MEGABYTES = 50
_HEADER_WITHIN = 20
"""The lines among which the header is sought, since a title or notes may stand above it."""
_UNKNOWN = "NA", "N/A", "n/a", "#N/A", "NaN"
"""How R, spreadsheets and people write an empty cell. Letter case counts, since Na and Nan are names."""
_TOTAL = re.compile(r"(?i)((grand |sub-?)?tota(ls?|le|al)|sum(me)?|gesamt|ergebnis|average|mean):? [-+\d\s.,%]*")
"""The filled cells of the row of sums that a spreadsheet puts below a table, joined by spaces."""

Value = TypeVar("Value")


class RowError(FacetideError):
    """An error in one row, which names the table and the row."""


@dataclass(frozen=True, slots=True)
class Row:
    """One row. Its getters give None for an empty cell, and fail for this row alone, so the others can go on."""

    table: Path
    line: int
    cells: dict[str, tuple[str, ...]]
    """The cells that are not empty, by column. A column that is repeated may hold several."""
    decimal_comma: bool = False
    fault: str | None = None
    """Why none of the cells can be trusted, if so. Every getter raises it."""
    delimiter: str = ","

    def error(self, cause: str, column: str | None = None) -> RowError:
        """The error for a cause, which names this row and any column."""
        return RowError(f"{self.table}, row {self.line}" + (f", column {column!r}" if column else "") + f": {cause}")

    def texts(self, column: str) -> tuple[str, ...]:
        """The cells of a column that may be repeated."""
        if self.fault:
            raise self.error(self.fault)
        return self.cells.get(column, ())

    def parsed(self, column: str, parse: Callable[[str], Value]) -> Value | None:
        """A column's one value, by a parser that raises UsageError."""
        texts = self.texts(column)
        if len(set(texts)) > 1:
            raise self.error(f"given as both {texts[0]!r} and {texts[-1]!r}. Keep one.", column)
        try:
            return parse(texts[0]) if texts else None
        except UsageError as error:
            raise self.error(str(error), column) from error

    def text(self, column: str) -> str | None:
        """A column's text, with its accents composed."""
        return self.parsed(column, partial(normalize, "NFC"))

    def number(self, column: str) -> float | None:
        """A column's number, with the table's decimal mark."""
        return self.parsed(column, partial(parse_number, decimal_comma=self.decimal_comma))

    def sex(self, column: str) -> Sex | None:
        """The sex that a column names."""
        return self.parsed(column, parse_sex)

    def path(self, column: str) -> Path | None:
        """A column's path, which starts at the table's folder."""
        return self.parsed(column, self._from_table_folder)

    def paths(self, column: str) -> list[Path]:
        """The paths of a column that may be repeated."""
        return [self._from_table_folder(text) for text in self.texts(column)]

    def _from_table_folder(self, text: str) -> Path:
        path = Path(text.replace("\\", "/"))
        return as_spelt_on_disk(self.table.parent / (path.expanduser() if path.parts[:1] == ("~",) else path))


def column_name(heading: str) -> str:
    """A heading in lower case, with single dashes between its words."""
    return re.sub(r"[\s_-]+", "-", heading.lower()).strip("-")


def _header(
    path: AnyPath, text: str, required: Collection[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The line number, delimiter and columns of the first line that names every required column."""
    missing = set(required)
    for number, line in enumerate(islice(StringIO(text), _HEADER_WITHIN), 1):
        splits = {mark: next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True)) for mark in ",;\t"}
        delimiter = max(splits, key=lambda mark: len(splits[mark]))
        columns = [aliases.get(name, name) for name in map(column_name, splits[delimiter])]
        missing = min(missing, set(required) - set(columns), key=len)
        if any(columns) and not missing:
            return number, delimiter, columns
    names = " or ".join(map(repr, sorted(missing)))
    raise FacetideError(f"{path}: no column is headed {names}. Start the table with a row such as {','.join(required)}")


def records(path: AnyPath, text: str, skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each record that is not blank, after skipping some lines."""
    lines = (line.rstrip(" \n") + "\n" for line in islice(StringIO(text), skipped, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise FacetideError(f"{path}, row {line}: cannot be read ({error}). Check its quotation marks.") from error


def _has_decimal_points(text: str) -> bool:
    """Whether a table with semicolons writes 7.5. A point before three digits may mark thousands instead."""
    return not re.search(r"\d,\d", text) and bool(re.search(r'(?m)(^|;)[ "]*-?\d*\.(\d\d?|\d{4,})[ "]*(;|$)', text))


def read_table(path: AnyPath, required: Collection[str], aliases: Mapping[str, str] | None = None) -> list[Row]:
    """The rows, without blank ones and totals. `required` columns must be in the header, and filled in a sound row."""
    text, table = read_text(path, MOST_MEGABYTES), Path(path)
    header_line, delimiter, columns = _header(path, text, required, aliases or {})
    rows, decimal_comma = list[Row](), delimiter == ";" and not _has_decimal_points(text)
    for line, texts in records(path, text, header_line, delimiter):
        if rows and _TOTAL.fullmatch(" ".join(filter(None, texts))):
            continue
        cells: dict[str, tuple[str, ...]] = {}
        for column, cell in zip(columns, texts, strict=False):
            if column and cell and (column in required or cell not in _UNKNOWN):
                cells[column] = (*cells.get(column, ()), cell)
        fault = next((f"column {name!r} is empty. Fill it in." for name in required if name not in cells), None)
        if len(texts) > len(columns) or (texts[-1] and not columns[len(texts) - 1]):
            fault = f"has more cells than the header has names. Remove the extra {delimiter!r}, or quote its cell."
        rows.append(Row(table, line, cells, decimal_comma, fault, delimiter))
    if not rows:
        raise FacetideError(f"{path}: there are no rows below the header. Add at least one.")
    return rows
