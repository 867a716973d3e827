"""Averages of faces that stand in one frame: each is warped to their mean shape, and the pixels are mixed.

Texture is kept as by Tiddeman, Burt and Perrett (2001), on differences of Gaussians instead of wavelets.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.cores import streamed
from facetide.geometry.box import Box
from facetide.geometry.fields import bands, blur, halved_by_area, per_channel, ramp, resize
from facetide.geometry.frames import Similarity, similarity
from facetide.io.images.photo import read_photo
from facetide.landmarks.delineation import Delineation, combined
from facetide.model.colour import luma
from facetide.notes import Progress, silently
from facetide.rendering.frame import Alignment, Colour, Delineated
from facetide.rendering.masks import head_cover, skin_cover
from facetide.rendering.multiscale import flow_between, moved, moved_photo

_BANDS = 0.4, 0.8, 1.6
"""Millimetres of blur that part the bands of texture."""
_MOST_GAIN = 2.5
"""What many faces have in common in a fine band is mostly chance, and must not be blown up into a pattern."""
_NOISE = 0.15
"""Grey levels."""
_LEAST_BLUR, _FEWEST_CELLS = 2, 16
"""A field with this many cells of blur can be enlarged unseen. No picture is halved below so many cells."""


def texture_bands(pixels: np.ndarray, scale: float) -> list[Floats]:
    """Three (H, W) bands of brightness, from the finest."""
    brightness = np.empty(pixels.shape[:2], np.float32)
    for rows in bands(pixels):
        brightness[rows] = luma(pixels[rows].astype(np.float32, copy=False))
    levels = [brightness, *(blur(brightness, width * scale) for width in _BANDS)]
    return [np.subtract(finer, coarser, out=finer) for finer, coarser in pairwise(levels)]


def restoration(texture: Sequence[Floats], strengths: Sequence[Floats], scale: float) -> Floats:
    """The brightness to add to some bands, so that round each place they are as strong as `strengths` are there."""
    added = np.zeros_like(texture[0])
    for band, strength, width in zip(texture, strengths, _BANDS, strict=True):
        # Strengths are smooth, so they are compared on coarser cells.
        shrunk = strength, np.abs(band)
        sigma = 3 * width * scale
        while sigma >= _LEAST_BLUR * 2 and min(shrunk[0].shape) >= _FEWEST_CELLS:
            shrunk, sigma = (halved_by_area(shrunk[0]), halved_by_area(shrunk[1])), sigma / 2
        wanted, own = (blur(image, sigma) + _NOISE for image in shrunk)
        gain = np.clip(wanted / own, 1 / _MOST_GAIN, _MOST_GAIN) - 1
        cv2.accumulateProduct(band, resize(gain, band.shape), added)
    return added


@dataclass(frozen=True)
class FramedFace:
    """A face, and its place in a frame."""

    face: Delineated
    frame: Alignment
    place: Similarity
    ground: Colour | None

    @property
    def shape(self) -> Delineation:
        """Its points in the frame."""
        return self.face.shape.placed(self.place)

    def moved_to(self, shape: Delineation) -> Pixels:
        """The frame's pixels with the face in another shape. The photo is resampled only once."""
        box = self.frame.box
        flow = resize(flow_between(self.shape, shape, box), box.shape)
        return self.frame.cut(self.face.photo, self.place, self.ground, flow)


def blend(
    faces: Sequence[tuple[FramedFace, float]], shape: Delineation, texture: float, progress: Progress = silently
) -> Delineated:
    """The average in a shape of some faces, each with its share. Only one for each core is in memory."""
    first, whole, scale = faces[0][0], faces[0][0].frame.box, shape.scale
    if len(faces) == 1:
        progress("Averaging", 1)
        return Delineated(first.face.placed(first.frame, first.place, first.ground).source, shape)
    head = Box.around(shape.points, 0, whole)

    def in_shape(member: tuple[FramedFace, float]) -> tuple[list[np.ndarray], float]:
        pixels = member[0].moved_to(shape)
        return [pixels, *(np.abs(band, out=band) for band in texture_bands(pixels[head.slices()], scale))], member[1]

    mean, strengths = np.zeros((*whole.shape, 3), np.float32), [np.zeros(head.shape, np.float32) for _ in _BANDS]
    for done, (images, share) in enumerate(streamed(in_shape, faces), 1):
        for total, image in zip([mean, *strengths], images, strict=True):
            cv2.addWeighted(total, 1, image, share, 0, total, cv2.CV_32F)
        progress("Averaging", done / len(faces))
    # Beyond the points the photos do not line up, and their double edges are best left soft.
    inside = mean[head.slices()]
    cover = head_cover(shape.mapped(head.from_photo), head.shape)
    inside += per_channel(texture * cover * restoration(texture_bands(inside, scale), strengths, scale), inside)
    return Delineated(read_photo(cv2.add(mean, 0, dtype=cv2.CV_8U)), shape)


def symmetrical(face: Delineated, twins: Indices, shape: float, colour: float) -> Delineated:
    """The face moved toward its mirror image: half-way at amounts of 1. Colour is shared only between skin."""
    photo = face.photo
    height, width = photo.pixels.shape[:2]
    twin = Delineated(cv2.flip(photo.pixels, 1), face.shape.mirrored(width, twins))
    frame, place = Alignment(width, height), similarity(twin.shape.pupils, face.shape.pupils)
    twin = twin.placed(frame, place)
    goal = combined([face.shape, twin.shape], [1 - shape / 2, shape / 2])
    result = moved_photo(photo, face.shape, goal)
    if not colour:
        return Delineated(result, goal)
    skin = skin_cover(face.shape, photo.pixels)
    twin_skin = frame.window(place).cut(cv2.flip(skin, 1), cv2.BORDER_CONSTANT)[:height, :width]
    both = np.minimum(moved(skin, face.shape, goal), moved(twin_skin, twin.shape, goal))
    shared = ramp(blur(both, 3 * goal.scale), 0.5, 0.95) * np.float32(colour / 2)
    mixed = cv2.blendLinear(result.pixels, moved_photo(twin.photo, twin.shape, goal).pixels, 1 - shared, shared)
    return Delineated(replace(result, raster=replace(result.raster, colour=mixed)), goal)
