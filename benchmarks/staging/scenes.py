"""Clips of two or three people, with crossings, exits, cuts, dissolves, flashes and changes of light."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Mask, Pixels
from facetide.geometry.fields import ramp
from staging.actors import Actor, lay_on, tiled_wall

SHAPE, SHOT_FRAMES, _DISSOLVE_FRAMES = (240, 640), 40, 12
_JOINS = "cut", "cut", "dissolve"
_MOVES = "stand", "cross", "cross", "leave"
_LIGHTS = "even", "flash", "dimming", "coloured"
_PLACES = {1: [320], 2: [170, 470], 3: [110, 320, 530]}
_CORE = 0.7
"""The part of a face's outline within which it is checked for change."""


@dataclass(frozen=True)
class Face:
    """Where one person's face is in a frame."""

    seen: Mask
    """The pixels of its middle that nothing covers."""
    share: float
    """Of the whole face, what shows. In a dissolve, it is scaled by the shot's share of the picture."""


@dataclass(frozen=True)
class Staged:
    pixels: Pixels
    faces: list[tuple[str, Face]]
    """With the name of each one's person."""


def _filled(outline: Floats) -> Mask:
    return cv2.fillPoly(np.zeros(SHAPE, np.uint8), [outline.astype(np.int32)], 1) > 0


def _lit(picture: Pixels, kind: str, number: int, moment: int, tint: Floats) -> Pixels:
    """The picture in a light that changes at the frame `moment`."""
    if kind == "flash" and moment <= number <= moment + moment % 2:
        return cv2.convertScaleAbs(picture, alpha=1.5, beta=50)
    gains = {
        "dimming": np.full(3, 1 - 0.5 * ramp(number, moment - 5, moment + 5)),
        "coloured": tint ** (number > moment),
    }
    return cv2.transform(picture, np.diag(gains.get(kind, np.ones(3))))


def _shot(cast: list[Actor], random: np.random.Generator) -> Iterator[Staged]:
    """The cast from left to right, each at a size, depth and moment of their take that is new."""
    wall, move, light = (
        tiled_wall(SHAPE, random.integers(20, 200), random),
        random.choice(_MOVES),
        random.choice(_LIGHTS),
    )
    starts = _PLACES[len(cast)] + random.uniform(-25, 25, len(cast))
    ends, mover = starts.copy(), random.integers(max(len(cast) - 1, 1))
    if move == "cross":
        ends[mover : mover + 2] = starts[mover : mover + 2][::-1]
    zooms, offsets = random.uniform(0.65, 1, len(cast)), random.integers(0, 70, len(cast))
    mirrors, tilts = random.choice([1, -1], len(cast)), random.uniform(-8, 8, len(cast))
    moment, tint = random.integers(14, 32), np.exp(random.uniform(-0.35, 0.1, 3))
    for number in range(SHOT_FRAMES + _DISSOLVE_FRAMES):
        picture, shown = wall.copy(), []
        across = starts + (ends - starts) * ramp(number, 6, SHOT_FRAMES)
        if move == "leave":
            across[0] -= (starts[0] + 110) * ramp(number, 6, 20) * ramp(number, 40, 26)
        for index in np.argsort(zooms):
            actor, zoom = cast[index], zooms[index]
            matrix = cv2.getRotationMatrix2D((0, 0), tilts[index], zoom) * (mirrors[index], 1, 0)
            matrix[:, 2] = (across[index], SHAPE[0] + 15) - matrix[:, :2] @ (actor.outline[:, 0].mean(), actor.height)
            matte = lay_on(picture, actor.at(offsets[index] + number), matrix)
            outline = cv2.transform(actor.outline[None], matrix)[0]
            core = _filled(outline.mean(0) + _CORE * (outline - outline.mean(0)))
            for *_, whole, middle in shown:
                whole &= matte < 128
                middle &= matte < 10
            shown.append((actor.person, cv2.contourArea(outline.astype(np.float32)), _filled(outline), core))
        faces = [(name, Face(middle, min(whole.sum() / area, 1))) for name, area, whole, middle in shown]
        yield Staged(_lit(picture, light, number, moment, tint), faces)


def _dissolved(old: Staged, new: Staged, share: float) -> Staged:
    parts = (old, 1 - share), (new, share)
    faces = [(name, Face(face.seen, face.share * weight)) for part, weight in parts for name, face in part.faces]
    return Staged(cv2.addWeighted(old.pixels, 1 - share, new.pixels, share, 0), faces)


def staged_clip(actors: list[Actor], seed: int) -> tuple[list[Staged], str]:
    """Three shots, and the person who is leftmost at the start. A person who has several takes changes between them."""
    random = np.random.default_rng(seed)
    names = random.choice(sorted({actor.person for actor in actors}), random.integers(2, 4), replace=False)
    frames: list[Staged] = []
    tail: list[Staged] = []
    for shot in range(3):
        present = random.permutation(names)[: random.integers(1, len(names) + 1)] if shot else names
        takes = [[actor for actor in actors if actor.person == name] for name in present]
        new = list(_shot([own[random.integers(len(own))] for own in takes], random))
        if random.choice(_JOINS) == "dissolve":
            for number, old in enumerate(tail):
                new[number] = _dissolved(old, new[number], (number + 1) / (_DISSOLVE_FRAMES + 1))
        frames, tail = frames + new[:SHOT_FRAMES], new[SHOT_FRAMES:]
    return frames, str(names[0])
