"""Photos: sRGB pixels for analysis, over the file's own data, to which edits are carried back."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import TextIOBase
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Floats, Pixels
from facetide.errors import FacetideError, UsageError
from facetide.geometry.fields import bands
from facetide.io.decoding import decode_array, decode_bytes, decode_file, decode_image
from facetide.io.encoding import ENCODERS, to_image
from facetide.io.files import AnyPath, Inputs, check_output, writing
from facetide.io.provenance import xmp_packet
from facetide.io.raster import Raster

PHOTO_SUFFIXES = tuple(ENCODERS)
"""The formats that can be written."""
_REMAP_LIMIT = 32766
"""The longest side that OpenCV warps from; a panorama may be longer."""


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    """The path as it was given, or "image"; for messages."""
    path: Path | None
    pixels: Pixels = field(repr=False)
    """Upright 8-bit sRGB. Never change it in place: it may be the caller's own array."""
    raster: Raster = field(repr=False)
    """The same picture in its own channels, depth and profile."""

    @cached_property
    def is_grey(self) -> bool:
        """Whether the photo has no colour, even if it is stored as RGB."""
        return self.raster.mode == "L" or all((row == row[:, :1]).all() for row in self.pixels)

    def edited(self, patch: Floats, x: int, y: int, flow: Floats | None = None) -> "Photo":
        """A copy with an (h, w, 3) sRGB patch, in 0..255, whose top left pixel is at (x, y).

        `flow` is (h, w, 2): the offset from each pixel of the patch to the one that it was warped from.
        Pixels that the patch leaves as they were keep their exact value in the raster.
        """
        height, width = patch.shape[:2]
        if min(x, y) < 0 or self.pixels[y : y + height, x : x + width].shape != patch.shape:
            raise ValueError(f"a patch of shape {patch.shape} at ({x}, {y}) does not lie inside the photo")
        return self.edited_in_bands(
            ((patch[rows], None if flow is None else flow[rows]) for rows in bands(height)), x, y
        )

    def edited_in_bands(self, parts: Iterable[tuple[Floats, Floats | None]], x: int, y: int) -> "Photo":
        """The same, from bands of the patch and its flow, top to bottom, so that neither is ever held whole."""
        old, pixels = self.raster, self.pixels.copy()
        colour = pixels if old.colour is self.pixels else old.colour.copy()
        alpha = None if old.alpha is None else old.alpha.copy()
        for patch, offsets in parts:
            srgb = patch.astype(np.float32, copy=False).clip(0, 255)
            if self.is_grey:
                srgb = cv2.cvtColor(cv2.cvtColor(srgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            box = np.s_[y : y + len(srgb), x : x + srgb.shape[1]]
            y += len(srgb)
            if colour is not pixels:
                changed = (np.abs(srgb - self.pixels[box]) * old.levels_per_step >= 0.5).any(2, keepdims=True)
                np.copyto(colour[box], self._in_raster(srgb, box, offsets), casting="unsafe", where=changed)
            if offsets is not None and alpha is not None and old.alpha is not None:
                alpha[box] = _fetch(old.alpha, box, offsets, cv2.INTER_LINEAR)
            pixels[box] = np.rint(srgb)
        return replace(self, pixels=pixels, raster=replace(old, colour=colour, alpha=alpha))

    def _in_raster(self, srgb: Floats, box: tuple[slice, slice], offsets: Floats | None) -> Floats:
        """An edit in the raster's levels, plus what 8-bit sRGB never saw: finer levels and wider colours."""
        raster = self.raster
        levels = raster.from_srgb(srgb)
        if raster.mode != "CMYK" or raster.profile:  # without a profile, inks convert exactly but do not add
            seen = raster.from_srgb(_fetch(self.pixels, box, offsets).astype(np.float32))
            levels += np.atleast_3d(_fetch(raster.colour, box, offsets)) - seen
        return np.rint(levels).clip(0, np.iinfo(raster.colour.dtype).max)

    def to_pillow(self) -> Image.Image:
        """The upright photo with its mode, alpha and profile. Pillow cuts 16-bit colour to 8 bits."""
        return to_image(self.raster)


def _fetch(
    picture: np.ndarray, box: tuple[slice, slice], offsets: Floats | None, interpolation: int = cv2.INTER_NEAREST
) -> np.ndarray:
    """A box of a picture, each pixel taken from where its offset points."""
    if offsets is None:
        return picture[box]
    sources = np.mgrid[box][::-1].transpose(1, 2, 0).astype(np.float32, order="C") + offsets.astype(np.float32)
    left, top = (int(np.clip(sources[..., axis].min(), 0, picture.shape[1 - axis] - 1)) for axis in (0, 1))
    part = picture[top : top + _REMAP_LIMIT, left : left + _REMAP_LIMIT]
    return cv2.remap(part, sources - np.array([left, top], np.float32), None, interpolation, None, cv2.BORDER_REPLICATE)


PhotoSource = AnyPath | bytes | IO[bytes] | np.ndarray | Image.Image | Photo


def file_of(source: object) -> AnyPath | None:
    """The file that a source was read from, if any. Pillow images and open files remember theirs."""
    if isinstance(source, Photo):
        return source.path
    if not isinstance(source, str | os.PathLike):
        source = getattr(source, "name" if hasattr(source, "read") else "filename", None)
    return source if source and isinstance(source, str | os.PathLike) else None


def _encoded(source: Any) -> bytes:
    if hasattr(source, "read") and not isinstance(source, TextIOBase):
        if getattr(source, "seekable", bool)():  # as Pillow does, so that it can be read again
            source.seek(0)
        source = source.read()
    if not isinstance(source, bytes | bytearray | memoryview):
        kinds = "a path, bytes, a file opened with 'rb', a Pillow image or an array"
        raise UsageError(f"a {type(source).__name__} is not a photo. Give {kinds}.")
    return bytes(source)


def read_photo(source: PhotoSource) -> Photo:
    """The photo in a file, bytes, a Pillow image or an array (grey, RGB or RGBA; uint8, uint16 or float in 0..1)."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        name, path, raster = "image", None, decode_array(source, "image")
    elif isinstance(source, Image.Image):
        name, path, raster = "image", None, decode_image(source, "image")
    elif isinstance(source, str | os.PathLike):
        name, path, raster = os.fspath(source), Path(source), decode_file(source)
    else:
        name, path = os.fspath(file_of(source) or "image"), None
        raster = decode_bytes(_encoded(source), name)
    return Photo(name, path, raster.to_srgb(), raster)


def write_photo(photo: Photo, path: AnyPath, description: str, *, inputs: Inputs = ()) -> None:
    """Write a photo in the format of the suffix, marked as synthetic. No other metadata of the original is copied."""
    output = check_output(path, PHOTO_SUFFIXES, [photo.path, *inputs])
    encode, longest_side = ENCODERS[output.suffix.lower()]
    if max(photo.pixels.shape) > longest_side:
        raise FacetideError(f"{path}: this format holds at most {longest_side} pixels a side. Write a .png instead.")
    with writing(path) as temporary:
        encode(photo.raster, temporary, xmp_packet(description))
