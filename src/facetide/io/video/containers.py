"""Whether a clip's file is as long as it says. FFmpeg takes one that was cut short for a shorter clip."""

import os
import struct
from pathlib import Path
from typing import IO

_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_MOST_BOXES = 100_000


def _end_of_mp4(file: IO[bytes]) -> int:
    """Where the last box that holds the clip ends. Phones append other things, which need not be boxes."""
    start, end, length = 0, 0, file.seek(0, os.SEEK_END)
    for _ in range(_MOST_BOXES):
        file.seek(start)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        size = long_size if size == 1 else size
        start += size
        end = start if kind in (b"mdat", b"moov", b"moof") else end
        if size < 8 or start >= length:
            break
    return end


def _size_in_matroska(file: IO[bytes]) -> int:
    """Read an element's size, whose first set bit says how many bytes it has. All ones, for unknown, gives 0."""
    first = file.read(1)
    count = 9 - int.from_bytes(first).bit_length()
    unknown = (1 << 7 * count) - 1
    return (int.from_bytes(first + file.read(count - 1)) & unknown) % unknown


def _end_of_matroska(file: IO[bytes]) -> int:
    file.seek(min(_size_in_matroska(file), 1024), os.SEEK_CUR)
    return _size_in_matroska(file) + file.tell() if file.read(4) == _SEGMENT else 0


def is_cut_short(path: Path) -> bool:
    """Whether an MP4, MOV, Matroska, WebM or AVI file ends before its stated length. Other containers state none."""
    with path.open("rb") as file:
        start = file.read(4)
        if start == b"RIFF":
            end = int.from_bytes(file.read(4), "little") % 0xFFFFFFFF
        else:
            end = _end_of_matroska(file) if start == _EBML else _end_of_mp4(file)
    return end > path.stat().st_size
