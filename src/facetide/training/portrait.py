"""The demo's portrait: an average of many faces, so that it shows nobody."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.fitting.texture import View
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, like, ramp
from facetide.geometry.frames import Window, similarity
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.model.colour import from_log, to_log
from facetide.model.morphable import MorphableModel
from facetide.model.scene import Scene, rotation
from facetide.rendering.warp import flow_to, warped
from facetide.training.corpus import Example

_SIZE, _FACES = 512, 240
_CAMERA = Scene(rotation(pitch=-5), np.array([255.5, 305]), 1.7)
_GROUND = np.array([208, 212, 216], np.float32)
_SHIRT = np.array([-0.75, -0.35, 0.0], np.float32)
"""Log colour, beside the skin's. Everybody is given the same."""


def _aligned(example: Example, model: MorphableModel, target: View) -> tuple[Floats, Floats, float]:
    """The photo's log colours moved onto the target head, where they show the person, and how well the photo suits."""
    fit = example.fit(model)
    onto = similarity(target.points[:, :2], fit.view.points[:, :2], model.template.face)
    angle = float(np.arctan2(onto.rotation[1, 0], onto.rotation[0, 0]))
    window = Window(onto(np.full(2, (_SIZE - 1) / 2)), _SIZE * onto.scale, angle, _SIZE)
    pixels = window.cut(fit.pixels)
    view = replace(fit.view, points=np.c_[window.from_photo(fit.view.points[:, :2]), fit.view.points[:, 2]])
    flow = flow_to(model, replace(fit, pixels=pixels, view=view, scene=_CAMERA), target.points, Box.whole(pixels))
    mattes = cv2.merge([fit.mattes.person, fit.mattes.hair, fit.mattes.skin])
    mattes = warped(cv2.warpAffine(mattes, fit.mattes.window.onto(window), (_SIZE, _SIZE)), flow).clip(0, 1)
    person, hair, skin = cv2.split(mattes)
    logs = warped(to_log(pixels), flow) - fit.face.tone
    logs += (_SHIRT - logs) * like(np.clip(1 - hair - skin, 0, 1), logs)
    unlike = ((fit.scene.yaw_and_pitch - (0, -5)) ** 2).sum() / 15**2 + (fit.face.expression[:3] ** 2).sum() / 3
    forehead = sample(skin, target.points[topology.OVAL[-3:] + topology.OVAL[:4], :2]).mean()
    crown = sample(hair, target.points[[topology.FOREHEAD], :2] - (0, 40 * target.scale)).item()
    return logs, person, float(fit.face.colourfulness * forehead**2 * crown / (1 + unlike) + 1e-3)


def average_portrait(model: MorphableModel, examples: Sequence[Example], vertices: Floats, tone: Floats) -> Pixels:
    """The largest of these photos, each moved onto a head with these vertices, on a plain ground."""
    target = View.of(model.template, vertices, _CAMERA)
    logs, cover, total = np.zeros((_SIZE, _SIZE, 3), np.float32), np.zeros((_SIZE, _SIZE), np.float32), 1e-6
    for example in sorted(examples, key=lambda example: -example.landmarks.size)[:_FACES]:
        aligned, person, suits = _aligned(example, model, target)
        logs, cover, total = logs + aligned * like(suits * person, logs), cover + suits * person, total + suits
    logs = (logs + logs[:, ::-1]) / like(cover + cover[:, ::-1] + 1e-6, logs)
    cover = (cover + cover[:, ::-1]) / (2 * total)
    logs += 0.7 * (logs - blur(logs, 2))  # averaging blurs
    picture = _GROUND + (from_log(fill(logs, ramp(cover, 0.05, 0.3)) + tone) - _GROUND) * like(
        ramp(cover, 0.3, 0.55), logs
    )
    return picture.clip(0, 255).round().astype(np.uint8)
