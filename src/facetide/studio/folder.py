"""The folder of cases: listing them, naming new ones, and deleting them with a way back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from facetide.errors import FacetideError
from facetide.io.documents.case import CASE_SUFFIX, CaseSettings, read_case
from facetide.settings.ages import age_on, day_of

_ADULT, _YEARS_FOR_A_CHILD, _YEARS_FOR_AN_ADULT = 18, 2, 5
"""The age from which a person counts as an adult, and the years after which a new progression is due."""


class UnavailableError(FacetideError):
    """A case's file cannot be reached or written just now. The change was sound, and may be tried again."""


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnavailableError(f"{path}: cannot be changed ({error.strerror}). Check its permissions.") from error


def next_due(settings: CaseSettings) -> date | None:
    """The day from which a new progression is due, or None if none was issued."""
    if not settings.issued:
        return None
    issued = day_of(settings.issued)
    age = age_on(settings.born, issued) if settings.born else settings.to or 0
    year = issued.year + (_YEARS_FOR_A_CHILD if age < _ADULT else _YEARS_FOR_AN_ADULT)
    return date(year, 3, 1) if (issued.month, issued.day) == (2, 29) else issued.replace(year=year)


def _row(path: Path) -> dict[str, Any]:
    """What the list shows of a case. A damaged one is listed too, and says so when it is opened."""
    row = {"id": path.stem, "saved": path.stat().st_mtime}
    with suppress(FacetideError):
        settings, today = read_case(path).settings, date.today()
        row |= {"name": settings.notice.name, "number": settings.notice.case_number}
        row |= {"today": int(age_on(settings.born, today))} if settings.born else {}
        row |= {"due": due.isoformat(), "is_due": due <= today} if (due := next_due(settings)) else {}
    return row


def _files(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in folder.glob(f"[!.]*{CASE_SUFFIX}")}


class CaseFolder:
    """The folder of cases. Deleted ones wait in a folder within it until they are erased."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FacetideError(f"{folder}: cannot hold cases ({error.strerror}). Choose another.") from error
        self.folder, self.bin = folder, folder / "deleted"

    def listing(self) -> dict[str, Any]:
        """The folder, and a row for each case and each deleted one, the latest first."""
        cases, deleted = (
            [*map(_row, sorted(_files(folder).values(), key=os.path.getmtime, reverse=True))]
            for folder in (self.folder, self.bin)
        )
        return {"folder": str(self.folder), "cases": cases, "deleted": deleted}

    def path(self, name: str, *, deleted: bool = False) -> Path:
        """The file of a case that exists."""
        if path := _files(self.bin if deleted else self.folder).get(name):
            return path
        if name in _files(self.bin):
            raise UnavailableError("This case was deleted. Restore it under All cases to go on with it.")
        raise UnavailableError(f"The case {name} is no longer in {self.folder}. Choose one under All cases.")

    def new_path(self, stem: str) -> Path:
        """A file for a new case, whose name no other has, deleted or not."""
        names = (f"{stem}{f' {number}' * (number > 1)}{CASE_SUFFIX}" for number in count(1))
        return self.folder / next(n for n in names if not any((f / n).exists() for f in (self.folder, self.bin)))

    def delete(self, name: str) -> str:
        """Move a case among the deleted ones, and return its name there."""
        return self._move(self.path(name), self.bin)

    def restore(self, name: str) -> str:
        """Bring a deleted case back, and return its name."""
        return self._move(self.path(name, deleted=True), self.folder)

    def erase(self, name: str) -> None:
        """Remove a deleted case for good."""
        with _explaining(path := self.path(name, deleted=True)):
            path.unlink()

    def _move(self, path: Path, folder: Path) -> str:
        name = self.new_path(path.stem).name if (folder / path.name).exists() else path.name
        with _explaining(path):
            folder.mkdir(0o700, exist_ok=True)
            return path.rename(folder / name).stem
