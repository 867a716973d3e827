"""The requests that the page makes."""

import mimetypes
from contextlib import AbstractContextManager, ExitStack
from io import BytesIO
from typing import Any

import msgspec
from flask import Blueprint, Flask, Response, abort, current_app, request
from werkzeug.exceptions import HTTPException

import facetide
from facetide.cases.case import Case
from facetide.io.documents.case import MOST_INPUT_MEGABYTES, MOST_SETTINGS_MEGABYTES, CaseSettings, safe_name
from facetide.studio.controls import controls
from facetide.studio.guards import guard
from facetide.studio.store import CaseStore
from facetide.studio.survey import encoded, survey

_EXPORTS = {
    "poster.pdf": "poster",
    "poster.png": "poster",
    "poster.jpg": "poster",
    "layers.psd": "layers",
    "report.pdf": "report",
    **dict.fromkeys(["picture.png", "ages.png", "clip.mp4", "scan.glb"], "output"),
}
"""The argument of `render` that writes each."""
_REFUSALS = {
    413: f"This file is larger than the limit of {MOST_INPUT_MEGABYTES} MB. Export it smaller.",
    500: "Something went wrong in the studio. Your case is as it was last saved.",
}
api = Blueprint("api", __name__, url_prefix="/api")


def _store() -> CaseStore:
    return current_app.extensions["store"]


def _upload() -> tuple[str, bytes]:
    request.max_content_length = MOST_INPUT_MEGABYTES * 10**6
    return safe_name(request.args["name"]), request.get_data()


def _case(name: str) -> AbstractContextManager[Case]:
    """The case, with the settings that the request holds."""
    try:
        return _store().case(name, msgspec.json.decode(request.get_data(), type=CaseSettings))
    except msgspec.DecodeError as error:
        abort(400, f"This cannot be kept in a case ({error}).")


def _sentence(message: str) -> str:
    """The message with a capital, unless it starts with a file's name."""
    return message if ": " in message else message[:1].upper() + message[1:]


@api.get("/controls")
def list_controls() -> list[dict[str, Any]]:
    return controls(_store().model)


@api.get("/cases")
def cases() -> dict[str, Any]:
    return {"folder": str(_store().folder), "cases": _store().cases()}


@api.post("/cases")
def start() -> dict[str, str]:
    return {"id": _store().start(*_upload())}


@api.post("/demo")
def start_demo() -> dict[str, str]:
    return {"id": _store().start_demo()}


@api.get("/cases/<name>")
def saved_settings(name: str) -> Response:
    with _store().case(name) as case:
        return Response(msgspec.json.encode(case.settings), mimetype="application/json")


@api.put("/cases/<name>")
def save(name: str) -> dict[str, str]:
    with _case(name) as case:
        case.save(_store().path(name))
    return {}


@api.post("/cases/<name>/photos")
def add_photo(name: str) -> dict[str, str]:
    given, data = _upload()
    with _store().case(name) as case:
        file = case.add(given, BytesIO(data))
        case.find_face(case.folder / file)  # a photo with no face is refused now
    return {"file": file}


@api.post("/cases/<name>/survey")
def facts(name: str) -> dict[str, Any]:
    with _case(name) as case:
        return survey(case)


@api.post("/cases/<name>/trajectories")
def trajectories(name: str) -> dict[str, Any]:
    with _case(name) as case:
        return {method: way.tolist() for method, way in case.sitting.trajectories(request.args["ages"]).items()}


@api.post("/cases/<name>/pictures/<any(photo, head, original, preview, turned, extra):kind>")
def picture(name: str, kind: str) -> Response:
    age = request.args.get("age", type=float)
    with _case(name) as case:
        match kind:
            case "photo":
                pixels = case.view.photo.pixels
            case "head":
                pixels = case.sitting.small.observations[0].photo.pixels
            case "original":
                pixels = case.sitting.original
            case "preview":
                pixels = case.preview(age)
            case "turned":
                pixels = case.sitting.turned(age, request.args.get("degrees", 0.0, float))
            case _:
                pixels = case.thumbnail(request.args["file"])
    return Response(encoded(pixels), mimetype="image/jpeg")


@api.post("/cases/<name>/exports/<file>")
def export(name: str, file: str) -> Response:
    if file not in (*_EXPORTS, "case.facetide"):
        abort(404)
    with _case(name) as case, ExitStack() as afterwards:
        path: Any = case.folder / file
        afterwards.callback(path.unlink, missing_ok=True)
        if file in _EXPORTS:
            facetide.render(case, to=request.args.get("ages"), **{_EXPORTS[file]: path})
        else:
            case.save(path)
        return Response(path.read_bytes(), mimetype=mimetypes.guess_type(file)[0] or "application/zip")


@api.get("/progress")
def progress() -> dict[str, Any]:
    return {"progress": _store().progress}


@api.post("/cancel")
def cancel() -> dict[str, str]:
    _store().cancelled.set()
    return {}


def create_app(store: CaseStore, key: str, port: int) -> Flask:
    """The studio's web app, which answers only requests that bear the key."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then do not load
    app = Flask("facetide", static_folder="studio/page")  # the name is that of its log
    app.config["MAX_CONTENT_LENGTH"], app.extensions["store"] = MOST_SETTINGS_MEGABYTES * 10**6, store
    guard(app, key, port)
    app.register_blueprint(api)
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.register_error_handler(facetide.FacetideError, lambda error: ({"error": _sentence(error.plain)}, 422))
    app.register_error_handler(HTTPException, lambda no: ({"error": _REFUSALS.get(no.code, no.description)}, no.code))
    return app
