"""Planning and running the jobs of WebMorph's tables, in which a row may name what an earlier one makes."""

import mmap
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from facetide import __version__
from facetide.batches.claims import identity
from facetide.batches.jobs import Job, JobResult, JobTable
from facetide.batches.ledger import digest
from facetide.bundle import Model
from facetide.cores import one_blas_thread
from facetide.errors import FacetideError
from facetide.io.files import as_spelt_on_disk, check_output
from facetide.io.images.photo import PHOTO_SUFFIXES, write_photo
from facetide.io.provenance import MAKER
from facetide.io.tables.reading import Row
from facetide.landmarks.export import write_delineation
from facetide.notes import noting
from facetide.stimuli.marked_photos import MarkedPhoto, inputs_of
from facetide.stimuli.recipes import Recipe, RecipeCache, Verb

_LONGEST_CHAIN = 30
"""The most rows that may each build on the last."""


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
class Plans:
    """Each row's job. One that names an earlier result holds that row's recipe, so rows can run in any order."""

    verb: Verb
    columns: tuple[str, ...]
    """The columns that name photos."""
    values: Callable[[Row], list[Any]]
    jobs: dict[int, Job | Exception] = field(default_factory=dict)
    files: dict[int, set[Path]] = field(default_factory=dict)
    """What each row reads, itself or through earlier rows."""
    makers: dict[str, int] = field(default_factory=dict)
    """The line of the row that makes each file."""
    results: dict[int, _Result] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)

    def table(self, rows: list[Row], model: Model) -> JobTable:
        """Plan every row in turn, and return the table that runs them."""
        for row in rows:
            self.files[row.line] = set()
            try:
                self.jobs[row.line] = self._planned(row)
            except (FacetideError, OSError, ValueError) as error:
                self.jobs[row.line] = error
        perform = partial(_perform, RecipeCache(model))
        return JobTable(rows, self.columns[0], lambda row: [*self.files[row.line]], self._job, perform)

    def _job(self, row: Row) -> Job:
        if isinstance(job := self.jobs[row.line], Exception):
            raise job
        return job

    def _paths(self, row: Row, column: str) -> list[Path]:
        """A column's paths. A leading / is the table's folder, unless the row's first photo is at that full path."""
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
def _perform(maker: RecipeCache, arguments: dict[str, Any]) -> JobResult:
    recipe, (output, *templates) = arguments["recipe"], arguments["writes"]
    files = [check_output(output, PHOTO_SUFFIXES), *map(check_output, templates)]
    with noting() as notes:
        picture = maker.picture(recipe)
    write_photo(
        picture.photo, files[0], f"{recipe.description}; facetide {__version__}, model {maker.model.card['id']}."
    )
    for file in files[1:]:
        write_delineation(file, picture.delineated(maker.model).shape)
    return JobResult(files, notes=[note.text for note in notes])
