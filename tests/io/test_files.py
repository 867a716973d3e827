import errno

import pytest

import facetide
from facetide.errors import FacetideError, UsageError
from facetide.io.files import check_input, check_output, writing


def test_the_output_appears_only_at_the_end_with_normal_permissions(tmp_path):
    output = tmp_path / "new" / "folder" / "a.txt"
    with writing(output) as temporary:
        temporary.write_text("done")
        assert (temporary.parent, temporary.suffix, output.exists()) == (output.parent, ".txt", False)
    assert [file.read_text() for file in output.parent.iterdir()] == ["done"]
    (tmp_path / "plain").touch()
    assert output.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (OSError(errno.ENOSPC, "No space left on device"), FacetideError, r"a\.txt: .*No space left"),
    ],
)
def test_a_failure_keeps_the_old_file_and_leaves_nothing(failure, raised, message, tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(raised, match=message), writing(tmp_path / "a.txt") as temporary:
        temporary.write_text("half")
        raise failure
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["in.png", "soft.png", "hard.png", "new/../in.png"])
def test_an_input_is_refused_under_any_name(name, tmp_path):
    source = tmp_path / "in.png"
    source.write_text("precious")
    (tmp_path / "soft.png").symlink_to(source)
    (tmp_path / "hard.png").hardlink_to(source)
    with pytest.raises(UsageError, match="is an input"), writing(tmp_path / name, inputs=[None, "missing", source]):
        pass


@pytest.mark.parametrize(
    ("name", "cause"), [("a.gif", r"one of \.png"), (".", "is a folder"), ("file/a.png", "not a folder")]
)
def test_bad_outputs(name, cause, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FacetideError, match=cause):
        check_output(tmp_path / name, [".png"])


@pytest.mark.parametrize(("name", "cause"), [("missing", "no such file"), (".", "is a folder"), ("file", "is empty")])
def test_bad_inputs(name, cause, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FacetideError, match=cause):
        check_input(tmp_path / name)


def test_a_private_file_stays_private_and_a_tilde_is_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.txt").touch(0o600)
    with writing("~/a.txt") as temporary:
        temporary.write_text("new")
    assert ((tmp_path / "a.txt").read_text(), (tmp_path / "a.txt").stat().st_mode & 0o777) == ("new", 0o600)


def test_the_demo_replaces_its_own_files_and_no_others(tmp_path):
    portrait, _ = facetide.demo(tmp_path)
    facetide.demo(tmp_path)
    portrait.write_text("precious")
    with pytest.raises(UsageError, match=r"portrait\.png: this file is in the way"):
        facetide.demo(tmp_path)
    assert portrait.read_text() == "precious"
