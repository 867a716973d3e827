import numpy as np
import pytest

from facetide.training.hair.heads import Packed


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_of_packed_planes_is_that_square_of_them_with_their_edges_repeated(seed):
    random = np.random.default_rng(seed)
    planes = (random.normal(size=(3, *random.integers(9, 30, 2))) * [[[1]], [[100]], [[0]]]).astype(np.float32)
    (x, y), side, mirrored = random.integers(-8, 8, 2), random.integers(9, 40), seed % 2 == 1
    square = np.pad(planes, ((0, 0), (50, 50), (50, 50)), "edge")[:, 50 + y :, 50 + x :][:, :side, :side]
    cut = Packed.of(planes).cut(np.array([x, y]), side, mirrored=mirrored)
    errors = abs(cut - (square[..., ::-1] if mirrored else square)).max((1, 2))
    assert (errors <= np.ptp(planes, (1, 2)) / 500).all()
