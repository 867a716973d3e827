"""What a scan's file says of its own size, which can be known without parsing it."""

import json
import os
import re
import struct
from pathlib import Path

_LONGEST_HEADER = 1 << 16
_STL_HEADER, _STL_TRIANGLE = 84, 50
"""Bytes."""


def _count(path: Path, *words: bytes) -> int:
    """One that straddles two blocks is missed."""
    with path.open("rb") as file:
        return sum(block.count(word) for block in iter(lambda: file.read(1 << 24), b"") for word in words)


def _start(path: Path, size: int = _LONGEST_HEADER) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def announced_vertices(path: Path) -> int:
    """Never more than it holds, unless it is damaged."""
    suffix, start = path.suffix.lower(), _start(path)
    if suffix == ".obj":
        return _count(path, b"\nv ", b"\nv\t")
    if suffix == ".stl":
        triangles, rest = divmod(path.stat().st_size - _STL_HEADER, _STL_TRIANGLE)
        return 3 * triangles if not rest and start[80:84] == struct.pack("<I", triangles) else _count(path, b"vertex")
    if suffix == ".glb":
        tree = json.loads(_start(path, min(20 + int.from_bytes(start[12:16], "little"), path.stat().st_size))[20:])
        parts = [tree["meshes"][node["mesh"]]["primitives"] for node in tree.get("nodes", ()) if "mesh" in node]
        return sum(tree["accessors"][one["attributes"]["POSITION"]]["count"] for part in parts for one in part)
    announced = re.search(rb"(?m)^(?:POINTS|element vertex)\s+(\d+)", start)
    return int(announced[1]) if announced else 0


def ply_lacks_lines(path: Path) -> bool:
    """Whether a PLY in text ends early. trimesh takes it for a smaller scan."""
    header = re.match(rb"(?s).*?\nformat ascii.*?\nend_header", _start(path))
    if header is None:
        return False
    rows = sum(map(int, re.findall(rb"(?m)^element \S+\s+(\d+)", header[0])))
    return _count(path, b"\n") < header[0].count(b"\n") + rows + ends_a_line(path)


def ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() in b"\r\n"
