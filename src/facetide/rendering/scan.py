"""Applying a Change to a scan's own vertices and colours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from facetide.appearance.relief import creasable
from facetide.arrays import Floats, Indices, Pixels
from facetide.cores import both, each, shared_property
from facetide.fitting.photo import PhotoFit
from facetide.fitting.texture import view_weight
from facetide.geometry.closest import Closest, mixed
from facetide.geometry.cloud import clusters
from facetide.geometry.fields import fill, per_channel, ramp, resize
from facetide.geometry.raster import rasterise, sample
from facetide.geometry.surface import unit
from facetide.io.meshes.scan import Scan
from facetide.model.change import Change
from facetide.model.colour import to_log, to_pixels
from facetide.model.morphable import MorphableModel
from facetide.registration.register import Registration
from facetide.registration.surface import ScanRender
from facetide.registration.views import PIXELS_PER_MILLIMETRE, fit_view, is_coarse, render_view
from facetide.rendering.photo import PhotoRenderer

_MIDDLE, _THROAT = np.array([0, 20, 10]), np.array([0, -100, 20])
"""Template points: the middle of the head, and what stays in place as it grows."""
_VIEWS = {0: 3.0, 50: 1.0, -50: 1.0}
"""The yaw of each view in degrees, and its weight."""
_MOST_TEXELS, _ROW = 2048, 1024
_AT_ONCE = 1000
"""Points whose distances to all anchors stay in the processor's cache."""
_LOGS = to_log(np.arange(256))


@dataclass(frozen=True)
class _Deformation:
    """How the template's moves spread to a scan. Ranges are in millimetres, from no effect to the full one."""

    shape_radii: tuple[float, float] = (280.0, 160.0)
    growth_radii: tuple[float, float] = (750.0, 320.0)
    """From the middle of the head. A bust grows whole; the room behind it does not."""
    skin_gaps: tuple[float, float] = (12.0, 2.0)
    """From the template, whose fine movements the skin follows."""
    anchors: int = 250
    smoothing: float = 8.0
    """The centres and the smoothing of the radial basis functions that carry everything else."""


@dataclass(frozen=True)
class _Recolouring:
    """How the views' changes of colour go back to a scan. Ranges run from no effect to the full one."""

    depth_gaps: tuple[float, float] = (6, 3)
    """Millimetres between a point and the surface that a view shows in its place."""
    grazing_weight: float = 0.01
    seen_weights: tuple[float, float] = (0, 0.5)
    """The sum of the views' weights at a point."""
    scalp_y: tuple[float, float] = (-90, -50)
    scalp_z: tuple[float, float] = (110, 70)
    """Millimetres in the template's space, where hair may lie that no view shows."""
    colour_bins: int = 16
    bin_blur: float = 0.6
    """The bins along each channel, and their blur in bins, of the table that changes such hair by its colour."""


_DEFORMATION, _RECOLOURING = _Deformation(), _Recolouring()


class _Texels(NamedTuple):
    """Images of what lies at each texel. Without a texture, the vertices stand in rows in their place."""

    points: Floats
    normals: Floats
    used: Floats
    """1 where a triangle covers the texel."""
    colours: Pixels


@dataclass(frozen=True)
class ScanRenderer:
    """Draws any number of changes into one registered scan."""

    model: MorphableModel
    scan: Scan
    registration: Registration
    age: float
    male: float
    front: tuple[ScanRender, PhotoFit]
    """The view from the front that the person was read from."""
    seed: int = 0

    def prepare(self, later: float) -> None:
        """Do the work on the colours that needs no change yet, so that another core can make the change meanwhile."""
        if self.scan.has_colour:
            each(lambda view: view[1].painter.prepare(later), self._views)

    def render(self, change: Change) -> Scan:
        """The scan, moved and recoloured."""
        if not change:
            return self.scan
        vertices, _ = both(lambda: self.moved(change), lambda: self.scan.has_colour and self._projections)
        return replace(self._with_new_colours(change), vertices=vertices)

    def _with_new_colours(self, change: Change) -> Scan:
        scan = self.scan
        if scan.uv_texture is not None and scan.texture is not None:
            gain = resize(fill(self._gain(change), self._texels.used), scan.texture.shape)
            image, normals = _recoloured(scan.texture, gain), self._normal_map(change) if change.relief.any() else None
            return replace(scan, uv_texture=replace(scan.uv_texture, image=image, normal_map=normals))
        if scan.colours is not None:
            gain = self._gain(change).reshape(-1, 3)[: len(scan.colours)]
            return replace(scan, colours=_recoloured(scan.colours, gain))
        return scan

    def moved(self, change: Change) -> Floats:
        """The scan's (V, 3) changed vertices. A smooth field carries them all; the skin also takes what it misses."""
        points, head, anchors = self._points, self.registration.vertices, self._anchors
        field = _smooth_field(head[anchors], change.displacement[anchors])
        near, corners, weights = self._on_head
        radius = np.linalg.norm(points - _MIDDLE, axis=1, keepdims=True)
        moves = np.zeros_like(points)
        moves[near] = field(points[near]) + mixed(change.displacement - field(head), corners, weights)
        moves *= ramp(radius, *_DEFORMATION.shape_radii)
        moves += (points + moves - _THROAT) * np.expm1(change.growth) * ramp(radius, *_DEFORMATION.growth_radii)
        placement = self.registration.scans[0].placement
        return self.scan.vertices + moves @ placement.rotation / placement.scale

    @shared_property
    def _points(self) -> Floats:
        """The scan's vertices in the template's space. Those that were not measured lie far out of reach."""
        return np.nan_to_num(self.registration.scans[0].placement(self.scan.vertices), nan=1e4)

    @shared_property
    def _anchors(self) -> Indices:
        return np.unique(clusters(self.registration.vertices, _DEFORMATION.anchors), return_index=True)[1]

    @shared_property
    def _on_head(self) -> tuple[Indices, Indices, Floats]:
        """The vertices within reach, the template's corners nearest to each, and how far it follows those."""
        head = self.registration.vertices
        near = np.linalg.norm(self._points - _MIDDLE, axis=1) < max(_DEFORMATION.shape_radii)
        corners, weights = Closest.of(head, self.model.template.triangles)(self._points[near], 3, 0.1)
        gaps = np.linalg.norm(mixed(head, corners, weights) - self._points[near], axis=1, keepdims=True)
        return np.flatnonzero(near), corners, weights * ramp(gaps, *_DEFORMATION.skin_gaps)

    @shared_property
    def _views(self) -> list[tuple[ScanRender, PhotoRenderer]]:
        placed = self.registration.scans[0]
        is_fine = self.scan.texture is not None or not is_coarse(placed)

        def view(yaw: float) -> tuple[ScanRender, PhotoRenderer]:
            render, fit = self.front
            if yaw or is_fine:
                render = render_view(placed, PIXELS_PER_MILLIMETRE * (2 if is_fine else 1), yaw)
                fit = fit_view(self.model, self.registration, render)
            return render, PhotoRenderer(self.model, fit, self.age, self.male, self.seed)

        return each(view, _VIEWS)

    @shared_property
    def _texels(self) -> _Texels:
        normals: Floats = self.scan.normals() @ self.registration.scans[0].placement.rotation.T
        layout = self.scan.uv_texture and self.scan.uv_texture.in_first_tile()
        sources, split = replace(self.scan, uv_texture=layout).split_at_seams()
        if split.uv_texture is None or split.texture is None:
            shape = -(-len(normals) // _ROW), _ROW, 3
            points, normals = (np.resize(values, shape).astype(np.float32) for values in (self._points, normals))
            colours = np.resize(self.scan.vertex_colours(), shape)
            return _Texels(points, normals, np.ones(shape[:2], np.float32), colours)
        height, width = (min(side, _MOST_TEXELS) for side in split.texture.shape[:2])
        texels = split.uv_texture.uv * (width, height) - 0.5
        points, used = rasterise(texels, split.triangles, self._points[sources].clip(-1e3, 1e3), (height, width))
        normals = rasterise(texels, split.triangles, normals[sources], (height, width))[0]
        return _Texels(points, unit(normals), used.astype(np.float32), resize(split.texture, used.shape))

    @shared_property
    def _projections(self) -> list[tuple[Floats, Floats]]:
        """For each view, the pixel at which it shows each texel, and its weight there."""
        points, normals, used, _ = self._texels
        projections = []
        for (render, _), weight in zip(self._views, _VIEWS.values(), strict=True):
            camera = render.camera
            origin, *axes = camera.project(np.eye(4, 3, -1))  # it is orthographic, and so a matrix
            matrix = np.column_stack([*(axes - origin), origin])
            pixels, depth = cv2.transform(points, matrix[:2]), cv2.transform(points, matrix[2:])
            behind = cv2.absdiff(depth, sample(render.depth, pixels, cv2.BORDER_CONSTANT)) / np.float32(camera.scale)
            facing = view_weight(np.abs(cv2.transform(normals, camera.rotation[2:]))) if normals.any() else 1
            weights = weight * used * (facing + _RECOLOURING.grazing_weight) * ramp(behind, *_RECOLOURING.depth_gaps)
            projections.append((pixels, weights.astype(np.float32, copy=False)))
        return projections

    def _normal_map(self, change: Change) -> Pixels:
        """The change's relief in the scan's own texture, as tangent-space normals."""
        points, _, used, _ = self._texels
        relief = change.relief * creasable(self.model.template)
        heights, total = np.zeros_like(used), np.full_like(used, _RECOLOURING.grazing_weight)
        for (_, renderer), (pixels, weight) in zip(self._views, self._projections, strict=True):
            heights += sample(renderer.laid(relief), pixels, cv2.BORDER_CONSTANT) * weight
            total += weight
        inside = cv2.erode(used, None)  # at the edge of a chart, the next texel is somewhere else
        heights /= total
        across, down = (_steps(heights, axis) * inside / (_lengths(_steps(points, axis)) + 1e-3) for axis in (0, 1))
        up = 1 / np.sqrt(across**2 + down**2 + 1)
        return cv2.merge([cv2.convertScaleAbs(part, None, 127.5, 127.5) for part in (-across * up, down * up, up)])

    def _gain(self, change: Change) -> Floats:
        """The log ratio by which each texel's colour changes: as in the views that show it."""
        points, _, _, colours = self._texels
        gain, total = np.zeros_like(points), np.zeros(points.shape[:2], np.float32)

        def ratio_in(view: tuple[ScanRender, PhotoRenderer]) -> Floats:
            return cv2.LUT(view[1].unmoved(change), _LOGS) - cv2.LUT(view[0].pixels, _LOGS)

        for ratio, (pixels, weight) in zip(each(ratio_in, self._views), self._projections, strict=True):
            gain += sample(ratio, pixels, cv2.BORDER_CONSTANT) * per_channel(weight, gain)
            total += weight
        gain /= per_channel(total + 1e-6, gain)
        seen = ramp(total, *_RECOLOURING.seen_weights)
        scalp = ramp(points[..., 1], *_RECOLOURING.scalp_y) * ramp(points[..., 2], *_RECOLOURING.scalp_z)
        scalp *= _lengths(cv2.subtract(points, (*_MIDDLE.tolist(), 0))) < min(_DEFORMATION.shape_radii)
        unseen = _by_colour(gain, seen * scalp, colours) * per_channel(scalp, gain)
        return cv2.blendLinear(unseen, gain, 1 - seen, seen)


def _smooth_field(anchors: Floats, moves: Floats) -> Callable[[Floats], Floats]:
    """The function of (N, 3) points that nearly takes these values at the anchors: `affine - sum_a w_a |point - a|`.

    This is SciPy's `RBFInterpolator` with a linear kernel, which takes longer to import than to run.
    """

    def affine(points: Floats) -> Floats:
        return np.column_stack([np.ones(len(points)), points])

    spread, linear = _DEFORMATION.smoothing * np.eye(len(anchors)) - cdist(anchors, anchors), affine(anchors)
    system = np.block([[spread, linear], [linear.T, np.zeros((4, 4))]])
    weights, slopes = np.split(np.linalg.solve(system, np.pad(moves, ((0, 4), (0, 0)))), [-4])

    def field(points: Floats) -> Floats:
        parts = np.array_split(points, 1 + len(points) // _AT_ONCE)
        return affine(points) @ slopes - np.vstack(each(lambda part: cdist(part, anchors) @ weights, parts))

    return field


def _lengths(vectors: Floats) -> Floats:
    """The (H, W) lengths of an image of vectors. NumPy is slow over a short last axis."""
    return np.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3))))


def _steps(image: Floats, axis: int) -> Floats:
    """The central differences along x, which is axis 0, or along y."""
    return cv2.Sobel(image, -1, 1 - axis, axis, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)


def _by_colour(gain: Floats, known: Floats, colours: Pixels) -> Floats:
    """The usual gain of each colour, so that hair which no view shows turns grey with the rest."""
    side = _RECOLOURING.colour_bins
    levels = cv2.LUT(colours, np.floor(np.sqrt(np.arange(256, dtype=np.float32) / 256) * side))
    bins = cv2.transform(levels, np.array([[side**2, side, 1]], float)).astype(np.intp)
    sums = [np.bincount(bins.ravel(), (known * part).ravel(), side**3) for part in (*cv2.split(gain), 1)]
    *table, counts = (gaussian_filter(part.reshape((side,) * 3), _RECOLOURING.bin_blur).ravel() for part in sums)
    return (np.column_stack(table) / (counts[:, None] + 1e-5 * counts.sum() + 1e-6)).astype(np.float32).take(bins, 0)


def _recoloured(colours: np.ndarray, gain: Floats) -> np.ndarray:
    return to_pixels(to_log(colours) + gain)
