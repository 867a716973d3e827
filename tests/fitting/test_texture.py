import numpy as np
import pytest

from facetide.fitting.texture import merge, view_weight
from facetide.model.face import FaceTexture


def test_a_texel_counts_fully_to_40_degrees_and_not_at_all_from_80():
    assert view_weight(np.cos(np.radians([0, 40, 60, 80, 90, 170]))) == pytest.approx([1, 1, 0.5, 0, 0, 0])
    assert (np.diff(view_weight(np.cos(np.radians(np.arange(40, 81))))) < 0).all()


def test_a_second_view_fills_the_unseen_side_in_the_first_ones_colour(model):
    ones, column = np.ones((256, 256), np.float32), np.arange(256)
    truth = np.full((256, 256, 3), -0.5, np.float32)
    truth[:, 220:225] -= 0.3
    left, right = ones * (column < 160), ones * (column > 96)
    first = FaceTexture(np.where(column[:, None] < 190, truth, 0), left, ones)
    merged = merge(model.morphable.template, [first, FaceTexture(truth + np.float32([0.2, 0, -0.1]), right, ones)])
    assert np.abs(merged.logs - truth).max() < 0.02
    assert merged.seen.min() == 1
