import numpy as np
import pytest

from facetide.segmentation.sideburns import find_sideburns

ROWS, COLUMNS = np.indices((90, 90), np.float32)


@pytest.mark.parametrize(("end", "lighter", "expected"), [(50, 0.1, 1), (70, 0.4, 1), (70, 0.1, 0)])
def test_a_long_grey_strip_as_light_as_the_cheek_is_only_cold_light(end, lighter, expected):
    hair, strip = ROWS < 20, (abs(COLUMNS - 45) < 3) & (end > ROWS)
    grey, skin = np.float32([[5 + lighter, 0.05, 0.02], [5, 0.35, 0.2]])[..., None, None]
    hair, cheeks, tones = np.float32(hair), np.float32(~hair & ~strip), np.where(hair | strip, grey, skin)
    matte = find_sideburns(tones, hair, cheeks, np.ones_like(hair), (ROWS - 45) / 90, 90)
    assert matte[35, 45] == pytest.approx(expected, abs=0.1)
