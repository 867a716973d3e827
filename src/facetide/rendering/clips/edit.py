"""One face's change in one frame, worked out on a coarse grid, and drawn in each plane at that plane's own size."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import per_channel, pixel_grid, ramp, resize
from facetide.geometry.flow import stretched
from facetide.geometry.raster import sample
from facetide.io.video.planes import Plane
from facetide.rendering.backdrop import Backdrop, regridded
from facetide.rendering.clips.keyframe import Keyframe, PropagatedKeyframe
from facetide.rendering.clips.overlay import fineness

_STILL = 0.04
"""What moves by fewer pixels than this is left alone."""
_LEAST_CELL = 2
"""Pixels; a clip's colour is no finer."""
_EDGE = 0.2, 0.9
"""The cover is steepened between these values, since each resampling has softened its edge."""
_SLIGHT = 1.5
"""Cells. If the outline moves no further, squeezing the background beside it shows no more than a blend would."""
_ROOM = 4
"""Cells round what is changed, into which the next frames may move it."""


@dataclass(frozen=True)
class Difference:
    """RGB levels to add to an even box, on a grid over it."""

    box: Box
    levels: Floats

    def __call__(self, plane: Plane) -> None:
        part = _part(plane, self.box)
        levels = resize(cv2.transform(self.levels, np.array([plane.weights])), part.shape)
        cv2.add(part, levels, dst=part, dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Inlay:
    """An RGB picture to lay over an even box, with its opacity, on a grid over that box."""

    box: Box
    colours: Floats
    cover: Floats

    def __call__(self, plane: Plane) -> None:
        part = _part(plane, self.box)
        values = cv2.transform(self.colours, np.array([[*plane.weights, plane.black]]))
        cover = resize(self.cover, part.shape)
        part[:] = np.rint(part * (1 - cover) + resize(values * self.cover, part.shape)).clip(0, 255)


@dataclass(frozen=True)
class FrameEdit:
    """The PlaneEdit of one face. Its boxes are even, so that they are whole in a plane of half the size.

    The frame and the key frame's overlay are each resampled once, which keeps fine wrinkles.
    """

    key: Keyframe
    time: float
    amount: float
    exposure: float
    """The factors on the overlay."""
    grid: Box
    maps: Floats
    """(h, w, 4) for each cell: the offset to its source in the frame, and its place in the overlay."""
    agreement: Floats
    """1 on the cells where the overlay fits the frame."""
    backdrop: Backdrop | None
    """What is put back after the warp, unless the warp itself can stop at the outline."""
    face: Box
    tint: Difference | None = None
    """What is added before the warp."""
    mouth: Inlay | None = None
    """What is laid on after it."""
    _enlarged: dict[int, list[Floats]] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(
        key: PropagatedKeyframe, amount: float, reach: Box, flow: Floats, backdrop: Backdrop, face: Box
    ) -> "FrameEdit":
        """The edit that paints a key frame and then warps by a flow, which like the backdrop lies on `reach`."""
        cover = ramp(backdrop.cover, *_EDGE)
        kept: Floats = flow * per_channel(cover, flow)
        x, y, width, height = cv2.boundingRect(255 - cv2.inRange(kept, (-_STILL,) * 2, (_STILL,) * 2))
        moving = np.array([[x - _ROOM, y - _ROOM], [x + width + _ROOM, y + height + _ROOM]]) * reach.cell
        ends = [moving + reach.corners[0]] * bool(width) + [key.box.corners, face.corners]
        frame = Box.whole(key.key.fit.pixels)
        grid = Box.around(np.vstack(ends), 0, frame).even(frame).with_cells(max(float(reach.cell[0]), _LEAST_CELL))
        at_edge = np.abs(flow[(cover > 0) & (cover < 1)]).max(initial=0)
        still = None
        if backdrop.patches or key.hidden is not None or at_edge > _SLIGHT * reach.cell[0]:
            cover, uncovered = (regridded(one, reach, grid) for one in (backdrop.cover, backdrop.uncovered))
            still = Backdrop(grid, cover, uncovered, backdrop.patches)
        flow, kept = (regridded(one, reach, grid) for one in (flow if still else kept, kept))
        own, corner = replace(key.box, shape=key.agreement.shape), grid.corners[0] - key.box.corners[0]
        sources = stretched(stretched(pixel_grid(grid.shape), grid.cell, corner) + kept, 1 / own.cell)
        offsets = key.places - stretched(pixel_grid(own.shape), own.cell)  # which, unlike places, go on past the box
        maps = np.dstack([flow, stretched(sources, own.cell) + sample(offsets, sources)])
        return FrameEdit(
            key.key, key.time, amount, key.exposure, grid, maps, sample(key.agreement, sources), still, face
        )

    def __call__(self, plane: Plane) -> None:
        if self.tint is not None:
            self.tint(plane)
        part = _part(plane, self.grid)
        across, down, column, row, *weights = self._at_size(plane)
        moved = _warped(part, across, down, cv2.INTER_LINEAR)
        if plane.step == 1:  # the cubic warp is three times as slow, so only the face gets it
            rows, columns = face = self.face.slices(self.grid)
            moved[face] = _warped(part, across[face] + columns.start, down[face] + rows.start, cv2.INTER_CUBIC)
        if self.backdrop is None:
            part[:] = moved
        else:
            for patch in self.backdrop.patches:
                patch.lay(moved, part, self.grid, self.backdrop.uncovered)
            cv2.blendLinear(moved, part, weights[0], weights[1], dst=part)
        if (erased := self.key.erased) is not None:
            cover = sample(erased.mask, stretched(self.maps[..., 2:].copy(), 1 / self.key.grid.cell))
            erased.lay(part, plane, [column, row], cover * self.agreement * self.amount, self.exposure)
        overlay = self.key.overlay.in_plane(plane).mixed(self.key.earlier.in_plane(plane), self.key.share_at(self.time))
        overlay.at(column, row, self.grid).masked(self.agreement).add_to(part, self.amount * self.exposure)
        if self.mouth is not None:
            self.mouth(plane)

    def _at_size(self, plane: Plane) -> list[Floats]:
        """The four maps in a plane's pixels, any cover and the rest. Single channels are enlarged and read fastest."""
        if plane.step not in self._enlarged:
            factors = np.array([1 / plane.step] * 2 + [fineness(plane)] * 2)
            scaled = cv2.transform(self.maps, np.column_stack([np.diag(factors), (factors - 1) * (0, 0, 0.5, 0.5)]))
            fields = [*cv2.split(scaled)]
            if self.backdrop is not None:
                fields += [cover := ramp(self.backdrop.cover, *_EDGE), 1 - cover]
            shape = _part(plane, self.grid).shape
            self._enlarged[plane.step] = [resize(one, shape) for one in fields]
        return self._enlarged[plane.step]


def _warped(values: Pixels, across: Floats, down: Floats, interpolation: int) -> Pixels:
    return cv2.remap(values, across, down, interpolation | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE)


def _part(plane: Plane, box: Box) -> Pixels:
    return plane.values[tuple(slice(span.start // plane.step, span.stop // plane.step) for span in box.slices())]
