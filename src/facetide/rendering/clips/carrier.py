"""Passing one frame's FrameEdit on to the next few by their landmarks alone, at a tenth of the cost of a new one."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from facetide.arrays import Floats, Indices, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, per_channel, pixel_grid, ramp, resize
from facetide.geometry.flow import stretched
from facetide.geometry.raster import rasterise, sample
from facetide.landmarks import topology
from facetide.model.template import Template
from facetide.rendering.backdrop import regridded
from facetide.rendering.clips.edit import FrameEdit
from facetide.rendering.clips.keyframe import on_grid
from facetide.rendering.clips.parameters import CARRYING

_RIGID = [33, 133, 362, 263, 168, 6, 197, 5, 4, 127, 356, 234, 454, 10, 67, 297]
_LIPS, _RIM = topology.INNER_LIPS[:11:2] + topology.INNER_LIPS[11::2], topology.OVAL[::2]
_MESH = [
    *_LIPS, *_RIM, 61, 39, 0, 269, 291, 405, 17, 181, 33, 133, 362, 263, 159, 145, 386, 374,
    70, 105, 107, 336, 334, 300, 168, 4, 2, 129, 358, 151, 50, 280, 216, 436, 210, 430, 199,
]  # fmt: skip
"""The landmarks whose own moves count. Beyond them lies a copy of the rim, which moves with the whole head."""
_ON_LIPS, _ON_RIM = slice(len(_LIPS)), slice(len(_LIPS), len(_LIPS + _RIM))
_BEYOND = 1.25
"""The size of that copy."""


def _with_beyond(points: Floats) -> Floats:
    middle = points[_ON_RIM].mean(0)
    return np.vstack([points, middle + _BEYOND * (points[_ON_RIM] - middle)])


@lru_cache(2)
def _triangles(template: Template) -> Indices:
    """The Delaunay triangles of those points in the atlas, where even closed lips lie apart."""
    points, mesh = _with_beyond(template.uv[_MESH] * np.float32(1000)), cv2.Subdiv2D((-(10**4), -(10**4), 10**5, 10**5))
    mesh.insert(points.tolist())
    return cv2.batchDistance(np.reshape(mesh.getTriangleList(), (-1, 2)), points, cv2.CV_32F, K=1)[1].reshape(-1, 3)


def _complex(points: Floats) -> np.ndarray:
    """Points as complex numbers, among which a similarity is a linear function."""
    return np.ascontiguousarray(points[:, :2], np.float32).view(np.complex64)[:, 0]


def _real(points: np.ndarray) -> Floats:
    return points.astype(np.complex64).view(np.float32).reshape(-1, 2)


class Carrier:
    """A FrameEdit with the landmarks and the picture that it was made for."""

    def __init__(self, edit: FrameEdit, template: Template, points: Floats, moves: Floats, luma: Pixels) -> None:
        """`moves` are those that the edit gives the landmarks."""
        grid, self._millimetre = edit.grid, edit.key.fit.scene.scale
        self._edit, self._triangles, self._cells = edit, _triangles(template), pixel_grid(grid.shape)
        self._points, self._moves = _complex(points), _complex(moves)[_MESH]
        self._mesh = _complex(_with_beyond(_real(self._points[_MESH] + self._moves)))
        self._fitting = np.linalg.pinv(np.column_stack([self._points[_RIGID], np.ones(len(_RIGID))]))
        self._coarse = grid.with_cells(CARRYING.cell * self._millimetre)
        self._picture = on_grid(luma, self._coarse)
        key, places = edit.key, cv2.resize(edit.maps, self._coarse.shape[::-1])[..., 2:].copy()
        person = sample(key.person, stretched(places, 1 / key.grid.cell), cv2.BORDER_CONSTANT)
        self._watched = cv2.erode((person > 0.5).view(np.uint8), None)
        for part in topology.RIGHT_EYE, topology.LEFT_EYE, topology.OUTER_LIPS:  # these change without any cause
            outline = np.rint(self._coarse.from_photo(points[part, :2])).astype(np.int32)
            cv2.polylines(cv2.fillPoly(self._watched, [outline], 0), [outline], True, 0, 2)
        self._lag: Floats | None = None
        self._tolerance = CARRYING.mismatch * cv2.mean(self._picture, self._watched)[0] + CARRYING.noise

    def carried(self, points: Floats, luma: Pixels, time: float) -> FrameEdit | None:
        """The edit of a later frame, or None if the head has turned or gone far, or the picture has changed."""
        now = _complex(points)
        turn, shift = self._fitting @ now[_RIGID]
        rigid = turn * self._points + shift
        if (
            time - self._edit.time > CARRYING.longest
            or np.abs(now[_RIGID] - rigid[_RIGID]).mean() > CARRYING.most_bend * self._millimetre
            or np.abs(rigid - self._points).max() > CARRYING.most_move * self._millimetre
        ):
            return None
        edit, sources = self._moved(now, time)
        return None if self._has_changed(sources, luma) else edit

    def eased_in(self, last: "Carrier | None") -> FrameEdit:
        """The edit itself. What the last one had drifted by is given up over a few frames, so that nothing ticks."""
        own = self._edit
        if last and last._edit.key is own.key and own.time - last._edit.time > CARRYING.easing:
            drifted, _ = last._moved(self._points, own.time)
            lag = regridded(drifted.maps, drifted.grid, own.grid) - own.maps
            size = cv2.transform(np.abs(lag), np.ones((1, 4))) / self._millimetre
            self._lag = lag * per_channel(blur(ramp(size, *CARRYING.most_lag), 1), lag)
        return replace(own, maps=self._maps_at(own.time))

    def _maps_at(self, time: float) -> Floats:
        share = CARRYING.first_lag * (1 - (time - self._edit.time) / CARRYING.easing)
        maps = self._edit.maps
        return maps if self._lag is None or share <= 0 else cv2.scaleAdd(self._lag, share, maps)

    def _moved(self, now: np.ndarray, time: float) -> tuple[FrameEdit, Floats]:
        """The edit moved onto other landmarks, and the cell that each of its cells comes from."""
        edit, grid = self._edit, self._edit.grid
        turn, shift = self._fitting @ now[_RIGID]
        mesh = turn * self._mesh + shift
        mesh[: len(_MESH)] = now[_MESH] + turn * self._moves
        sources, ends = self._sources(1 / turn, -shift / turn), grid.from_photo(_real(mesh))
        bends, face = _real(self._mesh - (mesh - shift) / turn) / grid.cell, Box.around(ends, 0, Box.whole(sources))
        half = face.with_cells(CARRYING.bend_cell * self._millimetre / float(grid.cell[0]))
        sources[face.slices()] += resize(
            rasterise(half.from_photo(ends), self._triangles, bends, half.shape)[0], face.shape
        )
        agreement, backdrop = sample(edit.agreement, sources), edit.backdrop
        if backdrop is not None:
            backdrop = replace(
                backdrop, cover=sample(backdrop.cover, sources), uncovered=sample(backdrop.uncovered, sources)
            )
        before, after = (cv2.contourArea(_real(one[_ON_LIPS])) / self._millimetre**2 for one in (self._mesh, mesh))
        if after > before + CARRYING.opening:  # or the line between the lips would be smeared over the teeth
            inside = cv2.fillPoly(np.zeros(grid.shape, np.uint8), [np.rint(ends[_ON_LIPS]).astype(np.int32)], 1)
            agreement[inside > 0] *= (before + CARRYING.opening) / after
        return replace(
            edit, time=time, maps=sample(self._maps_at(time), sources), agreement=agreement, backdrop=backdrop
        ), sources

    def _sources(self, turn: complex, shift: complex) -> Floats:
        """For each cell, the one that a similarity of the frame's pixels takes it to."""
        grid = self._edit.grid
        across, down = grid.cell.tolist()
        middle = complex(grid.left + (across - 1) / 2, grid.top + (down - 1) / 2)  # of the first cell
        columns = turn * across, turn * 1j * down, turn * middle + shift - middle
        return cv2.transform(
            self._cells, np.array([[one.real / across for one in columns], [one.imag / down for one in columns]])
        )

    def _has_changed(self, sources: Floats, luma: Pixels) -> bool:
        """Whether the person looks otherwise than their motion explains."""
        coarse = self._coarse
        places = stretched(cv2.resize(sources, coarse.shape[::-1]), self._edit.grid.cell / coarse.cell)
        misses = cv2.absdiff(on_grid(luma, coarse), sample(self._picture, places)) * self._watched
        return bool(np.count_nonzero(misses > self._tolerance) > CARRYING.most_cells)
