import zlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from facetide.io.images.png import png_pieces
from facetide.io.images.raster import Raster


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1, 1), (700, 513, 1), (700, 513, 3), (3, 140_000, 4)])
def test_strips_join_into_the_same_levels(shape, depth):
    levels = np.random.default_rng(0).integers(0, np.iinfo(depth).max, shape, depth, endpoint=True)
    pieces = list(png_pieces(Raster(levels[..., :3], levels[..., 3] if shape[2] == 4 else None)))
    decoded = np.atleast_3d(cv2.imdecode(np.frombuffer(b"".join(pieces), np.uint8), cv2.IMREAD_UNCHANGED))
    np.testing.assert_array_equal(decoded[..., [2, 1, 0, 3][: shape[2]]] if shape[2] > 1 else decoded, levels)
    stream = b"".join(piece[8 : 8 + int.from_bytes(piece[:4])] for piece in pieces if piece[4:8] == b"IDAT")
    assert len(zlib.decompress(stream)) == levels.nbytes + len(levels)  # which checks the sum, as viewers may not


def test_metadata_is_kept():
    raster = Raster(np.zeros((2, 2, 3), np.uint8), None, b"profile", (300, 72))
    info = Image.open(BytesIO(b"".join(png_pieces(raster, "<é/>".encode())))).info
    assert (info["icc_profile"], info["XML:com.adobe.xmp"]) == (b"profile", "<é/>")
    assert info["dpi"] == pytest.approx((300, 72), abs=0.02)
