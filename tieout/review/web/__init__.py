"""The web app of `tieout serve`. Its routes only read forms and fill templates: the rules of review are above it."""

import traceback

from flask import Flask, Response, current_app, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException, InternalServerError

from ...errors import Refusal
from ...masking import mask
from ..access import Forbidden
from ..desk import NotFound
from . import actions, downloads, pages, quality, signin, words
from .site import DayConverter, Site

#: Enough for the longest reason and a page of chosen breaks.
MOST_BYTES = 200_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    app.config.update(
        SECRET_KEY=site.secret,
        SESSION_COOKIE_NAME=f"{'__Host-' * site.is_secure}tieout-{site.port}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=site.is_secure,
        TRUSTED_HOSTS=site.hosts,
        MAX_CONTENT_LENGTH=MOST_BYTES,
        WTF_CSRF_TIME_LIMIT=None,  # it ends with the session
    )
    app.url_map.converters["day"] = DayConverter
    app.before_request(signin.identify)
    CSRFProtect(app)
    signin.connect(app, site)
    for module in (signin, pages, actions, downloads, quality):
        app.register_blueprint(module.routes)
    words.install(app)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _failed)
    app.register_error_handler(Exception, _broke)
    app.after_request(_protect)
    return app


def compile_templates(app: Flask) -> Flask:
    """Ahead of time, since that takes longer than any page."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)
    return app


def _refused(refusal: Refusal) -> ResponseReturnValue:
    """A refused form goes back to its page, with what was typed."""
    status = 403 if isinstance(refusal, Forbidden) else 404 if isinstance(refusal, NotFound) else 409
    said = str(refusal)
    if refusal.kind != "human" and not ("person" in g and g.person.sees_whole(g.get("recon", ""))):
        said = mask(said)  # a run's refusal may quote any line
    if status == 409 and request.method == "POST" and "back" in g:
        g.visit.notes.append(("bad", said))
        g.visit.draft = {name: request.form.get(name, "") for name in ("reason", "to", "until")}
        return redirect(g.back, 303)
    title = {403: "Not allowed", 404: "Not found"}.get(status, "Refused")
    return render_template("problem.html", title=title, said=said), status


def _failed(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, CSRFError):
        error.description = "That form is out of date, or came from another site. Nothing was done. Reload the page."
    if request.url_rule is None and error.code == 400:  # a host that is not ours, so no link can be built
        return Response("This server does not answer to that name.", 400, mimetype="text/plain")
    return render_template("problem.html", title=error.name, said=error.description), error.code or 500


def _broke(error: Exception) -> ResponseReturnValue:
    """A library's message may quote someone's books, so only the log gets it, and masked."""
    current_app.logger.error("%s failed. %s", request.endpoint, mask("".join(traceback.format_exception(error))))
    return _failed(InternalServerError("Tieout failed. The log of `tieout serve` says where."))


def _protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
