import numpy as np
import pytest

from facetide.geometry.fields import blur, fill, pixel_grid, ramp, weighted_blur


def test_a_ramp_runs_either_way_and_keeps_single_precision():
    values = np.float32([0, 2, 3, 4, 9])
    assert ramp(values, 2, 4).tolist() == [0, 0, 0.5, 1, 1]
    assert ramp(values, 4, 2).tolist() == [1, 1, 0.5, 0, 0]
    assert ramp(values, np.float64(2), np.float64(4)).dtype == np.float32


@pytest.mark.parametrize("sigma", [1.0, 3.9, 4.0, 11.0, 25.0])
def test_a_blur_has_the_width_asked_for_and_shifts_nothing(sigma):
    spot = np.zeros((301, 300), np.float32)
    spot[150, 141] = 1
    offsets, spread = pixel_grid(spot.shape) - (141, 150), blur(spot, sigma)
    assert spread.sum() == pytest.approx(1, abs=1e-3)
    assert np.tensordot(spread, offsets) == pytest.approx([0, 0], abs=0.02)
    assert np.sqrt(np.tensordot(spread, offsets**2)) == pytest.approx([sigma, sigma], rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_filling_keeps_what_is_known_and_invents_no_extremes(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(5, 70, 2)
    image, known = random.uniform(3, 4, (*shape, 3)).astype(np.float32), random.random(shape) < 0.2
    filled = fill(np.where(known[..., None], image, 1000), known.astype(np.float32))
    assert filled[known] == pytest.approx(image[known])
    assert 3 <= filled.min() <= filled.max() <= 4


def test_a_weighted_blur_ignores_what_has_no_weight():
    weight = np.tile(np.float32([0, 1]), (30, 15))
    assert weighted_blur(np.where(weight > 0, 2, 99).astype(np.float32), weight, 2) == pytest.approx(2, abs=0.01)
