import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide

KNOWN = {"from_age": 35, "sex": "female"}


@pytest.fixture(scope="module")
def photo():
    return cv2.resize(astronaut()[:320, 64:384], None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)


@pytest.fixture(scope="module")
def sitting(photo):
    return facetide.sitting(photo, **KNOWN)


def distance(first, second):
    return np.abs(cv2.blur(first.astype(np.float32) - second, (5, 5))).mean()


def test_a_preview_is_the_full_result_made_small(sitting):
    preview, full = sitting.preview(75), sitting.progression(75)[0].tile(520)
    assert preview.shape == sitting.original.shape == full.shape
    assert distance(preview, full) < 0.25 * distance(sitting.original, full)


def test_it_gives_what_transform_gives_without_fitting_again(photo, sitting, monkeypatch):
    look = {"shape": 0.5, "hair": "keep", "emotion": "sad"}
    expected = facetide.transform(photo, to=60, **KNOWN, **look)[0].to_array()
    monkeypatch.delattr("facetide.pipeline.observation.fit_photo")
    assert np.array_equal(sitting.styled(**look).progression(60)[0].to_array(), expected)
    assert np.array_equal(sitting.styled(shape=0, colour=0, texture=0).preview(80), sitting.original)


def test_the_unchanged_head_ignores_the_style(sitting):
    happy = sitting.styled(emotion="happy")
    assert np.array_equal(happy.turned(None, 30), sitting.turned(None, 30))
    assert not np.array_equal(happy.turned(35, 30), sitting.turned(35, 30))


def test_trajectories_meet_at_the_photo_and_only_one_bends(sitting):
    ways = sitting.trajectories([5, 35, 80])
    assert np.allclose([ways["svr"][1], ways["linear"][1]], 0)
    assert ways["linear"][0, 0] < 0 < ways["linear"][2, 0]
    assert np.abs(ways["linear"][:, 1]).max() < 1e-3 < np.abs(ways["svr"][:, 1]).max()


def test_a_protected_area_keeps_its_pixels(photo):
    mask = np.zeros((320, 320), np.uint8)
    mask[:, :160] = 255
    still = facetide.sitting(photo, **KNOWN, protect=mask).styled(shape=0)
    changed = (still.progression(80)[0].to_array() != photo).any(2)
    assert not changed[:, :475].any()
    assert changed[:, 485:].sum() > 10_000
    with pytest.raises(facetide.UsageError, match="Make it 960 x 960"):
        facetide.age(photo, 80, **KNOWN, protect=mask[:100])


def test_previews_of_a_photo_on_its_side_are_upright(woman):
    level, side = (facetide.sitting(np.rot90(woman(), turns), **KNOWN) for turns in (0, 1))
    for draw in (lambda one: one.original, lambda one: one.preview(60), lambda one: one.turned(60, 20)):
        first, second = (cv2.resize(draw(one), (64, 64), interpolation=cv2.INTER_AREA) for one in (level, side))
        assert distance(first, second) < 0.3 * distance(first, np.rot90(second))


def test_the_unchanged_head_is_the_head_at_its_own_age_whatever_the_look(folder):
    plain = facetide.sitting(folder / "woman.png", from_age=38, sex="female")
    np.testing.assert_array_equal(plain.styled(masculine=1).turned(None, 70), plain.turned(38, 70))
