"""`facetide batch` with real workers, which are killed and interrupted."""

import csv
import json
import os
import re
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import facetide
from facetide.notes import silently
from facetide.training.stages import Stages
from facetide.workers.spread import Workers

PROGRAMS = Path(sysconfig.get_path("scripts"))
# It runs in every process that a test starts. A file's name says what befalls the worker that is writing it.
MISHAPS = """
import os, signal, sys, time
from pathlib import Path

def hook(event, arguments):
    if event == "os.rename" and (name := Path(arguments[1]).stem) in ("poison", "stuck", "faulty"):
        if name == "faulty":
            raise KeyError("nobody foresaw this")
        if name == "poison":
            os.kill(os.getpid(), signal.SIGKILL)
        if not os.path.exists("stuck.pid"):
            Path("stuck.pid").write_text(str(os.getpid()))
            time.sleep(100)
    if event == "socket.connect":
        assert arguments[1][0] == "127.0.0.1"
        if Path(sys.argv[0]).name == "facetide":
            with open("ports.txt", "a") as ports:
                print(arguments[1][1], file=ports)

sys.addaudithook(hook)
"""


def pixels(path):
    return np.array(Image.open(path))


def results(folder):
    with (folder / "jobs.results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_jobs(folder, *names):
    rows = (f"woman.png,out/{name}.png,38,70,f" for name in names)
    (folder / "jobs.csv").write_text("\n".join(["input,output,from,to,sex", *rows]))


def outputs(folder):
    return " ".join(sorted(file.stem for file in (folder / "out").iterdir()))


def until(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


def stuck_worker(folder):
    file = folder / "stuck.pid"
    return psutil.Process(int(until(lambda: file.exists() and file.read_text())))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(folder, monkeypatch):
    """Starts a program in the folder, with the mishaps."""
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(MISHAPS)
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"))
    with ExitStack() as stack:

        def started(program, *arguments, cwd=folder, to=subprocess.PIPE):
            options = {"cwd": cwd, "stdout": to, "stderr": to, "text": True, "start_new_session": True}
            process = stack.enter_context(subprocess.Popen([PROGRAMS / program, *map(str, arguments)], **options))
            stack.callback(process.kill)
            return process

        yield started


def test_batch_runs_the_sound_rows_and_reports_each_other_one(command, folder):
    (folder / "jobs.csv").write_text(
        "input,output,from,to,sex,into\n"
        "woman.png,out/old.png,38,70,female,\n"
        "woman.png,out/bad.png,38,soon,female,\n"
        "woman.png,girl.png,38,20,female,\n"
        "wall.png,out/wall.png,38,20,female,\n"
        "girl.png,out/old.png,7,20,female,\n"
        "girl.png,out/hosted.png,7,30,female,woman.png\n"
    )
    girl = (folder / "girl.png").read_bytes()
    done = command("batch", folder / "jobs.csv", "--jobs", 2, status=1)
    assert [Path(line).name for line in done.stdout.splitlines()] == ["old.png", "hosted.png"]
    assert sorted(file.name for file in (folder / "out").iterdir()) == ["hosted.png", "old.png"]
    assert re.findall(r"jobs.csv, row (\d)", done.stderr) == ["3", "4", "5", "6"]
    assert "2 done, 0 skipped, 4 failed" in done.stderr
    assert [row["status"] for row in results(folder)] == ["done", *["failed"] * 4, "done"]
    assert (folder / "girl.png").read_bytes() == girl
    alone = facetide.age(folder / "woman.png", 70, from_age=38, sex="female")[0]
    assert np.array_equal(pixels(folder / "out/old.png"), alone.to_array())


def test_batch_refuses_a_misspelt_column_before_any_work(command, folder):
    (folder / "jobs.csv").write_text("input,output,to,form\nwoman.png,out.png,70,38\n")
    assert "Did you mean 'from'" in command("batch", "jobs.csv", cwd=folder, status=1).stderr
    assert not (folder / "out.png").exists()


def test_a_killed_worker_loses_no_row_and_a_fatal_row_fails_alone(start, folder):
    write_jobs(folder, "a", "stuck", "poison", "faulty", "b")
    run = start("facetide", "batch", "jobs.csv", "--jobs", 2)
    stuck_worker(folder).kill()
    printed, errors = run.communicate()
    assert (run.returncode, printed.split()) == (1, ["out/a.png", "out/stuck.png", "out/b.png"])
    assert "row 4: its worker was killed" in errors
    assert "row 5: failed unexpectedly (KeyError: 'nobody foresaw this')" in errors
    assert outputs(folder) == "a b stuck"


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_a_stopped_run_leaves_nothing_behind_and_resumes(stop, start, command, folder):
    write_jobs(folder, "a", "stuck")
    run = start("facetide", "batch", "jobs.csv", "--jobs", 2)
    stuck_worker(folder)
    assert run.stdout.readline() == "out/a.png\n"
    workers = psutil.Process(run.pid).children()
    assert "being run already" in command("batch", "jobs.csv", cwd=folder, status=1).stderr
    os.killpg(run.pid, signal.SIGINT) if stop == "Ctrl-C" else run.kill()
    assert "Traceback" not in run.communicate()[1]
    until(lambda: all(map(has_ended, workers)))
    assert outputs(folder) == "a"
    if stop == "Ctrl-C":
        assert [row["status"] for row in results(folder)] == ["done", "not run"]
    assert "1 done, 1 skipped" in command("batch", "jobs.csv", cwd=folder).stderr


def test_a_script_needs_no_main_guard(folder):
    write_jobs(folder, "a", "b")
    script = "import facetide\nprint([outcome.error for outcome in facetide.batch('jobs.csv', jobs=2)])"
    (folder / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True) == "[None, None]\n"


def test_a_cluster_finishes_the_table_though_a_worker_is_killed(start, folder):
    def dask(*arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        return start("dask", *arguments, *local, cwd=folder / "site", to=subprocess.DEVNULL)

    dask("scheduler", "--port", 0, "--scheduler-file", file := folder / "scheduler.json")
    address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
    workers = [dask("worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", ".") for _ in range(2)]
    write_jobs(folder, "a", "stuck", "b", "c", "poison", "d")
    run = start("facetide", "batch", "jobs.csv", "--scheduler", address)
    killed = stuck_worker(folder).parent()
    (survivor,) = (worker for worker in workers if worker.pid != killed.pid)
    killed.kill()
    errors = run.communicate()[1]
    assert run.returncode == 1
    assert "row 6: its worker was killed" in errors
    assert "5 done, 0 skipped, 1 failed" in errors
    until(lambda: outputs(folder) == "a b c d stuck")
    assert survivor.poll() is None
    assert all("resource_tracker" in str(child.cmdline()) for child in psutil.Process(survivor.pid).children())
    assert set((folder / "ports.txt").read_text().split()) == {address.rpartition(":")[2]}
    alone = facetide.age(folder / "woman.png", 70, from_age=38, sex="female")[0]
    assert np.array_equal(pixels(folder / "out/stuck.png"), alone.to_array())
    stages = Stages(folder / "cache", silently, Workers(scheduler=address))
    assert stages.map("stage", "key", pow, [1, 2, 3], 2) == [1, 4, 9]

    with pytest.MonkeyPatch.context() as patch, pytest.raises(facetide.FacetideError, match=r"Install facetide 99\.0"):
        patch.setattr("facetide.workers.cluster.__version__", "99.0")
        list(facetide.batch(folder / "jobs.csv", scheduler=address))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(facetide.FacetideError, match="does not see"):
        patch.setattr("facetide.workers.cluster.stamp", lambda file: (1, 1))
        list(facetide.batch(folder / "jobs.csv", scheduler=address))


def test_a_scheduler_that_is_not_there_is_named(folder, monkeypatch):
    write_jobs(folder, "a")
    monkeypatch.setattr("facetide.workers.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as refusing, socket.create_server(("127.0.0.1", 0)) as silent:
        refusing.bind(("127.0.0.1", 0))
        for server in (refusing, silent):
            with pytest.raises(facetide.FacetideError, match="no Dask scheduler answers"):
                list(facetide.batch(folder / "jobs.csv", scheduler=f"127.0.0.1:{server.getsockname()[1]}"))
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(facetide.UsageError, match=r"facetide\[cluster\]"):
        facetide.batch(folder / "jobs.csv", scheduler="127.0.0.1:8786")


def test_a_clip_is_the_same_whatever_a_worker_did_before(folder, film, woman, monkeypatch):
    clip = film(folder / "clip.mkv", [np.pad(woman(step), ((0, 64), (0, 64), (0, 0)), "edge") for step in range(15)])
    (folder / "jobs.csv").write_text("input,output,to\nclip.mkv,a.mp4,70\nclip.mkv,b.mp4,70")
    monkeypatch.setenv("MALLOC_PERTURB_", "85")  # glibc then fills the workers' new memory with rubbish
    first, _ = facetide.batch(folder / "jobs.csv", jobs=2)
    facetide.age(clip, 70, output=folder / "alone.mp4")
    assert first.outputs[0].read_bytes() == (folder / "alone.mp4").read_bytes()
