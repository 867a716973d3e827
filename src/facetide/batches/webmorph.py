"""WebMorph's three tables: of transforms, of averages and of edits. A row may name what an earlier one makes."""

import mmap
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from facetide import __version__
from facetide.batches.claims import identity
from facetide.batches.jobs import Job, JobTable, Made
from facetide.batches.ledger import digest
from facetide.bundle import Model
from facetide.cores import one_blas_thread
from facetide.errors import FacetideError
from facetide.io.files import AnyPath, as_spelt_on_disk, check_output, read_text
from facetide.io.images.decoding import READ_SUFFIXES
from facetide.io.images.photo import PHOTO_SUFFIXES, write_photo
from facetide.io.provenance import MAKER
from facetide.io.tables.reading import MOST_MEGABYTES, Row, RowError, read_table, records
from facetide.io.values import parse_number
from facetide.landmarks.export import write_delineation
from facetide.notes import noting
from facetide.settings.kinds import number_between, one_of
from facetide.settings.record import MOST_AMOUNT
from facetide.stimuli.edits import EDITS
from facetide.stimuli.marked_photos import MarkedPhoto, inputs_of
from facetide.stimuli.recipes import Maker, Recipe, Verb

_PHOTOS = "trans-img", "from-img", "to-img"
_AMOUNTS = "shape", "color", "texture"
_TITLE_LINES = 20
_LONGEST_CHAIN = 30
"""Rows that each build on the last."""


class _Column(Row):
    """A column of the table of averages, which is one job as a row of the other tables is."""

    def error(self, cause: str, column: str | None = None) -> RowError:
        return RowError(f"{self.table}, column {self.line}: {cause}")


@dataclass(frozen=True)
class _Result:
    """What a row makes, as far as later rows need to know."""

    recipe: Recipe
    has_points: bool
    chain: int


def _is_foreign(path: Path) -> bool:
    """Whether this is a file that facetide did not make."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ).find(MAKER.encode()) < 0
    return False


def _with_points(photo: Path) -> set[Path]:
    """A photo, and the landmark files that may lie beside it."""
    return {Path(str(file)) for file in inputs_of([MarkedPhoto(photo, None, "")])}


def _has_template(photo: Path) -> bool:
    return any(file.suffix.lower() == ".tem" and file.is_file() for file in _with_points(photo))


@dataclass
class _Plans:
    """Each row's job. One that names an earlier result holds that row's recipe, so rows can run in any order."""

    verb: Verb
    columns: tuple[str, ...]
    """Those that name photos."""
    values: Callable[[Row], list[Any]]
    jobs: dict[int, Job | Exception] = field(default_factory=dict)
    files: dict[int, set[Path]] = field(default_factory=dict)
    """What each row reads, itself or through earlier rows."""
    makers: dict[str, int] = field(default_factory=dict)
    results: dict[int, _Result] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)

    def table(self, rows: list[Row], model: Model) -> JobTable:
        for row in rows:
            self.files[row.line] = set()
            try:
                self.jobs[row.line] = self._planned(row)
            except (FacetideError, OSError, ValueError) as error:
                self.jobs[row.line] = error
        perform = partial(_perform, Maker(model))
        return JobTable(rows, self.columns[0], lambda row: [*self.files[row.line]], self._job, perform)

    def _job(self, row: Row) -> Job:
        if isinstance(job := self.jobs[row.line], Exception):
            raise job
        return job

    def _paths(self, row: Row, column: str) -> list[Path]:
        """Paths start with / at WebMorph's project, which is the table's folder, unless the row's photo says not."""
        is_full = any(
            path.is_absolute() and (path.is_file() or identity(path) in self.makers)
            for path in row.paths(self.columns[0])[:1]
        )
        return [
            as_spelt_on_disk(row.table.parent / path.relative_to(path.anchor))
            if text.startswith(("/", "\\")) and not is_full
            else path
            for text, path in zip(row.texts(column), row.paths(column), strict=True)
        ]

    def _planned(self, row: Row) -> Job:
        # Even a faulty row's photos must not be written over, and later rows must not take its result from disk.
        lenient = replace(row, fault=None)
        photos = [path for column in self.columns for path in self._paths(lenient, column)]
        makers = [self.makers.get(identity(path)) for path in photos]
        for path, maker in zip(photos, makers, strict=True):
            self.files[row.line] |= self.files[maker] if maker else _with_points(path)
        self.read.update(map(identity, photos))
        outputs = [_output(lenient, path) for path in self._paths(lenient, "outname")[:1]]
        for output in outputs:
            if identity(output) not in self.read and not _is_foreign(output):
                self.makers.setdefault(identity(output), row.line)
        for column in {*self.columns, "outname"} - {"others"}:
            row.text(column)  # which raises the row's fault, or that a cell is given twice
        values = self.values(row)
        if self.verb == "average" and _is_foreign(outputs[0]):  # with no header, any list of photos passes for one
            raise row.error(f"{outputs[0]} is a photo already. Head the column with a new name for the average.")
        result = self.results[row.line] = self._result(row, photos, makers, values)
        writes = [outputs[0], *[outputs[0].with_suffix(".tem")] * result.has_points]
        return Job({"recipe": result.recipe, "writes": writes}, writes)

    def _result(self, row: Row, photos: list[Path], makers: list[int | None], values: list[Any]) -> _Result:
        for path, maker in zip(photos, makers, strict=True):
            if maker and maker not in self.results:
                raise row.error(f"{path} cannot be made, since the job for it has a fault. Correct that one.")
        earlier = [self.results[maker] for maker in makers if maker]
        if (chain := 1 + max((result.chain for result in earlier), default=0)) > _LONGEST_CHAIN:
            raise row.error(f"more than {_LONGEST_CHAIN} results build on each other. Split the table in two.")
        sources = [self.results[maker].recipe if maker else path for path, maker in zip(photos, makers, strict=True)]
        key = digest((self.verb, [identity(one) if isinstance(one, Path) else one for one in sources], values))
        has_points = self.results[makers[0]].has_points if makers[0] else _has_template(photos[0])
        return _Result(Recipe(key, self.verb, sources, values), has_points, chain)


def _output(row: Row, path: Path) -> Path:
    """The file for an `outname`. As in WebMorph, that is a JPEG by default, and a PNG if it must be transparent."""
    path = path if re.fullmatch(r"\.[A-Za-z]\w{2,3}", path.suffix) else Path(f"{path}.jpg")
    is_clear = "transparent" in "".join(row.texts("mask")).lower()
    return path.with_suffix(".png") if is_clear and path.suffix.lower() in (".jpg", ".jpeg") else path


@one_blas_thread()
def _perform(maker: Maker, arguments: dict[str, Any]) -> Made:
    recipe, (output, *templates) = arguments["recipe"], arguments["writes"]
    files = [check_output(output, PHOTO_SUFFIXES), *map(check_output, templates)]
    with noting() as notes:
        picture = maker.picture(recipe)
    write_photo(
        picture.photo, files[0], f"{recipe.description}; facetide {__version__}, model {maker.model.card['id']}."
    )
    for file in files[1:]:
        write_delineation(file, picture.delineated(maker.model).shape)
    return Made(files, notes=[note.text for note in notes])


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
    return _Plans("transform", _PHOTOS, _amounts).table(rows, model)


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
    return _Plans("edit", ("image",), _edits).table(rows, model)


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
    """Each column names an average, and then its photos."""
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
    return _Plans("average", ("first", "others"), lambda _: []).table(jobs, model)


def reader_of(table: AnyPath) -> Callable[[AnyPath, Model], JobTable] | None:
    """The function that reads a table's jobs, if it is one of WebMorph's."""
    text = read_text(table, MOST_MEGABYTES)
    for heading, reader in ("trans[ _-]img", _read_transforms), ("outname", _read_edits):
        if re.search(rf'(?im)(^|[\t,;])[ "]*{heading}[ "]*([\t,;]|$)', text):
            return reader
    start = _averages_start(text)
    return partial(_read_averages, *start) if start else None
