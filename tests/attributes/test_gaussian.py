import numpy as np
import pytest

from facetide.attributes.gaussian import covariance_move


def test_the_source_covariance_becomes_nearly_the_targets():
    source, target = np.array([[2, 0.8], [0.8, 1]]), np.array([[1, -0.5], [-0.5, 3]])
    mapping = np.eye(2) + covariance_move(np.eye(2), source, target)
    assert mapping @ source @ mapping.T == pytest.approx(target, rel=0.2, abs=0.3)


def test_equal_groups_move_nobody():
    assert covariance_move(np.array([1.0, 2]), np.diag([1.0, 0]), np.diag([1.0, 0])) == pytest.approx(0, abs=1e-9)
