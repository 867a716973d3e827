"""Keeping the background still behind a person who is warped, and filling in what they uncover."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels, Span
from facetide.cores import each
from facetide.fitting.photo import PhotoFit
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, ramp, resize, warped, weighted_blur
from facetide.geometry.frames import Similarity
from facetide.geometry.polygons import polygon
from facetide.landmarks import marks, topology
from facetide.model.colour import luma
from facetide.rendering.reduced import reduced
from facetide.segmentation.filters import signed_distance


@dataclass(frozen=True)
class _Backdrop:
    """Tuned values. Lengths are in cells of the warp's grid, which are about 2 mm."""

    least_matte: float = 0.4
    margins: Span = 0.0, 9.0  # round the matte, which move with it: before a pattern, and before a plain wall
    feather: float = 0.6
    painted: Span = 2.5, 1.0  # beyond the margin, as a change of colour comes to stay
    clear: float = 6  # from the matte, beyond which there are no stray hairs
    pattern: Span = 1.5, 4.0  # grey levels of detail, as the background comes to show that it moves
    widths: tuple[float, float] = 3.5, 8  # of that detail, and over which it is averaged
    nearby: float = 4  # over which the colours of the person and of the background are averaged
    unlike: float = 5  # variances of the background, beyond which a cell is not part of it
    tile: int = 14  # the side of the squares in which an uncovered band is filled
    overlap: float = 1.4  # a patch fades out at this many times its tile's size
    context: int = 8  # round a tile's uncovered cells, which must match too
    search: int = 26  # how far away a match may lie
    least_band: float = 10  # uncovered cells in a tile, below which no match is sought
    stretch: float = 6  # times the outline's retreat, over which a background that cannot be patched is stretched
    better: float = 0.4  # the most error of a match, as a share of the error without it


_TUNED = _Backdrop()
_BLOCK = 256
"""Pixels. Only the squares that the outline crosses need blending."""


@dataclass(frozen=True)
class Patch:
    """A square of the picture whose uncovered background is copied from nearby. All are (x, y) in pixels."""

    centre: Floats
    side: float
    shift: Floats

    def lay(self, moved: np.ndarray, still: np.ndarray, grid: Box, uncovered: Floats) -> None:
        """Fill its part of what is uncovered on a grid, in the warped pixels of that grid's box."""
        (height, width), scale = moved.shape[:2], moved.shape[1] / grid.width
        centre, reach = (
            (self.centre - (grid.left, grid.top)) * scale,
            _TUNED.overlap * self.side * scale / 2,
        )
        x, y = np.rint(self.shift * scale).astype(int).tolist()
        if abs(x) < width and abs(y) < height:
            box = Box.around(centre[None], reach, Box(max(-x, 0), max(-y, 0), width - abs(x), height - abs(y), (0, 0)))
            down, across = (
                ramp(
                    abs(np.arange(span.start, span.stop, dtype=np.float32) - float(middle)),
                    reach,
                    reach / _TUNED.overlap,
                )
                for span, middle in zip(box.slices(), centre[::-1], strict=True)
            )
            uncovered = _enlarged(uncovered, Box.whole(moved), box)
            source = still[replace(box, left=box.left + x, top=box.top + y).slices()]
            _blend(moved[box.slices()], source, 1 - uncovered * np.outer(down, across))


def face_mask(grid: Box, points: Floats) -> Floats:
    """1 on the cells within the oval of these landmarks."""
    oval = grid.from_photo(points[topology.OVAL, :2]).astype(np.int32)
    return cv2.fillPoly(np.zeros(grid.shape, np.float32), [oval], 1)


def _missed(grey: Floats, outside: Floats, clear: Floats) -> Pixels:
    """The cells just outside the matte that are unlike the background, and like the person."""
    own, behind = (weighted_blur(grey, weight, _TUNED.nearby) for weight in (ramp(outside, 0, -1), clear))
    spread, unlike = weighted_blur((grey - behind) ** 2, clear, _TUNED.nearby), (grey - behind) ** 2
    is_theirs = (unlike > _TUNED.unlike * (spread + _TUNED.pattern[1] ** 2)) & ((grey - behind) * (own - behind) > 0)
    return (is_theirs & (outside < _TUNED.clear)).view(np.uint8)


@dataclass(frozen=True)
class Silhouette:
    """What moves with a person: their matte, with room for stray hairs wherever the background is too plain to mind."""

    grid: Box
    edge: Floats
    """The distance in cells from the matte, negative inside."""
    margin: Floats
    """The room round it."""
    grey: Floats
    """The picture on the grid."""
    is_needed: bool
    """False if the whole background is plain, so that nothing would show it moving."""
    spare: float = 5.5
    """The most cells that are erased beyond an outline that retreats."""

    @staticmethod
    def of(fit: PhotoFit, grid: Box) -> "Silhouette":
        """The fitted person's silhouette. A matte can miss an ear's rim, so any marks of the ears count too."""
        matte = grid.view(fit.mattes.person, fit.mattes.window) + face_mask(grid, fit.view.points)
        if (found := fit.landmarks.marks) is not None:
            matte += polygon(
                grid.shape, *(grid.from_photo(found.points[ear]) for ear in (marks.RIGHT_EAR, marks.LEFT_EAR))
            )
        person = (matte > _TUNED.least_matte).view(np.uint8)
        grey, outside = luma(reduced(fit.pixels, grid).astype(np.float32)), signed_distance(person.astype(np.float32))
        clear = ramp(outside, _TUNED.clear - 2, _TUNED.clear)
        detail = blur(grey, 0.7) - weighted_blur(grey, clear, _TUNED.widths[0])
        pattern = ramp(np.sqrt(weighted_blur(detail**2, clear**4, _TUNED.widths[1]).clip(0)), *_TUNED.pattern)
        outside = signed_distance(
            person | cv2.morphologyEx(person | _missed(grey, outside, clear), cv2.MORPH_OPEN, np.ones((3, 3)))
        )
        margin = _TUNED.margins[1] + (_TUNED.margins[0] - _TUNED.margins[1]) * pattern
        return Silhouette(grid, blur(outside, 1), margin, grey, bool(pattern.any()))

    @cached_property
    def outside(self) -> Floats:
        """The distance in cells from what moves."""
        return self.edge - self.margin

    def _moved(self, values: Floats, flow: Floats) -> Floats:
        return warped(
            values, cv2.divide(resize(flow, self.grid.shape), tuple(self.grid.cell.tolist())), cv2.INTER_LINEAR
        )

    def _layers(self, flow: Floats) -> tuple[Floats, Floats]:
        """Where the person is before or after a flow, and where only before.

        An outline that retreats is erased with room to spare, or what the matte missed of it would stay as a ghost.
        """
        moved = self._moved(self.outside, flow)
        spare = (moved - self.outside).clip(0, self.spare)
        before, after = (
            ramp(edge, _TUNED.feather, -_TUNED.feather)
            for edge in (self.outside - spare, moved - np.minimum(spare / 3, 1))
        )
        return np.maximum(before, after), (before > after) * (1 - after)

    def patches(self, flow: Floats) -> tuple[list[Patch], int]:
        """The patches that continue patterns and lines into what a flow uncovers, and how many tiles still lack one."""
        cover, band = self._layers(flow)
        taken = (cover > 0.05).astype(np.float32)
        errors, side = (self._moved(self.grey, flow) - self.grey) ** 2 * (1 - taken), _TUNED.tile
        corner, patches, wanted = np.array([self.grid.left, self.grid.top]), [], 0
        for top in range(0, len(band), side):
            for left in range(0, band.shape[1], side):
                if (band[top : top + side, left : left + side] > 0.5).sum() > _TUNED.least_band:
                    rows, columns = np.nonzero(band[top : top + side, left : left + side] > 0.5)
                    cells = np.column_stack([columns + left, rows + top]).astype(float)
                    tile = Box.around(cells, _TUNED.context, Box.whole(band))
                    most = _TUNED.better * float(errors[tile.slices()].sum())
                    if most <= (1 - taken[tile.slices()]).sum() * _TUNED.pattern[1] ** 2:
                        continue  # the background that the flow draws in fits well enough
                    wanted += 1
                    if (shift := _best_shift(self.grey, taken, band, most, tile)) is not None:
                        centre = corner + (cells.min(0) + cells.max(0) + 1) / 2 * self.grid.cell
                        size = float((np.ptp(cells, axis=0).max() + 2) * self.grid.cell[0])
                        patches.append(Patch(centre, size, shift * self.grid.cell))
        return patches, wanted - len(patches)

    def near(self, flow: Floats) -> Floats:
        """A flow on the grid, faded out beside the person over a few times as far as it moves their outline."""
        retreat = (self._moved(self.outside, flow) - self.outside)[abs(self.outside) < 1]
        reach = _TUNED.stretch * float(retreat.max(initial=1))
        return flow * per_channel(resize(ramp(blur(self.outside, 2), reach, 0), flow.shape), flow)

    def behind(self, flow: Floats, patches: list[Patch], in_front: Floats | None = None) -> "Backdrop":
        """What stays when a flow over the grid's box moves the person. So does whatever is `in_front`, on the grid."""
        cover, uncovered = self._layers(flow)
        cover = cover if self.is_needed else np.ones_like(cover)
        if in_front is not None:
            free = 1 - np.maximum(in_front, self._moved(in_front, flow))
            cover, uncovered = cover * free, uncovered * free
        return Backdrop(self.grid, cover, uncovered, patches)

    def confine(self, painted: Pixels, still: Pixels) -> None:
        """Take a change of colour off the background, in place. Thin lines there pass for stray hairs."""
        if self.is_needed:
            cover = ramp(self.outside, *_TUNED.painted)
            Backdrop(self.grid, cover, 0 * cover, []).restore(painted, still)


def regridded(values: Floats, grid: Box, onto: Box, move: Similarity | None = None) -> Floats:
    """One grid's values on another, after any move of the picture. Their edges are continued."""
    corners = np.array([grid.left, grid.top]) - 0.5 + (np.eye(3, 2) + 0.5) * grid.cell
    ends = onto.from_photo(move(corners) if move else corners)
    matrix = np.column_stack([*(ends[:2] - ends[2]), ends[2]])
    return cv2.warpAffine(values, matrix, onto.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _best_shift(grey: Floats, taken: Floats, band: Floats, most: float, tile: Box) -> Floats | None:
    """The offset in cells to the free background that is most like a tile's, if its error is below `most`."""
    own, known = grey[tile.slices()], 1 - taken[tile.slices()]
    area = Box.around(tile.corners, _TUNED.search, Box.whole(grey))
    near, mean = grey[area.slices()], np.float32(own.mean())
    squares = cv2.matchTemplate((near - mean) ** 2, known, cv2.TM_CCORR) + ((own - mean) ** 2 * known).sum()
    costs = squares - 2 * cv2.matchTemplate(near - mean, (own - mean) * known, cv2.TM_CCORR)
    is_free = cv2.matchTemplate(taken[area.slices()], band[tile.slices()], cv2.TM_CCORR) < 0.5
    y, x = np.unravel_index(np.where(is_free, costs, np.inf).argmin(), costs.shape)
    if not is_free[y, x] or costs[y, x] > most:
        return None
    around = np.pad(costs, 1, "reflect")[y : y + 3, x : x + 3]
    before, after = np.array([[around[1, 0], around[0, 1]], [around[1, 2], around[2, 1]]]) - around[1, 1]
    fraction = ((before - after) / (2 * abs(before + after) + 1e-6)).clip(-0.5, 0.5)  # the bottom of a parabola
    return np.array([area.left + x - tile.left, area.top + y - tile.top]) + fraction


def _enlarged(values: Floats, whole: Box, part: Box) -> Floats:
    """A part of a field that is stretched over a whole picture."""
    return regridded(values, replace(whole, shape=values.shape[:2]), part)


def _blend(picture: np.ndarray, other: np.ndarray, own: Floats) -> None:
    """Mix another picture into one, in place. `own` is the share that stays."""
    if picture.itemsize == 1:
        picture[:] = cv2.blendLinear(picture, other, own, 1 - own).reshape(picture.shape)
    else:  # OpenCV's blend is not exact to 16 bits
        picture[:] = np.rint(other + ((picture.astype(np.float32) - other).T * own.T).T)


@dataclass(frozen=True)
class Backdrop:
    """The part of a warped box that is put back as it was."""

    grid: Box
    cover: Floats
    """1 where the warp stays. In an uncovered band it draws in the background from beside it."""
    uncovered: Floats
    patches: list[Patch]

    def restore(self, moved: np.ndarray, still: np.ndarray) -> None:
        """Put the background back into the box's warped pixels, in place. They may be those of a smaller plane."""
        for patch in self.patches:
            patch.lay(moved, still, self.grid, self.uncovered)
        whole = Box.whole(moved)
        corners = [(left, top) for top in range(0, whole.height, _BLOCK) for left in range(0, whole.width, _BLOCK)]

        def restore_block(corner: tuple[int, int]) -> None:
            box = Box.around(np.array([corner, np.add(corner, _BLOCK)]), 0, whole)
            coarse = _enlarged(self.cover, whole, box.with_cells(max(whole.width / self.cover.shape[1] / 2, 1)))
            if not coarse.any():
                moved[box.slices()] = still[box.slices()]
            elif coarse.min() < 1 - 1e-4:
                _blend(moved[box.slices()], still[box.slices()], _enlarged(self.cover, whole, box))

        each(restore_block, corners)
