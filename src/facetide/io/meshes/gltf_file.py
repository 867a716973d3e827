"""The tree, buffers and accessors of a glTF 2.0 file. trimesh misreads normalised accessors and ignores extensions."""

import json
import struct
from base64 import b64decode
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from facetide.errors import FacetideError
from facetide.io.files import check_input
from facetide.io.meshes.companions import named_beside
from facetide.io.meshes.limits import check_size

Json = dict[str, Any]
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    """A `.glb` or `.gltf` file, whose buffers are read when they are first needed."""

    def __init__(self, path: Path) -> None:
        self.path, data = path, path.read_bytes()
        self._buffers: dict[int, memoryview] = {}
        if not data.startswith(b"glTF"):
            self.tree: Json = json.loads(data)
            return
        version, length, text_length = struct.unpack_from("<III", data, 4)
        if version != 2:
            raise FacetideError(f"{path}: this is glTF {version}, and only 2 is read. Export it again as glTF 2.0.")
        if length > len(data):
            raise EOFError("the end is missing")
        self.tree = json.loads(data[20 : 20 + text_length])
        if "uri" not in self.tree["buffers"][0]:
            self._buffers[0] = memoryview(data)[28 + text_length :]

    def files(self) -> list[Path]:
        """The buffers and images that lie in other files."""
        uris = (item.get("uri", "data:") for item in [*self.tree.get("buffers", ()), *self.tree.get("images", ())])
        return [named_beside(self.path, unquote(uri)) for uri in uris if not uri.startswith("data:")]

    def content(self, item: Json) -> memoryview:
        """The bytes of a buffer or an image, or those from which an accessor starts."""
        if "bufferView" in item:
            view = self.tree["bufferViews"][item["bufferView"]]
            if (number := view["buffer"]) not in self._buffers:
                self._buffers[number] = self.content(self.tree["buffers"][number])
            return self._buffers[number][view.get("byteOffset", 0) :][item.get("byteOffset", 0) : view["byteLength"]]
        if item["uri"].startswith("data:"):
            return memoryview(b64decode(item["uri"].partition(",")[2]))
        file = check_input(named_beside(self.path, unquote(item["uri"])))
        check_size(file, size=file.stat().st_size + sum(map(len, self._buffers.values())))
        return memoryview(file.read_bytes())

    def _rows(self, item: Json, component: int, count: int, width: int) -> np.ndarray:
        dtype = np.dtype(_COMPONENTS[component])
        if "bufferView" not in item:
            check_size(self.path, vertices=count)
            return np.zeros((count, width), dtype)
        stride = self.tree["bufferViews"][item["bufferView"]].get("byteStride") or width * dtype.itemsize
        data = self.content(item)
        if stride < width * dtype.itemsize or (count - 1) * stride + width * dtype.itemsize > len(data):
            raise EOFError("an accessor does not fit its view")
        return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))

    def accessor(self, number: int) -> np.ndarray:
        """An accessor's (N, C) values. Normalised integers become floats."""
        item = self.tree["accessors"][number]
        component, width = item["componentType"], _WIDTHS[item["type"]]
        values = self._rows(item, component, item["count"], width)
        if sparse := item.get("sparse"):
            rows = self._rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)[:, 0]
            values = values.copy()
            values[rows] = self._rows(sparse["values"], component, sparse["count"], width)
        is_normalised = item.get("normalized") and values.dtype.kind != "f"
        return np.maximum(values / np.iinfo(values.dtype).max, -1) if is_normalised else values
