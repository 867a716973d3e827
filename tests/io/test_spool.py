import subprocess
import sysconfig
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")


def test_a_full_temporary_folder_gets_one_line_that_names_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    clip = Path(__file__).parents[1] / "stored" / "clip.mp4"
    done = subprocess.run(
        [Path(sysconfig.get_path("scripts"), "facetide"), "track", clip, "-o", tmp_path / "track.npz"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert f"{tmp_path}: cannot be written" in done.stderr.splitlines()[-1]
