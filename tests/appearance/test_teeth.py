import numpy as np
import pytest

from facetide.appearance.teeth import inside_of_mouth, shaded_by_lips, teeth_shown


def brightness(across, down, gap):
    return inside_of_mouth(*np.float32([[[across]], [[down]]]), gap, 28).mean()


def test_the_front_teeth_end_at_the_origin_and_the_corners_are_dark():
    assert brightness(3, -3, 20) > 0.8 > 0.3 > brightness(3, 3, 20)
    assert brightness(27, -7, 20) < 0.5 * brightness(3, -3, 20)


@pytest.mark.parametrize(("gap", "are_seen"), [(13, True), (20, False)])
def test_the_lower_teeth_show_only_while_the_jaw_is_nearly_shut(gap, are_seen):
    red, green, _ = inside_of_mouth(*np.float32([[[2]], [[gap - teeth_shown(gap) - 1]]]), gap, 28).ravel()
    assert (green > 0.8 * red) == are_seen


def test_the_lips_shade_only_the_rim():
    opening = np.pad(np.ones((40, 40), np.float32), 10)
    shaded = shaded_by_lips(np.ones((60, 60, 3), np.float32), opening, 4)
    assert shaded[30, 30, 0] == pytest.approx(1)
    assert shaded[10, 30, 0] < 0.7
