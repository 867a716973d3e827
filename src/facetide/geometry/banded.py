"""Applying a smooth field to a picture of any size, a band at a time, on several cores and in little memory."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.cores import each
from facetide.geometry.fields import bands, per_channel, warped


def _tall(field: Floats, picture: np.ndarray) -> Floats:
    """The field stretched to the picture's height."""
    return field if len(field) == len(picture) else cv2.resize(field, (field.shape[1], len(picture)))


def _wide(band: Floats, picture: np.ndarray) -> Floats:
    """The band stretched to the picture's width."""
    return band if band.shape[1] == picture.shape[1] else cv2.resize(band, (picture.shape[1], len(band)))


def add_to(picture: np.ndarray, difference: Floats) -> None:
    """Add a field to a picture in place, rounded and kept within the range of its integers."""
    difference, depth = _tall(difference, picture), cv2.CV_8U if picture.itemsize == 1 else cv2.CV_16U

    def add(rows: slice) -> None:
        cv2.add(picture[rows], _wide(difference[rows], picture), picture[rows], dtype=depth)

    each(add, bands(picture))


def lay_over(picture: np.ndarray, colour: Floats, cover: Floats) -> None:
    """Blend a colour field over a picture in place. `cover` is its opacity."""
    colour, cover = _tall(colour, picture), _tall(per_channel(cover, colour), picture)

    def lay(rows: slice) -> None:
        new, share = (np.atleast_3d(_wide(field[rows], picture)) for field in (colour, cover))
        picture[rows] = np.rint(picture[rows] + (new - picture[rows]) * share)

    each(lay, bands(picture))


def warp_into(picture: np.ndarray, source: np.ndarray, flow: Floats, interpolation: int) -> None:
    """Fill a picture from a source of its size. `flow` holds the offsets to the source, in that size's pixels."""
    flow = _tall(flow, picture)

    def warp(rows: slice) -> None:
        offsets = _wide(cv2.add(flow[rows], (0, rows.start)), picture)
        picture[rows] = warped(source, offsets, interpolation).reshape(picture[rows].shape)

    each(warp, bands(picture))
