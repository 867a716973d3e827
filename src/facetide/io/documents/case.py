"""The case file: a ZIP of `case.json` and the untouched inputs. It holds no pickles. See docs/files.md."""

import hashlib
import os
import re
import zipfile
from dataclasses import asdict, dataclass, field, make_dataclass
from pathlib import Path
from typing import IO, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from facetide.errors import FacetideError, UsageError, explaining_damage
from facetide.io.files import AnyPath, check_input, check_output, writing
from facetide.settings.record import OPTIONS, options_kept_in

CASE_SUFFIX = ".facetide"
MOST_INPUT_MEGABYTES, _MOST_MEGABYTES, MOST_SETTINGS_MEGABYTES = 250, 1000, 2
_FORMAT, _VERSION, _DOCUMENT = "facetide case", 2, "case.json"
_COVER, _MOST_COVER_BYTES = "cover.jpg", 10**6
_UNSAFE = r'\x00-\x1f/\\:*?"<>|{}@'
"""What some file system forbids in a name, or what means something in one to facetide."""

Input = Annotated[str, Meta(pattern=rf"^[0-9a-f]{{16}}/[^.{_UNSAFE}][^{_UNSAFE}]{{0,79}}\Z")]
"""The start of a file's SHA-256, a slash, and its name."""
Text = Annotated[str, Meta(max_length=2000)]
Pixel = Annotated[float, Meta(ge=-1e5, le=1e5)]
FrameNumber = Annotated[int, Meta(ge=0)]
Part = TypeVar("Part")


@dataclass(frozen=True)
class Mark:
    """A landmark that was placed by hand."""

    landmark: Annotated[int, Meta(ge=0, lt=468)]
    x: Pixel
    y: Pixel
    frame: FrameNumber = 0


@dataclass(frozen=True)
class Stroke:
    """A brush stroke over an area to protect, in the photo's pixels."""

    radius: Annotated[float, Meta(gt=0, le=5000)]
    points: Annotated[tuple[tuple[Pixel, Pixel], ...], Meta(min_length=1)]


@dataclass(frozen=True)
class AddedPhoto:
    """A further photo in a case, with the age in it if that is known."""

    file: Input
    age: float | None = None
    face: Annotated[int, Meta(ge=1)] | None = None
    """The number of the face, from the left. None is the largest."""


MOST_ADDED = 12
AddedPhotos = Annotated[tuple[AddedPhoto, ...], Meta(max_length=MOST_ADDED)]


@dataclass(frozen=True)
class _NamedAmounts:
    """The options of a look that name their amounts. A case holds one emotion."""

    emotion: str | None = None
    emotion_amount: float = 0.6
    attribute: dict[str, float] = field(default_factory=dict, hash=False)
    edit: dict[str, float] = field(default_factory=dict, hash=False)


def _fields_of(part: str) -> list[tuple[str, Any, Any]]:
    """The name, type and default of each option that the record of settings keeps in this part of a case."""
    options = [option for option in options_kept_in(part) if option.kind.stored]
    types = [Text if option.kind.stored is str else option.kind.stored for option in options]
    return [
        (option.name, kind | None if option.default is None else kind, option.default)
        for option, kind in zip(options, types, strict=True)
    ]


Look: Any = make_dataclass("Look", _fields_of("look"), bases=(_NamedAmounts,), frozen=True)
"""How the face is changed, besides its age."""
Notice: Any = make_dataclass("Notice", _fields_of("notice"), frozen=True)
"""What the poster says."""


def options_in_look(look: Look) -> dict[str, Any]:
    """A look as options of `transform`."""
    options = asdict(look)
    amount = options.pop("emotion_amount")
    own = {name: value for name, value in look.attribute.items() if value}  # at 0, any model can draw the case
    return options | {"emotion": look.emotion and {look.emotion: amount}, "attribute": own}


@dataclass(frozen=True)
class CaseSettings:
    """What a case holds besides its files. docs/files.md describes each field."""

    source: Input
    companions: tuple[Input, ...] = ()
    """The files that a scan names, such as its texture."""
    turns: Annotated[int, Meta(ge=0, lt=4)] = 0
    """Right angles, anticlockwise, that set a photo upright. All other settings refer to the turned photo."""
    frame: FrameNumber = 0
    face: int | None = None
    marks: tuple[Mark, ...] = ()
    protect: tuple[Stroke, ...] = ()
    from_age: float | None = None
    born: Text | None = None
    taken: Text | None = None
    sex: str | None = None
    to: float | None = None
    seed: int = 0
    also: AddedPhotos = ()
    relatives: AddedPhotos = ()
    relative_amount: float = OPTIONS["relative_amount"].default
    hosts: AddedPhotos = ()
    host: Input | None = None
    """The one of the hosts that is used."""
    look: Look = field(default_factory=Look)
    notice: Notice = field(default_factory=Notice)
    logo: Input | None = None
    retouched: AddedPhoto | None = None
    """The prediction as an artist finished it, with the age that it shows."""
    issued: Text | None = None
    """The day on which a picture or a poster was last exported."""

    @property
    def inputs(self) -> list[str]:
        photos = (added.file for added in (*self.also, *self.relatives, *self.hosts))
        single = self.host, self.logo, self.retouched.file if self.retouched else None
        return list(dict.fromkeys([self.source, *self.companions, *photos, *filter(None, single)]))


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class Document(_Header):
    """The contents of `case.json`."""

    model: str
    """The id of the model with which it was last saved."""
    settings: CaseSettings


def safe_name(name: str) -> str:
    """A name that any file system takes, even in a script of four bytes to the letter."""
    stem, suffix = os.path.splitext(re.sub(f"[{_UNSAFE}]", "_", name))  # noqa: PTH122 (Path refuses some names)
    return (stem.lstrip(". ")[:48] or "unnamed") + suffix[:10].rstrip(". ")


def store_input(stream: IO[bytes], name: str, folder: Path) -> str:
    """Copy a file into a case's working folder under a `safe_name`, and return what settings know it by."""
    data = stream.read(MOST_INPUT_MEGABYTES * 10**6 + 1)
    if len(data) > MOST_INPUT_MEGABYTES * 10**6:
        raise FacetideError(f"{name}: larger than the limit of {MOST_INPUT_MEGABYTES} MB. Export it smaller.")
    stored = f"{hashlib.sha256(data).hexdigest()[:16]}/{name}"
    with writing(folder / stored) as temporary:
        temporary.write_bytes(data)
    return stored


def write_case(path: AnyPath, settings: CaseSettings, model: str, folder: Path, cover: bytes = b"") -> None:
    """Write a case that only its owner can read. The old file stays until the new one is whole and on the disk."""
    document = msgspec.json.format(msgspec.json.encode(asdict(Document(_FORMAT, _VERSION, model, settings))))
    size = sum(check_input(folder / name).stat().st_size for name in settings.inputs)
    if size + len(document) > _MOST_MEGABYTES * 1e6 or len(document) > MOST_SETTINGS_MEGABYTES * 1e6:
        raise UsageError(f"{path}: the case is too large to save. Remove some photos or brush strokes.")
    with writing(check_output(path, [CASE_SUFFIX])) as temporary:
        temporary.touch(0o600)
        with temporary.open("wb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                archive.writestr(_DOCUMENT, document)
                if cover:
                    archive.writestr(_COVER, cover)
                for name in settings.inputs:
                    archive.write(folder / name, f"inputs/{name}")
            file.flush()
            os.fsync(file.fileno())


def _unpack(archive: zipfile.ZipFile, inputs: list[str], folder: Path) -> None:
    for name in (name for name in inputs if not (folder / name).exists()):
        with archive.open(f"inputs/{name}") as member:
            if store_input(member, Path(name).name, folder) != name:
                raise ValueError("an input was altered")


def _decoded(text: bytes, kind: type[Part], path: AnyPath) -> Part:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise FacetideError(f"{path}: its {_DOCUMENT} is damaged ({error}). Correct it, or copy it again.") from error


def read_case(path: AnyPath, folder: Path | None = None) -> Document:
    """The document in a case file. With a folder, its inputs are unpacked there and checked against their hashes."""
    damaged = f"this is not a {_FORMAT}, or it is damaged. Copy it again."
    with explaining_damage(path, damaged), zipfile.ZipFile(check_input(path)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_MEGABYTES * 1e6:
            raise FacetideError(f"{path}: unpacks to more than {_MOST_MEGABYTES} MB, so it is not a case.")
        with archive.open(_DOCUMENT) as member:
            text = member.read(MOST_SETTINGS_MEGABYTES * 10**6)
        header = _decoded(text, _Header, path)
        if header.format != _FORMAT:
            raise FacetideError(f"{path}: this is not a {_FORMAT}. Check that it is the right file.")
        if header.version > _VERSION:
            raise FacetideError(f"{path}: this case was saved by a newer facetide. Upgrade to open it.")
        document = _decoded(text, Document, path)
        if folder is not None:
            _unpack(archive, document.settings.inputs, folder)
        return document


def read_cover(path: AnyPath) -> bytes:
    """The small JPEG by which the studio lists a case, or nothing if the case has none."""
    with explaining_damage(path, "the case is damaged. Copy it again."), zipfile.ZipFile(check_input(path)) as archive:
        if _COVER not in archive.namelist():
            return b""
        with archive.open(_COVER) as member:
            return member.read(_MOST_COVER_BYTES)
