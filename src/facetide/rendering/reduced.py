"""The part of a photo round one head, as a picture of its own and no finer than it is painted."""

from dataclasses import replace

import numpy as np

from facetide.arrays import Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import halved_by_area, resize
from facetide.geometry.frames import Similarity
from facetide.landmarks.mesh import Landmarks
from facetide.rendering.frame import placed_landmarks, placed_view
from facetide.segmentation.mattes import Mattes


def reduced(pixels: Pixels, grid: Box) -> Pixels:
    """The photo on the grid's cells."""
    part = pixels[grid.slices()]
    while len(part) >= 2 * grid.shape[0]:
        part = halved_by_area(part)
    return resize(part, grid.shape)


def _onto(grid: Box) -> Similarity:
    return Similarity(1 / float(grid.cell.mean()), np.eye(2), grid.from_photo(np.zeros((1, 2)))[0])


def reduced_face(landmarks: Landmarks, mattes: Mattes, grid: Box) -> tuple[Landmarks, Mattes]:
    """The same landmarks and mattes, on the grid's cells."""
    place = _onto(grid)
    window = replace(mattes.window.scaled(place.scale), centre=place(mattes.window.centre))
    return placed_landmarks(landmarks, place), replace(mattes, window=window)


def reduced_fit(fit: PhotoFit, grid: Box, pixels: Pixels) -> PhotoFit:
    """The same fit, of these pixels on the grid's cells."""
    place, (landmarks, mattes) = _onto(grid), reduced_face(fit.landmarks, fit.mattes, grid)
    scene = replace(fit.scene, centre=place(fit.scene.centre), scale=fit.scene.scale * place.scale)
    return replace(
        fit, pixels=pixels, landmarks=landmarks, mattes=mattes, scene=scene, view=placed_view(fit.view, place)
    )
