from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image, ImageCms

from facetide.io.images.jpeg import jpeg_pieces


@pytest.mark.parametrize("shape", [(1, 1), (9, 7), (1021, 515), (1601, 2000), (17, 0xFFC0), (40000, 9)])
def test_strips_join_into_the_picture_that_one_pass_gives(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    Image.fromarray(pixels).save(plain := BytesIO(), "JPEG", quality=95, subsampling="4:4:4")
    joined = BytesIO(b"".join(jpeg_pieces(pixels, 95, {})))
    assert np.abs(np.asarray(Image.open(joined), int) - np.asarray(Image.open(plain))).mean() < 0.5


def test_metadata_is_kept_and_another_decoder_agrees():
    pixels = np.random.default_rng(0).integers(0, 256, (1100, 700, 3), np.uint8)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + b"\xff\xdb\xff\xda" * 20000
    metadata = {"icc_profile": profile, "xmp": b"<x/>", "dpi": (300, 200)}
    encoded = b"".join(jpeg_pieces(pixels, 95, metadata))
    image = Image.open(BytesIO(encoded))
    assert {key: image.info[key] for key in metadata} == metadata
    frame = av.CodecContext.create("mjpeg", "r").decode(av.Packet(encoded))[0]
    assert np.abs(frame.to_ndarray(format="rgb24") - np.asarray(image, int)).mean() < 2
