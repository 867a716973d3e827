"""What `batch` skips, refuses and writes down."""

import csv
import datetime
import logging
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from types import SimpleNamespace

import pytest

import facetide
from facetide.io.meshes.writing import write_mesh
from facetide.workers.spread import Workers

HEADER = "input,output,from,to,sex"
WOMAN, GIRL = "woman.png,a.png,38,70,f", "girl.png,b{age}.png,7,20 30,f"


@pytest.fixture
def run(folder):
    """Says of each row whether it was done or skipped, or else its error."""

    def ran(*rows, header=HEADER, **options):
        (folder / "jobs.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        outcomes = facetide.batch(folder / "jobs.csv", **{"jobs": 1} | options)
        return [outcome.error or ("skipped" if outcome.skipped else "done") for outcome in outcomes]

    return ran


def test_only_the_rows_that_changed_run_again(run, folder, model, monkeypatch):
    assert run(WOMAN, GIRL) == ["done", "done"]
    assert run("woman.png,c.png,38,50,f", GIRL, WOMAN) == ["done", "skipped", "skipped"]
    assert run(WOMAN.replace("70", "71"), GIRL) == ["done", "skipped"]
    assert run(WOMAN) == ["done"]
    (folder / "b30.png").unlink()
    assert run(WOMAN, GIRL) == ["skipped", "done"]
    (folder / "a.png").touch()
    assert run(WOMAN) == ["done"]
    before = (folder / "woman.png").stat()
    (folder / "woman.png").write_bytes((folder / "woman.png").read_bytes())
    os.utime(folder / "woman.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(WOMAN, GIRL) == ["done", "skipped"]
    monkeypatch.chdir(folder)
    assert [outcome.skipped for outcome in facetide.batch("jobs.csv")] == [True, True]
    assert run(WOMAN, force=True) == ["done"]
    monkeypatch.setattr("facetide.batches.run.__version__", "99.0")
    assert run(WOMAN) == ["done"]
    assert run(WOMAN, model=replace(model, portrait=255 - model.portrait)) == ["done"]


def test_a_retouched_output_is_kept_unless_forced(run, folder, tmp_path_factory):
    run(WOMAN, GIRL)
    for name in ("a.png", "b30.png"):
        (folder / name).write_bytes(b"retouched")
    assert run(WOMAN, GIRL) == ["skipped", "skipped"]
    assert "it is kept" in (folder / "jobs.results.csv").read_text("utf-8")
    (folder / "b20.png").unlink()
    assert all("add --force" in error for error in run(WOMAN.replace("70", "71"), GIRL))
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("moved") / "copy")
    assert all("add --force" in outcome.error for outcome in facetide.batch(moved / "jobs.csv"))
    assert {(place / name).read_bytes() for place in (folder, moved) for name in ("a.png", "b30.png")} == {b"retouched"}
    assert run(WOMAN, force=True) + run(WOMAN.replace("70", "71")) == ["done", "done"]


def test_a_ledger_of_version_1_protects_its_outputs_too(run, folder):
    run(WOMAN, GIRL)
    with closing(sqlite3.connect(folder / ".jobs.csv.facetide")) as ledger:
        ledger.executescript("DROP TABLE files; PRAGMA user_version = 1")
    (folder / "a.png").write_bytes(b"retouched")
    kept, redone = run(WOMAN.replace("70", "71"), GIRL.replace(",7,", ",8,"))
    assert ("add --force" in kept, redone, (folder / "a.png").read_bytes()) == (True, "done", b"retouched")


def test_a_row_can_transform(run, folder):
    rows = "woman.png;a.png;38;f;0,5;happy=0,5;sad=0,2", "woman.png;b.png;38;f;;;"
    done, refused = run(*rows, header="input;output;from;sex;masculine;emotion;emotion")
    options = {"masculine": 0.5, "emotion": {"happy": 0.5, "sad": 0.2}, "output": folder / "c.png"}
    facetide.transform(folder / "woman.png", from_age=38, sex="f", **options)
    assert done == "done" and (folder / "a.png").read_bytes() == (folder / "c.png").read_bytes()
    assert "no change was asked for" in refused


def test_the_photos_of_a_difference_are_not_written_over(run, folder):
    (folder / "group").mkdir()
    shutil.copy(folder / "girl.png", folder / "group")
    (error,) = run("woman.png,group/girl.png,group,woman.png", header="input,output,away-from,toward")
    assert "the table reads" in error


def test_the_age_today_is_made_again_tomorrow(run, monkeypatch):
    job = {"header": "input,output,from,sex,born"}
    assert run("girl.png,a.png,7,f,2001-02-03", **job) + run("girl.png,a.png,7,f,2001-02-03", **job) == [
        "done",
        "skipped",
    ]
    tomorrow = SimpleNamespace(today=lambda: datetime.date.today() + datetime.timedelta(1))
    monkeypatch.setattr("facetide.batches.age_table.datetime", SimpleNamespace(date=tomorrow))
    assert run("girl.png,a.png,7,f,2001-02-03", **job) == ["done"]


def test_a_scans_texture_counts_as_read_and_as_written(run, folder, model):
    template = model.morphable.template
    write_mesh(folder / "head.obj", model.morphable.geometry.mean, template.triangles, template.uv, model.portrait, "")
    scan = "head.obj,old.obj,30,60,f"
    done, read, written = run(scan, "girl.png,head_texture.png,7,9,f", "girl.png,old_texture.png,7,9,f")
    assert (done, "the table reads" in read, "row 2 writes" in written) == ("done", True, True)
    assert run(scan) == ["skipped"]
    shutil.copy(folder / "wall.png", folder / "head_texture.png")
    assert run(scan) != ["skipped"]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("absent.png,b{age}.png,7,20 30,f", "girl.png,new/../b30.png,7,9,f", "row 2 writes"),
        ("absent.png,Zo\u00eb.png,7,9,f", "girl.png,Zoe\u0308.png,7,9,f", "row 2 writes"),
        ("clip.mp4,f{frame}.png,7,9,f", "girl.png,f000012.png,7,9,f", "row 2 writes"),
        ("f000012.png,a.png,7,soon,f", "clip.mp4,f{frame}.png,7,9,f", "the table reads"),
        ("absent.png,a.png,7,9,f", "girl.png,jobs.csv,7,9,f", "the table reads"),
    ],
)
def test_a_file_belongs_to_the_first_row_that_names_it(first, second, cause, run):
    assert cause in run(first, second)[1]


def test_the_results_table_suits_the_spreadsheet_that_saved_the_jobs(run, folder):
    shutil.copy(folder / "girl.png", folder / "Zoë.png")
    run("Zoë.png;a.png;;20,5;", "=1+1;b.png;7;9;f", "007;c.png;7;9;f", header=HEADER.replace(",", ";"))
    text = (folder / "jobs.results.csv").read_text("utf-8")
    assert text.startswith("\ufeffrow;input;outputs;status;error;")
    made, formula, number = csv.DictReader(text[1:].splitlines(), delimiter=";")
    estimate = facetide.estimate(folder / "girl.png").age
    assert list(made.values())[:7] == [
        "2",
        "Zoë.png",
        "a.png",
        "done",
        "",
        f"{estimate:.1f}".replace(".", ","),
        "female",
    ]
    assert (formula["input"], formula["status"], number["input"]) == ("'=1+1", "failed", "'007")
    assert "no such file" in formula["error"]


def test_the_results_table_replaces_only_its_own_untouched_self(run, folder):
    (folder / "jobs.results.csv").write_text("mine")
    for name in "ab":
        run(f"{name}.png,out.png,7,9,f")
    assert (folder / "jobs.results.csv").read_text() == "mine"
    assert "b.png" in (folder / "jobs.results-2.csv").read_text()
    (folder / "jobs.results-2.csv").write_text("annotated")
    run("c.png,out.png,7,9,f")
    assert (folder / "jobs.results-2.csv").read_text() == "annotated"
    assert "c.png" in (folder / "jobs.results-3.csv").read_text()


def test_rows_run_though_nothing_can_be_kept_beside_the_table(run, folder, monkeypatch, caplog):
    (folder / "out").mkdir()
    (folder / ".jobs.csv.facetide").write_text("not a database, but long enough to be read as one" * 99)
    monkeypatch.setattr("os.access", lambda path, mode: path != folder)  # permissions do not bind root
    assert run("woman.png,out/a.png,38,70,f") == ["done"]
    assert "progress cannot be kept" in caplog.text
    assert "results table was not written" in caplog.text


def test_a_tiny_table_starts_no_worker(run, monkeypatch):
    monkeypatch.setattr("facetide.workers.spread.Pool", None)
    assert run(WOMAN, "wall.png,b.png,7,9,f", jobs=None)[0] == "done"


def test_only_a_few_items_are_taken_ahead():
    taken = count()
    answers = Workers(2).map(abs, ((n, -n) for n in taken))
    assert all(key == answer for key, answer in islice(answers, 50))
    answers.close()
    assert next(taken) <= 54


@pytest.mark.parametrize("jobs", [0, -1, 1.5, "all"])
def test_jobs_is_a_count(jobs, run):
    with pytest.raises(facetide.UsageError, match="whole number"):
        run(WOMAN, jobs=jobs)


def test_what_was_assumed_is_reported_when_logging_is_off(folder, caplog):
    (folder / "jobs.csv").write_text("input,output,to\ngirl.png,a.png,20")
    logging.disable(logging.WARNING)
    try:
        (outcome,) = facetide.batch(folder / "jobs.csv", jobs=1)
    finally:
        logging.disable(logging.NOTSET)
    assert outcome.assumed_ages == [round(facetide.estimate(folder / "girl.png").age, 1)]
    assert outcome.assumed_sexes == ["female"] and "estimated age" in outcome.notes[0]
    assert not caplog.records


def test_dates_in_a_table_are_read_as_typed_and_never_guessed(run, folder):
    dates = "woman.png,a.png,28.03.1960,28 Mar 2000,2030-03-28,f"
    ambiguous = [
        dates.replace("a.png", f"{n}.png").replace(date, "03/04/1999") for n, date in enumerate(dates.split(",")[2:5])
    ]
    done, *refusals = run(dates, *ambiguous, header="input,output,born,taken,on,sex")
    facetide.age(folder / "woman.png", 70, from_age=40, sex="f", output=folder / "b.png")
    assert done == "done" and (folder / "a.png").read_bytes() == (folder / "b.png").read_bytes()
    for line, refusal in enumerate(refusals, 3):
        assert f"row {line}" in refusal and "1999-03-04" in refusal and "1999-04-03" in refusal
