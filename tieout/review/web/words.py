"""What templates can call: how names, dates and figures are written."""

from datetime import date
from typing import Any

from flask import Flask, g, url_for

from ...matching.summary import bucket_label
from ...rulebook.words import counted, spoken, titled
from ...store.views import AGE_BANDS
from .. import queue, requests
from ..outcomes import DONE
from ..story import written
from ..words import STATUSES, done_by_hand, long_date, percent

#: Each state of a day or a break: its words, and its tone.
DAY_STATES = {
    "open": ("In review", "plain"),
    "submitted": ("Awaiting approval", "info"),
    "expired": ("Approval expired", "bad"),
    "returned": ("Returned", "warn"),
    "voided": ("Sign-off voided", "bad"),
    "signed": ("Signed", "good"),
    "closed": ("Closed", "good"),
}
TONES = {"accepted": "good", "lapsed": "bad", "rejected": "warn", "escalated": "info", "waiting": "info"}


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        titled=titled,
        spoken=spoken,
        counted=counted,
        count=lambda number: f"{number:,}",
        money=lambda number: written("amount", number),
        written=lambda value, field: written(field, value),
        percent=lambda rate: f"{percent(rate)}%",
        cause=lambda cause: " + ".join(map(titled, cause.split("+"))),
        bucket=lambda bucket: bucket_label(bucket, g.day.rules.left.name, g.day.rules.right.name),
        long=long_date,
        short=_short,
        moment=lambda at: f"{_short(date.fromisoformat(at[:10]))}, {at[11:16]} UTC",
    )
    app.jinja_env.globals.update(
        DAY_STATES=DAY_STATES,
        STATUSES=STATUSES,
        TONES=TONES,
        AGES=AGE_BANDS,
        PAGE=queue.PAGE,
        DONE=DONE,
        ASKED={"match": "asked to match", "write_off": "asked to write off"},
        WANTED=requests.WANTED,
        done_by_hand=done_by_hand,
        here=_here,
        may=lambda action: g.actor.may(action, g.day.recon),
        notes=_notes,
        draft=lambda name: g.visit.draft.pop(name, ""),
    )


def _short(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _here(endpoint: str, **values: Any) -> str:
    """A link within the day that the page shows."""
    return url_for(endpoint if "." in endpoint else f"pages.{endpoint}", recon=g.day.recon, day=g.day.date, **values)


def _notes() -> list[tuple[str, str]]:
    if "visit" not in g:
        return []
    notes: list[tuple[str, str]] = g.visit.notes
    g.visit.notes = []
    return notes
