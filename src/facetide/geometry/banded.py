"""Applying a smooth field to a picture of any size, a band at a time, on several cores and in little memory."""

from collections.abc import Callable

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import bands, like, warped_part


def _enlarged(field: Floats, picture: np.ndarray) -> Callable[[slice], Floats]:
    """Any rows of the field, at the picture's size."""
    height, width = picture.shape[:2]
    if field.shape[:2] == (height, width):
        return field.__getitem__
    tall = cv2.resize(field, (field.shape[1], height))
    return lambda rows: cv2.resize(tall[rows], (width, len(tall[rows])))


def add_to(picture: np.ndarray, difference: Floats) -> None:
    """In place, rounded and kept within the range of the picture's integers."""
    band, depth = _enlarged(difference, picture), cv2.CV_8U if picture.itemsize == 1 else cv2.CV_16U
    each(lambda rows: cv2.add(picture[rows], band(rows), picture[rows], dtype=depth), bands(picture))


def lay_over(picture: np.ndarray, colour: Floats, cover: Floats) -> None:
    """In place. `cover` is the share of each place that takes the colour."""
    colours, covers = _enlarged(colour, picture), _enlarged(cover, picture)

    def lay(rows: slice) -> None:
        own = picture[rows]
        own[:] = np.rint(own + (np.atleast_3d(colours(rows)) - own) * np.atleast_3d(like(covers(rows), own)))

    each(lay, bands(picture))


def warp_into(picture: np.ndarray, source: np.ndarray, flow: Floats, interpolation: int) -> None:
    """Fill a picture from a source of its size. `flow` holds the offsets to the source, in that size's pixels."""
    band = _enlarged(flow, picture)

    def warp(rows: slice) -> None:
        picture[rows] = warped_part(source, band(rows), 0, rows.start, interpolation).reshape(picture[rows].shape)

    each(warp, bands(picture))
