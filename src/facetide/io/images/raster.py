"""A picture as its file holds it, and its colours as sRGB."""

from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageCms

from facetide.arrays import Floats, Pixels
from facetide.cores import each
from facetide.geometry.fields import bands

_MODES = {1: "L", 3: "RGB", 4: "CMYK"}


@dataclass(frozen=True, eq=False)
class Raster:
    """A picture in its own channels, depth and profile."""

    colour: np.ndarray
    """Upright (H, W, C), uint8 or uint16, where C is 1 for grey, 3 for RGB and 4 for CMYK."""
    alpha: np.ndarray | None = None
    """(H, W), as deep as the colour, which is not multiplied by it."""
    profile: bytes | None = None
    """The ICC profile; without one the colour is sRGB."""
    dpi: tuple[float, float] | None = None

    @property
    def mode(self) -> str:
        """Pillow's name for the colour channels."""
        return _MODES[self.colour.shape[2]]

    @property
    def levels_per_step(self) -> int:
        """How many of this raster's levels make one 8-bit level."""
        return 257 if self.colour.dtype == np.uint16 else 1

    @property
    def _is_plain(self) -> bool:
        """Whether it is 8-bit sRGB."""
        return self.mode == "RGB" and self.levels_per_step == 1 and not _transforms(self.profile, self.mode)

    def channels(self) -> np.ndarray:
        """(H, W, C): the colour, then any alpha."""
        return self.colour if self.alpha is None else np.dstack([self.colour, self.alpha])

    def to_srgb(self) -> Pixels:
        """The 8-bit sRGB picture: the colour array itself, if that is what it holds."""
        colour, transforms = eight_bit(self.colour), _transforms(self.profile, self.mode)
        if self.mode == "RGB" and not transforms:
            return colour
        pixels = np.empty((*colour.shape[:2], 3), np.uint8)

        def convert(rows: slice) -> None:
            band = as_image(colour[rows], self.mode)
            band = transforms[0].apply(band) if transforms else band
            pixels[rows] = np.asarray((band.convert("L") if self.mode == "L" else band).convert("RGB"))

        each(convert, bands(colour))  # so that Pillow never holds a second copy of a large photo
        return pixels

    def from_srgb(self, srgb: Floats) -> Floats:
        """An (h, w, 3) sRGB picture, in this raster's channels, profile and levels."""
        srgb = srgb.clip(0, 255)
        if self._is_plain:
            return srgb
        rounded, transforms = np.rint(srgb), _transforms(self.profile, self.mode)
        image = as_image(rounded.astype(np.uint8), "RGB")
        colour = np.atleast_3d(np.asarray(transforms[1].apply(image) if transforms else image.convert(self.mode)))
        # Pillow converts in 8 bits; what rounding took is too small for a profile to bend.
        fraction = 0 if self.mode == "CMYK" else (srgb - rounded)[..., : colour.shape[2]]
        return (colour.astype(np.float32) + fraction).clip(0, 255) * self.levels_per_step

    def levels_between(self, srgb: Pixels, difference: Floats) -> Floats:
        """A difference that is to be added to an sRGB picture, in this raster's channels, profile and levels."""
        if self._is_plain:
            return difference
        return self.from_srgb(srgb + difference) - self.from_srgb(srgb.astype(np.float32))


def eight_bit(levels: np.ndarray) -> np.ndarray:
    """The levels rounded to 8 bits; the same array if it has 8."""
    return levels if levels.dtype == np.uint8 else cv2.convertScaleAbs(levels, alpha=1 / 257).reshape(levels.shape)


def as_image(levels: np.ndarray, mode: str) -> Image.Image:
    """A Pillow image of 8-bit levels, in the given mode."""
    return Image.frombytes(mode, levels.shape[1::-1], np.ascontiguousarray(levels).data)


@lru_cache(maxsize=8)
def _transforms(profile: bytes | None, mode: str) -> tuple[ImageCms.ImageCmsTransform, ...]:
    """The conversions to and from sRGB, or none if the profile is sRGB. Like a viewer, ignore a broken profile."""
    if not profile:
        return ()
    try:
        own, srgb = ImageCms.ImageCmsProfile(BytesIO(profile)), ImageCms.createProfile("sRGB")
        # Optimised, LittleCMS interpolates a grey profile's curve coarsely in the shadows.
        flags = ImageCms.Flags.NOOPTIMIZE if mode == "L" else ImageCms.Flags.NONE
        forth = ImageCms.buildTransform(own, srgb, mode, "RGB", flags=flags)
        back = ImageCms.buildTransform(srgb, own, "RGB", mode, flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return ()
    probe = np.mgrid[0:256:17, 0:256:17, 0:256:17].reshape(3, 1, -1).T
    if mode == "RGB" and np.abs(np.asarray(forth.apply(as_image(probe.astype(np.uint8), mode))) - probe).max() <= 1:
        return ()
    return forth, back
