"""Files from version 1 of each format open whole. Never write them again: add new ones beside them."""

import json
import lzma
import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import facetide
from facetide.io.images.points import read_points
from facetide.io.meshes.scan import Scan
from facetide.motion.model import load_motion
from facetide.tracking.track_file import read_track

STORED = Path(__file__).with_name("stored")
MIRRORED = "f7351c664621e4a2/mirrored.jpg"
SETTINGS = {
    "source": "8590d1d5e8f3ebe7/portrait.jpg", "frame": 0, "face": None, "seed": 4,
    "marks": ({"landmark": 33, "x": 56.6, "y": 74.4, "frame": 0},),
    "protect": ({"radius": 3.5, "points": ((60, 95), (64, 99.5))},),
    "from_age": 7.5, "born": "2009-03-28", "taken": "2016-05-01", "sex": "female", "to": 25,
    "also": ({"file": MIRRORED, "age": 7},), "relatives": ({"file": MIRRORED, "age": None},), "relative_amount": 0.45,
    "hosts": ({"file": MIRRORED, "age": None},), "host": MIRRORED,
    "look": {
        "shape": 0.9, "colour": 0.8, "texture": 1.1, "hair": "keep", "masculine": -0.25, "emotion": "happy",
        "emotion_amount": 0.4, "method": "linear",
    },
    "notice": {
        "heading": "HAVE YOU SEEN", "name": "Zoë Example", "missing_since": "2016-06-01", "case_number": "A-1",
        "contact": "Example line", "paper": "letter",
    },
}  # fmt: skip


def holds(found, stored):
    """A later release may add settings, but changes none."""
    if isinstance(stored, dict):
        return all(holds(found[name], value) for name, value in stored.items())
    if isinstance(stored, tuple):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


def unpacked(name, folder):
    """The models are mostly zeros, so they are kept compressed."""
    (folder / name).write_bytes(lzma.decompress((STORED / f"{name}.xz").read_bytes()))
    return folder / name


def test_a_case():
    with facetide.open_case(STORED / "case.facetide") as case:
        assert holds(asdict(case.settings), SETTINGS)
        assert (case.saved_with, case.from_age) == ("a88dc813", 7.09)
        assert case.preview().std() > 10


def test_points():
    given = read_points(STORED / "points.json")
    assert given.indices.tolist() == [33, 61, 263, 291]
    assert given.points.tolist() == [[56.625, 74.42], [66.959, 106.874], [102.304, 74.35], [92.364, 106.954]]


def test_a_track():
    track = facetide.track(STORED / "clip.mp4", track=STORED / "track.npz")
    (person,), (correction,) = track.people, track.corrections
    assert (track.times.tolist(), track.cuts.tolist(), person.frames.tolist()) == ([0, 0.04, 0.08], [0], [0, 1, 2])
    np.testing.assert_allclose(person.presence, [26.892, 26.246, 25.892], atol=1e-3)
    np.testing.assert_allclose(person.points(2)[4], [81.327, 90.921, -17.702], atol=1e-3)
    assert person.marks[person.rows[1]]["look"][4].tolist() == [240, 190, 165]
    np.testing.assert_allclose([correction.frame, *correction.points[33]], [0, 56.625, 74.42, 4.786], atol=1e-3)
    assert len([*facetide.age(STORED / "clip.mp4", 30, from_age=7, sex="female", track=track)]) == 3


def test_a_users_model(folder):
    """A coarse model, extended by 20 made-up scans whose second mode rose by 1 with each 10 of weight."""
    model = facetide.load_model(unpacked("model.npz", folder))
    assert (model.card["id"], model.card["extends"], model.card["scans"]) == ("fb654640", "a88dc813", 20)
    assert [(own.name, own.groups) for own in model.aging.attributes] == [("build", ("slim", "stout")), ("weight", ())]
    head, options = model.morphable.geometry.mean, {"from_age": 40, "sex": "female", "model": folder / "model.npz"}
    scan = Scan(head, model.morphable.template.triangles)
    some, twice = (
        np.linalg.norm(facetide.transform(scan, attribute={"weight": gain}, **options)[0].vertices() - head)
        for gain in (10, 20)
    )
    assert some > 1 and twice == pytest.approx(2 * some, rel=0.2)
    older = facetide.age(folder / "woman.png", 70, **options)
    assert 0.5 < np.abs(older[0].to_array() - older.original.to_array().astype(float)).mean() < 20


def test_a_motion_model(tmp_path):
    """Learned from random walks of six made-up people."""
    motion = load_motion(file := unpacked("motion.npz", tmp_path))
    assert (motion.groups, motion.card["frames"]) == (("calm", "lively"), 360)
    np.testing.assert_allclose(motion.speeds, [2.4, 7.4], atol=0.05)
    options = {"track": STORED / "track.npz", "from_age": 7, "sex": "female", "motion": file}
    same, other = (
        np.array([pixels for _, pixels in facetide.transform(STORED / "clip.mp4", groups=groups, **options)])
        for groups in ("calm:calm", "calm:lively")
    )
    assert len(other) == 3 and (same != other).any()


def test_a_batch_ledger(folder, caplog):
    """It knows its results table, which is therefore replaced, and keeps its row, whose files are elsewhere."""
    shutil.copy(STORED / "ledger.sqlite", ledger := folder / ".jobs.csv.facetide")
    shutil.copy(STORED / "jobs.results.csv", folder)
    (folder / "jobs.csv").write_text("input,output,to\ngirl.png,new.png,30\n")
    assert [row.skipped for _ in range(2) for row in facetide.batch(folder / "jobs.csv")] == [False, True]
    assert "progress cannot be kept" not in caplog.text
    assert b"new.png" in (folder / "jobs.results.csv").read_bytes()
    with closing(sqlite3.connect(ledger)) as database:
        assert "older.png" in "".join(database.iterdump())


def test_files_of_a_newer_version_say_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "case.facetide", "w") as case:
        case.writestr("case.json", json.dumps({"format": "facetide case", "version": 3, "settings": "another layout"}))
    (tmp_path / "points.json").write_text(json.dumps({"format": "facetide-points", "version": 2}))
    for label in ("track", "model"):
        np.savez(tmp_path / f"{label}.npz", format=f"facetide {label}", version=9)
    readers = {"case.facetide": facetide.open_case, "points.json": read_points}
    for name, read in (readers | {"track.npz": read_track, "model.npz": facetide.load_model}).items():
        with pytest.raises(facetide.FacetideError, match=f"{name}: .*newer facetide. Upgrade"):
            read(tmp_path / name)


def test_exporting_a_frame_again_spares_corrected_points(tmp_path):
    def export():
        facetide.track(STORED / "clip.mp4", track=STORED / "track.npz", export=1, output=tmp_path / "track.npz")

    export(), export()
    corrected = (STORED / "points.json").read_bytes()
    (tmp_path / "frame-1-face-1.json").write_bytes(corrected)
    with pytest.raises(facetide.UsageError, match="may be corrections"):
        export()
    assert (tmp_path / "frame-1-face-1.json").read_bytes() == corrected
