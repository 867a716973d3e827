from dataclasses import replace

import numpy as np
import pytest
from skimage.data import astronaut

from facetide.appearance.adult_skin import SIDE, SkinView, bundled
from facetide.model.colour import luma
from facetide.model.zones import zones_of
from facetide.pipeline.observation import find

FLAT = np.zeros((SIDE, SIDE), np.float32)


@pytest.fixture(scope="module")
def zones(model):
    return zones_of(model.morphable.template, 256)


@pytest.fixture(scope="module")
def woman(model):
    return find(model, astronaut())[0].aging(30, 0)


@pytest.mark.parametrize("way", ["older", "younger"])
def test_the_eyes_the_teeth_and_the_skins_tone_stay(woman, zones, way):
    change = SkinView.of(woman.face, 0).change(getattr(bundled(), way), FLAT, zones)
    assert abs(change).max() > 0.1
    assert abs(change[zones.insides == 1]).max() == 0
    assert abs(np.tensordot(zones.cheeks / zones.cheeks.sum(), change, 2)).max() < 0.025


def test_brows_fade_with_age_and_darken_in_youth(woman, zones):
    view, networks = SkinView.of(woman.face, 0), bundled()
    older, younger = (luma(view.change(one, FLAT, zones))[zones.brows > 0.9].mean() for one in vars(networks).values())
    assert older > 0 > younger


def test_nothing_is_drawn_on_a_beard(woman, zones):
    face = replace(woman.face, texture=replace(woman.face.texture, beard=(zones.beard > 0.5).astype(np.float32)))
    assert abs(SkinView.of(face, 1).change(bundled().older, FLAT, zones)[zones.beard > 0.5]).max() < 1e-6


def test_two_seeds_share_little_of_their_fine_pattern(woman, zones):
    changes = (luma(replace(woman, seed=seed).skin.to(80).colour) for seed in (0, 1))
    first, second = ((one - zones.blurred(one, 2))[zones.plain_skin * zones.inner_face > 0.99] for one in changes)
    assert np.corrcoef(first, second)[0, 1] < 0.9


@pytest.mark.parametrize("own", [8, 24, 40, 85])
def test_the_skin_changes_without_a_jump_at_any_age(woman, own):
    skin = replace(woman, age=own).skin
    for age in own, 24:
        assert abs(skin.to(age + 0.1).colour - skin.to(age - 0.1).colour).max() < 0.03
