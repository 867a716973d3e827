"""A scan as something that can be measured and drawn, whether it came as a mesh or as points."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Mask, Pixels
from facetide.geometry.closest import Closest, dot, mixed
from facetide.geometry.cloud import averaged, cells, clusters, skin_cloud
from facetide.geometry.fields import blur, fill, per_channel, ramp, resize, weighted_blur
from facetide.geometry.frames import Similarity
from facetide.geometry.raster import rasterise, sample
from facetide.geometry.surface import area_normals, unit
from facetide.io.meshes.scan import Scan
from facetide.model.scene import Scene

_CLAY, _GROUND = np.array([232, 190, 165], np.float32), np.array([70, 80, 95], np.float32)
_LAMP = unit(np.array([0, 0.35, 1], np.float32))
_HOLLOW_WIDTH, _HOLLOW_SHADE = 7.0, 0.13
"""Millimetres, and log brightness per millimetre of depth. Dark hollows give clay the eyes that networks look for."""
_TEXTURE_SIDE = 2048


@dataclass(frozen=True)
class ScanRender:
    pixels: Pixels
    depth: Floats
    """As the camera's `project` gives it."""
    covered: Mask
    camera: Scene


@dataclass(frozen=True, eq=False)
class Surface:
    """Both sides count as its outside, since files disagree on that and clouds do not say."""

    vertices: Floats
    triangles: Indices
    normals: Floats
    paint: Floats | None = None
    """Each vertex's colour, or with a `texture` its pixel there."""
    texture: Pixels | None = None
    noise: float = 0.0
    """How far a cloud's points scattered about it."""

    @staticmethod
    def of(scan: Scan, kept: Mask, most: int) -> "Surface":
        """The part of a scan with the `kept` vertices, thinned to about `most` of them if it has more."""
        sources, scan = scan.split_at_seams()
        kept, texture = kept[sources], scan.texture
        paint: np.ndarray | None = scan.colours
        if texture is not None and scan.uv_texture is not None:
            shrink = min(1, _TEXTURE_SIDE / max(texture.shape))
            texture = resize(texture, tuple(round(side * shrink) for side in texture.shape[:2]))
            paint = scan.uv_texture.uv * texture.shape[1::-1] - 0.5
        points = scan.vertices[kept]
        triangles: Indices = (np.cumsum(kept) - 1)[scan.triangles[kept[scan.triangles].all(1)]]
        paint = None if paint is None else paint[kept].astype(np.float32)
        welded = cells(points, 2e-6 * np.ptp(points, axis=0).max())
        if (thinned := welded.max() >= most) or paint is None or not len(triangles):
            groups = clusters(points, most) if thinned else welded
            paint = averaged(scan.vertex_colours()[kept], groups) if scan.has_colour else None
            points, triangles, texture = averaged(points, groups), groups[triangles], None
            welded = np.arange(len(points))
        triangles = triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]
        if len(triangles):
            normals = unit(area_normals(averaged(points, welded), welded[triangles]))[welded]
            return Surface(points, triangles.astype(np.int32), normals.astype(np.float32), paint, texture)
        moves, normals, triangles = skin_cloud(points)
        noise = 1.48 * float(np.median(np.linalg.norm(moves, axis=1)))
        return Surface(points + moves, triangles.astype(np.int32), normals.astype(np.float32), paint, None, noise)

    @cached_property
    def closest(self) -> Closest:
        return Closest.of(self.vertices, self.triangles)


@dataclass(frozen=True)
class Match:
    """How points lie beside a surface."""

    offsets: Floats
    """(N, 3) millimetres to the closest point."""
    normals: Floats
    """The surface's own there."""
    overlap: Floats
    """From 1 down to 0 where the surface ends before it reaches the point."""
    agreement: Floats
    """The overlap, brought down to 0 where the surface faces another way."""

    @property
    def distances(self) -> Floats:
        return np.linalg.norm(self.offsets, axis=1)


@dataclass(frozen=True)
class Placed:
    """A surface in the template's space."""

    surface: Surface
    placement: Similarity

    def moved(self, by: Similarity) -> "Placed":
        return replace(self, placement=self.placement.then(by))

    def match(self, points: Floats, normals: Floats, tries: int = 1) -> Match:
        surface, placement = self.surface, self.placement
        corners, weights = surface.closest(placement.inverse(points), tries, 0.5 / tries)
        offsets = placement(mixed(surface.vertices, corners, weights)) - points
        sides = np.sign(dot(surface.normals[corners], (normals @ placement.rotation)[:, None]))
        theirs = unit(mixed(surface.normals, corners, weights * sides)) @ placement.rotation.T
        height = dot(offsets, theirs)
        aside = np.linalg.norm(offsets - height[:, None] * theirs, axis=1) - 0.5 * np.abs(height)
        overlap = ramp(aside, 1.6, 0.8)
        return Match(offsets, theirs, overlap, overlap * ramp(dot(theirs, normals), 0.35, 0.7))

    def draw(self, camera: Scene, side: int, *, lit: bool = True) -> ScanRender:
        """In its own colours, or as clay if it has none. Pinholes are closed."""
        surface, shape = self.surface, (side, side)
        points = camera.project(self.placement(surface.vertices).astype(np.float32))
        normals = surface.normals @ (camera.rotation @ self.placement.rotation).T.astype(np.float32)
        light = np.maximum(normals @ _LAMP * np.sign(normals[:, 2]), 0)
        drawn, covered = rasterise(points, surface.triangles, np.column_stack([points[:, 2], light]), shape)
        depth, light = cv2.split(drawn)
        seen = covered.astype(np.float32)
        if surface.paint is None:
            hollow = (depth - weighted_blur(depth, seen, _HOLLOW_WIDTH * camera.scale)) / camera.scale
            shade = (0.25 + 0.75 * light) * np.exp(-_HOLLOW_SHADE * hollow.clip(-0.7, 7))
            colours = cv2.merge([shade * channel for channel in _CLAY])
        else:
            colours = rasterise(points, surface.triangles, surface.paint, shape)[0]
            if surface.texture is not None:
                colours = sample(surface.texture, colours, cv2.BORDER_WRAP).astype(np.float32)
            colours = colours * per_channel(0.7 + 0.3 * light, colours) if lit else colours
        closed = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((2 * round(3 * camera.scale) + 1,) * 2))
        if (closed - seen).sum() > 0.01 * seen.sum():
            colours, seen = fill(colours, seen), closed
        pixels = blur(_GROUND + (colours - _GROUND) * per_channel(seen, colours), 0.5)
        return ScanRender(cv2.convertScaleAbs(pixels), depth, covered, camera)
