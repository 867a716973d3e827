"""A mesh as binary glTF, with morph targets if it has any."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from facetide.arrays import Floats
from facetide.io.meshes.scan import Scan
from facetide.io.provenance import SOURCE_TYPE, notice

Morphs = Mapping[str, Floats]
"""Other places of a mesh's vertices, by name."""
_SKIN_ROUGHNESS = 0.8
"""Nearly matt, since a texture from a photo has highlights of its own."""
_FLOAT = 5126
_SWEEP_SECONDS = 5.0


def _accessor(buffers: dict[Any, bytes], tree: dict[str, Any], values: Floats) -> int:
    """Store (N, 3) or (N,) floats among those that trimesh has gathered."""
    key, table = f"facetide {len(buffers)}", values.astype("<f4").reshape(len(values), -1)
    tree["accessors"][key] = {
        "bufferView": len(buffers), "componentType": _FLOAT, "type": "VEC3" if values.ndim == 2 else "SCALAR",
        "count": len(table), "min": table.min(0).tolist(), "max": table.max(0).tolist(),
    }  # fmt: skip
    buffers[key] = table.tobytes()
    return len(tree["accessors"]) - 1


def _add_morphs(buffers: dict[Any, bytes], tree: dict[str, Any], offsets: Morphs) -> None:
    """The targets, and an animation that plays them in turn."""
    mesh, count = tree["meshes"][0], len(offsets)
    mesh["primitives"][0]["targets"] = [{"POSITION": _accessor(buffers, tree, moves)} for moves in offsets.values()]
    mesh["weights"], mesh["extras"] = [0.0] * count, {"targetNames": list(offsets)}
    times, weights = np.linspace(0, _SWEEP_SECONDS, count), np.eye(count).ravel()
    sampler = {"input": _accessor(buffers, tree, times), "output": _accessor(buffers, tree, weights)}
    node = next(number for number, node in enumerate(tree["nodes"]) if "mesh" in node)
    channel = {"sampler": 0, "target": {"node": node, "path": "weights"}}
    tree["animations"] = [{"name": "ages", "samplers": [sampler], "channels": [channel]}]


def glb_bytes(scan: Scan, description: str, morphs: Morphs) -> bytes:
    import trimesh
    from trimesh.visual.material import PBRMaterial

    sources, split = scan.split_at_seams()
    vertices = np.nan_to_num(split.vertices)  # glTF has no NaN
    mesh: Any = trimesh.PointCloud(vertices, split.colours)
    if len(split.triangles):
        normals = scan.normals()[sources]
        mesh = trimesh.Trimesh(vertices, split.triangles, None, normals, vertex_colors=split.colours, process=False)
    if split.skinning is not None and split.colours is None:
        image = None if split.texture is None else Image.fromarray(split.texture)
        skin = PBRMaterial("skin", baseColorTexture=image, metallicFactor=0, roughnessFactor=_SKIN_ROUGHNESS)
        mesh.visual = trimesh.visual.TextureVisuals(split.skinning.uv * (1, -1) + (0, 1), skin)

    def finish(buffers: dict[Any, bytes], tree: dict[str, Any]) -> None:
        tree["asset"]["generator"] = "facetide"
        tree["asset"]["extras"] = {"description": notice(description), "digitalSourceType": SOURCE_TYPE}
        if morphs:
            _add_morphs(buffers, tree, {n: np.nan_to_num(at[sources]) - vertices for n, at in morphs.items()})

    return trimesh.exchange.gltf.export_glb(trimesh.Scene(mesh), include_normals=True, buffer_postprocessor=finish)
