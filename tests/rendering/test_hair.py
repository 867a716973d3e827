from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

from facetide.landmarks import topology
from facetide.landmarks.search import find_faces
from facetide.rendering.hair import hair_difference, prepare_hair
from facetide.segmentation.logistic import Classifiers, Logistic
from facetide.segmentation.mattes import segment

HAIR, CHEEK, WALL = np.s_[35:55, 195:250], np.s_[118:135, 195:210], np.s_[20:150, 320:350]


def warmth(pixels):
    return (pixels[..., 0] - pixels[..., 2]).mean()


def recoloured(photo, hair, from_age, to_age):
    return photo + hair_difference(hair, from_age, to_age, photo.shape)


def grey_hair(photo, mattes, landmarks, from_age, to_age, seed):
    return recoloured(photo, prepare_hair(photo, mattes, landmarks, seed), from_age, to_age)


@pytest.fixture(scope="module")
def head():
    photo = astronaut()
    face = max(find_faces(photo), key=lambda found: found.size)
    return photo.astype(np.float32), segment(photo, face), face


@pytest.mark.parametrize("ages", [(60, 60), (5, 28), (28, 5)])
def test_equal_or_young_ages_change_nothing(head, ages):
    assert np.array_equal(grey_hair(*head, *ages, seed=0), head[0])


def test_hair_greys_and_nothing_else_does(head):
    photo, old = head[0], grey_hair(*head, 30, 80, seed=0)
    assert old.dtype == np.float32
    assert warmth(old[HAIR]) < 0.65 * warmth(photo[HAIR])
    assert old[HAIR].mean() > photo[HAIR].mean()
    assert abs(old - photo)[CHEEK].max() < 1
    assert abs(old - photo)[WALL].max() < 1


def test_greying_grows_with_age_without_a_jump(head):
    hair = prepare_hair(*head, seed=0)
    changes = np.array([abs(recoloured(head[0], hair, 20, age) - head[0])[HAIR].mean() for age in range(20, 91)])
    assert changes[35 - 20] < 0.03 * changes[-1]
    assert 0 <= np.diff(changes).min() <= np.diff(changes).max() < 0.06 * changes[-1]


def test_the_seed_decides_the_strands(head):
    first, again, other = (grey_hair(*head, 30, 60, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_crop_matches_the_whole_photo(head):
    photo, mattes, face = head
    part = grey_hair(photo[:300, :400], mattes, face, 30, 80, seed=0)
    assert abs(part - grey_hair(*head, 30, 80, seed=0)[:300, :400]).max() < 0.01


def test_a_crop_away_from_the_head_is_left_alone(head):
    photo, mattes, face = head
    assert np.array_equal(grey_hair(photo[:, :60], mattes, face, 30, 80, seed=0), photo[:, :60])


@pytest.mark.parametrize("ages", [(30, 80), (80, 30)])
@pytest.mark.parametrize("toning", [(1, 1, 1), (1, 0.85, 0.65)])
def test_grey_and_sepia_photos_stay_so(head, toning, ages):
    print_ = np.rint(cv2.cvtColor(astronaut(), cv2.COLOR_RGB2GRAY)[..., None] * np.array(toning)).astype(np.uint8)
    result = grey_hair(print_.astype(np.float32), *head[1:], *ages, seed=0)
    assert abs(result - print_).max() > 10
    assert abs(result - result[..., :1] * toning).max() < 2


def test_grey_hair_gets_pigment_back_and_fair_hair_is_kept(head):
    photo, mattes, face = head
    assert abs(grey_hair(*head, 70, 25, seed=0) - photo)[HAIR].mean() < 2
    old = grey_hair(*head, 30, 90, seed=0)
    young = grey_hair(old, mattes, face, 90, 25, seed=0)
    assert young[HAIR].mean() < 0.85 * old[HAIR].mean()


def test_doubted_hair_greys_less_and_evenly(head):
    photo, mattes, face = head
    full, half, none = (
        (grey_hair(photo, replace(mattes, trust=trust), face, 30, 80, seed=0) - photo)[HAIR]
        for trust in (1.0, 0.5, 0.0)
    )
    assert abs(none).max() < 1
    assert abs(half - full / 2).mean() < 0.05 * abs(full).mean()


def test_eyes_are_kept_even_if_the_matte_covers_them(head):
    photo, mattes, face = head
    old = grey_hair(photo, replace(mattes, hair=np.maximum(mattes.hair, mattes.skin)), face, 30, 80, seed=0)
    for eye in topology.RIGHT_EYE, topology.LEFT_EYE:
        x, y = np.rint(face.points[eye, :2].mean(0)).astype(int)
        assert abs(old - photo)[y, x].max() < 3


@pytest.mark.parametrize(
    ("log_odds", "in_colour", "greys"), [(-1.5, True, True), (-1.5, False, False), (-4, True, False)]
)
def test_a_doubtful_beard_greys_where_colour_tells_it_from_a_shadow(head, monkeypatch, log_odds, in_colour, greys):
    photo, mattes, face = head
    doubtful = Logistic(np.zeros(8), log_odds)
    monkeypatch.setattr("facetide.segmentation.facial_hair.classifiers", lambda: Classifiers(doubtful, doubtful))
    x, y = face.points[199, :2].round().astype(int)
    photo, chin = photo.copy(), np.s_[y - 5 : y + 6, x - 14 : x + 15]
    photo[chin] = np.random.default_rng(0).uniform(20, 70, (11, 29, 1))
    photo = photo if in_colour else photo.mean(2, keepdims=True).repeat(3, 2)
    lighter = (grey_hair(photo, mattes, face, 30, 75, seed=0) - photo)[chin].mean()
    assert lighter > 25 if greys else abs(lighter) < 1
