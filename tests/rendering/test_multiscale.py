import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.geometry.box import Box
from facetide.geometry.raster import sample
from facetide.landmarks.delineation import curves
from facetide.rendering.multiscale import flow_between


def test_a_closed_curve_through_points_of_a_circle_is_that_circle():
    turns = np.sort(np.random.default_rng(0).uniform(-0.1, 0.1, 12) + np.arange(12) * np.pi / 6)
    points = np.column_stack([np.cos(turns), np.sin(turns)])
    along = curves(points, [[*range(12), 0]], 5)
    np.testing.assert_allclose(along[::5], points)
    np.testing.assert_allclose(np.linalg.norm(along, axis=1), 1, atol=0.015)  # straight lines would miss by 0.06


@pytest.mark.parametrize("seed", range(3))
def test_the_flow_meets_every_point_of_a_smooth_change(seed):
    drawn = facetide.align(astronaut()[:320, 64:384])[0].draw()
    waves = np.random.default_rng(seed).normal(0, 0.02, (2, 2))
    start, end = drawn.shape, drawn.shape.mapped(lambda points: points + 10 * np.sin(points @ waves))
    box = Box.whole(drawn.photo.pixels)
    flow = flow_between(start, end, box)
    cells = Box(0, 0, box.width, box.height, flow.shape[:2]).from_photo(end.points)
    assert np.abs(end.points + sample(flow, cells) - start.points).max() < 0.5
