import numpy as np
import pytest

import facetide


def test_a_crown_at_the_top_of_the_photo_stays_round(model):
    def hair(pixels):
        return pixels[..., 2] < 130

    top = np.flatnonzero(hair(model.portrait).any(1))[0]
    tight = np.ascontiguousarray(model.portrait[top - 2 :])
    grown = facetide.age(tight, 25, from_age=3, sex="male", hair="keep")[0].to_array()
    before, after = (hair(pixels)[:40].sum() / hair(pixels)[80].sum() for pixels in (tight, grown))
    assert after == pytest.approx(before, rel=0.01)  # beside the width of the head, which narrows as it grows up
