import shutil

import numpy as np
import pytest

from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.io.meshes.writing import write_scan

POINTS, TRIANGLES = np.random.default_rng(0).random((300, 3)), np.arange(300).reshape(-1, 3)


def write(path, level):
    texture = UVTexture(np.full((4, 4, 3), level, np.uint8), POINTS[:, :2], TRIANGLES)
    return write_scan(path, Scan(POINTS, TRIANGLES, uv_texture=texture), "")


def levels(*paths):
    return [read_scan(path).texture.max() for path in paths]


@pytest.mark.parametrize(
    "names", [("same.obj", "same.ply"), ("same.ply", "same.obj"), ("a b.obj", "a_b.obj"), ("a#1.ply", "a 1.ply")]
)
def test_meshes_of_like_names_each_keep_their_own_texture(names, tmp_path):
    first, second = (tmp_path / name for name in names)
    files = write(first, 1), write(second, 2)
    assert levels(first, second) == [1, 2]
    assert (write(first, 3), write(second, 4)) == files
    assert levels(first, second) == [3, 4]


@pytest.mark.parametrize("suffix", [".obj", ".ply"])
@pytest.mark.parametrize("keep", [shutil.move, shutil.copy])
def test_a_result_that_was_renamed_or_copied_keeps_its_texture(keep, suffix, tmp_path):
    write(path := tmp_path / f"a{suffix}", 1)
    keep(path, kept := tmp_path / f"kept{suffix}")
    write(path, 2)
    assert levels(kept, path) == [1, 2]


def test_a_picture_of_ours_that_only_shares_the_name_is_kept(tmp_path):
    picture = write(tmp_path / "a.ply", 1)[1].rename(tmp_path / "b_texture.png")
    before = picture.read_bytes()
    assert picture not in write(tmp_path / "b.obj", 2)
    assert picture.read_bytes() == before
