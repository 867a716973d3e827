"""Stanford PLY, with MeshLab's textures. trimesh reads one texture only, and no binary file of mixed polygons."""

import os
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.errors import FacetideError
from facetide.io.meshes.colours import of_faces, to_levels
from facetide.io.meshes.companions import named_beside
from facetide.io.meshes.limits import check_size
from facetide.io.meshes.scan import NO_IMAGE, Scan, UVTexture, fans, strip
from facetide.io.meshes.textures import TexturePage, flip_v, pack, read_texture, tell_untextured

_LONGEST_HEADER = 1 << 20
_TYPES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I", "float32": "f", "float64": "d",
    "int64": "q", "uint64": "Q",
}  # fmt: skip
_COLOURS = ("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")
_UVS = ("texture_u", "texture_v"), ("s", "t"), ("u", "v"), ("texture_s", "texture_t")


class _Property(NamedTuple):
    name: str
    code: str
    """Its type, as `struct` and NumPy write it."""
    length_code: str | None
    """The type of its length, if it is a list."""


class _Column(NamedTuple):
    values: np.ndarray
    """Of all rows, end to end."""
    lengths: Indices
    """How many each row has."""


_Element = dict[str, _Column]


def _header(path: Path) -> tuple[list[str], int]:
    """The header's lines, and its length in bytes."""
    with path.open("rb") as file:
        found = re.match(rb"(?s)(?:\xef\xbb\xbf)?ply\s(.*?)\nend_header[ \t]*\r?\n", file.read(_LONGEST_HEADER))
    if found is None:
        raise ValueError("there is no header")
    return found[1].decode(errors="surrogateescape").split("\n"), found.end()


def files_named_by_ply(path: Path) -> list[Path]:
    """Its textures, in the order that `texnumber` counts them."""
    names = (re.match(r"(?i)\s*comment\s+TextureFile\s+(.+)", line) for line in _header(path)[0])
    return [named_beside(path, name[1].replace("<this>", path.stem)) for name in names if name]


def _fields(data: bytes, at: int, rows: int, properties: list[_Property]) -> Iterator[tuple[_Property, int, int, int]]:
    """For each property of each row: it, the number of its values, and the bytes at which they start and end."""
    for _ in range(rows):
        for field in properties:
            length = 1
            if field.length_code:
                length = int(struct.unpack_from(field.length_code, data, at)[0])
                at += struct.calcsize(field.length_code)
            start, at = at, at + length * struct.calcsize(field.code)
            if not start <= at <= len(data):
                raise EOFError("rows are missing")
            yield field, length, start, at


def _element(data: bytes, at: int, rows: int, properties: list[_Property]) -> tuple[_Element, int]:
    """The rows that start at a byte, and the byte after them. Rows of equal length are read as one array."""
    layout: list[tuple] = []
    for field, length, _, _ in _fields(data, at, 1, properties):
        layout += [(f"{field.name} length", field.length_code)] if field.length_code else []
        layout.append((field.name, field.code, (length,)))
    if (end := at + rows * np.dtype(layout).itemsize) <= len(data):
        table = np.frombuffer(data, layout, rows, at)
        lengths = {field.name: np.broadcast_to(table[field.name].shape[1], rows) for field in properties}
        if all((table[f"{name} length"] == lengths[name]).all() for name, _, is_list in properties if is_list):
            return {name: _Column(table[name].ravel(), lengths[name]) for name in lengths}, end
    values, counts = {field: bytearray() for field in properties}, {field: list[int]() for field in properties}
    for field, length, start, end in _fields(data, at, rows, properties):
        values[field] += data[start:end]
        counts[field].append(length)
    return {f.name: _Column(np.frombuffer(values[f], f.code), np.array(counts[f])) for f in properties}, end


def _elements(path: Path) -> tuple[dict[str, _Element], bool]:
    """The elements that have rows, by name, and whether colours have 16 bits."""
    lines, start = _header(path)
    declared: list[tuple[str, int, list[_Property]]] = []
    codes, is_text, is_deep = {}, False, False
    for words in map(str.split, lines):
        match words:
            case ["format", encoding, *_]:
                is_text, order = encoding == "ascii", ">" if "big" in encoding else "<"
                codes = {name: "=d" if is_text else order + code for name, code in _TYPES.items()}
            case ["element", name, rows]:
                declared.append((name, int(rows), []))
            case ["property", "list", length, kind, name]:
                declared[-1][2].append(_Property(name, codes[kind], codes[length]))
            case ["property", kind, name]:
                declared[-1][2].append(_Property(name, codes[kind], None))
                is_deep |= name.endswith("red") and _TYPES[kind] == "H"
    counts = {name: rows for name, rows, _ in declared}
    check_size(path, vertices=counts["vertex"], triangles=counts.get("face", 0))
    data, at, elements = path.read_bytes()[start:], 0, {}
    if is_text:  # which is then a binary file of doubles
        data = np.fromstring(data.rstrip(b"\0"), sep=" ").tobytes()
    for name, count, properties in declared:
        if count > 0 and properties:
            elements[name], at = _element(data, at, count, properties)
    return elements, is_deep


def _table(element: _Element, *choices: tuple[str, ...]) -> Floats | None:
    """The columns of the first choice of names that the element has."""
    names = next((names for names in choices if set(names) <= set(element)), None)
    return None if names is None else np.column_stack([element[name].values for name in names]).astype(float)


def _colours(element: _Element, is_deep: bool) -> Pixels | None:
    values = _table(element, *_COLOURS)
    return None if values is None else to_levels(values, 65535 if is_deep and values.max() > 255 else None)


def _textured(path: Path, layout: UVTexture, numbers: Indices) -> UVTexture:
    """The layout with its pictures. A triangle whose number names none is plain."""
    files = files_named_by_ply(path)
    used, numbers = np.unique(np.where(numbers < len(files), numbers, -1).clip(-1), return_inverse=True)
    try:
        pages = [TexturePage.plain() if number < 0 else TexturePage(read_texture(files[number])) for number in used]
    except FacetideError as error:
        tell_untextured(path, error)
        return layout
    return layout if used.max() < 0 else pack(pages, numbers, layout.uv, layout.corners)


def read_ply(path: Path) -> Scan:
    """The mesh or cloud in a PLY file, binary or text."""
    elements, is_deep = _elements(path)
    vertex, face = elements["vertex"], elements.get("face", {})
    vertices = np.column_stack([vertex[axis].values for axis in "xyz"]).astype(float)
    scan = Scan(vertices, colours=_colours(vertex, is_deep), files=tuple(files_named_by_ply(path)))
    owners = np.zeros(0, int)  # the face of each triangle
    if face:
        listed, sizes = face.get("vertex_indices") or face["vertex_index"]
        owners, fanned = np.repeat(np.arange(len(sizes)), (sizes - 2).clip(0)), fans(sizes)
        scan = replace(scan, triangles=listed.astype(int)[fanned], polygon_sizes=sizes[sizes > 2])
    elif "tristrips" in elements:
        listed, lengths = elements["tristrips"]["vertex_indices"]
        scan = replace(scan, triangles=strip(np.insert(listed.astype(int), np.cumsum(lengths), -1)))
    if not len(scan.triangles):
        return scan
    if scan.colours is None and (colours := _colours(face, is_deep)) is not None:
        scan = replace(scan, colours=of_faces(colours[owners], scan.triangles, len(vertices)))
    numbers = (
        face["texnumber"].values.astype(int)[owners] if "texnumber" in face else np.zeros(len(scan.triangles), int)
    )
    if "texcoord" in face:
        mapped, uv = face["texcoord"].lengths > 0, np.zeros((len(listed), 2))
        uv[mapped.repeat(sizes)] = face["texcoord"].values.reshape(-1, 2)
        layout, numbers = UVTexture.by_corner(NO_IMAGE, flip_v(uv)[fanned]), np.where(mapped[owners], numbers, -1)
    elif (by_vertex := _table(vertex, *_UVS)) is not None:
        layout = UVTexture(NO_IMAGE, flip_v(by_vertex), scan.triangles)
    else:
        return scan
    return replace(scan, uv_texture=_textured(path, layout, numbers))


def ply_bytes(scan: Scan, mark: str, texture: Path) -> bytes:
    """A binary PLY of triangles, with texture coordinates by corner. `mark` is a comment."""
    header = ["ply", "format binary_little_endian 1.0", f"comment {mark}"]
    header += [] if scan.texture is None else [f"comment TextureFile {texture.name}"]
    header += [f"element vertex {len(scan.vertices)}", *(f"property double {axis}" for axis in "xyz")]
    points, faces = [scan.vertices.astype("<f8")], [np.full((len(scan.triangles), 1), 3, np.uint8)]
    if scan.colours is not None:
        header += [f"property uchar {channel}" for channel in _COLOURS[0]]
        points.append(scan.colours)
    if len(scan.triangles):
        header += [f"element face {len(scan.triangles)}", "property list uchar int vertex_indices"]
        faces.append(scan.triangles.astype("<i4"))
    if scan.uv_texture is not None:
        header.append("property list uchar float texcoord")
        faces += [2 * faces[0], flip_v(scan.uv_texture.uv)[scan.uv_texture.corners].reshape(-1, 6).astype("<f4")]
    tables = (np.hstack([np.ascontiguousarray(part).view(np.uint8) for part in parts]) for parts in (points, faces))
    return os.fsencode("\n".join([*header, "end_header\n"])) + b"".join(table.tobytes() for table in tables)
