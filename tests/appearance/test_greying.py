import numpy as np
import pytest

from facetide.appearance.greying import GREYING

LEADS = np.linspace(-32, 32, 9)


def test_no_strand_is_grey_in_youth_and_temples_turn_before_brows():
    assert not GREYING.share(30, LEADS).any()
    assert GREYING.share(55, GREYING.temple_lead) > GREYING.share(55) > GREYING.share(55, GREYING.brow_lead) > 0


def test_two_steps_leave_as_many_dark_strands_as_one():
    first, second, both = (1 - GREYING.turned(*ages, LEADS)[0] for ages in [(35, 50), (50, 75), (35, 75)])
    assert first * second == pytest.approx(both)
