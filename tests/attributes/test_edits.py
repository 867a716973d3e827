import numpy as np
import pytest

import facetide
from facetide.attributes.edits import FEATURES, edits
from facetide.landmarks.search import find_faces
from facetide.settings.record import Settings


@pytest.fixture(scope="module")
def sitting(woman):
    return facetide.sitting(woman(), from_age=35, sex="female")


def test_a_feature_moves_as_far_as_it_is_told_and_the_others_stay(sitting):
    moves = edits(sitting.person, 35, Settings.checked(edit={"right-brow-y": 4, "chin-x": -3})).displacement
    assert np.allclose(moves[FEATURES["right-brow"]], (0, 4, 0), atol=0.2)
    assert np.allclose(moves[FEATURES["chin"]], (-3, 0, 0), atol=0.2)
    assert np.abs(moves[FEATURES["right-eye"] + FEATURES["left-brow"] + FEATURES["mouth"]]).max() < 0.2
    assert np.abs(moves).max() < 6


@pytest.mark.parametrize("age", [20, 60])
def test_an_edit_holds_at_every_age(sitting, age):
    plain, edited = (find_faces(one.preview(age))[0].points for one in (sitting, sitting.styled(edit="mouth-y=-5")))
    millimetres = (edited - plain)[:, 1] / sitting.subject.observations[0].fit.scene.scale
    assert (millimetres[13], millimetres[33]) == pytest.approx((5, 0), abs=2)


def test_an_unknown_feature_is_refused(sitting):
    with pytest.raises(facetide.UsageError, match="Choose from: forehead-x"):
        sitting.styled(edit="ear-x=1").preview(40)
