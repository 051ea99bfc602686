"""Which published days a question needs, and opening just those as the asker may see them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from ..database import Database, connect, sql
from ..days.history import History
from ..days.opened import rules_of, stored_rules
from ..days.revision import Revision
from ..project import Project
from ..review.access import Person, restrict
from ..rulebook.rules import Rules
from ..store.catalog import shelves
from ..store.schema import attachments, files
from ..store.shapes import SHAPES, no_rows
from ..store.views import Shelf, create_views, from_records
from .packs import Packs
from .periods import Span

#: How many of the newest days that hold a name are opened.
MOST_DAYS_FOUND = 4
VIEWS = ("breaks", "break_lines", "verdicts", "lines", "balances")
#: All that is read of a day inside a period. `roll_forward` marks a day of transactions.
_BREAK_TABLES = ("breaks", "break_lines", "verdicts", "roll_forward")


@dataclass(frozen=True)
class Days:
    """One reconciliation's published days, and those of them that are in question."""

    project: Project
    published: Sequence[Shelf]
    asked: Sequence[Shelf]
    before: Sequence[Shelf] = ()
    """Earlier days whose breaks are read too, for those that have cleared since."""
    _traces: dict[date, dict[str, Any]] = field(default_factory=dict, compare=False)

    @property
    def last(self) -> date:
        return self.asked[-1].date

    @cached_property
    def revision(self) -> Revision:
        [current] = History(self.project.store, self.asked[-1].recon).between(self.last, self.last)
        return current

    @property
    def rules(self) -> Rules:
        return rules_of(self.project.store.objects, self.revision.pins.terms)

    @cached_property
    def outline(self) -> dict[str, Any]:
        """The rules as they are stored. Checking them loads the readers, which would double the time of a question."""
        stored: dict[str, Any] = json.loads(self.project.store.objects.read(self.revision.pins.terms.rules))
        return stored

    def during(self, period: Span | None) -> "Days | None":
        if period is None:
            return self
        until = [shelf for shelf in self.published if shelf.date <= period.last]
        asked = until[-1:] if period.at_end else [shelf for shelf in until if shelf.date >= period.first]
        return None if not asked else self if asked == self.asked else replace(self, asked=asked)

    def next_after(self, day: date) -> "Days | None":
        later = [shelf for shelf in self.published if shelf.date > day]
        return replace(self, asked=later[:1]) if later else None

    def with_before(self, count: int) -> "Days":
        return replace(self, before=[shelf for shelf in self.published if shelf.date < self.asked[0].date][-count:])

    @property
    def compared_with(self) -> date:
        """The day that the last is set against: the first in question or, if they are one, the day before."""
        return (self.before[-1] if self.before and len(self.asked) == 1 else self.asked[0]).date

    def after(self, day: date) -> date:
        return next(shelf.date for shelf in self.published if shelf.date > day)

    def hash_of(self, path: str, day: date) -> str | None:
        """Of the file of that name that a day's trace pinned, or else that the days up to it last read."""
        recon, store = self.asked[-1].recon, self.project.store
        pinned = {file["path"]: file["sha256"] for file in self.trace(day).get("pins", {}).get("files", ())}
        read = sa.select(files.c.sha256).filter_by(recon=recon, path=path).where(files.c.date <= day)
        found = () if path in pinned else store.records.rows(read.order_by(files.c.date.desc()).limit(1))
        return found[0].sha256 if found else pinned.get(path)

    def trace(self, day: date) -> dict[str, Any]:
        """The body of a day's newest trace."""
        if day not in self._traces:
            ours = sa.select(attachments.c.body["body"]).filter_by(recon=self.asked[-1].recon, date=day, kind="trace")
            found = self.project.store.records.rows(ours.order_by(attachments.c.id.desc()).limit(1))
            self._traces[day] = found[0][0] if found else {}
        return self._traces[day]


def published_days(project: Project, person: Person) -> dict[str, Days]:
    """For each reconciliation that the person sees. The day in question is its newest."""
    found = defaultdict(list)
    for shelf in shelves(project.store.records):
        if person.sees(shelf.recon):
            found[shelf.recon].append(shelf)
    return {recon: Days(project, published, published[-1:]) for recon, published in found.items()}


def open_shelves(project: Project, person: Person, days: Mapping[str, Days], found: Sequence[Shelf] = ()) -> Database:
    """The breaks of the days in question; and the lines of the last of them, and of any that were `found`."""
    whole = [*found, *(each.asked[-1] for each in days.values())]
    inside = [
        replace(shelf, tables={name: shelf.tables[name] for name in _BREAK_TABLES if name in shelf.tables})
        for each in days.values()
        for shelf in (*each.before, *each.asked[:-1])
    ]
    opened = {(shelf.recon, shelf.date): shelf for shelf in (*inside, *whole)}
    earlier = [
        shelf
        for each in days.values()
        for shelf in each.published
        if shelf.date < each.last and (shelf.recon, shelf.date) not in opened
    ]
    types = {"recon": "text", "since": "date", "compared_with": "date", "last_day": "date", "holds_positions": "bool"}
    periods = [
        dict(
            zip(
                types,
                (recon, each.asked[0].date, each.compared_with, each.last, each.asked[-1].holds_positions),
                strict=True,
            )
        )
        for recon, each in days.items()
    ]
    database = _connect()
    create_views(database, project.store.objects, list(opened.values()), VIEWS, earlier, _packs(project, days).read)
    database.execute(sql(__package__, "hold", periods=from_records(periods, types)))
    return _restricted(database, person, days)


def find_days(
    project: Project, person: Person, days: Mapping[str, Days], within: Iterable[Shelf], test: str
) -> list[Shelf]:
    """The newest of these days on which a line that the person sees was read or was in a break, and passes a test."""
    among, objects = {(shelf.recon, shelf.date): shelf for shelf in within}, project.store.objects
    if not among:
        return []
    # Joining a year's lines to their groups would take seconds, and the stored tables need no join.
    packs = _packs(project, days)
    parts = [no_rows({"recon": "text", "date": "date"} | SHAPES["break_lines"])]
    for table in ("left_lines", "right_lines", "break_lines"):
        if paths := [objects.path(shelf.tables[table]) for shelf in among.values() if table in shelf.tables]:
            parts.append(packs.read(paths))
    with closing(_connect()) as database:
        database.execute(f"create view lines with (defer_binding) as {' union all by name '.join(parts)}")
        database.execute(f"create view breaks as {no_rows({'recon': 'text', 'date': 'date'} | SHAPES['breaks'])}")
        newest = (
            f"select distinct recon, date from lines where {test} order by date desc, recon limit {MOST_DAYS_FOUND}"
        )
        return [among[day] for day in _restricted(database, person, days).execute(newest).fetchall()]


def _packs(project: Project, days: Mapping[str, Days]) -> Packs:
    return Packs(project, (shelf for each in days.values() for shelf in each.published))


def _connect() -> Database:
    return connect().execute("set parquet_metadata_cache = true")


def _restricted(database: Database, person: Person, days: Mapping[str, Days]) -> Database:
    def rules() -> Iterator[Rules]:
        """Every version, since each may key on other fields. Only a mask makes that matter."""
        for recon, each in days.items() if person.masked() else ():
            store = each.project.store
            yield from (
                stored_rules(store.objects, name) for name in {row.rules for row in History(store, recon).terms_used()}
            )

    return restrict(database, person, next(iter(days)) if len(days) == 1 else None, rules())
