"""The workbench as a WSGI application, and its server."""

import logging
import mimetypes
import os
import secrets
import socket
from urllib.parse import urlsplit

import waitress
from flask import Flask, Response, abort, current_app, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, InternalServerError

from webmine.errors import InputError, WebmineError, in_app
from webmine.registry import parts
from webmine.store.database import Store
from webmine.toolkit import screens
from webmine.toolkit.templating import OPTIONS, PLOTLY, add_filters, asset, asset_files
from webmine.web.guards import Guard, add_headers
from webmine.web.refused_forms import RefusedForms

MAX_REQUEST_BYTES = 500_000
_THREADS = 8  # a long clustering holds one
_LONGEST_MESSAGE = 600  # it travels in a cookie


def create_app(store: Store, guard: Guard | None = None) -> Flask:
    """Without a guard, the app answers to loopback names only."""
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),  # signs nothing but what the page after a change shows
        SESSION_COOKIE_NAME="webmine",
        SESSION_COOKIE_SAMESITE="Strict",
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
    )
    refused_forms = RefusedForms()
    app.extensions.update(store=store, refused_forms=refused_forms)
    app.jinja_options = OPTIONS
    add_filters(app.jinja_env).globals.update(page_link=screens.page_link, this_url=screens.this_url)
    chosen = guard or Guard()
    app.before_request(lambda: chosen.refusal(request))
    app.before_request(_check_request)
    app.after_request(add_headers)
    app.after_request(refused_forms.refill)
    app.url_defaults(screens.carry_choices)
    app.register_error_handler(WebmineError, _explain)
    app.register_error_handler(HTTPException, _explain_status)
    app.add_url_rule("/static/<name>", "static", _static)
    menu: list[screens.MenuEntry] = []
    style_sheets: list[str] = []
    for part in parts("views"):
        app.register_blueprint(part.views)
        menu += getattr(part, "MENU", [])
        style_sheets += getattr(part, "STYLE_SHEETS", [])  # from its feature's static folder
    app.jinja_env.globals.update(
        menu_entries=sorted(menu, key=lambda entry: entry.order), style_sheets=style_sheets
    )
    return app


def serve(host: str, port: int) -> None:
    """Serve the store until interrupted. Port 0 takes a free one."""
    names = tuple(os.environ.get("WEBMINE_HOSTS", "").replace(",", " ").split())
    guard = Guard(host, os.environ.get("WEBMINE_PASSWORD", ""), names)
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {shown}:{port}: {cause}.", "Try another --port or --host."
        ) from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listener, Store() as store:
        app, most = create_app(store, guard), screens.MAX_UPLOAD_BYTES
        server = waitress.create_server(
            app, sockets=[listener], threads=_THREADS, max_request_body_size=most, ident="webmine"
        )
        port = listener.getsockname()[1]
        print(f"The workbench is at http://{shown}:{port}/ (Ctrl-C stops it)", flush=True)
        server.run()


@screens.without_collection
def _static(name: str) -> ResponseReturnValue:
    if name != PLOTLY and name not in asset_files():
        abort(404)
    response = Response(asset(name), mimetype=mimetypes.guess_type(name)[0])
    response.add_etag()
    return response.make_conditional(request)


def _check_request() -> None:
    if request.mimetype == "multipart/form-data":
        request.max_content_length = screens.MAX_UPLOAD_BYTES
    if any("\0" in value for values in request.values.listvalues() for value in values):
        raise InputError("The text holds a NUL character. Please remove it.")


def _explain(error: WebmineError) -> ResponseReturnValue:
    """A change that was refused leads back to its form, with what was typed."""
    if request.method == "POST" and urlsplit(request.referrer or "").netloc == request.host:
        lost_file = " Then choose your file again." if any(request.files.values()) else ""
        flash(in_app(error)[:_LONGEST_MESSAGE] + lost_file, "error")
        current_app.extensions["refused_forms"].keep()
        return redirect(str(request.referrer), 303)
    status = 400 if isinstance(error, InputError) else 503
    return render_template("web/problem.html", title="That did not work", message=in_app(error)), status


def _explain_status(error: HTTPException) -> ResponseReturnValue:
    is_our_fault = isinstance(error, InternalServerError)
    message = "This is webmine’s fault. Its log has the cause." if is_our_fault else error.description
    return render_template("web/problem.html", title=error.name, message=message), error.code or 500
