import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from facetide.errors import FacetideError
from facetide.geometry.box import Box
from facetide.io.images.photo import PHOTO_SUFFIXES, read_photo, write_photo

DEEP = np.random.default_rng(0).integers(0, 65536, (300, 40, 4), np.uint16)
RGBA = (DEEP >> 8).astype(np.uint8)
RGB = np.ascontiguousarray(RGBA[..., :3])
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# sRGB with its red and blue primaries exchanged: a profile whose right answer is known.
SWAPPED = SRGB.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
GREY = SRGB.replace(b"mntrRGB ", b"mntrGRAY").replace(b"rTRC", b"kTRC")


def tagged(array, profile):
    image = Image.fromarray(array)
    image.info["icc_profile"] = profile
    return image


SOURCES = {
    "rgb": RGB,
    "rgba": RGBA,
    "grey": RGB[..., 0],
    "grey-alpha": RGBA[..., :2],
    "deep-rgb": DEEP[..., :3],
    "deep-rgba": DEEP,
    "deep-grey": DEEP[..., 0],
    "cmyk": Image.frombytes("CMYK", (40, 300), RGBA.tobytes()),
    "profile": tagged(RGB, SWAPPED),
    "grey-profile": tagged(RGB[..., 0], GREY),
}
each_kind = pytest.mark.parametrize("kind", SOURCES)


def rewritten(photo, path):
    write_photo(photo, path, "Aged from 5 to 20.")
    return read_photo(path)


@each_kind
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_lossless_formats_keep_depth_alpha_and_profile(kind, suffix, tmp_path):
    photo = read_photo(SOURCES[kind])
    again = rewritten(photo, tmp_path / f"ü 写真{suffix}")
    np.testing.assert_array_equal(again.pixels, photo.pixels)
    if (kind, suffix) != ("cmyk", ".png"):
        np.testing.assert_array_equal(again.raster.channels(), photo.raster.channels(), strict=True)
        assert again.raster.profile == photo.raster.profile


@each_kind
@pytest.mark.parametrize("suffix", PHOTO_SUFFIXES)
def test_every_format_is_repeatable_marked_and_looks_the_same(kind, suffix, tmp_path):
    photo = read_photo(SOURCES[kind])
    first, second = (rewritten(photo, tmp_path / f"{name}{suffix}") for name in "ab")
    assert first.path.read_bytes() == second.path.read_bytes()
    assert b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia" in first.path.read_bytes()
    expected = photo.pixels.astype(float)
    if photo.raster.alpha is not None and first.raster.alpha is None:
        expected = 255 + (expected - 255) * RGBA[..., [1 if kind == "grey-alpha" else 3]] / 255
    assert np.abs(first.pixels - expected).mean() < 4


def box_at(left, top, width, height):
    return Box(left, top, width, height, (height, width))


@each_kind
def test_a_zero_change_returns_the_input(kind):
    photo = read_photo(SOURCES[kind])
    box, nothing = Box.whole(photo.pixels), np.zeros(photo.pixels.shape, np.float32)
    same = photo.recoloured(box, photo.pixels, nothing).warped(box, nothing[::4, ::4, :2].copy())
    same = same.overlaid(box, nothing, nothing[..., 0].copy())
    np.testing.assert_array_equal(same.raster.channels(), photo.raster.channels(), strict=True)


@each_kind
@pytest.mark.parametrize("by_difference", [True, False])
def test_an_edit_reaches_the_raster_and_nothing_else_moves(kind, by_difference):
    photo, box = read_photo(SOURCES[kind]), box_at(5, 10, 25, 280)
    before, own = photo.raster.channels().copy(), photo.pixels[box.slices()]
    cover, grey = np.zeros(box.shape, np.float32), np.full(own.shape, 120, np.float32)
    cover[250:270, 5:10] = 1
    difference = (grey - own) * cover[..., None]
    edited = photo.recoloured(box, own, difference) if by_difference else photo.overlaid(box, grey, cover)
    assert np.abs(edited.pixels[260:280, 10:15].astype(int) - 120).max() <= 1
    moved = (edited.raster.channels() != before).any(2)
    assert moved.sum() == moved[260:280, 10:15].sum()
    np.testing.assert_array_equal(photo.raster.channels(), before)


def test_a_fraction_of_a_level_reaches_sixteen_bits():
    photo = read_photo(np.full((4, 4, 3), [30000, 20000, 10000], np.uint16))
    edited = photo.recoloured(box_at(0, 0, 4, 4), photo.pixels, np.full((4, 4, 3), 100 / 257, np.float32))
    assert (edited.raster.colour == [30100, 20100, 10100]).all()


def test_a_small_difference_is_stretched_over_the_photos_own_detail():
    fine = np.random.default_rng(0).integers(0, 200, (900, 400, 3), np.uint8)
    edited = read_photo(fine).recoloured(Box.whole(fine), fine[::10, ::10], np.full((90, 40, 3), 7, np.float32))
    np.testing.assert_array_equal(edited.pixels, fine + 7)


def test_alpha_and_low_bits_follow_the_warp():
    edited = read_photo(DEEP).warped(box_at(10, 5, 20, 30), np.full((3, 2, 2), [3, 2], np.float32))
    np.testing.assert_array_equal(edited.raster.channels()[5:25, 10:20], DEEP[7:27, 13:23])


@pytest.mark.parametrize("grey", [RGB[..., 0], RGB[..., [0, 0, 0]]])
def test_grey_stays_grey(grey):
    photo, box, orange = read_photo(grey), box_at(0, 0, 2, 2), np.full((2, 2, 3), [200, 100, 50], np.float32)
    own = photo.pixels[:2, :2]
    for edited in photo.recoloured(box, own, orange - own), photo.overlaid(box, orange, np.ones((2, 2), np.float32)):
        assert (edited.pixels[:2, :2] == 124).all()
        assert np.asarray(edited.to_pillow()).shape == grey.shape


@pytest.mark.parametrize(("profile", "expected"), [(SWAPPED, RGB[..., ::-1]), (SRGB, RGB), (b"broken", RGB)])
def test_profiles_are_applied(profile, expected):
    assert np.abs(read_photo(tagged(RGB, profile)).pixels.astype(int) - expected).max() <= 1


def test_floats_and_palettes():
    np.testing.assert_array_equal(read_photo(RGB / 255).pixels, RGB)
    palette = Image.fromarray(RGB).quantize(16)
    palette.info["transparency"] = 3
    np.testing.assert_array_equal(read_photo(palette).raster.channels(), palette.convert("RGBA"))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bits_from_another_writer(suffix, tmp_path):
    cv2.imwrite(tmp_path / f"a{suffix}", DEEP[..., 2::-1])
    np.testing.assert_array_equal(read_photo(tmp_path / f"a{suffix}").raster.colour, DEEP[..., :3])


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_metadata_holds_the_description_and_nothing_private(suffix, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[18] = "SECRET-PLACE"
    exif.get_ifd(0x8769)[0xA431] = "SECRET-SERIAL"
    Image.fromarray(RGB).save(tmp_path / "in.jpg", exif=exif, comment="SECRET", xmp=b"SECRET", dpi=(600, 600))
    output = tmp_path / f"out{suffix}"
    write_photo(read_photo(tmp_path / "in.jpg"), output, "<Zoë> & 'co'\0")
    assert b"SECRET" not in output.read_bytes()
    with Image.open(output) as image:
        assert ElementTree.fromstring(image.info["xmp"]).findtext(".//{*}li").endswith("<Zoë> & 'co'")
        assert suffix == ".webp" or round(image.info["dpi"][0]) == 600


@pytest.mark.parametrize("kind", ["rgb", "deep-rgb"])
@pytest.mark.parametrize("suffix", PHOTO_SUFFIXES)
def test_a_truncated_file_is_refused(kind, suffix, tmp_path):
    path = rewritten(read_photo(SOURCES[kind]), tmp_path / f"cut{suffix}").path
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(FacetideError, match=r"cut\.\w+: .*damaged"):
        read_photo(path)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side, tmp_path):
    path = rewritten(read_photo(RGB), tmp_path / "huge.png").path
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(FacetideError, match="100 megapixels"):
        read_photo(path)


@pytest.mark.parametrize("array", [RGB * 1.0, RGB * np.nan, RGB.astype(int), RGB.T, RGB[:0], RGB[None]])
def test_arrays_that_are_no_photo(array):
    with pytest.raises(FacetideError, match=r"^image: "):
        read_photo(array)


def test_a_photo_is_not_written_over_its_source(tmp_path):
    photo = rewritten(read_photo(RGB), tmp_path / "a.png")
    with pytest.raises(FacetideError, match="is an input"):
        write_photo(photo, photo.path, "")


@pytest.mark.parametrize(("name", "depth"), [("turned.heic", np.uint8), ("deep.heic", np.uint16)])
def test_heic(name, depth):
    """Both files hold red beside blue, 96 x 64, to be shown turned clockwise."""
    photo = read_photo(Path(__file__).with_name("data") / name)
    assert (photo.pixels.shape, photo.raster.colour.dtype) == ((96, 64, 3), depth)
    np.testing.assert_allclose(photo.pixels[[5, -5], 5], [[200, 60, 40], [40, 60, 200]], atol=2)


def test_unusual_sixteen_bit_tiffs_are_never_misread(tmp_path):
    tifffile.imwrite(tmp_path / "inverse.tif", ~DEEP[..., 0], photometric="miniswhite")
    np.testing.assert_array_equal(read_photo(tmp_path / "inverse.tif").raster.colour, DEEP[..., :1])
    tifffile.imwrite(tmp_path / "planar.tif", DEEP.T[:3], photometric="rgb", planarconfig="separate")
    with pytest.raises(FacetideError, match="per channel"):
        read_photo(tmp_path / "planar.tif")


def test_the_codecs_add_no_lines_to_the_commands_own(tmp_path, command):
    Image.fromarray(RGB).save(path := tmp_path / "a.tif", compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[:100] + b"\xff" * 100 + path.read_bytes()[200:])
    cut = [rewritten(read_photo(DEEP), tmp_path / f"cut{suffix}").path for suffix in PHOTO_SUFFIXES]
    for file in cut:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    lines = command("estimate", path, *cut, status=1).stderr.splitlines()
    assert ["damaged" in line for line in lines] == [True] * (1 + len(cut))


def test_a_warp_in_a_very_wide_panorama():
    photo = read_photo(np.tile(DEEP[:4], (1, 1000, 1)))
    edited = photo.warped(box_at(39_000, 0, 8, 4), np.full((4, 8, 2), [1, 0], np.float32))
    np.testing.assert_array_equal(edited.raster.channels()[:, 39_000:39_004], DEEP[:4, 1:5])


@pytest.mark.parametrize("name", ["turned.heic", "deep.heic", "a.jpg", "deep.png"])
def test_bytes_and_open_files_give_what_the_path_gives(name, tmp_path):
    levels = np.random.default_rng(0).integers(0, 2**16, (8, 8, 3), np.uint16)
    path = Path(__file__).with_name("data") / name if name.endswith("heic") else tmp_path / name
    if not path.exists():
        write_photo(read_photo(levels), path, "")
    with path.open("rb") as file:
        for source in (path.read_bytes(), file, file):
            np.testing.assert_array_equal(read_photo(source).raster.colour, read_photo(path).raster.colour, strict=True)
    with path.open() as text, pytest.raises(FacetideError, match="is not a photo"):
        read_photo(text)
