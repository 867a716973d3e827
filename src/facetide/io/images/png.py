"""Encoding a PNG in strips, on several cores. Pillow takes three times as long, and cannot write 16-bit colour."""

import zlib
from collections.abc import Iterator
from struct import pack

import numpy as np

from facetide.cores import streamed
from facetide.geometry.fields import bands
from facetide.io.images.raster import Raster

_SIGNATURE, _ZLIB_HEADER, _LAST_BLOCK = b"\x89PNG\r\n\x1a\n", b"\x78\x01", b"\x03\x00"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
"""By the number of channels."""
_UP = 2
"""The filter that stores each row as its difference from the one above."""
_INCHES_PER_METRE = 1 / 0.0254


def _chunk(kind: bytes, data: bytes = b"") -> bytes:
    return pack(">I", len(data)) + kind + data + pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def png_pieces(raster: Raster, xmp: bytes = b"") -> Iterator[bytes]:
    """The bytes of a grey or RGB raster's PNG, with its depth, alpha, profile and resolution."""
    height, width, count = (channels := raster.channels()).shape

    def deflated(rows: slice) -> tuple[np.ndarray, bytes]:
        """A strip's filtered rows, and their blocks, which end on a whole byte so that the next can follow."""
        levels = np.ascontiguousarray(channels[max(rows.start - 1, 0) : rows.stop], channels.dtype.newbyteorder(">"))
        lines = np.pad(levels.reshape(len(levels), -1).view(np.uint8), ((int(rows.start == 0), 0), (1, 0)))
        filtered = np.diff(lines, axis=0)
        filtered[:, 0] = _UP
        deflater = zlib.compressobj(1, wbits=-zlib.MAX_WBITS, strategy=zlib.Z_RLE)  # photos hold few other repeats
        return filtered, deflater.compress(filtered.data) + deflater.flush(zlib.Z_SYNC_FLUSH)

    yield _SIGNATURE + _chunk(b"IHDR", pack(">IIBB3x", width, height, 8 * channels.itemsize, _COLOUR_TYPES[count]))
    if raster.profile:
        yield _chunk(b"iCCP", b"ICC Profile\0\0" + zlib.compress(raster.profile))
    if raster.dpi:
        yield _chunk(b"pHYs", pack(">IIB", *(round(dots * _INCHES_PER_METRE) for dots in raster.dpi), 1))
    if xmp:
        yield _chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp)
    header, checksum = _ZLIB_HEADER, zlib.adler32(b"")
    for filtered, blocks in streamed(deflated, bands(channels)):
        yield _chunk(b"IDAT", header + blocks)
        header, checksum = b"", zlib.adler32(filtered.data, checksum)
    yield _chunk(b"IDAT", _LAST_BLOCK + pack(">I", checksum)) + _chunk(b"IEND")
