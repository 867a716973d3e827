"""Made-up views of the face in a photo: turned, moved and lit anew, and then measured as the tracker would."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import blur, fill, per_channel, resize, warped
from facetide.geometry.flow import FrameCrop
from facetide.geometry.frames import similarity
from facetide.geometry.raster import rasterise
from facetide.geometry.surface import unit, vertex_normals
from facetide.landmarks.mesh import Landmarks, mesh_in_crop, mesh_points, window_around
from facetide.model.morphable import MorphableModel
from facetide.tracking.smoothing import colours_at
from facetide.tracking.track import MARKS
from facetide.training.spoiling import Random, spoiled

_SIZE, _ROOM, _COARSER = 224, 1.3, 4
"""A view's pixels, its side over that of the tracker's crop, and its pixels in one cell of the warp."""
_TURN = 11, 20, 0
"""Standard deviations of nod, yaw and roll, in degrees."""
_EXPRESSION = 0.8
"""Standard deviations."""
_LEAST_AMBIENT = 0.35
"""The share of the light that comes from all round."""


def _posed(model: MorphableModel, points: Floats, random: Random) -> Floats:
    """The landmarks with another expression, and turned."""
    basis, flipped = model.landmark_geometry, np.array([1, -1, -1], np.float32)
    coefficients = random.normal(0, _EXPRESSION, len(basis)) * (np.arange(len(basis)) >= model.shape_size)
    place = similarity(basis.mean * flipped, points)
    moved = points + place.scale * (basis.offset(coefficients) * flipped) @ place.rotation.T
    turn = Rotation.from_euler("xyz", random.normal(0, _TURN), degrees=True)
    return (turn.apply(moved - moved.mean(0)) + moved.mean(0)).astype(np.float32)


def _view(model: MorphableModel, picture: Pixels, points: Floats, random: Random) -> tuple[Pixels, Floats]:
    """One view of a picture that is cut round a face, and roughly where its landmarks are."""
    triangles, posed = Delaunay(points[:, :2]).simplices, _posed(model, points, random)
    normals = vertex_normals(posed, triangles)
    lamp, ambient = unit(random.normal((0, 0.3, 1), 0.6)), random.uniform(_LEAST_AMBIENT, 1)
    light = ambient + (1 - ambient) * np.maximum(normals * np.sign(normals[:, 2].sum()) @ lamp, 0)
    values = np.column_stack([(points - posed)[:, :2], light / light.mean()])
    drawn, covered = rasterise((posed + 0.5) / _COARSER - 0.5, triangles, values, (_SIZE // _COARSER,) * 2)
    drawn = resize(blur(fill(drawn, covered.astype(np.float32)), 0.6), picture.shape)
    lit = warped(picture, drawn[..., :2].copy()) * per_channel(drawn[..., 2].copy(), drawn)
    return spoiled(cv2.convertScaleAbs(lit), 0.7, random, finest=1.2, coarsest=0.3), posed


def views_of(model: MorphableModel, pixels: Pixels, face: Landmarks, count: int, random: Random) -> np.ndarray:
    """The tracker's records of so many views of a face."""
    window = replace(face.window, side=_ROOM * face.window.side, size=_SIZE)
    picture, records = window.cut(pixels), []
    points = np.column_stack([window.from_photo(face.points[:, :2]), face.points[:, 2] / window.step])
    for _ in range(count):
        view, rough = _view(model, picture, points, random)
        crop = FrameCrop.of(view, window_around(mesh_points(view, window_around(rough))[0]))
        found, _ = mesh_in_crop(crop.pixels, crop.window)
        records.append((found, colours_at(found, crop)))
    return np.array(records, MARKS)
