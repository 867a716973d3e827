import cv2
import numpy as np
import pytest
from skimage.data import astronaut, coffee

from facetide.landmarks.search import find_faces

PHOTO = np.ascontiguousarray(astronaut()[:256, 96:352])


@pytest.fixture(scope="module")
def upright():
    (face,) = find_faces(PHOTO)
    return face


def test_the_irises_are_on_the_eyes(upright):
    assert upright.irises[:, :2] == pytest.approx(np.array([[108, 101], [151, 104]]), abs=2.5)


@pytest.mark.parametrize(("degrees", "zoom"), [(90, 1), (180, 1), (-40, 1), (0, 0.5), (0, 12)])
def test_landmarks_follow_a_turned_small_or_huge_photo(upright, degrees, zoom):
    side = round(256 * zoom)
    matrix = cv2.getRotationMatrix2D((127.5, 127.5), degrees, zoom)
    matrix[:, 2] += side / 2 - 128
    (face,) = find_faces(cv2.warpAffine(PHOTO, matrix, (side, side)))
    expected = upright.points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    assert np.linalg.norm(face.points[:, :2] - expected, axis=1).mean() < 0.02 * face.size


def test_several_faces_come_from_left_to_right():
    assert [face.window.centre[0] // 256 for face in find_faces(np.tile(PHOTO, (1, 3, 1)))] == [0, 1, 2]


@pytest.mark.parametrize("pixels", [coffee(), PHOTO[:1, :1], PHOTO[:2]], ids=["cup", "pixel", "line"])
def test_nothing_is_found_where_there_is_no_face(pixels):
    assert find_faces(pixels) == []


def test_a_face_is_found_in_a_print_toned_deep_blue():
    blue = (PHOTO.mean(2, keepdims=True) * [0.1, 0.7, 1.3]).clip(0, 255).astype(np.uint8)
    (face,), (plain,) = find_faces(blue), find_faces(PHOTO)
    assert np.abs(face.points - plain.points)[:, :2].mean() < 1.5
