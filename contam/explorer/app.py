"""The explorer's addresses: each view at /NAME and /api/NAME, the export, and the one that saves a review."""

from collections.abc import Callable
from functools import partial

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from contam.errors import ContamError
from contam.explorer import asking, index_views, run_views
from contam.explorer.export import export
from contam.explorer.given import Given, NotGivenError
from contam.explorer.guards import guard
from contam.explorer.overview import overview
from contam.explorer.pages import SCRIPT_HASH, View, respond
from contam.explorer.reviewing import review

_VIEWS: dict[str, Callable[[], View]] = {
    "overview": overview,
    "search": index_views.search,
    "patterns": index_views.patterns,
    "trace": index_views.trace,
    "document": index_views.document,
    "matches": run_views.matches,
    "sample": run_views.sample,
    "items": run_views.items,
    "labels": run_views.labels,
}
_WITH_A_FORM = ("search", "patterns", "trace")  # what was typed stays in view beside an error


def make_app(given: Given, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_FORM_MEMORY_SIZE"] = None  # the server limits a request's size
    app.extensions["contam"] = given
    guard(app, token, SCRIPT_HASH)
    for name, view in _VIEWS.items():
        methods = ["GET", "POST"] if name == "trace" else ["GET"]
        app.add_url_rule(f"/{name}", name, partial(_shown, view), methods=methods)
        app.add_url_rule(f"{asking.API}/{name}", name, methods=methods)
    app.add_url_rule("/", "overview")
    app.add_url_rule("/export", "export", export)
    app.add_url_rule(f"{asking.API}/review", "review", review, methods=["POST"])
    for kind in ContamError, OSError, HTTPException:
        app.register_error_handler(kind, _failed)
    return app


def _shown(view: Callable[[], View]) -> Response:
    return respond(view())


def _failed(error: Exception) -> Response:
    match error:
        case HTTPException():
            status, message = error.code or 500, error.description
        case NotGivenError():
            status, message = 404, str(error)
        case _:
            status, message = 400 if isinstance(error, ContamError) else 500, str(error)
    if asking.wants_json():
        return respond(View("", {"error": message}), status)
    if status == 403:  # a page would hold the names of what is served
        return Response(message, status, mimetype="text/plain")
    has_form = status == 400 and request.endpoint in _WITH_A_FORM
    template = f"{request.endpoint}.html" if has_form else "layout.html"
    return respond(View(template, None, lambda: {"error": message}), status)
