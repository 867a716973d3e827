"""Who may talk to the studio, and what its page may do."""

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or the browser would keep the photos on disk
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, key: str, port: int) -> None:
    """Make the app refuse every request but those of its own page.

    Host and Origin keep out other sites, and the key keeps out other accounts on the machine. The key is no cookie,
    since a browser would send that to every port on loopback.
    """
    hosts = [name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")]

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "The studio answers only its own page.")
        given = request.headers.get("Authorization", "")
        if request.endpoint not in ("index", "static") and not secrets.compare_digest(
            given.encode(), f"Bearer {key}".encode()
        ):
            abort(
                401, "This page lacks the studio's key. Open the full address that the studio printed when it started."
            )

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
