import signal
import subprocess
import sysconfig
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut

from facetide.bundle import load_model
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.io.meshes.scan import Scan, UVTexture
from facetide.model.colour import from_log, to_log
from facetide.rendering.model import draw_head


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every command that a test means to interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--renew-pictures", action="store_true", help="write the references in tests/pinned again")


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


@pytest.fixture(scope="session")
def film():
    """Writes RGB frames as a clip, at 25 a second or at the given milliseconds, with a 440 Hz tone if asked."""

    def write(path, frames, times=None, codec="ffv1", pix_fmt="bgr0", sound=None, rotation=0, matrix=None):
        times = 40 * np.arange(len(frames)) if times is None else times
        with av.open(path, "w") as file:
            height, width = frames[0].shape[:2]
            stream = file.add_stream(codec, 25, width=width, height=height, pix_fmt=pix_fmt)
            if path.suffix != ".mpg":  # which has only fixed rates
                stream.codec_context.time_base = Fraction(1, 1000)
            if rotation:
                stream.set_display_rotation(rotation)
            if matrix:
                stream.codec_context.colorspace = matrix
            tone = sound and file.add_stream(sound, 48000, layout="mono")
            for pixels, time in zip(frames, times, strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
                frame = frame.reformat(format=pix_fmt, dst_colorspace=matrix) if matrix else frame
                frame.pts, frame.time_base = int(time), Fraction(1, 1000)
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
            if tone:
                wave = 0.5 * np.sin(2 * np.pi * 440 / 48000 * np.arange(48 * (times[-1] + 40)))
                samples = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
                samples.sample_rate, samples.pts = 48000, 0
                file.mux([*tone.encode(samples), *tone.encode()])
        return path

    return write


@pytest.fixture(scope="session")
def woman():
    """The astronaut's head and shoulders, moved by pixels and turned by degrees about her nose."""
    photo = astronaut()

    def moved(across=0.0, down=0.0, degrees=0.0):
        matrix = cv2.getRotationMatrix2D((224, 126), degrees, 1) + np.array([[0, 0, across - 96], [0, 0, down]])
        return cv2.warpAffine(photo, matrix, (256, 256), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    return moved


@pytest.fixture(scope="session")
def mean_head(model):
    """The scan of an average boy or man of an age: textured, in centimetres, lying on his back."""
    trend, template = model.aging.trend, model.morphable.template

    def scan(age):
        head = model.morphable.geometry.mean + trend.at(trend.offsets, age, 1)
        head = head * np.exp(trend.at(trend.log_size, age, 1))
        skin = from_log(trend.colour(age, 1) + to_log(np.array([205, 160, 135]))).clip(0, 255).astype(np.uint8)
        texture = UVTexture(skin, template.uv, template.triangles)
        return Scan(head[:, [0, 2, 1]] * (0.1, 0.1, -0.1), template.triangles, None, texture)

    return scan
