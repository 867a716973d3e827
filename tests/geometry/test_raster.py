import numpy as np
import pytest
from scipy.spatial import Delaunay

from facetide.geometry.fields import pixel_grid
from facetide.geometry.raster import Stencil, rasterise, rasterise_with_depth, sample, unhidden

SQUARE, HALVES = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), np.array([[0, 1, 2], [0, 2, 3]])
NEAR_AND_FAR = np.vstack([np.c_[SQUARE * 30, np.zeros(4)], np.c_[SQUARE * 30 + 15, np.full(4, 20)]])


@pytest.mark.parametrize("seed", range(5))
def test_any_mesh_interpolates_a_linear_field_without_holes(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(20, 90, 2).tolist())
    points = np.vstack([SQUARE * 100 - 5, random.integers(0, 90, (40, 2))]).astype(float)
    slopes = random.normal(size=(2, 3))
    with_depth = np.c_[points, random.uniform(0, 50, len(points))]
    image, covered = rasterise(with_depth, Delaunay(points).simplices, points @ slopes, shape)
    assert covered.all()
    assert image == pytest.approx(pixel_grid(shape) @ slopes, abs=0.1)


def test_only_pixels_whose_centres_are_inside_are_drawn():
    image, covered = rasterise(SQUARE * (6, 3) + (2.5, 4.5), HALVES, np.full((4, 1), 7.0), (12, 16), fill=-1)
    expected = np.zeros((12, 16), bool)
    expected[5:8, 3:9] = True
    assert (covered == expected).all()
    assert image[..., 0] == pytest.approx(np.where(expected, 7, -1), abs=1e-4)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_wins_in_any_order(order):
    image, _ = rasterise(NEAR_AND_FAR, np.vstack([HALVES, HALVES + 4])[::order], NEAR_AND_FAR[:, 2:], (50, 50))
    assert image[[20, 40], [20, 40], 0] == pytest.approx([0, 20], abs=1e-3)


def test_a_vertex_behind_a_surface_is_hidden():
    assert np.flatnonzero(~unhidden(NEAR_AND_FAR, np.vstack([HALVES, HALVES + 4]), 1)).tolist() == [4]


def test_sampling_is_bilinear_with_centres_on_integers():
    points = np.random.default_rng(0).uniform(0, 19, (50, 2))
    assert sample(pixel_grid((20, 20)), points) == pytest.approx(points, abs=0.02)


def test_a_stencil_paints_what_the_rasteriser_draws():
    random = np.random.default_rng(0)
    points = np.mgrid[5:60:6, 5:60:6].reshape(2, -1).T + random.uniform(-2, 2, (100, 2))
    triangles, values = Delaunay(points).simplices, random.normal(size=(100, 3))
    drawn, _ = rasterise(points, triangles, values, (64, 70), fill=3)
    assert Stencil.of(points, triangles, (64, 70)).paint(values, fill=3) == pytest.approx(drawn, abs=1e-3)


def test_the_depth_buffer_holds_the_interpolated_depth():
    points = np.random.default_rng(0).uniform((0, 0, -80), (60, 60, 120), (30, 3)).astype(np.float32)
    drawn, covered, depth = rasterise_with_depth(points, np.arange(30).reshape(-1, 3), points[:, 2:], (60, 60))
    assert 0.2 < covered.mean() < 1
    np.testing.assert_allclose(depth, drawn[..., 0], atol=0.1)


def test_no_pixel_falls_between_two_triangles():
    random = np.random.default_rng(0)
    for _ in range(5):
        # Corners a hair off the centres of pixels put many centres on edges.
        inner = random.integers(0, 300, (2000, 2)) - (0.003, 0.002)
        points = np.vstack([inner, [(-5, -5), (305, -5), (-5, 305), (305, 305)]])
        image, covered = rasterise(points, Delaunay(points).simplices, points, (300, 300), fill=-99)
        assert covered[1:-1, 1:-1].all()
        assert np.abs(image[..., 0] - np.arange(300))[1:-1, 1:-1].max() < 3
