"""A small copy of a large head, on which skin and hair are drawn in little memory."""

from dataclasses import replace

import numpy as np

from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import resize
from facetide.geometry.frames import Similarity
from facetide.rendering.frame import placed_landmarks, placed_view


def reduced_fit(fit: PhotoFit, grid: Box) -> PhotoFit:
    """The same fit, of a photo whose pixels are the grid's cells."""
    place = Similarity(1 / float(grid.cell.mean()), np.eye(2), grid.from_photo(np.zeros((1, 2)))[0])
    scene, window = fit.scene, fit.mattes.window
    return replace(
        fit,
        pixels=resize(fit.pixels[grid.slices()], grid.shape),
        landmarks=placed_landmarks(fit.landmarks, place),
        mattes=replace(fit.mattes, window=replace(window.scaled(place.scale), centre=place(window.centre))),
        scene=replace(scene, centre=place(scene.centre), scale=scene.scale * place.scale),
        view=placed_view(fit.view, place),
    )
