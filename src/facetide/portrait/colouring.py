"""Reading a person's skin, eye and hair colour from a photo whose light and exposure are unknown."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import LUMA, pixel_grid
from facetide.geometry.frames import Window
from facetide.landmarks import marks
from facetide.landmarks.mesh import Landmarks
from facetide.model.colour import to_log
from facetide.portrait.zones import FaceZones
from facetide.segmentation.mattes import Mattes


@dataclass(frozen=True)
class ColourSamples:
    """Log colours as the photo has them. One that it does not show is NaN.

    The stored network of the Complexions reads them in this order.
    """

    skin: Floats
    lit_skin: Floats
    lips: Floats
    brows: Floats
    sclera: Floats
    iris: Floats
    hair: Floats
    white: Floats
    black: Floats
    """The brightest and the darkest things round the head."""
    surround: Floats
    """The mean of all that is not the person's skin or hair."""


def _between(colours: np.ndarray, low: float, high: float) -> Floats:
    """The mean log colour of those of (N, 3) log colours that lie between two quantiles of brightness."""
    if len(colours) < 4:
        return np.full(3, np.nan, np.float32)
    order = np.argsort(colours @ LUMA)
    return colours[order[int(low * len(order)) : int(np.ceil(high * len(order)))]].mean(0)


def _eye_pixels(view: Pixels, window: Window, face: Landmarks) -> tuple[Floats, Floats]:
    """The log colours of the whites, and of the irises below the lids' shadow and outside the pupils."""
    assert face.marks is not None
    whites, irises = [], []
    for eye, iris in zip((marks.RIGHT_EYE, marks.LEFT_EYE), face.irises, strict=True):
        lids = window.from_photo(face.marks.points[eye])
        corner = lids.min(0).astype(int)
        opening = np.zeros((lids.max(0) - corner + 2).astype(int)[::-1], np.uint8)
        places = pixel_grid(opening.shape)[cv2.fillPoly(opening, [np.rint(lids - corner).astype(np.int32)], 1) > 0]
        columns, rows = (places + corner).astype(int).clip(0, len(view) - 1).T
        colours, offsets = to_log(view[rows, columns]), places + corner - window.from_photo(iris[:2])
        radii = np.linalg.norm(offsets, axis=1) * window.step / iris[2]
        whites.append(colours[radii > 1.15])
        irises.append(colours[(radii > 0.42) & (radii < 0.8) & (offsets[:, 1] > -1)])
    return np.vstack(whites), np.vstack(irises)


def sample_colours(
    view: Pixels, window: Window, face: Landmarks, mattes: Mattes, logs: Floats, seen: Floats, zones: FaceZones
) -> ColourSamples:
    """The colours of a face's parts. `view` is the photo in `window`; `logs` and `seen` are the face on the canvas."""
    plain = (seen + 0.01) * zones.face * (1 - zones.features)
    skin = logs[::3, ::3][plain[::3, ::3] >= 0.5 * plain[::3, ::3].max()]
    whites, irises = _eye_pixels(view, window, face)
    small = Window(window.centre, window.side, window.angle, window.size // 4)
    around = to_log(cv2.resize(view, (small.size,) * 2, interpolation=cv2.INTER_AREA))
    layers = cv2.merge([mattes.hair, mattes.skin])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    hair, bare = cv2.split(cv2.warpAffine(layers, small.onto(mattes.window), (small.size,) * 2, flags=flags))
    hair_pixels = around[cv2.erode(hair, np.ones((2, 2))) > 0.8]
    return ColourSamples(
        _between(skin, 0.35, 0.8),
        _between(skin, 0.9, 1),
        _between(logs[zones.lips > 0.9], 0.4, 0.8),
        _between(logs[zones.brows > 0.95], 0.1, 0.5),
        _between(whites, 0.7, 0.97),
        _between(irises, 0.25, 0.75),
        _between(hair_pixels[: len(hair_pixels) * (len(hair_pixels) > 40)], 0.35, 0.8),
        _between(around.reshape(-1, 3), 0.98, 1),
        _between(around.reshape(-1, 3), 0, 0.02),
        _between(around[hair + bare < 0.1], 0, 1),
    )
