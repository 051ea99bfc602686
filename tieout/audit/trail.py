"""Following the journal: by revision, break, person and date, and from a break back to its files and rows."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from ..database import connect, literals, rows
from ..errors import HumanError
from ..store import Store
from ..store.catalog import trace_id
from ..store.objects import place_of
from ..store.schema import journal, revisions
from ..store.shapes import SHAPES, no_rows

#: What made a break's revision, as against the stages on the way.
_RESULTS = ("publish", "trace", "workbook")
_OF_A_LINE = "side, path, row_number, sha256, read_on, id, reference, security, currency, amount, quantity"


@dataclass(frozen=True)
class Question:
    recon: str | None = None
    first: date | None = None
    last: date | None = None
    trace_id: str | None = None
    break_id: str | None = None
    person: str | None = None
    action: str | None = None


def entries(store: Store, question: Question, most: int | None = None) -> list[dict[str, Any]]:
    """The newest `most`, oldest first. A date is the business day that an entry is about."""
    query, c = journal.select().where(*_days(journal, question)), journal.c
    if question.trace_id:
        query = query.where(c.trace_id == question.trace_id)
    if question.person:
        query = query.where(sa.func.lower(c.operator) == sa.func.lower(question.person))
    if question.action:
        query = query.where(c.action.startswith(question.action, autoescape=True))
    if question.break_id:
        reported = sorted({id_ for line in source_rows(store, question) for id_ in line["reported_in"]})
        query = query.where((c.break_id == question.break_id) | c.trace_id.in_(reported) & c.action.in_(_RESULTS))
    return [row._asdict() for row in reversed(store.records.rows(query.order_by(c.entry.desc()).limit(most)))]


def source_rows(store: Store, question: Question) -> list[dict[str, Any]]:
    """A break's lines, the revisions that reported each, old ones too, and where the store keeps their files."""
    table = revisions.c.body["outcome", "tables", "break_lines"].as_string().label("lines")
    found = store.records.rows(sa.select(*revisions.primary_key, table).where(*_days(revisions, question)))
    tables = {trace_id(row.recon, row.date, row.revision): row.lines for row in found}
    paths = {id_: str(store.objects.path(name)) for id_, name in tables.items() if question.trace_id in (None, id_)}
    options = "union_by_name = true, hive_partitioning = false, filename = '_table'"
    read = f"read_parquet({literals(set(paths.values()))}, {options})"
    query = (
        f"select {_OF_A_LINE}, list(trace_id order by trace_id) as reported_in "
        f"from ({no_rows(SHAPES['break_lines'])} union all by name from {read}) "
        "join (select unnest($ids) as trace_id, unnest($paths) as _table) using (_table) "
        "where break_id = $break_id group by all order by reported_in[1], side, read_on, path, row_number"
    )
    with connect() as database:
        given = {"ids": list(paths), "paths": list(paths.values()), "break_id": question.break_id}
        lines = rows(database, query, given) if paths else []
    if not lines:
        raise HumanError(f"No published day that was asked for has the break {question.break_id}.")
    return [line | {"stored_as": place_of(line["sha256"])} for line in lines]


def _days(table: sa.Table, question: Question) -> list[sa.ColumnElement[bool]]:
    chosen = [table.c.recon == question.recon] if question.recon else []
    return chosen + ([table.c.date.between(question.first, question.last)] if question.first else [])
