"""What a table's runs have made: an SQLite file beside it, in which each row is entered as it finishes."""

import glob
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from facetide.batches.claims import identity
from facetide.batches.jobs import Job, JobResult
from facetide.errors import FacetideError
from facetide.notes import tell

_VERSION = 2
_SETUP = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS jobs (output BLOB PRIMARY KEY, key TEXT, stamps TEXT, made TEXT);
    CREATE TABLE IF NOT EXISTS results_tables (sha256 TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS files (name BLOB PRIMARY KEY, sha256 TEXT);
"""


def stamps(paths: Iterable[Path]) -> str:
    """A digest that changes when a file does, appears or goes. A copy cannot keep the time of change."""
    found: list[Any] = []
    for path in paths:
        try:
            status = path.stat()
            found.append((identity(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except (OSError, ValueError):
            found.append(None)
    return digest(found)


def digest(value: Any) -> str:
    """A short hash of a value, whose `repr` must show all of it."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def _content(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _opened(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        # The lock keeps a second run out, and lets the write-ahead log work on a network drive.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > _VERSION:
            raise sqlite3.DatabaseError("a newer facetide wrote it")
        database.executescript(_SETUP)
        if version == 1:  # it names its outputs, but holds no hashes of them
            jobs = database.execute("SELECT made FROM jobs").fetchall()
            names = [(os.fsencode(name),) for (made,) in jobs for name in json.loads(made)["outputs"]]
            database.executemany("INSERT OR IGNORE INTO files VALUES (?, NULL)", names)
        database.execute(f"PRAGMA user_version = {_VERSION}")
    except BaseException:
        database.close()
        raise
    return database


class Ledger:
    """The record of a table's finished rows. If it cannot be read or written, the user is told, and the rows run."""

    def __init__(self, table: Path) -> None:
        self._table, self._file = table, table.with_name(f".{table.name}.facetide")
        try:
            self._database = _opened(self._file)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise FacetideError(f"{table}: this table is being run already. Wait for that to end.") from error
            self._give_up(error)

    def earlier(self, job: Job, key: str) -> JobResult | None:
        """What the job made, if nothing asks for it to be made again. Files that were changed since are kept.

        Raises FacetideError if the job must run, and would write over such a file.
        """
        made, untouched = None, False
        for stored, stamped, text in self._ask(
            "SELECT key, stamps, made FROM jobs WHERE output = ?", self._output(job)
        ):
            last = JobResult(**json.loads(text))
            last = replace(last, outputs=[self._table.parent / name for name in last.outputs])
            made, untouched = last if stored == key else None, stamped == stamps([*job.writes, *last.outputs])
        if untouched:
            return made
        changed = [file for file, content in self._known(job) if content != _content(file)]
        if not changed:
            return None
        kept = f"{changed[0]}: this file was changed after the batch wrote it, so it is kept."
        if made is None or not all(map(Path.exists, made.outputs)):
            raise FacetideError(f"{kept} To run the row, rename the file, or add --force.")
        tell(note := f"{kept} Add --force to replace it.")
        return replace(made, notes=[*made.notes, note])

    def enter(self, job: Job, key: str, made: JobResult) -> None:
        """Record a finished job, and what each of its files holds."""
        self._enter_files(made.outputs)
        text = json.dumps(asdict(made) | {"outputs": [from_table(self._table, path) for path in made.outputs]})
        entry = self._output(job), key, stamps([*job.writes, *made.outputs]), text
        self._ask("REPLACE INTO jobs VALUES (?, ?, ?, ?)", *entry)

    def enter_failure(self, job: Job) -> None:
        """Record the files of a job that failed, since it may have written some first."""
        self._enter_files([file for file, _ in self._known(job)])

    def has_results(self, file: Path) -> bool:
        """Whether it is a results table as a run wrote it."""
        return bool(self._ask("SELECT 1 FROM results_tables WHERE sha256 = ?", _content(file)))

    def enter_results(self, file: Path) -> None:
        """Record a results table, so that a later run may write over it."""
        self._ask("REPLACE INTO results_tables VALUES (?)", _content(file))

    def close(self) -> None:
        self._database.close()

    def _known(self, job: Job) -> Iterator[tuple[Path, str | None]]:
        """The files in the job's way that an earlier run wrote, each with the hash that it had then."""
        for path in job.writes:
            for name in glob.glob(glob.escape(str(path)).replace("{frame}", "[0-9]" * 6)):  # noqa: PTH207
                for (content,) in self._ask("SELECT sha256 FROM files WHERE name = ?", self._name(Path(name))):
                    yield Path(name), content

    def _enter_files(self, files: list[Path]) -> None:
        for file in files:
            with suppress(OSError):
                self._ask("REPLACE INTO files VALUES (?, ?)", self._name(file), _content(file))

    def _name(self, file: Path) -> bytes:
        """A file's path from the table's folder, which stays the same when that folder is moved."""
        return os.fsencode(from_table(self._table, file))

    def _output(self, job: Job) -> bytes:
        return os.fsencode(identity(job.writes[0]))

    def _ask(self, query: str, *values: Any) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            self.close()
            self._give_up(error)
            return []

    def _give_up(self, error: sqlite3.Error) -> None:
        advice = "Make its folder writable, or delete it if it is damaged."
        tell("%s: progress cannot be kept here (%s), so no row is skipped. %s", self._file, error, advice)
        self._database = _opened("")


def from_table(table: Path, path: Path) -> str:
    """A path as a cell of the table would name it."""
    return str(path.relative_to(table.parent) if path.is_relative_to(table.parent) else path.absolute())
