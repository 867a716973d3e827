"""Results look as they did when they were last judged by eye.

After a change that is meant to alter them, run `uv run pytest tests/pinned --renew-pictures`, and look at each.
"""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

import facetide
from facetide.appearance.creases import Creases
from facetide.appearance.greying import Greying
from facetide.attributes import skin
from facetide.io.meshes.writing import write_scan
from facetide.rendering import hair

TOLERANCE = 3.0
"""Grey levels, over a few pixels anywhere. Other releases of the libraries move a picture by less than half of it."""
WOMAN = astronaut()[:240, 120:330]
HER = {"from_age": 39, "sex": "female"}
GIRL = {"from_age": 7, "sex": "female"}


def distance(first, second):
    """The largest local difference, so that a small flaw is not lost in the mean of a whole picture."""
    return cv2.GaussianBlur(cv2.absdiff(first, second).astype(np.float32), (0, 0), 3).max()


def pinned(name):
    return np.asarray(Image.open(Path(__file__).with_name(f"{name}.webp")))


@pytest.fixture
def draw(model, film, woman, mean_head, tmp_path):
    girl = cv2.resize(model.portrait, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def frame():
        clip = film(tmp_path / "clip.mkv", [woman(across=step, degrees=step) for step in range(6)])
        return [pixels for _, pixels in facetide.age(clip, 70, **HER)][4]

    def scan():
        write_scan(tmp_path / "man.obj", mean_head(25), "")
        aged = facetide.age(tmp_path / "man.obj", 75, from_age=25, sex="male")[0].draw()
        texture = cv2.resize(aged.uv_texture.image, (256, 256), interpolation=cv2.INTER_AREA)
        shape = np.full_like(texture, 128)
        moved = 128 + 50 * (aged.vertices - mean_head(25).vertices)
        for place, colour in zip((model.morphable.template.uv * 256).astype(int), moved.clip(0, 255), strict=True):
            cv2.circle(shape, place.tolist(), 2, colour.tolist(), -1)
        return np.hstack([texture, shape])

    makers = {
        "woman-younger": lambda: facetide.age(WOMAN, 12, **HER)[0].to_array(),
        "woman-older": lambda: facetide.age(WOMAN, 75, **HER)[0].to_array(),
        "woman-transformed": lambda: facetide.transform(WOMAN, masculine=1, emotion="sad=0.6", **HER)[0].to_array(),
        "girl-younger": lambda: facetide.age(girl, 3, **GIRL)[0].to_array(),
        "girl-older": lambda: facetide.age(girl, 70, **GIRL)[0].to_array(),
        "girl-in-host": lambda: facetide.age(girl, 30, into=WOMAN, **GIRL)[0].to_array(),
        "portrait": lambda: facetide.age(girl, 45, portrait=True, smile=True, **GIRL)[0].to_array()[
            100:900:2, 200:700:2
        ],
        "clip-frame": frame,
        "scan": scan,
    }
    return lambda name: makers[name]()


NAMES = ["woman-younger", "woman-older", "woman-transformed", "girl-younger", "girl-older", "girl-in-host"]


@pytest.mark.parametrize("name", [*NAMES, "portrait", "clip-frame", "scan"])
def test_a_result_is_as_pinned(name, draw, request):
    picture = draw(name)
    if request.config.getoption("--renew-pictures"):
        Image.fromarray(picture).save(Path(__file__).with_name(f"{name}.webp"), lossless=True)
    assert distance(picture, pinned(name)) < TOLERANCE


def turn_the_wrinkles(patch):
    upright = Creases.relief
    patch.setattr(Creases, "relief", lambda *given: np.rot90(upright(*given)))


def swell_the_lips(patch):
    thinned = skin.rolled_in
    patch.setattr(skin, "rolled_in", lambda *given: -thinned(*given))


def keep_the_hair_dark(patch):
    patch.setattr(hair, "GREYING", Greying(most_grey=0))


@pytest.mark.parametrize("spoil", [turn_the_wrinkles, swell_the_lips, keep_the_hair_dark])
def test_a_plain_fault_is_noticed(spoil, draw, monkeypatch):
    spoil(monkeypatch)
    assert distance(draw("girl-older"), pinned("girl-older")) > 2 * TOLERANCE
