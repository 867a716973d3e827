"""Encoding a JPEG in strips, on several cores and without a second copy of the picture.

A restart marker resets the coder, so strips that were encoded apart join into one ordinary baseline file.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import cv2
from PIL import Image

from facetide.arrays import Pixels
from facetide.cores import each

_BLOCK = 8
"""Pixels along the side of the squares that are coded."""
_STRIP_BLOCKS = 4096
_FRAME, _SCAN, _TABLES, _RESTART = 0xC0, 0xDA, 0xDB, 0xD0
"""The second bytes of markers."""
_START, _END = b"\xff\xd8", b"\xff\xd9"


def _offset(jpeg: bytes, marker: int) -> int:
    """Where the first segment of a kind begins."""
    offset = len(_START)
    while jpeg[offset + 1] != marker:
        offset = _after(jpeg, offset)
    return offset


def _after(jpeg: bytes, offset: int) -> int:
    """Where the segment at an offset ends."""
    return offset + 2 + int.from_bytes(jpeg[offset + 2 : offset + 4])


def jpeg_pieces(pixels: Pixels, quality: int, metadata: dict[str, Any]) -> Iterator[bytes]:
    """The bytes of an RGB picture's JPEG, with colour at full resolution. `metadata` holds Pillow's options."""
    across = -(-pixels.shape[1] // _BLOCK)
    down = max(_STRIP_BLOCKS // across, 1)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_RST_INTERVAL, across * down]
    options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]

    def encoded(top: int) -> bytes:
        strip = cv2.cvtColor(pixels[top : top + down * _BLOCK], cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", strip, options)[1].tobytes()

    first, *others = each(encoded, range(0, len(pixels), down * _BLOCK))
    Image.new("RGB", (1, 1)).save(stub := BytesIO(), "JPEG", **metadata)
    yield stub.getvalue()[: _offset(stub.getvalue(), _TABLES)]
    height = _offset(first, _FRAME) + 5
    yield first[_offset(first, _TABLES) : height] + len(pixels).to_bytes(2) + first[height + 2 : -len(_END)]
    for number, strip in enumerate(others):
        yield bytes([0xFF, _RESTART + number % 8]) + strip[_after(strip, _offset(strip, _SCAN)) : -len(_END)]
    yield _END
