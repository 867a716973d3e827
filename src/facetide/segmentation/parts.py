"""Sorting pixels into skin, hair, clothes and background.

Each part has a prior from the head's layout, and a zone from which its colours are learned. The two steps of
expectation-maximisation alternate, and between them each pixel is drawn toward neighbours that look like it.
"""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.segmentation.colours import bin_looks, off_colour
from facetide.segmentation.filters import blur, guided_filter, touching, weighted_mean
from facetide.segmentation.head import Head
from facetide.segmentation.strands import grain

_ROUNDS = 2
_SHADING = 1.8, 1.3, 1.0, 1.0
"""Bins of lightness by which skin, hair, clothes and background may differ from their samples."""
_SURPRISE = np.array([2e-5, 2e-5, 2e-4, 1e-4], np.float32)[:, None, None]
"""The density that each gives to a colour that it has not seen: clothes can be anything."""


def _priors(head: Head, person: Floats) -> Floats:
    face, upper, near = head.face, head.upper, ramp(head.from_skull, 1.1, 0.8)
    core = ramp(head.outside, -0.04, -0.16) * ramp(head.below_brows, 0.02, 0.25)
    forehead = ramp(head.outside, 0.2, 0.0) * ramp(head.below_brows, 0, -0.15)
    jaw = face * ramp(head.below_ears, 0.1, 0.3)
    skin = 0.03 * ramp(head.outside, 0.4, 0.1) + 0.15 * upper * near + 0.7 * forehead + 1.5 * (head.ears + head.neck)
    skin += 3 * face + 15 * jaw + 20 * head.features * ramp(head.below_brows, -0.08, 0.12) + 60 * core
    hair = (0.03 + ramp(head.outside, 1.0, 0.4)) * ramp(head.below_chin, 1.4, -0.2) * (1 - 0.85 * head.neck)
    clothes = (0.02 + 0.15 * (1 - upper) + 0.7 * head.torso + 0.3 * (1 - near) + 0.5 * head.neck) * (1 - 0.9 * face)
    inside = np.clip(person, 0.01, 0.995)
    inside = inside**2 / (inside**2 + (1 - inside) ** 2)
    return np.array([*(np.array([skin, hair, clothes]) * (inside / (skin + hair + clothes))), 1 - inside])


def _stranded(light: Floats) -> Floats:
    """Where the picture has upright streaks, as long hair has and most clothes lack."""
    detail = grain(light - blur(light, 1.2))
    upright, _, energy = cv2.split(blur(detail / (blur(detail[..., 2], 1.5) + 1e-5)[..., None], 3))
    return ramp(upright, -0.2, 0.3) * ramp(energy, 0.3, 0.7)


def _run_down(sources: Floats, passable: Floats) -> Floats:
    """What can be reached from the sources by going down or slantwise, as surely as the worst place on the way."""
    reach, sway = sources.copy(), np.ones((1, 3), np.uint8)
    for above, row, gate in zip(reach, reach[1:], passable[1:], strict=False):
        np.maximum(row, np.minimum(cv2.dilate(above[None], sway)[0], gate), out=row)
    return reach


def _rooted(hair: Floats, roots: Floats) -> Floats:
    """Where hair is joined to its roots."""
    return ramp(cv2.dilate(_run_down(hair * roots, ramp(hair, 0.15, 0.6)), np.ones((5, 5), np.uint8)), 0.1, 0.8)


def _drop(tone: Floats) -> Floats:
    return abs(cv2.Sobel(tone, cv2.CV_32F, 0, 1, scale=1 / 8))


def _bare(tones: Floats, texture: Floats, cheeks: Floats, head: Head) -> Floats:
    """Smooth skin that goes on from the face without an edge: a high forehead, a bald scalp, the neck and chest."""
    light, red, yellow = (tone - weighted_mean(tone, cheeks) for tone in tones)
    alike = ramp(off_colour(red, yellow), 0.3, 0.12) * ramp(light, -1.0, -0.55)
    smooth = ramp(texture / (weighted_mean(texture, cheeks) + 0.002), 1.5, 0.8)
    gate = alike * smooth * ramp(_drop(light), 0.1, 0.05)
    forehead = ramp(head.outside, -0.05, -0.1) * ramp(head.below_brows, 0, -0.05) * ramp(head.below_brows, -0.15, -0.1)
    throat = ramp(head.neck, 0.8, 1) * ramp(head.below_chin, 0, 0.05) * ramp(head.below_chin, 0.2, 0.1)
    return _run_down((gate * forehead)[::-1], gate[::-1])[::-1] + _run_down(gate * throat, gate * head.neck)


def _tresses(tones: Floats, streaks: Floats, hair: Floats, person: Floats, head: Head) -> Floats:
    """Long hair: what goes on down from the hair beside the face in much its colour, in streaks, with no edge."""
    start = ramp(hair, 0.5, 0.9) * ramp(head.below_ears, 0.1, 0.0) * ramp(head.outside, 0.03, 0.06)
    own = [weighted_mean(tone, start * ramp(head.below_brows, -0.4, 0)) for tone in tones]
    light, red, yellow = (blur(tone, 1) - usual for tone, usual in zip(tones, own, strict=True))
    alike = ramp(off_colour(red, yellow), 0.32, 0.14) * ramp(abs(light), 1.2, 0.7)
    unbroken = ramp(_drop(light) + _drop(red) + _drop(yellow) - 0.06 * streaks, 0.12, 0.06)
    gate = alike * unbroken * (0.3 + 0.7 * streaks) * ramp(person, 0.3, 0.7) * (1 - head.face)
    return _run_down(start, gate * (1 - 0.7 * head.neck**4)) * (1 - head.upper)


def _fringe(tones: Floats, streaks: Floats, cheeks: Floats, head: Head) -> Floats:
    """Dark streaks on the forehead. Skin shows through them, so their colour alone would pass for a shadow."""
    dark = ramp(tones[0] - weighted_mean(tones[0], cheeks), -0.25, -0.6)
    return dark * streaks * ramp(head.outside, 0, -0.06) * ramp(head.below_brows, 0.03, -0.03)


def _roots(hair: Floats, ponytail: Floats, head: Head) -> Floats:
    """Where this person's hair can start: on the skull, in a bun above it, or at the nape."""
    skull = np.maximum(
        ramp(head.from_skull, 0.75, 0.6), ramp(head.from_skull, 1, 0.8) * ramp(head.below_brows, -0.3, -0.45)
    )
    scalp = skull * ramp(head.below_brows, 0.0, -0.15) * ramp(head.outside, -0.03, 0.03)
    nape = ramp(head.outside, 0.02, 0.06) * ramp(head.outside, 0.35, 0.22) * ramp(head.below_chin, 0.2, 0.0)
    return np.maximum(scalp * touching(hair > 0.4, head.outside < 0.25), nape * ponytail)


def _tidy(skin: Floats, hair: Floats, tones: Floats, person: Floats, head: Head) -> tuple[Floats, Floats]:
    """Drops specks of hair, fills the lights in it that look like skin, and takes what covers the face off the skin."""
    hair = hair * touching(hair > 0.1, cv2.erode(hair, np.ones((3, 3))) > 0.5)
    closed = cv2.morphologyEx(hair, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11)))
    filled = (closed - hair) * ramp(head.outside, 0.05, 0.1) * ramp(head.ears, 0.4, 0) * ramp(person, 0.8, 0.95)
    # Food, paint or a microphone in front of the face is known only by a hue that skin never has.
    hue = blur(tones[1] - tones[2], 1)
    uncovered = np.maximum(ramp(abs(hue - weighted_mean(hue, head.cheeks)), 0.6, 0.4), head.features)
    return skin * (1 - filled) * uncovered, hair + filled


def sort_pixels(tones: Floats, texture: Floats, person: Floats, seen: Floats, head: Head) -> Floats:
    """(3, H, W): the chance of skin, hair and background. `seen` is where the photo lies."""
    person = np.maximum(person * ramp(head.from_skull - 2 * np.maximum(head.below_chin + 0.3, 0), 1.4, 1.0), head.face)
    cheeks, streaks = head.cheeks * seen, _stranded(tones[0])
    looks, fringe = bin_looks(tones, texture, cheeks), _fringe(tones, streaks, cheeks, head)
    bare = _bare(tones, texture, cheeks, head) * person * (1 - fringe)
    priors = _priors(head, person)
    priors[0] *= 1 + 10 * bare
    skin_colour = looks.colour_fit(cheeks, _SHADING[0])
    unlike_skin = 0.02 + 1 / (1 + skin_colour * looks.texture_fit(cheeks) / 1e-4)
    forehead = head.face * (1 - head.features) * head.upper * (1 - fringe) ** 2
    skin_zone = cheeks + 0.5 * (forehead + head.ears + bare) + 0.3 * head.neck * ramp(head.below_chin, 0.5, 0.1)
    shoulders = head.torso * ramp(head.below_chin, 0, 0.3) * (1 - 0.9 * head.neck) / (1 + skin_colour / 1e-4)
    zones = seen * np.array([skin_zone, head.crown * (1 - bare), shoulders * (1 - bare), ramp(head.outside, 0.9, 0.4)])

    def believe(chances: Floats, support: Floats | float) -> Floats:
        samples = chances * zones
        colours = np.array([looks.colour_fit(*pair) for pair in zip(samples, _SHADING, strict=True)])
        belief = priors * (colours + _SURPRISE) * np.sqrt([looks.texture_fit(sample) for sample in samples]) * support
        return belief / belief.sum(0)

    chances = believe(np.array([np.maximum(head.cheeks, bare), person * unlike_skin, person, 1 - person]), 1)
    hair_like = ramp(looks.colour_fit(chances[1] * zones[1], _SHADING[1]), 0, 2e-3)
    hair_like *= ramp(tones[0] - weighted_mean(tones[0], chances[1] * zones[1]), 0.8, 0.4)  # glints match white shirts
    hanging = np.maximum(_tresses(tones, streaks, chances[1], person, head) * (1 - bare) * unlike_skin, fringe)
    priors[1] *= 1 + 5 * hanging
    zones[1] += 0.4 * hanging * seen
    zones[2] *= (1 - hanging) ** 2
    chances[1] = np.maximum(chances[1], hanging)
    # A ponytail comes out from behind the neck, but so does a collar: trust it only if the clothes differ from it.
    worn = weighted_mean(hair_like, zones[2] * person)
    ponytail = hair_like * np.maximum(
        float(ramp(worn, 0.3, 0.15)) * ramp(streaks, 0.1, 0.6), float(ramp(worn, 0.12, 0.06))
    )
    roots = _roots(chances[1] * seen, ponytail, head)
    snap = guided_filter(tones, 3, 0.04)
    for _ in range(_ROUNDS):
        skin, hair, clothes, background = chances
        support = (0.15 + np.array([snap(skin), snap(hair), blur(clothes, 2), blur(background, 1)])) ** 2
        support[1] *= 0.01 + _rooted(hair, roots)
        chances = believe(chances, support)
    skin, hair, _, background = chances
    return np.array([*_tidy(skin, hair * _rooted(hair, roots), tones, person, head), background])
