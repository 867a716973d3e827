"""The folder of cases, the one that is open, and the work in hand."""

import datetime
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import facetide
from facetide.bundle import PORTRAIT_AGE, Model
from facetide.cases.case import Case
from facetide.errors import FacetideError
from facetide.io.documents.case import CASE_SUFFIX, CaseSettings, read_case, safe_name
from facetide.studio.pictures import encoded

_WORKING_COPY = re.compile(r"(?:[A-Z]:)?[/\\](?:[^:]*[/\\])?facetide-\w+[/\\](?:[0-9a-f]{16}[/\\])?")


def plainly(error: FacetideError) -> str:
    """With files named as the user knows them, and no advice about the command line."""
    message = _WORKING_COPY.sub("", error.plain)
    return message if ": " in message else message[:1].upper() + message[1:]


class CaseStore:
    """One piece of work at a time: a second would only slow the first."""

    def __init__(self, folder: Path, model: Model) -> None:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FacetideError(f"{folder}: cannot hold cases ({error.strerror}). Choose another.") from error
        self.folder, self.model = folder, model
        self.progress: tuple[str, float] | None = None
        self.cancelled = threading.Event()
        self._lock = threading.Lock()
        self._open: dict[str, Case] = {}

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def path(self, name: str) -> Path:
        return self.folder / f"{name}{CASE_SUFFIX}"

    def cases(self) -> list[dict[str, Any]]:
        """The latest first. A damaged one is listed too, and says what is wrong when it is opened."""
        rows = []
        for path in sorted(self.folder.glob(f"[!.]*{CASE_SUFFIX}"), key=os.path.getmtime, reverse=True):
            rows.append({"id": path.stem, "saved": path.stat().st_mtime})
            with suppress(FacetideError):
                notice = read_case(path).settings.notice
                rows[-1] |= {"name": notice.name, "number": notice.case_number}
        return rows

    def start(self, name: str, data: bytes) -> str:
        """A new case from a photo, a clip or a scan, or a copy of a case file. Nothing is kept of a bad one."""
        with self._working(), ExitStack() as unless_kept:
            case = unless_kept.enter_context(self._received(safe_name(name), data))
            case.view  # noqa: B018 (it raises what is wrong with the file)
            stem = f"{datetime.date.today()} {case.source.stem}"
            name = next(n for number in count(1) if not self.path(n := f"{stem} {number}".removesuffix(" 1")).exists())
            case.save(self.path(name))
            self.close()
            self._open[name] = case
            unless_kept.pop_all()
            return name

    def start_demo(self) -> str:
        name = self.start("demo portrait.png", encoded(self.model.portrait, "PNG"))
        with self.case(name) as case:
            case.update(from_age=PORTRAIT_AGE, sex="female")
            case.save(self.path(name))
        return name

    @contextmanager
    def case(self, name: str, settings: CaseSettings | None = None) -> Iterator[Case]:
        """The page holds the settings and their history, and sends them with each request."""
        with self._working():
            if name not in self._open:
                if name not in (path.stem for path in self.folder.glob(f"*{CASE_SUFFIX}")):
                    raise FacetideError(f"There is no case {name} in {self.folder}. Choose one from the list.")
                opened = facetide.open_case(self.path(name), model=self.model, progress=self._report)
                self.close()
                self._open[name] = opened
            case = self._open[name]
            case.settings = settings or read_case(self.path(name)).settings
            yield case

    def _received(self, name: str, data: bytes) -> Case:
        if not name.lower().endswith(CASE_SUFFIX):
            return facetide.new_case(name, BytesIO(data), model=self.model, progress=self._report)
        with TemporaryDirectory(prefix="facetide-") as folder:
            Path(folder, name).write_bytes(data)
            return facetide.open_case(Path(folder, name), model=self.model, progress=self._report)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            self.cancelled.clear()
            try:
                yield
            finally:
                self.progress = None

    def _report(self, stage: str, share: float) -> None:
        self.progress = stage, share
        if self.cancelled.is_set():
            raise FacetideError("Cancelled. The case is as it was.")
