"""Writing a mesh or cloud as binary glTF 2.0, with morph targets if it has any."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.io.images.png import png_pieces
from facetide.io.images.raster import Raster
from facetide.io.meshes.colours import to_linear
from facetide.io.meshes.scan import Scan
from facetide.io.provenance import SOURCE_TYPE, notice

Morphs = Mapping[str, Floats]
"""Other positions of a mesh's vertices, by name."""
_SKIN_ROUGHNESS = 0.8
"""Nearly matt, since a texture from a photo has highlights of its own."""
_SWEEP_SECONDS = 5.0
_FLOAT, _UNSIGNED_INT, _ATTRIBUTES, _INDICES, _POINTS, _TRIANGLES = 5126, 5125, 34962, 34963, 0, 4


class _Builder:
    """A glTF tree, and the buffer that it points into."""

    def __init__(self) -> None:
        self.tree: dict[str, Any] = {"accessors": [], "bufferViews": []}
        self.buffer = bytearray()

    def view(self, data: bytes, target: int | None = None) -> int:
        """Store bytes, and return the number of their buffer view."""
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.tree["bufferViews"].append(view | ({"target": target} if target else {}))
        self.buffer += data + bytes(-len(data) % 4)
        return len(self.tree["bufferViews"]) - 1

    def accessor(self, values: np.ndarray, target: int | None = _ATTRIBUTES) -> int:
        """Store (N,) or (N, C) numbers, and return the number of their accessor."""
        code, dtype = (_UNSIGNED_INT, "<u4") if target == _INDICES else (_FLOAT, "<f4")
        table = values.astype(dtype).reshape(len(values), -1)
        self.tree["accessors"].append({
            "bufferView": self.view(table.tobytes(), target), "componentType": code, "count": len(table),
            "type": f"VEC{table.shape[1]}" if values.ndim == 2 else "SCALAR",
            "min": table.min(0).tolist(), "max": table.max(0).tolist(),
        })  # fmt: skip
        return len(self.tree["accessors"]) - 1

    def texture(self, image: Pixels) -> dict[str, int]:
        """Store a picture, and return the reference by which a material uses it."""
        images = self.tree.setdefault("images", [])
        self.tree.setdefault("textures", []).append({"source": len(images)})
        images.append({"bufferView": self.view(b"".join(png_pieces(Raster(image)))), "mimeType": "image/png"})
        return {"index": len(images) - 1}

    def glb(self) -> bytes:
        """The whole file."""
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.buffer)}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.buffer), len(text), b"JSON")
        return b"".join([header, text, struct.pack("<I4s", len(self.buffer), b"BIN"), self.buffer])


def _add_morphs(file: _Builder, offsets: Morphs) -> None:
    """Add the targets, and an animation that plays them in turn."""
    mesh, count = file.tree["meshes"][0], len(offsets)
    mesh["primitives"][0]["targets"] = [{"POSITION": file.accessor(moves)} for moves in offsets.values()]
    mesh["weights"], mesh["extras"] = [0.0] * count, {"targetNames": list(offsets)}
    times, weights = np.linspace(0, _SWEEP_SECONDS, count), np.eye(count).ravel()
    sampler = {"input": file.accessor(times, None), "output": file.accessor(weights, None)}
    channel = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
    file.tree["animations"] = [{"name": "ages", "samplers": [sampler], "channels": [channel]}]


def glb_bytes(scan: Scan, description: str, morphs: Morphs) -> bytes:
    """The GLB of a scan, in metres and with a matt material.

    glTF has no NaN, so an unmeasured vertex keeps its number but is left out of what is drawn.
    """
    file, (sources, split), metres = _Builder(), scan.split_at_seams(), scan.metres_per_unit or 1
    measured = split.measured
    vertices = np.where(measured[:, None], split.vertices, split.vertices[measured.argmax()])
    attributes = {"POSITION": file.accessor(vertices * metres)}
    primitive: dict[str, Any] = {"attributes": attributes, "material": 0, "mode": _POINTS}
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": _SKIN_ROUGHNESS}
    material = {"name": "skin", "pbrMetallicRoughness": surface}
    if len(triangles := split.measured_triangles):
        attributes["NORMAL"] = file.accessor(scan.normals()[sources])
        primitive |= {"mode": _TRIANGLES, "indices": file.accessor(triangles.ravel(), _INDICES)}
    elif not measured.all():
        primitive["indices"] = file.accessor(np.flatnonzero(measured), _INDICES)
    if split.uv_texture is not None:
        attributes["TEXCOORD_0"] = file.accessor(split.uv_texture.uv)
    if split.texture is not None:
        surface["baseColorTexture"] = file.texture(split.texture)
        if scan.uv_texture is not None and scan.uv_texture.normal_map is not None:
            material["normalTexture"] = file.texture(scan.uv_texture.normal_map)
    elif split.colours is not None:
        attributes["COLOR_0"] = file.accessor(to_linear(split.colours))
    mark = {"description": notice(description), "digitalSourceType": SOURCE_TYPE}
    file.tree |= {
        "asset": {"version": "2.0", "generator": "facetide", "extras": mark},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "head", "mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [material],
    }
    if morphs:
        _add_morphs(file, {name: np.nan_to_num(at - scan.vertices)[sources] * metres for name, at in morphs.items()})
    return file.glb()
