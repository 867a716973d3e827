"""Drawing a portrait into a host's photo.

What the portrait differs from the host by is added to the photo, in shape and in log colour. So its pose, light,
expression, teeth and grain stay, and the face becomes the subject's.
"""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, resize, warped
from facetide.io.images.photo import Photo
from facetide.landmarks import marks
from facetide.landmarks.refinement import bundled
from facetide.model.colour import luma, with_colourfulness
from facetide.portrait.canvas import SKIN_BOX, to_pixels
from facetide.portrait.drawing import Portrait, Stage, stages_to
from facetide.portrait.eyes import draw_irises
from facetide.portrait.figure import eye_means
from facetide.portrait.frontal import lifting_marks
from facetide.portrait.host import Host
from facetide.portrait.host_colours import painted
from facetide.rendering.reduced import reduced

_FINEST, _FLOW_CELL = 0.3, 1.0
"""Millimetres: the face is painted no finer than the first, and warped on a grid of the second."""
_REACH, _MARGIN = (95.0, 165.0), 32.0
"""Millimetres from the nose between which the warp dies out, and beyond the skin at which it has."""
_HIDDEN = 8.0
"""The deviation, in millimetres, of a mark that is not to be moved."""


def _moves(host: Host, subject: Portrait) -> Floats:
    """(189, 2) pixels from the host's marks to the subject's. The hairline belongs to the hair, and stays."""
    moves = subject.shape - host.own.shape
    moves[marks.HAIRLINE] = moves[marks.TEMPLES].repeat([6, 5], 0) * np.abs(np.linspace(-0.8, 0.8, 11))[:, None] ** 3
    moves[marks.NECK] = 0.5 * moves[marks.JAW_BY_NECK]
    for ear, roots in (marks.EARS[:5], [109, 109, 110, 111, 111]), (marks.EARS[5:], [112, 112, 113, 114, 114]):
        moves[ear] = moves[roots] + (moves[ear] - moves[roots]) * (host.frontal.deviations[ear].mean() < _HIDDEN)
    moves[marks.PUPILS] = eye_means(moves)
    return host.scale * moves @ bundled().mean.pose(host.face).rotation[:2, :2].T


def _warp(host: Host, moves: Floats, grid: Box) -> tuple[Floats, Floats]:
    """The mesh on the new face, and the offset from each cell of the grid to its source."""
    canvas, points = host.own.model.canvas, lifting_marks(host.face)
    near = ramp(np.linalg.norm((canvas.vertices - (0, 30)) * (1, 0.9), axis=1), *_REACH[::-1])
    source = canvas.mesh(points)
    shifts = (canvas.mesh(points + moves) - source) * near[:, None].astype(np.float32)
    flow = blur(canvas.drawn(grid.from_photo(source + shifts), -shifts, grid.shape), 1)
    down, across = (ramp(np.minimum(n, n[::-1]), 0, 0.7 * _MARGIN) for n in map(np.arange, grid.shape))
    return source + shifts, flow * np.outer(down, across).astype(np.float32)[..., None]


def composited(host: Host, photo: Photo, subject: Portrait, last: Stage = "hair") -> Photo:
    """The host's photo, in which the hair may have been changed since, with the subject's face."""
    skin = host.mattes.window.to_photo(np.argwhere(host.mattes.skin > 0.1)[:, ::-1].astype(float))
    box = Box.around(np.vstack([skin, lifting_marks(host.face)]), _MARGIN * host.scale, Box.whole(photo.pixels))
    moves, coarse = _moves(host, subject), box.with_cells(max(1, _FLOW_CELL * host.scale))
    mesh, flow = _warp(host, moves, coarse)
    photo, grid = photo.warped(box, flow), box.with_cells(max(1, _FINEST * host.scale))
    before = reduced(photo.pixels, grid)
    moved = warped(coarse.view(host.mattes.bare, host.mattes.window), flow / coarse.cell, cv2.INTER_LINEAR)
    places = host.own.model.canvas.drawn(
        coarse.from_photo(mesh), SKIN_BOX.from_photo(to_pixels(host.own.model.canvas.vertices)), coarse.shape
    )
    points = grid.from_photo(lifting_marks(host.face) + moves)
    millimetre = host.scale / float(grid.cell[0])
    after = painted(
        host, before, subject, resize(places, grid.shape), resize(moved, grid.shape), points, millimetre, last
    )
    if "eyes" in stages_to(last):
        radius = 1.04 * float(host.face.irises[:, 2].mean() / grid.cell[0])
        light = np.exp(host.frontal.colours.skin - host.own.person.colours.skin).clip(0.3, 1.25)
        eyes = with_colourfulness(subject.person.colours.eyes, host.frontal.colourfulness)
        draw_irises(after, points, radius, eyes, light, 0.5 + host.softness * millimetre)
    added = cv2.subtract(after, before, dtype=cv2.CV_32F)
    # Haze lies before the face, so nothing on it can darken below that.
    added -= np.minimum(added, 0) * per_channel(np.minimum(host.haze / (luma(before) + np.float32(1)), 1), added)
    return photo.recoloured(grid, before, added)
