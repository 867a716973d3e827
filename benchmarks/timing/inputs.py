"""Made-up inputs of each medium, in three sizes."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import trimesh
from PIL import Image
from skimage.data import astronaut

import facetide
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_scan
from facetide.model.colour import from_log, to_log
from timing.measures import PROGRAM


@dataclass(frozen=True)
class Size:
    megapixels: float
    photos: int
    """Of 0.25 megapixels, in a folder and in the tables."""
    frames: int
    """Of 720p."""
    subdivisions: int
    """Of the model's head. Each makes four times as many vertices."""
    is_real: bool
    """Whether the photos show scikit-image's astronaut, before a busy background, and not the demo's portrait."""

    def __str__(self) -> str:
        vertices = round(len(facetide.load_model().morphable.template.uv) * 4**self.subdivisions, -3)
        return f"{self.megapixels:g} MP, {self.photos} photos, {self.frames} frames, {vertices:,} vertices"


SIZES = {
    "small": Size(0.25, 2, 5, 0, True),
    "usual": Size(1, 10, 15, 1, False),
    "ten times": Size(10, 100, 150, 3, True),
}
_CASE = """
import facetide
with facetide.new_case("photo.jpg") as case:
    case.update(from_age=7, sex="female", to=70)
    case.save("case.facetide")
"""


def portrait(megapixels: float, seed: int = 0, fill: float = 1.0, is_real: bool = False) -> np.ndarray:
    """A face with a camera's grain, in a picture that fills this share of the frame's height."""
    side = round(1000 * megapixels**0.5)
    margin, face = (
        round(side * (1 - fill) / 2),
        astronaut()[:280, 85:365] if is_real else facetide.load_model().portrait,
    )
    pixels = cv2.resize(face, (side - 2 * margin,) * 2, interpolation=cv2.INTER_CUBIC)
    pixels = cv2.copyMakeBorder(pixels, *[margin] * 4, cv2.BORDER_REPLICATE)
    return cv2.add(pixels, np.random.default_rng(seed).integers(0, 6, pixels.shape, np.uint8))


def write_portrait(path: Path, megapixels: float, seed: int = 0, fill: float = 1.0, is_real: bool = False) -> None:
    Image.fromarray(portrait(megapixels, seed, fill, is_real)).save(path, quality=92)


def encode(frames: Iterable[av.VideoFrame], size: tuple[int, int], path: Path) -> None:
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 25, {"crf": "18", "preset": "veryfast"}, width=size[0], height=size[1])
        stream.codec_context.thread_type = "AUTO"
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, 25), 0
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def _write_clip(path: Path, count: int) -> None:
    """The portrait, swaying."""
    still, random = portrait(0.36), np.random.default_rng(0)
    grains = random.integers(0, 6, (7, 720, 1280, 3), np.uint8)

    def frame(number: int) -> av.VideoFrame:
        sway = np.sin(number / 12)
        matrix = cv2.getRotationMatrix2D((300, 500), 5 * sway, 1) + np.array([[0, 0, 340 + 30 * sway], [0, 0, 100]])
        pixels = cv2.warpAffine(still, matrix, (1280, 720), borderMode=cv2.BORDER_REPLICATE)
        return av.VideoFrame.from_ndarray(cv2.add(pixels, grains[number % len(grains)]), "rgb24")

    encode(map(frame, range(count)), (1280, 720), path)


def _write_scan(path: Path, subdivisions: int) -> None:
    model = facetide.load_model()
    template, trend = model.morphable.template, model.aging.trend
    skin = from_log(trend.colour(30, 0) + to_log(np.array([205, 160, 135])))
    colours = skin[tuple((template.uv[:, ::-1] * (len(skin) - 1)).astype(int).T)]
    head = model.morphable.geometry(np.random.default_rng(subdivisions).normal(0, 0.8, 10))
    points, triangles = np.hstack([head, colours]), template.triangles
    for _ in range(subdivisions):
        points, triangles = trimesh.remesh.subdivide(points, triangles)
    write_scan(path, Scan(points[:, :3], triangles, points[:, 3:].clip(0, 255).astype(np.uint8)), "")


def write_inputs(folder: Path, size: Size, oldest: Path) -> Path:
    """Fill a new folder. The case is saved by the `oldest` install, so that every one can open it."""
    (folder / "photos").mkdir(parents=True)
    write_portrait(folder / "photo.jpg", size.megapixels, is_real=size.is_real)
    write_portrait(folder / "other.jpg", size.megapixels, 1, 0.8)
    _write_scan(folder / "scan.ply", size.subdivisions)
    for number in range(size.photos):
        write_portrait(
            folder / f"photos/{number}.jpg", 0.25, number, 1 - number % 7 / 30, size.is_real and number % 2 == 1
        )
    rows = [f"photos/{number}.jpg,{20 + number % 24 * 2},f" for number in range(size.photos)]
    (folder / "labels.csv").write_text("\n".join(["file,age,sex", *rows]))
    jobs = [f"{row},out/{number}.jpg,75" for number, row in enumerate(rows)]
    (folder / "jobs.csv").write_text("\n".join(["input,from,sex,output,to", *jobs]))
    _write_clip(folder / "clip.mp4", size.frames)
    subprocess.run([oldest / PROGRAM.parent.name / "python", "-c", _CASE], cwd=folder, check=True, capture_output=True)
    return folder


def copy_clip(source: Path, output: Path) -> None:
    with av.open(source) as file:
        stream = file.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        encode(file.decode(stream), (stream.codec_context.width, stream.codec_context.height), output)
