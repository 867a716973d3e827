"""A row of a batch table: what it asks for, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facetide.io.tables.reading import Row


@dataclass(frozen=True)
class Job:
    arguments: dict[str, Any]
    """With the model and the files read, they settle the result."""
    writes: list[Path]
    """Every file that it may write. `{frame}` stands for any frame's number."""


@dataclass(frozen=True)
class Made:
    outputs: list[Path] = field(default_factory=list)
    assumed_ages: list[float] = field(default_factory=list)
    """One for each face, if the row gave none."""
    assumed_sexes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Outcome(Made):
    line: int
    """Of the row in the table."""
    error: str | None = None
    skipped: bool = False
    """An earlier run made its outputs, and nothing has changed."""


@dataclass(frozen=True)
class JobTable:
    """Of any kind."""

    rows: list[Row]
    input_column: str
    reads: Callable[[Row], list[Path]]
    """Of a faulty row too: it will not run, but its photo must not be written over either."""
    plan: Callable[[Row], Job]
    perform: Callable[[dict[str, Any]], Made]
    """Given a job's arguments. It is pickled for the workers."""
