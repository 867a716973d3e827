import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facetide.geometry.box import Box
from facetide.geometry.fields import pixel_grid
from facetide.geometry.frames import Pyramid, Window, similarity


@pytest.fixture(params=range(5))
def random(request):
    return np.random.default_rng(request.param)


def any_window(random):
    return Window(random.uniform(280, 320, 2), random.uniform(20, 300), random.uniform(-np.pi, np.pi), 48)


def test_a_window_maps_there_and_back_and_onto_another(random):
    window, other, points = any_window(random), any_window(random), random.uniform(0, 48, (9, 2))
    assert window.from_photo(window.to_photo(points)) == pytest.approx(points)
    assert window.to_photo(np.full(2, 23.5)) == pytest.approx(window.centre)
    assert np.c_[points, np.ones(9)] @ window.onto(other).T == pytest.approx(other.from_photo(window.to_photo(points)))


def test_a_cut_shows_the_pixels_that_the_window_names(random):
    window = any_window(random)
    error = window.cut(pixel_grid((600, 600))) - window.to_photo(pixel_grid((48, 48)))
    assert np.abs(error).max() < 0.1 * max(window.step, 1)


def test_a_coarse_cut_does_not_alias():
    stripes = np.tile(np.float32([0, 1]), (600, 300))
    assert Window(np.full(2, 300.0), 390, 0.2, 48).cut(stripes) == pytest.approx(0.5, abs=0.02)


def test_a_cut_wholly_off_the_photo_still_has_its_size():
    assert Window(np.full(2, -500.0), 300, 1, 48).cut(np.ones((20, 20, 3), np.uint8)).shape == (48, 48, 3)


def test_a_box_holds_its_points_and_stays_on_the_photo(random):
    photo, points = np.zeros((80, 120)), random.uniform(-40, 160, (4, 2))
    box = Box.around(points, 3, Box.whole(photo))
    assert photo[box.slices()].shape == box.shape
    cells = box.from_photo(points[((points >= 0) & (points < (119, 79))).all(1)])
    assert ((cells >= 0) & (cells <= box.shape[::-1])).all()


def test_a_box_around_points_off_the_photo_is_not_empty():
    assert Box.around(np.array([[500.0, -70]]), 3, Box(0, 0, 120, 80, (80, 120))).shape == (1, 1)


def test_a_box_sees_a_window_in_its_own_cells(random):
    window = any_window(random)
    box = Box.around(window.centre[None], window.side / 4, Box(0, 0, 600, 600, (600, 600))).with_cells(2.5)
    seen = box.view(window.to_photo(pixel_grid((48, 48))).astype(np.float32), window)
    assert box.from_photo(seen.reshape(-1, 2)) == pytest.approx(pixel_grid(box.shape).reshape(-1, 2), abs=0.1)


def test_a_similarity_is_recovered_whatever_the_unweighted_points_do(random):
    source, turn = random.normal(size=(30, 3)), Rotation.random(rng=random).as_matrix()
    target = 2.5 * source @ turn.T + (4, -2, 7)
    target[:5] += 100
    found = similarity(source, target, 1.0 * (np.arange(30) >= 5))
    assert found.scale == pytest.approx(2.5)
    assert found.rotation == pytest.approx(turn)
    assert found(source)[5:] == pytest.approx(target[5:])


def test_a_similarity_never_mirrors(random):
    source = random.normal(size=(30, 2))
    assert np.linalg.det(similarity(source, source * (-1, 1)).rotation) == pytest.approx(1)


@pytest.mark.parametrize("side", [100, 300, 900])
def test_a_large_photos_pyramid_keeps_windows_in_their_place(side):
    across = np.tile(np.arange(4001, dtype=np.float32), (3001, 1))
    window = Window(np.array([2000.3, 1500.0]), side, 0.4, 100)
    places = window.to_photo(np.argwhere(np.ones((100, 100)))[:, ::-1])
    np.testing.assert_allclose(window.cut(Pyramid(across)).ravel(), places[:, 0], atol=0.1)
