"""Applying a smooth field to a picture of any size, a band at a time, on several cores and in little memory."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import bands

_COPIED_AT_ONCE = 2**22
"""Pixels."""


def _stretched(field: Floats, picture: np.ndarray, rows: slice) -> tuple[slice, Floats]:
    """The columns of some of a picture's rows beyond which a field over it is 0, and the field on those pixels."""
    height, width = picture.shape[:2]
    if field.shape[:2] == (height, width):
        return slice(0, width), field[rows]
    places = ((np.arange(*rows.indices(height)) + 0.5) * len(field) / height - 0.5).clip(0, len(field) - 1)
    near = np.arange(int(places[0]), int(np.ceil(places[-1])) + 1)
    band, count = np.atleast_3d(field[near]), field.shape[1]
    used = np.flatnonzero(band.any(0)) // band.shape[2]
    if not len(used):
        return slice(0, 0), band[:, :0]
    columns = slice(max(used[0] - 1, 0) * width // count, -(-(used[-1] + 2) * width // count))
    times, rest = divmod(height, len(field))
    if not rest:  # then a band stretches as the whole does
        enlarged = cv2.resize(band, (width, times * len(near)))[rows.start - times * near[0] :]
        return columns, enlarged[: len(places), columns]
    wide = cv2.resize(band, (width, len(near)))[:, columns]
    weights = np.maximum(1 - abs(places[:, None] - near), 0).astype(np.float32)
    return columns, (weights @ wide.reshape(len(near), -1)).reshape(-1, *wide.shape[1:])


def copied(picture: np.ndarray) -> np.ndarray:
    """A copy of the picture."""
    copy = np.empty(picture.shape, picture.dtype)
    each(lambda rows: np.copyto(copy[rows], picture[rows]), bands(picture, _COPIED_AT_ONCE))
    return copy


def add_to(picture: np.ndarray, difference: Floats) -> None:
    """Add a field to a picture in place, rounded and kept within the range of its integers."""
    depth = cv2.CV_8U if picture.itemsize == 1 else cv2.CV_16U

    def add(rows: slice) -> None:
        columns, levels = _stretched(difference, picture, rows)
        if levels.size:
            cv2.add(picture[rows, columns], levels, picture[rows, columns], dtype=depth)

    each(add, bands(picture))


def lay_over(picture: np.ndarray, colour: Floats, cover: Floats) -> None:
    """Blend a colour field over a picture in place. `cover` is its opacity."""
    field = np.dstack([colour, cover])

    def lay(rows: slice) -> None:
        columns, values = _stretched(field, picture, rows)
        part = picture[rows, columns]
        if values.size:
            part[:] = np.rint(part + (values[..., :-1] - part) * values[..., -1:])

    each(lay, bands(picture))


def warp_into(copy: np.ndarray, source: np.ndarray, flow: Floats, interpolation: int) -> None:
    """Warp a copy of a picture in place, by offsets to the source in pixels; parts where it is 0 are skipped."""
    interpolation = cv2.INTER_LINEAR if copy.ndim == 2 else interpolation  # an alpha channel must not ring

    def warp(rows: slice) -> None:
        columns, offsets = _stretched(flow, copy, rows)
        if offsets.size:
            maps = _shifted(offsets, columns.start, rows.start), None
            if interpolation == cv2.INTER_LINEAR:  # quicker by a third, to a 32nd of a pixel; a cubic warp is not
                maps = cv2.convertMaps(*maps, cv2.CV_16SC2)
            cv2.remap(source, *maps, interpolation | cv2.WARP_RELATIVE_MAP, copy[rows, columns], cv2.BORDER_REPLICATE)

    each(warp, bands(copy))


def _shifted(offsets: Floats, across: int, down: int) -> Floats:
    """The offsets plus a vector. As complex numbers, NumPy adds them many times as fast."""
    return (offsets.view(np.complex64) + np.complex64(complex(across, down))).view(np.float32)
