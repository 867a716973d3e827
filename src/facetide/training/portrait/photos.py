"""The studio photos, laid on the canvas: evenly lit adults, each neutral and smiling."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import ramp
from facetide.geometry.frames import similarity
from facetide.geometry.raster import sample
from facetide.io.images.photo import read_photo
from facetide.io.images.points import read_points
from facetide.io.tables.reading import read_table
from facetide.landmarks import marks
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import refine
from facetide.landmarks.search import find_faces
from facetide.portrait.canvas import SHAPE, STEADY, Canvas, to_pixels
from facetide.segmentation.mattes import Mattes, segment

_PUPILS_APART = 63.0
"""Millimetres."""


@dataclass(frozen=True)
class StudioPhoto:
    pixels: Pixels
    face: Landmarks
    mattes: Mattes
    points: Floats
    """The marks: a person's own where there is a .tem file, or else the refiner's."""

    @staticmethod
    def read(path: Path) -> "StudioPhoto":
        pixels = read_photo(path).pixels
        (face,) = find_faces(pixels)
        mattes = segment(pixels, face)
        face, marked = refine(pixels, face, mattes), path.with_suffix(".tem")
        assert face.marks is not None
        return StudioPhoto(pixels, face, mattes, read_points(marked).points if marked.exists() else face.marks.points)

    @property
    def refined(self) -> Floats:
        """The refiner's marks, which err alike on a person's two photos."""
        assert self.face.marks is not None
        return self.face.marks.points

    def laid(self, canvas: Canvas, shape: Floats) -> tuple[Pixels, Floats]:
        """The photo with its marks moved to a shape on the canvas, and how far each pixel shows skin."""
        places = canvas.drawn(to_pixels(canvas.mesh(shape)), canvas.mesh(self.points), SHAPE)
        on_mattes = cv2.transform(places, cv2.invertAffineTransform(self.mattes.window.matrix))
        skin = ramp(sample(self.mattes.skin, on_mattes, cv2.BORDER_CONSTANT), 0.5, 1)
        return cv2.remap(self.pixels, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), skin


@dataclass(frozen=True)
class StudioPerson:
    age: float | None
    male: bool
    group: str
    neutral: StudioPhoto
    smiling: StudioPhoto


def read_studio(folder: Path) -> list[StudioPerson]:
    """The Face Research Lab London Set: labels.csv, and neutral/ and smiling/ with a photo of each person."""
    return [
        StudioPerson(
            row.number("age"),
            row.sex("sex") == "male",
            str(row.text("group")),
            *(StudioPhoto.read(folder / kind / f"{row.text('person')}.jpg") for kind in ("neutral", "smiling")),
        )
        for row in read_table(folder / "labels.csv", ("person", "sex", "group"))
    ]


def symmetric(shapes: Floats) -> Floats:
    return (shapes + shapes[..., marks.TWINS, :] * (-1, 1)) / 2


def aligned(points: Floats, onto: Floats, by: list[int] = STEADY) -> Floats:
    return similarity(points[by], onto[by])(points)


def mean_shape(photos: list[StudioPhoto]) -> Floats:
    """Symmetric, with the pupils on the x axis."""
    mean = photos[0].points - photos[0].points[marks.PUPILS].mean(0)
    for _ in range(3):
        mean = symmetric(np.mean([aligned(photo.points, mean) for photo in photos], 0))
    return (mean - mean[marks.PUPILS].mean(0)) * (_PUPILS_APART / (mean[1, 0] - mean[0, 0]))
