import numpy as np
import pytest

from facetide.model.scene import LIGHT_SIZE, PIVOT, POSE_SIZE, Scene, harmonics, rotation, shading_gradient

VERTICES = np.random.default_rng(0).normal(PIVOT, 50, (20, 3))


def slopes(function, size, step=1e-3):
    return np.stack([(function(step * axis) - function(-step * axis)) / (2 * step) for axis in np.eye(size)], -1)


@pytest.mark.parametrize("pose", [(0, 0, 0), (40, -15, 10), (-25, 20, 170)])
def test_derivatives_match_finite_differences(pose):
    scene = Scene(rotation(*pose), np.array([200.0, 150]), 1.7, 1 / 500)
    by_vertex, by_pose = scene.derivatives(VERTICES)
    assert by_vertex == pytest.approx(slopes(lambda step: scene.project(VERTICES + step), 3), abs=1e-3)
    assert by_pose == pytest.approx(slopes(lambda step: scene.moved(step).project(VERTICES), POSE_SIZE), abs=0.05)


def test_the_shading_gradient_matches_finite_differences():
    random = np.random.default_rng(1)
    normals, light = random.normal(size=(20, 3)), random.normal(size=LIGHT_SIZE)
    assert shading_gradient(normals, light) == pytest.approx(slopes(lambda step: harmonics(normals + step) @ light, 3))


@pytest.mark.parametrize("roll", [0, 30, -140])
def test_yaw_and_pitch_are_read_back_whatever_the_roll(roll):
    assert Scene(rotation(35, -12, roll), np.zeros(2), 1).yaw_and_pitch == pytest.approx([35, -12])


def test_a_head_turned_to_its_left_and_up_points_right_and_up_in_the_picture():
    x, y, depth = Scene(rotation(30, 20), np.zeros(2), 1).project(PIVOT + np.array([[0.0, 0, 50]]))[0]
    assert x > 0 > y
    assert depth < 0
