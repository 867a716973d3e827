"""Reading a mesh's textures, and packing several into one atlas."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import ExifTags, Image

from facetide.arrays import Floats, Indices, Pixels
from facetide.errors import FacetideError, explaining_damage
from facetide.geometry.fields import resize
from facetide.io.files import check_input
from facetide.io.images.photo import read_photo
from facetide.io.meshes.scan import GREY, UVTexture
from facetide.notes import tell

Wrap = Literal["wrap", "symmetric", "edge"]
"""How a texture goes on past its border, in `np.pad`'s words: repeated, mirrored or clamped."""
_FORMATS = "JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "DDS", "TGA"
_MOST_TEXELS = 8192**2
_MOST_OVERHANG = 0.25
"""The share of a texture's side that is added for triangles that cross its border."""


@dataclass(frozen=True, eq=False)
class TexturePage:
    """One of a mesh's textures."""

    image: Pixels
    wrap: tuple[Wrap, Wrap] = ("wrap", "wrap")
    """Along u and v."""

    @staticmethod
    def plain(colour: Pixels | int = GREY) -> "TexturePage":
        """A page of one colour, for triangles that have no texture."""
        return TexturePage(np.full((4, 4, 3), colour, np.uint8))


def read_texture(file: Path, embedded: bytes | None = None, *, profile: bool = True) -> Pixels:
    """The sRGB texels of a file, or of a picture embedded in it. As in 3D programs, EXIF does not turn them."""
    source = check_input(file) if embedded is None else BytesIO(embedded)
    problem = f"the texture is damaged, too large, or none of {', '.join(_FORMATS)}. Save it again as PNG."
    with explaining_damage(file, problem), Image.open(source, formats=_FORMATS) as image:
        image.getexif().pop(ExifTags.Base.Orientation, None)
        if not profile:
            image.info.pop("icc_profile", None)
        return read_photo(image).pixels


def tell_untextured(path: Path, error: FacetideError) -> None:
    """Say why a mesh lacks its texture."""
    tell("%s is read without its texture. %s", path, error)


def flip_v(uv: Floats) -> Floats:
    """Texture coordinates with v down for those with v up, as OBJ and PLY have them, and the reverse."""
    return uv * (1, -1) + (0, 1)


def _unwrapped(page: TexturePage, uv: Floats) -> tuple[Pixels, Floats]:
    """An image that needs no wrap mode, and where (T, 3, 2) texture coordinates lie on it, in texels."""
    size, wrap = np.array(page.image.shape[1::-1]), np.array(page.wrap)
    tiles = np.floor(uv.mean(1, keepdims=True)) * (wrap != "edge")
    uv = np.where((wrap == "symmetric") & (tiles % 2 == 1), 1 - (uv - tiles), uv - tiles)
    texels = uv.clip(-_MOST_OVERHANG, 1 + _MOST_OVERHANG) * size
    before = np.ceil(-texels.min((0, 1), initial=0)).astype(int)
    after = np.ceil((texels - size).max((0, 1), initial=0)).astype(int)
    image = np.pad(page.image, ((0, 0), (before[0], after[0]), (0, 0)), page.wrap[0])
    return np.pad(image, ((before[1], after[1]), (0, 0), (0, 0)), page.wrap[1]), texels + before


def _shelved(sizes: Indices) -> Indices:
    """The top left corners of (N, 2) rectangles, laid in rows from the tallest down to fill about a square."""
    width = max(sizes[:, 0].max(), np.sqrt(sizes.prod(1).sum()))
    origins, left, top, bottom = np.zeros_like(sizes), 0, 0, 0
    for number in np.argsort(-sizes[:, 1], kind="stable"):
        if left + sizes[number, 0] > width:
            left, top = 0, bottom
        origins[number] = left, top
        left, bottom = left + sizes[number, 0], max(bottom, top + sizes[number, 1])
    return origins


def pack(pages: Sequence[TexturePage], page_numbers: Indices, uv: Floats, corners: Indices) -> UVTexture:
    """One repeating texture for triangles that each lie on one of several pages, at their `corners` of `uv`."""
    if len(pages) == 1 and pages[0].wrap == ("wrap", "wrap"):
        return UVTexture(pages[0].image, uv, corners)
    rows = np.split(np.argsort(page_numbers), np.cumsum(np.bincount(page_numbers, minlength=len(pages)))[:-1])
    images, texels = zip(
        *(_unwrapped(page, uv[corners[own]]) for page, own in zip(pages, rows, strict=True)), strict=True
    )
    full_sizes = np.array([image.shape[1::-1] for image in images])
    shrink = min(1, np.sqrt(_MOST_TEXELS / (_shelved(full_sizes) + full_sizes).max(0).prod()))
    if shrink < 1:
        tell("The textures are packed into one, at %d%% of their width and height.", round(100 * shrink))
    sizes = np.ceil(full_sizes * shrink).astype(int)
    origins = _shelved(sizes)
    width, height = (origins + sizes).max(0)
    atlas, places = np.zeros((height, width, 3), np.uint8), np.zeros((*corners.shape, 2))
    for image, own, inside, size, (left, top) in zip(images, rows, texels, sizes, origins, strict=True):
        atlas[top : top + size[1], left : left + size[0]] = resize(image, tuple(size[::-1]))
        places[own] = (inside * size / image.shape[1::-1]).clip(0.5, size - 0.5) + np.array([left, top])
    return UVTexture.by_corner(atlas, places / (width, height))
