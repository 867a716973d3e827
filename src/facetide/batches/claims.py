"""Which row of a table may write which file. It is settled in the table's order, before any row runs."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from facetide.errors import FacetideError

_READ = 0
"""The owner of a file that is read. That of one that is written is its row's line."""


def identity(path: Path) -> str:
    """A name that is the same for any two names of a file. macOS and Windows ignore case."""
    name = normalize("NFC", str(path) if "\0" in str(path) else os.path.realpath(path))
    return name.casefold() if sys.platform in ("darwin", "win32") else name


def _as_frames(file: str) -> set[str]:
    """The patterns with `{frame}` that would name this file."""
    return {file.replace(number, "{frame}") for number in re.findall(r"(?=(\d{6}))", file)}


class Claims:
    """The owner of each file that a table reads or writes."""

    def __init__(self, read: Iterable[Path]) -> None:
        self._files: dict[str, int] = {}
        self._frames: dict[str, int] = {}
        for path in read:
            self._give(identity(path), _READ)

    def take(self, paths: list[Path], line: int) -> None:
        """Give a row all of these files, or raise and give it none."""
        files = [identity(path) for path in paths]
        if len(set(files)) < len(files):
            raise FacetideError("two outputs have one name. Give each its own.")
        for path, file in zip(paths, files, strict=True):
            for owner in (self._frames.get(file), *map(self._files.get, (file, *_as_frames(file)))):
                if owner is not None:
                    cause = "the table reads this file" if owner == _READ else f"row {owner} writes this file"
                    raise FacetideError(f"{path}: {cause}. Choose another output name.")
        for file in files:
            self._give(file, line)

    def _give(self, file: str, owner: int) -> None:
        self._files[file] = owner
        self._frames |= dict.fromkeys(_as_frames(file), owner)
