"""The requests that the studio's page makes, timed against a real server."""

import json
import subprocess
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from timing.measures import PROGRAM, seconds, warm

_SOURCES = {"photo": "photo.jpg", "clip": "clip.mp4", "scan": "scan.ply"}
_EXPORTS = {"photo": "picture.png", "clip": "clip.mp4", "scan": "scan.glb"}


def studio_times(medium: str, folder: Path, repeats: int) -> dict[str, float]:
    """The seconds of each step. The first is in a server that has just started."""
    command = [PROGRAM, "studio", "--no-browser", "--cases", folder / "cases"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as studio:
        try:
            origin, key = studio.stdout.readline().strip().split("/#key=")
            return dict(_steps(_Page(origin, key), medium, folder, repeats))
        finally:
            studio.terminate()


class _Page:
    def __init__(self, origin: str, key: str) -> None:
        self._origin, self._headers = origin, {"Authorization": f"Bearer {key}"}
        self._case, self.settings = "", {}

    def _ask(self, path: str, body: bytes | None, kind: str = "application/json") -> bytes:
        request = Request(f"{self._origin}/api/{path}", body, self._headers | {"Content-Type": kind})
        return build_opener(ProxyHandler({})).open(request).read()

    def _upload(self, path: str, file: Path) -> dict:
        boundary, body = encode_multipart({"file": FileStorage(BytesIO(file.read_bytes()), file.name)})
        return json.loads(self._ask(path, body, f"multipart/form-data; boundary={boundary}"))

    def open(self, file: Path) -> None:
        self._case = "cases/" + quote(self._upload("cases", file)["id"])
        saved = json.loads(self._ask(self._case, None))["settings"]
        self.settings = saved | {"from_age": 30, "sex": "female", "to": 70}
        self.post("pictures/preview")

    def add_host(self, file: Path) -> None:
        name = self._upload(f"{self._case}/files?faces", file)["file"]
        self.settings |= {"hosts": [{"file": name, "age": None}], "host": name}

    def post(self, path: str) -> None:
        self._ask(f"{self._case}/{path}", json.dumps(self.settings).encode())


def _steps(page: _Page, medium: str, folder: Path, repeats: int) -> Iterator[tuple[str, float]]:
    ages = count(40, 0.25)

    def slider(picture: str) -> float:
        return warm(lambda: page.post(f"pictures/{picture}age={next(ages)}"), repeats)

    yield "open", seconds(lambda: page.open(folder / _SOURCES[medium]))
    yield "slider", slider("preview?")
    yield "export", seconds(lambda: page.post(f"exports/{_EXPORTS[medium]}"))
    if medium == "photo":
        yield "slider, 3D head", slider("turned?degrees=30&")
        page.settings |= {"own_photo": False, "portrait": True}
        yield "slider, portrait", slider("preview?")
        page.settings |= {"portrait": False}
        page.add_host(folder / "other.jpg")
        yield "slider, in a host", slider("preview?")
