import numpy as np
import pytest
from PIL import Image

from facetide.api.train_motion import lists_clips
from facetide.errors import FacetideError
from facetide.motion.dynamics import largest_pole
from facetide.motion.model import load_motion
from facetide.motion.restyle import Restyle
from facetide.motion.vectors import SHAPE_SIZE
from facetide.training.motion.learning import Take, decomposed, learn_motion, matched_poses

AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(SHAPE_SIZE, 4)))[0].T
GROUPS = {"calm": (-60, 0.9, 20), "lively": (60, 0.3, 40)}
"""The place along the first axis, and the pole and the range of the movement along the second."""


def take(name, group, random):
    place, pole, size = GROUPS[group]
    movement = np.zeros(300)
    for index in range(1, 300):
        movement[index] = pole * movement[index - 1] + np.sqrt(1 - pole**2) * random.normal()
    vectors = place * AXES[0] + np.outer(size * movement, AXES[1]) + random.normal(0, 10, 2) @ AXES[2:]
    return Take(name, group, vectors + random.normal(0, 0.02, vectors.shape))


@pytest.fixture(scope="module")
def learned():
    random = np.random.default_rng(1)
    model = learn_motion([take(f"{group} {n}", group, random) for group in GROUPS for n in range(4)])[0]
    return model, take("stranger", "calm", random).vectors


def restyled(learned, level, target=1):
    model, vectors = learned
    result = Restyle(model, 0, target, 1, level).of(model.multilinear.encode(vectors), np.arange(300) / 25)
    return vectors + (result.identity + result.frames) @ model.multilinear.basis


def test_a_matched_pose_lies_in_the_persons_own_movements_and_has_their_size():
    signs = np.tile([1.0, -1.0], 20)[:, None]
    tensor = matched_poses([[signs * (3, 0, 4) + 7], [signs * (2, 0, 0)]])
    assert tensor[:, 0] == pytest.approx(np.array([[7, 7, 7], [0, 0, 0]]))
    for poses, movement in zip(tensor[:, 1:], [(3, 0, 4), (2, 0, 0)], strict=True):
        assert poses.T @ poses == pytest.approx(np.outer(movement, movement))


def test_a_small_tensor_is_rebuilt_exactly():
    tensor = np.random.default_rng(0).normal(size=(4, 5, 7))
    means, pose_axes, core, identities = decomposed(tensor, ["a", "a", "b", "b"])
    assert means + np.einsum("ji,kp,ipg->jkg", identities, pose_axes, core) == pytest.approx(tensor)


def test_each_level_adds_its_own_part_of_the_other_group(learned):
    def habits(vectors):
        movement = vectors @ AXES[1]
        return (vectors @ AXES[0]).mean(), movement.std(), np.corrcoef(movement[1:], movement[:-1])[0, 1]

    _, size, pole = habits(learned[1])
    assert habits(restyled(learned, "identity")) == pytest.approx((60, size, pole), rel=0.02)
    assert habits(restyled(learned, "expression")) == pytest.approx(
        (60, 2.48 * size, pole), rel=0.05
    )  # as the takes do
    assert habits(restyled(learned, "dynamics"))[2] == pytest.approx(0.4, abs=0.15)  # from 0.9 toward 0.3
    assert habits(restyled(learned, "dynamics"))[1] == pytest.approx(40, rel=0.25)


def test_a_way_of_moving_is_learned_though_faces_differ_far_more():
    random = np.random.default_rng(2)

    def person(name, group):
        movement = random.normal(0, 20, (100, 1))
        look = random.normal(0, 300, SHAPE_SIZE) / np.sqrt(SHAPE_SIZE)
        return Take(name, group, look + movement * (AXES[0] + (group == "lively") * AXES[1] / 2))

    model = learn_motion([person(f"{group} {n}", group) for group in GROUPS for n in range(8)])[0]
    vectors = person("stranger", "calm").vectors
    added = Restyle(model, 0, 1, 1, "expression").of(model.multilinear.encode(vectors), np.arange(100) / 25).frames
    assert 0.45 < np.polyfit(vectors @ AXES[0], added @ model.multilinear.basis @ AXES[1], 1)[0] < 0.55


def test_a_movement_that_follows_another_late_is_carried_by_dynamics():
    random = np.random.default_rng(3)

    def person(name, group):
        jaw, brows = random.normal(0, 20, 202), random.normal(0, 3, 200)
        return Take(name, group, np.column_stack([jaw[2:], brows + (group == "lively") * jaw[:-2] / 2]) @ AXES[:2])

    model = learn_motion([person(f"{group} {n}", group) for group in GROUPS for n in range(4)])[0]
    vectors = person("stranger", "calm").vectors
    for level, share in ("expression", 0), ("dynamics", 0.5):
        added = Restyle(model, 0, 1, 1, level).of(model.multilinear.encode(vectors), np.arange(200) / 25).frames
        brows = added @ model.multilinear.basis @ AXES[1]
        assert np.polyfit(vectors[:-2] @ AXES[0], brows[2:], 1)[0] == pytest.approx(share, abs=0.08)


def test_equal_groups_change_nothing(learned):
    assert restyled(learned, "dynamics", target=0) == pytest.approx(learned[1], abs=1e-6)


def test_the_livelier_group_is_faster(learned):
    assert Restyle(learned[0], 0, 1, 0.2, "identity").tempo == pytest.approx((2 * np.sqrt(7)) ** 0.2, rel=0.05)


def test_the_bundled_model_is_stable_and_holds_only_groups():
    model = load_motion()
    assert model.groups == ("female", "male")
    assert max(map(largest_pole, model.lags)) < 1
    assert len(model.multilinear.core) < min(model.card["people"].values())


def test_a_group_of_one_is_refused():
    random = np.random.default_rng(0)
    with pytest.raises(FacetideError, match="1 in 'calm'"):
        learn_motion(
            [take(name, group, random) for name, group in zip("abc", ["calm", "lively", "lively"], strict=True)]
        )


@pytest.mark.parametrize("moves", [False, True])
def test_a_gif_in_a_table_is_a_clip_only_if_it_moves(moves, tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "a.gif", append_images=[Image.new("L", (8, 8), 255)] * moves)
    (tmp_path / "table.csv").write_text("file,age\na.gif,30\nb.png,40,one cell too many")
    assert lists_clips(tmp_path / "table.csv") == moves
