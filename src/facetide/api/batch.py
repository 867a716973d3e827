"""Running a table of `age` jobs, or one of WebMorph's transforms, in one process."""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from facetide.api.age import age
from facetide.api.options import NAME_AND_AGE
from facetide.api.progression import of_photo
from facetide.api.report import report
from facetide.api.webmorph import Claim, is_webmorph, photos_of, read_transforms, transformer
from facetide.bundle import Model, load_model
from facetide.errors import FacetideError
from facetide.io.files import AnyPath
from facetide.io.table import Row, RowError, read_table
from facetide.io.typesetting import is_font_file

_RENAMED = {"photo": "input", "from_age": "from"}
_ARGUMENTS = {
    _RENAMED.get(name, name.replace("_", "-")): name for name in inspect.signature(age).parameters if name != "progress"
}
"""The argument of `age` that each column fills."""
_ONE_FILE = ("input", "output", "points", "protect", "track", "model", "poster", "layers", "report")
_SEVERAL_FILES = ("into", "also", "relative")
_NUMBERS = ("from", "relative-amount", "turn", "seed")


@dataclass(frozen=True)
class Outcome:
    line: int
    """Of the row in the table."""
    outputs: list[Path]
    error: str | None = None


def _ages(row: Row) -> str | None:
    """Where a comma is the decimal mark, it cannot also separate ages."""
    text = row.text("to")
    if text is None or not row.decimal_comma or len(re.findall(r"\d,\d", text)) > len(text.split()):
        return text
    if re.search(r"\d,\d\d", text):
        raise row.error(f"{text!r} could be one age or two. Separate ages by spaces, or use a decimal point.", "to")
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _value(row: Row, column: str) -> Any:
    if column in _SEVERAL_FILES:
        return row.paths(column)
    if column in _ONE_FILE or (column == "font" and is_font_file(row.text(column))):
        return row.path(column)
    return _ages(row) if column == "to" else row.number(column) if column in _NUMBERS else row.text(column)


def _files(row: Row, *columns: str) -> set[str]:
    """Of a faulty row too: it will not run, but its photo must not be written over either."""
    paths = [path for column in columns for path in replace(row, fault=None).paths(column)]
    without_ages = [match[1] for path in paths if (match := NAME_AND_AGE.fullmatch(str(path)))]
    return {os.path.realpath(name) for name in (*map(str, paths), *without_ages)}


def batch(table: AnyPath, *, model: Model | AnyPath | None = None) -> Iterator[Outcome]:
    """Run each row as it is asked for. A bad row gives an outcome with an error, and the rest still run."""
    if is_webmorph(table):
        rows = read_transforms(table)
        return _run(rows, transformer(load_model(model)), {file for row in rows for file in photos_of(row)})
    rows = read_table(table, ("input", "output"))
    for column in sorted({column for row in rows for column in row.cells} - set(_ARGUMENTS)):
        likely = "".join(f" Did you mean {name!r}?" for name in get_close_matches(column, _ARGUMENTS, 1))
        raise FacetideError(f"{table}: the column {column!r} is not an option of age.{likely} Rename or remove it.")
    inputs = {
        file for row in rows for file in _files(row, "input", "points", "protect", "track", "model", *_SEVERAL_FILES)
    }
    return _run(rows, partial(_age_row, load_model(model)), inputs)


def _age_row(model: Model, row: Row, claim: Claim) -> list[Path]:
    arguments: dict[str, Any] = {"model": model}
    arguments |= {_ARGUMENTS[column]: _value(row, column) for column in ["input", *row.cells]}
    output, last = arguments.pop("output"), arguments.pop("report", None)
    claim([arguments[name] for name in ("poster", "layers") if name in arguments])
    result = age(**arguments)
    claim([*result.paths(output), *filter(None, [last])])
    result.save(output)
    if last:
        report(of_photo(result), last, **{name: arguments[name] for name in ("paper", "font") if name in arguments})
    return result.saved


def _run(rows: list[Row], job: Callable[[Row, Claim], list[Path]], in_use: set[str]) -> Iterator[Outcome]:
    claimed: list[str] = []

    def claim(paths: list[Path]) -> None:
        for path in paths:
            if (file := os.path.realpath(path)) in in_use or file in claimed:
                raise FacetideError(f"{path}: the table reads or has written this file. Choose another output name.")
            claimed.append(file)

    for row in rows:
        claimed.clear()
        try:
            outputs = job(row, claim)
        except FacetideError as error:
            yield Outcome(row.line, [], str(error if isinstance(error, RowError) else row.error(str(error))))
        else:
            in_use.update(map(os.path.realpath, outputs))
            yield Outcome(row.line, outputs)
