"""The installed command, on real files."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import facetide
from facetide.cli.verbs import app

AGE = "age", "woman.png", "--from", 38, "--sex", "female"


def pixels(path):
    return np.array(Image.open(path))


def printed_with_modules(*arguments, cwd=None):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from facetide.cli import main; main()"
    return subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)], text=True, cwd=cwd).split()


def test_help_loads_no_numerical_library():
    words = printed_with_modules("--help")
    assert {"demo", "age", "estimate", "fit", "batch", "train"} <= set(words)
    assert not {"numpy", "cv2"} & set(words)


def test_each_verb_has_its_own_help():
    assert all(verb.help == verb.callback.__doc__ for verb in app.commands.values())
    assert not any(verb.get_short_help_str(62).endswith("...") for verb in app.commands.values())  # at 80 columns


@pytest.mark.parametrize("job", [(*AGE, "--to", 70), ("transform", "woman.png", "--masculine", 1)])
def test_a_photo_loads_nothing_of_clips_scans_or_training(job, folder):
    words = set(printed_with_modules(*job, "-o", "new.png", cwd=folder))
    assert {"new.png", "facetide.rendering.photo"} <= words
    ours = "tracking", "motion", "rendering.clips", "io.video.recording", "registration", "training"
    assert not words & {"av", "scipy", "trimesh", "sklearn", *(f"facetide.{name}" for name in ours)}


def test_the_demo_writes_a_strip_and_says_where(command, tmp_path):
    portrait, strip = map(Path, command("demo", cwd=tmp_path).stdout.splitlines())
    assert portrait.parent.samefile(tmp_path / "facetide-demo")
    assert Image.open(strip).width > 3 * Image.open(strip).height


def test_one_age_gives_the_same_bytes_as_the_api_under_any_name(command, folder):
    name = "new folder/é [1] 100%.png"
    done = command(*AGE, "--to", 70, "-o", name, cwd=folder)
    assert (Path(done.stdout.strip()), done.stderr) == (Path(name), "")
    facetide.age(folder / "woman.png", 70, from_age=38, sex="female", output=folder / "api.png")
    assert (folder / name).read_bytes() == (folder / "api.png").read_bytes()
    assert b"from 38 to 70" in (folder / name).read_bytes()


def test_several_ages_give_a_strip_and_the_user_is_told_what_was_estimated(command, folder):
    done = command("age", "woman.png", "--to", "8,12,17", "-o", "strip.jpg", cwd=folder)
    assert "woman.png: estimated age" in done.stderr
    assert Image.open(folder / "strip.jpg").width > 2 * Image.open(folder / "strip.jpg").height


def test_age_in_the_name_gives_a_file_each(command, folder):
    done = command(*AGE, "--to", "38,60.5", "-o", "at-{age}.png", cwd=folder)
    assert done.stdout.split() == ["at-38.png", "at-60.5.png"]
    assert (pixels(folder / "at-38.png") == pixels(folder / "woman.png")).all()
    assert (pixels(folder / "at-60.5.png") != pixels(folder / "woman.png")).any()


def test_a_sweep_gives_an_animation(command, folder):
    command(*AGE, "--to", "3..85", "-o", "sweep.gif", cwd=folder)
    assert Image.open(folder / "sweep.gif").n_frames == 60


@pytest.mark.parametrize(
    "options",
    [
        {"method": "linear"},
        {"hair": "keep", "seed": 3, "face": 1},
        {"into": "girl.png", "also": "woman.png@38"},
        {"relative": "girl.png@7", "relative_amount": 0.8, "relative_region": "nose,jaw", "turn": -20},
    ],
    ids=lambda options: "+".join(options),
)
def test_options_reach_the_result(command, folder, monkeypatch, options):
    monkeypatch.chdir(folder)
    words = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
    command(*AGE, "--to", 70, *words, "-o", "out.png")
    plain, asked = (facetide.age("woman.png", 70, from_age=38, sex="f", **given)[0] for given in ({}, options))
    assert np.array_equal(pixels("out.png"), asked.to_array())
    assert not np.array_equal(pixels("out.png"), plain.to_array())


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("age wall.png --to 30 -o out.png", 1, "wall.png: no face"),
        ("age absent.png --to 30 -o out.png", 1, "absent.png: there is no such file"),
        ("age woman.png --to 30 --face 2 -o out.png", 1, "woman.png: there is no face 2"),
        ("age woman.png --to 30 --model girl.png -o out.png", 1, "girl.png: this is not a facetide model"),
        ("age woman.png --to 200 -o out.png", 2, "1 to 90"),
        ("age woman.png --to 30 -o woman.png", 2, "woman.png: this is an input"),
        ("age woman.png --to 30 --also girl.png@7 -o girl.png", 2, "girl.png: this is an input"),
        ("fit woman.png -o head.stl", 2, ".glb"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(command, folder, line, status, cause):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    done = command(*line.split(), cwd=folder, status=status)
    (message,) = done.stderr.splitlines()
    assert cause in message
    assert not done.stdout
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_estimate_prints_a_line_for_each_input_and_goes_on_after_a_bad_one(command, folder):
    done = command("estimate", "woman.png", "wall.png", "girl.png", "--json", cwd=folder, status=1)
    woman, wall, girl = map(json.loads, done.stdout.splitlines())
    assert (list(woman), list(wall)) == (["path", "age", "low", "high"], ["path", "error"])
    assert girl["low"] < girl["age"] < girl["high"]
    assert girl["age"] < 14 < 25 < woman["age"] < 55


@pytest.mark.parametrize(("name", "millimetres"), [("head.glb", 1000), ("head.obj", 1), ("head.ply", 1)])
def test_fit_writes_a_skin_coloured_head_of_life_size(command, folder, name, millimetres):
    command("fit", "woman.png", "--from", 38, "-o", name, cwd=folder)
    head = trimesh.load_mesh(folder / name, process=False)
    assert 140 < head.extents[0] * millimetres < 210
    colours = (head.visual if name.endswith("ply") else head.visual.to_color()).vertex_colors
    red, green, blue = np.median(colours[head.vertices[:, 2] > np.quantile(head.vertices[:, 2], 0.8), :3], 0)
    assert red > green > blue > 80
