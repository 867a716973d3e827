"""glTF files built by hand, as the specification describes them."""

import json
import struct
from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
import trimesh
from PIL import Image

from facetide.errors import FacetideError
from facetide.io.meshes.reading import files_read_with, read_scan
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_scan

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.integers(-99, 99, (300, 3)).astype("f4")
IMAGE = RANDOM.integers(0, 256, (8, 8, 3), np.uint8)
TEXELS = RANDOM.integers(0, 8, (300, 2))
UV = ((TEXELS + 0.5) / 8).astype("f4")
COLOURS = IMAGE[TEXELS[:, 1], TEXELS[:, 0]]
CODES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def linear(colours):
    return np.where(colours <= 10, colours / 255 / 12.92, ((colours / 255 + 0.055) / 1.055) ** 2.4).astype("f4")


class File:
    """One node with one primitive of 100 separate triangles."""

    def __init__(self, points=POINTS):
        self.data, self.tree = b"", {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "materials": []}
        self.node, self.attributes = {"mesh": 0}, {"POSITION": self.add(points)}
        self.primitive = {"attributes": self.attributes}
        self.tree |= {"scenes": [{"nodes": [0]}], "nodes": [self.node], "meshes": [{"primitives": [self.primitive]}]}

    def view(self, data, **more):
        self.tree["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **more})
        self.data += data + bytes(-len(data) % 4)
        return len(self.tree["bufferViews"]) - 1

    def add(self, values, **more):
        """Vectors lie four components apart, as interleaved and quantised ones do."""
        kind, view = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}", {}
        if values.ndim == 2:
            values, view = np.pad(values, ((0, 0), (0, 4 - values.shape[1]))), {"byteStride": 4 * values.itemsize}
        accessor = {"componentType": CODES[values.dtype.name], "count": len(values), "type": kind}
        self.tree["accessors"].append({"bufferView": self.view(values.tobytes(), **view), **accessor, **more})
        return len(self.tree["accessors"]) - 1

    def material(self, primitive=None, **surface):
        (primitive or self.primitive)["material"] = len(self.tree["materials"])
        self.tree["materials"].append({"pbrMetallicRoughness": surface})

    def textured(self, uv=UV, info=(), sampler=(), kind="PNG", **surface):
        Image.fromarray(IMAGE).save(picture := BytesIO(), kind, lossless=True)
        self.tree["images"] = [{"bufferView": self.view(picture.getvalue())}]
        self.tree |= {"textures": [{"source": 0, "sampler": 0}], "samplers": [dict(sampler)]}
        self.attributes[f"TEXCOORD_{dict(info).get('texCoord', 0)}"] = self.add(uv, normalized=uv.dtype.kind != "f")
        self.material(baseColorTexture={"index": 0, **dict(info)}, **surface)
        return self

    def read(self, folder):
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        (folder / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return read_scan(folder / "a.glb")


def assert_colours(scan, expected=COLOURS):
    np.testing.assert_allclose(scan.vertex_colours().astype(int), expected, atol=1)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2"])
def test_normalised_texture_coordinates(dtype, tmp_path):
    assert_colours(File().textured((UV * np.iinfo(dtype).max).astype(dtype)).read(tmp_path))


def test_a_texture_transform_on_a_second_set_of_coordinates(tmp_path):
    # A quarter turn takes (u, v) to (v, -u).
    transform = {"KHR_texture_transform": {"offset": [0.25, 1], "rotation": np.pi / 2, "scale": [2, 4]}}
    stored = np.column_stack([(1 - UV[:, 1]) / 2, (UV[:, 0] - 0.25) / 4])
    assert_colours(File().textured(stored, {"texCoord": 1, "extensions": transform}).read(tmp_path))


@pytest.mark.parametrize("mode", [10497, 33648, 33071])
def test_wrap_modes(mode, tmp_path):
    uv = UV + RANDOM.integers(-2, 3, (100, 2)).repeat(3, 0).astype("f4") + 0.125  # some cross the border
    texels = np.floor(uv * 8).astype(int)
    u = {10497: texels % 8, 33648: np.minimum(texels % 16, 15 - texels % 16), 33071: texels.clip(0, 7)}[mode][:, 0]
    assert_colours(File().textured(uv, sampler={"wrapS": mode}).read(tmp_path), IMAGE[texels[:, 1] % 8, u])


@pytest.mark.parametrize("by_vertex", [False, True])
def test_a_factor_or_vertex_colours_multiply_the_texture(by_vertex, tmp_path):
    file = File().textured(baseColorFactor=[1, 1, 1, 1] if by_vertex else [0.5, 1, 0.25, 1])
    if by_vertex:
        file.attributes["COLOR_0"] = file.add(np.tile(np.float32([0.5, 1, 0.25]), (300, 1)))
    np.testing.assert_allclose(
        linear(file.read(tmp_path).vertex_colours()), linear(COLOURS) * (0.5, 1, 0.25), atol=0.01
    )


@pytest.mark.parametrize("dtype", ["f4", "u2"])
def test_vertex_colours_are_linear_and_count_beside_a_material(dtype, tmp_path):
    file, white = File(), 1 if dtype == "f4" else 65535
    file.attributes["COLOR_0"] = file.add((linear(COLOURS) * white).astype(dtype), normalized=white > 1)
    file.material(metallicFactor=0)
    assert_colours(file.read(tmp_path))


def test_the_srgb_vertex_colours_of_our_first_release(tmp_path):
    file = File()
    file.attributes["COLOR_0"], file.tree["asset"]["generator"] = file.add(COLOURS, normalized=True), "facetide"
    del file.tree["materials"]
    assert_colours(file.read(tmp_path))


def test_several_materials_on_one_set_of_vertices(tmp_path):
    file = File().textured()
    file.primitive["indices"], *thirds = (file.add(part) for part in np.split(np.arange(300, dtype="u2"), [99, 198]))
    plain = {"attributes": {"POSITION": 0}, "indices": thirds[0]}
    painted = {"attributes": {"POSITION": 0, "COLOR_0": file.add(linear(COLOURS))}, "indices": thirds[1]}
    file.material(plain, baseColorFactor=[1, 0, 0.216, 1])
    file.tree["meshes"][0]["primitives"] += [plain, painted]
    assert_colours(file.read(tmp_path), np.vstack([COLOURS[:99], [(255, 0, 128)] * 99, COLOURS[198:]]))


def test_a_webp_texture_as_the_diffuse_colour_of_a_glossy_material(tmp_path):
    file = File().textured(kind="WEBP")
    file.tree["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    file.tree["materials"] = [{"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}}]
    file.tree["extensionsRequired"] = ["EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"]
    assert_colours(file.read(tmp_path))


@pytest.mark.parametrize("name", ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu"])
def test_a_required_extension_is_refused_by_name(name, tmp_path):
    (file := File()).tree["extensionsRequired"] = ["KHR_mesh_quantization", name]
    with pytest.raises(FacetideError, match=f"it needs {name},"):
        file.read(tmp_path)


def test_quantised_positions_under_nested_and_mirrored_nodes_of_the_default_scene(tmp_path):
    file = File(POINTS.astype("i2"))
    file.node |= {"scale": [-2, 1, 1], "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [1, 2, 3]}
    file.tree["nodes"] += [{"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}, {"mesh": 0}]
    file.tree |= {"scene": 1, "scenes": [{"nodes": [2]}, {"nodes": [1]}]}
    scan = file.read(tmp_path)
    np.testing.assert_allclose(scan.vertices, POINTS[:, [1, 0, 2]] * (-1, -2, 1) + (11, 2, 3), atol=1e-9)
    assert scan.triangles[0].tolist() == [2, 1, 0]


def test_a_sparse_morph_target_and_a_skin_give_the_shape_that_is_shown(tmp_path):
    file = File()
    indices = {"bufferView": file.view(bytes([7])), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": file.view(np.float32([2, 4, 6]).tobytes())}}
    file.tree["accessors"].append({"componentType": 5126, "count": 300, "type": "VEC3", "sparse": sparse})
    file.primitive["targets"] = [{"POSITION": 1}]
    file.node |= {"weights": [0.5], "skin": 0, "translation": [99, 0, 0]}  # a skinned node's own transform is ignored
    file.attributes["JOINTS_0"] = file.add(np.tile(np.uint8([0, 1, 0, 0]), (300, 1)))
    file.attributes["WEIGHTS_0"] = file.add(np.tile(np.float32([0.75, 0.25, 0, 0]), (300, 1)))
    binds = np.tile(np.eye(4, dtype="f4").ravel(), (2, 1))
    binds[:, 14] = -5
    file.tree["skins"] = [{"joints": [1, 2], "inverseBindMatrices": file.add(binds.ravel(), type="MAT4", count=2)}]
    file.tree["nodes"] += [{"children": [2]}, {"translation": [0, 8, 0]}]
    file.tree["scenes"] = [{"nodes": [0, 1]}]
    expected = POINTS + np.array([0, 2, -5])
    expected[7] += (1, 2, 3)
    np.testing.assert_allclose(file.read(tmp_path).vertices, expected)


@pytest.mark.parametrize(("mode", "first"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[0, 1, 2], [0, 2, 3]])])
def test_strips_and_fans(mode, first, tmp_path):
    (file := File()).primitive["mode"] = mode
    triangles = file.read(tmp_path).triangles
    assert (len(triangles), triangles[:2].tolist()) == (298, first)


def test_a_gltf_with_a_buffer_inside_and_a_picture_beside_it(tmp_path):
    file = File().textured()
    Image.fromarray(IMAGE).save(tmp_path / "my skin.png")
    buffers = [{"uri": f"data:application/octet-stream;base64,{b64encode(file.data).decode()}"}]
    (tmp_path / "a.gltf").write_text(json.dumps(file.tree | {"buffers": buffers, "images": [{"uri": "my%20skin.png"}]}))
    assert_colours(read_scan(tmp_path / "a.gltf"))
    assert files_read_with(tmp_path / "a.gltf") == [tmp_path / "my skin.png"]


def test_copies_of_a_mesh_count_toward_the_limit(tmp_path):
    file = File()
    file.tree |= {"nodes": [{"mesh": 0}] * 600, "scenes": [{"nodes": [*range(600)]}]}
    file.tree["accessors"][0]["count"] = 10_000
    with pytest.raises(FacetideError, match="past the limit"):
        file.read(tmp_path)


def test_vertex_colours_are_written_linear_and_matt(tmp_path):
    write_scan(tmp_path / "a.glb", Scan(POINTS, np.arange(300).reshape(-1, 3), COLOURS), "")
    (mesh,) = trimesh.load_scene(tmp_path / "a.glb", process=False).geometry.values()
    assert mesh.visual.material.metallicFactor == 0
    np.testing.assert_allclose(mesh.visual.vertex_attributes["color"], linear(COLOURS), atol=1e-6)


@pytest.mark.parametrize("triangles", [np.zeros((0, 3), int), np.arange(300).reshape(-1, 3)])
def test_an_unmeasured_vertex_keeps_its_number_and_is_not_drawn(triangles, tmp_path):
    points = np.vstack([np.full((1, 3), np.nan), POINTS[1:]])
    write_scan(tmp_path / "a.glb", Scan(points, triangles), "")
    read = read_scan(tmp_path / "a.glb")
    np.testing.assert_array_equal(read.vertices[1:], POINTS[1:])
    np.testing.assert_array_equal(read.triangles, triangles[1:])
    assert len(triangles) or not read.measured[0]
