"""The folder of cases, the one that is open, and the work in hand."""

import datetime
import os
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
from facetide.studio.survey import encoded, without_folders


@contextmanager
def _worded_for_the_page(folder: Path) -> Iterator[None]:
    """Errors name the files in a working folder as the user knows them, and give no advice about options."""
    try:
        yield
    except FacetideError as error:
        raise FacetideError(without_folders(error.plain, folder)) from error


class CaseStore:
    """The folder of cases. It keeps one open, and does one piece of work at a time: a second would slow the first."""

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
        """A row for each case, the latest first. A damaged one is listed too, and says so when it is opened."""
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
            with _worded_for_the_page(case.folder):
                case.view  # noqa: B018 (it raises what is wrong with the file)
            stem = f"{datetime.date.today()} {case.source.stem}"
            name = next(n for number in count(1) if not self.path(n := f"{stem} {number}".removesuffix(" 1")).exists())
            case.save(self.path(name))
            self.close()
            self._open[name] = case
            unless_kept.pop_all()
            return name

    def start_demo(self) -> str:
        """A new case of the demo's portrait. Returns its name."""
        name = self.start("demo portrait.png", encoded(self.model.portrait, "PNG"))
        with self.case(name) as case:
            case.update(from_age=PORTRAIT_AGE, sex="female")
            case.save(self.path(name))
        return name

    @contextmanager
    def case(self, name: str, settings: CaseSettings | None = None) -> Iterator[Case]:
        """The case of this name, with the page's settings or else the saved ones. Other work waits meanwhile."""
        with self._working():
            if name not in self._open:
                if name not in (path.stem for path in self.folder.glob(f"*{CASE_SUFFIX}")):
                    raise FacetideError(f"There is no case {name} in {self.folder}. Choose one from the list.")
                opened = facetide.open_case(self.path(name), model=self.model, progress=self._report)
                self.close()
                self._open[name] = opened
            case = self._open[name]
            if settings is None:
                case.load(read_case(self.path(name)))
            else:
                case.settings = settings
            with _worded_for_the_page(case.folder):
                yield case

    def _received(self, name: str, data: bytes) -> Case:
        if not name.lower().endswith(CASE_SUFFIX):
            return facetide.new_case(name, BytesIO(data), model=self.model, progress=self._report)
        with TemporaryDirectory(prefix="facetide-") as folder, _worded_for_the_page(Path(folder)):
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
