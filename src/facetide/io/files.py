"""Reading and writing files so that a failure is one clear line and loses nothing."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO
from unicodedata import normalize

from facetide.errors import FacetideError, UsageError
from facetide.io.provenance import MAKER

AnyPath = str | os.PathLike[str]
Inputs = Iterable[AnyPath | None]
"""Files that must not be written over. None stands for an input that is not a file."""
TEMPORARY_PREFIX = ContextVar("TEMPORARY_PREFIX", default=".facetide-")
"""How the names of unfinished files start. A batch sets its own, to find those that a killed worker left."""
_SIGNATURES = {
    "a PDF document": rb"%PDF-",
    "a JPEG XL picture": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "a Photoshop document": rb"8BPS",
    "a camera's raw file": rb"FUJIFILM|IIR[OS]|IIU\0|....ftypcrx ",
    "a workbook, an office document or a ZIP archive": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "a clip": rb"....(ftyp(?!hei|hev|m[is]f|avi)|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI |\0\0\x01[\xb3\xba]|FLV\x01"
    rb"|0&\xb2u|(....)?G[\0@][\0\x11].{185}(....)?G",
}
"""How the files start that people give in place of a photo or a table."""


def other_kind(file: IO[bytes]) -> str | None:
    """What a file is, in words, if it is of a well-known kind that is read neither as a photo nor as text."""
    start = file.read(200)
    file.seek(0)
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)


def check_input(path: AnyPath) -> Path:
    """The path of a file that exists, can be read and holds something."""
    file = Path(path)
    try:
        if file.is_dir():
            raise FacetideError(f"{path}: this is a folder. Name a file in it.")
        if file.exists() and not file.is_file():
            raise FacetideError(f"{path}: this is a pipe or a device. Save what it holds as a file.")
        if file.stat().st_size == 0:
            raise FacetideError(f"{path}: the file is empty. Copy or save it again.")
        file.open("rb").close()
    except (FileNotFoundError, ValueError) as error:
        raise FacetideError(f"{path}: there is no such file. Check its name and folder.") from error
    except OSError as error:
        raise FacetideError(f"{path}: cannot be read ({error.strerror}). Check its path and permissions.") from error
    return file


def as_spelt_on_disk(path: Path) -> Path:
    """The spelling of a path that exists. macOS keeps accents apart from their letters, and keyboards do not."""
    if str(path).isascii():
        return path
    spellings = path, Path(normalize("NFC", str(path))), Path(normalize("NFD", str(path)))
    return next(filter(os.path.exists, spellings), path)


def read_text(path: AnyPath, most_megabytes: int) -> str:
    """The text of a UTF-8 file of limited size."""
    file = check_input(path)
    if file.stat().st_size > most_megabytes * 1e6:
        raise FacetideError(f"{path}: larger than the limit of {most_megabytes} MB. Check that it is the right file.")
    with file.open("rb") as stream:
        if kind := other_kind(stream):
            raise FacetideError(f"{path}: this is {kind}, not text. Save it as text (in Excel, 'CSV UTF-8').")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line, advice = error.object.count(b"\n", 0, error.start) + 1, "Save it as UTF-8 (in Excel, 'CSV UTF-8')."
        raise FacetideError(f"{path}: line {line} is not UTF-8 text. {advice}") from error


@contextmanager
def _explaining_failure(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise FacetideError(f"{path}: cannot be written ({cause}). Free some space or choose another path.") from error


def _same_file(output: Path, source: AnyPath | None) -> bool:
    with suppress(OSError):
        # realpath sees through "new/../photo.jpg" before the folder "new" has been made.
        return source is not None and Path(os.path.realpath(output)).samefile(source)
    return False


def check_output(path: AnyPath, suffixes: Collection[str] | None = None, inputs: Inputs = ()) -> Path:
    """Refuse, before any work is done, an output that is an input, has none of the suffixes or cannot be written."""
    output = Path(os.path.expanduser(path))  # noqa: PTH111 (Path refuses a name like ~draft.png)
    if "\0" in str(output):
        raise UsageError(f"{str(path)!r}: this is not a file name. Choose another.")
    if any(_same_file(output, source) for source in inputs):
        raise UsageError(f"{path}: this is an input, and inputs are never written over. Choose another output name.")
    with _explaining_failure(path):
        if output.exists() and not output.is_file():
            raise UsageError(f"{path}: this is a folder or a device. Name a file to write.")
        if output.exists() and not os.access(output, os.W_OK):
            raise FacetideError(f"{path}: this file is read-only. Choose another output name.")
        folder = next(parent for parent in output.absolute().parents if parent.exists())
    if suffixes is not None and output.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: this kind of file cannot be written. End the name in one of {', '.join(suffixes)}.")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise FacetideError(f"{path}: {folder} is not a folder that you can write to. Choose another path.")
    return output


def check_unnamed_output(path: Path, inputs: Inputs = ()) -> Path:
    """Check an output whose name the user did not choose. It takes the place only of a file that facetide made."""
    output = check_output(path, inputs=inputs)
    with _explaining_failure(path):
        if output.exists() and MAKER.encode() not in output.read_bytes():
            raise UsageError(f"{path}: this file is in the way, and facetide did not make it. Choose another output.")
    return output


@contextmanager
def writing(path: AnyPath, *, inputs: Inputs = ()) -> Iterator[Path]:
    """A temporary path beside `path`, which takes its place only if the block succeeds."""
    output = check_output(path, inputs=inputs)
    temporary = output.with_name(f"{TEMPORARY_PREFIX.get()}{os.urandom(6).hex()}{output.suffix}")
    try:
        with _explaining_failure(path):
            output.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
            with suppress(OSError):  # a private file stays private
                temporary.chmod(temporary.stat().st_mode & output.stat().st_mode)
            temporary.replace(output)
    finally:
        with suppress(OSError):
            temporary.unlink()
