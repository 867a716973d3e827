import os
import pickle

import pytest

from facetide.errors import FacetideError
from facetide.training.corpus import Example, survey
from facetide.training.own.faces import NeutralFace, neutral_face
from facetide.training.own.table import FaceFiles
from facetide.training.stages import Stages, default_cache
from facetide.workers.spread import Workers


@pytest.fixture
def stages(tmp_path):
    return Stages(tmp_path / "cache", lambda stage, share: None, Workers(2), chunk=3)


def test_a_stage_runs_again_only_when_its_key_changes(stages):
    answers = iter([1, 2])
    assert [stages.once("stage", key, lambda: next(answers)) for key in "aaba"] == [1, 1, 2, 1]


@pytest.mark.skipif(os.name != "posix", reason="Windows has neither modes nor XDG")
@pytest.mark.parametrize("existed", [False, True])
def test_the_cache_is_private_and_where_the_platform_keeps_caches(existed, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    if existed:
        (tmp_path / "facetide").mkdir(0o755)
    Stages(default_cache(), lambda stage, share: None).once("stage", "key", lambda: "a face")
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.rglob("*"))] == [0o700, 0o600]


def test_what_another_version_cached_is_made_again(stages):
    stages.once("stage", "key", lambda: 1)
    (file,) = stages.cache.iterdir()
    file.write_bytes(pickle.dumps(Workers()).replace(b"spread", b"absent"))
    assert stages.once("stage", "key", lambda: 2) == 2


def test_a_stage_resumes_after_the_chunks_that_it_finished(stages):
    assert stages.map("stage", "key", pow, [1, 2, 3], 2) == [1, 4, 9]
    with pytest.raises(FacetideError, match=r"4: failed unexpectedly \(TypeError"):
        stages.map("stage", "key", pow, [1, 2, 3, 4, 5], None)
    assert stages.map("stage", "key", pow, [1, 2, 3, 4, 5], 3) == [1, 4, 9, 64, 125]


def test_an_item_that_kills_its_worker_fails_alone_and_is_not_cached(stages):
    items = ["1", "__import__('os')._exit(1)", "3", "4"]
    first, killer, *rest = stages.attempt("stage", "key", eval, items)
    assert (first, rest) == (1, [3, 4])
    assert "its worker was killed" in killer
    assert stages.attempt("stage", "key", len, items) == [1, len(items[1]), 1, 4]


def test_a_photo_that_met_a_passing_failure_is_tried_again(folder, model, monkeypatch):
    stages, path = Stages(folder / "cache", lambda stage, share: None, Workers(1)), folder / "woman.png"
    example, source = Example(path, (0, 0), 38, 0, "", ""), FaceFiles(path, None, None, ())

    def exhausted(*arguments, **options):
        raise MemoryError

    def attempted():
        return *survey([example], stages), *stages.attempt("stage", "key", neutral_face, [source], model)

    with monkeypatch.context() as short:
        short.setattr("facetide.io.images.decoding._open", exhausted)
        found, (reason,), specimen = attempted()
    assert not found and reason == specimen and reason.startswith(f"{path}: not enough memory")
    found, skipped, specimen = attempted()
    assert len(found) == 1 and not skipped and isinstance(specimen, NeutralFace)
