"""Reading scans of every kind."""

import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np

from facetide.errors import FacetideError, explaining_damage
from facetide.io.files import AnyPath, check_input
from facetide.io.meshes.depth import DEPTH_SUFFIXES, read_camera, read_depth_image
from facetide.io.meshes.gltf_file import GltfFile
from facetide.io.meshes.gltf_reading import read_gltf
from facetide.io.meshes.limits import check_size
from facetide.io.meshes.obj import files_named_by_obj, read_obj
from facetide.io.meshes.off import read_off
from facetide.io.meshes.ply import files_named_by_ply, read_ply
from facetide.io.meshes.scan import SCAN_SUFFIXES, Scan

_FEWEST_VERTICES = 200
_FARTHEST = 1e12
"""In any unit. Damage to a binary file gives numbers like 1e38."""
_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES, _PCD_HEADER_BYTES = 84, 50, 1 << 16


def _read_stl(path: Path) -> Scan:
    from trimesh.exchange.stl import load_stl

    data = path.read_bytes()
    triangles = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    is_binary = len(data) == _STL_HEADER_BYTES + triangles * _STL_TRIANGLE_BYTES
    check_size(path, vertices=3 * triangles if is_binary else data.count(b"vertex"))
    loaded = load_stl(BytesIO(data))
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    corners = np.vstack([solid["vertices"][solid["faces"].ravel()] for solid in solids], dtype=float)
    return Scan(corners, np.arange(len(corners)).reshape(-1, 3))


def _read_pcd(path: Path) -> Scan:
    from pypcd4 import PointCloud

    data = path.read_bytes()
    header = data[:_PCD_HEADER_BYTES]
    check_size(path, vertices=max(map(int, re.findall(rb"\nPOINTS\s+(\d+)", header)), default=0))
    if re.search(rb"\nCOUNT.*\d{5}", header):  # pypcd4 would make a field for each
        raise ValueError("a point has too many values")
    if b"\nDATA ascii" in header:  # pypcd4 takes exactly one space between numbers
        data = b"\n".join(b" ".join(words) for line in data.splitlines() if (words := line.split()))
    cloud = PointCloud.from_fileobj(BytesIO(data))  # type: ignore[arg-type]
    if len(cloud.pc_data) < cloud.metadata.points:
        raise EOFError("points are missing")
    packed = next((cloud.pc_data[name] for name in ("rgb", "rgba") if name in cloud.fields), None)
    colours = None if packed is None else np.ascontiguousarray(packed).view(np.uint8).reshape(-1, 4)[:, 2::-1].copy()
    return Scan(cloud.numpy(("x", "y", "z")).astype(float), colours=colours)


_READERS = {
    ".glb": read_gltf, ".gltf": read_gltf, ".obj": read_obj, ".ply": read_ply, ".off": read_off, ".stl": _read_stl,
    ".pcd": _read_pcd,
}  # fmt: skip


def files_read_with(path: Path, camera: Path | None = None) -> list[Path]:
    """The other files that reading a scan would look for: textures, buffers, or a depth image's camera and photo."""
    suffix, files = path.suffix.lower(), []
    with suppress(FacetideError), explaining_damage(path, "a file that cannot be read names no others."):
        if suffix in DEPTH_SUFFIXES:
            files.append(camera or path.with_suffix(".json"))
            files.extend(filter(None, [read_camera(files[0]).colour]))
        check_size(path, size=check_input(path).stat().st_size)
        if suffix in (".glb", ".gltf"):
            files.extend(GltfFile(path).files())
        elif suffix in (".obj", ".ply"):
            files.extend(files_named_by_obj(path) if suffix == ".obj" else files_named_by_ply(path))
    return files


def _checked(scan: Scan) -> Scan:
    """The scan, if it is sound. Vertex colours are dropped if they are all alike, or hidden by a texture."""
    check_size(scan.name, vertices=len(scan.vertices), triangles=len(scan.triangles))
    finite, colours = scan.measured, scan.colours
    if np.abs(scan.vertices[finite]).max(initial=0) >= _FARTHEST or scan.vertices.shape[1:] != (3,):
        raise ValueError("a vertex is garbled")
    if finite.sum() < _FEWEST_VERTICES or not np.ptp(scan.vertices[finite], axis=0).all():
        raise FacetideError(f"{scan.name}: it is flat, or has under {_FEWEST_VERTICES} points. Give a scan of a face.")
    if scan.triangles.min(initial=0) < 0 or scan.triangles.max(initial=0) >= len(finite):
        raise IndexError("a triangle names no vertex")
    if scan.uv_texture is not None and not (np.abs(scan.uv_texture.uv[scan.uv_texture.corners]) < _FARTHEST).all():
        raise ValueError("a texture coordinate is no number")
    if colours is not None and (scan.texture is not None or not np.ptp(colours[finite], axis=0).any()):
        colours = None
    return replace(scan, vertices=np.where(finite[:, None], scan.vertices, np.nan), colours=colours)


def read_scan(source: AnyPath | Scan, intrinsics: AnyPath | None = None) -> Scan:
    """Read a mesh, a cloud or a depth image. `intrinsics` is a depth image's camera, if no STEM.json lies beside it."""
    if isinstance(source, Scan):
        return source
    path, suffix = check_input(source), Path(source).suffix.lower()
    if suffix not in SCAN_SUFFIXES + DEPTH_SUFFIXES:
        raise FacetideError(f"{source}: not a kind of scan that can be read. Give one of {', '.join(SCAN_SUFFIXES)}.")
    check_size(source, size=path.stat().st_size)
    with (
        explaining_damage(source, "the scan is damaged or cut short. Export or copy it again."),
        np.errstate(all="ignore"),
    ):
        scan = read_depth_image(path, intrinsics) if suffix in DEPTH_SUFFIXES else _READERS[suffix](path)
        return _checked(replace(scan, name=str(source), files=(path, *scan.files)))
