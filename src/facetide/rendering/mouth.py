"""Drawing teeth and the inside of the mouth, where a change parts the lips or a child outgrows their milk teeth."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.appearance.lips import gap_of
from facetide.appearance.smile import TEETH_PER_MILLIMETRE
from facetide.appearance.teeth import inside_of_mouth, shaded_by_lips, teeth_shown
from facetide.arrays import Floats, Span
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp
from facetide.geometry.polygons import polygon
from facetide.geometry.raster import rasterise
from facetide.io.images.photo import Photo
from facetide.landmarks import topology
from facetide.model.colour import LUMA, luma
from facetide.segmentation.lighting import Lighting

_UPPER = 13


@dataclass(frozen=True)
class _Mouth:
    """Tuned values of the mouth. Lengths are millimetres."""

    open: Span = 1.2, 2.2  # the growth of the gap at which the inside comes to show
    stretched: float = 0.8  # the old gap's share of the new, below which the photo's own teeth no longer serve
    toothy: float = 4.5  # the gap from which a child surely shows teeth
    arch: tuple[float, float] = 4, 45  # the front teeth's depth behind the lip, and twice the arch's radius
    white: tuple[float, float] = 1.52, 1.33  # the teeth's least brightness, over that of grey hair and of the skin
    bounce: float = 0.08  # the power of the skin's hue in the light that reaches them
    rim: float = 0.42  # the blur of the lips' edge


_MOUTH = _Mouth()


def _on_arch(fit: PhotoFit, edge: Floats, box: Box) -> Floats:
    """For each cell, millimetres across and down from the `edge` of the front teeth, on their upright arch."""
    across, down = np.meshgrid(np.linspace(-45, 45, 19), [-40, 50])
    places = np.column_stack([across.ravel(), down.ravel()])
    depth = np.minimum(places[:, 0] ** 2, 25**2) / _MOUTH.arch[1] + _MOUTH.arch[0]
    points = fit.scene.project((edge + np.column_stack([places * (1, -1), -depth])).astype(np.float32))
    row = across.shape[1]
    first = np.arange(row - 1)[:, None]
    triangles = np.vstack([np.add(first, corners) for corners in ((0, 1, row), (1, row + 1, row))])
    return np.ascontiguousarray(rasterise(box.from_photo(points), triangles, places, box.shape, fill=-45)[0])


def share_redrawn(before: Floats, after: Floats, new_teeth: float, *, was_open: bool) -> float:
    """How far the inside of the mouth must be drawn anew, between two heads. Two rows of teeth cannot be mixed."""
    old, new = gap_of(before), gap_of(after)
    if not was_open:
        return float(ramp(new - old, *_MOUTH.open))
    return float(old < _MOUTH.stretched * new - _MOUTH.open[0] or (new_teeth > 0.5 and old > _MOUTH.toothy))


def mouth_layer(fit: PhotoFit, vertices: Floats, lighting: Lighting, softness: float) -> tuple[Box, Floats, Floats]:
    """The inside of the mouth between the lips of a head: a box of the fitted photo, sRGB colours, and their cover.

    `softness` is the photo's blur in millimetres.
    """
    scale, lips = fit.scene.scale, vertices[topology.INNER_LIPS]
    outline = fit.scene.project(lips)[:, :2]
    box = Box.around(outline, 4 * scale, Box.whole(fit.pixels)).with_cells(scale / TEETH_PER_MILLIMETRE)
    millimetre, width, gap = scale / float(box.cell[0]), float(np.ptp(lips[:, 0])), gap_of(vertices)
    places = _on_arch(fit, vertices[_UPPER] - (0, teeth_shown(gap), 0), box)
    opening = ramp(blur(polygon(box.shape, box.from_photo(outline)), 0.7 * millimetre), 0.4, 0.6)
    across, down = cv2.split(places)
    inside = shaded_by_lips(inside_of_mouth(across, down, gap, width / 2), opening, millimetre)
    light = luma(inside) * max(
        _MOUTH.white[0] * lighting.white_hair, _MOUTH.white[1] * float(lighting.complexion @ LUMA)
    )
    inside *= (lighting.complexion / (lighting.complexion @ LUMA)) ** _MOUTH.bounce
    hue = (inside / per_channel(luma(inside) + 1e-6, inside)) ** (lighting.colourful * fit.face.colourfulness)
    colours = cv2.merge(list(lighting.neutral(light))) * hue
    softness = float(np.hypot(softness, 0.4 / scale)) * millimetre
    return box, blur(colours, softness).clip(0, 255), blur(opening, np.hypot(softness, _MOUTH.rim * millimetre))


def with_mouth(
    photo: Photo, fit: PhotoFit, vertices: Floats, lighting: Lighting, softness: float, share: float
) -> Photo:
    """The warped photo, with this share of the `mouth_layer` of the head that it now shows."""
    box, colours, cover = mouth_layer(fit, vertices, lighting, softness)
    return photo.overlaid(box, colours, share * cover)
