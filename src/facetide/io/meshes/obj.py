"""Wavefront OBJ. trimesh renumbers the vertices of a textured one and splits its quads, so it is parsed here."""

import os
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facetide.arrays import Indices
from facetide.errors import FacetideError
from facetide.io.files import check_input
from facetide.io.meshes.colours import to_levels
from facetide.io.meshes.companions import named_beside
from facetide.io.meshes.limits import check_size
from facetide.io.meshes.scan import GREY, NO_IMAGE, Scan, UVTexture, fans
from facetide.io.meshes.textures import TexturePage, Wrap, flip_v, pack, read_texture, tell_untextured

_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz])(?=\s))+)\s+")


@dataclass(frozen=True)
class _Material:
    """What an MTL file says of a surface's diffuse colour."""

    colour: tuple[int, ...] = (GREY,) * 3
    """Used only without a texture. The format multiplies the two, but exporters write any `Kd` beside a texture."""
    texture: Path | None = None
    wrap: Wrap = "wrap"
    scale: tuple[float, ...] = (1, 1)
    offset: tuple[float, ...] = (0, 0)


def _statements(path: Path) -> Iterator[list[str]]:
    """The keyword and the rest of each line."""
    with check_input(path).open(encoding="utf-8-sig", errors="surrogateescape") as lines:
        for line in lines:
            while line.endswith("\\\n"):
                line = f"{line[:-2]} {next(lines, '')}"
            if "\0" in line.rstrip().rstrip("\0"):  # some exporters end the file with one
                raise FacetideError(f"{path}: a part of the file is blank. Export or copy it again.")
            if len(words := line.split(None, 1)) == 2:
                yield words


def _with_map(material: _Material, library: Path, statement: str) -> _Material:
    """The material with the texture of a `map_Kd` statement, in which options come before the file's name."""
    options = {}
    while option := _MAP_OPTION.match(statement):
        options[option[1]], statement = option[2].split(), statement[option.end() :]
    scale, offset = ((*map(float, options.get(name, ())), rest, rest)[:2] for name, rest in (("s", 1), ("o", 0)))
    wrap: Wrap = "edge" if options.get("clamp") == ["on"] else "wrap"
    return _Material(material.colour, named_beside(library, statement), wrap, scale, offset)


def _materials(libraries: list[Path]) -> dict[str, _Material]:
    """The materials by name. The first library that defines one counts."""
    materials: dict[str, _Material] = {}
    for library in libraries:
        own, name = {"": _Material()}, ""
        for keyword, rest in _statements(library):
            if keyword == "newmtl":
                own[name := rest.strip()] = _Material()
            elif keyword == "Kd" and re.match(r"([\d.]+\s+){2}[\d.]", rest):
                own[name] = replace(own[name], colour=tuple(to_levels(np.array(rest.split()[:3], float), 1)))
            elif keyword.lower() == "map_kd":
                own[name] = _with_map(own[name], library, rest)
        materials |= {name: material for name, material in own.items() if name not in materials}
    return materials


def _libraries(path: Path, names: str) -> list[Path]:
    """The files of a `mtllib` statement. Spaces separate them, but exporters also leave spaces in one name."""
    whole, several = named_beside(path, names), re.split(r'(?i)(?<=\.mtl)"?\s+', names.partition(" #")[0].strip())
    return [whole] if os.path.lexists(whole) else [named_beside(path, name) for name in several]


def files_named_by_obj(path: Path) -> Iterator[Path]:
    """Its libraries and their textures, found without parsing the mesh."""
    for names in re.findall(rb"mtllib[ \t]+(.+)", path.read_bytes()):
        yield from (libraries := _libraries(path, names.decode(errors="surrogateescape")))
        yield from filter(None, (one.texture for one in _materials([*filter(os.path.isfile, libraries)]).values()))


def _textured(scan: Scan, layout: UVTexture, names: list[str], owners: Indices) -> Scan:
    """The scan with its textures. `layout` has v up, and `owners` is the material of each triangle among `names`."""
    known = _materials([*filter(os.path.isfile, scan.files)])
    known[""] = next((material for material in known.values() if material.texture), _Material())
    if not all(name in known and known[name].texture for name in names):
        for library in scan.files:
            check_input(library)
    # A face with no texture coordinates takes its material's plain colour.
    used, owners = np.unique(2 * owners + (layout.corners < 0).any(1), return_inverse=True)
    materials = [known.get(names[number // 2], _Material()) for number in used]
    looks = [
        (one.texture, one.wrap) if one.texture and not n % 2 else one.colour
        for one, n in zip(materials, used, strict=True)
    ]
    files = {look[0] for look in looks if isinstance(look[0], Path)}
    if not files:
        return scan
    layout = replace(layout, corners=layout.corners.clip(0))
    scales, offsets = np.array([(one.scale, one.offset) for one in materials]).swapaxes(0, 1)
    if (scales != 1).any() or offsets.any():
        layout = UVTexture.by_corner(NO_IMAGE, layout.uv[layout.corners] * scales[owners, None] + offsets[owners, None])
    numbers = {look: number for number, look in enumerate(dict.fromkeys(looks))}
    pages = [_page(look) for look in numbers]
    atlas = pack(pages, np.array([numbers[look] for look in looks])[owners], flip_v(layout.uv), layout.corners)
    return replace(scan, uv_texture=atlas, files=(*scan.files, *sorted(files)))


def _page(look: tuple) -> TexturePage:
    """The page of a texture's file and wrap mode, or of a colour."""
    return (
        TexturePage(read_texture(look[0]), (look[1], look[1])) if len(look) == 2 else TexturePage.plain(np.array(look))
    )


def _index(number: int, so_far: int) -> int:
    """The position from 0 of an OBJ index, which counts from 1, or back from the latest."""
    return number + so_far if number < 0 else number - 1


def _check_size(path: Path) -> bool:
    """Refuse too many vertices, and return whether the file ends with a line break."""
    data = path.read_bytes()
    check_size(path, vertices=data.count(b"\nv ") + data.count(b"\nv\t"))
    return data.endswith((b"\n", b"\r"))


def read_obj(path: Path) -> Scan:
    """The mesh or cloud in an OBJ file, with its polygons, and its textures or vertex colours."""
    ends_a_line = _check_size(path)
    points, uv, corners, sizes, owners = array("d"), array("d"), array("i"), array("i"), array("i")
    libraries, materials, material, count, width = [], dict[str, int](), "", 0, 0
    for keyword, rest in _statements(path):
        words = rest.partition("#")[0].split()
        if keyword == "v":
            count, width = count + 1, width or (6 if len(words) >= 6 else 3)
            points.extend(map(float, words[:width]))
        elif keyword == "vt":
            uv.extend((float(words[0]), float(words[1]) if words[1:] else 0))
        elif keyword == "f" and len(words) > 2:
            for word in words:
                vertex, place, *_ = (*word.split("/"), "")
                corners.extend((_index(int(vertex), count), _index(int(place or 0), len(uv) // 2)))
            sizes.append(len(words))
            owners.append(materials.setdefault(material, len(materials)))
        elif keyword == "usemtl":
            material = rest.strip()
        elif keyword == "mtllib":
            libraries += _libraries(path, rest)
    table = np.reshape(points, (count, width))
    vertices, uv_rows = np.array(corners, int).reshape(-1, 2).T
    # OBJ announces no counts, so this is the only sign.
    if (sizes or uv) and not ends_a_line and len(np.unique(vertices)) < count:
        raise FacetideError(f"{path}: it ends in mid-line, so seems cut short. Copy it again, or add a line break.")
    scan = Scan(table[:, :3], colours=to_levels(table[:, 3:]) if width == 6 else None)
    if not sizes:
        return scan
    fanned = fans(polygon_sizes := np.array(sizes, int))
    scan = replace(scan, triangles=vertices[fanned], polygon_sizes=polygon_sizes, files=tuple(libraries))
    if not uv:
        return scan
    layout = UVTexture(NO_IMAGE, np.reshape(uv, (-1, 2)), uv_rows[fanned])
    scan = replace(scan, uv_texture=UVTexture(NO_IMAGE, flip_v(layout.uv), layout.corners.clip(0)))
    try:
        return _textured(scan, layout, [*materials], np.repeat(owners, polygon_sizes - 2))
    except FacetideError as error:
        tell_untextured(path, error)
        return replace(scan, files=tuple(files_named_by_obj(path)))


def obj_text(scan: Scan) -> str:
    """The OBJ statements of the vertices, their normals, texture coordinates and polygons."""
    table = scan.vertices if scan.colours is None else np.hstack([scan.vertices, (scan.colours / 255).round(4)])
    lines = ["v " + " ".join(f"{value:.9g}" for value in row) for row in table.tolist()]
    lines += [f"vn {x:.4f} {y:.4f} {z:.4f}" for x, y, z in scan.normals().tolist() if len(scan.triangles)]
    numbers = (scan.triangles + 1).astype(str)
    if scan.uv_texture is not None:
        lines += [f"vt {u:.7g} {1 - v:.7g}" for u, v in scan.uv_texture.uv.tolist()]
    corners = (
        numbers + "/" + ("" if scan.uv_texture is None else (scan.uv_texture.corners + 1).astype(str)) + "/" + numbers
    )
    sizes = np.full(len(corners), 3) if scan.polygon_sizes is None else scan.polygon_sizes
    listed = np.empty(sizes.sum(), corners.dtype)
    listed[fans(sizes)] = corners
    words = listed.tolist()
    lines += ["f " + " ".join(words[end - size : end]) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    return "\n".join(lines) + "\n"
