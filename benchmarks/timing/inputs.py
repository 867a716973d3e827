"""Made-up inputs of each medium, in three sizes, and the plain copy of each that is its baseline."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import trimesh
from PIL import Image

import facetide
from facetide.io.meshes.scan import Scan
from facetide.io.meshes.writing import write_scan
from facetide.model.colour import from_log, to_log


@dataclass(frozen=True)
class Size:
    megapixels: float
    photos: int
    """Of 0.25 megapixels, in a folder and in the tables."""
    frames: int
    """Of 720p."""
    subdivisions: int
    """Of a head of 7,630 vertices. Each makes four times as many."""


SIZES = {"small": Size(0.25, 2, 10, 0), "usual": Size(1, 24, 100, 1), "ten times": Size(10, 240, 1000, 3)}


def portrait(megapixels: float, seed: int = 0, fill: float = 1.0) -> np.ndarray:
    """The demo's, with a camera's grain, filling this share of the frame's height."""
    side = round(1000 * megapixels**0.5)
    margin = round(side * (1 - fill) / 2)
    pixels = cv2.resize(facetide.load_model().portrait, (side - 2 * margin,) * 2, interpolation=cv2.INTER_CUBIC)
    pixels = cv2.copyMakeBorder(pixels, *[margin] * 4, cv2.BORDER_REPLICATE)
    return cv2.add(pixels, np.random.default_rng(seed).integers(0, 6, pixels.shape, np.uint8))


def write_portrait(path: Path, megapixels: float, seed: int = 0, fill: float = 1.0) -> Path:
    Image.fromarray(portrait(megapixels, seed, fill)).save(path, quality=92)
    return path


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
    points, triangles = np.hstack([model.morphable.geometry(np.linspace(1, -1, 10)), colours]), template.triangles
    for _ in range(subdivisions):
        points, triangles = trimesh.remesh.subdivide(points, triangles)
    write_scan(path, Scan(points[:, :3], triangles, points[:, 3:].clip(0, 255).astype(np.uint8)), "")


def write_still_inputs(folder: Path, size: Size) -> None:
    write_portrait(folder / "photo.jpg", size.megapixels)
    write_portrait(folder / "other.jpg", size.megapixels, 1, 0.8)
    _write_scan(folder / "scan.ply", size.subdivisions)


def write_inputs(folder: Path, size: Size) -> None:
    write_still_inputs(folder, size)
    (folder / "photos").mkdir()
    for number in range(size.photos):
        write_portrait(folder / f"photos/{number}.jpg", 0.25, number, 1 - number % 7 / 30)
    rows = [f"photos/{number}.jpg,{20 + number % 24 * 2},f" for number in range(size.photos)]
    (folder / "labels.csv").write_text("\n".join(["file,age,sex", *rows]))
    jobs = [f"{row},out/{number}.jpg,75" for number, row in enumerate(rows)]
    (folder / "jobs.csv").write_text("\n".join(["input,from,sex,output,to", *jobs]))
    _write_clip(folder / "clip.mp4", size.frames)
    with facetide.new_case(folder / "photo.jpg") as case:
        case.update(from_age=7, sex="female", to=70)
        case.save(folder / "case.facetide")


def copy_photo(source: Path, output: Path) -> None:
    Image.open(source).save(output, quality=95, subsampling=0)


def copy_clip(source: Path, output: Path) -> None:
    with av.open(source) as file:
        stream = file.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        encode(file.decode(stream), (stream.codec_context.width, stream.codec_context.height), output)


def copy_scan(source: Path, output: Path) -> None:
    trimesh.load(source, process=False).export(output)
