"""Reading scans of every kind, and the points that a user has marked on one."""

import os
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError, UsageError
from facetide.io.depth import DEPTH_SUFFIXES, is_depth_image, read_camera, read_depth_image
from facetide.io.files import AnyPath, check_input, read_text
from facetide.io.obj import files_named_by_obj, read_obj
from facetide.io.scan import SCAN_SUFFIXES, Scan, side_by_side
from facetide.io.values import parse_number

MOST_MEGABYTES, MOST_VERTICES, _FEWEST_VERTICES = 500, 5_000_000, 200
_FIVE_POINTS = [133, 362, 4, 61, 291]
"""The inner corners of the right and left eye, the tip of the nose, and the right and left corners of the mouth."""


def is_scan(source: object, intrinsics: AnyPath | None = None) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Scan)
    return Path(source).suffix.lower() in SCAN_SUFFIXES or is_depth_image(Path(source), intrinsics)


def _too_large(path: AnyPath) -> FacetideError:
    return FacetideError(f"{path}: past the limit of {MOST_MEGABYTES} MB or {MOST_VERTICES:,} vertices. Decimate it.")


def _read_pcd(path: Path) -> Scan:
    from pypcd4 import PointCloud

    with path.open("rb") as file:
        announced = re.search(rb"POINTS\s+(\d+)", file.read(4096))
    if announced and int(announced[1]) > MOST_VERTICES:
        raise _too_large(path)
    cloud = PointCloud.from_path(path)
    packed = next((cloud.pc_data[name] for name in ("rgb", "rgba") if name in cloud.fields), None)
    colours = None if packed is None else np.ascontiguousarray(packed).view(np.uint8).reshape(-1, 4)[:, 2::-1].copy()
    return Scan(cloud.numpy(("x", "y", "z")).astype(float), colours=colours)


def _picture(part: Any) -> np.ndarray | None:
    material = getattr(part.visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # trimesh makes up a picture of 2 x 2 pixels where the file names none.
    has_picture = image is not None and min(image.size) > 2 and part.visual.uv is not None
    return np.asarray(image.convert("RGB")) if has_picture else None  # type: ignore[union-attr]


def _ply_textures(path: Path) -> list[Path]:
    with path.open("rb") as file:
        return [path.parent / os.fsdecode(name).strip() for name in re.findall(rb"TextureFile (.+)", file.read(4096))]


def files_read_with(path: Path) -> list[Path]:
    """Those that reading it as a scan would look for: textures, or a depth image's camera and photo."""
    suffix, files = path.suffix.lower(), []
    with suppress(FacetideError, OSError, ValueError):  # a file that cannot be read names no others
        if suffix in DEPTH_SUFFIXES:
            files.append(path.with_suffix(".json"))
            files.extend(filter(None, [read_camera(files[0]).colour]))
        elif suffix in (".obj", ".ply") and check_input(path).stat().st_size <= MOST_MEGABYTES * 1e6:
            files.extend(files_named_by_obj(path) if suffix == ".obj" else _ply_textures(path))
    return files


def _read_with_trimesh(path: Path) -> Scan:
    """The parts of a scene become one mesh, each where the scene puts it."""
    import trimesh

    scene = trimesh.load_scene(path, process=False, fix_texture=False)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts: list[Any] = [scene.geometry[name] for _, name in placed]
    vertices = np.vstack([trimesh.transform_points(scene.geometry[name].vertices, matrix) for matrix, name in placed])
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    faces = [getattr(part, "faces", np.zeros((0, 3), int)) + start for part, start in zip(parts, starts, strict=False)]
    scan, pictures = Scan(vertices, np.vstack(faces).astype(int)), [_picture(part) for part in parts]
    if all(picture is None for picture in pictures):
        colours: list[Any] = [
            part.visual.vertex_colors if part.visual.kind in ("vertex", "face") else [] for part in parts
        ]
        coloured = sum(map(len, colours)) == len(vertices) and np.ptp(np.vstack(colours)[:, :3], axis=0).any()
        return replace(scan, colours=np.vstack(colours)[:, :3] if coloured else None)
    images = [np.full((2, 2, 3), 200, np.uint8) if picture is None else picture for picture in pictures]
    uv = np.vstack([p.vertices[:, :2] * 0 if i is None else p.visual.uv for p, i in zip(parts, pictures, strict=True)])
    corners, files = scan.triangles, []
    if path.suffix.lower() == ".ply":
        listed = parts[0].metadata["_ply_raw"]["face"]["data"]
        if "texcoord" in (listed if isinstance(listed, dict) else listed.dtype.names):  # by corner, as MeshLab writes
            by_corner = listed["texcoord"]["f1"] if listed["texcoord"].dtype.names else listed["texcoord"]
            uv, corners = np.unique(by_corner.reshape(-1, 2), axis=0, return_inverse=True)
        files = _ply_textures(path)
    pages = np.repeat(np.arange(len(parts)), [len(part) for part in faces])
    skinning = side_by_side(images, uv * (1, -1) + (0, 1), corners.reshape(scan.triangles.shape), pages)
    return replace(scan, skinning=skinning, files=tuple(files))


def _checked(scan: Scan) -> Scan:
    if len(scan.vertices) > MOST_VERTICES:
        raise _too_large(scan.name)
    finite = scan.measured
    if finite.sum() < _FEWEST_VERTICES or not np.ptp(scan.vertices[finite], axis=0).all():
        raise FacetideError(f"{scan.name}: it is flat, or has under {_FEWEST_VERTICES} points. Give a scan of a face.")
    if scan.triangles.min(initial=0) < 0 or scan.triangles.max(initial=0) >= len(finite):
        raise IndexError("a triangle names no vertex")
    if scan.skinning is not None and not np.isfinite(scan.skinning.uv[scan.skinning.corners]).all():
        raise ValueError("a texture coordinate is no number")
    return scan


def read_scan(source: AnyPath | Scan, intrinsics: AnyPath | None = None) -> Scan:
    """A mesh, a cloud or a depth image. `intrinsics` is a depth image's camera, if no STEM.json lies beside it."""
    if isinstance(source, Scan):
        return source
    path, suffix = check_input(source), Path(source).suffix.lower()
    if suffix not in SCAN_SUFFIXES + DEPTH_SUFFIXES:
        raise FacetideError(f"{source}: not a kind of scan that can be read. Give one of {', '.join(SCAN_SUFFIXES)}.")
    if path.stat().st_size > MOST_MEGABYTES * 1e6:
        raise _too_large(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            read = {".obj": read_obj, ".pcd": _read_pcd}.get(suffix, _read_with_trimesh)
            scan = read_depth_image(path, intrinsics) if suffix in DEPTH_SUFFIXES else read(path)
        return _checked(replace(scan, name=str(source), files=(path, *scan.files)))
    except FacetideError:
        raise
    except Exception as error:  # parsers raise almost anything on a damaged file
        raise FacetideError(f"{source}: the scan is damaged or cut short. Export or copy it again.") from error


def read_scan_points(path: AnyPath) -> tuple[Indices, Floats]:
    """Landmark numbers and their (N, 3) places, from five rows of `x,y,z` or from three or more of `landmark,x,y,z`."""
    lines = [re.findall(r"[^,;\s]+", line) for line in read_text(path, 1).splitlines() if re.search(r"\d", line)]
    try:
        rows = [[parse_number(word) for word in line] for line in lines]
    except UsageError as error:
        raise FacetideError(f"{path}: {error}") from error
    if [len(row) for row in rows] == [3] * len(_FIVE_POINTS):
        rows = [[landmark, *row] for landmark, row in zip(_FIVE_POINTS, rows, strict=True)]
    if len(rows) >= 3 and all(len(row) == 4 and row[0] in range(468) for row in rows):
        table = np.array(rows)
        if len(set(table[:, 0])) == len(rows) and np.linalg.matrix_rank(table[:, 1:] - table[0, 1:]) > 1:
            return table[:, 0].astype(int), table[:, 1:]
    raise FacetideError(
        f"{path}: not points on a scan. Give five rows of x,y,z (the inner corners of the right and left eye, the "
        "tip of the nose, the right and left corners of the mouth), or at least three rows of landmark,x,y,z."
    )
