import cv2
import numpy as np
import pytest

from facetide.geometry.banded import add_to, copied, warp_into
from facetide.geometry.fields import warped


def patchy(random, shape, channels):
    """A field that is 0 but for a rectangle, which may touch the edges."""
    field = np.zeros((*shape, channels), np.float32)
    part = tuple(slice(*np.sort(random.integers(-side // 3, side * 4 // 3, 2).clip(0, side))) for side in shape)
    field[part] = random.normal(0, 5, field[part].shape)
    return field


@pytest.mark.parametrize("seed", range(12))
def test_working_in_bands_equals_working_on_the_whole(seed):
    random = np.random.default_rng(seed)
    picture = cv2.blur(random.integers(0, 256, (*random.integers(400, 700, 2), 3), np.uint8), (3, 3))
    shape = tuple(random.integers(2, 90, 2)) if seed % 3 else picture.shape[:2]
    if seed % 3 == 1:  # a whole number of rows to each cell
        picture = picture[: len(picture) // shape[0] * shape[0]]
    difference, flow = patchy(random, shape, 3), patchy(random, shape, 2)
    whole_difference, whole_flow = (cv2.resize(field, picture.shape[1::-1]) for field in (difference, flow))
    add_to(added := copied(picture), difference)
    warp_into(moved := copied(picture), picture, flow, cv2.INTER_CUBIC)
    assert cv2.absdiff(added, cv2.add(picture, whole_difference, dtype=cv2.CV_8U)).max() <= 1
    assert cv2.absdiff(moved, warped(picture, whole_flow)).max() <= 1


@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)])
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_linear_warp_reads_between_pixels_and_is_exact_where_nothing_moves(depth, channels):
    picture = np.random.default_rng(0).integers(0, np.iinfo(depth).max, (500, 700, *channels), depth, endpoint=True)
    flow = np.zeros((500, 700, 2), np.float32)
    flow[200:, 300:600], flow[200:, 650] = (-2.5, -3), (1, 0)
    warp_into(moved := copied(picture), picture, flow, cv2.INTER_LINEAR)
    between = picture[197:-3, 297:597] / 2 + picture[197:-3, 298:598] / 2
    np.testing.assert_allclose(moved[200:, 300:600], between, atol=0.5)
    np.testing.assert_array_equal(moved[~flow.any(2)], picture[~flow.any(2)])
