"""Wavefront OBJ. trimesh renumbers the vertices of a textured one and splits its quads, so it is parsed here."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from facetide.arrays import Indices, Pixels
from facetide.errors import FacetideError
from facetide.io.files import check_input, named_beside
from facetide.io.images.photo import read_photo
from facetide.io.meshes.headers import ends_a_line
from facetide.io.meshes.scan import Scan, fans, side_by_side
from facetide.notes import tell

_PLAIN = np.full((2, 2, 3), 200, np.uint8)


def _statements(path: Path) -> Iterator[list[str]]:
    with check_input(path).open(encoding="utf-8-sig", errors="surrogateescape") as lines:
        for line in lines:
            while line.endswith("\\\n"):
                line = f"{line[:-2]} {next(lines, '')}"
            if "\0" in line.rstrip().rstrip("\0"):  # some exporters end the file with one
                raise FacetideError(f"{path}: a part of the file is blank. Export or copy it again.")
            if len(words := line.split(None, 1)) == 2:
                yield words


def _textures(library: Path) -> dict[str, Path]:
    textures, material = {}, ""
    for keyword, rest in _statements(library):
        if keyword == "newmtl":
            material = rest.strip()
        elif keyword.lower() == "map_kd":
            textures[material] = named_beside(library, re.sub(r"^(-\w+(\s+([-\d.]+|on|off)(?=\s))+\s+)+", "", rest))
    return textures


def files_named_by_obj(path: Path) -> Iterator[Path]:
    """Its libraries and their textures, found without parsing the mesh."""
    for name in re.findall(rb"mtllib[ \t]+(.+)", path.read_bytes()):
        library = named_beside(path, name.decode(errors="surrogateescape"))
        yield library
        yield from _textures(library).values() if library.is_file() else ()


def _pages(libraries: list[Path], materials: list[str]) -> tuple[list[Pixels], Indices, list[Path]]:
    """The textures, the number of each material's, and the files that were read."""
    textures = {name: file for library in libraries for name, file in _textures(library).items()}
    wanted = [textures.get(name or next(iter(textures), "")) for name in materials]
    files = list(dict.fromkeys(wanted))
    images = [_PLAIN if file is None else read_photo(file).pixels for file in files]
    return images if any(files) else [], np.array([files.index(file) for file in wanted]), [*filter(None, files)]


def _index(number: int, so_far: int) -> int:
    """OBJ counts from 1, or back from the latest."""
    return number + so_far if number < 0 else number - 1


def read_obj(path: Path) -> Scan:
    points, places, corners, sizes, owners = array("d"), array("d"), array("i"), array("i"), array("i")
    libraries, materials, material, count, width = [], dict[str, int](), "", 0, 0
    for keyword, rest in _statements(path):
        words = rest.partition("#")[0].split()
        if keyword == "v":
            count, width = count + 1, width or (6 if len(words) >= 6 else 3)
            points.extend(map(float, words[:width]))
        elif keyword == "vt":
            places.extend((float(words[0]), float(words[1])))
        elif keyword == "f" and len(words) > 2:
            for word in words:
                vertex, place, *_ = (*word.split("/"), "")
                corners.extend((_index(int(vertex), count), _index(int(place or 0), len(places) // 2)))
            sizes.append(len(words))
            owners.append(materials.setdefault(material, len(materials)))
        elif keyword == "usemtl":
            material = rest.strip()
        elif keyword == "mtllib":
            libraries.append(named_beside(path, rest))
    table = np.reshape(points, (count, width))
    vertices, on_texture = np.array(corners, int).reshape(-1, 2).T
    # OBJ announces no counts, so this is the only sign.
    if (sizes or places) and not ends_a_line(path) and len(np.unique(vertices)) < count:
        raise FacetideError(f"{path}: it ends in mid-line, so seems cut short. Copy it again, or add a line break.")
    colours = table[:, 3:] * (255 if table[:, 3:].max(initial=0) <= 1 else 1)
    scan = Scan(table[:, :3], colours=colours.clip(0, 255).round().astype(np.uint8) if colours.size else None)
    if not sizes:
        return scan
    fanned = fans(polygon_sizes := np.array(sizes, int))
    scan = replace(scan, triangles=vertices[fanned], polygon_sizes=polygon_sizes, files=tuple(libraries))
    if not places:
        return scan
    try:
        images, pages, files = _pages(libraries, list(materials))
    except FacetideError as error:
        tell("%s is read without its texture. %s", path, error)
        images, pages, files = [], np.zeros(len(materials), int), []
    uv, pages = np.reshape(places, (-1, 2)) * (1, -1) + (0, 1), np.repeat(pages[owners], polygon_sizes - 2)
    skinning = side_by_side(images or [_PLAIN[:0]], uv, on_texture[fanned].clip(0), pages)
    return replace(scan, skinning=skinning, colours=None if images else scan.colours, files=(*libraries, *files))


def obj_text(scan: Scan) -> str:
    """The vertices, their normals, texture coordinates and polygons."""
    table = scan.vertices if scan.colours is None else np.hstack([scan.vertices, (scan.colours / 255).round(4)])
    lines = ["v " + " ".join(f"{value:.9g}" for value in row) for row in table.tolist()]
    lines += [f"vn {x:.4f} {y:.4f} {z:.4f}" for x, y, z in scan.normals().tolist() if len(scan.triangles)]
    numbers = (scan.triangles + 1).astype(str)
    if scan.skinning is not None:
        lines += [f"vt {u:.7g} {1 - v:.7g}" for u, v in scan.skinning.uv.tolist()]
    corners = numbers + "/" + ("" if scan.skinning is None else (scan.skinning.corners + 1).astype(str)) + "/" + numbers
    sizes = np.full(len(corners), 3) if scan.polygon_sizes is None else scan.polygon_sizes
    listed = np.empty(sizes.sum(), corners.dtype)
    listed[fans(sizes)] = corners
    words = listed.tolist()
    lines += ["f " + " ".join(words[end - size : end]) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    return "\n".join(lines) + "\n"
