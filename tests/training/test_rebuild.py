import subprocess
import sys
from pathlib import Path

import numpy as np

import facetide
from facetide.training.rebuild import data
from facetide.training.rebuild.recipes import RECIPES

PHOTOS = {
    "appa-train": ["appa/train/000001.jpg"],
    "appa-val": ["appa/val/004200.jpg"],
    "all-age-faces": ["aaf/07380A02.jpg", "aaf/07381A80.jpg"],
    "utkface": ["utk/105_0_0_2017.jpg", "utk/26_1_3_2017.jpg", "utk/39_1_2017.jpg"],
}


def test_every_learned_file_has_a_recipe():
    package = Path(facetide.__file__).parent
    shipped = {path.relative_to(package).as_posix() for path in package.rglob("*.npz")}
    assert {file for file in shipped if not file.startswith("training/")} <= set(RECIPES)


def test_the_labels_follow_from_the_published_sets(tmp_path, monkeypatch):
    rows = ["set,pattern,files,digest"]
    for name, files in PHOTOS.items():
        paths = [tmp_path / file for file in files]
        paths[0].parent.mkdir(parents=True)
        for path in paths:
            path.touch()
        rows.append(f"{name},{Path(files[0]).parent.as_posix()}/*.jpg,{len(files)},{data.digest(paths)}")
    (tmp_path / "appa/train_labels.csv").write_text("000001.jpg,4\n")
    (tmp_path / "appa/val_labels.csv").write_text("004200.jpg,51\n")
    monkeypatch.setattr(data, "MANIFEST", tmp_path / "manifest.csv")
    data.MANIFEST.write_text("\n".join(rows))
    found = data.Data(tmp_path).everyday_photos()
    np.testing.assert_array_equal(
        [(e.age, e.male) for e in found], [(4, np.nan), (51, np.nan), (2, 0), (80, 1), (26, 0)]
    )
    assert [e.group for e in found] == ["", "", "asian", "asian", "indian"]


def test_a_set_that_differs_from_the_manifest_is_refused(tmp_path):
    words = "-m", "facetide.training.rebuild", tmp_path, "--only", "parts", "--into", tmp_path
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "these 0 files are not the 4113 of appa-train" in done.stderr
