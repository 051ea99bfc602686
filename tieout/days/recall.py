"""Finds the days before a trace's look-back that it must search too, since they hold an open line's reference."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import duckdb
import numpy as np
import sqlalchemy as sa

from ..database import identifier, literal
from ..model import Model
from ..rulebook.calendar import DAY
from ..store.objects import Objects
from ..store.schema import revisions
from ..store.shapes import no_rows
from ..tracing.day import Day
from ..tracing.nearby import LINES, stored
from .history import History
from .opened import shelf_of
from .revision import Revision

#: Old days are indexed as soon as there are this many of them, or of their lines.
INDEX_DAYS, INDEX_LINES = 5, 500_000
_HASH = np.dtype("<u8")


class Index(Model):
    """The references of some old days, so that their tables are opened only if they may hold one that is sought."""

    days: dict[dt.date, int]
    """Each with its revision."""
    hashed: str
    """The field, and the release of DuckDB, whose hashes may differ from the next one's."""
    file: str
    """The stored hashes, sorted."""


def revision_numbers(history: History, before: dt.date) -> dict[dt.date, int]:
    """The current revision of each earlier day."""
    ours = sa.select(revisions.c.date, sa.func.max(revisions.c.revision)).filter_by(recon=history.recon)
    found = history.store.records.rows(ours.where(revisions.c.date < before).group_by(revisions.c.date))
    return {row[0]: row[1] for row in found}


def recall(
    day: Day, history: History, older: Mapping[dt.date, int], searched_on: dt.date, indexes: Sequence[Index]
) -> tuple[list[Revision], list[Index]]:
    """Those of the `older` days to search, oldest first, and the indexes for the next trace.

    What the trace of `searched_on` found for the breaks that were overdue then is handed on.
    """
    if not day.reference or not older:
        return [], list(indexes)
    newly_overdue = f"due between {literal(searched_on)} and {literal(day.date - DAY)}"
    back_dated = f"first_seen = {literal(day.date)} and first_date < {literal(day.calendar.shift(max(older), 1))}"
    in_question = f"select number from cases where lacking is not null and ({newly_overdue} or {back_dated})"
    lonely = f"case_lines where number in ({in_question})"
    sought = _hashes(day, day.column(day.reference), lonely)
    if not len(sought):
        return [], list(indexes)

    objects, hashed = history.store.objects, f"{day.reference}, DuckDB {duckdb.__version__}"
    kept = [index for index in indexes if index.hashed == hashed and index.days.items() <= older.items()]
    loose = _revisions(history, older.keys() - {date for index in kept for date in index.days})
    for group in _groups(loose):
        hashes = _hashes(day, identifier(day.reference), f"({_lines(day, objects, group)})")
        days = {each.date: each.number for each in group}
        kept.append(Index(days=days, hashed=hashed, file=objects.keep_bytes(hashes.tobytes())))
        loose = loose[len(group) :]
    likely = {date for index in kept if _holds_any(objects, index, sought) for date in index.days}
    opened = {each.date: each for each in (*_revisions(history, likely), *loose)}
    if not opened:
        return [], kept
    lines = _lines(day, objects, list(opened.values()))
    found = day.run("recall", lonely=lonely, lines=lines, reference_field=identifier(day.reference)).fetchall()
    return [opened[date] for (date,) in found], kept


def _revisions(history: History, dates: set[dt.date]) -> list[Revision]:
    return [each for each in history.between(min(dates), max(dates)) if each.date in dates] if dates else []


def _groups(days: Sequence[Revision]) -> Iterator[list[Revision]]:
    group: list[Revision] = []
    for day in days:
        group.append(day)
        if len(group) == INDEX_DAYS or sum(sum(each.outcome.summary.lines.values()) for each in group) >= INDEX_LINES:
            yield group
            group = []


def _lines(day: Day, objects: Objects, days: Sequence[Revision]) -> str:
    """Their rules may have mapped other fields than today's do."""
    nothing = no_rows({day.reference or "": "text", "read_on": "date", "posting_date": "date"})
    return f"{nothing} union all by name {stored(objects, map(shelf_of, days), *LINES)}"


def _hashes(day: Day, column: str, rows: str) -> np.ndarray:
    query = f"select hash(name) as hash from (select {column} as name from {rows}) where name is not null"
    return np.unique(day.database.execute(query).fetchnumpy()["hash"]).astype(_HASH)


def _holds_any(objects: Objects, index: Index, sought: np.ndarray) -> bool:
    path = objects.path(index.file)
    if not path.stat().st_size:
        return False
    hashes = np.memmap(str(path), _HASH, "r")
    return bool((hashes.take(hashes.searchsorted(sought), mode="clip") == sought).any())
