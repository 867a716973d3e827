"""The outcomes of a run, and the table of them that is written beside the table of jobs."""

import os
import pickle
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from facetide.batches.jobs import JobTable, Outcome
from facetide.batches.ledger import Ledger, from_table
from facetide.io.files import writing
from facetide.io.tables.reading import Row
from facetide.io.tables.writing import Cell, write_csv

_VERSION = 1
_HEADER = "row", "input", "outputs", "status", "error", "assumed age", "assumed sex", "notes", "format"


def _status(outcome: Outcome | None) -> str:
    return "not run" if outcome is None else "failed" if outcome.error else "skipped" if outcome.skipped else "done"


def _joined(values: Sequence[Cell]) -> Cell:
    return values[0] if len(values) == 1 else " | ".join(map(str, values))


class Results:
    """The outcomes of a run. They wait in a temporary file, so that memory does not grow with the rows."""

    def __init__(self, table: Path, jobs: JobTable) -> None:
        self._table, self._jobs = table, jobs
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.execute("CREATE TABLE outcomes (line INTEGER PRIMARY KEY, outcome BLOB)")
        self.counts = Counter(dict.fromkeys(("done", "skipped", "failed"), 0))

    def add(self, outcome: Outcome) -> None:
        self._store.execute("INSERT INTO outcomes VALUES (?, ?)", (outcome.line, pickle.dumps(outcome)))
        self.counts[_status(outcome)] += 1

    def of(self, row: Row) -> Outcome | None:
        found = self._store.execute("SELECT outcome FROM outcomes WHERE line = ?", (row.line,)).fetchone()
        return found and pickle.loads(found[0])

    def write(self, ledger: Ledger) -> Path:
        """Write the results table, over an earlier run's only if nobody has changed that. Returns the file."""
        names = (f"{self._table.stem}.results{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
        path, rows = next(p for p in map(self._table.with_name, names) if _is_free(p, ledger)), self._jobs.rows
        with writing(path) as temporary:
            write_csv(temporary, chain([_HEADER], map(self._cells, rows)), like=rows[0])
            ledger.enter_results(temporary)
        return path

    def close(self) -> None:
        self._store.close()

    def _cells(self, row: Row) -> list[Cell]:
        found = self.of(row)
        outcome = found or Outcome(line=row.line)
        source = _joined(row.cells.get(self._jobs.input_column, ()))
        outputs = _joined([from_table(self._table, path) for path in outcome.outputs])
        remarks = _joined(outcome.assumed_ages), _joined(outcome.assumed_sexes), _joined(outcome.notes)
        return [row.line, source, outputs, _status(found), outcome.error or "", *remarks, _VERSION]


def _is_free(path: Path, ledger: Ledger) -> bool:
    with suppress(OSError):
        return not os.path.lexists(path) or (path.is_file() and ledger.has_results(path))
    return False
