"""Turning picture files, Pillow images and arrays into upright rasters."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from facetide.errors import FacetideError, explaining_damage
from facetide.io.files import AnyPath, check_input, quiet_stderr
from facetide.io.images.raster import Raster

MOST_PIXELS = 100_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
"""Pillow's other decoders are obscure, and one of them starts Ghostscript."""
READ_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".pnm", ".tif", ".tiff", ".webp", ".avif",
    ".heic", ".heif", ".hif",
)  # fmt: skip
"""Of those formats and HEIF, to find the photos in a folder. A file that is named is read whatever its suffix."""
_WHITE_IS_ZERO, _PER_CHANNEL = 0, 2
"""Values of TIFF tags."""


def _too_large(name: AnyPath) -> FacetideError:
    return FacetideError(f"{name}: larger than the limit of {MOST_PIXELS // 10**6} megapixels. Crop or shrink it.")


@contextmanager
def _explaining_failure(name: AnyPath) -> Iterator[None]:
    with explaining_damage(name, "the photo is damaged or cut short. Copy or save it again."):
        try:
            with warnings.catch_warnings(action="ignore"):  # about odd EXIF, and Pillow's own lower pixel limit
                yield
        except Image.DecompressionBombError as error:
            raise _too_large(name) from error
        except UnidentifiedImageError as error:
            raise FacetideError(
                f"{name}: not a JPEG, PNG, TIFF, WebP, HEIC or BMP photo, or damaged. Save it again."
            ) from error


def _open(file: Path | BytesIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        import pi_heif

        pi_heif.register_heif_opener()
        return Image.open(file, formats=["HEIF"])


def _has_deep_colour(image: Image.Image) -> bool:
    """Whether Pillow will cut this unloaded file's samples to 8 bits, as it does for all but plain grey."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) == 16
    return image.info.get("bit_depth", 8) > 8 or any(";16B" in str(tile.args) for tile in getattr(image, "tile", ()))


def _channels_in(file: Path | BytesIO, image: Image.Image) -> np.ndarray:
    """Straight into an array. Pillow would cut deep colour, and copies a JPEG for as long as it decodes it."""
    encoded = file.read_bytes() if isinstance(file, Path) else file.getvalue()
    if image.format == "HEIF":
        import pi_heif

        return np.array(pi_heif.open_heif(encoded, convert_hdr_to_8bit=False))
    if image.format == "JPEG":
        return cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    channels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(channels, cv2.COLOR_BGR2RGB if channels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, channels)


def _channels(image: Image.Image) -> np.ndarray:
    if image.mode == "I":
        return np.asarray(image.convert("I;16"))
    if image.mode in ("CMYK", "F") or image.mode.startswith("I;16"):
        return np.asarray(image)
    mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + ("A" if image.has_transparency_data else "")
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _upright(channels: np.ndarray, orientation: object) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        channels = cv2.transpose(channels)
    for flip, orientations in ((1, (2, 6)), (-1, (3, 7)), (0, (4, 8))):
        if orientation in orientations:
            channels = cv2.flip(channels, flip)
    return channels


def _decode(image: Image.Image, name: AnyPath, file: Path | BytesIO | None = None) -> Raster:
    if image.width * image.height > MOST_PIXELS:
        raise _too_large(name)
    deep = _has_deep_colour(image)
    tags = dict(image.getexif()) if image.format == "TIFF" else {}
    if deep and tags.get(ExifTags.Base.PlanarConfiguration) == _PER_CHANNEL:  # both decoders garble it
        raise FacetideError(f"{name}: a 16-bit TIFF stored per channel cannot be read. Save it interleaved, or as PNG.")
    jpeg = (image.format, image.mode) == ("JPEG", "RGB")
    with quiet_stderr() if deep or tags or jpeg else nullcontext():  # the codecs print what they dislike
        if not jpeg:
            image.load()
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
    across, down = dpi[::-1] if orientation in (5, 6, 7, 8) else dpi
    plausible = all(1 < dots < 2**16 for dots in dpi)
    return replace(raster, profile=image.info.get("icc_profile") or None, dpi=(across, down) if plausible else None)


def decode_file(path: AnyPath) -> Raster:
    file = check_input(path)
    with _explaining_failure(path), closing(_open(file)) as image:
        return _decode(image, path, file)


def decode_bytes(encoded: bytes, name: str) -> Raster:
    with _explaining_failure(name), closing(_open(file := BytesIO(encoded))) as image:
        return _decode(image, name, file)


def decode_image(image: Image.Image, name: str) -> Raster:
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
