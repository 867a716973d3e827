"""Worker processes, in the hosts from which users start them."""

import os
import subprocess
import sys

import psutil
import pytest

from facetide.workers.calls import Failure
from facetide.workers.spread import Workers

SCRIPT = """
import multiprocessing, sys
from facetide.workers.spread import Workers
multiprocessing.current_process().daemon = {daemon}
print(sorted(Workers(2).map(abs, enumerate([-1, -2]))), multiprocessing.current_process().daemon, sys.stdin.read())
"""


@pytest.mark.parametrize("daemon", [False, True])
def test_a_host_needs_no_main_guard_keeps_its_stdin_and_may_be_a_daemon(daemon, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(daemon=daemon))
    done = subprocess.run([sys.executable, tmp_path / "script.py"], input="typed", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"[(0, 1), (1, 2)] {daemon} typed\n", "")


@pytest.mark.parametrize("fatal", ["__import__('signal').raise_signal(15)", "__import__('sys').exit()"])
def test_a_worker_that_is_told_to_end_costs_one_item(fatal):
    results = dict(Workers(2).map(eval, enumerate(["1", fatal, "3"])))
    assert (results[0], type(results[1]), results[2]) == (1, Failure, 3)


def test_closing_ends_a_busy_worker(tmp_path):
    file = tmp_path / "pid"
    stuck = f"import os, time, pathlib; pathlib.Path({str(file)!r}).write_text(str(os.getpid())); time.sleep(999)"
    waiting = f"import os, time\nwhile not os.path.exists({str(file)!r}): time.sleep(0.05)\ntime.sleep(0.1)"
    results = Workers(2).map(exec, [("stuck", stuck), ("waiting", waiting)])
    assert next(results) == ("waiting", None)
    results.close()
    assert int(file.read_text()) != os.getpid() and not psutil.pid_exists(int(file.read_text()))


def test_a_script_beside_the_photos_is_not_taken_for_a_module(command, folder):
    (folder / "random.py").write_text("open('ran', 'w')")
    (folder / "jobs.csv").write_text("input,output,to\ngirl.png,a.png,20\ngirl.png,b.png,20")
    command("batch", "jobs.csv", "--jobs", 2, cwd=folder)
    assert not (folder / "ran").exists()
