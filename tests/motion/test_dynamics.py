import numpy as np
import pytest

from facetide.motion.dynamics import largest_pole, stabilised, transferred

TIMES = np.arange(400) / 25


def driven(pole, noise):
    poses = np.zeros_like(noise)
    for index in range(1, len(noise)):
        poses[index] = pole * poses[index - 1] + noise[index]
    return poses


def lags(pole):
    return pole * np.eye(2)[None]


def test_the_same_surprises_drive_the_target_model():
    noise = np.random.default_rng(0).normal(size=(400, 2))
    assert transferred(driven(0.5, noise), TIMES, lags(0.5), lags(0.9)) == pytest.approx(driven(0.9, noise))


def test_equal_models_change_nothing_at_any_rate():
    random = np.random.default_rng(0)
    poses, times = random.normal(size=(90, 2)), np.cumsum(random.uniform(0.01, 0.1, 90))
    assert transferred(poses, times, lags(0.8), lags(0.8)) == pytest.approx(poses)


def test_the_result_does_not_depend_on_the_frame_rate():
    times = np.arange(200) / 50
    poses = np.sin(np.outer(times, (3, 5)))
    fast, slow = (transferred(poses[::step], times[::step], lags(0.5), lags(0.9)) for step in (1, 2))
    assert fast[::2] == pytest.approx(slow)


def test_poles_are_bounded():
    unstable = np.array([[[2.1]], [[-1.08]]])  # poles at 1.2 and 0.9
    assert largest_pole(unstable) == pytest.approx(1.2)
    assert largest_pole(stabilised(unstable, 0.98)) == pytest.approx(0.98)
    assert stabilised(lags(0.5), 0.98) == pytest.approx(lags(0.5))
