"""Running a table of `age` jobs in one process."""

import inspect
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from facetide.api.age import age
from facetide.api.options import with_age
from facetide.bundle import Model, load_model
from facetide.errors import FacetideError
from facetide.io.files import AnyPath
from facetide.io.table import Row, read_table

_RENAMED = {"photo": "input", "from_age": "from"}
_ARGUMENTS = {
    _RENAMED.get(name, name.replace("_", "-")): name for name in inspect.signature(age).parameters if name != "progress"
}
"""The argument of `age` that each column fills."""
_ONE_FILE = ("input", "output", "points", "protect", "track", "model")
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
    if column in _ONE_FILE:
        return row.path(column)
    return _ages(row) if column == "to" else row.number(column) if column in _NUMBERS else row.text(column)


def _files(row: Row, *columns: str) -> set[str]:
    """Of a sound row; a bad one fails when its turn comes."""
    try:
        return {os.path.realpath(str(with_age(path)[0])) for column in columns for path in row.paths(column)}
    except FacetideError:
        return set()


def batch(table: AnyPath, *, model: Model | AnyPath | None = None) -> Iterator[Outcome]:
    """Run each row as it is asked for. A bad row gives an outcome with an error, and the rest still run."""
    rows = read_table(table, ("input", "output"))
    for column in sorted({column for row in rows for column in row.cells} - set(_ARGUMENTS)):
        likely = "".join(f" Did you mean {name!r}?" for name in get_close_matches(column, _ARGUMENTS, 1))
        raise FacetideError(f"{table}: the column {column!r} is not an option of age.{likely} Rename or remove it.")
    return _run(rows, load_model(model))


def _run(rows: list[Row], model: Model) -> Iterator[Outcome]:
    in_use = {file for row in rows for file in _files(row, "input", "points", "track", "model", *_SEVERAL_FILES)}
    for row in rows:
        try:
            arguments: dict[str, Any] = {"model": model} | {
                _ARGUMENTS[column]: _value(row, column) for column in ["input", *row.cells]
            }
        except FacetideError as error:
            yield Outcome(row.line, [], str(error))
            continue
        try:
            output = arguments.pop("output")
            progression = age(**arguments)
            for path in progression.paths(output):
                if os.path.realpath(path) in in_use:
                    raise FacetideError(
                        f"{path}: the table reads or has written this file. Choose another output name."
                    )
            outputs = progression.save(output)
            in_use.update(map(os.path.realpath, outputs))
            yield Outcome(row.line, outputs)
        except FacetideError as error:
            yield Outcome(row.line, [], str(row.error(str(error))))
