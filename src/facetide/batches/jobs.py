"""A row of a batch table: what it asks for, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facetide.io.tables.reading import Row


@dataclass(frozen=True)
class Job:
    """What one row asks for."""

    arguments: dict[str, Any]
    """The options that, with the model and the files that are read, decide the result."""
    writes: list[Path]
    """Every file that it may write. `{frame}` stands for any frame's number."""


@dataclass(frozen=True)
class JobResult:
    """The files and the notes that running a job gave."""

    outputs: list[Path] = field(default_factory=list)
    assumed_ages: list[float] = field(default_factory=list)
    """The estimated age of each face, if the row gave none."""
    assumed_sexes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Outcome(JobResult):
    """What came of one row of a batch.

    Attributes:
        line: The row's line in the table.
        outputs: Its files.
        error: Why it failed, or None.
        skipped: Whether an earlier run made its outputs, which were left as they are.
        assumed_ages: The estimated age of each face, if the row gave none.
        assumed_sexes: The estimated sex of each face, "female" or "male", if the row gave none.
        notes: The text of each note.
    """

    line: int
    error: str | None = None
    skipped: bool = False


@dataclass(frozen=True)
class JobTable:
    """The rows of a table, and the functions that its kind of table runs them with."""

    rows: list[Row]
    input_column: str
    reads: Callable[[Row], list[Path]]
    """The files that a row reads. A faulty row will not run, but its photo must not be written over either."""
    plan: Callable[[Row], Job]
    perform: Callable[[dict[str, Any]], JobResult]
    """Runs a job, given its arguments. It is pickled for the workers."""
