import json
import struct

import numpy as np
import pytest
import trimesh

from facetide.errors import FacetideError
from facetide.io.meshes.writing import write_mesh

# A roof that faces the viewer, with its ridge doubled as along a seam. It is red above and blue below.
VERTICES = np.array([[0, 50, 30], [-40, 50, 0], [0, -50, 30], [0, 50, 30], [0, -50, 30], [40, 50, 0]], float)
TRIANGLES = np.array([[0, 1, 2], [3, 4, 5]])
UV = np.array([[0.4, 0.1], [0.1, 0.1], [0.4, 0.9], [0.6, 0.1], [0.6, 0.9], [0.9, 0.1]])
TEXTURE = np.repeat(np.array([[[255, 0, 0]] * 8, [[0, 0, 255]] * 8], np.uint8), 4, axis=0)


def write(path, **options):
    write_mesh(path, VERTICES, TRIANGLES, UV, TEXTURE, "Zoë\nat 20", **options)
    return path


@pytest.mark.parametrize(("suffix", "unit"), [(".glb", 1000), (".obj", 1), (".ply", 1)])
def test_shape_colour_and_mark_survive(suffix, unit, tmp_path):
    path = write(tmp_path / f"my face #1{suffix}")
    (mesh,) = trimesh.load_scene(path, process=False).geometry.values()
    np.testing.assert_allclose(mesh.triangles * unit, VERTICES[TRIANGLES], atol=1e-3)
    colours = (mesh.visual if suffix == ".ply" else mesh.visual.to_color()).vertex_colors
    np.testing.assert_array_equal(colours[:, :3], np.where(mesh.vertices[:, 1:2] > 0, [255, 0, 0], [0, 0, 255]))
    assert b"Synthetic prediction" in path.read_bytes()
    assert write(tmp_path / "again" / path.name).read_bytes() == path.read_bytes()


def test_a_glb_is_matt_and_smooth_across_seams(tmp_path):
    data = write(tmp_path / "a.glb").read_bytes()
    tree = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    assert tree["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] == 0
    (mesh,) = trimesh.load_scene(tmp_path / "a.glb", process=False).geometry.values()
    np.testing.assert_allclose(mesh.vertex_normals[[0, 3]], [[0, 0, 1]] * 2, atol=1e-6)


def test_an_obj_never_puts_its_texture_over_an_input(tmp_path):
    (photo := tmp_path / "a_texture.png").write_text("precious")
    with pytest.raises(FacetideError, match="is an input"):
        write(tmp_path / "a.obj", inputs=[photo])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
