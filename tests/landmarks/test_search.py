from dataclasses import replace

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


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_everyone_in_a_turned_group_is_found_the_right_way_up(quarters, model):
    girl = cv2.resize(model.portrait, (256, 256), interpolation=cv2.INTER_AREA)
    faces = find_faces(np.ascontiguousarray(np.rot90(np.hstack([PHOTO, girl, PHOTO[:, ::-1]]), quarters)))
    assert [np.cos(face.window.angle + quarters * np.pi / 2) for face in faces] == pytest.approx([1] * 3, abs=0.02)


@pytest.mark.parametrize("quick", [True, False])
@pytest.mark.parametrize("margin", [0, 20, 40, 60])
def test_a_forehead_is_not_taken_for_a_chin(margin, quick, model):
    for photo in model.portrait[margin : -margin - 1, margin : -margin - 1], PHOTO[margin:, margin // 2 :]:
        faces = find_faces(np.ascontiguousarray(photo[::-1, ::-1]), quick=quick)
        assert faces or quick
        assert all(np.cos(face.window.angle) < -0.95 for face in faces)


def test_a_tiny_face_is_found_in_a_very_wide_photo():
    wide = np.full((300, 12_000, 3), 90, np.uint8)
    wide[50:178, 9000:9128] = cv2.resize(PHOTO, (128, 128), interpolation=cv2.INTER_AREA)
    (face,) = find_faces(wide)
    assert face.window.centre == pytest.approx([9064, 110], abs=8)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_face_that_fills_the_photo(quarters, model):
    for photo in PHOTO, model.portrait:
        window = find_faces(photo)[0].window
        for share in 0.62, 0.7:
            tight = replace(window, side=share * window.side, size=200).cut(photo)
            (face,) = find_faces(np.ascontiguousarray(np.rot90(tight, quarters)))
            assert np.cos(face.window.angle + quarters * np.pi / 2) > 0.97
