"""The part of a photo round one head, as a picture of its own and no finer than it is painted."""

from dataclasses import replace

import numpy as np

from facetide.arrays import Pixels
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import halved_by_area, resize
from facetide.geometry.frames import Similarity
from facetide.rendering.frame import placed_landmarks, placed_view


def reduced(pixels: Pixels, grid: Box) -> Pixels:
    """The photo on the grid's cells."""
    part = pixels[grid.slices()]
    while len(part) >= 2 * grid.shape[0]:
        part = halved_by_area(part)
    return resize(part, grid.shape)


def reduced_fit(fit: PhotoFit, grid: Box) -> PhotoFit:
    """The same fit, of a photo whose pixels are the grid's cells."""
    place = Similarity(1 / float(grid.cell.mean()), np.eye(2), grid.from_photo(np.zeros((1, 2)))[0])
    scene, window = fit.scene, fit.mattes.window
    return replace(
        fit,
        pixels=reduced(fit.pixels, grid),
        landmarks=placed_landmarks(fit.landmarks, place),
        mattes=replace(fit.mattes, window=replace(window.scaled(place.scale), centre=place(window.centre))),
        scene=replace(scene, centre=place(scene.centre), scale=scene.scale * place.scale),
        view=placed_view(fit.view, place),
    )
