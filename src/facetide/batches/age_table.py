"""A table of `age` jobs."""

import datetime
import inspect
import re
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from facetide.api.age import age
from facetide.batches.jobs import Job, JobTable, Made
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.io.documents.typesetting import is_font_file
from facetide.io.files import AnyPath
from facetide.io.meshes.companions import library_and_texture
from facetide.io.meshes.reading import files_read_with
from facetide.io.placeholders import filled
from facetide.io.tables.reading import Row, read_table
from facetide.io.video.reading import is_clip
from facetide.notes import noting
from facetide.pipeline.options import NAME_AND_AGE, span

_RENAMED = {"photo": "input", "from_age": "from"}
_ARGUMENTS = {
    _RENAMED.get(name, name.replace("_", "-")): name for name in inspect.signature(age).parameters if name != "progress"
}
"""The argument of `age` that each column fills."""
_ONE_INPUT = ("input", "points", "protect", "track", "model")
_SEVERAL_INPUTS = ("into", "also", "relative")
_OUTPUTS = ("poster", "layers", "output", "report")
_NUMBERS = ("from", "relative-amount", "turn", "seed")


def read_age_table(table: AnyPath, model: Model) -> JobTable:
    rows = read_table(table, ("input", "output"))
    for column in sorted({column for row in rows for column in row.cells} - set(_ARGUMENTS)):
        likely = "".join(f" Did you mean {name!r}?" for name in get_close_matches(column, _ARGUMENTS, 1))
        raise FacetideError(f"{table}: the column {column!r} is not an option of age.{likely} Rename or remove it.")
    return JobTable(rows, "input", _reads, partial(_plan, datetime.date.today()), partial(_perform, model))


def _ages(row: Row) -> str | None:
    """Where a comma is the decimal mark, it cannot also separate ages."""
    text = row.text("to")
    if text is None or not row.decimal_comma or len(re.findall(r"\d,\d", text)) > len(text.split()):
        return text
    if re.search(r"\d,\d\d", text):
        raise row.error(f"{text!r} could be one age or two. Separate ages by spaces, or use a decimal point.", "to")
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _value(row: Row, column: str) -> Any:
    if column in _SEVERAL_INPUTS:
        return row.paths(column)
    if column in _ONE_INPUT + _OUTPUTS or (column == "font" and is_font_file(row.text(column))):
        return row.path(column)
    return _ages(row) if column == "to" else row.number(column) if column in _NUMBERS else row.text(column)


def _reads(row: Row) -> list[Path]:
    row = replace(row, fault=None)
    paths = [path for column in _ONE_INPUT + _SEVERAL_INPUTS for path in row.paths(column)]
    without_ages = [Path(match[1]) for path in paths if (match := NAME_AND_AGE.fullmatch(str(path)))]
    beside = [file for path in row.paths("input") for file in files_read_with(path)]
    return [*paths, *without_ages, *beside, *filter(is_font_file, row.paths("font"))]


def _filled(pattern: Path, ages: list[float], hosts: int) -> list[Path]:
    return [*dict.fromkeys(Path(filled(pattern, years, host + 1)) for years in ages for host in range(hosts))]


def _beside(output: Path, source: Path) -> tuple[Path, ...]:
    """The files that a mesh gets if its source has a texture."""
    first = {".obj": 0, ".ply": 1}.get(output.suffix.lower())
    if first is None or not (source.suffix.lower() == ".glb" or files_read_with(source)):
        return ()
    return library_and_texture(output)[first:]


def _plan(today: datetime.date, row: Row) -> Job:
    given = {_ARGUMENTS[column]: _value(row, column) for column in ["input", *row.cells]}
    if "born" in given and "to" not in given:
        given.setdefault("on", today)  # so that tomorrow it is another job
    _, ages = span(*map(given.get, ("to", "from_age", "born", "taken", "on")))
    writes: list[Path] = []
    for name in filter(given.__contains__, _OUTPUTS):
        each = name in ("layers", "output") and not is_clip(given["photo"])
        writes += _filled(given[name], ages, len(given.get("into", ())) or 1) if each else [given[name]]
    return Job(given, [*writes, *(file for output in writes for file in _beside(output, given["photo"]))])


def _perform(model: Model, arguments: dict[str, Any]) -> Made:
    arguments = {"model": model, **arguments}
    with noting() as notes:
        outputs = age(**arguments).saved
    estimates = [note.assumed for note in notes if note.assumed]
    faces = [(years, male) for name, years, male in estimates if name.startswith(str(arguments["photo"]))]
    return Made(
        outputs,
        [] if {"from_age", "taken"} & set(arguments) else [round(float(years), 1) for years, _ in faces],
        [] if "sex" in arguments else ["male" if male > 0.5 else "female" for _, male in faces],
        [note.text for note in notes],
    )
