from dataclasses import replace

import numpy as np
import pytest

from facetide.appearance.puberty import BABY_FAT
from facetide.appearance.pulls import pulled
from facetide.attributes.outgrowing import Outgrowing
from facetide.landmarks import topology
from facetide.model.face import Face
from facetide.pipeline.observation import find
from facetide.rendering.warp import reframed


def boy(model, age, own=0.0, movement=None):
    """The average boy of an age, with an `own` part of shape and a named movement."""
    morphable, trend = model.morphable, model.aging.trend
    usual = trend.at(trend.shape, age, 1)
    fine = trend.at(trend.offsets, age, 1) - morphable.geometry.offset(usual)
    expression = np.array([name.startswith(movement or "none") for name in morphable.expression_names], np.float32)
    face = Face(usual + own, 0.6 * expression @ morphable.named_expressions, None, None, fine, None)
    return Outgrowing(morphable, trend, face, age, 1)


def unusual(model):
    return np.random.default_rng(0).normal(size=model.morphable.shape_size)


def mouth(head):
    return np.ptp(head[topology.OUTER_LIPS, 0])


def test_an_average_child_has_nothing_to_outgrow(model):
    assert abs(boy(model, 3).to(25)).max() < 0.01
    assert abs(boy(model, 3).in_profile(25)).max() < 0.01


@pytest.mark.parametrize(("age", "to"), [(16, 60), (30, 5), (8, 2), (4, 4)])
def test_only_a_child_who_gets_older_outgrows_anything(model, age, to):
    person = boy(model, age, unusual(model), "mouthPucker")
    assert not person.to(to).any()
    assert not person.in_profile(to).any()


def test_most_of_a_childs_own_shape_lasts_and_more_of_an_older_ones(model):
    own = model.morphable.geometry.offset(unusual(model))
    baby, older = (np.vdot(own + boy(model, age, unusual(model)).to(25), own) / np.vdot(own, own) for age in (1, 8))
    assert 0.6 < baby < 0.8 < older < 1


def test_a_child_who_is_behind_in_growth_catches_up(model):
    trend = model.aging.trend
    lag = trend.at(trend.shape, 1, 1) - trend.at(trend.shape, 3, 1)
    behind = model.morphable.geometry.offset(lag)[: topology.COUNT, :2]
    left = behind + boy(model, 3, lag).to(25)[: topology.COUNT, :2]
    assert np.linalg.norm(left) < 0.65 * np.linalg.norm(behind)


def test_a_pout_is_outgrown_and_a_smile_is_kept(model):
    pouting, usual = boy(model, 1, movement="mouthPucker"), mouth(boy(model, 1).face.vertices(model.morphable))
    head = pouting.face.vertices(model.morphable)
    assert 0 < usual - mouth(head + pouting.to(25)) < 0.5 * (usual - mouth(head))
    assert abs(boy(model, 1, movement="mouthSmile").to(25)).max() < 0.01


def test_a_nose_that_a_photo_made_too_deep_comes_near_the_average_in_profile(model):
    person, mean = boy(model, 4), model.morphable.geometry.mean
    bump = np.outer(6 * np.exp(-((mean - mean[4]) ** 2).sum(1) / 200), (0, 0, 1))
    move = replace(person, face=replace(person.face, fine=person.face.fine + bump)).in_profile(24)
    assert 0 < (bump + move)[4, 2] < 3
    assert not move[:, :2].any()


def test_aging_outgrows_what_a_photo_shows_and_leaves_a_scans_shape(model, woman):
    person = find(model, woman())[0].aging(3, 0.0)
    trend, outgrown = model.aging.trend, person.outgrowing.to(20)
    shared = replace(person, is_scanned=True).to(20).displacement
    shared -= trend.at(trend.on_scans.offsets, 20, 0) - trend.at(trend.on_scans.offsets, 3, 0)
    gap = person.to(20).displacement - shared
    assert abs(gap).max() > 0.5
    assert np.allclose(gap, outgrown + person.outgrowing.matured(20, shared + outgrown), atol=1e-3)


def test_catching_up_adds_no_depth_to_the_nose(model):
    trend = model.aging.trend
    lag = trend.at(trend.shape, 3, 1) - trend.at(trend.shape, 26, 1)
    move = boy(model, 3, 0.3 * lag).to(25)
    assert abs(move[:, 1]).max() > 0.5 > 50 * abs(move[:, 2]).max()


def test_an_infant_loses_fat_from_the_cheeks_and_an_adult_has_matured_already(model):
    still = np.zeros_like(model.morphable.geometry.mean)
    assert boy(model, 1).matured(12, still)[397, 0] < -0.5
    assert not boy(model, 30).matured(70, still).any()


def test_a_mans_jaw_and_neck_come_with_puberty_and_go_again(model):
    still = np.zeros_like(model.morphable.geometry.mean)
    up, down = boy(model, 16).matured(25, still), boy(model, 25).matured(16, still)
    assert up[397, 0] > 1
    assert np.allclose(up, -down)


def test_a_grown_childs_head_stands_on_a_longer_neck(model):
    head = model.morphable.geometry.mean
    grown, throat = reframed(model.morphable, head, 0.25), head[:, 1].argmin()
    assert grown[topology.CHIN, 1] - grown[throat, 1] > head[topology.CHIN, 1] - head[throat, 1] + 8


def test_an_infants_wide_jowls_do_not_last(model):
    child = boy(model, 1)
    growth = child.trend.at(child.trend.offsets, 25, 1) - child.trend.at(child.trend.offsets, 1, 1)
    jowls = 2 * pulled(model.morphable.template, BABY_FAT)
    usual, wide = (
        np.ptp((move + child.matured(25, move))[[172, 397], 0]) for move in (growth + jowls, growth + 2 * jowls)
    )
    assert abs(wide - usual) < 0.3 * np.ptp(jowls[[172, 397], 0])
