"""Every way in which a file states its orientation and its colours, and the files that are no photo."""

import os
import struct
import zipfile
from collections import defaultdict
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

import facetide
from facetide.errors import FacetideError
from facetide.io.images.photo import read_photo, write_photo
from facetide.io.tables.reading import read_table

BLOCKS = np.random.default_rng(0).integers(30, 226, (2, 3, 4), np.uint8).repeat(32, 0).repeat(32, 1)
MIDDLES = np.s_[16::32, 16::32]
MODES = {
    "tif": ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "I;16B"],
    "lzw.tif": ["L", "RGB", "RGBA", "CMYK", "I;16"],
    "png": ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"],
    "jpg": ["L", "RGB", "CMYK"],
    "webp": ["RGB", "RGBA"],
    "avif": ["L", "RGB", "RGBA"],
    "heic": ["L", "RGB", "RGBA", "I;16"],
}


def blocks(mode):
    if mode.startswith("I;16"):
        return Image.fromarray((BLOCKS[..., 0] * np.uint16(256)).astype(">u2" if mode == "I;16B" else "<u2"))
    image = Image.fromarray(BLOCKS if "A" in mode else BLOCKS[..., :3])
    return image.convert(mode, dither=Image.Dither.NONE)


def save(image, path, **options):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(image).save(path, quality=90, enc_params={"preset": "ultrafast"}, **options)
    elif path.suffix == ".tif":
        image.save(path, compression="tiff_lzw" if "lzw" in path.name else None, **options)
    else:
        image.save(path, quality=95, speed=10, **options)
    return path


def turned(array, orientation):
    image = Image.fromarray(np.arange(array[..., 0].size, dtype=np.int32).reshape(array.shape[:2]))
    image.getexif()[274] = orientation
    return array.reshape(-1, array.shape[2])[np.asarray(ImageOps.exif_transpose(image))]


@pytest.mark.parametrize(("suffix", "mode"), [(suffix, mode) for suffix in MODES for mode in MODES[suffix]])
def test_all_eight_orientations(suffix, mode, tmp_path):
    plain = read_photo(blocks(mode)).pixels
    for orientation in range(1, 9):
        (exif := Image.Exif())[274] = orientation
        path = save(blocks(mode), tmp_path / f"a.{suffix}", exif=exif.tobytes())
        expected = turned(plain, orientation)[MIDDLES]
        np.testing.assert_allclose(read_photo(path).pixels[MIDDLES], expected, atol=6, err_msg=str(orientation))
        if suffix != "heic":
            with Image.open(path) as image:
                np.testing.assert_allclose(read_photo(image).pixels[MIDDLES], expected, atol=6)
                assert image.filename == str(path)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_of_deep_colour(orientation, channels, tmp_path):
    deep = BLOCKS[..., :channels] * np.uint16(256)
    options = {"extratags": [(274, "H", 1, orientation)], "extrasamples": ["unassalpha"][: channels - 3]}
    tifffile.imwrite(tmp_path / "a.tif", deep, photometric="rgb", **options)
    write_photo(read_photo(deep), png := tmp_path / "a.png", "")
    (exif := Image.Exif())[274] = orientation
    with_chunk(png, b"eXIf", exif.tobytes()[6:])
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_photo(path).raster.channels(), turned(deep, orientation), path.name)


def with_chunk(path, kind, data):
    PngImagePlugin.putchunk(chunk := BytesIO(), kind, data)
    path.write_bytes(path.read_bytes()[:33] + chunk.getvalue() + path.read_bytes()[33:])


def pq(nits):
    root = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root)) ** 78.84375


RED_AND_GREY = np.array([[255, 0, 0], [118, 118, 118]])
# Primaries, transfer, and the signals of sRGB's red and of an 18% grey card (for HDR, from ITU-R BT.2408).
STATED = {
    "srgb": (1, 13, RED_AND_GREY / 255),
    "display-p3": (12, 13, [[0.9175, 0.2003, 0.1386], [0.4614] * 3]),
    "linear-2020": (9, 8, [[0.6274, 0.0691, 0.0164], [0.18] * 3]),
    "pq": (9, 16, pq(203 * np.array([[0.6274 / 2, 0.0691 / 2, 0.0164 / 2], [0.18] * 3]))),
    "pq-p3": (12, 16, pq(203 * np.array([[0.8225 / 2, 0.0332 / 2, 0.0171 / 2], [0.18] * 3]))),
    "hlg": (9, 18, [[0.75] * 3, [0.4365] * 3]),
}


def stating(way, primaries, transfer, signals, folder):
    levels = np.array([signals]).repeat(64, 0).repeat(64, 1)
    deep = np.rint(65535 * levels).astype(np.uint16)
    if way == "png":
        write_photo(read_photo(deep), path := folder / "a.png", "")
        with_chunk(path, b"cICP", bytes([primaries, transfer, 0, 1]))
    elif way == "avif":
        path = save(Image.fromarray(np.rint(255 * levels).astype(np.uint8)), folder / "a.avif", subsampling="4:4:4")
        start, _, rest = path.read_bytes().partition(b"colrnclx")
        path.write_bytes(start + b"colrnclx" + struct.pack(">HH", primaries, transfer) + rest[4:])
    else:
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
        heif = pillow_heif.from_bytes("RGB;16", (128, 64), deep.tobytes())
        heif.save(path := folder / "a.heic", quality=-1, chroma=444, full_range_flag=1, **codes)
        if way == "heic-bitstream":
            path.write_bytes(path.read_bytes().replace(b"colrnclx", b"freenclx"))
    return path


@pytest.mark.parametrize("way", ["heic", "heic-bitstream", "avif", "png"])
@pytest.mark.parametrize("space", STATED)
def test_colours_stated_by_code_points(space, way, tmp_path):
    first, grey = read_photo(stating(way, *STATED[space], tmp_path)).pixels[32, 32::64].astype(int)
    np.testing.assert_allclose(grey, 118, atol=3)
    expected = {"hlg": [237] * 3, "pq": [188, 0, 0], "pq-p3": [188, 0, 0]}.get(space, [255, 0, 0])
    assert (np.abs(first - expected) <= np.where(np.array(expected) > 0, 5, 12)).all(), first


@pytest.mark.parametrize("suffix", ["heic", "avif"])
def test_colours_stated_by_a_profile(suffix, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    photo = read_photo(save(blocks("RGB"), tmp_path / f"a.{suffix}", icc_profile=swapped))
    np.testing.assert_allclose(photo.pixels[MIDDLES], BLOCKS[MIDDLES][..., 2::-1], atol=6)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "I;16"])
def test_jpeg_2000(mode, tmp_path):
    blocks(mode).save(tmp_path / "a.jp2")
    found, expected = (read_photo(source).raster.channels() for source in (tmp_path / "a.jp2", blocks(mode)))
    np.testing.assert_array_equal(found, expected)


def test_other_kinds_of_file_are_named(tmp_path, film):
    blocks("RGB").save(tmp_path / "a.pdf")
    (tmp_path / "a.jxl").write_bytes(b"\xff\x0a\xfa\x1f" + bytes(50))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    kinds = {"a.pdf": "a PDF", "a.jxl": "a JPEG XL", "a.xlsx": "a workbook"}
    for name in ("a.mp4", "a.mov", "a.mkv", "a.avi", "a.mpg", "a.ts", "a.m2ts"):
        film(
            tmp_path / name,
            np.zeros((2, 16, 16, 3), np.uint8),
            codec="mpeg2video" if name == "a.mpg" else "mpeg4",
            pix_fmt="yuv420p",
        )
        kinds[name] = "a clip"
    for name, kind in kinds.items():
        for read in (read_photo, lambda path: read_table(path, ["input"])):
            with pytest.raises(FacetideError, match=f"{name}: this is {kind}"):
                read(tmp_path / name)


def test_the_preview_in_a_raw_file_is_not_taken_for_the_photo(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.dng") as raw:
        raw.write(BLOCKS[::8, ::8, :3], subfiletype=1, subifds=1)
        raw.write(BLOCKS[..., 0])
    with pytest.raises(FacetideError, match="raw file"):
        read_photo(tmp_path / "a.dng")


def test_the_library_leaves_stderr_alone(folder, monkeypatch):
    write_photo(read_photo(folder / "woman.png"), folder / "woman.jpg", "")
    monkeypatch.setattr("facetide.landmarks.network._IDLE", defaultdict(list))
    with monkeypatch.context() as patch:
        patch.setattr(os, "dup2", lambda *_: pytest.fail("a descriptor was redirected"))
        assert 20 < facetide.estimate(folder / "woman.jpg").age < 60
