"""A scan as something that can be measured and drawn, whether it came as a mesh or as points."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Mask, Pixels
from facetide.cores import shared_property
from facetide.geometry.closest import Closest, dot, mixed
from facetide.geometry.cloud import clusters, group_means, triangulate, weld
from facetide.geometry.fields import blur, fill, per_channel, ramp, resize, weighted_blur
from facetide.geometry.frames import Similarity
from facetide.geometry.raster import rasterise, rasterise_with_depth
from facetide.geometry.surface import area_normals, unit
from facetide.io.meshes.scan import Scan
from facetide.model.scene import Scene

_CLAY, _BACKGROUND = np.array([232, 190, 165], np.float32), np.array([70, 80, 95], np.float32)
_LAMP = unit(np.array([0, 0.35, 1], np.float32))
_TEXTURE_SIDE = 2048
_MEDIAN_TO_DEVIATION = 1.48
"""Of the absolute values of a normal distribution."""


@dataclass(frozen=True)
class _Shading:
    """How a scan is drawn for the networks. Dark hollows give clay the eyes that they look for."""

    clay_ambient: float = 0.25
    colour_ambient: float = 0.7
    """The shares of the light that do not come from the lamp."""
    hollow_width: float = 7.0
    hollow_depths: tuple[float, float] = (-0.7, 7)
    """Millimetres: the blur from which a hollow's depth is measured, and the range of that depth."""
    hollow_shade: float = 0.13
    """Log brightness per millimetre of depth."""
    pinhole_radius: float = 3
    """Millimetres."""
    least_pinholes: float = 0.01
    """The share of the drawn area from which they are closed."""
    blur: float = 0.5
    """Pixels."""


@dataclass(frozen=True)
class _Matching:
    """When the closest point of a surface corresponds to a vertex. Each range runs from not at all to fully."""

    sideways: tuple[float, float] = (1.6, 0.8)
    """Millimetres by which it lies beside the normal, as it does at a border."""
    sideways_per_height: float = 0.5
    """What is forgiven of that, for each millimetre along the normal."""
    cosines: tuple[float, float] = (0.35, 0.7)
    """Between the two normals."""


_SHADING, _MATCHING = _Shading(), _Matching()


@dataclass(frozen=True)
class ScanRender:
    """A picture of a scan, with its depth buffer and the camera that took it."""

    pixels: Pixels
    depth: Floats
    """As the camera's `project` gives it."""
    covered: Mask
    camera: Scene


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh with normals. It is two-sided, since files disagree on the outside and clouds do not say."""

    vertices: Floats
    triangles: Indices
    normals: Floats
    colouring: Floats | None = None
    """Each vertex's colour or, with a `texture`, its position in texels."""
    texture: Pixels | None = None
    noise: float = 0.0
    """How far a cloud's points scattered about it."""

    @staticmethod
    def of(scan: Scan, kept: Mask, most: int) -> "Surface":
        """The part of a scan with the `kept` vertices, thinned to about `most` of them if it has more."""
        sources, scan = scan.split_at_seams()
        kept, texture = kept[sources], scan.texture
        colouring: np.ndarray | None = scan.colours
        if texture is not None and scan.uv_texture is not None:
            shrink = min(1, _TEXTURE_SIDE / max(texture.shape))
            texture = resize(texture, tuple(round(side * shrink) for side in texture.shape[:2]))
            colouring = scan.uv_texture.uv * texture.shape[1::-1] - 0.5
        points = scan.vertices[kept]
        triangles: Indices = (np.cumsum(kept) - 1)[scan.triangles[kept[scan.triangles.T].all(0)]]
        colouring = None if colouring is None else colouring[kept].astype(np.float32)
        welded = weld(points)
        if (thinned := welded.max() >= most) or colouring is None or not len(triangles):
            groups = clusters(points, most) if thinned else welded
            colouring = group_means(scan.vertex_colours()[kept], groups) if scan.has_colour else None
            points, triangles, texture = group_means(points, groups), groups[triangles], None
            welded = np.arange(len(points))
        triangles = triangles[(np.roll(triangles.T, 1, 0) != triangles.T).all(0)]
        if len(triangles):
            normals = unit(area_normals(group_means(points, welded), welded[triangles]))[welded]
            return Surface(points, triangles.astype(np.int32), normals.astype(np.float32), colouring, texture)
        moves, normals, triangles = triangulate(points)
        noise = _MEDIAN_TO_DEVIATION * float(np.median(np.linalg.norm(moves, axis=1)))
        return Surface(points + moves, triangles.astype(np.int32), normals.astype(np.float32), colouring, None, noise)

    @property
    def spacing(self) -> float:
        """The median length of its edges."""
        first, second = self.vertices[self.triangles[:, :2].T]
        return float(np.median(np.linalg.norm(first - second, axis=1)))

    @shared_property
    def closest(self) -> Closest:
        """The search for its closest points."""
        return Closest.of(self.vertices, self.triangles)


@dataclass(frozen=True)
class Match:
    """The correspondences between points and a surface."""

    offsets: Floats
    """(N, 3) millimetres to the closest point."""
    normals: Floats
    """(N, 3) the surface's normals there."""
    overlap: Floats
    """From 1 down to 0 where the surface ends before it reaches the point."""
    agreement: Floats
    """The overlap, brought down to 0 where the surface faces another way."""

    @property
    def distances(self) -> Floats:
        """(N,) millimetres to the closest point."""
        return np.linalg.norm(self.offsets, axis=1)


@dataclass(frozen=True)
class PlacedSurface:
    """A surface, and the transform that takes it into the template's space."""

    surface: Surface
    placement: Similarity

    def moved(self, by: Similarity) -> "PlacedSurface":
        """The same surface after a further transform."""
        return replace(self, placement=self.placement.then(by))

    def match(self, points: Floats, normals: Floats, tries: int = 1) -> Match:
        """The correspondences of (N, 3) points with normals, each among `tries` nearby triangles."""
        surface, placement = self.surface, self.placement
        corners, weights = surface.closest(placement.inverse(points), tries, 0.5 / tries)
        offsets = placement(mixed(surface.vertices, corners, weights)) - points
        sides = np.sign(dot(surface.normals[corners], (normals @ placement.rotation)[:, None]))
        theirs = unit(mixed(surface.normals, corners, weights * sides)) @ placement.rotation.T
        height = dot(offsets, theirs)
        aside = np.linalg.norm(offsets - height[:, None] * theirs, axis=1) - _MATCHING.sideways_per_height * np.abs(
            height
        )
        overlap = ramp(aside, *_MATCHING.sideways)
        return Match(offsets, theirs, overlap, overlap * ramp(dot(theirs, normals), *_MATCHING.cosines))

    def draw(self, camera: Scene, side: int, *, lit: bool = True) -> ScanRender:
        """A square render in its own colours, or as clay if it has none. Pinholes are closed."""
        surface, shape = self.surface, (side, side)
        points = camera.project(self.placement(surface.vertices).astype(np.float32))
        normals = surface.normals @ (camera.rotation @ self.placement.rotation).T.astype(np.float32)
        light = np.maximum(normals @ _LAMP * np.sign(normals[:, 2]), 0)
        if surface.colouring is None:
            drawn, covered = rasterise(points, surface.triangles, np.column_stack([points[:, 2], light]), shape)
            depth, light = cv2.split(drawn)
            smooth = weighted_blur(depth, covered.astype(np.float32), _SHADING.hollow_width * camera.scale)
            hollow = ((depth - smooth) / camera.scale).clip(*_SHADING.hollow_depths)
            shade = (_SHADING.clay_ambient + (1 - _SHADING.clay_ambient) * light) * np.exp(
                -_SHADING.hollow_shade * hollow
            )
            colours = cv2.merge([shade * channel for channel in _CLAY])
        else:
            shade = (_SHADING.colour_ambient + (1 - _SHADING.colour_ambient) * light if lit else np.ones_like(light))[
                :, None
            ]
            values = surface.colouring * shade if surface.texture is None else np.hstack([surface.colouring, shade])
            colours, covered, depth = rasterise_with_depth(points, surface.triangles, values, shape)
            if surface.texture is not None:
                across, down, shade = cv2.split(colours)
                colours = cv2.remap(surface.texture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
                colours = colours * per_channel(shade, colours)
        pinhole = 2 * round(_SHADING.pinhole_radius * camera.scale) + 1
        closed = cv2.morphologyEx(mask := covered.view(np.uint8), cv2.MORPH_CLOSE, np.ones((pinhole, pinhole)))
        if cv2.countNonZero(closed) > (1 + _SHADING.least_pinholes) * cv2.countNonZero(mask):
            colours, mask = fill(colours, covered.astype(np.float32)), closed
        ground = np.tile(_BACKGROUND, (side, side)).reshape(side, side, 3)
        pixels = blur(cv2.copyTo(colours, mask, ground), _SHADING.blur)
        return ScanRender(cv2.convertScaleAbs(pixels), depth, covered, camera)
