import pytest

from facetide.training.stages import Stages


@pytest.fixture
def stages(tmp_path):
    return Stages(tmp_path / "cache", lambda stage, share: None, chunk=3)


def test_a_stage_runs_again_only_when_its_key_changes(stages):
    answers = iter([1, 2])
    assert [stages.once("stage", key, lambda: next(answers)) for key in "aaba"] == [1, 1, 2, 1]


def test_a_stage_resumes_after_the_chunks_that_it_finished(stages):
    assert stages.map("stage", "key", pow, [1, 2, 3], 2) == [1, 4, 9]
    with pytest.raises(TypeError):
        stages.map("stage", "key", pow, [1, 2, 3, 4, 5], None)
    assert stages.map("stage", "key", pow, [1, 2, 3, 4, 5], 3) == [1, 4, 9, 64, 125]
