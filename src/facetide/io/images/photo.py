"""Photos: sRGB pixels for analysis, over the file's own data, to which edits are carried back."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from io import BytesIO, TextIOBase
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from PIL import Image

from facetide.arrays import Floats, Pixels
from facetide.errors import FacetideError, UsageError
from facetide.geometry.banded import add_to, copied, lay_over, warp_into
from facetide.geometry.box import Box
from facetide.geometry.frames import Pyramid
from facetide.io.files import AnyPath, Inputs, check_input, check_output, writing
from facetide.io.images.decoding import decode_array, decode_file, decode_image
from facetide.io.images.encoding import ENCODERS, to_image
from facetide.io.images.raster import Raster, as_image
from facetide.io.provenance import xmp_packet

PHOTO_SUFFIXES = tuple(ENCODERS)
"""The formats that can be written."""
Warp = Callable[[np.ndarray, np.ndarray], None]
"""A function that warps some pixels in place, given a copy of them to read from."""


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo as it was read. Each edit returns a copy, and takes fields of any size that it stretches over a box."""

    name: str
    """The path as it was given, or "image"; for messages."""
    path: Path | None
    raster: Raster = field(repr=False)
    """The picture in its own channels, depth and profile."""

    @cached_property
    def pixels(self) -> Pixels:
        """Upright 8-bit sRGB. Never change it in place: it may be the caller's own array."""
        return self.raster.to_srgb()

    @cached_property
    def pyramid(self) -> Pyramid:
        """The sRGB pixels with their halvings, for cutting windows."""
        return Pyramid(self.pixels)

    @cached_property
    def is_grey(self) -> bool:
        """Whether the photo has no colour, even if it is stored as RGB."""
        return self.raster.mode == "L" or all((row == row[:, :1]).all() for row in self.pixels)

    def recoloured(self, box: Box, before: Pixels, difference: Floats, then: Warp | None = None) -> "Photo":
        """The photo with a difference added that was worked out for `before`, the box in sRGB, and `then` warped.

        What that picture could not show stays: finer detail, finer levels and wider colours.
        """
        difference = self._grey_if_needed(difference)

        def edit(raster: Raster, part: np.ndarray) -> None:
            add_to(part, raster.levels_between(before, difference))
            if then:
                then(part, copied(part))

        photo = self._edited(box, edit)
        return photo._alpha_warped(box, then) if then else photo

    def overlaid(self, box: Box, srgb: Floats, cover: Floats) -> "Photo":
        """The photo with an sRGB picture laid over the box. `cover` is its opacity at each place."""
        return self._edited(
            box, lambda raster, part: lay_over(part, raster.from_srgb(self._grey_if_needed(srgb)), cover)
        )

    def warped(self, box: Box, flow: Floats, interpolation: int = cv2.INTER_CUBIC) -> "Photo":
        """The photo with the box warped. `flow` holds the offset from each place to its source, in pixels."""
        warp = partial(warp_into, flow=flow, interpolation=interpolation)
        return self._edited(box, lambda raster, part: warp(part, raster.colour[box.slices()]))._alpha_warped(box, warp)

    def _alpha_warped(self, box: Box, warp: Warp) -> "Photo":
        if self.raster.alpha is None:
            return self
        alpha = self.raster.alpha.copy()
        warp(alpha[box.slices()], self.raster.alpha[box.slices()])
        return replace(self, raster=replace(self.raster, alpha=alpha))

    def greyed(self) -> "Photo":
        """The photo without its colour."""
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)[..., None]
        return self if self.is_grey else replace(self, raster=Raster(grey, self.raster.alpha, None, self.raster.dpi))

    def _edited(self, box: Box, edit: Callable[[Raster, np.ndarray], None]) -> "Photo":
        """The photo after `edit` has changed the box in a copy of its colour."""
        own = self.raster
        # Without a profile, inks convert exactly but do not add.
        raster = Raster(self.pixels) if own.mode == "CMYK" and not own.profile else own
        colour = copied(raster.colour)
        edit(raster, colour[box.slices()])
        if raster is not own:
            inks = np.asarray(as_image(colour, "RGB").convert("CMYK"))
            colour = np.where((colour != self.pixels).any(2, keepdims=True), inks, own.colour)
        return replace(self, raster=replace(own, colour=colour))

    def _grey_if_needed(self, srgb: Floats) -> Floats:
        """The colours, or their greys if the photo is grey."""
        return cv2.cvtColor(cv2.cvtColor(srgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if self.is_grey else srgb

    def to_pillow(self) -> Image.Image:
        """The upright photo with its mode, alpha and profile. Pillow cuts 16-bit colour to 8 bits."""
        return to_image(self.raster)


PhotoSource = AnyPath | bytes | IO[bytes] | np.ndarray | Image.Image | Photo


def file_of(source: object) -> AnyPath | None:
    """The file that a source was read from, if any. Pillow images and open files remember theirs."""
    if isinstance(source, Photo):
        return source.path
    if not isinstance(source, str | os.PathLike):
        source = getattr(source, "name" if hasattr(source, "read") else "filename", None)
    return source if source and isinstance(source, str | os.PathLike) else None


def _encoded(source: Any) -> bytes:
    """The bytes of an open file or a buffer."""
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
        name, path, raster = os.fspath(source), Path(source), decode_file(check_input(source).open("rb"), source)
    else:
        name, path = os.fspath(file_of(source) or "image"), None
        raster = decode_file(BytesIO(_encoded(source)), name)
    return Photo(name, path, raster)


def write_photo(photo: Photo, path: AnyPath, description: str, *, inputs: Inputs = ()) -> None:
    """Write a photo in the format of the suffix, marked as synthetic. No other metadata of the original is copied."""
    output = check_output(path, PHOTO_SUFFIXES, [photo.path, *inputs])
    encode, longest_side = ENCODERS[output.suffix.lower()]
    if max(photo.raster.colour.shape) > longest_side:
        raise FacetideError(f"{path}: this format holds at most {longest_side} pixels a side. Write a .png instead.")
    with writing(path) as temporary:
        encode(photo.raster, temporary, xmp_packet(description))
