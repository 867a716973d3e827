"""Random damage to each kind of file gives one line, or something that can be used."""

import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pypcd4 import Encoding, PointCloud

from facetide.errors import FacetideError
from facetide.io.documents.case import read_case
from facetide.io.meshes.depth import read_camera
from facetide.io.meshes.points import read_scan_points
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.io.meshes.writing import write_scan
from facetide.io.values import parse_date
from facetide.io.video.containers import is_cut_short
from facetide.settings.ages import target_ages, with_age
from facetide.tracking.track_file import read_track

STORED = Path(__file__).parents[1] / "stored"
ROUNDS = 40
WORDS = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e308",
    b"99999999999",
    b"\n",
    b"/",
    b'"',
    b";",
    b"\0",
    b"\xff" * 8,
    b"\\\n",
]


def damaged(data, random):
    """Half of the damage falls near the start, where the headers are."""
    start = int(random.integers(min(len(data), 400) if random.random() < 0.5 else len(data)))
    word, kind = WORDS[random.integers(len(WORDS))], random.integers(4)
    if kind == 0:
        return data[:start] + re.sub(rb"[-\d.]+", lambda _: word, data[start:], count=1)
    if kind == 1:
        return data[:start] + random.bytes(4) + data[start + 4 :]
    return data[:start] + word + data[start + len(word) * int(random.integers(2)) :] if kind == 2 else data[:start]


def write_samples(folder, film):
    ball = trimesh.creation.uv_sphere(count=(12, 12))
    points, triangles = np.array(ball.vertices), np.array(ball.faces)
    uv_texture = UVTexture(np.full((4, 4, 3), 90, np.uint8), np.abs(points[:, :2]), triangles)
    for suffix in ("obj", "ply", "glb", "stl", "pcd"):
        write_scan(folder / f"a.{suffix}", Scan(points, triangles, uv_texture=uv_texture), "")
    ball.export(folder / "a.off")
    ball.export(folder / "text.ply", encoding="ascii")
    PointCloud.from_xyz_points(points.astype(np.float32)).save(folder / "text.pcd", Encoding.ASCII)
    for suffix in ("mp4", "mkv", "avi"):
        film(folder / f"a.{suffix}", np.zeros((2, 16, 16, 3), np.uint8), codec="mpeg4", pix_fmt="yuv420p")
    (folder / "bare.csv").write_text("33,0,0,0\n263,9,0,0\n4,4,-3,2.5\n")
    (folder / "headed.csv").write_text("landmark;x;y;z\n33;0;0;0\n263;9;0;0\n4;4;-3;2,5\n")
    (folder / "camera.json").write_text('{"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5, "colour": "a.png"}')
    (folder / "date").write_text("28 Mar 2015 10:30")
    (folder / "ages").write_text("3..85")
    (folder / "aged").write_text("a.jpg@7.5")
    for name in ("case.facetide", "track.npz"):
        (folder / name).write_bytes((STORED / name).read_bytes())


def use_scan(path):
    scan = read_scan(path)
    assert scan.vertex_colours().shape == scan.normals().shape == scan.vertices.shape
    assert np.abs(scan.vertices[scan.measured]).max() < 1e12
    assert np.isfinite(scan.split_at_seams()[1].uv_texture.uv).all() if scan.uv_texture else len(scan.vertices)


def typed(parse):
    return lambda path: parse(path.read_text(errors="replace"))


READERS = {
    **dict.fromkeys(["a.obj", "a.ply", "a.glb", "a.stl", "a.pcd", "a.off", "text.ply", "text.pcd"], use_scan),
    **dict.fromkeys(["a.mp4", "a.mkv", "a.avi"], is_cut_short),
    **dict.fromkeys(["bare.csv", "headed.csv"], read_scan_points),
    "a.mtl": lambda path: use_scan(path.with_suffix(".obj")),
    "camera.json": read_camera,
    "date": typed(parse_date),
    "ages": typed(target_ages),
    "aged": typed(with_age),
    "case.facetide": lambda path: read_case(path, path.parent),
    "track.npz": read_track,
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory, film):
    write_samples(folder := tmp_path_factory.mktemp("samples"), film)
    return folder


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", READERS)
def test_random_damage(name, samples, capfd):
    path, random = samples / name, np.random.default_rng(0)
    whole = path.read_bytes()
    READERS[name](path)
    try:
        for _ in range(ROUNDS):
            path.write_bytes(damaged(whole, random))
            try:
                READERS[name](path)
            except FacetideError as error:
                assert "\n" not in str(error)
    finally:
        path.write_bytes(whole)
    assert not capfd.readouterr().err
