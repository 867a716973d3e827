"""Writing a mesh or a point cloud as GLB, OBJ, PLY, STL or PCD."""

import os
import re
from contextlib import ExitStack
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.errors import UsageError
from facetide.io.files import AnyPath, Inputs, check_output, check_unnamed_output, writing
from facetide.io.images.encoding import encode_png
from facetide.io.images.raster import Raster
from facetide.io.meshes.gltf import Morphs, glb_bytes
from facetide.io.meshes.obj import obj_text
from facetide.io.meshes.scan import SCAN_SUFFIXES, Scan, UVTexture
from facetide.io.provenance import comment, xmp_packet

MESH_SUFFIXES = (".glb", ".obj", ".ply")
"""Those that hold both triangles and colour."""
_STL_HEADER = 80


def _ply(scan: Scan, mark: str, texture: Path) -> bytes:
    """Binary, with texture coordinates by corner, as MeshLab has them. trimesh writes neither those nor doubles."""
    header = ["ply", "format binary_little_endian 1.0", f"comment {mark}"]
    header += [] if scan.texture is None else [f"comment TextureFile {texture.name}"]
    header += [f"element vertex {len(scan.vertices)}", *(f"property double {axis}" for axis in "xyz")]
    points, faces = [scan.vertices.astype("<f8")], [np.full((len(scan.triangles), 1), 3, np.uint8)]
    if scan.colours is not None:
        header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
        points.append(scan.colours)
    if len(scan.triangles):
        header += [f"element face {len(scan.triangles)}", "property list uchar int vertex_indices"]
        faces.append(scan.triangles.astype("<i4"))
    if scan.skinning is not None and scan.texture is not None:
        header.append("property list uchar float texcoord")
        uv = (scan.skinning.uv * (1, -1) + (0, 1))[scan.skinning.corners]
        faces += [2 * faces[0], uv.reshape(-1, 6).astype("<f4")]
    tables = (np.hstack([np.ascontiguousarray(part).view(np.uint8) for part in parts]) for parts in (points, faces))
    return os.fsencode("\n".join([*header, "end_header\n"])) + b"".join(table.tobytes() for table in tables)


def _stl(scan: Scan, mark: str) -> bytes:
    from trimesh import Trimesh
    from trimesh.exchange.stl import export_stl

    solid = export_stl(Trimesh(scan.vertices, scan.triangles, process=False))
    return mark.encode()[:_STL_HEADER] + solid[_STL_HEADER:]


def _pcd(scan: Scan, mark: str) -> bytes:
    from pypcd4 import PointCloud

    file, points = BytesIO(), scan.vertices.astype(np.float32)
    if scan.has_colour:
        PointCloud.from_xyzrgb_points(np.c_[points, PointCloud.encode_rgb(scan.vertex_colours())]).save(file)
    else:
        PointCloud.from_xyz_points(points).save(file)
    return f"# {mark}\n".encode() + file.getvalue()


def library_and_texture(path: Path) -> tuple[Path, Path]:
    """The files beside a textured OBJ. A PLY has the second."""
    # OBJ splits file names at spaces and ends them at #. A bare STEM.png is too likely to be somebody's photo.
    stem = re.sub(r"^-|[\s#]", "_", path.stem)
    return path.with_name(f"{stem}.mtl"), path.with_name(f"{stem}_texture.png")


def _contents(path: Path, scan: Scan, description: str, morphs: Morphs) -> dict[Path, bytes | Pixels]:
    suffix, (library, texture) = path.suffix.lower(), library_and_texture(path)
    mark = comment(description).encode("ascii", "backslashreplace").decode()
    if suffix == ".glb":
        return {path: glb_bytes(scan, description, morphs)}
    if suffix in (".stl", ".pcd"):
        return {path: (_stl if suffix == ".stl" else _pcd)(scan, mark)}
    beside: dict[Path, bytes | Pixels] = {} if scan.texture is None else {texture: scan.texture}
    if suffix == ".ply":
        return {path: _ply(scan, mark, texture), **beside}
    header = f"# {mark}\n"
    if beside:
        beside[library] = os.fsencode(f"{header}newmtl skin\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {texture.name}\n")
        header += f"mtllib {library.name}\nusemtl skin\n"
    return {path: os.fsencode(header + obj_text(scan)), **beside}


def write_scan(
    path: AnyPath, scan: Scan, description: str, *, morphs: Morphs | None = None, inputs: Inputs = ()
) -> list[Path]:
    """Write a scan in the format of the suffix, in its own unit and order, marked as synthetic. Returns the files."""
    inputs = [*inputs, *scan.files]
    output = check_output(path, (".glb",) if morphs else SCAN_SUFFIXES, inputs)
    if output.suffix.lower() == ".stl" and not len(scan.triangles):
        raise UsageError(f"{path}: STL cannot hold a point cloud. Write a .ply or a .pcd.")
    contents = _contents(output, scan, description, morphs or {})
    for file in [*contents][1:]:
        check_unnamed_output(file, inputs)
    with ExitStack() as files:
        for file, content in contents.items():
            temporary = files.enter_context(writing(file, inputs=inputs))
            if isinstance(content, bytes):
                temporary.write_bytes(content)
            else:
                encode_png(Raster(content), temporary, xmp_packet(description))
    return [*contents]


def write_mesh(
    path: AnyPath,
    vertices_mm: Floats,
    triangles: Indices,
    uv: Floats,
    texture: Pixels,
    description: str,
    *,
    inputs: Inputs = (),
) -> list[Path]:
    """Write a mesh in the format of the suffix, marked as synthetic: GLB in metres, OBJ and PLY in millimetres.

    y is up and z toward the viewer, triangles run counter-clockwise from outside, and `uv` is in 0..1 with v down.
    """
    inputs = list(inputs)
    suffix = check_output(path, MESH_SUFFIXES, inputs).suffix.lower()
    mesh = Scan(vertices_mm / (1000 if suffix == ".glb" else 1), triangles, skinning=UVTexture(texture, uv, triangles))
    if suffix == ".ply":
        mesh = replace(mesh, colours=mesh.vertex_colours(), skinning=None)
    return write_scan(path, mesh, description, inputs=inputs)
