"""A table of jobs for `age` and `transform`. Its columns are `input` and the options in the record of settings."""

import datetime
import re
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from facetide.api.change import run_change, settings_of_a_change
from facetide.batches.jobs import Job, JobResult, JobTable
from facetide.bundle import Model
from facetide.errors import FacetideError
from facetide.io.documents.fonts import is_font_file
from facetide.io.files import AnyPath
from facetide.io.meshes.companions import library_and_texture
from facetide.io.meshes.reading import files_read_with
from facetide.io.placeholders import filled
from facetide.io.tables.reading import Row, read_table
from facetide.io.video.reading import is_clip
from facetide.notes import Estimated
from facetide.settings.ages import NAME_AND_AGE, TargetAges
from facetide.settings.kinds import Amounts, Input, Number, Output, with_face
from facetide.settings.options import Option
from facetide.settings.record import OPTIONS
from facetide.stimuli.marked_photos import files_read_for

_COLUMNS = {option.column: option for option in OPTIONS.values()}
_INPUTS = ["input", *(column for column, option in _COLUMNS.items() if isinstance(option.kind, Input))]
_OUTPUTS = {name: option.kind for name, option in OPTIONS.items() if isinstance(option.kind, Output)}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def read_age_table(table: AnyPath, model: Model) -> JobTable:
    """The jobs in a table, whose columns are checked before any row runs."""
    rows = read_table(table, ("input", "output"))
    for column in sorted({column for row in rows for column in row.cells} - {"input", *_COLUMNS}):
        likely = "".join(f" Did you mean {name!r}?" for name in get_close_matches(column, _COLUMNS, 1))
        raise FacetideError(f"{table}: the column {column!r} is not an option.{likely} Rename or remove it.")
    return JobTable(rows, "input", _reads, partial(_plan, datetime.date.today()), partial(_perform, model))


def _ages(row: Row) -> str | None:
    """The target ages as text. Where a comma is the decimal mark, it cannot also separate ages."""
    text = row.text("to")
    if text is None or not row.decimal_comma or len(_DECIMAL_COMMA.findall(text)) > len(text.split()):
        return text
    if re.search(r"\d,\d\d", text):
        raise row.error(f"{text!r} could be one age or two. Separate ages by spaces, or use a decimal point.", "to")
    return _DECIMAL_COMMA.sub(".", text)


def _value(row: Row, option: Option) -> Any:
    """The cells of a column, as the option takes them. Paths start at the table's folder."""
    column, kind = option.column, option.kind
    if isinstance(kind, Input | Output) or (column == "font" and is_font_file(row.text(column))):
        return row.paths(column) if kind.repeats else row.path(column)
    if isinstance(kind, Amounts) and row.decimal_comma:
        return [_DECIMAL_COMMA.sub(".", text) for text in row.texts(column)]
    if kind.repeats:
        return list(row.texts(column))
    if isinstance(kind, TargetAges):
        return _ages(row)
    return row.number(column) if isinstance(kind, Number) else row.text(column)


def _reads(row: Row) -> list[Path]:
    row = replace(row, fault=None)
    paths = [path for column in _INPUTS for path in row.paths(column)]
    without_ages = [Path(match[1]) for path in paths if (match := NAME_AND_AGE.fullmatch(str(path)))]
    without_faces = [Path(with_face(path)) for path in (*paths, *without_ages)]
    beside = [file for path in row.paths("input") for file in files_read_with(path)]
    if ends := [*row.paths("away-from"), *row.paths("toward")]:
        beside += files_read_for([*row.paths("input"), *ends])
    return [*paths, *without_ages, *without_faces, *beside, *filter(is_font_file, row.paths("font"))]


def _filled(pattern: Path, ages: tuple[float, ...], hosts: int) -> list[Path]:
    return [*dict.fromkeys(Path(filled(pattern, years, host + 1)) for years in ages for host in range(hosts))]


def _beside(output: Path, source: Path) -> tuple[Path, ...]:
    """The files that a mesh gets if its source has a texture."""
    first = {".obj": 0, ".ply": 1}.get(output.suffix.lower())
    if first is None or not (source.suffix.lower() in (".glb", ".gltf") or files_read_with(source)):
        return ()
    return library_and_texture(output)[first:]


def _plan(today: datetime.date, row: Row) -> Job:
    source = Path(row.path("input") or "")
    given = {option.name: _value(row, option) for option in map(_COLUMNS.get, row.cells) if option}
    if "born" in given and "to" not in given:
        given.setdefault("on", today)  # so that tomorrow it is another job
    settings, writes = settings_of_a_change(given), list[Path]()
    if not settings.to and any("{age}" in str(given.get(name)) for name in _OUTPUTS):
        raise FacetideError("{age} in an output's name needs a target age. Fill in the column 'to'.")
    for name in filter(given.__contains__, _OUTPUTS):
        each = _OUTPUTS[name].per_picture and not is_clip(source)
        writes += _filled(given[name], settings.to or (0,), settings.pictures_per_age) if each else [given[name]]
    return Job({"photo": source} | given, [*writes, *(file for output in writes for file in _beside(output, source))])


def _perform(model: Model, arguments: dict[str, Any]) -> JobResult:
    options = {"model": model, **arguments}
    result = run_change(options.pop("photo"), settings_of_a_change(options))
    faces = [note for note in result.notes if isinstance(note, Estimated) and note.role == "subject"]
    return JobResult(
        result.saved,
        [round(float(face.age), 1) for face in faces if face.age is not None],
        ["male" if face.male > 0.5 else "female" for face in faces if face.male is not None],
        [note.text for note in result.notes],
    )
