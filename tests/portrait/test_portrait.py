import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab
from skimage.data import astronaut

import facetide
from facetide.errors import UsageError
from facetide.landmarks import marks
from facetide.pipeline.observation import find
from facetide.portrait.palette import EYE_COLOURS, HAIR_COLOURS, SKIN_COLOURS

WOMAN = cv2.resize(astronaut()[:280, 100:350], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
HER = {"from_age": 39, "sex": "female"}
GIRL = {"from_age": 7, "sex": "female"}


def drawn(photo, age, **options):
    return facetide.age(photo, age, portrait=True, **options)[0].to_array()


@pytest.fixture(scope="module")
def seen(model):
    return lambda picture: find(model, picture)[0]


@pytest.fixture(scope="module")
def grown(model):
    return drawn(model.portrait, 25, **GIRL)


@pytest.fixture(scope="module")
def hers():
    return drawn(WOMAN, 39, hairstyle="tied", **HER)


def lab(picture, place, radius=4):
    x, y = np.rint(place).astype(int)
    return rgb2lab(picture[y - radius : y + radius, x - radius : x + radius]).mean((0, 1))


def colours(picture, face):
    points, (x, y, radius) = face.refined.marks.points, face.landmarks.irises[0]
    return {"skin": lab(picture, points[165], 8), "eyes": lab(picture, (x + 0.6 * radius, y + 0.2 * radius), 2)}


def unlike(first, second):
    """Millimetres between two faces' features."""
    return np.abs(first.frontal.shape - second.frontal.shape)[marks.FEATURES + marks.JAW].mean()


def test_a_child_is_drawn_as_a_sharp_adult_who_faces_the_camera(grown, seen):
    face = seen(grown)
    assert grown.shape[0] >= 1024
    assert 18 < face.estimate.age < 34
    assert face.estimate.male < 0.3
    assert np.abs(face.frontal.turn).max() < 0.12


@pytest.mark.parametrize(("age", "low", "high"), [(4, 1, 10), (13, 8, 22), (78, 55, 95)])
def test_it_looks_its_age(age, low, high, model, seen):
    assert low < seen(drawn(model.portrait, age, **GIRL)).estimate.age < high


def test_it_has_the_persons_own_shape_and_leaves_their_smile_behind(hers, grown, seen):
    original, portrait = seen(WOMAN), seen(hers)
    upper = marks.BROWS + marks.LIDS + marks.NOSE_BASE
    own, other = (np.abs(face.frontal.shape - original.frontal.shape)[upper].mean() for face in (portrait, seen(grown)))
    assert own < 0.8 * other
    assert original.frontal.gape > 0.4 > 0.1 > portrait.frontal.gape


def test_a_smile_shows_teeth(model, seen):
    picture = drawn(model.portrait, 25, smile=True, **GIRL)
    points = seen(picture).refined.marks.points
    lightness, red, _ = lab(picture, points[[96, 101]].mean(0) + np.array([10, -2]), 3)
    assert np.linalg.norm(points[101] - points[96]) > 12
    assert (lightness > 60, red < 9) == (True, True)


def test_a_cast_blur_and_a_scratch_stay_behind(hers, seen):
    spoilt = (cv2.GaussianBlur(WOMAN, (0, 0), 1.6) * np.array([0.95, 0.75, 0.55]) + 12).astype(np.uint8)
    cheek = seen(WOMAN).refined.marks.points[165].astype(int)
    cv2.line(spoilt, (cheek - 14).tolist(), (cheek + 14).tolist(), (255, 240, 210), 1, cv2.LINE_AA)
    picture = drawn(spoilt, 39, hairstyle="tied", **HER)
    face = seen(picture)
    assert np.linalg.norm(colours(picture, face)["skin"] - colours(hers, seen(hers))["skin"]) < 7
    assert unlike(face, seen(hers)) < 0.9
    x, y = face.refined.marks.points[165].astype(int)
    patch = picture[y - 30 : y + 30, x - 20 : x + 40, 1].astype(np.float32)
    assert np.abs(cv2.GaussianBlur(patch, (0, 0), 1.5) - cv2.GaussianBlur(patch, (0, 0), 5)).max() < 7


def test_a_grey_photo_gives_a_grey_portrait_until_colours_are_given(model, seen):
    grey = Image.fromarray(model.portrait).convert("L")
    assert np.ptp(drawn(grey, 25, **GIRL), axis=2).max() == 0
    picture = drawn(grey, 25, skin_colour="brown", eye_colour="Green", hair_colour="#a05028", hairstyle="long", **GIRL)
    face = seen(picture)
    found = colours(picture, face)
    assert np.linalg.norm(found["skin"] - rgb2lab(np.uint8([SKIN_COLOURS["brown"]]))[0]) < 9
    assert found["eyes"][1] < -3
    assert lab(picture, face.refined.marks.points[137] - (20, 45), 10)[1] > 12


def test_no_eye_is_green_unless_it_is_asked_for(model, seen):
    for cast in (0.8, 1, 0.75), (0.75, 0.95, 1), (1, 0.8, 0.6):
        picture = drawn((model.portrait * np.array(cast)).astype(np.uint8), 25, **GIRL)
        assert colours(picture, seen(picture))["eyes"][1] > -3


def test_a_colour_must_be_one_that_is_known(model):
    with pytest.raises(UsageError, match="hazel"):
        drawn(model.portrait, 25, eye_colour="violet")
    assert {"grey", "blue"} <= EYE_COLOURS.keys() and "blond" in HAIR_COLOURS


def test_several_hairstyles_give_a_sheet_or_a_file_each(model, tmp_path):
    result = facetide.age(model.portrait, 25, portrait=True, hairstyle=["bob", "coiled,short"], **GIRL)
    assert [file.name for file in result.save(tmp_path / "{host}.jpg")] == ["1.jpg", "2.jpg", "3.jpg"]
    bob, coiled, short = (picture.to_array()[:400].astype(int) for picture in result)
    assert min(np.abs(bob - coiled).mean(), np.abs(bob - short).mean()) > 5


def test_a_relative_lends_their_features(model, seen):
    hers, grown = drawn(WOMAN, 25, hairstyle="tied", **HER), drawn(model.portrait, 25, hairstyle="tied", **GIRL)
    like = drawn(model.portrait, 25, hairstyle="tied", relative=(WOMAN, 39), relative_amount=0.6, **GIRL)
    assert unlike(seen(like), seen(hers)) < 0.75 * unlike(seen(grown), seen(hers))


def test_a_second_photo_makes_up_for_a_poor_one(hers, seen):
    poor = cv2.GaussianBlur(WOMAN, (0, 0), 2)
    cv2.circle(poor, seen(WOMAN).refined.marks.points[127].astype(int).tolist(), 45, (40, 60, 160), -1)
    alone, pooled = (seen(drawn(poor, 39, hairstyle="tied", also=also, **HER)) for also in (None, (WOMAN, 39)))
    assert unlike(pooled, seen(hers)) < 0.8 * unlike(alone, seen(hers))


@pytest.mark.parametrize("view", [{"portrait": True}, {"into": WOMAN}])
def test_a_protected_mole_is_kept_on_its_own_side(view, model, seen):
    photo, mask = model.portrait.copy(), np.zeros(model.portrait.shape[:2], np.uint8)
    place = seen(photo).refined.marks.points[166].astype(int).tolist()
    cv2.circle(photo, place, 3, (90, 55, 40), -1, cv2.LINE_AA)
    cv2.circle(mask, place, 7, 255, -1)
    picture = facetide.age(photo, 25, protect=mask, **view, **GIRL)[0].to_array()
    face = seen(picture)
    reach = round(face.landmarks.size / 30)
    spots = (picture[..., 1] / (cv2.medianBlur(picture[..., 1], 2 * reach + 11) + 1.0)).astype(np.float32)
    own, other = (
        spots[y - reach : y + reach, x - reach : x + reach].min()
        for x, y in face.refined.marks.points[[166, 169]].astype(int)
    )
    assert own < 0.7 < 0.85 < other


def test_a_sweep_of_ages_has_no_jump(model):
    sweep = facetide.age(model.portrait, range(3, 86, 2), portrait=True, from_age=7, sex="male")
    small = np.array(
        [cv2.resize(picture.to_array(), (56, 70), interpolation=cv2.INTER_AREA) for picture in sweep], float
    )
    steps = np.abs(np.diff(small, axis=0)).mean((1, 2, 3))
    assert (steps[1:-1] < 1.7 * np.maximum(steps[:-2], steps[2:]) + 0.2).all()
    assert steps.max() < 0.3 * np.abs(small[0] - small[-1]).mean()


def test_in_a_host_the_skin_and_eyes_are_the_subjects_and_the_smile_is_the_hosts(model, seen):
    host = seen(WOMAN)
    picture = facetide.age(model.portrait, 35, into=WOMAN, skin_colour="brown", eye_colour="dark-brown", **GIRL)[
        0
    ].to_array()
    face = seen(picture)
    before, after = colours(WOMAN, host), colours(picture, face)
    neck = host.refined.marks.points[[183, 184, 129, 129]].mean(0)
    assert after["skin"][0] < before["skin"][0] - 15
    assert lab(picture, neck)[0] < lab(WOMAN, neck)[0] - 8
    assert after["eyes"][0] < 30
    assert face.frontal.gape > 0.6 * host.frontal.gape
    assert (picture[:, :40] == WOMAN[:, :40]).mean() > 0.9


def test_a_hosts_mole_goes_and_their_hair_greys(model, grown, seen):
    host, points = grown.copy(), seen(grown).refined.marks.points
    cv2.circle(host, points[165].astype(int).tolist(), 5, (90, 55, 40), -1, cv2.LINE_AA)
    young, old = (picture.to_array() for picture in facetide.age(model.portrait, [25, 75], into=host, **GIRL))
    x, y = points[165].astype(int)
    assert young[y - 20 : y + 20, x - 20 : x + 20, 1].min() > 100
    hair = points[137] - (20, 45)
    assert lab(old, hair, 10)[0] > lab(young, hair, 10)[0] + 12


def test_a_folder_gives_the_hosts_that_suit_best(model, tmp_path):
    folder = tmp_path / "hosts"
    folder.mkdir()
    people = {"a": ("male", 25), "b": ("female", 25), "c": ("female", 80), "d": ("male", 70), "e": ("female", 30)}
    for name, (sex, age) in people.items():
        Image.fromarray(drawn(model.portrait, age, from_age=7, sex=sex)).reduce(2).save(folder / f"{name}.jpg")
    Image.new("RGB", (90, 90)).save(folder / "wall.png")
    result = facetide.age(model.portrait, 25, into=folder, **GIRL)
    skipped, chosen = (note.text for note in result.notes[-2:])
    assert len(result) == 3
    assert "wall.png" in skipped
    assert {"b.jpg", "e.jpg"} == {name[-5:] for name in chosen.split(", ")[:2]}
    with pytest.raises(UsageError, match="input"):
        result.save(folder / "d.jpg")


def test_a_poster_shows_a_grown_child_as_a_portrait(model, grown):
    def shown(age, **options):
        return facetide.age(model.portrait, age, **GIRL, **options).poster_pictures[0].to_array()

    assert (shown(25) == grown).all()
    assert shown(11).shape == shown(25, own_photo=True).shape == model.portrait.shape


def test_the_command_draws_what_the_library_does(command, folder, grown):
    command("age", "girl.png", "--from", 7, "--sex", "f", "--to", 25, "--portrait", "-o", "new.png", cwd=folder)
    assert (np.asarray(Image.open(folder / "new.png")) == grown).all()


def test_it_says_which_colours_it_read_and_which_it_could_not(model):
    def told(photo, **options):
        return " ".join(note.text for note in facetide.age(photo, 25, portrait=True, **GIRL, **options).notes)

    assert "skin" in told(model.portrait, eye_colour="blue") and "eyes" not in told(model.portrait, eye_colour="blue")
    assert "skin, hair, which stay grey" in told(Image.fromarray(model.portrait).convert("L"), eye_colour="blue")


@pytest.mark.parametrize(
    ("option", "mark", "shift", "lighter"),
    [({"facial_hair": "beard"}, 175, (0, 0), False), ({"hair_loss": 1}, 139, (0, -45), True)],
)
def test_a_man_wears_the_beard_and_the_baldness_that_are_asked_for(option, mark, shift, lighter, model, seen):
    him = {"from_age": 7, "sex": "male", "hairstyle": "short", "hair_colour": "black"}
    plain, changed = drawn(model.portrait, 25, **him), drawn(model.portrait, 25, **him, **option)
    place = seen(plain).refined.marks.points[mark] + shift
    assert (lab(changed, place, 10) - lab(plain, place, 10))[0] * (1 if lighter else -1) > 15


@pytest.mark.parametrize(("sex", "age"), [("male", 40), ("female", 40), ("male", 12)])
def test_one_option_gives_the_likely_variants(sex, age, model):
    result = facetide.age(model.portrait, age, from_age=7, sex=sex, variants=True)
    first, *others = (picture.to_array().astype(int) for picture in result)
    assert len(result) == result.request.settings.pictures_per_age == 6
    assert (first == drawn(model.portrait, age, from_age=7, sex=sex)).all()
    assert all((np.abs(other - first).max(2) > 25).mean() > 0.003 for other in others)


def test_without_the_change_of_shape_a_child_keeps_their_proportions(model, seen):
    child, kept, grown = (
        seen(drawn(model.portrait, age, hairstyle="tied", shape=amount, **GIRL))
        for age, amount in ((7, 1), (25, 0), (25, 1))
    )
    assert unlike(kept, child) < 0.6 * unlike(grown, child)


def shaded(photo, places, radius, gain):
    mask = np.zeros(photo.shape[:2], np.float32)
    for place in places:
        cv2.circle(mask, np.rint(place).astype(int).tolist(), radius, 1, -1)
    return (photo * (1 - (1 - gain) * cv2.GaussianBlur(mask, (0, 0), radius / 3))[..., None]).astype(np.uint8)


def test_heavy_brows_last_and_a_hard_shadow_does_not(hers, seen):
    points, drawn_points = seen(WOMAN).refined.marks.points, seen(hers).refined.marks.points
    brows = [[72, 83], [73, 83], [74, 84], [75, 84], [78, 85], [79, 85], [80, 86], [81, 86]]
    heavy = drawn(shaded(WOMAN, points[brows].mean(1), 6, 0.6), 39, hairstyle="tied", **HER)
    brow = drawn_points[[73, 74, 83, 84]].mean(0)
    assert lab(heavy, brow, 6)[0] < lab(hers, brow, 6)[0] - 4
    sunlit = WOMAN.copy()
    sunlit[:, : int(points[62, 0])] //= 2
    picture = drawn(sunlit, 39, hairstyle="tied", skin_colour="light", **HER)
    even = drawn(WOMAN, 39, hairstyle="tied", skin_colour="light", **HER)
    assert (
        max(abs(lab(picture, place, 10) - lab(even, place, 10))[0] for place in drawn_points[[158, 161, 165, 168]]) < 4
    )


def test_a_hosts_make_up_does_not_pass_to_the_subject(model, grown, seen):
    lids = seen(grown).refined.marks.points[[36, 41]] - (0, 4)
    made_up = shaded(grown, lids, 14, 0.6)
    plain, painted = (facetide.age(model.portrait, 25, into=host, **GIRL)[0].to_array() for host in (grown, made_up))
    before, after = (
        lab(one, lids[0])[0] - lab(other, lids[0])[0] for one, other in ((grown, made_up), (plain, painted))
    )
    assert abs(after) < 0.3 * before


@pytest.mark.parametrize("iris", [(60, 40, 30), (100, 90, 65), (95, 95, 80), (105, 110, 105), (90, 110, 140)])
def test_no_iris_is_read_as_green(iris, grown, seen):
    photo = grown.copy()
    for x, y, radius in seen(grown).landmarks.irises:
        cv2.circle(photo, (round(x), round(y)), round(0.65 * radius), iris, round(0.5 * radius))
    (note,) = facetide.age(photo, 30, portrait=True, from_age=25, sex="female").notes
    assert "eyes" in note.text and "green" not in note.text


def test_grey_hair_is_not_taken_for_blond_nor_a_dark_eye_for_blue(model):
    him = {"from_age": 7, "sex": "male", "hairstyle": "short", "eye_colour": "dark-brown"}
    photo = drawn(model.portrait, 45, hair_colour="white", skin_colour="#c88c78", **him)
    (note,) = facetide.age(photo, 25, portrait=True, from_age=45, sex="male").notes
    assert "brown eyes" in note.text and "brown hair" in note.text and "light-brown" not in note.text
