"""Photoshop documents: writing layers, and reading the picture that they flatten to.

The few records that are written are packed here: psd-tools takes longer to load than a photo takes to age.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from struct import pack
from typing import Literal

import cv2
from PIL import ImageCms

from facetide.arrays import Pixels
from facetide.errors import FacetideError, explaining_damage
from facetide.geometry.box import Box
from facetide.io.files import AnyPath, check_input, writing
from facetide.io.images.decoding import MOST_PIXELS
from facetide.io.images.photo import Photo, read_photo
from facetide.io.provenance import xmp_packet

Blend = Literal["normal", "subtract", "add"]
_LONGEST_SIDE, _MOST_BYTES = 30_000, 2 * 10**9

# The format's own numbers.
_RGB, _ICC_PROFILE, _XMP = 3, 1039, 1060
_TRANSPARENCY, _MASK = -1, -2
_RAW, _RUNS = pack(">H", 0), pack(">H", 1)
_HIDDEN, _NO_PIXELS = 0b10, 0b11000
_CLOSED_FOLDER, _GROUP_START = 2, 3
_BLEND_KEYS = {"normal": b"norm", "subtract": b"fsub", "add": b"lddg"}


@dataclass(frozen=True)
class PixelLayer:
    """The pixels of a box of the document, under a mask of the same box."""

    name: str
    box: Box
    pixels: Pixels
    mask: Pixels | None = None
    blend: Blend = "normal"
    visible: bool = True


@dataclass(frozen=True)
class LayerGroup:
    """Layers in a folder, from the bottom."""

    name: str
    layers: Sequence["PixelLayer | LayerGroup"]


@dataclass(frozen=True)
class _Plane:
    """One channel of some pixels, which is copied out only as it is written."""

    pixels: Pixels
    channel: int = 0

    def __len__(self) -> int:
        return self.pixels.shape[0] * self.pixels.shape[1]


_Channels = dict[int, list[bytes | _Plane]]


@dataclass(frozen=True)
class _Record:
    """One entry of the file's list of layers, and the data of its channels in pieces."""

    entry: bytes
    data: list[bytes | _Plane]


def write_layers(layers: Sequence[PixelLayer | LayerGroup], flat: Pixels, path: AnyPath, description: str) -> None:
    """Write layers, from the bottom, with the sRGB picture that they flatten to."""
    records = [record for layer in layers for record in _records(layer)]
    entries = pack(">h", len(records)) + b"".join(record.entry for record in records)
    pieces: list[bytes | _Plane] = [entries, *(piece for record in records for piece in record.data)]
    length = sum(map(len, pieces))
    if max(flat.shape) > _LONGEST_SIDE or length + flat.size > _MOST_BYTES:
        raise FacetideError(
            f"{path}: this format holds at most {_LONGEST_SIDE} pixels a side and 2 GB. Crop the photo."
        )
    padding = -length % 4
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    srgb = srgb[:24] + bytes(12) + srgb[36:]  # without the time of its making, so that the file is repeatable
    resources = _resource(_ICC_PROFILE, srgb) + _resource(_XMP, xmp_packet(description))
    header = pack(">4sH6xHIIHH", b"8BPS", 1, 3, *flat.shape[:2], 8, _RGB) + _sized(b"") + _sized(resources)
    lengths, no_global_mask = pack(">II", length + padding + 8, length + padding), _sized(b"")
    with writing(path) as temporary, temporary.open("wb") as file:
        for piece in header, lengths, *pieces, bytes(padding), no_global_mask, _RAW, *_planes(flat):
            file.write(piece if isinstance(piece, bytes) else cv2.extractChannel(piece.pixels, piece.channel).data)


def _planes(pixels: Pixels) -> list[_Plane]:
    return [_Plane(pixels, channel) for channel in range(3)]


def _sized(data: bytes) -> bytes:
    return pack(">I", len(data)) + data


def _resource(number: int, data: bytes) -> bytes:
    return pack(">4sH2x", b"8BIM", number) + _sized(data) + bytes(len(data) % 2)


def _opaque(box: Box) -> bytes:
    """A channel that is 255 throughout, in runs of at most 128."""
    runs = (min(128, box.width - start) for start in range(0, box.width, 128))
    row = b"".join(pack(">bB", 1 - run, 255) for run in runs)
    return _RUNS + pack(">H", len(row)) * box.height + row * box.height


def _records(layer: PixelLayer | LayerGroup) -> Iterator[_Record]:
    """The layer's record, or a group's layers between the two records that open and close it."""
    if isinstance(layer, LayerGroup):
        yield _bracket("</Layer group>", _GROUP_START)
        for each in layer.layers:
            yield from _records(each)
        yield _bracket(layer.name, _CLOSED_FOLDER)
        return
    box = layer.box
    edges = pack(">4i", box.top, box.left, box.top + box.height, box.left + box.width)
    channels: _Channels = {_TRANSPARENCY: [_opaque(box)]}
    channels |= {number: [_RAW, plane] for number, plane in enumerate(_planes(layer.pixels))}
    if layer.mask is not None:
        channels[_MASK] = [_RAW, _Plane(layer.mask)]
    yield _record(layer.name, edges, channels, _BLEND_KEYS[layer.blend], _HIDDEN * (not layer.visible))


def _bracket(name: str, kind: int) -> _Record:
    section = b"8BIMlsct" + _sized(pack(">I", kind) + b"8BIMpass" * (kind == _CLOSED_FOLDER))
    return _record(
        name, bytes(16), {number: [_RAW] for number in range(_TRANSPARENCY, 3)}, b"norm", _NO_PIXELS, section
    )


def _record(name: str, edges: bytes, channels: _Channels, blend: bytes, flags: int, more: bytes = b"") -> _Record:
    lengths = b"".join(pack(">hI", number, sum(map(len, pieces))) for number, pieces in channels.items())
    mask = edges + bytes(4) if _MASK in channels else b""  # it hides all beyond its edges
    title = bytes([len(name)]) + name.encode("ascii") + bytes(-(len(name) + 1) % 4)
    entry = edges + pack(">H", len(channels)) + lengths + pack(">4s4sBBBx", b"8BIM", blend, 255, 0, flags)
    entry += _sized(_sized(mask) + _sized(b"") + title + more)
    return _Record(entry, [piece for pieces in channels.values() for piece in pieces])


def is_layered(path: AnyPath) -> bool:
    """Whether a file is a Photoshop document."""
    with check_input(path).open("rb") as file:
        return file.read(4) == b"8BPS"


def read_flattened(path: AnyPath) -> Photo:
    """The picture that a Photoshop document showed when it was saved, in sRGB."""
    from psd_tools import PSDImage

    with explaining_damage(path, "the Photoshop document is damaged or cut short. Save it again."):
        document = PSDImage.open(check_input(path))
        if document.width * document.height > MOST_PIXELS:
            raise FacetideError(f"{path}: larger than the limit of {MOST_PIXELS // 10**6} megapixels. Shrink it.")
        # Only Photoshop can be trusted to draw every kind of its layers.
        if (flat := document.topil()) is None:
            raise FacetideError(f"{path}: saved without its picture. Tick 'Maximize Compatibility', or export a PNG.")
        flat.info.pop("icc_profile", None)  # it has been applied
        return replace(read_photo(flat), name=str(path), path=Path(path))
