"""The files beside a mesh: finding those that it names, and naming those that it gets."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from unicodedata import normalize

from facetide.io.provenance import MAKER

_HEADER_BYTES = 1 << 16


def _in_any_spelling(folder: Path, name: str) -> Path:
    """The entry of that name. Windows and macOS ignore letter case, and macOS keeps accents apart from letters."""
    with suppress(OSError):
        if not os.path.lexists(folder / name):
            wanted = normalize("NFC", name).casefold()
            return min(
                (f for f in folder.iterdir() if normalize("NFC", f.name).casefold() == wanted), default=folder / name
            )
    return folder / name


def named_beside(path: Path, name: str) -> Path:
    """The file that another names. Only its folder is searched: exporters write paths from their own computers."""
    relative = Path(name.strip().strip('"').replace("\\", "/"))
    if not relative.anchor and ".." not in relative.parts:
        file = path.parent
        for part in relative.parts:
            file = _in_any_spelling(file, part)
        if os.path.lexists(file):
            return file
    return _in_any_spelling(path.parent, relative.name)


def header_contains(file: Path, pattern: bytes) -> bool:
    """Whether the pattern is found near the start of the file."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return bool(re.search(pattern, opened.read(_HEADER_BYTES), re.IGNORECASE))
    return False


def _is_taken(companion: Path, owner: Path) -> bool:
    """Whether facetide made this file, and `owner` is not the one and only file in its folder that names it."""
    if not header_contains(companion, MAKER.encode()):
        return False
    mention = rb'[\s/\\"]' + re.escape(os.fsencode(companion.name))
    others = (file for file in owner.parent.iterdir() if file.suffix.lower() in (".obj", ".mtl", ".ply", ".gltf"))
    return not header_contains(owner, mention) or any(
        header_contains(file, mention) and not file.samefile(owner) for file in others
    )


def library_and_texture(mesh: Path) -> tuple[Path, Path]:
    """The material library and texture to write beside an OBJ. A PLY has only the second.

    They are numbered where the plain names would take an earlier result from another mesh.
    """
    # OBJ splits file names at spaces and ends them at #. A bare STEM.png is too likely to be somebody's photo.
    stem, numbers = re.sub(r"^-|[\s#]", "_", mesh.stem), count(2)
    library, texture = mesh.with_name(f"{stem}.mtl"), mesh.with_name(f"{stem}_texture.png")
    is_obj = mesh.suffix.lower() == ".obj"
    while (is_obj and _is_taken(library, mesh)) or _is_taken(texture, library if is_obj else mesh):
        number = next(numbers)
        library, texture = mesh.with_name(f"{stem}_{number}.mtl"), mesh.with_name(f"{stem}_texture_{number}.png")
    return library, texture
