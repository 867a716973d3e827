"""What aging and its undoing do to marks that are drawn on the skin."""

import cv2
import numpy as np
import pytest
from skimage.data import astronaut

import facetide


@pytest.fixture(scope="module")
def photo():
    """The astronaut's head at twice its size, about a pixel to the millimetre."""
    return cv2.resize(astronaut()[30:210, 134:314], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


def marked(photo, draw, colour):
    mark = draw(np.zeros(photo.shape[:2], np.float32))
    return np.rint(photo * (1 - cv2.GaussianBlur(mark, (0, 0), 0.6)[..., None] * (1 - np.array(colour)))).astype(
        np.uint8
    ), mark > 0


def left_at_25(photo, draw, colour):
    """The share of a mark's darkness that a woman of 75 still has at 25."""
    old, mark = marked(photo, draw, colour)
    young, clean = (
        facetide.age(one, 25, from_age=75, sex="female", shape=0)[0].to_array().astype(float) for one in (old, photo)
    )
    return (clean - young)[mark].mean() / (photo - old.astype(float))[mark].mean()


def test_most_of_a_deep_crease_goes(photo):
    assert left_at_25(photo, lambda mark: cv2.line(mark, (132, 186), (138, 204), 1, 2), (0.55, 0.45, 0.42)) < 0.35


@pytest.mark.parametrize("radius", [1, 3])
def test_a_mole_stays(photo, radius):
    assert left_at_25(photo, lambda mark: cv2.circle(mark, (136, 190), radius, 1, -1), (0.55, 0.45, 0.42)) > 0.7


def test_shade_on_burnt_out_skin_is_no_greener_than_the_skin(photo):
    burnt = cv2.convertScaleAbs(photo, alpha=1.3)
    change = facetide.age(burnt, 80, from_age=30, sex="female", shape=0, hair="keep")[0].to_array() - burnt.astype(
        float
    )
    red, green, _ = change[(burnt[..., 0] == 255) & (change[..., 1] < -12)].mean(0)
    assert green < 1.5 * red < 0


def test_shade_on_pale_skin_is_warm_and_never_grey(photo):
    pale = np.rint(250 * (photo / 255) ** 0.4).astype(np.uint8)
    change = np.log(
        (facetide.age(pale, 80, from_age=30, sex="female", shape=0, hair="keep")[0].to_array() + 1.0) / (pale + 1.0)
    )
    cheeks = change[180:215, 115:245].reshape(-1, 3)
    red, green, blue = cheeks[cheeks[:, 1] < -0.04].mean(0)
    assert blue < green < 1.1 * red < 0
