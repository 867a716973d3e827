import os
import subprocess
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from facetide.studio.store import CaseStore


@pytest.fixture
def store(tmp_path, model):
    store = CaseStore(tmp_path / "cases", model)
    yield store
    store.close()


@pytest.fixture
def start_studio(tmp_path):
    """Starts the installed `facetide studio`, with folders of its own for cases and temporary files."""
    processes, cases, temporary = [], tmp_path / "cases", tmp_path / "temporary"
    temporary.mkdir()

    def start():
        command = [Path(sysconfig.get_path("scripts"), "facetide"), "studio", "--no-browser", "--cases", cases]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(temporary)}
        )
        processes.append(process)
        address = process.stdout.readline().strip()
        origin, key = address.split("/#key=")
        return SimpleNamespace(
            process=process, address=address, origin=origin, key=key, cases=cases, temporary=temporary
        )

    yield start
    for process in processes:
        process.terminate()
        process.communicate()
