"""Writing a mesh or a point cloud as GLB, OBJ, PLY, STL or PCD."""

import os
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
from facetide.io.meshes.companions import library_and_texture
from facetide.io.meshes.gltf_writing import Morphs, glb_bytes
from facetide.io.meshes.obj import obj_text
from facetide.io.meshes.ply import ply_bytes
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.io.provenance import comment, xmp_packet

MESH_SUFFIXES = (".glb", ".obj", ".ply")
"""Of the formats that hold both triangles and colour."""
WRITTEN_SUFFIXES = (*MESH_SUFFIXES, ".stl", ".pcd")
_STL_HEADER = 80


def _stl(scan: Scan, mark: str) -> bytes:
    from trimesh import Trimesh
    from trimesh.exchange.stl import export_stl

    solid = export_stl(Trimesh(scan.vertices, scan.measured_triangles, process=False))
    return mark.encode()[:_STL_HEADER] + solid[_STL_HEADER:]


def _pcd(scan: Scan, mark: str) -> bytes:
    from pypcd4 import PointCloud

    file, points = BytesIO(), scan.vertices.astype(np.float32)
    if scan.has_colour:
        PointCloud.from_xyzrgb_points(np.c_[points, PointCloud.encode_rgb(scan.vertex_colours())]).save(file)
    else:
        PointCloud.from_xyz_points(points).save(file)
    return f"# {mark}\n".encode() + file.getvalue()


def _contents(path: Path, scan: Scan, description: str, morphs: Morphs) -> dict[Path, bytes | Pixels]:
    """What to write to each file, with the mesh first."""
    suffix = path.suffix.lower()
    mark = comment(description).encode("ascii", "backslashreplace").decode()
    if suffix == ".glb":
        return {path: glb_bytes(scan, description, morphs)}
    if suffix in (".stl", ".pcd"):
        return {path: (_stl if suffix == ".stl" else _pcd)(scan, mark)}
    library, texture = library_and_texture(path)
    beside: dict[Path, bytes | Pixels] = {} if scan.texture is None else {texture: scan.texture}
    if suffix == ".ply":
        return {path: ply_bytes(scan, mark, texture), **beside}
    header = f"# {mark}\n"
    if beside:
        beside[library] = os.fsencode(f"{header}newmtl skin\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {texture.name}\n")
        header += f"mtllib {library.name}\nusemtl skin\n"
    return {path: os.fsencode(header + obj_text(scan)), **beside}


def write_scan(
    path: AnyPath, scan: Scan, description: str, *, morphs: Morphs | None = None, inputs: Inputs = ()
) -> list[Path]:
    """Write a scan in the format of the suffix, marked as synthetic, and return the files.

    Its vertices keep their order and unit, except that a GLB is in metres.
    """
    inputs = [*inputs, *scan.files]
    output = check_output(path, (".glb",) if morphs else WRITTEN_SUFFIXES, inputs)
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
    mesh = Scan(vertices_mm, triangles, uv_texture=UVTexture(texture, uv, triangles), metres_per_unit=0.001)
    if suffix == ".ply":
        mesh = replace(mesh, colours=mesh.vertex_colours(), uv_texture=None)
    return write_scan(path, mesh, description, inputs=inputs)
