"""What is published, read straight from the records: the tables behind the views, and the views of the records."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from ..database import NUMBER
from .records import Records
from .schema import attachments, decisions, journal, requests, revisions, sign_offs
from .views import Shelf, from_records

_RUN = {"recon": "text", "date": "date", "revision": "bigint", "current": "boolean", "rule_version": "date"}
_RUN |= dict.fromkeys(("rule_hash", "digest", "trace_id", "operator", "reason"), "text")
_RUN |= {"published_at": "timestamp", "engine": "text", "lines": "bigint", "matched_lines": "bigint"}
_RUN |= {"breaks": "bigint", "workbook": "text"}
_ENTRY = {"recon": "text", "date": "date", "entry": "bigint", "at": "timestamp"}
_ENTRY |= {"operator": "text", "action": "text", "status": "text", "revision": "bigint", "trace_id": "text"}
_ENTRY |= {"rule_version": "date", "break_id": "text", "detail": "json", "artifacts": "text[]"}
_ENTRY |= {"elapsed_ms": "bigint", "hash": "text"}
_ACT = {"recon": "text", "date": "date", "revision": "bigint", "digest": "text", "action": "text", "name": "text"}
_ACT |= {"self_declared": "boolean", "at": "timestamp", "reason": "text"}
_DECISION = _ACT | {"decision": "bigint", "applies_on": "date", "break_id": "text", "key": "text", "currency": "text"}
_DECISION |= {"difference": NUMBER, "until": "date", "assigned_to": "text", "answers": "bigint", "request": "text"}

_later = revisions.alias()
#: Holds of a revision that no later one has replaced.
IS_CURRENT = ~sa.exists().where(
    _later.c.recon == revisions.c.recon, _later.c.date == revisions.c.date, _later.c.revision > revisions.c.revision
)


def trace_id(recon: str, day: date, revision: int) -> str:
    return f"{day:%Y%m%d}-{recon}-{revision:03}"


def shelves(records: Records, recon: str | None = None, first: date = date.min, last: date = date.max) -> list[Shelf]:
    """Each day's current revision, with its newest trace."""

    def chosen(table: sa.Table, *path: str) -> sa.Select[Any]:
        query = sa.select(table.c.recon, table.c.date, table.c.revision, table.c.body[path].label("tables"))
        return query.where(table.c.date.between(first, last), table.c.recon == recon if recon else sa.true())

    traces = chosen(attachments, "tables").where(attachments.c.kind == "trace").order_by(attachments.c.id)
    traced = {(row.recon, row.date, row.revision): row.tables for row in records.rows(traces)}
    current = records.rows(chosen(revisions, "outcome", "tables").where(IS_CURRENT).order_by(*revisions.primary_key))
    return [Shelf(recon, day, traced.get((recon, day, number), {}) | tables) for recon, day, number, tables in current]


def runs_view(records: Records) -> str:
    editions = attachments.select().where(attachments.c.kind == "workbook").order_by(attachments.c.id)
    workbooks = {(row.recon, row.date, row.revision): row.body["body"]["path"] for row in records.rows(editions)}
    published = records.rows(sa.select(revisions, IS_CURRENT.label("current")).order_by(*revisions.primary_key))
    runs = []
    for recon, day, number, body, is_current in published:
        summary = body["outcome"]["summary"]
        run = body | body["pins"]["terms"]
        run |= {
            "revision": number,
            "current": is_current,
            "digest": body["outcome"]["digest"],
            "trace_id": trace_id(recon, day, number),
            "lines": sum(summary["lines"].values()),
            "matched_lines": summary["lines_by_bucket"].get("matched", 0),
            "breaks": sum(summary["breaks_by_bucket"].values()),
            "workbook": workbooks.get((recon, day, number)),
        }
        runs.append({name: run[name] for name in _RUN})
    return from_records(runs, _RUN)


def journal_view(records: Records) -> str:
    return from_records([row._asdict() for row in records.rows(journal.select().order_by(journal.c.entry))], _ENTRY)


def decisions_view(records: Records, *only: sa.ColumnElement[bool]) -> str:
    asked = sa.select(requests.c.subject, requests.c.state).where(requests.c.kind != "approval").order_by(requests.c.id)
    states, rows = {row.subject: row.state for row in records.rows(asked)}, []
    for (body,) in records.rows(sa.select(decisions.c.body).where(*only).order_by(decisions.c.id)):
        decision = _act(body) | {"decision": body["id"], "assigned_to": body["to"], "request": states.get(body["id"])}
        rows += [{name: shown.get(name, decision.get(name)) for name in _DECISION} for shown in body["breaks"] or [{}]]
    return from_records(rows, _DECISION)


def sign_offs_view(records: Records) -> str:
    days = sa.select(revisions.c.recon, revisions.c.date, revisions.c.revision).where(IS_CURRENT)
    newest = {(row.recon, row.date): row.revision for row in records.rows(days)}
    made = records.rows(sign_offs.select().order_by(sign_offs.c.id))
    rows = [_act(row.body) | {"void": row.body["revision"] != newest.get((row.recon, row.date))} for row in made]
    return from_records(rows, _ACT | {"void": "boolean"})


def _act(body: dict[str, Any]) -> dict[str, Any]:
    return body | {"name": body["by"]["name"], "self_declared": body["by"]["subject"] is None}


RECORD_VIEWS = {"runs": runs_view, "journal": journal_view, "decisions": decisions_view, "sign_offs": sign_offs_view}
