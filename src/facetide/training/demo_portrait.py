"""The demo's portrait: an average of many faces, so that it shows nobody."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, per_channel, pixel_grid, ramp, warped
from facetide.geometry.frames import Window, similarity
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.model.colour import to_log, to_pixels
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.rendering.warp import flow_to
from facetide.training.corpus import Example

_SIZE, _FACES = 512, 150
_CAMERA = Scene(rotation(pitch=-5), np.array([255.5, 290]), 1.55)
_GROUND, _SHIRT = np.array([[0.0, 0.25, 0.42], [-0.6, -0.2, 0.12]], np.float32)
"""Log colours, beside the skin's."""


def _shows_whole_head(example: Example) -> bool:
    return min(example.pixels().shape[:2]) > 1.75 * example.landmarks.size


def _aligned(example: Example, model: MorphableModel, target: View) -> tuple[Floats, Floats]:
    """The photo's log colours moved onto the target head, and the weights of its skin, hair, clothes and ground."""
    fit = example.fit(model)
    onto = similarity(target.points[:, :2], fit.view.points[:, :2], model.template.face)
    angle = float(np.arctan2(onto.rotation[1, 0], onto.rotation[0, 0]))
    window = Window(onto(np.full(2, (_SIZE - 1) / 2)), _SIZE * onto.scale, angle, _SIZE)
    pixels = window.cut(fit.pixels)
    view = replace(fit.view, points=np.c_[window.from_photo(fit.view.points[:, :2]), fit.view.points[:, 2]])
    flow = flow_to(model, replace(fit, pixels=pixels, view=view, scene=_CAMERA), target.points, Box.whole(pixels))
    mattes = cv2.merge([fit.mattes.person, fit.mattes.hair, fit.mattes.skin])
    person, hair, skin = cv2.split(cv2.warpAffine(mattes, fit.mattes.window.onto(window), (_SIZE, _SIZE)))
    parts = cv2.merge([skin, hair, np.clip(person - hair - skin, 0, 1), 1 - person])
    within = blur(window.cut(np.ones(fit.pixels.shape[:2], np.float32), cv2.BORDER_CONSTANT), 12) ** 8
    forehead = sample(skin, view.points[topology.OVAL[-3:] + topology.OVAL[:4], :2]).mean()
    unlike = ((fit.scene.yaw_and_pitch - (0, -5)) ** 2).sum() / 20**2 + (fit.face.expression[:3] ** 2).sum() / 6
    suits = float(fit.face.colourfulness * (forehead + 0.2) / (1 + unlike))
    return warped(to_log(pixels) - fit.face.tone, flow), warped(parts * per_channel(suits * within, parts), flow).clip(
        0
    )


def average_portrait(model: MorphableModel, examples: Sequence[Example], vertices: Floats, tone: Floats) -> Pixels:
    """The largest of these photos, each moved onto a head with these vertices."""
    target = View.of(model.template, vertices, _CAMERA)
    ranked = sorted(examples, key=lambda example: (not _shows_whole_head(example), -example.landmarks.size))
    totals, weights = np.zeros((2, _SIZE, _SIZE, 3), np.float32), np.full((4, _SIZE, _SIZE), 1e-4, np.float32)
    for example in ranked[:_FACES]:
        logs, parts = _aligned(example, model, target)
        totals += [logs * per_channel(part, logs) for part in cv2.split(parts)[:2]]
        weights += cv2.split(parts)
    totals, weights = totals + totals[:, :, ::-1], weights + weights[:, :, ::-1]
    skin, hair = (
        fill(total / per_channel(weight, total), ramp(weight, 0.05 * weight.max(), 0.3 * weight.max()))
        for total, weight in zip(totals, weights[:2], strict=True)
    )
    # Each pixel goes to the part that most photos have there, or the outline would be a haze.
    shares = np.array([blur(weight, 3) for weight in weights])
    # The few photos that reach high above the head have the tallest hair.
    shares[3] += 0.25 * shares.sum(0).max() * ramp(pixel_grid(skin.shape)[..., 1], _SIZE / 3, 0)
    inside = ramp(shares[:3].sum(0) / shares.sum(0), 0.4, 0.62)
    shares[:3] = (shares[:3] / shares[:3].max(0)) ** 2.5
    shares = np.array([*(inside * shares[:3] / shares[:3].sum(0)), 1 - inside])
    mean = (shares[..., None] * np.broadcast_arrays(skin, hair, _SHIRT, _GROUND)).sum(0)
    sharpened = mean + 0.9 * (mean - blur(mean, 2.5))  # averaging blurs
    return to_pixels(sharpened + tone)
