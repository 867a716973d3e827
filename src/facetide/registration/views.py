"""Pictures of a registered scan, fitted as photos are, so that all that is done to a photo can be done to it."""

from itertools import product

import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.fitting.photo import SCANNED, PhotoFit, fit_colours
from facetide.fitting.pixels import Evidence
from facetide.fitting.solver import Solution
from facetide.fitting.texture import View, lift, merge
from facetide.geometry.fields import resize
from facetide.geometry.frames import Window
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.face import FaceTexture
from facetide.model.morphable import MorphableModel
from facetide.registration.register import Registration
from facetide.registration.search import front_camera
from facetide.registration.surface import PlacedSurface, ScanRender
from facetide.segmentation.mattes import Mattes, segment

PIXELS_PER_MILLIMETRE = 1.3
_FRAME = 420.0
"""Millimetres across a view: room for the hair."""
_IRIS_RADIUS = 5.9
"""Millimetres."""
_TEXTURE_VIEWS = (0, 0), (60, 0), (-60, 0), (0, 45), (0, -45)
"""Yaw and pitch in degrees."""


def render_view(scan: PlacedSurface, scale: float, yaw: float = 0, pitch: float = 0) -> ScanRender:
    """A render of the scan in its own colours, at `scale` pixels to the millimetre."""
    side = round(_FRAME * scale)
    return scan.draw(front_camera(side, _FRAME, yaw, pitch), side, lit=False)


def is_coarse(scan: PlacedSurface) -> bool:
    """Whether its colours lie on vertices so far apart that `PIXELS_PER_MILLIMETRE` shows them all."""
    return scan.surface.texture is None and scan.surface.spacing * scan.placement.scale * PIXELS_PER_MILLIMETRE > 1


def _landmarks(view: View) -> Landmarks:
    points = view.points[: topology.COUNT]
    eyes = [[*points[eye, :2].mean(0), _IRIS_RADIUS * view.scale] for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)]
    return Landmarks(points - (0, 0, points[:, 2].mean()), np.array(eyes), presence=1.0)


def _coverage(render: ScanRender) -> Mattes:
    """Mattes in which all that was drawn is skin."""
    side = len(render.covered)
    drawn = resize(render.covered.astype(np.float32), (side // 2,) * 2) ** 4
    return Mattes(Window(np.full(2, (side - 1) / 2), side, 0, side // 2), drawn, 0 * drawn, drawn, 0 * drawn, 0 * drawn)


def fit_view(model: MorphableModel, registration: Registration, render: ScanRender) -> PhotoFit:
    """The photo fit of a view. Its geometry is known, which leaves the mattes, the baked light and the albedo."""
    template, coefficients, pixels = model.template, registration.coefficients, render.pixels
    view = View.of(template, registration.vertices, render.camera)
    landmarks, mattes = _landmarks(view), _coverage(render)
    if registration.scans[0].surface.colouring is not None:
        mattes = segment(pixels, landmarks)
    usable: Floats = sample(mattes.bare, mattes.window.from_photo(view.points[model.samples, :2]))
    solution = Solution(render.camera, coefficients, np.zeros(0))
    evidence, fine = Evidence.of(pixels, landmarks, usable), registration.vertices - model.geometry(coefficients)
    return fit_colours(model, pixels, landmarks, mattes, evidence, solution, fine, SCANNED * np.eye(model.shape_size))


def scan_texture(model: MorphableModel, registration: Registration, size: int) -> FaceTexture | None:
    """The scans' own colours in the atlas, from all round. Those of coarse scans fill an atlas of half the size."""
    scans = [scan for scan in registration.scans if scan.surface.colouring is not None]
    size = size // 2 if all(map(is_coarse, scans)) else size

    def lifted(seen: tuple[PlacedSurface, tuple[int, int]]) -> FaceTexture:
        render = render_view(seen[0], size / _FRAME, *seen[1])
        view = View.of(model.template, registration.vertices, render.camera)
        return lift(model.template, render.pixels, _coverage(render), view, size)

    return merge(model.template, each(lifted, product(scans, _TEXTURE_VIEWS))) if scans else None
