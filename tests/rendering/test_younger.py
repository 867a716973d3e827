"""What going younger does to a bald head and to a beard, given mattes that are known to be right."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide
from facetide.pipeline.observation import find
from facetide.rendering.photo import PhotoRenderer

CROWN, CHEEK = np.s_[48:60, 212:240], np.s_[118:135, 195:210]


@pytest.fixture(scope="module")
def bald():
    return facetide.transform(astronaut(), hair_loss=1, from_age=25, sex="male")[0].to_array()


def crown_at(photo, age, **options):
    """The brightness of the top of the head, over that of the cheek."""
    young = facetide.age(photo, age, **{"from_age": 70, "sex": "male", "shape": 0} | options)[0].to_array()
    return young[CROWN].mean() / young[CHEEK].mean()


def test_a_bald_man_gets_his_hair_back_in_youth_but_not_in_middle_age(bald):
    assert crown_at(bald, 25) < 0.65 < 0.85 < crown_at(bald, 60)


@pytest.mark.parametrize("options", [{"hair_loss": 1}, {"sex": "female"}])
def test_a_bare_head_stays_bare_if_asked_or_if_it_is_a_womans(bald, options):
    assert crown_at(bald, 25, **options) > 0.8


@pytest.mark.parametrize("levels", [(170, 230), (20, 70)])
def test_a_beard_that_hangs_below_the_jaw_turns_to_skin_on_a_child(model, levels):
    face, photo = find(model, astronaut())[0], astronaut()
    (x, y), mattes = face.landmarks.points[199, :2].round().astype(int), face.mattes
    beard = cv2.ellipse(np.zeros(photo.shape[:2], np.float32), (x, y + 6), (24, 15), 0, 0, 360, 1, -1)
    photo[beard > 0] = np.random.default_rng(0).uniform(*levels, (int(beard.sum()), 1))
    matte = cv2.warpAffine(beard, mattes.window.matrix, mattes.hair.shape, flags=cv2.WARP_INVERSE_MAP)
    fit = replace(face.fit, pixels=photo, mattes=replace(mattes, beard=matte, skin=np.maximum(mattes.skin, matte)))
    person = replace(face.aging(70, 1), face=fit.with_texture(model.morphable, 256))
    young = PhotoRenderer(model.morphable, fit, 70, 1).unmoved(person.to(8)).astype(float)
    inner = cv2.erode(beard, np.ones((3, 3))) > 0
    red, _, blue = young[inner].T
    assert np.quantile(red - blue, 0.05) > 15
    assert abs(young - cv2.blur(young, (3, 3)))[inner].mean() < 4


def test_the_shine_of_a_bald_crown_is_not_left_below_the_new_hair(bald):
    shine = cv2.GaussianBlur(cv2.ellipse(np.zeros(bald.shape), (226, 54), (30, 16), 0, 0, 360, (1, 1, 1), -1), None, 3)
    shiny = (bald + shine * (255 - bald)).astype(np.uint8)
    matt, young = (facetide.age(one, 25, from_age=70, sex="male", shape=0)[0].to_array() for one in (bald, shiny))
    band = np.s_[64:69, 212:240, 2]
    assert young[band].mean() - matt[band].mean() < 0.4 * (shiny[band].mean() - bald[band].mean())


def test_a_wire_that_the_matte_of_glasses_misses_outlasts_the_creases(model):
    face, photo = find(model, astronaut())[0], astronaut()
    (x, y), bridge = face.landmarks.points[118, :2].round().astype(int), face.landmarks.points[168, :2]
    photo[y, x - 8 : x + 8] = 0.7 * photo[y, x - 8 : x + 8]

    def depth(worn):
        middle = face.mattes.window.from_photo(bridge).round().astype(int).tolist()
        glasses = cv2.circle(np.zeros_like(face.mattes.glasses), middle, 2, worn, -1)
        fit = replace(face.fit, pixels=photo, mattes=replace(face.mattes, glasses=glasses))
        young = PhotoRenderer(model.morphable, fit, 75, 1).unmoved(face.aging(75, 1).to(25))
        rows = young[y - 2 : y + 3, x - 5 : x + 5].mean((1, 2))
        return 1 - rows[2] / rows[[0, 4]].mean()

    assert depth(0) < 0.12 < 0.2 < depth(1)


def test_new_hair_on_a_bald_man_does_not_depend_on_the_ages_drawn_before(bald):
    alone, last = (facetide.age(bald, ages, from_age=70, sex="male")[-1].to_array() for ages in ([25], [20, 30, 25]))
    assert np.array_equal(alone, last)
