import subprocess
import sysconfig
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

from facetide.bundle import load_model
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.model.colour import from_log, to_log
from facetide.rendering.model import draw_head


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def command():
    """Runs the installed `facetide` in a folder, and checks its exit status."""

    def run(*arguments, cwd=None, status=0):
        program = Path(sysconfig.get_path("scripts"), "facetide")
        done = subprocess.run([program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def folder(tmp_path, model):
    """Holds woman.png (a real photo), girl.png (the demo's portrait) and wall.png (no face)."""
    photos = {"woman": astronaut()[:320, 64:384], "girl": model.portrait, "wall": np.full((90, 90, 3), 150, np.uint8)}
    for name, pixels in photos.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png", compress_level=1)
    return tmp_path


@pytest.fixture(scope="session")
def photograph(model):
    """Renders a head with known vertices in a known scene, in the average skin of an age and sex."""

    def render(vertices, scene, age=30, male=0.0, tone=(205, 160, 135), size=384):
        template, box = model.morphable.template, Box(0, 0, size, size, (size, size))
        albedo = model.aging.trend.colour(age, male) + to_log(np.array(tone))
        logs, covered = draw_head(template, View.of(template, vertices, scene), albedo, box)
        picture = np.where(covered[..., None] > 0, from_log(logs), np.float32([70, 90, 120]))
        return cv2.GaussianBlur(picture, (0, 0), 0.5).clip(0, 255).round().astype(np.uint8)

    return render
