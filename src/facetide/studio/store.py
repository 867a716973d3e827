"""The cases that are open in the studio, and the work in hand."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import date
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import msgspec

import facetide
from facetide.bundle import PORTRAIT_AGE, Model
from facetide.cases.case import Case
from facetide.errors import FacetideError, UsageError
from facetide.io.documents.case import CASE_SUFFIX, CaseSettings, read_case, read_cover, safe_name
from facetide.io.meshes.scan import SCAN_SUFFIXES
from facetide.pipeline.clips.people import chosen
from facetide.pipeline.observation import quarter_turns
from facetide.studio.folder import CaseFolder, UnavailableError
from facetide.studio.merging import merged
from facetide.studio.pictures import cover_of, encoded
from facetide.studio.summary import summary_of
from facetide.studio.wording import errors_for_the_page

Upload = tuple[str, IO[bytes]]
"""A file's name and its bytes."""
_KEPT_FITTED = 2
"""The cases that stay fitted in memory, so that two windows do not slow each other."""


class CancelledError(Exception):
    """The user stopped the work in hand."""


def _turn_to_the_face(case: Case) -> None:
    """Set a new case's photo upright, or its clip at a frame that shows the face well."""
    turns = {quarter_turns(face) for face in case.view.faces.values()}
    if case.medium == "photo" and len(turns) == 1:
        case.update(turns=turns.pop())
    elif case.medium == "clip" and (track := case.track) and track.people:
        case.update(frame=case.cast[track.people.index(chosen(track.people, None)[0])].frame)


class CaseStore:
    """The open cases. It does one piece of work at a time, since a second would slow the first.

    A case keeps its working copies until the studio stops, so that undoing can bring back a photo that was removed.
    """

    def __init__(self, folder: Path, model: Model) -> None:
        self.cases, self.model = CaseFolder(folder), model
        self.window: str | None = None
        """The window whose work is in hand."""
        self.progress: tuple[str, float] | None = None
        self.cancelled = threading.Event()
        self._lock = threading.Lock()
        self._open: dict[str, Case] = {}
        """In the order of their last use."""

    def close(self) -> None:
        """Remove every working copy."""
        while self._open:
            self._open.popitem()[1].close()

    @contextmanager
    def working(self, window: str | None = None) -> Iterator[None]:
        """Make other work wait. Every other method is called within this."""
        with self._lock:
            self.cancelled.clear()
            self.window = window
            try:
                yield
            finally:
                self.window = self.progress = None

    def start(self, uploads: list[Upload]) -> str:
        """Make a case of a photo, a clip, or a scan with its files, or copy a case file. Returns its name."""
        source, *companions = sorted(uploads, key=lambda upload: not upload[0].lower().endswith(SCAN_SUFFIXES))
        name, is_copy = safe_name(source[0]), source[0].lower().endswith(CASE_SUFFIX)
        with ExitStack() as unless_kept:
            case = self._copy(name, source[1]) if is_copy else facetide.new_case(name, source[1], **self._shared)
            unless_kept.enter_context(case)
            with errors_for_the_page(case.folder):
                if not is_copy:
                    case.update(companions=tuple(case.add(safe_name(name), data) for name, data in companions))
                    _turn_to_the_face(case)
                path = self.cases.new_path(f"{date.today()} {case.source.stem}")
                case.save(path, cover_of(case))
            self._keep(path.stem, case)
            unless_kept.pop_all()
        return path.stem

    def start_demo(self) -> str:
        """Make a case of the demo's portrait, and return its name."""
        name = self.start([("demo portrait.png", BytesIO(encoded(self.model.portrait, "PNG")))])
        self.update(name, from_age=PORTRAIT_AGE, sex="female")
        return name

    @contextmanager
    def case(self, name: str, settings: CaseSettings | None = None) -> Iterator[Case]:
        """The case of this name, with the page's settings or else the saved ones."""
        path = self.cases.path(name)
        case = self._open.get(name) or facetide.open_case(path, **self._shared)
        self._keep(name, case)
        if settings is None:
            case.load(read_case(path, case.folder))
        else:
            case.settings = settings
        with errors_for_the_page(case.folder):
            yield case

    def change(self, name: str, base: CaseSettings, wanted: CaseSettings) -> dict[str, Any]:
        """Save what a window changed from `base`, and keep what others changed. Returns the settings and their summary.

        A change is refused if it brings a problem. One that the case had already is no reason, or two wrong dates
        could not be put right in turn.
        """
        with self.case(name) as case:
            saved = case.settings
            together = msgspec.convert(merged(*map(asdict, (base, wanted, saved))), CaseSettings)
            facts = summary_of(case, together)
            if facts["problem"] and facts["problem"] != summary_of(case, saved)["problem"]:
                raise UsageError(facts["problem"])
            case.settings = together
            if together != saved:
                self._save(name, case)
            return {"settings": asdict(together), "facts": facts, "merged": base != saved}

    def update(self, name: str, **changes: Any) -> None:
        """Save a case with some of its settings changed."""
        with self.case(name) as case:
            case.update(**changes)
            self._save(name, case)

    def cover(self, name: str) -> bytes:
        """The picture by which a case is listed. One of a photo is made if the file has none."""
        if cover := read_cover(self.cases.path(name)):
            return cover
        with Case(self.model) as case:
            case.settings = read_case(self.cases.path(name), case.folder).settings  # `load` may track a whole clip
            return cover_of(case) if case.medium == "photo" else b""

    def erase(self, name: str) -> None:
        """Remove a deleted case for good, with its working copies."""
        self.cases.erase(name)
        if name in self._open:
            self._open.pop(name).close()

    @property
    def _shared(self) -> dict[str, Any]:
        return {"model": self.model, "progress": self._report}

    def _copy(self, name: str, data: IO[bytes]) -> Case:
        with TemporaryDirectory(prefix="facetide-") as folder, errors_for_the_page(Path(folder)):
            Path(folder, name).write_bytes(data.read())
            return facetide.open_case(Path(folder, name), **self._shared)

    def _keep(self, name: str, case: Case) -> None:
        if (earlier := self._open.pop(name, case)) is not case:
            earlier.close()
        self._open[name] = case
        for other in [*self._open.values()][:-_KEPT_FITTED]:
            other.forget()

    def _save(self, name: str, case: Case) -> None:
        cover = cover_of(case)
        try:
            case.save(self.cases.path(name), cover)
        except FacetideError as error:
            raise error if isinstance(error, UsageError) else UnavailableError(error.plain) from None

    def _report(self, stage: str, share: float) -> None:
        self.progress = stage, share
        if self.cancelled.is_set():
            raise CancelledError
