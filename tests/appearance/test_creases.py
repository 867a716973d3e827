from dataclasses import replace

import numpy as np
import pytest

from facetide.appearance.creases import Creases, depths_at
from facetide.appearance.lips import fullness_of, rolled_in
from facetide.appearance.pigment import mottling
from facetide.appearance.relief import aged_detail, shaded
from facetide.appearance.sagging import PROPORTIONS, eyes_kept_open, sagged, stopped_at_usual
from facetide.model.template import ATLAS_MILLIMETRES
from facetide.pipeline.observation import find

LINES = {"forehead": 1, "crow's feet": 1, "cheek": 1}


@pytest.fixture(scope="module")
def template(model):
    return model.morphable.template


@pytest.fixture(scope="module")
def face(model, woman):
    return find(model, woman())[0].fit.face


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_the_template_lies_where_the_anatomy_expects_it(template):
    places = (template.uv[[263, 358, 291, 152, 10]] - (0.5, 0)) * ATLAS_MILLIMETRES
    np.testing.assert_allclose(places, [(49, 113), (21, 153), (25, 187), (0, 226), (0, 72)], atol=2.5)


def test_skin_is_smooth_when_young_and_creases_without_a_jump(template):
    creases = Creases(template, 0)
    assert not aged_detail(creases, mottling(template, None, 0), 28, 1).any()
    depths = np.array([np.abs(creases.relief(depths_at(age, 1))).mean() for age in range(28, 91, 2)])
    assert 0 < np.diff(depths).min() <= np.diff(depths).max() < 0.07 * depths[-1]


def test_people_and_seeds_differ_but_a_photo_saved_again_does_not(template, face):
    random = np.random.default_rng(0)
    again, other = (replace(face, shape=face.shape + random.normal(0, by, face.shape.shape)) for by in (0.005, 1))
    own, *others = (
        Creases(template, seed, whose).relief(LINES) for seed, whose in ((0, face), (0, again), (0, other), (1, face))
    )
    assert likeness(own, others[0]) > 0.9
    assert max(likeness(own, each) for each in others[1:]) < 0.3


def test_a_fold_follows_the_line_that_a_face_already_has(template, face):
    def floor(relief):
        return np.mean([row.argmin() for row in relief[455:480, 384:]]) * ATLAS_MILLIMETRES / len(relief)

    def lined(column):
        logs = np.zeros_like(face.texture.logs)
        for row in range(135, 170):
            logs[row, round(column + 0.3 * (row - 156))] = -0.5
        texture = replace(face.texture, logs=logs, seen=np.ones(logs.shape[:2], "f"), skin=np.ones(logs.shape[:2], "f"))
        return Creases(template, 0, replace(face, texture=texture)).relief({"nasolabial fold": 1})

    assert floor(lined(162)) > floor(lined(157)) + 2


def test_the_bank_that_faces_the_light_is_brighter():
    furrow = np.tile(-np.exp(-np.abs(np.arange(-32, 32, dtype=np.float32)) / 5), (64, 1))
    assert shaded(furrow, right=0.5)[32, 28] > shaded(furrow, right=0.5)[32, 36]
    assert shaded(furrow, right=-0.5)[32, 28] < shaded(furrow, right=-0.5)[32, 36]
    assert shaded(furrow.T.copy())[36, 32] > shaded(furrow.T.copy())[28, 32] < 0


def test_proportions_grow_as_measured_whatever_the_averages_do(template):
    averages = np.random.default_rng(0).normal(size=(len(template.uv), 3))
    whole = averages + sagged(template, 25, averages)
    for proportion in PROPORTIONS.values():
        assert proportion.of(whole) == pytest.approx(proportion.growth / 2, abs=1e-3)


def test_narrow_eyes_are_not_shut(model, template):
    head, droop = model.morphable.geometry.mean.copy(), np.zeros((len(template.uv), 3), np.float32)
    droop[159, 1] = -2.5
    assert not eyes_kept_open(template, head, droop).any()
    head[159, 1] = head[145, 1] + 4
    head += droop + eyes_kept_open(template, head, droop)
    assert head[159, 1] - head[145, 1] == pytest.approx(2.8, abs=0.01)


@pytest.mark.parametrize(("years", "taken_back"), [(-30, 0), (0, 0), (20, 20), (90, 50)])
def test_going_younger_stops_at_the_usual_shape(model, template, years, taken_back):
    usual = model.morphable.geometry.mean
    fifty = sagged(template, 50, 0 * usual) + 0.15 * rolled_in(template, usual)
    own = usual + fifty * years / 50
    change = stopped_at_usual(template, own, usual, -fifty) - fifty
    for measure in (PROPORTIONS["nose width"].of, PROPORTIONS["jowl width"].of, fullness_of):
        assert measure(change) == pytest.approx(-measure(fifty) * taken_back / 50, abs=0.01)


def test_going_younger_does_not_stretch_a_squint_open(model, template):
    usual = model.morphable.geometry.mean
    squint, younger = usual.copy(), sagged(template, -50, 0 * usual)
    squint[159, 1] = squint[145, 1] + 2
    squint += younger + stopped_at_usual(template, squint, usual, younger)
    assert squint[159, 1] - squint[145, 1] == pytest.approx(2.6, abs=0.01)


def test_the_neck_has_no_fine_hatching(template):
    light = shaded(Creases(template, 0).relief(depths_at(75, 1)))
    cheek, neck = (np.abs(np.diff(light[rows, 250:330], 2)).mean() for rows in (np.s_[380:460], np.s_[630:700]))
    assert neck < 0.5 * cheek
