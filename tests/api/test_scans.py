import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from threadpoolctl import threadpool_limits

import facetide
from facetide.errors import UsageError
from facetide.geometry.raster import sample
from facetide.io.meshes.reading import read_scan
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.io.meshes.writing import write_scan
from facetide.model.template import ATLAS_MILLIMETRES


def length(vertices, first, second):
    return np.linalg.norm(vertices[first] - vertices[second])


@pytest.fixture
def boy(folder, mean_head):
    write_scan(folder / "boy.obj", mean_head(5), "")
    return folder / "boy.obj"


def test_a_mesh_grows_into_the_older_head_vertex_for_vertex(boy, mean_head):
    facetide.age(boy, 17, from_age=5, sex="male", output=boy.with_name("older.obj"))
    before, after, truth = read_scan(boy), read_scan(boy.with_name("older.obj")), mean_head(17)
    np.testing.assert_array_equal(after.triangles, before.triangles)
    for ends in ((168, 152), (234, 454), (2, 4)):
        assert length(after.vertices, *ends) == pytest.approx(length(truth.vertices, *ends), rel=0.04)
    assert length(after.vertices, 168, 152) > 1.15 * length(before.vertices, 168, 152)


def test_old_age_wrinkles_a_texture_and_vertex_colours_alike(model, mean_head):
    textured = mean_head(25)
    painted = replace(textured, colours=textured.vertex_colours(), uv_texture=None)
    old = [facetide.age(scan, 80, from_age=25, sex="male")[0].draw() for scan in (textured, painted)]
    changes = [
        (scan.vertex_colours() - painted.colours.astype(float))[model.morphable.template.face > 0.9] for scan in old
    ]
    assert 2 < changes[0].std() < 30
    assert np.corrcoef(changes[0].ravel(), changes[1].ravel())[0, 1] > 0.5


def test_wrinkles_go_into_a_normal_map_that_a_glb_holds(model, mean_head, tmp_path):
    facetide.age(mean_head(25), 80, from_age=25, sex="male", output=tmp_path / "old.glb")
    normals = np.asarray(trimesh.load_mesh(tmp_path / "old.glb").visual.material.normalTexture) / 127.5 - 1
    np.testing.assert_allclose(np.linalg.norm(normals, axis=2), 1, atol=0.02)
    # This scan's texture is the atlas, in which a nasolabial fold runs down, and the line under the eye across.
    (right, up), size = np.abs(normals[..., :2]).transpose(2, 0, 1), len(normals) / ATLAS_MILLIMETRES
    fold, bag = (
        np.s_[int(y * size) : int((y + 16) * size), int(x * size) : int((x + 16) * size)]
        for x, y in ((176, 164), (180, 122))
    )
    assert right[fold].mean() > max(up[fold].mean(), 0.04)
    assert up[bag].mean() > max(right[bag].mean(), 0.04)


def test_no_change_returns_the_scan_and_unmeasured_points_stay_so(mean_head):
    points = np.vstack([np.full((1, 3), np.nan), np.zeros((9000, 3)), mean_head(30).vertices + 40])
    same, younger = facetide.age(Scan(points), [30, 8], from_age=30, sex="male")
    np.testing.assert_array_equal(same.draw().vertices, points)
    assert np.isnan(younger.vertices()).any(1).tolist() == [True] + [False] * (len(points) - 1)


def test_a_sweep_is_one_glb_and_nothing_else(boy, command):
    command("age", boy, "--from", 5, "--sex", "m", "--to", "8,12", "-o", "ages.glb", cwd=boy.parent)
    assert b'"targetNames":["age 8","age 12"]' in boy.with_name("ages.glb").read_bytes()
    with pytest.raises(UsageError, match=r"only a \.glb"):
        facetide.age(boy, "8,12", output=boy.with_name("ages.obj"))
    with pytest.raises(UsageError, match="for photos"):
        facetide.age(boy, 8, turn=20)


def test_a_ply_named_like_its_input_leaves_that_one_its_texture(boy):
    before = read_scan(boy).texture
    aged = facetide.age(boy, 70, from_age=5, sex="m", output=boy.with_suffix(".ply"))
    assert [file.name for file in aged.saved] == ["boy.ply", "boy_texture_2.png"]
    np.testing.assert_array_equal(read_scan(boy).texture, before)
    assert (read_scan(aged.saved[0]).texture != before).any()


@pytest.mark.parametrize("factor", [10, 0.037])
def test_a_glb_is_in_metres_whatever_the_unit_of_the_scan(factor, mean_head, tmp_path):
    man = mean_head(30)
    scan = Scan(man.vertices * factor, man.triangles)
    facetide.age(scan, 30, from_age=30, sex="m", output=tmp_path / "man.glb")
    width = length(read_scan(tmp_path / "man.glb").vertices, 234, 454)
    assert width == pytest.approx(length(man.vertices, 234, 454) / 100, rel=1e-5 if factor >= 1 else 0.1)


def test_a_texture_ages_alike_in_whichever_tiles_its_triangles_lie(mean_head):
    man = mean_head(25)
    layout = man.uv_texture
    tiles = np.arange(len(layout.corners))[:, None, None] * 3 // len(layout.corners) - 1
    tiled = replace(man, uv_texture=UVTexture.by_corner(layout.image, layout.uv[layout.corners] + tiles))
    first, second = (facetide.age(scan, 80, from_age=25, sex="m")[0].draw().texture for scan in (man, tiled))
    assert np.abs(first - second.astype(float)).mean() < 0.1 * np.abs(first - layout.image.astype(float)).mean()


def test_a_child_is_told_from_an_adult_with_and_without_colour(mean_head):
    child, adult = mean_head(5), mean_head(35)
    for scans in ((child, adult), (replace(child, uv_texture=None), replace(adult, uv_texture=None))):
        young, old = map(facetide.estimate, scans)
        assert young.low < young.age < 11 < old.age < old.high


def test_a_scans_estimate_is_the_age_that_it_is_changed_from(mean_head):
    (note,) = facetide.age(mean_head(35), 60, sex="male").notes
    assert note.age == facetide.estimate(mean_head(35)).age


def test_fit_lies_on_the_scan_with_its_colours_and_a_report(model, boy, command):
    done = command("fit", boy.name, "-o", "head.glb", cwd=boy.parent)
    assert done.stdout.split() == ["head.glb", "head_report.json", "head_report.png"]
    scan, head = read_scan(boy), read_scan(boy.with_name("head.glb"))
    assert np.linalg.norm(100 * head.vertices - scan.vertices, axis=1)[:468].mean() < 0.2
    assert np.abs(head.vertex_colours()[:468] - scan.vertex_colours()[:468].astype(float)).mean() < 10
    report = json.loads(boy.with_name("head_report.json").read_text())
    assert report["mm per unit"] == 10
    assert report["share of the face measured"] > 0.95 and report["median distance in mm"] < 0.1
    again = facetide.fit(boy)
    assert again.save(boy.with_name("head.glb"))[-1].name == "head_report.png"
    assert [file.name for file in again.save(boy.with_name("head.stl"))[1:]] == [
        "head_report_2.json",
        "head_report_2.png",
    ]
    boy.with_name("head_report.json").write_text("mine")
    with pytest.raises(UsageError, match="did not make it"):
        again.save(boy.with_name("head.glb"))


@pytest.mark.parametrize("name", ["head_report.png", "head_report.json"])
def test_the_report_of_a_fit_replaces_nobody_elses_file(boy, name):
    boy.with_name(name).write_text("mine")
    with pytest.raises(UsageError, match="did not make it"):
        facetide.fit(boy, output=boy.with_name("head.glb"))
    assert boy.with_name(name).read_text() == "mine"


def test_a_photo_supplies_the_texture(model, boy):
    photo, cheeks = boy.with_name("woman.png"), model.morphable.template.texels(1024)[[205, 425]]
    head, hers = facetide.fit([boy, photo]).mesh, facetide.fit(photo)
    np.testing.assert_allclose(sample(head.texture, cheeks), sample(hers.texture, cheeks), atol=2)
    assert np.linalg.norm(head.vertices - read_scan(boy).vertices, axis=1)[:468].mean() < 0.2


@pytest.mark.parametrize("make", [lambda scan: facetide.fit(scan).mesh, lambda scan: facetide.age(scan, 40)[0].draw()])
def test_a_mesh_is_the_same_on_any_number_of_cores(make, boy):
    def made(threads):
        with threadpool_limits(threads):
            return make(boy)

    one, two = made(1), made(2)
    np.testing.assert_array_equal(one.vertices, two.vertices)
    np.testing.assert_array_equal(one.texture, two.texture)


def test_the_files_beside_a_mesh_are_listed(boy, command):
    def named(stem):
        return [f"{stem}.obj", f"{stem}_texture.png", f"{stem}.mtl"]

    aged = facetide.age(boy, 9, from_age=5, sex="male", output=boy.with_name("at{age}-{host}.obj"))
    assert aged.saved == [*map(boy.with_name, named("at9-1"))]
    assert command("fit", "woman.png", "-o", "head.obj", cwd=boy.parent).stdout.split() == named("head")
