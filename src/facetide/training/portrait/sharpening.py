"""Teaching a network to sharpen a face, by blurring the sharpest photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import torch

from facetide.arrays import Floats, Pixels
from facetide.geometry.fields import blur, ramp, resize, weighted_blur
from facetide.geometry.frames import Pyramid, Window
from facetide.geometry.unet import Network
from facetide.landmarks.mesh import Landmarks
from facetide.landmarks.refinement import bundled
from facetide.model.colour import luma, to_log
from facetide.portrait.canvas import FACE_BOX, SCALE, Canvas
from facetide.portrait.frontal import FrontalFace, frontal_face, lifting_marks
from facetide.portrait.relief import BROADEST, HALF, LEFT, PER_MILLIMETRE, UNIT, Expectation
from facetide.portrait.shape import moment
from facetide.portrait.sharpening import FEATURES, doubled, network_inputs, softened
from facetide.portrait.zones import FaceZones
from facetide.segmentation.mattes import Mattes
from facetide.training.spoiling import Random, smooth_noise
from facetide.training.unet import train_unet

_STEPS = 5000
_SNAPSHOT_BLUR = 0.5, 1.4
"""Millimetres, at least and at most."""
_MOST_BLOTCHES = 0.09
"""Log brightness."""
_LEAST_SEEN, _MOST_STRAIN, _SMALL = 0.7, 0.8, 700
_NOISY, _SOFT = -0.35, 0.75
"""Softness beside the studio's. A photo that seems much sharper than those is full of noise."""
_PARTED = 0.1, 0.3
"""Centimetres between the lips, over which a mouth ceases to teach anything about a closed one."""


@dataclass(frozen=True)
class SharpFace:
    """A face on the FACE_BOX at the canvas's full resolution."""

    levels: Pixels
    """(2 H, 2 W) grey."""
    seen: Pixels
    """(H, W) from 0 to 255."""
    frontal: FrontalFace
    """Without its pictures."""

    @staticmethod
    def of(canvas: Canvas, photo: Pixels, face: Landmarks, mattes: Mattes) -> "SharpFace":
        """The face with these refined landmarks."""
        pyramid, millimetres = Pyramid(photo), 270
        frontal = frontal_face(canvas, pyramid, face, mattes)
        side = millimetres * bundled().mean.pose(face).scale
        window = Window(face.window.centre, side, face.window.angle, round(millimetres * SCALE))
        places = resize(
            canvas.on_face(window.from_photo(canvas.mesh(lifting_marks(face)))), (FACE_BOX.height, FACE_BOX.width)
        )
        view = cv2.cvtColor(window.cut(pyramid, interpolation=cv2.INTER_CUBIC), cv2.COLOR_RGB2GRAY)
        levels = cv2.remap(view, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return SharpFace(
            levels, cv2.convertScaleAbs(frontal.seen, alpha=255), replace(frontal, logs=np.zeros(0), seen=np.zeros(0))
        )

    def softness(self, zones: FaceZones) -> float:
        """The log of how much weaker the finest edges round the eyes and nostrils are than the broad ones."""
        logs, weight = to_log(self.levels), doubled(zones.close_features * self.seen / np.float32(255))
        grain, fine, broad = (blur(logs, millimetres * SCALE) for millimetres in (0.25, 0.6, 1.6))
        return float(np.log(np.vdot(weight, (fine - broad) ** 2) / np.vdot(weight, (grain - fine) ** 2)))


Labelled = tuple[SharpFace, float, float]
"""With its age, and how male it is."""


@dataclass(frozen=True)
class Lesson:
    """A sharp face, and what the network is told of it."""

    face: SharpFace
    age: float
    male: float
    smile: float
    blurred: float
    """Its softness, less that of the studio's photos."""


def _lesson(face: SharpFace, age: float, male: float, smile: Floats, zones: FaceZones) -> Lesson:
    return Lesson(face, age, male, float(moment(face.frontal, smile)[0]), face.softness(zones))


def lessons_of(
    studio: Sequence[Labelled], large: Sequence[Labelled], small: Sequence[Labelled], smile: Floats, zones: FaceZones
) -> list[Lesson]:
    """The studio's faces, the large ones that are clear, and the sharpest of the small ones."""
    lit, large_ones, small_ones = ([_lesson(*one, smile, zones) for one in faces] for faces in (studio, large, small))
    usual = float(np.median([one.blurred for one in lit]))

    def clear(lessons: list[Lesson], softest: float = np.inf) -> list[Lesson]:
        return [
            one
            for one in lessons
            if np.average(one.face.seen, weights=zones.face) > _LEAST_SEEN * 255
            and one.face.frontal.strain < _MOST_STRAIN
            and _NOISY < one.blurred - usual < softest
        ]

    chosen = 3 * lit + clear(large_ones, _SOFT) + sorted(clear(small_ones), key=lambda one: one.blurred)[:_SMALL]
    return [replace(one, blurred=one.blurred - usual) for one in chosen]


def _example(
    lessons: Sequence[Lesson], expectation: Expectation, zones: FaceZones, random: Random
) -> tuple[Floats, Floats]:
    lesson, way = lessons[int(random.integers(len(lessons)))], random.choice([1, -1])
    sharp = to_log(lesson.face.levels[:, ::way][:, : 2 * HALF[1]]) * np.float32(random.lognormal(0, 0.12))
    seen = lesson.face.seen[:, ::way][LEFT] / np.float32(255)
    snapshot, mean = (
        blur(resize(sharp, HALF), random.uniform(*_SNAPSHOT_BLUR) * PER_MILLIMETRE),
        luma(expectation.mean)[LEFT],
    )
    weight = seen * zones.face[LEFT] * (1 - zones.openings[LEFT])
    light = weighted_blur(snapshot - mean, weight * (1.02 - zones.brows[LEFT]) + 1e-3, BROADEST * PER_MILLIMETRE)
    patches = np.exp(0.5 * smooth_noise(HALF, 30, random)) * (0.6 + 0.4 * zones.close_features[LEFT])
    blotches = smooth_noise(HALF, random.uniform(3, 10), random) * patches * (_MOST_BLOTCHES * random.random())
    soft = softened((snapshot - mean - light + blotches) * np.minimum(3 * weight, 1), zones)
    detail = (sharp - doubled(mean + light + soft)) / np.float32(UNIT)
    parted = float(ramp(lesson.face.frontal.gape, *_PARTED))
    weight = (
        weight
        * ramp(blur(seen, 2 * PER_MILLIMETRE), 0.6, 0.95)
        * (0.3 + zones.features[LEFT])
        * (1 - parted * blur(zones.lips[LEFT], 2))
    )
    cells = detail.reshape(HALF[0], 2, HALF[1], 2).transpose(0, 2, 1, 3).reshape(*HALF, 4)
    inputs = network_inputs(soft, expectation, lesson.age, lesson.male, lesson.smile, lesson.blurred)
    return inputs, np.dstack([cells, weight.astype(np.float32)])[FEATURES]


def _error(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Of the levels, and of their steps from cell to cell, without which edges come out soft."""
    errors, weight = outputs - targets[:, :4], targets[:, 4:]
    down, across = errors.diff(dim=2).abs() * weight[:, :, 1:], errors.diff(dim=3).abs() * weight[..., 1:]
    return (errors.abs() * weight).mean() + down.mean() + across.mean()


def learn_sharpening(lessons: Sequence[Lesson], expectation: Expectation, zones: FaceZones) -> Network:
    """The network that `sharp_detail` runs."""
    return train_unet(
        partial(_example, lessons, expectation, zones), 4, _error, _STEPS, spread=0.1, widths=(32, 32, 64, 96)
    )
