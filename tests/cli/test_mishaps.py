"""When the system fails under a command, it says so in one line and leaves older files as they were."""

import os
import signal
import subprocess
import sys
import time

import pytest

resource = pytest.importorskip("resource")
AGE = "age", "girl.png", "--from", "7", "--sex", "female"


def start(*arguments, before="", **options):
    script = f"from facetide.cli import main\n{before}\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", script, *arguments], **(streams | options))


def last_words(process, status):
    (line,) = process.communicate()[1].decode().splitlines()
    assert process.returncode == status
    return line


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("age a.png --to 8 --to 12 -o b.png", "--to was given 2 times. Join the ages by commas"),
        ("fit a.png -o b.glb --output=c.glb", "--output was given 2 times"),
        ("age a.png --too 8", "No such option '--too'"),
        ("age a.png --to 8 --relative-amount 0.3 -o b.png", "no relative"),
    ],
)
def test_wrong_usage(line, cause, tmp_path):
    assert cause in last_words(start(*line.split(), cwd=tmp_path), 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_keeps_the_older_file(number, folder):
    (folder / "life.mp4").write_text("older")
    before = set(folder.iterdir())
    heeded = f"import signal; signal.signal({int(number)}, signal.SIG_DFL)"  # the tests may run under nohup
    process = start(*AGE, "--to", ",".join(["30", "70"] * 200), "-o", "life.mp4", cwd=folder, before=heeded)
    while set(folder.iterdir()) == before and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(number)
    assert "stopped" in last_words(process, 130)
    assert (set(folder.iterdir()), (folder / "life.mp4").read_text()) == (before, "older")


def test_a_closed_pipe(folder):
    reading, writing = os.pipe()
    os.close(reading)
    assert "stdout was closed" in last_words(start("estimate", "girl.png", cwd=folder, stdout=writing), 1)
    os.close(writing)


def test_a_full_temporary_folder(folder):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))"
    known = "--skin-colour", "fair", "--eye-colour", "hazel", "--hair-colour", "light-brown"
    process = start(*AGE, *known, "--to", "30", "--poster", "poster.pdf", cwd=folder, before=full)
    assert "temporary folder" in last_words(process, 1)
    assert not (folder / "poster.pdf").exists()


@pytest.mark.parametrize("greed", ["numpy.empty(2**60, 'u1')", "cv2.resize(numpy.zeros((1, 1)), (2**25, 2**25))"])
def test_a_lack_of_memory(greed, tmp_path):
    greedy = f"import cv2, numpy, facetide; facetide.demo = lambda *_, **__: {greed}"
    assert "not enough memory" in last_words(start("demo", cwd=tmp_path, before=greedy), 1)


def test_a_name_is_printed_whatever_the_encoding_of_stdout(folder):
    (folder / "girl.png").rename(folder / "你好.png")
    process = start("estimate", "你好.png", "a\nb.png", cwd=folder, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    out, err = process.communicate()
    assert out.startswith(os.fsencode("你好.png: "))
    assert err.splitlines() == [rb"a\nb.png: there is no such file. Check its name and folder."]
