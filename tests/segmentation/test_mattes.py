import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.landmarks import topology
from facetide.landmarks.search import find_faces
from facetide.segmentation.mattes import segment

PHOTO = astronaut()
HAIR, FOREHEAD, CHEEK, NECK, SUIT, WALL = (225, 42), (228, 82), (200, 125), (222, 184), (170, 260), (340, 60)


@pytest.fixture(scope="module")
def face():
    return max(find_faces(PHOTO), key=lambda found: found.size)


def at(mattes, name, point):
    x, y = np.rint(mattes.window.from_photo(np.array(point, float))).astype(int)
    return getattr(mattes, name)[y, x]


def eye_centres(face):
    return [np.rint(face.points[eye, :2].mean(0)).astype(int) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)]


@pytest.mark.parametrize(
    ("point", "expected"),
    [(HAIR, (1, 1, 0)), (FOREHEAD, (1, 0, 1)), (CHEEK, (1, 0, 1)), (NECK, (1, 0, 1)), (WALL, (0, 0, 0))],
)
def test_each_part_is_in_its_own_matte(face, point, expected):
    mattes = segment(PHOTO, face)
    assert [at(mattes, name, point) for name in ("person", "hair", "skin")] == pytest.approx(expected, abs=0.15)


def test_clothes_are_neither_hair_nor_skin(face):
    mattes = segment(PHOTO, face)
    assert at(mattes, "hair", SUIT) + at(mattes, "skin", SUIT) < 0.1


def test_skin_is_told_from_hair_in_a_grey_photo(face):
    mattes = segment(cv2.cvtColor(cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB), face)
    assert at(mattes, "skin", HAIR) < 0.1
    assert at(mattes, "hair", HAIR) > 0.9
    assert at(mattes, "skin", CHEEK) > 0.9


def test_mattes_are_repeatable_and_end_at_the_border(face):
    mattes, again = segment(PHOTO, face), segment(PHOTO, face)
    for name in ("person", "hair", "skin", "glasses", "beard"):
        matte = getattr(mattes, name)
        assert matte.dtype == np.float32
        assert 0 <= matte.min() <= matte.max() <= 1
        assert np.array_equal(matte, getattr(again, name))
        assert at(mattes, name, (225, -4)) == 0


def test_a_blue_hat_is_not_hair(face):
    hatted = cv2.ellipse(PHOTO.copy(), (226, 78), (64, 64), 0, 180, 360, (30, 60, 170), -1)
    mattes = segment(hatted, face)
    assert at(mattes, "hair", HAIR) + at(mattes, "skin", HAIR) < 0.1


def test_frames_are_found_only_when_worn(face):
    assert segment(PHOTO, face).glasses.max() == 0
    photo, (right, left) = PHOTO.copy(), eye_centres(face)
    for centre in right, left:
        cv2.ellipse(photo, centre, (17, 13), 0, 0, 360, (25, 20, 20), 2)
    cv2.line(photo, right + np.array([17, -3]), left - [17, 3], (25, 20, 20), 2)
    mattes = segment(photo, face)
    assert at(mattes, "glasses", right + np.array([0, 13])) > 0.8
    assert at(mattes, "glasses", right) + at(mattes, "glasses", CHEEK) < 0.1


def test_dark_lenses_hide_the_skin(face):
    photo = PHOTO.copy()
    for centre in eye_centres(face):
        cv2.ellipse(photo, centre, (19, 15), 0, 0, 360, (25, 20, 20), -1)
    mattes = segment(photo, face)
    for centre in eye_centres(face):
        assert at(mattes, "glasses", centre) > 0.9
        assert at(mattes, "skin", centre) < 0.1


def test_a_beard_is_found_only_where_it_grows(face):
    assert segment(PHOTO, face).beard.max() == 0
    photo = facetide.transform(PHOTO, facial_hair="beard", from_age=40, sex="male")[0].to_array()
    mattes = segment(photo, face)
    assert at(mattes, "beard", face.points[199, :2]) > 0.8
    assert at(mattes, "beard", FOREHEAD) + at(mattes, "beard", HAIR) + at(mattes, "beard", SUIT) == 0


def test_a_neighbour_keeps_their_hair():
    pair = np.hstack([PHOTO[:, :285], PHOTO[:, 165:]])
    faces = find_faces(pair)
    mattes = segment(pair, faces[0], faces)
    assert at(mattes, "skin", CHEEK) > 0.9
    assert at(mattes, "person", (305, 70)) < 0.1


def test_a_microphone_is_neither_skin_nor_hair(face):
    photo = PHOTO.copy()
    cv2.line(photo, (215, 150), (170, 230), (25, 25, 28), 12)
    cv2.circle(photo, (215, 150), 16, (25, 25, 28), -1)
    mattes = segment(photo, face)
    assert at(mattes, "skin", (212, 156)) + at(mattes, "hair", (212, 156)) < 0.2
    assert at(mattes, "skin", FOREHEAD) > 0.9
