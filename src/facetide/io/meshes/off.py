"""Geomview's OFF. trimesh drops its colours."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from facetide.errors import FacetideError
from facetide.io.meshes.colours import of_faces, to_levels
from facetide.io.meshes.limits import check_size
from facetide.io.meshes.scan import Scan, fans


def read_off(path: Path) -> Scan:
    """The mesh or cloud in an OFF file, with the colours of its vertices or faces."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = filter(None, (line.partition("#")[0].strip() for line in file))
        keyword, counts = re.findall(r"^(\S*OFF)?\s*(.*)", next(lines))[0]
        if "BINARY" in counts or not re.fullmatch("(ST)?C?N?(OFF)?", keyword):
            raise FacetideError(f"{path}: a binary OFF, or one in other than 3D, cannot be read. Export it as PLY.")
        vertex_count, face_count = map(int, (counts or next(lines)).split()[:2])
        check_size(path, vertices=vertex_count, triangles=face_count)
        table = np.loadtxt([next(lines) for _ in range(vertex_count)] or ["0 0 0"], ndmin=2)
        listed, sizes, tints = list[int](), list[int](), list[list[float]]()
        for size, *words in map(str.split, islice(lines, face_count)):
            sizes.append(int(size))
            listed.extend(map(int, words[: sizes[-1]]))
            if len(words) >= sizes[-1] + 3:
                tints.append([float(word) for word in words[sizes[-1] :][:3]])
    if len(sizes) < face_count or len(listed) != sum(sizes):
        raise EOFError("faces are missing")
    polygons, first = np.array(sizes, int), 6 if "N" in keyword else 3
    scan = Scan(table[:, :3], np.array(listed, int)[fans(polygons)], polygon_sizes=polygons[polygons > 2])
    if "C" in keyword and table.shape[1] >= first + 3:
        return replace(scan, colours=to_levels(table[:, first : first + 3]))
    if tints and len(tints) == face_count:
        by_triangle = to_levels(np.array(tints)).repeat((polygons - 2).clip(0), axis=0)
        return replace(scan, colours=of_faces(by_triangle, scan.triangles, vertex_count))
    return scan
