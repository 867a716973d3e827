"""The photos in a folder."""

from pathlib import Path
from typing import TypeGuard

from facetide.errors import UsageError
from facetide.io.images.decoding import READ_SUFFIXES
from facetide.io.video.reading import is_clip


def is_folder(source: object) -> TypeGuard[str | Path]:
    """Whether a source names a folder."""
    return isinstance(source, str | Path) and bool(str(source)) and Path(source).is_dir()


def photos_in(folder: str | Path) -> list[Path]:
    """By name, without hidden files. There is at least one."""
    files = sorted(Path(folder).glob("[!.]*"))
    if not (found := [file for file in files if file.suffix.lower() in READ_SUFFIXES and not is_clip(file)]):
        raise UsageError(f"{folder}: this folder holds no photos. Name one that does.")
    return found
