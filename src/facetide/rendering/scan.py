"""Applying a Change to a scan's own vertices and colours."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import gaussian_filter

from facetide.arrays import Floats, Indices, Pixels
from facetide.cores import both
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
from facetide.registration.portraits import fit_picture, take_picture
from facetide.registration.register import Registration
from facetide.registration.surface import ScanRender
from facetide.rendering.photo import PhotoRenderer

_MIDDLE, _THROAT = np.array([0, 20, 10]), np.array([0, -100, 20])
"""Template points: the middle of the head, and what stays in place as it grows."""
_SHAPE_REACH, _GROWTH_REACH = (160.0, 280.0), (320.0, 750.0)
"""Millimetres from the middle between which each dies away. A bust grows whole; the room behind it does not."""
_SKIN_REACH = 2.0, 12.0
"""Millimetres from the template between which a vertex stops following its fine movements."""
_ANCHORS, _ANCHOR_SLACK = 250, 8.0
_VIEWS = {0: 3.0, 50: 1.0, -50: 1.0}
"""The yaw of each portrait, and its weight."""
_PIXELS_PER_MILLIMETRE, _MOST_TEXELS, _ROW = 2.6, 2048, 1024
_COLOUR_BINS = 16


@dataclass(frozen=True)
class ScanRenderer:
    """Draws any number of changes into one registered scan."""

    model: MorphableModel
    scan: Scan
    registration: Registration
    age: float
    male: float
    seed: int = 0

    def render(self, change: Change) -> Scan:
        if not change:
            return self.scan
        vertices, scan = both(lambda: self.moved(change), lambda: self._painted(change))
        return replace(scan, vertices=vertices)

    def _painted(self, change: Change) -> Scan:
        scan = self.scan
        if scan.uv_texture is not None and scan.texture is not None:
            gain = resize(fill(self._gain(change), self._places[2]), scan.texture.shape)
            return replace(scan, uv_texture=replace(scan.uv_texture, image=_recoloured(scan.texture, gain)))
        if scan.colours is not None:
            gain = self._gain(change).reshape(-1, 3)[: len(scan.colours)]
            return replace(scan, colours=_recoloured(scan.colours, gain))
        return scan

    def moved(self, change: Change) -> Floats:
        """A smooth field carries the hair and the back of the head; the skin also takes what that field misses."""
        points, head, anchors = self._points, self.registration.vertices, self._anchors
        field = RBFInterpolator(head[anchors], change.displacement[anchors], None, _ANCHOR_SLACK, "linear", degree=1)
        near, corners, weights = self._on_head
        radius = np.linalg.norm(points - _MIDDLE, axis=1, keepdims=True)
        moves = np.zeros_like(points)
        moves[near] = field(points[near]) + mixed(change.displacement - field(head), corners, weights)
        moves *= ramp(radius, *_SHAPE_REACH[::-1])
        moves += (points + moves - _THROAT) * np.expm1(change.growth) * ramp(radius, *_GROWTH_REACH[::-1])
        placement = self.registration.scans[0].placement
        return self.scan.vertices + moves @ placement.rotation / placement.scale

    @cached_property
    def _points(self) -> Floats:
        """The scan's vertices in the template's space. Those that were not measured lie far out of reach."""
        return np.nan_to_num(self.registration.scans[0].placement(self.scan.vertices), nan=1e4)

    @cached_property
    def _anchors(self) -> Indices:
        return np.unique(clusters(self.registration.vertices, _ANCHORS), return_index=True)[1]

    @cached_property
    def _on_head(self) -> tuple[Indices, Indices, Floats]:
        """The vertices within reach, the template's corners nearest to each, and how far it follows those."""
        head, near = self.registration.vertices, np.linalg.norm(self._points - _MIDDLE, axis=1) < _SHAPE_REACH[1]
        corners, weights = Closest.of(head, self.model.template.triangles)(self._points[near], 3, 0.1)
        gaps = np.linalg.norm(mixed(head, corners, weights) - self._points[near], axis=1, keepdims=True)
        return np.flatnonzero(near), corners, weights * ramp(gaps, *_SKIN_REACH[::-1])

    @cached_property
    def _portraits(self) -> list[tuple[ScanRender, PhotoRenderer]]:
        pictures = [take_picture(self.registration.scans[0], _PIXELS_PER_MILLIMETRE, yaw) for yaw in _VIEWS]
        fits = [fit_picture(self.model, self.registration, picture) for picture in pictures]
        renderers = [PhotoRenderer(self.model, fit, self.age, self.male, self.seed) for fit in fits]
        return list(zip(pictures, renderers, strict=True))

    @cached_property
    def _places(self) -> tuple[Floats, Floats, Floats, Pixels]:
        """Images of the texels, or of the vertices in rows: where each is, its normal, 1 if in use, its colour."""
        normals: Floats = self.scan.normals() @ self.registration.scans[0].placement.rotation.T
        layout = self.scan.uv_texture and self.scan.uv_texture.in_first_tile()
        sources, split = replace(self.scan, uv_texture=layout).split_at_seams()
        if split.uv_texture is None or split.texture is None:
            shape = -(-len(normals) // _ROW), _ROW, 3
            points, normals = (np.resize(values, shape).astype(np.float32) for values in (self._points, normals))
            return points, normals, np.ones(shape[:2], np.float32), np.resize(self.scan.vertex_colours(), shape)
        height, width = (min(side, _MOST_TEXELS) for side in split.texture.shape[:2])
        texels = split.uv_texture.uv * (width, height) - 0.5
        points, used = rasterise(texels, split.triangles, self._points[sources].clip(-1e3, 1e3), (height, width))
        normals = rasterise(texels, split.triangles, normals[sources], (height, width))[0]
        return points, unit(normals), used.astype(np.float32), resize(split.texture, used.shape)

    @cached_property
    def _sights(self) -> list[tuple[Floats, Floats]]:
        """For each portrait, where it shows those places and how well."""
        points, normals, used, _ = self._places
        sights = []
        for (picture, _), weight in zip(self._portraits, _VIEWS.values(), strict=True):
            camera = picture.camera
            seen = camera.project(points.reshape(-1, 3)).reshape(points.shape)
            behind = np.abs(seen[..., 2] - sample(picture.depth, seen[..., :2], cv2.BORDER_CONSTANT)) / camera.scale
            facing = view_weight(np.abs(normals @ camera.rotation[2].astype(np.float32))) if normals.any() else 1
            sights.append((seen[..., :2], (weight * used * (facing + 0.01) * ramp(behind, 6, 3)).astype(np.float32)))
        return sights

    def _gain(self, change: Change) -> Floats:
        """The log ratio by which each place's colour changes: as in the portraits that show it."""
        points, _, _, colours = self._places
        gain, total = np.zeros_like(points), np.zeros(points.shape[:2], np.float32)
        for (picture, renderer), (places, weight) in zip(self._portraits, self._sights, strict=True):
            ratio = to_log(renderer.unmoved(change)) - to_log(picture.pixels)
            gain += sample(ratio, places, cv2.BORDER_CONSTANT) * per_channel(weight, gain)
            total += weight
        gain /= per_channel(total + 1e-6, gain)
        seen, scalp = ramp(total, 0, 0.5), ramp(points[..., 1], -90, -50) * ramp(points[..., 2], 110, 70)
        scalp *= np.linalg.norm(points - _MIDDLE, axis=2) < _SHAPE_REACH[0]
        unseen = _by_colour(gain, seen * scalp, colours) * per_channel(scalp, gain)
        return unseen + (gain - unseen) * per_channel(seen, gain)


def _by_colour(gain: Floats, known: Floats, colours: Pixels) -> Floats:
    """The usual gain of each colour, so that hair which no portrait shows turns grey with the rest."""
    levels = (np.sqrt(colours / np.float32(256)) * _COLOUR_BINS).astype(np.int32)
    bins = levels @ np.array([_COLOUR_BINS**2, _COLOUR_BINS, 1], np.int32)
    sums = [np.bincount(bins.ravel(), (known * part).ravel(), _COLOUR_BINS**3) for part in (*cv2.split(gain), 1)]
    *table, counts = (gaussian_filter(part.reshape((_COLOUR_BINS,) * 3), 0.6).ravel() for part in sums)
    return (np.column_stack(table) / (counts[:, None] + 1e-5 * counts.sum() + 1e-6)).astype(np.float32)[bins]


def _recoloured(colours: np.ndarray, gain: Floats) -> np.ndarray:
    return to_pixels(to_log(colours) + gain)
