"""Turning picture files, Pillow images and arrays into upright rasters."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from facetide.errors import FacetideError, explaining_damage
from facetide.io.files import AnyPath, other_kind
from facetide.io.images.cicp import in_srgb, stated_colours
from facetide.io.images.raster import Raster

MOST_PIXELS = 100_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
"""Pillow's other decoders are obscure, and one of them starts Ghostscript."""
READ_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".pnm", ".tif", ".tiff", ".webp", ".avif",
    ".heic", ".heif", ".hif", ".jp2", ".j2k",
)  # fmt: skip
"""The suffixes of those formats and HEIF, to find the photos in a folder. A named file may have any."""
_WHITE_IS_ZERO, _PREVIEW, _PER_CHANNEL = 0, 1, 2
"""Values of TIFF tags."""
_TRANSPOSED = 5, 6, 7, 8
"""The EXIF orientations that exchange width and height."""


def _too_large(name: AnyPath) -> FacetideError:
    return FacetideError(f"{name}: larger than the limit of {MOST_PIXELS // 10**6} megapixels. Crop or shrink it.")


@contextmanager
def _explaining_failure(name: AnyPath) -> Iterator[None]:
    with explaining_damage(name, "the photo is damaged or cut short. Copy or save it again."):
        try:
            yield
        except Image.DecompressionBombError as error:
            raise _too_large(name) from error


def _open(file: IO[bytes], name: AnyPath) -> Image.Image:
    """The file's picture, not yet decoded."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        from pillow_heif import HeifImageFile

    file.seek(0)
    if kind := other_kind(file):
        raise FacetideError(f"{name}: this is {kind}, which cannot be read as a photo. Give a JPEG or PNG picture.")
    try:
        return HeifImageFile(file)
    except SyntaxError as error:
        formats = "JPEG, PNG, TIFF, WebP, HEIC, AVIF, JPEG 2000, GIF or BMP"
        raise FacetideError(f"{name}: not a {formats} photo, or damaged. Save it again.") from error


def _has_deep_colour(image: Image.Image) -> bool:
    """Whether Pillow will cut this unloaded file's samples to 8 bits, as it does for all but plain grey."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) == 16
    return image.info.get("bit_depth", 8) > 8 or any(";16B" in str(tile.args) for tile in getattr(image, "tile", ()))


def _channels_in(file: IO[bytes], image: Image.Image) -> np.ndarray:
    """The file's channels, decoded without Pillow, which cuts deep colour and holds a JPEG twice."""
    file.seek(0)
    encoded = file.read()
    if image.format == "HEIF":
        from pillow_heif import open_heif

        return np.array(open_heif(encoded, convert_hdr_to_8bit=False))
    if image.format == "JPEG":
        return cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    channels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(channels, cv2.COLOR_BGR2RGB if channels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, channels)


def _channels(image: Image.Image) -> np.ndarray:
    """A loaded image as grey, RGB or CMYK, with any alpha."""
    if image.mode == "I":
        return np.asarray(image.convert("I;16"))
    if image.mode in ("CMYK", "F") or image.mode.startswith("I;16"):
        return np.asarray(image)
    mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + ("A" if image.has_transparency_data else "")
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _upright(channels: np.ndarray, orientation: object) -> np.ndarray:
    """The channels turned and mirrored as an EXIF orientation says."""
    if orientation in _TRANSPOSED:
        channels = cv2.transpose(channels)
    for flip, orientations in ((1, (2, 6)), (-1, (3, 7)), (0, (4, 8))):
        if orientation in orientations:
            channels = cv2.flip(channels, flip)
    return channels


def _load(image: Image.Image) -> None:
    """Decode the pixels. Given the name of a turned TIFF, Pillow would map its rows at the wrong width."""
    vars(image)["filename"], name = "", getattr(image, "filename", "")
    try:
        image.load()
    finally:
        vars(image)["filename"] = name


def _decode(image: Image.Image, name: AnyPath, file: IO[bytes] | None = None) -> Raster:
    if image.width * image.height > MOST_PIXELS:
        raise _too_large(name)
    deep = _has_deep_colour(image)
    tags = dict(image.getexif()) if image.format == "TIFF" else {}
    if deep and tags.get(ExifTags.Base.PlanarConfiguration) == _PER_CHANNEL:  # both decoders garble it
        raise FacetideError(f"{name}: a 16-bit TIFF stored per channel cannot be read. Save it interleaved, or as PNG.")
    if tags.get(ExifTags.Base.NewSubfileType) == _PREVIEW and ExifTags.Base.SubIFDs in tags:
        raise FacetideError(f"{name}: this is a camera's raw file. Develop it, and give the JPEG or TIFF.")
    stated = stated_colours(image, file)
    jpeg = (image.format, image.mode) == ("JPEG", "RGB")
    if not jpeg:
        _load(image)
    channels = _channels_in(file, image) if file and (deep or jpeg) else _channels(image)
    if image.mode.startswith("I;16") and tags.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        channels = ~channels  # Pillow does this only in 8 bits
    # TIFF and HEIC decoders turn the picture themselves, and clear the tag.
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if file:
        image.close()
    channels = _upright(channels, orientation)
    raster = Raster(channels) if image.mode == "CMYK" else decode_array(channels, name)
    dpi = [float(dots) for dots in image.info.get("dpi", (0, 0))]
    across, down = dpi[::-1] if tags.get(ExifTags.Base.Orientation, orientation) in _TRANSPOSED else dpi
    raster = replace(raster, dpi=(across, down) if all(1 < dots < 2**16 for dots in dpi) else None)
    if stated:
        return replace(raster, colour=in_srgb(raster.colour, *stated))
    return replace(raster, profile=image.info.get("icc_profile") or None)


def decode_file(file: IO[bytes], name: AnyPath) -> Raster:
    """The raster of an open picture file, which is closed afterwards. `name` is for messages."""
    with file, _explaining_failure(name), closing(_open(file, name)) as image:
        return _decode(image, name, file)


def decode_image(image: Image.Image, name: str) -> Raster:
    """The raster of a Pillow image."""
    with _explaining_failure(name):
        return _decode(image, name)


def decode_array(array: np.ndarray, name: AnyPath) -> Raster:
    """The raster of a grey or RGB array, with or without alpha."""
    if array.ndim not in (2, 3) or array.size == 0 or np.atleast_3d(array).shape[2] > 4:
        raise FacetideError(
            f"{name}: an array of shape {array.shape} is no photo. Give (H, W), (H, W, 3) or (H, W, 4)."
        )
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise _too_large(name)
    if array.dtype.kind == "f":
        if not (array.min() > -0.01 and array.max() < 1.01):  # resampling overshoots a little; NaN fails too
            raise FacetideError(f"{name}: floating-point pixels must lie between 0 and 1. Scale them, or use uint8.")
        array = np.rint(array.astype(np.float32).clip(0, 1) * 65535).astype(np.uint16)
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise FacetideError(f"{name}: pixels of type {array.dtype} have no known range. Use uint8, uint16 or float.")
    channels = np.atleast_3d(array.astype(array.dtype.newbyteorder("="), copy=False))
    if channels.shape[2] in (1, 3):
        return Raster(np.ascontiguousarray(channels))
    return Raster(np.ascontiguousarray(channels[..., :-1]), np.ascontiguousarray(channels[..., -1]))
