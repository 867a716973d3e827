import cv2
import numpy as np
import pytest

import facetide
from facetide.pipeline.observation import find
from facetide.rendering import crop
from facetide.rendering.quality import measure_softness


@pytest.mark.parametrize("scale", [2, 3, 9])
@pytest.mark.parametrize("softness", [0.7, 1.3])
def test_a_known_blur_is_measured(model, scale, softness):
    landmarks = (model.morphable.geometry.mean[:, :2] * (1, -1) + 100) * scale
    edge = np.full((200 * scale, 200 * scale, 3), 180, np.uint8)
    for column in range(round(landmarks[33, 0]) + 2 * scale, edge.shape[1], 28 * scale):
        edge[:, column : column + 14 * scale] = 140
    blurred = cv2.GaussianBlur(edge, (0, 0), np.hypot(softness, 0.6) * scale)
    assert measure_softness(blurred, landmarks, scale) == pytest.approx(softness, abs=0.2)


@pytest.mark.filterwarnings("error")
def test_a_face_beyond_the_photo_has_no_softness(model):
    assert measure_softness(np.zeros((50, 50, 3), np.uint8), model.morphable.geometry.mean + 500, 0.5) == 0


def test_hair_greys_alike_on_the_smaller_copy(model, monkeypatch):
    soft = cv2.resize(model.portrait, (1000, 1000), interpolation=cv2.INTER_CUBIC)

    def crown():
        return facetide.age(soft, 80, from_age=30, sex="female", shape=0)[0].to_array()[130:190, 400:600].mean()

    quick = crown()
    monkeypatch.setattr(crop, "_COARSEST", 0)
    assert quick == pytest.approx(crown(), abs=4)
    assert quick > soft[130:190, 400:600].mean() + 30


@pytest.mark.parametrize("side", [1000, 1001])
def test_a_soft_photo_is_painted_on_a_smaller_copy_and_looks_the_same(model, side, monkeypatch):
    soft = cv2.resize(model.portrait, (side, side), interpolation=cv2.INTER_CUBIC)

    def drawn():
        return facetide.age(soft, 70, from_age=7, sex="female", hair="keep")[0].to_array()

    assert len(find(model, soft)[0].renderer.painter.fit.pixels) == 500
    quick = drawn()
    monkeypatch.setattr(crop, "_COARSEST", 0)
    errors = cv2.absdiff(quick, drawn())
    assert 0 < np.quantile(errors, 0.999) <= 4
