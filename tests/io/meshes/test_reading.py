import json
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
import trimesh
from pypcd4 import Encoding, PointCloud

from facetide.errors import FacetideError
from facetide.io.meshes import limits
from facetide.io.meshes.points import read_scan_points
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.recognition import is_scan
from facetide.io.meshes.scan import Scan, UVTexture, fans
from facetide.io.meshes.writing import write_scan

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.permutation(400).reshape(20, 20)
QUADS = np.stack([NUMBERS[:-1, :-1], NUMBERS[1:, :-1], NUMBERS[1:, 1:], NUMBERS[:-1, 1:]], 2).ravel()
SIZES = np.full(len(QUADS) // 4, 4)
# Every quad has its own piece of the texture, and the last vertex is unused.
UV_TEXTURE = UVTexture(RANDOM.integers(0, 255, (16, 16, 3), np.uint8), RANDOM.random((len(QUADS), 2)), fans(SIZES))
MESH = Scan(RANDOM.normal(size=(401, 3)), QUADS[fans(SIZES)], uv_texture=UV_TEXTURE, polygon_sizes=SIZES)
COLOURS = RANDOM.integers(0, 255, (401, 3), np.uint8)


def through(scan, path, **options):
    write_scan(path, scan, "A test.", **options)
    assert b"Synthetic prediction" in path.read_bytes()
    return read_scan(path)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".glb"])
def test_a_textured_mesh_keeps_its_vertices_in_order_and_its_seams(suffix, tmp_path):
    read = through(MESH, tmp_path / f"my scan{suffix}")
    np.testing.assert_allclose(read.vertices[:401], MESH.vertices, atol=1e-6)
    np.testing.assert_allclose(read.vertices[read.triangles], MESH.vertices[MESH.triangles], atol=1e-6)
    np.testing.assert_allclose(
        read.uv_texture.uv[read.uv_texture.corners], UV_TEXTURE.uv[UV_TEXTURE.corners], atol=1e-6
    )
    np.testing.assert_array_equal(read.texture, UV_TEXTURE.image)
    assert suffix == ".glb" or (len(read.vertices) == 401 and tmp_path / "my_scan_texture.png" in read.files)
    assert suffix != ".obj" or (read.polygon_sizes == 4).all()


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".glb", ".pcd"])
@pytest.mark.parametrize("colours", [COLOURS, None])
def test_a_cloud_keeps_its_points_and_colours(suffix, colours, tmp_path):
    read = through(Scan(MESH.vertices, colours=colours), tmp_path / f"a{suffix}")
    np.testing.assert_allclose(read.vertices, MESH.vertices, atol=1e-6)
    np.testing.assert_array_equal(read.colours, colours)
    assert not len(read.triangles)


def test_stl_keeps_the_triangles(tmp_path):
    read = through(MESH, tmp_path / "a.stl")
    np.testing.assert_allclose(read.vertices[read.triangles], MESH.vertices[MESH.triangles], atol=1e-6)
    assert not read.has_colour


def test_the_solids_of_an_stl_in_text_become_one_mesh(tmp_path):
    balls = [trimesh.creation.icosphere(2, radius) for radius in (1, 2)]
    (tmp_path / "a.stl").write_text("\n".join(ball.export(file_type="stl_ascii") for ball in balls))
    read = read_scan(tmp_path / "a.stl")
    np.testing.assert_allclose(read.vertices[read.triangles], np.vstack([ball.triangles for ball in balls]), atol=1e-6)


def test_an_obj_with_two_textures_and_relative_indices(tmp_path):
    for name, colour in (("red", (0, 0, 255)), ("blue", (255, 0, 0))):
        cv2.imwrite(str(tmp_path / f"{name} skin.png"), np.full((8, 8, 3), colour, np.uint8))
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd C:\\mine\\red skin.png\nnewmtl b\nmap_Kd -s 1 1 1 blue skin.png")
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in MESH.vertices)
    faces = "vt 0 0\nvt 1 1\nusemtl a\nf 1/1 2/2 3/1\nusemtl b\nf -1/1 -2/-1 -3/2\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{points}{faces}")
    read = read_scan(tmp_path / "a.obj")
    assert read.vertex_colours()[[0, 1, 399, 400]].tolist() == [[255, 0, 0]] * 2 + [[0, 0, 255]] * 2


@pytest.mark.parametrize("name", ["a.obj", "a.ply"])
def test_a_missing_texture_is_told_and_the_shape_is_read(name, tmp_path, caplog):
    write_scan(tmp_path / name, MESH, "")
    (tmp_path / "a_texture.png").unlink()
    assert not read_scan(tmp_path / name).has_colour
    (note,) = caplog.messages
    assert "a_texture.png" in note


def test_the_parts_of_a_glb_lie_where_its_scene_puts_them(tmp_path):
    scene = trimesh.Scene()
    for shift in (0, 10):
        scene.add_geometry(
            trimesh.creation.icosphere(), transform=trimesh.transformations.translation_matrix((shift, 0, 0))
        )
    scene.export(tmp_path / "a.glb")
    assert read_scan(tmp_path / "a.glb").vertices[:, 0].max() == pytest.approx(11)


def test_morph_targets_hold_the_offsets(tmp_path):
    through(MESH, tmp_path / "a.glb", morphs={"same": MESH.vertices, "twice": 2 * MESH.vertices})
    data = (tmp_path / "a.glb").read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    tree = json.loads(data[20 : 20 + size])
    accessor = tree["accessors"][tree["meshes"][0]["primitives"][0]["targets"][1]["POSITION"]]
    start = 28 + size + tree["bufferViews"][accessor["bufferView"]]["byteOffset"]
    offsets = np.frombuffer(data, "<f4", 3 * accessor["count"], start).reshape(-1, 3)
    np.testing.assert_allclose(offsets, read_scan(tmp_path / "a.glb").vertices, atol=1e-6)
    assert tree["meshes"][0]["extras"]["targetNames"] == ["same", "twice"]


def test_a_depth_image_needs_its_camera(tmp_path):
    depths = RANDOM.integers(500, 600, (20, 30), np.uint16)
    depths[0, 0] = 0
    cv2.imwrite(str(path := tmp_path / "depth.png"), depths)
    assert not is_scan(path)
    given = read_scan(path, "100,200,11,10")
    np.testing.assert_allclose(given.vertices[0], np.array([-0.1, -0.05, 1]) * depths[0, 1])
    path.with_suffix(".json").write_text(json.dumps({"intrinsic_matrix": [100, 0, 0, 0, 200, 0, 11, 10, 1]}))
    assert is_scan(path)
    np.testing.assert_array_equal(read_scan(path).vertices, given.vertices)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".glb", ".stl", ".pcd"])
def test_a_file_that_is_cut_short_or_too_large_is_refused(suffix, tmp_path, monkeypatch):
    write_scan(path := tmp_path / f"a{suffix}", replace(MESH, uv_texture=None), "")
    with monkeypatch.context() as patch, pytest.raises(FacetideError, match="past the limit"):
        patch.setattr(limits, "MOST_VERTICES", 300)
        read_scan(path)
    path.write_bytes(path.read_bytes()[:2001])
    with pytest.raises(FacetideError, match=rf"a\{suffix}: "):
        read_scan(path)


def test_points_on_a_scan(tmp_path):
    (path := tmp_path / "points.csv").write_text("landmark,x,y,z\n33,0,0,0\n263,9,0,0\n4,4,-3,2.5\n")
    numbers, places = read_scan_points(path)
    assert (numbers.tolist(), places[2].tolist()) == ([33, 263, 4], [4, -3, 2.5])
    path.write_text("33,0,0,0\n263,1,0,0\n4,2,0,0\n")
    with pytest.raises(FacetideError, match="not points on a scan"):
        read_scan_points(path)


@pytest.mark.parametrize(
    "text",
    [
        "4.5,-3,1\n9,0,0\n0,0,0\n1,2,3\n3,2,1",
        "# From the scanner, 2 May\n4,5;-3;1\n9;0;0\n0;0;0\n1;2;3\n3;2;1",
        'Z;"Y";x;Remark\n1;-3;4,5;eye\n0;0;9;\n0;0;0;\n3;2;1;\n1;2;3;',
    ],
)
def test_points_on_a_scan_as_people_save_them(text, tmp_path):
    (tmp_path / "points.csv").write_text(text)
    assert read_scan_points(tmp_path / "points.csv")[1][:2].tolist() == [[4.5, -3, 1], [9, 0, 0]]


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".pcd"])
def test_a_scan_in_text_may_have_stray_spaces_but_not_end_early(suffix, tmp_path):
    ball, path = trimesh.creation.icosphere(), tmp_path / f"a{suffix}"
    if suffix == ".pcd":
        PointCloud.from_xyz_points(ball.vertices).save(path, Encoding.ASCII)
    else:
        ball.export(path, **({"encoding": "ascii"} if suffix == ".ply" else {}))
    lines = path.read_text().strip().splitlines()
    path.write_text(" \r\n".join(lines))
    np.testing.assert_allclose(read_scan(path).vertices, ball.vertices, atol=1e-6)
    path.write_text("\n".join(lines[: len(lines) // 2]))
    with pytest.raises(FacetideError, match="cut short"):
        read_scan(path)


@pytest.mark.parametrize("name", ["a.mtl", "a_texture.png"])
def test_an_obj_replaces_its_own_side_files_and_no_others(name, tmp_path):
    files = write_scan(tmp_path / "a.obj", MESH, "")
    assert write_scan(tmp_path / "a.obj", MESH, "") == files
    for file in files[1:]:
        file.unlink()
    (tmp_path / name).write_text("precious")
    with pytest.raises(FacetideError, match=f"{name}: this file is in the way"):
        write_scan(tmp_path / "a.obj", MESH, "")
    assert (tmp_path / name).read_text() == "precious"


def test_a_mistake_in_a_camera_is_named(tmp_path):
    cv2.imwrite(str(path := tmp_path / "depth.png"), np.ones((20, 30), np.uint16))
    path.with_suffix(".json").write_text('{"fx": 525, "fy": 525,\n"cx": 319,5, "cy": 239}')
    assert is_scan(path)
    with pytest.raises(FacetideError, match=r"depth\.json: not valid JSON .*line 2"):
        read_scan(path)
