"""Writing a textured mesh as GLB, OBJ or PLY."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from facetide.arrays import Floats, Indices, Pixels
from facetide.io.encoding import encode_png
from facetide.io.files import AnyPath, Inputs, check_output, writing
from facetide.io.provenance import SOURCE_TYPE, comment, notice, xmp_packet
from facetide.io.raster import Raster

if TYPE_CHECKING:
    from trimesh import Trimesh

MESH_SUFFIXES = (".glb", ".obj", ".ply")
_SKIN_ROUGHNESS = 0.8
"""Nearly matt, since a texture from a photo has highlights of its own."""


def _smooth_mesh(vertices: Floats, triangles: Indices) -> "Trimesh":
    """A mesh whose normals are smooth even where vertices are doubled along a seam of the texture."""
    from trimesh import Trimesh

    distinct, welded = np.unique(vertices, axis=0, return_inverse=True)
    normals = Trimesh(distinct, welded[triangles], process=False).vertex_normals[welded]
    normals[~normals.any(1)] = (0, 0, 1)  # glTF demands unit normals even of unused vertices
    return Trimesh(vertices, triangles, vertex_normals=normals, process=False)


def _ascii_comment(description: str) -> str:
    return comment(description).encode("ascii", "backslashreplace").decode()


def _glb(mesh: "Trimesh", uv: Floats, texture: Pixels, description: str) -> bytes:
    from trimesh.visual import TextureVisuals
    from trimesh.visual.material import PBRMaterial

    def mark(tree: dict[str, Any]) -> None:
        tree["asset"]["generator"] = "facetide"
        tree["asset"]["extras"] = {"description": notice(description), "digitalSourceType": SOURCE_TYPE}

    skin = PBRMaterial(
        "skin", baseColorTexture=Image.fromarray(texture), metallicFactor=0, roughnessFactor=_SKIN_ROUGHNESS
    )
    mesh.visual = TextureVisuals(uv, skin)
    return mesh.export(file_type="glb", include_normals=True, tree_postprocessor=mark)  # type: ignore[return-value]


def _ply(mesh: "Trimesh", uv: Floats, texture: Pixels, description: str) -> bytes:
    from trimesh.exchange.ply import export_ply
    from trimesh.visual import ColorVisuals

    size = np.array(texture.shape[1::-1])
    x, y = np.clip(np.column_stack([uv[:, 0], 1 - uv[:, 1]]) * size, 0, size - 1).astype(int).T
    mesh.visual = ColorVisuals(mesh, vertex_colors=texture[y, x])
    magic, encoding, rest = export_ply(mesh, vertex_normal=True).split(b"\n", 2)
    return b"\n".join([magic, encoding, f"comment {_ascii_comment(description)}".encode(), rest])


def _write_obj(mesh: "Trimesh", uv: Floats, texture: Pixels, description: str, path: Path, inputs: Inputs) -> None:
    from trimesh.exchange.obj import export_obj
    from trimesh.visual import TextureVisuals
    from trimesh.visual.material import SimpleMaterial

    # OBJ splits file names at spaces and ends them at #. A bare STEM.png is too likely to be somebody's photo.
    stem = re.sub(r"^-|[\s#]", "_", path.stem)
    material_path, texture_path = path.with_name(f"{stem}.mtl"), path.with_name(f"{stem}_texture.png")
    mesh.visual = TextureVisuals(uv, SimpleMaterial(name="skin"))
    mark = _ascii_comment(description)
    geometry = export_obj(mesh, include_normals=True, mtl_name=material_path.name, header=mark, digits=6)
    material = f"# {mark}\nnewmtl skin\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {texture_path.name}\n"
    with (
        writing(path) as obj,
        writing(material_path, inputs=inputs) as mtl,
        writing(texture_path, inputs=inputs) as png,
    ):
        obj.write_text(geometry, encoding="utf-8")
        mtl.write_text(material, encoding="utf-8")
        encode_png(Raster(texture), png, xmp_packet(description))


def write_mesh(
    path: AnyPath,
    vertices_mm: Floats,
    triangles: Indices,
    uv: Floats,
    texture: Pixels,
    description: str,
    *,
    inputs: Inputs = (),
) -> None:
    """Write a mesh in the format of the suffix, marked as synthetic: GLB in metres, OBJ and PLY in millimetres.

    y is up and z toward the viewer, triangles run counter-clockwise from outside, and `uv` is in 0..1 with v down.
    """
    inputs = list(inputs)
    output = check_output(path, MESH_SUFFIXES, inputs)
    suffix = output.suffix.lower()
    mesh = _smooth_mesh(vertices_mm / 1000 if suffix == ".glb" else vertices_mm, triangles)
    uv_up = np.column_stack([uv[:, 0], 1 - uv[:, 1]])  # trimesh's convention
    if suffix == ".obj":
        _write_obj(mesh, uv_up, texture, description, output, inputs)
        return
    with writing(path) as temporary:
        temporary.write_bytes((_glb if suffix == ".glb" else _ply)(mesh, uv_up, texture, description))
