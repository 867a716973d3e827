"""Starting and stopping the studio."""

import logging
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from werkzeug.serving import make_server

import facetide
from facetide.cores import one_blas_thread
from facetide.io.files import AnyPath
from facetide.studio.routes import create_app
from facetide.studio.store import CaseStore

_LOOPBACK = "127.0.0.1"


def _open_in_browser(address: str, folder: Path) -> None:
    """Open the address by way of a private file, since every account can read a browser's command line."""
    page = folder / "studio.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[page.absolute().as_uri()], daemon=True).start()


def serve(cases: Path, port: int, model: AnyPath | None, *, browser: bool) -> None:
    """Run the studio on loopback until it is interrupted."""
    logging.disable(logging.WARNING)  # the page says what was estimated, and requests hold the names of cases
    # A preview's matrices are small, and idle BLAS threads spin on the cores that the browser needs.
    with one_blas_thread(), ExitStack() as stack:
        store, key = (
            stack.enter_context(closing(CaseStore(cases, facetide.load_model(model)))),
            secrets.token_urlsafe(24),
        )
        try:
            listener = stack.enter_context(socket.create_server((_LOOPBACK, port)))
        except OSError as error:
            raise facetide.FacetideError(f"port {port} is taken or not allowed. Leave out --port.") from error
        port = listener.getsockname()[1]
        server = make_server(_LOOPBACK, port, create_app(store, key, port), threaded=True, fd=listener.fileno())
        address = f"http://{_LOOPBACK}:{port}/#key={key}"
        print(address, flush=True)
        print(f"The studio is at this address. Cases are saved in {cases}. Ctrl+C stops it.", file=sys.stderr)
        if browser:  # beside the cases, since a sandboxed browser cannot see the system's temporary folder
            _open_in_browser(address, Path(stack.enter_context(TemporaryDirectory(prefix="starting-", dir=cases))))
        server.serve_forever()
