"""Runs the app under Waitress, with one thread beside it that makes the round of requests and notices."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from waitress import create_server

from ...days.history import History, recons_of
from ...errors import HumanError, SystemFault, as_refusal
from ...masking import mask
from ..access import Person
from ..desk import MOST_OPEN_DAYS
from ..settings import LOOPBACK
from ..watch import make_round
from . import MOST_BYTES, compile_templates, create_app
from .site import Site

ROUND_SECONDS = 15
THREADS = 8


def listen(site: Site, host: str) -> Any:
    """A server that is bound, and not yet running."""
    if host not in LOOPBACK and not site.is_secure:
        raise HumanError(
            "To listen beyond this machine, set `sign_in` in tieout.yaml, with a `url` that starts with https://."
        )
    options = {"url_scheme": "https" if site.is_secure else "http", "max_request_body_size": MOST_BYTES}
    app = compile_templates(create_app(site))
    try:
        return create_server(app, host=host, port=site.port, threads=THREADS, ident="Tieout", **options)
    except OSError as error:
        raise SystemFault(f"Port {site.port} cannot be used: {error.strerror}. Give another with --port.") from None


def serve(site: Site, host: str, ready: Callable[[], None]) -> None:
    server, stop = listen(site, host), threading.Event()
    threading.Thread(target=_keep_watch, args=(site, stop), daemon=True).start()
    ready()
    try:
        server.run()
    finally:
        stop.set()


def _keep_watch(site: Site, stop: threading.Event) -> None:
    """It also opens the newest days, so that the first person to ask for one does not wait."""
    project = site.project
    while not stop.is_set():
        try:
            site.refresh()
            make_round(project)
            for recon in recons_of(project)[: MOST_OPEN_DAYS // 2]:
                for day in History(project.store, recon).days()[-1:]:
                    site.desk.open(Person.declared(project.operator), recon, day)
        except Exception as error:  # the next round may well succeed
            logging.getLogger("tieout").error("A round of notices failed. %s", mask(str(as_refusal(error))))
        stop.wait(ROUND_SECONDS)
