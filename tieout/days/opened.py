"""Published days, opened for reading: their rules, their calendar and their views."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..database import Database, connect
from ..rulebook.calendar import Calendar
from ..rulebook.rules import Rules
from ..store import Store
from ..store.catalog import shelves
from ..store.objects import Objects
from ..store.views import VIEWS, Shelf, create_views
from .revision import Attachment, Revision, Terms


def rules_of(objects: Objects, terms: Terms) -> Rules:
    return stored_rules(objects, terms.rules)


def stored_rules(objects: Objects, name: str) -> Rules:
    return _rules(objects.read(name))


def calendar_of(objects: Objects, terms: Terms) -> Calendar:
    return Calendar.model_validate_json(objects.read(terms.calendar))


def shelf_of(revision: Revision, trace: Attachment | None = None) -> Shelf:
    return Shelf(revision.recon, revision.date, (trace.tables if trace else {}) | revision.outcome.tables)


def open_days(objects: Objects, days: Sequence[Revision], names: Iterable[str] = VIEWS) -> Database:
    """The views over just these revisions, with no trace."""
    database = connect()
    create_views(database, objects, [shelf_of(day) for day in days], names)
    return database


def open_traced(store: Store, revision: Revision, trace: Attachment | None, names: Iterable[str] = VIEWS) -> Database:
    """The views over one revision and its trace, with position breaks aged by the days before."""
    shelf, database = shelf_of(revision, trace), connect()
    earlier = shelves(store.records, revision.recon, last=revision.pins.terms.previous) if shelf.holds_positions else []
    create_views(database, store.objects, [shelf], names, earlier)
    return database


@lru_cache(maxsize=32)
def _rules(stored: bytes) -> Rules:
    return Rules.model_validate_json(stored)
