from itertools import pairwise

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage.data import astronaut

import facetide
from facetide.landmarks.search import find_faces

WOMAN, KNOWN = np.ascontiguousarray(astronaut()[:320, 64:384]), {"from_age": 38, "sex": "female"}
FACE, HAIR = np.s_[75:165, 125:195], np.s_[25:55, 135:190]


def aged(photo=WOMAN, to=75, **options):
    return facetide.age(photo, to, **KNOWN | options)[0].to_array()


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


@pytest.fixture(scope="module")
def old():
    return aged()


def test_no_change_of_age_returns_the_input():
    assert (aged(to=38) == WOMAN).all()


def test_the_face_changes_and_keeps_its_place_and_tone(old):
    assert difference(old[FACE], WOMAN[FACE]) > 3
    assert old[FACE].mean((0, 1)) == pytest.approx(WOMAN[FACE].mean((0, 1)), rel=0.08)
    before, after = (find_faces(pixels)[0] for pixels in (WOMAN, old))
    assert after.irises[:, :2] == pytest.approx(before.irises[:, :2], abs=0.05 * before.size)


def test_the_estimate_follows_the_target(old):
    young, now, later = (facetide.estimate(pixels).age for pixels in (aged(to=10), WOMAN, old))
    assert young + 3 < now < later - 5


@pytest.mark.parametrize("to", [5, 85])
def test_pixels_far_from_the_head_are_untouched(to):
    far = np.ones((512, 512), bool)
    far[:340, 40:410] = False
    assert (aged(astronaut(), to)[far] == astronaut()[far]).all()


def test_grey_stays_grey_in_its_own_mode_or_in_rgb():
    grey = Image.fromarray(WOMAN).convert("L")
    result = facetide.age(grey, 75, **KNOWN)[0].to_pillow()
    assert result.mode == "L"
    assert difference(np.array(result)[FACE], np.array(grey)[FACE]) > 3
    assert np.ptp(aged(grey.convert("RGB")), axis=2).max() == 0


def test_sepia_gains_no_other_hue():
    sepia = np.array(ImageOps.colorize(Image.fromarray(WOMAN).convert("L"), (30, 15, 0), (255, 240, 205)))

    def off_the_line(pixels):
        red, green, blue = pixels.astype(float).T
        return np.abs((green - 15) / 225 - ((red - 30) / 225 + blue / 205) / 2) * 255

    assert np.quantile(off_the_line(aged(sepia)), 0.999) < 4


def test_arrays_pillow_images_and_numpy_numbers_give_the_same_result(old):
    untouched = WOMAN.copy()
    assert (aged(Image.fromarray(WOMAN), np.float32(75), from_age=np.int64(38), seed=np.uint8(0)) == old).all()
    assert (aged(np.asfortranarray(WOMAN)) == old).all()
    assert np.array_equal(WOMAN, untouched)


def test_a_sweep_has_no_jump():
    frames = [picture.to_array()[:220, 70:250] for picture in facetide.age(WOMAN, "3..85", **KNOWN)]
    steps = [difference(*pair) for pair in pairwise(frames)]
    assert max(steps) < 4 * np.median(steps)


def test_a_small_step_in_age_is_a_small_change_when_the_age_is_estimated_too():
    looks = facetide.estimate(WOMAN).age
    near, far = (aged(to=looks + years, from_age=None)[FACE] for years in (0.1, 20))
    assert difference(near, WOMAN[FACE]) < 0.1 * difference(far, WOMAN[FACE])


def test_hair_turns_grey_unless_it_is_kept(old):
    def saturation(pixels):
        return cv2.cvtColor(pixels[HAIR], cv2.COLOR_RGB2HSV)[..., 1].mean()

    assert saturation(old) < 0.75 * saturation(WOMAN)
    assert saturation(aged(hair="keep")) == pytest.approx(saturation(WOMAN), rel=0.1)


def test_a_seed_gives_a_variant_of_the_same_face(old):
    assert 0 < difference(aged(seed=1)[FACE], old[FACE]) < difference(WOMAN[FACE], old[FACE])


def test_a_relative_counts_by_the_amount_and_in_the_region_asked_for(model):
    def likeness(**options):
        return aged(to=38, relative=(model.portrait, 7), **options)

    assert (likeness(relative_amount=0) == WOMAN).all()
    assert 0 < difference(likeness(), WOMAN) < difference(likeness(relative_amount=1), WOMAN)
    jaw, eyes, chin = (
        likeness(relative_amount=1, relative_region="jaw"),
        np.s_[85:110, 130:190],
        np.s_[155:185, 130:190],
    )
    assert difference(jaw[eyes], WOMAN[eyes]) < 0.3 * difference(jaw[chin], WOMAN[chin])


def test_the_same_photo_again_adds_little(old):
    assert difference(aged(also=(WOMAN, 38))[FACE], old[FACE]) < 0.6 * difference(WOMAN[FACE], old[FACE])


def test_tuples_stand_for_lists(model):
    hosts = facetide.age(WOMAN, (20, 30), into=(model.portrait, WOMAN), **KNOWN)
    assert [(picture.host, picture.age) for picture in hosts] == [(1, 20), (1, 30), (2, 20), (2, 30)]
    assert facetide.age(WOMAN, 20, relative=(WOMAN, model.portrait), relative_region=("eyes", "jaw"), **KNOWN)


def test_a_host_gets_the_face_and_keeps_its_light_and_surroundings(model):
    result = aged(model.portrait, 30, from_age=7, into=astronaut())
    face = np.s_[75:165, 189:259]
    assert difference(result[face], astronaut()[face]) > 5
    assert result[face].mean((0, 1)) == pytest.approx(astronaut()[face].mean((0, 1)), rel=0.1)
    assert (result[340:] == astronaut()[340:]).all()


def test_a_turned_head_looks_to_the_side_asked_for():
    def yaw(degrees):
        across, _, depth = np.subtract(*find_faces(aged(to=40, turn=degrees))[0].points[[454, 234]])
        return np.degrees(np.arctan2(depth, across))

    assert yaw(25) - yaw(-25) == pytest.approx(50, abs=15)


@pytest.mark.parametrize(("face", "changed"), [(1, [True, False]), (2, [False, True]), ("all", [True, True])])
def test_only_the_chosen_faces_change(face, changed):
    pair = np.hstack([WOMAN, WOMAN])
    assert [bool((half[FACE] != WOMAN[FACE]).any()) for half in np.hsplit(aged(pair, face=face), 2)] == changed


@pytest.mark.parametrize(
    "photo",
    [WOMAN[70:170, 118:202], WOMAN[:, 130:], WOMAN[:160], np.rot90(WOMAN), cv2.resize(WOMAN, (160, 160))],
    ids=["tight", "cheek cut", "chin cut", "sideways", "small"],
)
def test_awkward_framing_still_ages(photo):
    for picture in facetide.age(photo, (4, 85), **KNOWN):
        assert picture.to_array().shape == photo.shape
        assert 0 < difference(picture.to_array(), photo) < 35


def test_one_age_can_be_saved_as_a_gif(tmp_path):
    facetide.age(WOMAN, 60, **KNOWN, output=tmp_path / "one.gif")
    assert Image.open(tmp_path / "one.gif").n_frames == 1


def test_the_file_behind_a_pillow_image_is_not_written_over(folder):
    with Image.open(folder / "woman.png") as image, pytest.raises(facetide.UsageError, match="this is an input"):
        facetide.age(image, 60, **KNOWN, output=folder / "woman.png")


def test_a_large_face_changes_as_a_small_one_does(old):
    large = aged(cv2.resize(WOMAN, None, fx=11, fy=11, interpolation=cv2.INTER_CUBIC))
    small = cv2.resize(large, WOMAN.shape[1::-1], interpolation=cv2.INTER_AREA)
    for part in (FACE, HAIR):
        assert difference(small[part], old[part]) < 0.5 * difference(WOMAN[part], old[part])
