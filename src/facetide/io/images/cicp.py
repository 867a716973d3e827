"""Colours that a file states by the code points of ITU-T H.273 (CICP, or nclx), and not by an ICC profile."""

from typing import IO

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from facetide.arrays import Floats
from facetide.geometry.fields import bands
from facetide.io.images.srgb import light_of, signal_of
from facetide.io.video.hdr import BT2020, HLG, PQ, tone_mapped

_BT709, _UNSPECIFIED = 1, 2
_D65 = 0.3127, 0.3290
_PRIMARIES = {
    _BT709: (0.64, 0.33, 0.30, 0.60, 0.15, 0.06),
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08),  # NTSC of 1953
    5: (0.64, 0.33, 0.29, 0.60, 0.15, 0.06),  # PAL
    **dict.fromkeys((6, 7), (0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),  # SMPTE 170M and 240M
    8: (0.681, 0.319, 0.243, 0.692, 0.145, 0.049),  # film
    BT2020: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    **dict.fromkeys((11, 12), (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)),  # DCI and Display P3
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077),  # EBU 3213
}
"""The x and y of red, green and blue. Every white is taken to be D65, so that greys stay grey."""
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6, PQ: 2.4, HLG: 2.4}
"""By transfer function; for HDR, once it is tone-mapped. Viewers show the cameras' other curves as sRGB."""


def _to_xyz(primaries: int) -> Floats:
    x, y = np.reshape([*_PRIMARIES[primaries], *_D65], (4, 2)).T
    corners = np.array([x, y, 1 - x - y]) / y
    return corners[:, :3] * np.linalg.solve(corners[:, :3], corners[:, 3])


def stated_colours(image: Image.Image, file: IO[bytes] | None) -> tuple[int, int] | None:
    """The primaries and the transfer function of a picture that has no profile and is not in sRGB."""
    stated = image.info.get("nclx_profile", {})
    primaries, transfer = (stated.get(key, _UNSPECIFIED) for key in ("color_primaries", "transfer_characteristics"))
    if file and isinstance(image, PngImageFile):  # Pillow skips this chunk, which outranks a profile
        file.seek(0)
        if chunk := file.read(image.tile[0].offset).partition(b"\0\0\0\x04cICP")[2]:
            primaries, transfer = chunk[:2]
    elif image.info.get("icc_profile") and transfer not in (PQ, HLG):
        return None
    elif file and image.format in ("AVIF", "HEIF") and primaries == transfer == _UNSPECIFIED:
        import av  # Pillow tells nothing of an AVIF's colours, and libheif nothing of those in the coded picture

        file.seek(0)
        with av.open(file, "r", "mov") as container:
            codec = container.streams.video[0].codec_context
            primaries, transfer = codec.color_primaries, codec.color_trc
    primaries = primaries if primaries in _PRIMARIES else _BT709
    return (primaries, transfer) if primaries != _BT709 or transfer in _GAMMAS else None


def in_srgb(colour: np.ndarray, primaries: int, transfer: int) -> np.ndarray:
    """Grey or RGB levels as sRGB of the same depth. HDR is tone-mapped, and wider colours are clipped."""
    top, result, is_hdr = np.iinfo(colour.dtype).max, np.empty_like(colour), transfer in (PQ, HLG)
    signal = np.linspace(0, 1, 256 if is_hdr else top + 1, dtype=np.float32)
    lights = signal ** _GAMMAS[transfer] if transfer in _GAMMAS else light_of(signal)
    matrix = np.linalg.solve(_to_xyz(_BT709), _to_xyz(_BT709 if is_hdr and primaries == BT2020 else primaries))
    for rows in bands(colour):
        codes = np.broadcast_to(colour[rows], (*colour[rows].shape[:2], 3))
        codes = tone_mapped(codes * np.uint16(65535 // top), transfer, primaries) if is_hdr else codes
        srgb = signal_of(cv2.transform(lights[codes], matrix))
        result[rows] = np.rint(top * srgb[..., : colour.shape[2]])
    return result
