"""Averages of faces that stand in one frame: each is warped to their mean shape, and the pixels are mixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, warped
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.colour import luma
from facetide.model.morphable import MorphableModel
from facetide.rendering.masks import outline
from facetide.rendering.warp import flow_to

_BANDS = 0.4, 0.8, 1.6
"""Millimetres of blur that part the bands of texture."""
_MOST_GAIN = 2.5
"""What many faces have in common in a fine band is mostly chance, and must not be blown up into a pattern."""
_NOISE = 0.15
"""Grey levels."""


@dataclass(frozen=True)
class Aligned:
    """A face in a frame."""

    pixels: Pixels
    landmarks: Landmarks
    view: View

    def mirrored(self, model: MorphableModel) -> "Aligned":
        twins, face, view = model.template.mirror, self.landmarks, self.view

        def flipped(points: Floats) -> Floats:
            return (points * (-1, 1, 1) + (self.pixels.shape[1] - 1, 0, 0)).astype(np.float32)

        return Aligned(
            cv2.flip(self.pixels, 1),
            replace(face, points=flipped(face.points[twins[: topology.COUNT]]), irises=flipped(face.irises[::-1])),
            replace(view, points=flipped(view.points[twins]), facing=view.facing[twins]),
        )

    def moved(self, model: MorphableModel, points: Floats, image: np.ndarray | None = None) -> Floats:
        """The pixels, or another image of the frame, when the head's vertices move to `points`."""
        flow = flow_to(model, self, points, Box.whole(self.pixels))
        return warped((self.pixels if image is None else image).astype(np.float32), flow)


def _mean(values: Sequence[Floats], weights: Sequence[float]) -> Floats:
    return np.average(values, 0, weights).astype(np.float32)


def mean_shape(faces: Sequence[Aligned], weights: Sequence[float]) -> tuple[Floats, Landmarks]:
    """The vertices and the landmarks."""
    points, irises = ([getattr(face.landmarks, part) for face in faces] for part in ("points", "irises"))
    landmarks = Landmarks(_mean(points, weights), _mean(irises, weights), 1.0)
    return _mean([face.view.points for face in faces], weights), landmarks


def _bands(pixels: Floats, scale: float) -> Floats:
    """(3, H, W) of brightness, from the finest."""
    brightness = luma(pixels)
    return -np.diff([brightness, *(blur(brightness, width * scale) for width in _BANDS)], axis=0)


def blend(
    model: MorphableModel, faces: Sequence[Aligned], weights: Sequence[float], texture: float
) -> tuple[Floats, Landmarks]:
    """The weighted average. With `texture`, each band of the face is brought back toward its members' mean strength.

    That is the method of Tiddeman, Burt and Perrett (2001), on differences of Gaussians instead of wavelets.
    """
    points, landmarks = mean_shape(faces, weights)
    scale = float(np.average([face.view.scale for face in faces], weights=weights))
    mean = np.zeros(faces[0].pixels.shape, np.float32)
    strengths = np.zeros_like(_bands(mean, scale))
    for face, share in zip(faces, np.divide(weights, sum(weights)).tolist(), strict=True):
        if share:
            pixels = face.moved(model, points)
            mean += share * pixels
            strengths += share * np.abs(_bands(pixels, scale))
    # Beyond the face the photos do not line up, and their double edges are best left soft.
    on_face = blur(outline(landmarks, "face", mean.shape), 3 * scale)
    restored = np.zeros_like(on_face)
    for band, strength, width in zip(_bands(mean, scale), strengths, _BANDS, strict=True):
        usual, own = (blur(image, 3 * width * scale) + _NOISE for image in (strength, np.abs(band)))
        restored += band * (np.minimum(usual / own, _MOST_GAIN) - 1)
    return mean + per_channel(texture * restored * ramp(on_face, 0.5, 1), mean), landmarks


def symmetrical(
    model: MorphableModel, face: Aligned, skin: Floats, shape: float, colour: float
) -> tuple[Floats, Landmarks]:
    """At amounts of 1, half-way to its mirror image. Colour is shared only where both sides are `skin`."""
    twin = face.mirrored(model)
    points, landmarks = mean_shape([face, twin], [1 - shape / 2, shape / 2])
    own, other = (
        side.moved(model, points, np.dstack([side.pixels, matte]))
        for side, matte in ((face, skin), (twin, skin[:, ::-1]))
    )
    shared = ramp(blur(np.minimum(own[..., 3], other[..., 3]), 3 * face.view.scale), 0.5, 0.95)
    return own[..., :3] + (other - own)[..., :3] * (colour / 2 * shared)[..., None], landmarks
