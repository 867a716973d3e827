import numpy as np
import pytest
from facetide.training.growth import ANTHROPOMETRIC, GROWN, follow_norms

from facetide.model.morphable import Basis
from facetide.training.aging.design import KNOTS


def test_heads_that_do_not_grow_are_made_to_follow_the_norms(model):
    geometry, grown = model.morphable.geometry, KNOTS >= GROWN
    basis = Basis(geometry.mean, np.ascontiguousarray(geometry.modes[..., : model.morphable.shape_size]))
    shares_at_3 = {"Lex Rex": 0.83, "n gn": 0.81, "Lac prn": 0.74}
    norms = {
        (pair, male): np.array([[3, share], [GROWN, 1]]) * (1, 100 + 5 * male)
        for pair, share in shares_at_3.items()
        for male in (0, 1)
    }
    alike = np.tile(geometry.mean, (2, len(KNOTS), 1, 1))
    heads, log_sizes = follow_norms(alike, KNOTS, basis, norms)

    # The front view is held to what the photos show, so only the nose, which grows in depth, can change its share.
    for pair, share in shares_at_3.items():
        first, second = (heads[:, :, ANTHROPOMETRIC[end]] for end in pair.split())
        lengths = np.linalg.norm(first - second, axis=2) * np.exp(log_sizes)
        expected = np.interp(KNOTS, (3, GROWN), (share, 1)) * np.array([[1], [1.05]])
        assert (lengths / lengths[0, -1])[:, 1:] == pytest.approx(expected[:, 1:], rel=0.05)
    chin_before_brow = heads[..., ANTHROPOMETRIC["pg"], 2] - heads[..., ANTHROPOMETRIC["fh"], 2]
    assert (chin_before_brow[:, 1] < chin_before_brow[:, -1] - 3).all()
    assert (heads[:, grown] == alike[:, grown]).all()
    assert (np.diff(log_sizes[:, ~grown]) > 0).all()
