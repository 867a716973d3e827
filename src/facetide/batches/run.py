"""Running a table of jobs, or one of WebMorph's tables."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from facetide import __version__
from facetide.batches.age_table import read_age_table
from facetide.batches.claims import Claims, identity
from facetide.batches.jobs import Job, JobResult, JobTable, Outcome
from facetide.batches.ledger import Ledger, digest, stamps
from facetide.batches.results import Results
from facetide.batches.webmorph import reader_of
from facetide.bundle import Model, load_model
from facetide.errors import FacetideError
from facetide.io.files import TEMPORARY_PREFIX, AnyPath
from facetide.io.meshes.scan import SCAN_SUFFIXES
from facetide.io.tables.reading import Row
from facetide.io.video.reading import is_clip
from facetide.notes import Progress, silently, tell
from facetide.pipeline.request import files_among
from facetide.settings.kinds import several
from facetide.workers.calls import Failure
from facetide.workers.spread import Workers

_FEW_PHOTOS = 4
"""Up to this many photos, one process is quicker than starting workers."""


def batch(
    table: AnyPath,
    *,
    model: Model | AnyPath | None = None,
    jobs: int | str | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = silently,
) -> Generator[Outcome, None, None]:
    """Check a table of jobs, and run its rows while the result is iterated. A bad row does not stop the others.

    Args:
        table: A CSV file with the columns input, output and any options, or WebMorph's table of transforms,
            averages or edits.
        model: The model for rows that name none.
        jobs: How many items run at once. None is one for each core.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        force: Run finished rows again too, even over files that were changed since.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        A generator of each row's `Outcome`, in the table's order. Closing it stops the work.
    """
    workers, trained = Workers.checked(jobs, scheduler, [table]), load_model(model)
    kind = (reader_of(table) or read_age_table)(table, trained)
    kept = [Path(str(file)) for file in files_among([Path(table), model])]
    return _outcomes(Path(table), kind, kept, digest((__version__, _contents(trained))), workers, force, progress)


def _contents(value: Any) -> Any:
    """What a model holds, with hashes for its arrays. It need not come from a file."""
    if is_dataclass(value):
        return [_contents(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.ravel("K").data).hexdigest()
    return [_contents(item) for item in value] if isinstance(value, tuple) else value


def _performed(perform: Callable[[Any], JobResult], prefix: str, arguments: dict[str, Any]) -> JobResult:
    token = TEMPORARY_PREFIX.set(prefix)
    try:
        return perform(arguments)
    finally:
        TEMPORARY_PREFIX.reset(token)


def _failed(row: Row, failure: Failure) -> Outcome:
    return Outcome(line=row.line, error=failure.error_of(row))


@dataclass
class _Run:
    table: JobTable
    ledger: Ledger
    results: Results
    prefix: str
    """How the names start of the unfinished files that this table's rows are writing."""
    waiting: list[tuple[Row, str]] = field(default_factory=list)
    """The rows to run, and their keys."""
    folders: set[Path] = field(default_factory=set)

    def sort_out(self, claims: Claims, maker: str, force: bool) -> None:
        """Sort the rows into refused, skipped and waiting. Inputs are stamped before use, so no change is missed."""
        for row in self.table.rows:
            try:
                job = self.table.plan(row)
                claims.take(job.writes, row.line)
                key = digest((maker, _settings(job), stamps(sorted(self.table.reads(row)))))
                made = None if force else self.ledger.earlier(job, key)
            except Exception as error:
                self.results.add(_failed(row, Failure.of(error)))
                continue
            self.folders.update(path.parent for path in job.writes)
            if made is not None:
                self.results.add(Outcome(**vars(made), line=row.line, skipped=True))
            else:
                self.waiting.append((row, key))

    def work(self, workers: Workers) -> Generator[None, None, None]:
        """Run the waiting rows, and yield as each is finished."""
        planned = ((row, key, self.table.plan(row)) for row, key in self.waiting)
        items = ((entry, entry[2].arguments) for entry in planned)
        sources = (str(row.text(self.table.input_column)) for row, _ in self.waiting[:_FEW_PHOTOS])
        few = 1 if any(is_clip(name) or name.lower().endswith(SCAN_SUFFIXES) for name in sources) else _FEW_PHOTOS
        with closing(workers.map(partial(_performed, self.table.perform, self.prefix), items, few=few)) as answers:
            for (row, key, job), made in answers:
                self.results.add(self._outcome(row, key, job, made))
                yield

    def _outcome(self, row: Row, key: str, job: Job, made: JobResult | Failure) -> Outcome:
        if isinstance(made, JobResult) and (unseen := [path for path in made.outputs if not path.exists()]):
            made = Failure(f"{unseen[0]}: a worker wrote it, but it is not here. Share its folder with the workers.")
        if isinstance(made, Failure):
            self.ledger.enter_failure(job)
            return _failed(row, made)
        self.ledger.enter(job, key, made)
        return Outcome(**vars(made), line=row.line)

    def sweep(self) -> None:
        """Remove what killed workers were writing, in this run or an earlier one."""
        for folder in self.folders:
            with suppress(OSError, ValueError):
                for file in folder.glob(f"{self.prefix}*"):
                    file.unlink()


def _settings(job: Job) -> Any:
    """A job's arguments, the same whichever folder the table is run from."""
    return sorted(
        (name, [identity(each) if isinstance(each, Path) else each for each in several(value)])
        for name, value in job.arguments.items()
    )


def _outcomes(
    path: Path, table: JobTable, kept: list[Path], maker: str, workers: Workers, force: bool, progress: Progress
) -> Generator[Outcome, None, None]:
    with closing(Ledger(path)) as ledger, closing(Results(path, table)) as results:
        run = _Run(table, ledger, results, f"{TEMPORARY_PREFIX.get()}{digest(identity(path))[:8]}-")
        run.sort_out(Claims(chain(kept, chain.from_iterable(map(table.reads, table.rows)))), maker, force)
        before, written = results.counts.total(), ""
        try:
            with closing(run.work(workers)) as work:
                for row in table.rows:
                    while (outcome := results.of(row)) is None:
                        next(work)
                        progress("Rows", (results.counts.total() - before) / len(run.waiting))
                    yield outcome
        finally:
            run.sweep()
            if results.counts.total() > before or not run.waiting:
                try:
                    written = f" See {results.write(ledger)}"
                except FacetideError as error:
                    tell("The results table was not written. %s", error)
        tell("%s: %s.%s", path, ", ".join(f"{n} {status}" for status, n in results.counts.items()), written)
