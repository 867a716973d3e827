"""Taking a picture apart into layers that together give it again."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.frames import UNIT_SQUARE, Window
from facetide.io.documents.psd import Blend, LayerGroup, PixelLayer
from facetide.landmarks import topology
from facetide.rendering.warped_head import Head

Mattes = dict[str, Pixels]
"""The opacity of `face`, `eyes`, `teeth` and `hair` at each pixel of a picture, from 0 to 255."""
_PARTS = "face", "eyes", "teeth", "hair"
_OPENINGS = {"eyes": (topology.RIGHT_EYE, topology.LEFT_EYE), "teeth": (topology.INNER_LIPS,)}
_FEATHER = 0.004
"""The soft edge round eyes and teeth, in sizes of the face."""
_EDGE_WIDTH = 7
"""Pixels within which a part's edge goes from clear to solid."""
_SOLID_SHARE, _SOLID_LEVELS = 0.6, 24
"""A part is solid where it changes the picture by this share of the most nearby, and by this many levels."""
_CLEAR_FROM, _GROUND_LEVELS = 0.9, 4
"""The share of the way out from a portrait's middle beyond which it is ground, and how far that strays from smooth."""


def mattes_of(head: Head, whole: Box) -> Mattes:
    """The parts of a head, on all the pixels of its picture."""
    face, own = head.face, head.mattes
    mattes = {name: _enlarged(matte, own.window, whole) for name, matte in (("face", own.skin), ("hair", own.hair))}
    feather = max(_FEATHER * face.size, 0.6)
    for name, outlines in _OPENINGS.items():
        mattes[name] = np.zeros(whole.shape, np.uint8)
        for outline in (face.points[landmarks, :2] for landmarks in outlines):
            box = Box.around(outline, 6 * feather, whole)
            part, corners = mattes[name][box.slices()], [np.rint(box.from_photo(outline)).astype(np.int32)]
            cv2.fillPoly(part, corners, 255)
            cv2.polylines(part, corners, True, 255, round(4 * feather))
            part[:] = cv2.GaussianBlur(part, (0, 0), feather)
    return mattes


def _enlarged(matte: Floats, window: Window, whole: Box) -> Pixels:
    levels, enlarged = cv2.convertScaleAbs(matte, alpha=255), np.zeros(whole.shape, np.uint8)
    left, top, width, height = cv2.boundingRect(levels)
    corners = UNIT_SQUARE * (width + 1, height + 1) + (left - 1, top - 1)
    box = Box.around(window.to_photo(corners), 1, whole)
    enlarged[box.slices()] = box.view(levels, window)
    return enlarged


def separated(stages: dict[str, Pixels], mattes: Mattes) -> list[PixelLayer | LayerGroup]:
    """The layers, from the bottom, of a picture that was drawn in these stages.

    The first stage is the base, and each later one a layer of its name. In a photo, the stage that draws the face also
    moves what is round it, so it is cut into its parts. A part that is still missing is copied from the last stage.
    """
    if is_portrait := next(iter(stages)) == "face":
        stages = {"base": _ground_behind(stages["face"])} | stages
        figure = ~cv2.inRange(cv2.absdiff(stages["base"], stages["face"]), (0, 0, 0), (0, 0, 0))
        mattes = mattes | {"face": figure, "hair": np.zeros_like(figure)}  # its stages know their outlines better
    base, picture = next(iter(stages.values())), next(reversed(stages.values()))
    uncut = {name: mattes[name] for name in _PARTS if name in mattes and name not in stages}
    layers: list[PixelLayer | LayerGroup] = [PixelLayer("base", Box.whole(base), base)]
    for (_, before), (name, after) in pairwise(stages.items()):
        if name in ("colour", "face") and not is_portrait:
            changed = np.zeros(base.shape[:2], np.uint8)
            changed[_extent(cv2.absdiff(before, after)).slices()] = 255
            skin = {"face": mattes["face"]} if "face" in mattes else {}
            layers += _cut_up(after, {"surroundings": changed} | skin | uncut)
            uncut = {}
        elif name == "detail":
            layers.append(_tones(name, before, after))
        else:
            layers.append(_cover(name, before, after, _core(name, mattes)))
    return [*layers, *_cut_up(picture, uncut)]


def _ground_behind(figure: Pixels) -> Pixels:
    """The plain ground of a bald portrait, carried on behind the figure from the margins above the shoulders."""
    down, across = np.linspace(-1, 1, len(figure))[:, None], np.linspace(-1, 1, figure.shape[1])
    terms = np.dstack(np.broadcast_arrays(1, across, across**2, down, down**2)).astype(np.float32)
    margins = (np.maximum(abs(across), -down) > _CLEAR_FROM) & (down < 0)
    ground = cv2.convertScaleAbs(terms @ np.linalg.lstsq(terms[margins], figure[margins].astype(np.float32))[0])
    return cv2.copyTo(figure, cv2.inRange(cv2.absdiff(figure, ground), (0,) * 3, (_GROUND_LEVELS,) * 3), ground)


def _extent(values: Pixels) -> Box:
    """The box of all that is not 0, in one channel or three. It has at least a pixel."""
    channels = values.size // (len(values) * values.shape[1])
    left, top, width, height = cv2.boundingRect(values.reshape(len(values), -1))
    corners = np.array([[left / channels, top], [(left + width) / channels, top + height]])
    return Box.around(corners, 0, Box.whole(values))


def _cut_up(picture: Pixels, parts: Mattes) -> Iterator[PixelLayer]:
    """The picture under each matte in turn. A layer has a hole where a later one is solid."""
    for number, (name, matte) in enumerate(parts.items(), 1):
        box = _extent(matte)
        mask = matte[box.slices()]
        for later in [*parts.values()][number:]:
            mask = cv2.bitwise_and(mask, cv2.compare(later[box.slices()], np.full_like(mask, 255), cv2.CMP_NE))
        yield PixelLayer(name, box, picture[box.slices()], mask)


def _tones(name: str, before: Pixels, after: Pixels) -> LayerGroup:
    """What a stage subtracts and adds, which stays true over whatever is painted beneath it."""

    def layer(word: str, levels: Pixels, blend: Blend) -> PixelLayer:
        box = _extent(levels)
        return PixelLayer(f"{name}, {word}", box, levels[box.slices()], blend=blend)

    darker, lighter = cv2.subtract(before, after), cv2.subtract(after, before)
    return LayerGroup(name, [layer("darker", darker, "subtract"), layer("lighter", lighter, "add")])


def _core(name: str, mattes: Mattes) -> Pixels | None:
    """Where a part is solid however little it changes. An opening is too small to give up its edge."""
    if name not in mattes or name in _OPENINGS:
        return mattes.get(name)
    return cv2.erode(mattes[name], np.ones((_EDGE_WIDTH,) * 2))


def _cover(name: str, before: Pixels, after: Pixels, matte: Pixels | None) -> PixelLayer:
    """The layer that a stage lays over the picture. At its soft edges, what lay behind is taken out of its colour."""
    change = reduce(cv2.max, cv2.split(cv2.absdiff(before, after)))
    box = _extent(change if matte is None else cv2.max(change, matte))
    change, before, pixels = change[box.slices()], before[box.slices()], after[box.slices()].copy()
    nearby = cv2.convertScaleAbs(cv2.dilate(change, np.ones((_EDGE_WIDTH,) * 2)), alpha=_SOLID_SHARE)
    mask = cv2.divide(change, cv2.max(nearby, _SOLID_LEVELS), scale=255)
    if matte is not None:
        mask = cv2.max(mask, matte[box.slices()])
    soft, colours, opacities = np.flatnonzero((mask < 255) & (change > 0)), pixels.reshape(-1, 3), mask.reshape(-1)
    behind = before.reshape(-1, 3).take(soft, 0).astype(np.float32)
    own = behind + (colours.take(soft, 0) - behind) * (np.float32(255) / opacities[soft][:, None])
    possible = reduce(np.logical_and, ((own >= 0) & (own <= 255)).T)
    colours[soft[possible]], opacities[soft[~possible]] = own[possible].round(), 255
    return PixelLayer(name, box, pixels, mask)
