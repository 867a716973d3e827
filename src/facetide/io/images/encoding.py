"""Writing a raster in each picture format, with as much of it as the format can hold."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facetide.io.images.jpeg import jpeg_pieces
from facetide.io.images.png import png_pieces
from facetide.io.images.raster import Raster, as_image, eight_bit

_JPEG_QUALITY = 95


def _in_srgb(raster: Raster) -> Raster:
    pixels = raster.to_srgb()
    alpha = None if raster.alpha is None else eight_bit(raster.alpha)
    return Raster(pixels[..., :1] if raster.mode == "L" else pixels, alpha, None, raster.dpi)


def to_image(raster: Raster) -> Image.Image:
    """The Pillow image of a raster. Pillow holds 16 bits only for plain grey."""
    if raster.mode == "L" and raster.alpha is None:
        image = Image.fromarray(raster.colour[..., 0])
    else:
        image = as_image(eight_bit(raster.channels()), raster.mode + ("" if raster.alpha is None else "A"))
    image.info.update(_options(raster))
    return image


def _options(raster: Raster) -> dict[str, Any]:
    """The profile and resolution as Pillow's options, since it saves them in most formats only when told to."""
    return {key: value for key, value in (("icc_profile", raster.profile), ("dpi", raster.dpi)) if value}


def _opaque(raster: Raster) -> Raster:
    """The raster in 8 bits and on white, so that what was transparent stays hidden."""
    opaque = replace(raster, colour=eight_bit(raster.colour), alpha=None)
    if raster.alpha is None:
        return opaque
    image = as_image(opaque.colour, opaque.mode)
    image.paste("white", mask=Image.fromarray(255 - eight_bit(raster.alpha)))
    return replace(opaque, colour=np.atleast_3d(np.asarray(image)))


def _jpeg(raster: Raster, path: Path, xmp: bytes) -> None:
    raster, metadata = _opaque(raster), _options(raster) | {"xmp": xmp}
    with path.open("wb") as file:
        if raster.mode == "RGB":
            file.writelines(jpeg_pieces(raster.colour, _JPEG_QUALITY, metadata))
        else:  # writing to a file, Pillow misses that the disk took only a part
            to_image(raster).save(encoded := BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling="4:4:4", **metadata)
            file.write(encoded.getbuffer())


def encode_png(raster: Raster, path: Path, xmp: bytes) -> None:
    """Write a PNG with the raster's depth, alpha and profile, and an XMP packet."""
    with path.open("wb") as file:
        file.writelines(png_pieces(_in_srgb(raster) if raster.mode == "CMYK" else raster, xmp))


def _tiff(raster: Raster, path: Path, xmp: bytes) -> None:
    import tifffile

    channels = raster.channels()
    tifffile.imwrite(
        path,
        channels[..., 0] if channels.shape[2] == 1 else channels,
        photometric={"L": "minisblack", "RGB": "rgb", "CMYK": "separated"}[raster.mode],
        planarconfig="contig",
        extrasamples=None if raster.alpha is None else ["unassalpha"],
        iccprofile=raster.profile,
        resolution=raster.dpi,
        extratags=[(700, "B", len(xmp), xmp, True)],
        software="facetide",
        metadata=None,
    )


def _webp(raster: Raster, path: Path, xmp: bytes) -> None:
    raster = raster if raster.mode == "RGB" else _in_srgb(raster)
    to_image(raster).save(path, "WEBP", lossless=True, exact=True, method=1, quality=20, xmp=xmp, **_options(raster))


def _bmp(raster: Raster, path: Path, xmp: bytes) -> None:
    raster = _opaque(_in_srgb(raster))
    with path.open("wb") as file:
        to_image(raster).save(file, "BMP", **_options(raster))
        file.write(xmp)  # BMP has no metadata; XMP readers find a packet in such files by scanning


Encoder = Callable[[Raster, Path, bytes], None]
ENCODERS: dict[str, tuple[Encoder, int]] = {
    ".png": (encode_png, 2**31 - 1),
    ".jpg": (_jpeg, 65500),
    ".jpeg": (_jpeg, 65500),
    ".tif": (_tiff, 2**31 - 1),
    ".tiff": (_tiff, 2**31 - 1),
    ".webp": (_webp, 16383),
    ".bmp": (_bmp, 2**31 - 1),
}
"""By suffix: the encoder, and the longest side that the format allows."""
