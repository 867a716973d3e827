"""An open case: its inputs, corrections and settings, with the costly results cached between changes."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Self

import numpy as np

from facetide.arrays import Pixels
from facetide.bundle import Model, load_model
from facetide.cases.sitting import Sitting
from facetide.cases.source_view import SourceView, frame_view, named_photo, photo_view, scan_view
from facetide.cases.strokes import painted_mask
from facetide.cases.version_1 import in_square_pixels, in_whole_clip
from facetide.errors import NoFaceError, UsageError
from facetide.handouts.handouts import check_handouts
from facetide.handouts.retouching import with_retouched
from facetide.io.documents.case import (
    AddedPhoto,
    CaseSettings,
    Document,
    Look,
    Mark,
    Notice,
    options_in_look,
    read_case,
    safe_name,
    store_input,
    write_case,
)
from facetide.io.files import AnyPath, check_input
from facetide.io.images.points import write_points
from facetide.io.video.reading import read_clip
from facetide.notes import Note, Progress, noting, silently
from facetide.pipeline.clips.cast import CastMember, cast_of
from facetide.pipeline.clips.track import track
from facetide.pipeline.media import medium_of
from facetide.pipeline.observation import FaceObservation, find
from facetide.pipeline.request import Request
from facetide.pipeline.views import suits_a_portrait
from facetide.settings.ages import OLDEST, OLDEST_PERSON, YOUNGEST, age_on, target_ages
from facetide.settings.kinds import NumberedFace
from facetide.settings.options import Medium
from facetide.settings.record import Settings
from facetide.tracking.track import Track

POINTS_FILE = "corrections.json"
"""The name under which the marks reach the pipeline, and its errors."""
_YEARS_ON, _ADULT = 10, 18
"""With no age to show and no date of birth, a case is shown this many years on, and at least at this age."""
_MOST_REMEMBERED = 36
"""Fitted photos besides the main one: as many as a case can hold."""
_RETOUCHED_HEIGHT = 1000
"""The height in pixels of a retouched picture's preview."""


class Case:
    """One person's inputs and settings, as the studio saves them. `new_case` and `open_case` make one.

    Close it, or use it in a `with` block, to remove its working copies.

    Attributes:
        settings: Its settings, which `update` changes. docs/files.md lists them.
        saved_with: The id of the model with which it was last saved.
    """

    settings: CaseSettings

    def __init__(self, model: Model | AnyPath | None = None, progress: Progress = silently) -> None:
        self.model, self.progress = load_model(model), progress
        self.saved_with: str = self.model.card["id"]
        self._temporary = TemporaryDirectory(prefix="facetide-")
        self.folder = Path(self._temporary.name)
        self.faces_in = lru_cache(_MOST_REMEMBERED)(self._faces_in)
        self._cast, self._retouched = lru_cache(1)(self._cast_of), lru_cache(1)(self._retouched_tile)
        # Two of each, so that undoing a change costs nothing.
        self._track, self._view = lru_cache(2)(self._tracked), lru_cache(2)(self._source_view)
        self._sitting, self._styled = lru_cache(2)(self._fitted), lru_cache(2)(self._with_look)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the working copies."""
        self.forget()  # what it keeps refers to the case, so would wait for the garbage collector
        self._temporary.cleanup()

    def forget(self) -> None:
        """Free the memory of what was worked out. It is worked out again when it is needed."""
        for kept in (
            self.faces_in,
            self._cast,
            self._track,
            self._view,
            self._sitting,
            self._styled,
            self._retouched,
        ):
            kept.cache_clear()

    def add(self, file: AnyPath, stream: IO[bytes] | None = None) -> str:
        """Copy a file in, and return its name for the settings. With a stream, `file` only names it."""
        with stream or check_input(file).open("rb") as data:
            return store_input(data, safe_name(Path(file).name), self.folder)

    def load(self, document: Document) -> None:
        """Take the settings of a saved case, whose inputs are in the working folder."""
        self.settings, self.saved_with = document.settings, document.model
        if document.version == 1 and self.medium == "clip":
            self.update(marks=in_square_pixels(self.settings.marks, read_clip(self.source)))
            if self.settings.face and (followed := self.track):
                self.update(face=in_whole_clip(self.settings.face, self.settings.frame, followed))

    def update(self, **changes: Any) -> None:
        """Change some of the settings, by name."""
        self.settings = replace(self.settings, **changes)

    def save(self, path: AnyPath, cover: bytes = b"") -> None:
        """Write the case as a .facetide file. `cover` is a small JPEG for the studio's list."""
        write_case(path, self.settings, self.model.card["id"], self.folder, cover)

    @property
    def source(self) -> Path:
        """The working copy of the photo, clip or scan. A scan lies together with the files that it names."""
        given = self.settings
        if not given.companions:
            return self.folder / given.source
        together = self._folder_for(given.companions)
        if not together.exists():
            together.mkdir()
            for name in (*given.companions, given.source):
                shutil.copy(self.folder / name, together)
        return together / Path(given.source).name

    @property
    def host(self) -> AnyPath | None:
        """The working copy of the host in use, if any."""
        if (file := self.settings.host) is None:
            return None
        return self._added(next((host for host in self.settings.hosts if host.file == file), AddedPhoto(file)))

    @property
    def medium(self) -> Medium:
        """Whether the source is a photo, a clip or a scan."""
        return medium_of(self.source)

    @property
    def track(self) -> Track | None:
        """The track of a clip, with its corrections, or None if it shows no face."""
        return self._track(self.source, self.settings.marks)[0]

    @property
    def cast(self) -> list[CastMember]:
        """The people of a clip. Other media have none."""
        return self._cast(self.source, self.settings.marks) if self.medium == "clip" else []

    @property
    def view(self) -> SourceView:
        """The picture on which the face is chosen and corrected."""
        given = self.settings
        return self._view(self.source, given.turns, given.face, given.frame, given.marks)

    @property
    def sitting(self) -> Sitting:
        """The fitted person with the case's look. A change of look or notice does not fit them again."""
        return self._styled(_what_is_fitted(self.settings), self.settings.look)

    def sitting_at(self, ages: Sequence[float]) -> Sitting:
        """The sitting in the view for these ages: the host in use, else the one chosen, else the one that suits."""
        look = replace(self.settings.look, portrait=False, own_photo=False) if self.host else self.settings.look
        if not (self.host or look.portrait or look.own_photo):
            grown = suits_a_portrait(Settings().updated(to=ages), self.sitting.person.age)
            look = replace(look, portrait=grown) if self.medium == "photo" else replace(look, own_photo=grown)
        return self._styled(_what_is_fitted(self.settings), look)

    def retouched_at(self, ages: Sequence[float]) -> Path | None:
        """The working copy of the retouched picture, if it shows this one age in whole years."""
        kept = self.settings.retouched
        return self.folder / kept.file if kept and [*map(int, ages)] == [int(kept.age or 0)] else None

    @property
    def known(self) -> dict[str, Any]:
        """What is known of the person, as options of `age`. The two dates together win over an age."""
        given = self.settings
        dates = {"born": given.born, "taken": given.taken, "missing_since": given.notice.missing_since}
        Settings().updated(**dates).check_photo_ages()  # those that are not used must be possible too
        options = {"sex": given.sex, "face": given.face, "seed": given.seed} | (dates if given.born else {})
        return options if given.born and given.taken else options | {"from_age": given.from_age}

    @property
    def from_age(self) -> float | None:
        """The age in the photo as given or by the dates, or None if it is to be estimated."""
        return Settings.checked(**self.known).from_age

    @property
    def age_today(self) -> float | None:
        """The person's age today, or None with no date of birth."""
        if not self.settings.born:
            return None
        if (age := age_on(self.settings.born, date.today())) > OLDEST_PERSON:
            raise UsageError(f"the person would be {int(age)} today. Check the date of birth.")
        return age

    @property
    def age(self) -> float:
        """The age to show. With a date of birth and none chosen it is today's, or the nearest that can be drawn."""
        if self.settings.to is not None:
            return target_ages([self.settings.to])[0]
        if (age := self.age_today) is None:
            age = max(round(self.sitting.person.age) + _YEARS_ON, _ADULT)
        return min(max(age, YOUNGEST), OLDEST)

    def preview(self, age: float | None = None) -> Pixels:
        """The upright head at an age, by default the case's own."""
        age = self.age if age is None else age
        if retouched := self.retouched_at([age]):
            return self._retouched(replace(self.settings, to=age, notice=Notice(), issued=None), retouched)
        return self.sitting_at([age]).preview(age, self.host)

    def outputs(self, ages: Sequence[float], **options: Any) -> Settings:
        """The whole case as checked settings of `age`, with these options besides unless they are None."""
        given = self.settings
        files = {"into": self.host, "logo": given.logo and self.folder / given.logo}
        own = asdict(given.notice) | files | {"to": ages, "retouched": self.retouched_at(ages)}
        outputs = self.sitting_at(ages).request.settings.updated(**own)
        outputs = outputs.updated(**{name: value for name, value in options.items() if value is not None})
        check_handouts(outputs, [])
        return outputs

    def face_of(self, added: AddedPhoto) -> FaceObservation:
        """The face that is meant in a host, or in another photo of the person or of a relative."""
        return self._find_face(self._added(added))

    def _added(self, added: AddedPhoto) -> AnyPath:
        path = self.folder / added.file
        return path if added.face is None else NumberedFace(path, added.face)

    def _faces_in(self, path: Path) -> list[FaceObservation]:
        return find(self.model, named_photo(path), "all")

    def _find_face(self, photo: Any) -> FaceObservation:
        faces = self.faces_in(Path(photo))
        if not isinstance(photo, NumberedFace):
            return max(faces, key=lambda face: face.landmarks.size)
        if photo.number > len(faces):
            raise NoFaceError(f"{photo.path.name}: there is no face {photo.number}. Choose another.")
        return faces[photo.number - 1]

    def _folder_for(self, contents: object) -> Path:
        return self.folder / hashlib.sha256(repr(contents).encode()).hexdigest()[:16]

    def _points(self, marks: tuple[Mark, ...], frame: int) -> Path | None:
        placed = {mark.landmark: (mark.x, mark.y) for mark in marks if mark.frame == frame}
        if not placed:
            return None
        path = self._folder_for(placed) / POINTS_FILE
        write_points(path, np.array([*placed.values()]), np.array([*placed]))
        return path

    def _tracked(self, source: Path, marks: tuple[Mark, ...]) -> tuple[Track | None, list[Note]]:
        points: Any = [(self._points(marks, frame), frame) for frame in sorted({mark.frame for mark in marks})]
        try:
            with noting() as notes:
                return track(source, points=points, progress=self.progress), notes
        except NoFaceError:
            if marks:
                raise
            return None, []

    def _cast_of(self, source: Path, marks: tuple[Mark, ...]) -> list[CastMember]:
        followed = self._track(source, marks)[0]
        return cast_of(read_clip(source), followed) if followed else []

    def _source_view(
        self, source: Path, turns: int, face: int | None, frame: int, marks: tuple[Mark, ...]
    ) -> SourceView:
        if self.medium == "clip":
            followed, told = self._track(source, marks)
            return replace(frame_view(self.model, source, face, frame, followed), notes=tuple(told))
        with noting() as notes:
            if self.medium == "scan":
                view = scan_view(self.model, source)
            else:
                view = photo_view(self.model, named_photo(source, turns), face, self._points(marks, frame))
        return replace(view, notes=tuple(notes))

    def _fitted(self, given: CaseSettings) -> Sitting:
        if (observation := self.view.observation) is None:
            raise NoFaceError(f"{self.source}: no face was found. Mark it in the studio.")
        also, relatives = ([(self._added(one), one.age) for one in some] for some in (given.also, given.relatives))
        settings = Settings.checked(
            **self.known,
            model=self.model,
            points=self._points(given.marks, given.frame),
            also=also,
            relative=relatives,
            relative_amount=given.relative_amount if relatives else None,
            protect=painted_mask(given.protect, observation.photo.pixels) if given.protect else None,
        )
        return Sitting.of(Request(self.source, settings), observation, self._find_face)

    def _retouched_tile(self, given: CaseSettings, file: Path) -> Pixels:
        ages = [given.to or self.age]
        return with_retouched(self.sitting_at(ages).progression(ages, self.host), file)[0].tile(_RETOUCHED_HEIGHT)

    def _with_look(self, fitted: CaseSettings, look: Look) -> Sitting:
        return self._sitting(fitted).styled(**options_in_look(look))


def _what_is_fitted(given: CaseSettings) -> CaseSettings:
    """The settings without those that the person does not depend on."""
    last_seen = Notice(missing_since=given.notice.missing_since)  # it limits the age in the photo
    unused: dict[str, Any] = dict.fromkeys(["to", "host", "logo", "retouched", "issued"])
    return replace(given, **unused, hosts=(), look=Look(), notice=last_seen)


def new_case(
    source: AnyPath,
    stream: IO[bytes] | None = None,
    *,
    model: Model | AnyPath | None = None,
    progress: Progress = silently,
) -> Case:
    """A new case, which works on a copy of its input.

    Args:
        source: A photo, a clip or a scan.
        stream: The file's bytes, open for reading. `source` then only names it.
        model: A `Model` or its file. None is the bundled one.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        The `Case`. Close it, or use it in a `with` block.
    """
    case = Case(model, progress)
    case.settings = CaseSettings(case.add(source, stream))
    return case


def open_case(path: AnyPath, *, model: Model | AnyPath | None = None, progress: Progress = silently) -> Case:
    """The case in a file.

    Args:
        path: A .facetide file.
        model: A `Model` or its file. None is the bundled one.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        The `Case`. Close it, or use it in a `with` block.
    """
    case = Case(model, progress)
    case.load(read_case(path, case.folder))
    return case
