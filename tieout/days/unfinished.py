"""Work that began and did not end. A day is published in one transaction, but what comes after it cannot be."""

import datetime as dt

import sqlalchemy as sa

from ..errors import HumanError
from ..model import Model
from ..store.schema import journal
from .history import History
from .revision import Revision

ACTION = "restate"


class Unfinished(Model):
    entry: int
    """The journal's entry that began it."""
    operator: str
    recon: str
    first: dt.date
    last: dt.date
    request: dict[str, object]

    def __str__(self) -> str:
        return (
            f"The restatement of {self.recon} from {self.first}, begun by {self.operator}, is under way or was cut "
            f"short, so later days may be out of date. If it is not running, use `tieout restate --finish`."
        )


def unfinished(history: History) -> list[Unfinished]:
    """Oldest first."""
    query = sa.select(journal).filter_by(action=ACTION, recon=history.recon).order_by(journal.c.entry)
    entries = history.store.records.rows(query)
    ended = {begun for entry in entries for begun in entry.detail.get("ends", ())}
    return [
        Unfinished(entry=entry.entry, operator=entry.operator, recon=entry.recon, first=entry.date, **entry.detail)
        for entry in entries
        if entry.status == "begun" and entry.entry not in ended
    ]


def was_killed(history: History, revision: Revision) -> bool:
    """Whether its run died between publishing and the workbook, with no refusal to tell anyone."""
    if history.latest(revision, "workbook"):
        return False
    statuses = sa.select(journal.c.status).filter_by(recon=revision.recon, date=revision.date)
    last = history.store.records.rows(statuses.order_by(journal.c.entry.desc()).limit(1))
    return any(row.status != "refused" for row in last)  # a rehearsal has no journal


def require_finished(history: History) -> None:
    if restatements := unfinished(history):
        raise HumanError(str(restatements[0]))
