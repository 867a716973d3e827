"""Where the parts of a head lie after a warp, so that they need not be sought again in the result."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import pixel_grid
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.mattes import Mattes
from facetide.segmentation.view import head_window


@dataclass(frozen=True)
class Head:
    """The landmarks and mattes of one head in a picture."""

    face: Landmarks
    mattes: Mattes


def warped_head(fit: PhotoFit, points: Floats, flow: Floats, grid: Box) -> Head:
    """The fitted head once its (V, 3) image has moved to `points`, by a flow on a grid."""
    face, mattes = fit.landmarks, fit.mattes
    moves = (points - fit.view.points)[: len(face.points)]
    gaze = np.array([moves[eye].mean(0) * (1, 1, 0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)], np.float32)
    face = Landmarks(face.points + moves, face.irises + gaze, face.presence)
    window, shape = head_window(face, mattes.window.size), (*mattes.skin.shape, 2)
    places = window.to_photo(pixel_grid(mattes.skin.shape).reshape(-1, 2))
    sources = mattes.window.from_photo(places + sample(flow, grid.from_photo(places).reshape(shape)).reshape(-1, 2))
    return Head(face, mattes.mapped(lambda matte: sample(matte, sources.reshape(shape), cv2.BORDER_CONSTANT), window))
