"""What a table's runs have made: an SQLite file beside it, in which each row is entered as it finishes."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from facetide.batches.claims import identity
from facetide.batches.jobs import Job, Made
from facetide.errors import FacetideError
from facetide.notes import tell

_VERSION = 1
_SETUP = f"""
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS jobs (output BLOB PRIMARY KEY, key TEXT, stamps TEXT, made TEXT);
    CREATE TABLE IF NOT EXISTS results_tables (sha256 TEXT PRIMARY KEY);
    PRAGMA user_version = {_VERSION};
"""


def stamps(paths: Iterable[Path]) -> str:
    """It changes when a file does, appears or goes. A copy can keep the time of modification, but not of change."""
    found: list[Any] = []
    for path in paths:
        try:
            status = path.stat()
            found.append((identity(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except (OSError, ValueError):
            found.append(None)
    return digest(found)


def digest(value: Any) -> str:
    """Of anything whose text says all of it."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def _content(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _opened(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        # The lock keeps a second run out, and lets the write-ahead log work on a network drive.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise sqlite3.DatabaseError("a newer facetide wrote it")
        database.executescript(_SETUP)
    except BaseException:
        database.close()
        raise
    return database


class Ledger:
    """It only saves work. So if it cannot be read or written, the user is told, and the rows run all the same."""

    def __init__(self, table: Path) -> None:
        self._table, self._file = table, table.with_name(f".{table.name}.facetide")
        try:
            self._database = _opened(self._file)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise FacetideError(f"{table}: this table is being run already. Wait for that to end.") from error
            self._give_up(error)

    def made(self, job: Job, key: str) -> Made | None:
        """What the job made, if its key is the same and its files are as it left them."""
        query = "SELECT stamps, made FROM jobs WHERE output = ? AND key = ?"
        for stamped, text in self._ask(query, self._output(job), key):
            made = Made(**json.loads(text))
            made = replace(made, outputs=[self._table.parent / name for name in made.outputs])
            return made if stamped == stamps([*job.writes, *made.outputs]) else None
        return None

    def enter(self, job: Job, key: str, made: Made) -> None:
        text = json.dumps(asdict(made) | {"outputs": [from_table(self._table, path) for path in made.outputs]})
        entry = self._output(job), key, stamps([*job.writes, *made.outputs]), text
        self._ask("REPLACE INTO jobs VALUES (?, ?, ?, ?)", *entry)

    def has_results(self, file: Path) -> bool:
        """Whether it is a results table as a run wrote it."""
        return bool(self._ask("SELECT 1 FROM results_tables WHERE sha256 = ?", _content(file)))

    def enter_results(self, file: Path) -> None:
        self._ask("REPLACE INTO results_tables VALUES (?)", _content(file))

    def close(self) -> None:
        self._database.close()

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
    """As a cell of the table would name it."""
    return str(path.relative_to(table.parent) if path.is_relative_to(table.parent) else path.absolute())
