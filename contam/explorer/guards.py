"""Keep other users of the machine, and other sites in the browser, away from the corpus and the reviews."""

import re
import secrets

from flask import Flask, Response, abort, request

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)  # any port, for SSH tunnels


def guard(app: Flask, token: str, script_hash: str) -> None:
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):  # as when another site points its own name at this machine
            abort(403, "The explorer answers only at 127.0.0.1 or localhost.")
        # In the URL, because a browser would send a cookie to every other port of this machine too.
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "This address lacks the explorer's token. Open the one that contam serve printed last.")
        if request.method not in ("GET", "HEAD"):
            is_own_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
            if not is_own_origin or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
                abort(403, "The explorer takes nothing from another site.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response
