import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

import facetide
from facetide.io.images.points import read_points
from facetide.landmarks import topology
from facetide.landmarks.search import find_faces
from facetide.stimuli.difference import difference_of
from facetide.stimuli.marked_photos import marked_photos

WOMAN = astronaut()[:320, 64:384]
SMALL = {"size": (288, 384)}
CHEEK = 205
HEADER = "trans-img\tfrom-img\tto-img\tshape\tcolor\ttexture\toutname\n"


def face_in(pixels):
    (face,) = find_faces(np.ascontiguousarray(pixels))
    return face


def mouth_width(pixels):
    points = face_in(pixels).points[:, :2]
    return np.linalg.norm(points[61] - points[291]) / np.linalg.norm(points[33] - points[263])


def cheek(pixels):
    x, y = face_in(WOMAN).points[CHEEK, :2].round().astype(int)
    return pixels[y - 4 : y + 5, x - 4 : x + 5].mean((0, 1))


@pytest.mark.parametrize("by", ["pupils", "face"])
def test_aligning_undoes_a_turn_and_a_shift(woman, by):
    upright, turned = (picture.to_array() for picture in facetide.align([woman(), woman(9, 6, 20)], by=by, **SMALL))
    assert upright.shape == (384, 288, 3)
    np.testing.assert_allclose(face_in(turned).irises[:, :2], [[105.5, 176], [181.5, 176]], atol=3)
    assert np.abs(upright.astype(int) - turned)[140:280, 90:200].mean() < 6


def test_a_morph_runs_from_one_aligned_photo_to_the_other_through_their_average(model):
    pair = [WOMAN, model.portrait]
    steps = facetide.morph(*pair, steps=3, **SMALL)
    assert [step.name for step in steps] == ["0", "50", "100"]
    first, middle, last = (step.to_array() for step in steps)
    np.testing.assert_array_equal([first, last], [picture.to_array() for picture in facetide.align(pair, **SMALL)])
    np.testing.assert_array_equal(middle, facetide.average(pair, **SMALL)[0].to_array())
    wide, narrow = mouth_width(first), mouth_width(last)
    assert mouth_width(middle) == pytest.approx((wide + narrow) / 2, abs=(wide - narrow) / 4)


def test_an_average_keeps_the_grain_that_a_plain_mean_loses(model):
    base = facetide.align(model.portrait, size=(576, 768))[0].to_array()
    noises = np.random.default_rng(0).normal(0, 8, (4, *base.shape[:2], 1))
    photos = list((base + noises).clip(0, 255).astype(np.uint8))

    def grain(photos, texture):
        patch = facetide.average(photos, size=(576, 768), texture=texture)[0].to_array()[400:440, 190:230, 1]
        return (patch - cv2.GaussianBlur(patch.astype(float), (0, 0), 2)).std()

    single = grain(photos[:1], 1)
    assert grain(photos, 0) == pytest.approx(single / 2, rel=0.2)
    assert grain(photos, 1) == pytest.approx(single, rel=0.2)


def test_a_symmetrised_face_is_its_own_mirror_image():
    def asymmetry(**amounts):
        face = facetide.symmetrise(WOMAN, **amounts, **SMALL)[0].to_array()[170:270, 110:178].astype(int)
        return np.abs(face - face[:, ::-1]).mean()

    assert asymmetry() < 1 < 10 < asymmetry(colour=0)


def test_shape_alone_moves_a_face_by_the_amount(model):
    steps = facetide.continuum(
        WOMAN, away_from=WOMAN, toward=model.portrait, amounts=(0, 1), steps=3, colour=0, texture=0
    )
    np.testing.assert_array_equal(steps[0].to_array(), WOMAN)
    start, half, end = (np.linalg.norm(np.subtract(*step.draw()[1].points[[61, 291], :2])) for step in steps)
    assert half == pytest.approx((start + end) / 2, abs=0.1)
    whole = mouth_width(model.portrait) - mouth_width(WOMAN)
    assert mouth_width(steps[2].to_array()) - mouth_width(WOMAN) == pytest.approx(whole, rel=0.35)


def test_colour_alone_adds_the_difference_to_the_skin(model):
    tanned = (model.portrait * (0.9, 0.8, 0.7)).astype(np.uint8)
    ends = dict(away_from=model.portrait, toward=tanned, shape=0, texture=0, from_age=40, sex="female")
    result = facetide.transform(WOMAN, amount=0.5, **ends)[0].to_array()
    np.testing.assert_allclose(cheek(result) / cheek(WOMAN), np.sqrt([0.9, 0.8, 0.7]), atol=0.03)
    np.testing.assert_array_equal(result[:40], WOMAN[:40])


def test_a_smoother_group_smooths_the_skin(model):
    def group(noise):
        noises = np.random.default_rng(noise).normal(0, noise, (3, *model.portrait.shape[:2], 1))
        return list((model.portrait + noises).clip(0, 255).astype(np.uint8))

    change = difference_of(model, group(8), group(4), detect=True).change
    x, y = model.morphable.template.texels(256)[CHEEK].round().astype(int)
    assert change.smoothing[y, x, 0] == pytest.approx(0.5, abs=0.12)


def test_a_mask_keeps_the_face_and_leaves_nothing_of_the_rest():
    grey = facetide.mask(WOMAN, background="#808080")[0].to_array()
    clear = np.array(facetide.mask(WOMAN, mask="oval", background="transparent")[0].to_pillow())
    np.testing.assert_array_equal(grey[95:150, 140:180], WOMAN[95:150, 140:180])
    np.testing.assert_array_equal(clear[95:150, 140:180], np.dstack([WOMAN, np.full((320, 320), 255)])[95:150, 140:180])
    assert (grey[200:] == 128).all()
    assert (clear[200:] == (255, 255, 255, 0)).all()


def test_landmark_files_hold_the_face_and_are_read_back(folder):
    face = face_in(WOMAN)
    tem, pts = (read_points(*facetide.delineate(folder / "woman.png", folder / f"x.{kind}")) for kind in ("tem", "pts"))
    np.testing.assert_allclose(pts.points, face.points[topology.IBUG, :2], atol=1e-3)
    np.testing.assert_allclose(tem.points[[0, 1, 129]], [*face.irises[:, :2], face.points[152, :2]], atol=1e-3)
    assert tem.points[151, 1] < tem.points[139, 1] < tem.points[2, 1] < tem.points[0, 1] < tem.points[183, 1]
    rows = (folder / "x.tem").read_text().splitlines()
    assert (rows[190], len(rows), rows[-3:]) == ("44", 323, ["0", "3", "132 133 114"])
    assert {int(point) for row in rows[193::3] for point in row.split()} == set(range(189))


def test_a_landmark_file_beside_a_photo_is_used_and_never_replaced(folder):
    photo, beside = folder / "woman.png", folder / "woman.pts"
    facetide.delineate(np.roll(WOMAN, 3, 0), beside)
    used, ignored = (facetide.mask(photo, detect=detect)[0].draw()[1].points[1, 1] for detect in (False, True))
    assert used - ignored == pytest.approx(3, abs=1)
    with pytest.raises(facetide.UsageError, match="never written over"):
        facetide.delineate(photo, folder / "{name}.pts", detect=True)


@pytest.mark.parametrize(
    ("verb", "options", "cause"),
    [
        ("average", dict(size="big"), "not a size"),
        ("average", dict(output="girl.png"), "never written over"),
        ("average", dict(background="transparent"), "Add --mask"),
        ("mask", dict(background="skin"), "not a colour"),
        ("delineate", dict(output="one.tem"), "one name"),
        ("symmetrise", dict(save_points="tem", output="strip.png"), "beside single pictures"),
    ],
)
def test_bad_requests(verb, options, cause, folder, monkeypatch):
    monkeypatch.chdir(folder)
    with pytest.raises(facetide.UsageError, match=cause):
        getattr(facetide, verb)(["girl.png", "woman.png"], **options)


def test_webmorphs_table_gives_what_transform_gives(folder):
    rows = [
        "/woman.png\t/woman.png\t/girl.png\t50%\t-25\t0\t/out/half.png",
        f"{folder}/woman.png\twoman.png\tgirl.png\t0\t0\t0\t{folder}/none_0.5",
        "woman.png\twall.png\tgirl.png\t50\t\t0\tgap.png",
        "woman.png\twoman.png\tgirl.png\t500\t0\t0\tfar.png",
        "woman.png\twoman.png\tgirl.png\t50\t0\t0\twall.png",
    ]
    (folder / "t.txt").write_text(HEADER.replace("color", "Colour") + "\n".join(rows))
    half, none, *failed = facetide.batch(folder / "t.txt", jobs=2)
    assert (half.outputs, none.outputs) == ([folder / "out/half.png"], [folder / "none_0.5.jpg"])
    for outcome, cause in zip(
        failed, ("row 4: column 'color' is empty", "row 5, column 'shape'", "the table reads"), strict=True
    ):
        assert cause in outcome.error
    expected = facetide.transform(
        WOMAN, away_from=WOMAN, toward=folder / "girl.png", shape=0.5, colour=-0.25, texture=0
    )
    np.testing.assert_allclose(Image.open(half.outputs[0]), expected[0].to_array(), atol=1)


def test_fractions_are_not_taken_for_percent(tmp_path):
    (tmp_path / "t.txt").write_text(HEADER + "a\tb\tc\t0.5\t0\t1\td")
    with pytest.raises(facetide.FacetideError, match="look like fractions"):
        facetide.batch(tmp_path / "t.txt")


def test_the_commands(command, folder):
    done = command(
        "average", "girl.png", "woman.png", "--size", "96x128", "--save-points", "tem", "-o", "a.png", cwd=folder
    )
    assert done.stdout.split() == ["a.png", "a.tem"]
    np.testing.assert_allclose(read_points(folder / "a.tem").points[:2, 1], 128 * 825 / 1800, atol=0.01)
    options = "--away-from woman.png --toward girl.png --amounts -0.5..0.5 --steps 2 -o {n}_{name}.png"
    assert command("continuum", "woman.png", *options.split(), cwd=folder).stdout.split() == ["1_-50.png", "2_50.png"]


def test_a_folder_stands_for_every_photo_that_can_be_read(tmp_path):
    names, photo = ["a.png", "b.avif", "c.gif", "d.ppm", "e.JFIF"], Image.fromarray(WOMAN[:32, :32])
    for name in names:
        photo.save(tmp_path / name)
    photo.save(tmp_path / "morph.gif", append_images=[photo.rotate(90)])
    (tmp_path / "notes.txt").write_text("no photo")
    assert [member.source.name for member in marked_photos(tmp_path, detect=True)] == names
