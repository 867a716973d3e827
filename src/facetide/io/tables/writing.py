"""Writing a CSV table that a spreadsheet opens as it was meant."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from facetide.io.tables.reading import Row

Cell = str | int | float
_LONGEST = 32_000
"""The most characters in a cell. Excel spills a cell of more than 32,767 into new rows."""
_NOT_PLAIN = re.compile(r"\s*[-=+@]|[\t\r]|[\W\d_eE]+$")
"""What would be taken for a formula, a number or a date."""


def _text(cell: Cell, decimal_comma: bool) -> str:
    if not isinstance(cell, str):
        return str(cell).replace(".", "," if decimal_comma else ".")
    cell = cell.replace("\0", "")
    cell = cell if len(cell) <= _LONGEST else cell[:_LONGEST] + "\N{HORIZONTAL ELLIPSIS}"
    return f"'{cell}" if _NOT_PLAIN.match(cell) else cell


def write_csv(file: Path, rows: Iterable[Sequence[Cell]], like: Row) -> None:
    """Write rows for the spreadsheet that saved the row `like`, with the byte-order mark that Excel needs."""
    with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        writer = csv.writer(stream, delimiter=";" if like.delimiter == ";" else ",")
        writer.writerows([_text(cell, like.decimal_comma) for cell in row] for row in rows)
