"""Refuses a file whose lines were already booked: one sent again, grown from yesterday's, or overlapping it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import sqlalchemy as sa

from ..database import Database, identifier
from ..errors import HumanError
from ..fields import DATES, MEASURES, SideName, in_order
from ..lines import FIRST_LINE
from ..matching.workspace import columns
from ..rulebook.rules import Rules
from ..store.parquet import read_table
from ..store.schema import files
from .history import History
from .normalize import Normalized
from .revision import FileCount, InputFile, Pins, Revision, likeness

#: Fields that tell lines apart well enough for a first look.
TELLING = ("id", "reference", *MEASURES, *DATES)
#: It seeks this many of a file's first lines. In a file that is sorted by account, the very first may well be new.
FIRST_LINES = 100
#: Fewer repeated lines than this, or than a tenth of a file, are left to the trace, as duplicates.
LEAST_OVERLAP = 5


@dataclass(frozen=True)
class _Read:
    """One file's lines, in the table of the day that read it."""

    day: date
    path: Path
    first_line: int
    number: int
    file: InputFile
    count: FileCount

    @property
    def table(self) -> str:
        return read_table(self.path)

    @property
    def first_lines(self) -> range:
        return range(self.first_line, self.first_line + min(self.count.lines, FIRST_LINES))

    @property
    def lines(self) -> str:
        return f"{self.table} where file = {self.number}"


def refuse_repeats(
    database: Database, history: History, pins: Pins, rules: Rules, side: SideName, normalized: Normalized
) -> None:
    terms, delivery, sources = pins.terms, pins.side(side), rules.side(side).sources
    if rules.kind == "positions" or delivery.accepted_repeat:
        return
    table = history.store.objects.path(normalized.tables[f"{side}_lines"])
    today = [
        read
        for read in _reads(terms.date, side, table, delivery.files, normalized.counts)
        if not sources[read.file.source].cumulative
    ]
    alike = {read.number: likeness(terms.recon, side, read.count) for read in today}
    query = sa.select(files.c.date).where(files.c.likeness.in_(alike.values()), files.c.date != terms.date)
    following = [day for day in history.days() if day > terms.date][:1]  # a restated day has one
    days = sorted({terms.previous, *following, *(row.date for row in history.store.records.rows(query))}, reverse=True)

    suspects = [
        (new, old)
        for new in today
        for old in today
        if old.number < new.number
        and alike[old.number] == alike[new.number]
        and (old.file.source == new.file.source or old.file.sha256 == new.file.sha256)
    ]
    if len({read.file.day for read in today}) > 1:  # Monday's export often holds the weekend's lines again
        suspects += [(new, old) for new, old in _sharing_a_line(database, today, today) if old.file.day < new.file.day]
    for revision in filter(None, map(history.current, days if today else ())):
        before = _reads_of(history, revision, side)
        # The same bytes give other lines if the rules have changed, or if they take a date from the day.
        sent = {(old.file.sha256, likeness(terms.recon, side, old.count)): old for old in before}
        for new in today:
            if old := sent.get((new.file.sha256, alike[new.number])):
                raise HumanError(_said(new, old, new.count.lines, rules.side(side).name))
        suspects += _sharing_a_line(database, today, before)
    for new, old in suspects:
        if shared := _repeated(database, new, old):
            raise HumanError(_said(new, old, shared, rules.side(side).name))


def _repeated(database: Database, new: _Read, old: _Read) -> int:
    """How many lines two files share, if that is too many for slips. Lines with no date may truly recur each day."""
    fields, fewer = _common_fields(new, old), min(new.count.lines, old.count.lines)
    ours, theirs = (f"select {columns(fields)} from {read.lines}" for read in (new, old))
    dates = ", ".join(["null", *(field for field in fields if field in DATES)])
    query = f"select count(*), count(coalesce({dates})) from ({ours} intersect all {theirs})"
    [(shared, dated)] = database.sql(query).fetchall()
    return int(shared) if shared == fewer or dated >= max(LEAST_OVERLAP, fewer // 10) else 0


def _reads(
    day: date, side: SideName, table: Path, delivered: Sequence[InputFile], counts: Sequence[FileCount]
) -> Iterator[_Read]:
    first_line = FIRST_LINE[side]
    for number, (file, count) in enumerate(zip(delivered, counts, strict=True)):
        if file.role == "sources" and count.lines:
            yield _Read(day, table, first_line, number, file, count)
            first_line += count.lines


def _reads_of(history: History, revision: Revision, side: SideName) -> list[_Read]:
    table = history.store.objects.path(revision.outcome.tables[f"{side}_lines"])
    return list(_reads(revision.date, side, table, revision.pins.side(side).files, revision.outcome.counts[side]))


def _common_fields(one: _Read, other: _Read) -> tuple[str, ...]:
    ours, theirs = (set(pq.read_schema(read.path).names) for read in (one, other))
    return in_order((ours & theirs) - {"line", "file", "row_number"})


def _sharing_a_line(database: Database, today: list[_Read], before: list[_Read]) -> list[tuple[_Read, _Read]]:
    """Pairs in which one file seems to hold one of the other's first lines."""
    common = _common_fields(today[0], before[0]) if before else ()
    telling = [identifier(field) for field in common if field in TELLING] or list(map(identifier, common))
    if not telling:
        return []
    same = " and ".join(f"new.{field} is not distinct from old.{field}" for field in telling)
    joined = f"select new.file, old.file from {today[0].table} as new join {before[0].table} as old on {same}"
    ours, theirs = (", ".join(str(line) for read in reads for line in read.first_lines) for reads in (today, before))
    query = f"{joined} where new.line in ({ours}) union {joined} where old.line in ({theirs})"
    pairs = set(database.execute(query).fetchall())
    return [(new, old) for new in today for old in before if (new.number, old.number) in pairs]


def _said(new: _Read, old: _Read, shared: int, name: str) -> str:
    what, hint = "repeats the lines of", ""
    if shared < new.count.lines:
        what = "holds again every line of" if shared == old.count.lines else f"holds again {shared:,} lines of"
        hint = " If each file holds the month so far, or the last few days, give its source `cumulative: true`."
    return (
        f"{new.file.path} {what} {old.file.path}, read for {old.day}, so they would be booked twice.{hint} Replace the "
        f"file or, if the lines are real, run or restate {new.day} with `--accept-repeat {name} --reason TEXT`."
    )
