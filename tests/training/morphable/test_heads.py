import numpy as np
import pytest
import trimesh

from facetide.errors import FacetideError
from facetide.training.morphable.heads import read_heads

BALL = trimesh.creation.icosphere(2, radius=70)
COUNT = len(BALL.vertices)
# A stray vertex and a loose triangle come before the head.
MEAN = np.vstack([np.eye(4, 3), BALL.vertices])
ARRAYS = {
    "mean": MEAN,
    "triangles": np.vstack([[1, 2, 3], BALL.faces + 4]),
    "identity": 2 * MEAN[None],
    "expression": 3 * MEAN[None],
    "expression_names": ["jawOpen"],
    "landmarks68": np.arange(68) + 4,
}


def read(folder, **changes):
    np.savez(folder / "heads.npz", **(ARRAYS | changes))
    return read_heads(folder / "heads.npz")


def test_only_the_skin_is_kept(tmp_path):
    heads = read(tmp_path)
    np.testing.assert_array_equal([heads.mean, heads.identity[0] / 2], [BALL.vertices] * 2)
    np.testing.assert_array_equal(heads.triangles, BALL.faces)
    assert (heads.expression.shape, heads.landmarks68.tolist()) == ((1, COUNT, 3), [*range(68)])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"identity": MEAN}, "layout"),
        ({"triangles": BALL.faces + 99}, "layout"),
        ({"mean": MEAN / 10}, "millimetres"),
        ({"landmarks68": np.arange(68)}, "not on the head's skin"),
    ],
)
def test_a_mistake_is_named(changes, cause, tmp_path):
    with pytest.raises(FacetideError, match=f"heads.npz: .*{cause}"):
        read(tmp_path, **changes)
