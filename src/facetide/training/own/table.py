"""A user's own table: scans or photos, with ages and any other columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facetide.arrays import Floats
from facetide.errors import FacetideError
from facetide.io.files import AnyPath
from facetide.io.meshes.reading import files_read_with
from facetide.io.tables.reading import Row, RowError, read_table
from facetide.notes import tell
from facetide.training.corpus import Example
from facetide.training.labels import read_example

FEWEST_FACES, _FEWEST_IN_GROUP = 20, 5
_RESERVED = {"file", "age", "sex", "person", "points", "intrinsics"}
_MISSING = {"na", "n/a", "nan", "?", "-"}


@dataclass(frozen=True)
class FaceFiles:
    """The files of one face. Their text is its key in the cache, so changing a label costs no new registration."""

    path: Path
    points: Path | None
    intrinsics: AnyPath | None
    stamps: tuple[tuple[int, int], ...]
    """The size and time of change of those files, and of the textures and cameras that are read with it."""


@dataclass(frozen=True)
class LabelledFace:
    """A sound row of the table."""

    row: Row
    labels: Example
    source: FaceFiles
    person: str


@dataclass(frozen=True)
class AttributeColumn:
    """A column of numbers, or of two groups as 0 and 1."""

    name: str
    values: Floats
    """NaN where a row has none."""
    groups: tuple[str, ...] = ()


def _entry(row: Row) -> LabelledFace:
    labels, points, camera = read_example(row), row.path("points"), row.text("intrinsics")
    intrinsics = row.path("intrinsics") if camera and camera.lower().endswith(".json") else camera
    beside = files_read_with(labels.path, intrinsics if isinstance(intrinsics, Path) else None)
    files = [file for file in (points, *beside) if file and file.is_file()]
    stamps = labels.stamp, *((file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    return LabelledFace(
        row, labels, FaceFiles(labels.path, points, intrinsics, stamps), row.text("person") or str(labels.path)
    )


def read_labelled_faces(tables: Sequence[AnyPath]) -> tuple[list[LabelledFace], list[str]]:
    """The sound rows, and what is wrong with each of the others."""
    entries, skipped = [], []
    for row in [row for table in tables for row in read_table(table, ("file", "age"))]:
        try:
            entries.append(_entry(row))
        except FacetideError as error:
            skipped.append(str(error if isinstance(error, RowError) else row.error(str(error))))
    return entries, skipped


def _number(row: Row, name: str) -> float:
    try:
        number = row.number(name)
    except FacetideError:
        return np.nan
    return np.nan if number is None else number


def _column(name: str, rows: Sequence[Row]) -> AttributeColumn | None:
    texts = np.array([" ".join(row.texts(name)).lower() for row in rows])
    given, numbers = ~np.isin(texts, ["", *_MISSING]), np.array([_number(row, name) for row in rows])
    if np.isfinite(numbers).sum() > given.sum() / 2:
        for index in np.flatnonzero(given & np.isnan(numbers)).tolist():
            tell("Left out %s", rows[index].error(f"{str(texts[index])!r} is not a number.", name))
        enough = np.isfinite(numbers).sum() >= FEWEST_FACES and np.nanstd(numbers) > 0
        return AttributeColumn(name, numbers) if enough else None
    groups, counts = np.unique(texts[given], return_counts=True)
    if len(groups) != 2 or counts.min() < _FEWEST_IN_GROUP or counts.sum() < FEWEST_FACES:
        return None
    return AttributeColumn(name, np.where(given, texts == groups[1], np.nan), tuple(groups.tolist()))


def attribute_columns(entries: Sequence[LabelledFace]) -> list[AttributeColumn]:
    """The further columns that hold numbers or two groups. The user is told of each that does not."""
    rows = [entry.row for entry in entries]
    columns = {name: _column(name, rows) for name in sorted({name for row in rows for name in row.cells} - _RESERVED)}
    for name in (name for name, column in columns.items() if column is None):
        tell("The column %r is not learned: it needs varying numbers, or two groups, in %d rows.", name, FEWEST_FACES)
    return [column for column in columns.values() if column is not None]
