from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.geometry.box import Box
from facetide.landmarks import marks, topology
from facetide.landmarks.refinement import refine
from facetide.landmarks.search import find_faces
from facetide.model.colour import luma
from facetide.rendering.hair import UsualHair, hair_difference, prepare_hair
from facetide.segmentation.mattes import segment

HAIR, CHEEK, WALL = np.s_[35:55, 195:250], np.s_[118:135, 195:210], np.s_[20:150, 320:350]


def warmth(pixels):
    return (pixels[..., 0] - pixels[..., 2]).mean()


def recoloured(photo, hair, from_age, to_age):
    return photo + hair_difference(hair, from_age, to_age, photo.shape)


def grey_hair(photo, mattes, landmarks, from_age, to_age, seed):
    return recoloured(photo, prepare_hair(photo, mattes, landmarks, seed), from_age, to_age)


@pytest.fixture(scope="module")
def head():
    photo = astronaut()
    face = max(find_faces(photo), key=lambda found: found.size)
    return photo.astype(np.float32), segment(photo, face), face


@pytest.mark.parametrize("ages", [(60, 60), (5, 28), (28, 5)])
def test_equal_or_young_ages_change_nothing(head, ages):
    assert np.array_equal(grey_hair(*head, *ages, seed=0), head[0])


def test_hair_greys_and_nothing_else_does(head):
    photo, old = head[0], grey_hair(*head, 30, 80, seed=0)
    assert old.dtype == np.float32
    assert warmth(old[HAIR]) < 0.65 * warmth(photo[HAIR])
    assert old[HAIR].mean() > photo[HAIR].mean()
    assert abs(old - photo)[CHEEK].max() < 1
    assert abs(old - photo)[WALL].max() < 1


def test_greying_grows_with_age_without_a_jump(head):
    hair = prepare_hair(*head, seed=0)
    changes = np.array([abs(recoloured(head[0], hair, 20, age) - head[0])[HAIR].mean() for age in range(20, 91)])
    assert changes[35 - 20] < 0.03 * changes[-1]
    assert 0 <= np.diff(changes).min() <= np.diff(changes).max() < 0.06 * changes[-1]


def test_the_seed_decides_the_strands(head):
    first, again, other = (grey_hair(*head, 30, 60, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_crop_matches_the_whole_photo(head):
    photo, mattes, face = head
    part = grey_hair(photo[:300, :400], mattes, face, 30, 80, seed=0)
    assert abs(part - grey_hair(*head, 30, 80, seed=0)[:300, :400]).max() < 0.01


def test_a_crop_away_from_the_head_is_left_alone(head):
    photo, mattes, face = head
    assert np.array_equal(grey_hair(photo[:, :60], mattes, face, 30, 80, seed=0), photo[:, :60])


@pytest.mark.parametrize("ages", [(30, 80), (80, 30)])
@pytest.mark.parametrize("toning", [(1, 1, 1), (1, 0.85, 0.65)])
def test_grey_and_sepia_photos_stay_so(head, toning, ages):
    print_ = np.rint(cv2.cvtColor(astronaut(), cv2.COLOR_RGB2GRAY)[..., None] * np.array(toning)).astype(np.uint8)
    result = grey_hair(print_.astype(np.float32), *head[1:], *ages, seed=0)
    assert abs(result - print_).max() > 10
    assert abs(result - result[..., :1] * toning).max() < 2


def test_grey_hair_gets_pigment_back_and_fair_hair_is_kept(head):
    photo, mattes, face = head
    for age, woman in (70, True), (45, False):
        assert abs(recoloured(photo, prepare_hair(*head, 0, beardless=woman), age, 25) - photo)[HAIR].mean() < 2
    old = grey_hair(*head, 30, 90, seed=0)
    young = grey_hair(old, mattes, face, 90, 25, seed=0)
    assert young[HAIR].mean() < 0.85 * old[HAIR].mean()


def test_doubted_hair_greys_less_and_evenly(head):
    photo, mattes, face = head
    full, half, none = (
        (grey_hair(photo, replace(mattes, trust=trust), face, 30, 80, seed=0) - photo)[HAIR]
        for trust in (1.0, 0.5, 0.0)
    )
    assert abs(none).max() < 1
    assert abs(half - full / 2).mean() < 0.05 * abs(full).mean()


def test_eyes_are_kept_even_if_the_matte_covers_them(head):
    photo, mattes, face = head
    old = grey_hair(photo, replace(mattes, hair=np.maximum(mattes.hair, mattes.skin)), face, 30, 80, seed=0)
    for eye in topology.RIGHT_EYE, topology.LEFT_EYE:
        x, y = np.rint(face.points[eye, :2].mean(0)).astype(int)
        assert abs(old - photo)[y, x].max() < 3


def bearded(head, levels, length=10):
    """The head with a beard of these grey levels from the lip down, and with its matte. Also the beard's middle."""
    photo, mattes, face = head
    x, y = face.points[199, :2].round().astype(int)
    beard = cv2.rectangle(np.zeros(photo.shape[:2], np.float32), (x - 20, y - 8), (x + 20, y + length), 1, -1)
    hairs = np.random.default_rng(0).uniform(*levels, (*beard.shape, 1))
    matte = cv2.warpAffine(beard, mattes.window.matrix, mattes.hair.shape, flags=cv2.WARP_INVERSE_MAP)
    mattes = replace(mattes, beard=matte, skin=np.maximum(mattes.skin, matte))
    photo = np.where(beard[..., None] > 0, hairs, photo).astype(np.float32)
    return (photo, mattes, face), np.s_[y - 3 : y + 4, x - 8 : x + 9]


@pytest.mark.parametrize("in_colour", [True, False])
def test_a_beard_greys_and_a_shadow_in_its_place_does_not(head, in_colour):
    (photo, mattes, face), chin = bearded(head, (20, 70))
    photo = photo if in_colour else photo.mean(2, keepdims=True).repeat(3, 2)
    beard, shadow = (
        (grey_hair(photo, replace(mattes, beard=share * mattes.beard), face, 30, 75, seed=0) - photo)[chin].mean()
        for share in (1, 0)
    )
    assert beard > 25 > 1 > abs(shadow)


def test_a_long_beard_greys_to_its_end(head):
    long, (rows, columns) = bearded(head, (20, 70), length=50)
    lighter = grey_hair(*long, 30, 75, seed=0) - long[0]
    assert lighter[rows.start + 42 : rows.stop + 42, columns].mean() > 0.4 * lighter[rows, columns].mean() > 10


def luma_of(pixels):
    return float(luma(np.ascontiguousarray(pixels, np.float32)).mean())


def with_hair(head, colour):
    """The photo with its hair in one colour, and with its own shading."""
    photo, mattes, _ = head
    cover, light = Box.whole(photo).view(mattes.hair, mattes.window)[..., None], luma(photo)[..., None]
    return (photo + cover * (np.multiply(colour, (light / luma_of(photo[HAIR])) ** 0.3) - photo)).astype(np.float32)


def test_hair_that_the_photos_edge_cuts_turns_grey_up_to_that_edge(head):
    photo, (_, mattes, face) = with_hair(head, (30, 25, 22))[40:], head
    face = replace(face, points=face.points - np.float32([0, 40, 0]))
    window = replace(mattes.window, centre=mattes.window.centre - (0, 40))
    seen = window.on_photo(photo.shape)
    mattes = replace(mattes, window=window, hair=mattes.hair * seen, person=mattes.person * seen)
    lighter = grey_hair(photo, mattes, face, 30, 80, seed=0) - photo
    assert lighter[:3, 205:245].mean() > 0.8 * lighter[10:20, 205:245].mean() > 40


def test_grey_hair_takes_the_warmth_of_the_light(head):
    photo = with_hair(head, (30, 25, 22))
    white, warm = (
        grey_hair(photo * np.float32(lamp), *head[1:], 30, 85, seed=0)[HAIR] for lamp in ((1, 1, 1), (1, 0.85, 0.65))
    )
    assert warmth(warm) / warm.mean() > warmth(white) / white.mean() + 0.15
    assert warm[..., 0].mean() > warm[..., 1].mean() + 8  # or it would look olive


@pytest.mark.parametrize(("lamp", "least_red"), [((1, 0.75, 0.95), 15), ((1.5, 1.2, 0.6), 4), ((0.7, 0.42, 0.12), 4)])
def test_grey_hair_takes_a_pink_cast_and_never_turns_green(head, lamp, least_red):
    photo = (with_hair(head, (30, 25, 22)) * np.float32(lamp)).clip(0, 255)
    red, green, _ = grey_hair(photo, *head[1:], 30, 85, seed=0)[HAIR].mean((0, 1))
    assert red - green > least_red


def test_a_dark_wisp_on_the_forehead_fades_and_a_mole_beside_it_stays(head):
    photo, mattes, face = head
    skin, photo = photo[CHEEK].mean((0, 1)), with_hair(head, (30, 25, 22))
    photo[78:92, 215:235] = skin
    photo[74:88, 220:222] = photo[85:87, 229:231] = 0.3 * skin
    bare = cv2.warpAffine(
        cv2.rectangle(np.zeros(photo.shape[:2], np.float32), (215, 78), (234, 91), 1, -1),
        mattes.window.matrix,
        mattes.hair.shape,
        flags=cv2.WARP_INVERSE_MAP,
    )
    mattes = replace(mattes, hair=mattes.hair * (1 - bare), skin=np.maximum(mattes.skin, bare))
    lighter = grey_hair(photo, mattes, face, 30, 80, seed=0) - photo
    assert lighter[82:85, 220:222].mean() > 30 > 15 > lighter[85:87, 229:231].mean()


def test_an_ear_that_the_matte_takes_for_hair_keeps_its_colour(head):
    photo, mattes, face = head
    marked = refine(astronaut(), face, mattes)
    x, y = np.rint(marked.marks.points[marks.LEFT_EAR].mean(0)).astype(int)
    photo, ear = with_hair(head, (30, 28, 26)), np.s_[y - 3 : y + 4, x - 2 : x + 3]
    photo[y - 7 : y + 8, x - 5 : x + 6] = head[0][CHEEK].mean((0, 1))
    middle = np.rint(mattes.window.from_photo(np.array([x, y]))).astype(int)
    over = cv2.circle(np.zeros_like(mattes.hair), middle, 14, 1, -1)
    mattes = replace(mattes, hair=np.maximum(mattes.hair, over), skin=mattes.skin * (1 - over))
    known, unknown = (warmth(grey_hair(photo, mattes, one, 30, 80, seed=0)[ear]) for one in (marked, face))
    assert known > 0.85 * warmth(photo[ear]) > unknown


def test_white_hair_turns_dark_brown_and_not_ginger_up_to_the_hairline(head):
    photo = with_hair(head, (205, 200, 192))
    young, skin = grey_hair(photo, *head[1:], 75, 25, seed=0), photo[CHEEK]
    assert luma_of(young[HAIR]) < 0.55 * luma_of(skin)
    assert 0 < warmth(young[HAIR]) < 0.5 * warmth(skin)
    assert luma_of(young[70:74, 215:235]) < 0.7 * luma_of(photo[70:74, 215:235])


@pytest.mark.parametrize(("age", "darkens"), [(25, True), (8, False)])
def test_a_white_beard_darkens_hair_by_hair_unless_it_is_to_be_shaved(head, age, darkens):
    (photo, mattes, face), chin = bearded(head, (170, 230))
    young = grey_hair(photo, mattes, face, 75, age, seed=0)[chin]
    assert young.mean() < 0.7 * photo[chin].mean() if darkens else abs(young - photo[chin]).max() < 1
    assert young[..., 1].std() > 8


def test_red_hair_fades_to_sand_where_brown_hair_turns_grey(head):
    red, brown = (
        grey_hair(with_hair(head, hue), *head[1:], 30, 85, seed=0)[HAIR] for hue in ((190, 85, 30), (70, 55, 45))
    )
    assert warmth(brown) + 25 < warmth(red) < 0.75 * (190 - 30)


def test_an_old_mans_hair_that_is_still_fair_does_not_turn_black(head):
    fair, white = (grey_hair(with_hair(head, hue), *head[1:], 70, 25, seed=0) for hue in ((150, 115, 75), (120,) * 3))
    assert luma_of(fair[HAIR]) > 1.15 * luma_of(white[HAIR])


def test_hair_loss_bares_the_top_of_the_head_and_leaves_the_sides(head):
    photo = astronaut()
    receded, bald = (
        facetide.transform(photo, hair_loss=loss, from_age=25, sex="male")[0].to_array() for loss in (0.3, 1)
    )
    crown, side, skin = np.s_[52:60, 218:236], np.s_[100:110, 168:174], photo[CHEEK].mean((0, 1))
    assert receded[crown][..., 2].mean() < 0.7 * skin[2] > bald[side][..., 2].mean()
    assert abs(bald[crown].mean((0, 1)) / skin - 1).max() < 0.25


@pytest.mark.parametrize(("colour", "ages"), [((30, 25, 22), (30, 75)), ((205, 200, 192), (75, 25))])
def test_new_strands_are_no_sharper_than_a_soft_photo(head, colour, ages):
    photo = cv2.GaussianBlur(with_hair(head, colour), (0, 0), 2)
    told, untold = (
        abs(cv2.Laplacian(recoloured(photo, prepare_hair(photo, *head[1:], 0, softness), *ages), -1))[HAIR].mean()
        for softness in (2, 0)
    )
    own = abs(cv2.Laplacian(photo, -1))[75:130, 195:255].mean()  # round the eyes
    assert told < own < untold


def with_strip(head, hair, strip, width):
    """The head with a strip of a colour before its left ear, which the matte takes for skin. Also its middle."""
    (_, mattes, face), photo = head, with_hair(head, hair)
    x, y = face.points[447, :2].round().astype(int)
    photo[y - 12 : y + 22, x - 14 : x + 16] = head[0][CHEEK].mean((0, 1))
    photo[y - 22 : y + 12, x - 2 : x - 2 + width] = strip
    bare = cv2.rectangle(np.zeros(photo.shape[:2], np.float32), (x - 14, y - 12), (x + 16, y + 22), 1, -1)
    bare = cv2.warpAffine(bare, mattes.window.matrix, mattes.hair.shape, flags=cv2.WARP_INVERSE_MAP)
    skin, person = (np.maximum(matte, bare) for matte in (mattes.skin, mattes.person))
    mattes = replace(mattes, hair=mattes.hair * (1 - bare), skin=skin, person=person)
    return (photo, mattes, face), np.s_[y + 2 : y + 9, x - 1 : x + 2]


@pytest.mark.parametrize(("colour", "ages"), [((45, 35, 30), (30, 75)), ((205, 200, 192), (75, 25))])
def test_a_sideburn_that_the_matte_misses_changes_with_the_hair(head, colour, ages):
    marked, sideburn = with_strip(head, colour, colour, 5)
    change = grey_hair(*marked, *ages, seed=0) - marked[0]
    assert change[sideburn].mean() / change[HAIR].mean() > 0.5


def test_a_shadow_over_the_side_of_the_face_is_no_sideburn(head):
    marked, shadow = with_strip(head, (45, 35, 30), 0.45 * head[0][CHEEK].mean((0, 1)), 40)
    assert abs(grey_hair(*marked, 30, 75, seed=0) - marked[0])[shadow].mean() < 5


def test_skin_that_a_rim_light_burns_out_is_no_white_sideburn(head):
    marked, rim = with_strip(head, (205, 200, 192), (255, 250, 240), 5)
    assert abs(grey_hair(*marked, 75, 25, seed=0) - marked[0])[rim].mean() < 8


def test_a_mans_dark_auburn_hair_is_not_dyed(head):
    photo = with_hair(head, (85, 45, 25))
    assert abs(grey_hair(photo, *head[1:], 65, 25, seed=0) - photo)[HAIR].mean() < 2


def test_white_strays_before_a_plain_wall_go_with_the_grey(head):
    photo, (_, mattes, face) = with_hair(head, (205, 200, 192)), head
    person = cv2.warpAffine(mattes.person, mattes.window.matrix, photo.shape[1::-1])
    photo[person < 0.5] = 60
    row, edge = 60, np.flatnonzero(person[60, :330] >= 0.5)[-1]
    photo[row, edge : edge + 6] = 200
    assert grey_hair(photo, mattes, face, 75, 25, seed=0)[row, edge + 2 : edge + 5].mean() < 110


def test_white_hair_turns_black_where_that_is_usual(head):
    photo = with_hair(head, (205, 200, 192))
    hair = prepare_hair(photo, *head[1:], 0)
    brown, black = (
        photo + hair_difference(hair, 75, 25, photo.shape, usual) for usual in (UsualHair, lambda: UsualHair(True))
    )
    assert black[HAIR].mean() < 0.75 * brown[HAIR].mean()
