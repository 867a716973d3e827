"""Reading scans of every kind."""

import os
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from facetide.errors import FacetideError, explaining_damage
from facetide.io.files import AnyPath, check_input, named_beside
from facetide.io.images.photo import read_photo
from facetide.io.meshes.depth import DEPTH_SUFFIXES, is_depth_image, read_camera, read_depth_image
from facetide.io.meshes.headers import announced_vertices, ply_lacks_lines
from facetide.io.meshes.obj import files_named_by_obj, read_obj
from facetide.io.meshes.scan import SCAN_SUFFIXES, Scan, side_by_side
from facetide.notes import tell

MOST_MEGABYTES, MOST_VERTICES, _FEWEST_VERTICES = 500, 5_000_000, 200
_FARTHEST = 1e12
"""In any unit. Damage to a binary file gives numbers like 1e38."""


def is_scan(source: object, intrinsics: AnyPath | None = None) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Scan)
    return Path(source).suffix.lower() in SCAN_SUFFIXES or is_depth_image(Path(source), intrinsics)


def _too_large(path: AnyPath) -> FacetideError:
    return FacetideError(f"{path}: past the limit of {MOST_MEGABYTES} MB or {MOST_VERTICES:,} vertices. Decimate it.")


def _read_pcd(path: Path) -> Scan:
    from pypcd4 import PointCloud

    data = path.read_bytes()
    if re.search(rb"\nCOUNT.*\d{5}", data[:4096]):  # pypcd4 would make a field for each
        raise ValueError("a point has too many values")
    if b"\nDATA ascii" in data[:4096]:  # pypcd4 takes exactly one space between numbers
        data = b"\n".join(b" ".join(words) for line in data.splitlines() if (words := line.split()))
    cloud = PointCloud.from_fileobj(BytesIO(data))  # type: ignore[arg-type]
    if len(cloud.pc_data) < cloud.metadata.points:
        raise EOFError("points are missing")
    packed = next((cloud.pc_data[name] for name in ("rgb", "rgba") if name in cloud.fields), None)
    colours = None if packed is None else np.ascontiguousarray(packed).view(np.uint8).reshape(-1, 4)[:, 2::-1].copy()
    return Scan(cloud.numpy(("x", "y", "z")).astype(float), colours=colours)


def _ply_picture(path: Path) -> np.ndarray | None:
    try:
        return next((read_photo(file).pixels for file in _ply_textures(path)[-1:]), None)
    except FacetideError as error:
        tell("%s is read without its texture. %s", path, error)
        return None


def _picture(part: Any) -> np.ndarray | None:
    material = getattr(part.visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # trimesh makes up a picture of 2 x 2 pixels where the file names none.
    has_picture = image is not None and min(image.size) > 2 and part.visual.uv is not None
    return np.asarray(image.convert("RGB")) if has_picture else None  # type: ignore[union-attr]


def _ply_textures(path: Path) -> list[Path]:
    with path.open("rb") as file:
        return [named_beside(path, os.fsdecode(name)) for name in re.findall(rb"TextureFile (.+)", file.read(4096))]


def files_read_with(path: Path, camera: Path | None = None) -> list[Path]:
    """Those that reading it as a scan would look for: textures, or a depth image's camera and photo."""
    suffix, files = path.suffix.lower(), []
    with suppress(FacetideError, OSError, ValueError):  # a file that cannot be read names no others
        if suffix in DEPTH_SUFFIXES:
            files.append(camera or path.with_suffix(".json"))
            files.extend(filter(None, [read_camera(files[0]).colour]))
        elif suffix in (".obj", ".ply") and check_input(path).stat().st_size <= MOST_MEGABYTES * 1e6:
            files.extend(files_named_by_obj(path) if suffix == ".obj" else _ply_textures(path))
    return files


def _read_with_trimesh(path: Path) -> Scan:
    """The parts of a scene become one mesh, each where the scene puts it."""
    import trimesh

    is_ply = path.suffix.lower() == ".ply"
    scene = trimesh.load_scene(path, process=False, fix_texture=False, skip_materials=is_ply)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts: list[Any] = [scene.geometry[name] for _, name in placed]
    vertices = np.vstack([trimesh.transform_points(scene.geometry[name].vertices, matrix) for matrix, name in placed])
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    faces = [getattr(part, "faces", np.zeros((0, 3), int)) + start for part, start in zip(parts, starts, strict=False)]
    scan = Scan(vertices, np.vstack(faces).astype(int), files=tuple(_ply_textures(path)) if is_ply else ())
    pictures = [_ply_picture(path)] if is_ply and parts[0].visual.kind == "texture" else [*map(_picture, parts)]
    if all(picture is None for picture in pictures):
        colours: list[Any] = [
            part.visual.vertex_colors if part.visual.kind in ("vertex", "face") else [] for part in parts
        ]
        coloured = sum(map(len, colours)) == len(vertices) and np.ptp(np.vstack(colours)[:, :3], axis=0).any()
        return replace(scan, colours=np.vstack(colours)[:, :3] if coloured else None)
    images = [np.full((2, 2, 3), 200, np.uint8) if picture is None else picture for picture in pictures]
    uv = np.vstack([p.vertices[:, :2] * 0 if i is None else p.visual.uv for p, i in zip(parts, pictures, strict=True)])
    corners = scan.triangles
    if is_ply:
        listed = parts[0].metadata["_ply_raw"]["face"]["data"]
        if "texcoord" in (listed if isinstance(listed, dict) else listed.dtype.names):  # by corner, as MeshLab writes
            by_corner = listed["texcoord"]["f1"] if listed["texcoord"].dtype.names else listed["texcoord"]
            uv, corners = np.unique(by_corner.reshape(-1, 2), axis=0, return_inverse=True)
    pages = np.repeat(np.arange(len(parts)), [len(part) for part in faces])
    skinning = side_by_side(images, uv * (1, -1) + (0, 1), corners.reshape(scan.triangles.shape), pages)
    return replace(scan, skinning=skinning)


def _checked(scan: Scan) -> Scan:
    if len(scan.vertices) > MOST_VERTICES:
        raise _too_large(scan.name)
    finite = scan.measured
    if np.abs(scan.vertices[finite]).max(initial=0) >= _FARTHEST or scan.triangles.shape[1:] != (3,):
        raise ValueError("a vertex or a triangle is garbled")
    if finite.sum() < _FEWEST_VERTICES or not np.ptp(scan.vertices[finite], axis=0).all():
        raise FacetideError(f"{scan.name}: it is flat, or has under {_FEWEST_VERTICES} points. Give a scan of a face.")
    if scan.triangles.min(initial=0) < 0 or scan.triangles.max(initial=0) >= len(finite):
        raise IndexError("a triangle names no vertex")
    if scan.skinning is not None and not (np.abs(scan.skinning.uv[scan.skinning.corners]) < _FARTHEST).all():
        raise ValueError("a texture coordinate is no number")
    return scan if finite.all() else replace(scan, vertices=np.where(finite[:, None], scan.vertices, np.nan))


def read_scan(source: AnyPath | Scan, intrinsics: AnyPath | None = None) -> Scan:
    """A mesh, a cloud or a depth image. `intrinsics` is a depth image's camera, if no STEM.json lies beside it."""
    if isinstance(source, Scan):
        return source
    path, suffix = check_input(source), Path(source).suffix.lower()
    if suffix not in SCAN_SUFFIXES + DEPTH_SUFFIXES:
        raise FacetideError(f"{source}: not a kind of scan that can be read. Give one of {', '.join(SCAN_SUFFIXES)}.")
    with explaining_damage(source, "the scan is damaged or cut short. Export or copy it again."):
        if path.stat().st_size > MOST_MEGABYTES * 1e6 or announced_vertices(path) > MOST_VERTICES:
            raise _too_large(source)
        if suffix == ".ply" and ply_lacks_lines(path):
            raise EOFError("lines are missing")
        with warnings.catch_warnings(action="ignore"):
            read = {".obj": read_obj, ".pcd": _read_pcd}.get(suffix, _read_with_trimesh)
            scan = read_depth_image(path, intrinsics) if suffix in DEPTH_SUFFIXES else read(path)
        return _checked(replace(scan, name=str(source), files=(path, *scan.files)))
