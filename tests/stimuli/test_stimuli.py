import tracemalloc

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

import facetide
from facetide.cores import one_opencv_thread
from facetide.io.images.points import read_points, write_points
from facetide.landmarks import marks, topology
from facetide.landmarks.search import find_faces
from facetide.settings.record import Settings
from facetide.stimuli.difference import difference_of
from facetide.stimuli.marked_photos import marked_photos

WOMAN = astronaut()[:320, 64:384]
SMALL = {"size": (288, 384)}
CHEEK = 205
DOTS = [74, 117, 122, 129, 145]
"""A brow, both ears, the chin and the neck."""
HEADER = "trans-img\tfrom-img\tto-img\tshape\tcolor\ttexture\toutname\n"


def face_in(pixels):
    (face,) = find_faces(np.ascontiguousarray(pixels))
    return face


def mouth_width(pixels):
    points = face_in(pixels).points[:, :2]
    return np.linalg.norm(points[61] - points[291]) / np.linalg.norm(points[33] - points[263])


def cheek(pixels):
    x, y = face_in(pixels).points[CHEEK, :2].round().astype(int)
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
    start, half, end = (np.linalg.norm(np.subtract(*step.draw().shape.points[[87, 93]])) for step in steps)
    assert half == pytest.approx((start + end) / 2, abs=0.1)
    whole = mouth_width(model.portrait) - mouth_width(WOMAN)
    assert mouth_width(steps[2].to_array()) - mouth_width(WOMAN) == pytest.approx(whole, rel=0.35)


def test_colour_alone_adds_the_difference_to_the_skin(model):
    tanned = (model.portrait * (0.9, 0.8, 0.7)).astype(np.uint8)
    ends = dict(away_from=model.portrait, toward=tanned, shape=0, texture=0, from_age=40, sex="female")
    result = facetide.transform(WOMAN, amount=0.5, **ends)[0].to_array()
    np.testing.assert_allclose(cheek(result) - cheek(WOMAN), (cheek(tanned) - cheek(model.portrait)) / 2, atol=3)
    np.testing.assert_array_equal(result[:40], WOMAN[:40])


def test_a_smoother_group_smooths_the_skin(model):
    def group(noise):
        noises = np.random.default_rng(noise).normal(0, noise, (3, *model.portrait.shape[:2], 1))
        return list((model.portrait + noises).clip(0, 255).astype(np.uint8))

    change = difference_of(Settings.checked(away_from=group(8), toward=group(4)), "clip").change
    x, y = model.morphable.template.texels(256)[CHEEK].round().astype(int)
    assert change.smoothing[y, x, 0] == pytest.approx(0.5, abs=0.12)

    def grain(pixels):
        x, y = face_in(pixels).points[CHEEK, :2].round().astype(int)
        return (pixels - cv2.GaussianBlur(pixels.astype(float), (0, 0), 2))[y - 12 : y + 12, x - 12 : x + 12].std()

    subject = group(9)[0]
    steps = facetide.continuum(subject, away_from=group(8), toward=group(2), amounts=(0, 1), steps=2, shape=0)
    assert grain(steps[1].to_array()) < 0.75 * grain(subject)


def test_a_mask_keeps_the_face_and_leaves_nothing_of_the_rest():
    grey = facetide.mask(WOMAN, background="#808080")[0].to_array()
    clear = np.array(facetide.mask(WOMAN, mask="ellipse", background="transparent")[0].to_pillow())
    np.testing.assert_array_equal(grey[95:150, 140:180], WOMAN[95:150, 140:180])
    np.testing.assert_array_equal(clear[95:150, 140:180], np.dstack([WOMAN, np.full((320, 320), 255)])[95:150, 140:180])
    assert (grey[200:] == 128).all()
    assert (clear[200:] == (255, 255, 255, 0)).all()


def test_landmark_files_hold_the_face_and_are_read_back(folder):
    face = facetide.mask(WOMAN)[0].draw().shape.face
    tem, pts = (read_points(*facetide.delineate(folder / "woman.png", folder / f"x.{kind}")) for kind in ("tem", "pts"))
    np.testing.assert_allclose(pts.points, face.points[topology.IBUG, :2], atol=1e-3)
    np.testing.assert_allclose(tem.points, face.marks.points, atol=1e-3)
    assert tem.points[151, 1] < tem.points[139, 1] < tem.points[2, 1] < tem.points[0, 1] < tem.points[183, 1]
    rows = (folder / "x.tem").read_text().splitlines()
    assert (rows[190], len(rows), rows[-3:]) == ("44", 323, ["0", "3", "132 133 114"])
    assert {int(point) for row in rows[193::3] for point in row.split()} == set(range(189))


def test_a_landmark_file_beside_a_photo_is_used_and_never_replaced(folder):
    photo, beside = folder / "woman.png", folder / "woman.pts"
    facetide.delineate(np.roll(WOMAN, 3, 0), beside)
    used, ignored = (facetide.mask(photo, detect=detect)[0].draw().shape.face.points[1, 1] for detect in (False, True))
    assert used - ignored == pytest.approx(3, abs=1)
    with pytest.raises(facetide.UsageError, match="never written over"):
        facetide.delineate(photo, folder / "{name}.pts", detect=True)


@pytest.mark.parametrize(
    ("verb", "options", "cause"),
    [
        ("average", dict(size="big"), "not a size"),
        ("average", dict(output="girl.png"), "never written over"),
        ("average", dict(background="transparent"), "Add --mask"),
        ("mask", dict(mask="face,hat"), "cannot be"),
        ("mask", dict(mask="0,1,189", output="{n}.png"), "no point 189"),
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


def dotted(folder, name, points, pixels=WOMAN, kept=slice(None), lines=None):
    """Saves the photo, twice as large, with its template and with a green dot at each of the points in DOTS."""
    pixels, points = cv2.resize(pixels, None, fx=2, fy=2), 2 * points
    pixels[..., 1] = np.minimum(pixels[..., 1], pixels[..., 0])
    for point in points[DOTS]:
        cv2.circle(pixels, np.rint(16 * point).astype(int), 40, (0, 255, 0), -1, cv2.LINE_AA, 4)
    Image.fromarray(pixels).save(folder / f"{name}.png", compress_level=1)
    write_points(folder / f"{name}.tem", points[kept], **({} if lines is None else {"lines": lines}))
    return folder / f"{name}.png"


def dots_in(pixels, near):
    """The middle of the fully green pixels near each place."""
    green = np.argwhere(pixels[..., 1].astype(int) - pixels[..., 0] > 170)[:, ::-1]
    return np.array([green[np.linalg.norm(green - place, axis=1) < 12].mean(0) for place in near])


@pytest.fixture(scope="module")
def shapes():
    """The astronaut's marks, and the same with a wider jaw, ears and neck."""
    own = facetide.mask(WOMAN)[0].draw().shape.points
    wide = own.copy()
    wide[marks.JAW + marks.EARS + list(range(145, 158))] += (
        0.1 * (own - own[55])[marks.JAW + marks.EARS + list(range(145, 158))]
    )
    wide[marks.BROWS] -= (0, 2)
    return own.round(2), wide.round(2)


TEMPLATES = {"usual": {}, "custom": {"kept": slice(160), "lines": [range(115, 120), range(125, 134)]}}


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_a_whole_shape_transform_delivers_the_marked_difference(tmp_path, shapes, template):
    own, wide = (dotted(tmp_path, name, points, **template) for name, points in zip("ab", shapes, strict=True))
    result = facetide.transform(own, away_from=own, toward=wide, colour=0, texture=0, from_age=40, sex="f")[0]
    goals = 2 * shapes[1][DOTS]
    assert np.linalg.norm(goals - 2 * shapes[0][DOTS], axis=1).min() > 3.9
    np.testing.assert_allclose(dots_in(result.to_array(), goals), goals, atol=0.6)


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_an_average_brings_ears_and_neck_into_line(tmp_path, shapes, template):
    pair = [dotted(tmp_path, name, points, **template) for name, points in zip("ab", shapes, strict=True)]
    drawn = facetide.average(pair, size=(480, 480), texture=0)[0].draw()
    goals = drawn.shape.points[DOTS]
    np.testing.assert_allclose(dots_in(drawn.photo.pixels, goals), goals, atol=0.6)


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_comes_back_unchanged(tmp_path, shapes, template):
    photo = dotted(tmp_path, "a", shapes[1], **template)
    facetide.mask(photo, save_points="tem", output=tmp_path / "masked.png")
    facetide.delineate(photo, tmp_path / "again.tem")
    assert len({(tmp_path / f"{name}.tem").read_text() for name in ("a", "masked", "again")}) == 1


def test_a_template_is_found_under_a_suffix_in_capitals(tmp_path, shapes):
    photo = dotted(tmp_path, "a", shapes[1])
    (tmp_path / "a.tem").rename(tmp_path / "a.TEM")
    np.testing.assert_allclose(facetide.mask(photo)[0].draw().shape.points, 2 * shapes[1])


def test_68_points_come_back_unchanged(folder):
    points = face_in(WOMAN).points[topology.IBUG, :2] + np.random.default_rng(0).uniform(-1, 1, (68, 2))
    write_points(folder / "woman.pts", points)
    (again,) = facetide.delineate(folder / "woman.png", folder / "again.pts")
    assert again.read_text() == (folder / "woman.pts").read_text()


def test_templates_are_not_mixed(tmp_path, shapes):
    photo = dotted(tmp_path, "a", shapes[0], **TEMPLATES["custom"])
    with pytest.raises(facetide.FacetideError, match=r"a\.tem: it has 160 points, and another .* 189"):
        facetide.average([WOMAN, photo])
    with pytest.raises(facetide.FacetideError, match="mirror each other"):
        facetide.symmetrise(photo)[0].draw()


def test_a_template_needs_no_face(tmp_path):
    for name, side in ("a", 40), ("b", 60):
        corners = 100 + np.array([[-side, -50], [side, -50], [side, 50], [-side, 50]])
        Image.fromarray(cv2.fillPoly(np.zeros((200, 200), np.uint8), [corners], 255)).save(tmp_path / f"{name}.png")
        write_points(tmp_path / f"{name}.tem", corners, lines=[[0, 1], [1, 2], [2, 3], [3, 0]])
    drawn = facetide.average(tmp_path, size=(400, 400))[0].draw()
    left, right = drawn.shape.points[:2, 0]
    row = drawn.photo.pixels[round(drawn.shape.points[:, 1].mean()), :, 0]
    assert (row > 127).sum() == pytest.approx(right - left, abs=3)
    assert ((row > 30) & (row < 225)).sum() <= 6


@pytest.mark.parametrize(
    ("mask", "shown"),
    [
        ("face", "cheek pupil brow nose lip"),
        ("oval", "cheek pupil brow nose lip hair ear neck"),
        ("ears, Neck", "ear neck"),
        ("left_eye,brows,nose,mouth", "pupil brow nose lip"),
        ("right_eye,teeth", ""),
        ("reverse,face", "hair ear neck flag"),
        ("2,3,4,5,6,7,8,9,2 : 126,129,132;132,157,184,183,145,126", "pupil neck"),
    ],
)
def test_webmorphs_masks(mask, shown, shapes):
    between = dict(cheek=[165], pupil=[0], brow=[73, 74, 83, 84], nose=[53, 59], lip=[101, 106, 106], hair=[139, 151])
    between |= dict(ear=[121, 122, 187], neck=[129, 183, 184])
    places = {name: shapes[0][near].mean(0) for name, near in between.items()} | {"flag": (5, 5)}
    alpha = np.array(facetide.mask(WOMAN, mask=mask, background="transparent")[0].to_pillow())[..., 3]
    assert {name for name, (x, y) in places.items() if alpha[round(y), round(x)] > 127} == set(shown.split())


def test_the_default_mask_leaves_out_hair_that_lies_inside_the_marked_hairline(folder, shapes):
    points = shapes[0].copy()
    points[marks.HAIRLINE] -= (0, 12)
    write_points(folder / "woman.tem", points)
    x, y = (shapes[0][139] - (0, 7)).round().astype(int)
    skin, face = (facetide.mask(folder / "woman.png", **mask)[0].to_array() for mask in ({}, {"mask": "face"}))
    np.testing.assert_array_equal([skin[y, x], face[y, x]], [(255, 255, 255), WOMAN[y, x]])


def test_an_average_holds_no_more_for_more_photos(tmp_path, shapes):
    def peak(count):
        tracemalloc.start()
        with one_opencv_thread():  # or the peak would depend on how the threads happen to overlap
            facetide.average([photo] * count, size=(480, 480))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    photo = dotted(tmp_path, "a", shapes[0])
    assert peak(12) - peak(3) < 480 * 480 * 3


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


def test_teeth_that_a_transform_uncovers_keep_their_colour(tmp_path, shapes):
    def mouth(name, colour, gap):
        points, pixels = shapes[0].copy(), WOMAN.copy()
        cv2.fillPoly(pixels, [np.rint(points[marks.LIPS]).astype(np.int32)], colour)
        level = points[marks.MOUTH, 1].mean()
        points[marks.MOUTH, 1] = level + gap * (points[marks.MOUTH, 1] - level)
        return dotted(tmp_path, name, points, pixels)

    pale, red, toothy = mouth("a", (140, 110, 100), 0.1), mouth("b", (180, 70, 80), 0.1), mouth("c", (210, 200, 185), 1)
    result = facetide.transform(pale, away_from=red, toward=toothy, from_age=40, sex="f")[0].to_array()
    x, y = np.rint(2 * shapes[0][marks.MOUTH].mean(0)).astype(int)
    np.testing.assert_allclose(result[y, x - 5 : x + 6].mean(0), (210, 200, 185), atol=8)


def test_advice_fits_the_verb(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        Image.fromarray(WOMAN).save(tmp_path / folder / "p.png")
    with pytest.raises(facetide.UsageError, match=r"two photos are called 'p'.*Add \{n\}"):
        facetide.align([tmp_path / "a", tmp_path / "b"], output=tmp_path / "{name}.png")
    with pytest.raises(facetide.NoFaceError, match=r"put its \.tem or \.pts file beside it"):
        facetide.average([WOMAN, np.zeros_like(WOMAN)])
    with pytest.raises(facetide.NoFaceError, match=r"Crop closer to it\.$"):
        facetide.age(WOMAN, 60, into=np.zeros_like(WOMAN))


def test_results_print_in_a_few_lines():
    results = facetide.align(WOMAN), facetide.age(WOMAN, 60), facetide.fit(WOMAN)
    assert max(len(repr(result)) for result in results) < 2000
