"""Where the edges of a photo cut a person who shrinks away from them."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels, Span
from facetide.geometry.fields import blur, fill, per_channel, pixel_grid, ramp
from facetide.rendering.backdrop import Silhouette
from facetide.rendering.warp import CELL


@dataclass(frozen=True)
class _Edges:
    """Tuned values. Lengths are millimetres."""

    margin: float = 8  # by which a matte may fall short of the person at an edge
    longest: tuple[float, ...] = 190, 190, 115, 0  # on each side, the longest cut that can be rounded off
    foreign: float = 45  # grey levels from a plain ground, beyond which the edge shows something else
    unlike: Span = 8, 20  # grey levels from the ground, as the edge comes to show the person
    inset: float = 4.5  # how much is taken off the corners of a cut
    rounding: float = 14  # the length over which that is spread
    feather: float = 1.8
    clear: Span = 6, 12  # from the matte, as the picture comes to be background
    holding: float = 50  # from any other cut, within which moves turn to run along it
    beside: float = 24  # along its edge, over which the same holds
    fading: float = (
        90  # from the person, or from an edge of the grid that is not the photo's, within which moves die away
    )


_TUNED = _Edges()
_SIDES: tuple[tuple[slice, slice], ...] = np.s_[:, :1], np.s_[:, -1:], np.s_[:1, :], np.s_[-1:, :]
"""Left, right, top and bottom."""


@dataclass(frozen=True)
class Cuts:
    """A person's cuts along each side of their silhouette's grid. Moves and flows are pixels on that grid."""

    silhouette: Silhouette
    held: list[Floats]
    """Those that must stay at the edge, since nothing can come in from beyond it."""
    free: list[Floats]
    """Short ones before a plain ground, which can come in and be rounded off."""

    @staticmethod
    def of(silhouette: Silhouette, *, is_plain: bool) -> "Cuts":
        """The cuts of a silhouette. One that runs into a corner has no known end."""
        cuts: list[Floats] = [(silhouette.edge[side] * CELL < _TUNED.margin).astype(np.float32) for side in _SIDES]
        held, grey = cuts, silhouette.grey
        if is_plain:  # a matte can miss where hair meets the shoulder, and so end a cut too soon
            is_foreign = abs(grey - np.median(grey[silhouette.edge * CELL > _TUNED.clear[0]])) > _TUNED.foreign
            runs = zip(cuts, _SIDES, _TUNED.longest, strict=True)
            held = [cut * _longer(np.maximum(cut, is_foreign[side]), longest) for cut, side, longest in runs]
        return Cuts(silhouette, held, [cut - part for cut, part in zip(cuts, held, strict=True)])

    @property
    def holds_crown(self) -> bool:
        """Whether the head must keep touching the top."""
        return bool(self.held[2].any())

    def holding(self, moves: Floats) -> Floats:
        """For each cell and axis, the share of a move that the held cuts take away."""
        held = [ramp(cv2.GaussianBlur(cut, (0, 0), _TUNED.beside / CELL), 0, 0.25) for cut in self.held]
        return _by_side(moves > 0, held) * ramp(_room(moves), _TUNED.holding, 0)

    def faded(self, moves: Floats, photo: Pixels) -> Floats:
        """The moves, fading from the person to the grid's edges, and on the person too where the photo goes on."""
        grid, (height, width) = self.silhouette.grid, photo.shape[:2]
        room, outside = _room(moves) + 1e-3, (self.silhouette.edge * CELL - _TUNED.margin).clip(0)
        moves = moves * room / (room + per_channel(outside, room)) * per_channel(ramp(outside, _TUNED.fading, 0), room)
        x, y = cv2.split(pixel_grid(grid.shape) * CELL)
        gaps = grid.left, width - grid.left - grid.width, grid.top, height - grid.top - grid.height
        for gap, inward in zip(gaps, (x, x[:, ::-1], y, y[::-1]), strict=True):
            if gap > 0:
                moves *= per_channel(ramp(inward, 0, _TUNED.fading), moves)
        return moves

    def uncovered(self, flow: Floats) -> Floats:
        """Where a flow draws a free cut out into a streak, beyond its rounded end."""
        shape, grey = flow.shape[:2], self.silhouette.grey
        x, y = cv2.split(pixel_grid(shape) + flow / self.silhouette.grid.cell)
        cover, unlike = np.zeros(shape, np.float32), ramp(abs(grey - self.ground(grey)), *_TUNED.unlike)
        across, down = cv2.split(flow / self.silhouette.grid.cell)
        outward = (-x, -across), (x + 1 - shape[1], across), (-y, -down), (y + 1 - shape[0], down)
        for cut, side, (beyond, come) in zip(self.free, _SIDES, outward, strict=True):
            near, inside = (_along(part, y if cut.shape[1] == 1 else x) for part in (cut, cut * unlike[side]))
            past = beyond * CELL + _TUNED.inset * 4 * inside * (1 - inside)
            near *= ramp(come * CELL, 0, _TUNED.inset)  # an arm that stays at the edge must not be notched
            cover = np.maximum(cover, ramp(past, -_TUNED.feather, _TUNED.feather / 2) * ramp(near, 0.1, 0.4))
        return cover

    def ground(self, pixels: np.ndarray) -> Floats:
        """The grid's pixels, with the background continued behind the person."""
        clear = ramp(self.silhouette.edge * CELL, *_TUNED.clear)
        return blur(fill(pixels.astype(np.float32), clear + np.float32(1e-9)), 0.5)


def _longer(cut: Floats, longest: float) -> Floats:
    """The runs of a row or column that are longer than so many millimetres, or that reach its ends."""
    length = round(longest / CELL) | 1
    padded = np.pad(cut.ravel(), length, "edge")[None]
    return cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((1, length)))[0, length:-length].reshape(cut.shape)


def _along(cut: Floats, places: Floats) -> Floats:
    """A row or column, smoothed, at some places along it."""
    smooth = cv2.GaussianBlur(cut, (0, 0), _TUNED.rounding / CELL).ravel()
    return np.interp(places, np.arange(len(smooth)), smooth).astype(np.float32)


def _by_side(is_first: np.ndarray, sides: list[Floats]) -> Floats:
    """For each cell, the value of the left or right side, and of the top or bottom."""
    return cv2.merge([np.where(is_first[..., 0], *sides[:2]), np.where(is_first[..., 1], *sides[2:])])


def _room(moves: Floats) -> Floats:
    """For each cell and axis, the millimetres to the edge of the grid from which it moves away."""
    cells = pixel_grid(moves.shape[:2])
    return np.where(moves > 0, cells, np.array(moves.shape[1::-1], np.float32) - 1 - cells) * CELL
