import numpy as np
import pytest

from facetide.geometry.frames import similarity
from facetide.model.scene import rotation
from facetide.training.aging.design import KNOTS
from facetide.training.aging.growth import grown_back, log_sizes
from facetide.training.morphable.children import ChildHeads, Growth, measure_growth


def test_sizes_follow_the_norms_and_fall_on_below_them():
    norms = {(pair, male): np.array([[3, 80], [19, 100 + 5 * male]]) for pair in ("n gn", "Lex Rex") for male in (0, 1)}
    sizes = np.exp(log_sizes(norms, np.array([1, 3, 11, 19, 60]))) / 2
    assert sizes[:, 1:] == pytest.approx(np.array([[80, 90, 100, 100], [80, 92.5, 105, 105]]))
    assert ((sizes[:, 0] > 70) & (sizes[:, 0] < 79)).all()


def test_childhood_is_the_scans_and_later_life_the_photos():
    photos = np.array([KNOTS, KNOTS + 1.0])
    growth = Growth(KNOTS[:5], np.zeros(0), np.array([[-9.0, -7, -5, -3, -2], [-9, -7, -5, -1, 2]]))
    joined = grown_back(photos, KNOTS, growth.log_sizes, growth)
    assert joined[:, :5] == pytest.approx(growth.log_sizes + 14.5)
    assert np.diff(joined[:, 4:]) == pytest.approx(np.diff(photos[:, 4:]))


def test_the_growth_of_mean_heads_is_measured_on_the_template(model):
    morphable, trend, ages = model.morphable, model.aging.trend, np.array([3, 15])
    heads = morphable.geometry.mean + np.array(
        [[trend.at(trend.offsets, age, male) for age in ages] for male in (0, 1)]
    )
    scanned = heads * np.array([0.8, 1])[:, None, None] @ rotation(10, 20).T + 40
    growth = measure_growth(morphable, ChildHeads(ages, scanned, morphable.template.triangles))
    assert np.exp(growth.log_sizes[:, 0] - growth.log_sizes[:, 1]) == pytest.approx(0.8, abs=0.02)
    face, child, adult = morphable.template.face, heads[0, 0], heads[:, 1].mean(0)
    found = adult + growth.offsets[0, 0]
    left, whole = (face @ np.linalg.norm(similarity(child, v, face)(child) - v, axis=1) for v in (found, adult))
    assert left < 0.25 * whole
