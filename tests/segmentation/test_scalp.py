import numpy as np
import pytest

from facetide.segmentation.parts import HeadPart
from facetide.segmentation.scalp import hair_and_skin
from facetide.segmentation.view import SIDE, SIZE, HeadView

ROWS, COLUMNS = np.indices((SIZE, SIZE), np.float32)
OUTSIDE = np.hypot(ROWS - 70, COLUMNS - 72) * np.float32(SIDE / SIZE) - 0.5
FACE, TOP, FAR = OUTSIDE < 0, (OUTSIDE >= 0) & (OUTSIDE < 0.3) & (ROWS < 70), (ROWS < 20) & (COLUMNS < 20)
CROWN = 37, 72


def settled(hair, hat, stranger=FAR):
    """A round face with something dark on top, and a stranger's hair in the corner."""
    chances = np.zeros((len(HeadPart), SIZE, SIZE), np.float32)
    chances[HeadPart.SKIN], chances[HeadPart.HAIR], chances[HeadPart.HAT] = FACE, hair * TOP + stranger, hat * TOP
    chances[HeadPart.BACKGROUND] = 1 - chances.sum(0)
    picture = np.dstack([np.where(TOP | stranger, 0.1, 0.7)] * 3).astype(np.float32)
    return hair_and_skin(
        chances, HeadView(picture, np.ones_like(ROWS), 1 - chances[0], OUTSIDE, 0 * ROWS), np.zeros_like(ROWS)
    )


def test_a_little_doubt_leaves_the_hair_whole():
    hair, skin, trust = settled(hair=0.9, hat=0.1)
    assert (hair[CROWN], skin[70, 72], trust) == pytest.approx((1, 1, 1), abs=0.01)


def test_what_is_as_likely_a_hat_is_not_hair():
    hair, _, trust = settled(hair=0.5, hat=0.5)
    assert (hair.max(), trust) == (0, 0)


def test_faint_hair_is_trusted_less():
    assert 0 < settled(hair=0.72, hat=0)[2] < 1


def test_a_neighbours_hair_close_beside_the_cheek_is_dropped():
    beside = (OUTSIDE > 0.13) & (OUTSIDE < 0.5) & (abs(ROWS - 84) < 9) & (COLUMNS < 72)
    assert settled(hair=1, hat=0, stranger=beside)[0][beside].max() == 0


def test_hair_that_does_not_reach_the_head_is_dropped():
    assert settled(hair=1, hat=0)[0][FAR].max() == 0
