"""The requests that the page makes."""

import json
import mimetypes
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from functools import wraps
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Flask, Response, abort, current_app, request
from werkzeug.exceptions import HTTPException

from facetide.cases.case import Case
from facetide.errors import FacetideError
from facetide.io.documents.case import (
    MOST_INPUT_MEGABYTES,
    MOST_SETTINGS_MEGABYTES,
    AddedPhoto,
    CaseSettings,
    safe_name,
)
from facetide.notes import Note, noting
from facetide.studio.controls import controls
from facetide.studio.exports import EXPORTS, ISSUED, exported
from facetide.studio.folder import UnavailableError
from facetide.studio.guards import guard
from facetide.studio.merging import ConflictError
from facetide.studio.pictures import LONGEST_SIDE, aligned_photo, encoded, thumbnail
from facetide.studio.store import CancelledError, CaseStore, Upload
from facetide.studio.summary import features, summary_of
from facetide.studio.wording import note_for_the_page

Body = TypeVar("Body")
_REFUSALS = {
    413: f"This is larger than the limit of {MOST_INPUT_MEGABYTES} MB. Export it smaller.",
    500: "Something went wrong in the studio. Your case is as it was last saved.",
}
_FAILURES: dict[type[Exception], tuple[int, str]] = {
    FacetideError: (422, ""),
    UnavailableError: (503, ""),
    ConflictError: (409, "Another window changed this meanwhile, and its change was kept."),
    CancelledError: (410, "Cancelled. The case is as it was."),
    msgspec.DecodeError: (400, "A case cannot hold this: it is too long, too large or too many."),
}
"""The status of each kind of error, and its words if it has none of its own."""
api = Blueprint("api", __name__, url_prefix="/api")


@dataclass(frozen=True)
class _Change:
    base: CaseSettings
    """The revision that the window last saw."""
    wanted: CaseSettings


def _store() -> CaseStore:
    return current_app.extensions["store"]


def _in_turn(route: Callable[..., Any]) -> Callable[..., Any]:
    """Make a route wait for the work in hand."""

    @wraps(route)
    def waiting(**arguments: Any) -> Any:
        with _store().working(request.headers.get("Window")):
            return route(**arguments)

    return waiting


def _uploads() -> list[Upload]:
    request.max_content_length = MOST_INPUT_MEGABYTES * 10**6
    return [(file.filename or "", file.stream) for file in request.files.getlist("file")] or abort(400)


def _body(kind: type[Body]) -> Body:
    return msgspec.json.decode(request.get_data(), type=kind)


def _case(name: str) -> AbstractContextManager[Case]:
    """The case, with the settings that the request holds."""
    return _store().case(name, _body(CaseSettings))


def _file(data: bytes, name: str, case: Case, notes: list[Note]) -> Response:
    """A file, with its name and the notes that drawing it gave."""
    about = {"name": name, "notes": [note_for_the_page(note, case.folder) for note in notes]}
    return Response(
        data, mimetype=mimetypes.guess_type(name)[0] or "application/zip", headers={"About": json.dumps(about)}
    )


@api.get("/controls")
def list_controls() -> list[dict[str, Any]]:
    return controls(_store().model)


@api.get("/cases")
def cases() -> dict[str, Any]:
    return _store().cases.listing()


@api.post("/cases")
@_in_turn
def start() -> dict[str, str]:
    return {"id": _store().start(_uploads())}


@api.post("/demo")
@_in_turn
def start_demo() -> dict[str, str]:
    return {"id": _store().start_demo()}


@api.get("/cases/<name>")
@_in_turn
def saved(name: str) -> dict[str, Any]:
    with _store().case(name) as case:
        return {"settings": asdict(case.settings), "facts": summary_of(case, case.settings)}


@api.patch("/cases/<name>")
@_in_turn
def change(name: str) -> dict[str, Any]:
    asked = _body(_Change)
    return _store().change(name, asked.base, asked.wanted)


@api.delete("/cases/<name>")
@_in_turn
def delete(name: str) -> dict[str, str]:
    return {"id": _store().cases.delete(name)}


@api.post("/deleted/<name>")
@_in_turn
def restore(name: str) -> dict[str, str]:
    return {"id": _store().cases.restore(name)}


@api.delete("/deleted/<name>")
@_in_turn
def erase(name: str) -> dict[str, str]:
    _store().erase(name)
    return {}


@api.get("/cases/<name>/cover")
@_in_turn
def cover(name: str) -> Response:
    return Response(_store().cover(name) or abort(404), mimetype="image/jpeg")


@api.post("/cases/<name>/files")
@_in_turn
def add_file(name: str) -> dict[str, Any]:
    """Keep a file for a change to name. A photo that must show `faces` is refused if it has none."""
    given, data = _uploads()[0]
    with _store().case(name) as case:
        file = case.add(safe_name(given), data)
        return {"file": file, "faces": len(case.faces_in(case.folder / file)) if "faces" in request.args else 0}


@api.post("/cases/<name>/trajectories")
@_in_turn
def trajectories(name: str) -> dict[str, Any]:
    with _case(name) as case:
        return {method: way.tolist() for method, way in case.sitting.trajectories(request.args["ages"]).items()}


@api.post("/cases/<name>/features")
@_in_turn
def list_features(name: str) -> dict[str, Any]:
    with _case(name) as case:
        return features(case, request.args.get("age", type=float))


@api.post("/cases/<name>/pictures/<any(photo, head, original, aligned, preview, turned, face, extra):kind>")
@_in_turn
def picture(name: str, kind: str) -> Response:
    age, number = request.args.get("age", type=float), request.args.get("face", 1, int)
    with _case(name) as case, noting() as notes:
        match kind:
            case "photo":
                pixels = case.view.photo.pixels
            case "head":
                pixels = case.sitting.small.observations[0].photo.pixels
            case "original":
                pixels = case.sitting.original
            case "aligned":
                pixels = aligned_photo(case, age or case.age)
            case "preview":
                pixels = case.preview(age)
            case "turned":
                pixels = case.sitting.turned(age, request.args.get("degrees", 0.0, float))
            case "face" if 1 <= number <= len(case.cast):
                pixels = case.cast[number - 1].picture
            case "face":
                pixels = thumbnail(case.view.photo, case.view.faces.get(number) or abort(404))
            case _:
                file = request.args["file"] if request.args["file"] in case.settings.inputs else abort(404)
                face = case.face_of(AddedPhoto(file, face=number))
                pixels = thumbnail(face.photo, face.landmarks)
        return _file(
            encoded(pixels, longest=request.args.get("longest", LONGEST_SIDE, int)), "picture.jpg", case, notes
        )


@api.post("/cases/<name>/exports/<file>")
@_in_turn
def export(name: str, file: str) -> Response:
    if file not in EXPORTS:
        abort(404)
    with _case(name) as case, noting() as notes:
        title, data = exported(case, name, file, request.args.get("ages"))
    if file in ISSUED:
        with suppress(FacetideError):  # a full disk must not cost the export too
            _store().update(name, issued=date.today().isoformat())
    return _file(data, title, case, notes)


@api.get("/progress")
def progress() -> dict[str, Any]:
    if _store().window in (None, request.headers.get("Window")):
        return {"progress": _store().progress}
    return {"words": "Waiting for another window"}


@api.post("/cancel")
def cancel() -> dict[str, str]:
    if _store().window == request.headers.get("Window"):
        _store().cancelled.set()
    return {}


def _failure(error: Exception) -> tuple[dict[str, str], int]:
    status, words = next(_FAILURES[kind] for kind in type(error).__mro__ if kind in _FAILURES)
    return {"error": error.plain if isinstance(error, FacetideError) else words}, status


def create_app(store: CaseStore, key: str, port: int) -> Flask:
    """The studio's web app, which answers only requests that bear the key."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then do not load
    app = Flask("facetide", static_folder="studio/page")  # the name is that of its log
    app.config["MAX_CONTENT_LENGTH"] = 2 * MOST_SETTINGS_MEGABYTES * 10**6  # a change holds them twice
    app.extensions["store"] = store
    guard(app, key, port)
    app.register_blueprint(api)
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    for kind in _FAILURES:
        app.register_error_handler(kind, _failure)
    app.register_error_handler(HTTPException, lambda no: ({"error": _REFUSALS.get(no.code, no.description)}, no.code))
    return app
