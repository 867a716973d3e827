"""WebMorph's masks, which the curves through a face's points enclose, and a few of our own."""

import re
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, ramp
from facetide.geometry.polygons import hard_polygon, polygon
from facetide.geometry.raster import sample
from facetide.io.images.photo import Photo, read_photo
from facetide.io.images.points import Lines
from facetide.io.images.raster import eight_bit
from facetide.landmarks import marks
from facetide.landmarks.delineation import Delineation, curves
from facetide.rendering.frame import Colour, over
from facetide.segmentation.mattes import segment


def _between_corners(outline: list[int], corner: int) -> Lines:
    """A closed outline as two curves, which meet at its first point and at another."""
    return [outline[: corner + 1], [*outline[corner:], outline[0]]]


# As in WebMorph, left and right are the picture's.
_AREAS: dict[str, Lines] = {
    "face": [[*marks.FACE, marks.FACE[0]]],
    "oval": [[*range(145, 158), 184, 183, 145]],
    "neck": [range(126, 133), [132, 157], [157, 184, 183, 145], [145, 126]],
    "left_ear": _between_corners([109, *range(115, 120), 111, 186, 110, 185], 6),
    "right_ear": _between_corners([112, *range(120, 125), 114, 188, 113, 187], 6),
    "left_eye": _between_corners(marks.RIGHT_EYE, 4),
    "right_eye": _between_corners(marks.LEFT_EYE, 4),
    "left_brow": _between_corners(marks.RIGHT_BROW, 5),
    "right_brow": _between_corners(marks.LEFT_BROW, 5),
    "nose": [[50, 61, 62, 63, 64, 180, 55, 181, 69, 68, 67, 66, 56, 50]],
    "mouth": _between_corners(marks.LIPS, 6),
    "teeth": _between_corners(marks.MOUTH, 6),
}
_PAIRS = {f"{part}s": [f"left_{part}", f"right_{part}"] for part in ("ear", "eye", "brow")}
_NAMES = "skin", "ellipse", "template", *_PAIRS, *_AREAS
_BY_NUMBERS = re.compile(r"[0-9]{1,6}([,;:][0-9]{1,6}){2,}")
_SAMPLES = 16
_INSET, _HAIR_BLUR = 1.0, 4.0
"""Millimetres: how far `skin` keeps inside the face's outline, and away from hair."""
_HAIRY = 0.16
"""Of the blurred matte: a plain edge of hair has this share at one deviation from it."""
_ROUNDING = 3 * _SAMPLES + 1
"""Samples of the outline over which it gives way to a lock of hair."""
_ELLIPSE_WIDTH = 0.92
"""Of the face's own, so that little background shows beside the jaw."""


def _enclosed(points: Floats, lines: Lines) -> Floats:
    return np.vstack([part for line in lines for part in (curves(points, [line], _SAMPLES), points[line[-1]])])


def _hull(points: Floats) -> Floats:
    return cv2.convexHull(points.astype(np.float32))[:, 0]


def _filled(borders: list[Floats], size: tuple[int, ...]) -> Floats:
    return hard_polygon(size, *borders).astype(np.float32)


def _ellipse(shape: Delineation) -> Floats:
    window, turns = shape.face.window, np.linspace(0, 2 * np.pi, 360)
    border = window.from_photo(shape.marks[marks.FACE])
    middle, radii = (border.min(0) + border.max(0)) / 2, np.ptp(border, axis=0) / 2 * (_ELLIPSE_WIDTH, 1)
    return window.to_photo(middle + radii * np.column_stack([np.cos(turns), np.sin(turns)]))


def _hairless(shape: Delineation, pixels: Pixels) -> Floats:
    """The outline of the face, drawn smoothly toward its middle wherever hair falls over it, but not past the brows."""
    middle = shape.marks[marks.FEATURES].mean(0)
    rays = _enclosed(shape.marks, _AREAS["face"])[:-1] - middle
    shares = 1 - _INSET * shape.scale / (np.linalg.norm(rays, axis=1, keepdims=True) + 1e-9)
    if shape.face.presence > 0:
        mattes, steps = segment(pixels, shape.face), np.linspace(0, 1, 100)
        window = mattes.window
        hair = blur(mattes.hair, _HAIR_BLUR * shape.scale / window.step)
        features = _filled([_hull(window.from_photo(shape.marks[marks.FEATURES]))], hair.shape)
        along = window.from_photo(middle + steps[:, None] * rays[:, None])
        free = np.minimum(np.where(sample(hair, along) > _HAIRY, steps, 1).min(1, keepdims=True), shares)
        least = np.minimum(np.where(sample(features, along) > 0, steps, 0).max(1, keepdims=True), shares)
        looped = np.maximum(cv2.erode(np.tile(free, (3, 1)), np.ones((_ROUNDING, 1))), np.tile(least, (3, 1)))
        shares = np.split(cv2.GaussianBlur(looped, (1, 2 * _ROUNDING + 1), _ROUNDING / 3), 3)[1]
    return middle + shares * rays


def _named(name: str, shape: Delineation, pixels: Pixels) -> Floats:
    if name in _AREAS:
        return _enclosed(shape.marks, _AREAS[name])
    if name == "template":
        return _hull(shape.contours(shape.lines))
    return _ellipse(shape) if name == "ellipse" else _hairless(shape, pixels)


@dataclass(frozen=True)
class Mask:
    """The areas of a picture that are kept or, in reverse, hidden."""

    text: str
    names: tuple[str, ...] = ()
    areas: tuple[Lines, ...] = ()
    """By the numbers of the template's own points."""
    reverse: bool = False
    softness: float = 0.7
    """The deviation in pixels of the blur on its edge."""

    @staticmethod
    def parse(given: str) -> "Mask":
        """From names joined by commas, or from points: commas part them, semicolons lines, and colons areas."""
        text = re.sub(r"\s*([,;:])\s*", r"\1", str(given).strip().lower())
        words = [word for word in text.split(",") if word != "reverse"]
        reverse = "reverse" in text.split(",")
        if _BY_NUMBERS.fullmatch(numbers := ",".join(words)):
            areas = ([[*map(int, line.split(","))] for line in area.split(";")] for area in numbers.split(":"))
            return Mask(text, (), tuple(areas), reverse)
        if not words or not set(words) <= set(_NAMES):
            advice = f"Join any of {', '.join(_NAMES)} by commas, and add reverse to hide them, or list some points."
            raise UsageError(f"the mask cannot be {given!r}. {advice}")
        return Mask(text, tuple(name for word in words for name in _PAIRS.get(word, [word])), (), reverse)

    def cover(self, shape: Delineation, pixels: Pixels) -> Floats:
        """1 where the picture is kept, and 0 where it is hidden."""
        if (last := max((max(line) for area in self.areas for line in area), default=0)) >= len(shape.points):
            raise UsageError(f"the mask has no point {last}. Number them from 0 to {len(shape.points) - 1}.")
        borders = [_named(name, shape, pixels) for name in self.names]
        borders += [_enclosed(shape.points, area) for area in self.areas]
        inside = cv2.GaussianBlur(_filled(borders, pixels.shape), (0, 0), self.softness).round(3)
        return 1 - inside if self.reverse else inside


def head_cover(shape: Delineation, size: tuple[int, ...]) -> Floats:
    """1 where the points hold pictures in line with each other, fading to 0 at the edge of that."""
    if shape.custom:
        borders = [_hull(shape.points)]
    else:
        borders = [_enclosed(shape.marks, _AREAS[name]) for name in ("face", "neck", *_PAIRS["ears"])]
    return ramp(blur(_filled(borders, size), 2 * shape.scale), 0.4, 0.95)


def skin_cover(shape: Delineation, pixels: Pixels) -> Floats:
    """Where a picture shows bare skin, with eyes, brows and lips. If it shows no face, all that its points enclose."""
    if shape.face.presence <= 0:
        return head_cover(shape, pixels.shape)
    mattes = segment(pixels, shape.face)
    cover, lips = Box.whole(pixels).view(mattes.bare, mattes.window), shape.marks[marks.LIPS]
    # The matte can take flat, vivid lips for a thing that is held before the face.
    mouth = Box.around(lips, 8 * shape.scale, Box.whole(pixels))
    part = cover[mouth.slices()]
    np.maximum(part, ramp(blur(polygon(part.shape, mouth.from_photo(lips)), 2 * shape.scale), 0.01, 0.1), out=part)
    return cover


def masked(photo: Photo, shape: Delineation, mask: Mask, ground: Colour, transparent: bool) -> Photo:
    """The photo behind a mask. What is hidden is painted over even if transparent, so the file no longer holds it."""
    inside = mask.cover(shape, photo.pixels)
    if photo.raster.alpha is not None:
        inside *= eight_bit(photo.raster.alpha) / np.float32(255)
    if not transparent:
        return read_photo(over(photo.pixels, inside, ground))
    alpha = np.rint(255 * inside).astype(np.uint8)
    result = read_photo(over(photo.pixels, (alpha > 0).astype(np.float32), ground))
    return replace(result, raster=replace(result.raster, alpha=alpha))
