"""A published day, held in memory for review: its breaks, and what has been decided about each."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import pyarrow as pa
import sqlalchemy as sa

from ..database import Database, literal, prepare, sql
from ..days.opened import calendar_of, open_traced, rules_of
from ..days.revision import Attachment, Revision
from ..store import Store
from ..store.records import Records
from ..store.schema import decisions, requests
from .access import Person, restrict
from .standing import standing_of, standings

_VIEWS = ("breaks", "break_lines", "lines", "verdicts", "suggestions", "entries", "totals")


class OpenDay:
    def __init__(self, store: Store, revision: Revision, trace: Attachment | None) -> None:
        self.revision, self.trace, self.recon, self.date = revision, trace, revision.recon, revision.date
        self.rules = rules_of(store.objects, revision.pins.terms)
        self._records, self._calendar = store.records, calendar_of(store.objects, revision.pins.terms)
        self._database, self._lock = open_traced(store, revision, trace, _VIEWS), threading.Lock()
        self._database.execute(sql(__package__, "hold_breaks"))
        self._decided = Decided(self._database, store.records, self.recon, self.date)
        #: Connections whose views are set up, by the roles that they are for. Setting up takes longer than a page.
        self._idle: dict[str, list[Database]] = {}

    def first_unsigned(self) -> date:
        """The day from which a decision counts: this one, or the first unsigned business day, run or not."""
        later = standings(self._records, self.recon, first=self.date)
        return next((day for day in later if later[day].state != "signed"), self._calendar.shift(max(later), 1))

    @contextmanager
    def seen_by(self, person: Person) -> Iterator[Database]:
        """The day's views as a person may see them, and `queue`: each of their breaks with its status."""
        with self._lock:
            self._decided.catch_up()
            idle = self._idle.setdefault(repr(person.roles), [])
            database, is_new = (idle.pop(), False) if idle else (self._database.cursor(), True)
        if is_new:
            restrict(prepare(database), person, self.recon, [self.rules]).execute(sql(__package__, "queue"))
        yield database
        idle.append(database)


class Decided:
    """Keeps the tables `taken` and `statuses` beside one day's `breaks`."""

    def __init__(self, database: Database, records: Records, recon: str, day: date) -> None:
        self._database, self._records, self._recon, self._day = database, records, recon, day
        [(oldest,)] = database.execute("select min(first_seen) from breaks").fetchall()
        self._since, self._last = oldest or day, 0
        self._statuses = ""
        database.execute(f"create table taken as {sql(__package__, 'taken', bodies='(select null::text as body)')}")

    def catch_up(self) -> None:
        """Decisions are only ever added, so only the new ones are read."""
        ours = sa.and_(decisions.c.recon == self._recon, decisions.c.applies_on >= self._since)
        unread = sa.select(decisions.c.id, sa.cast(decisions.c.body, sa.Text).label("body")).where(
            ours, decisions.c.id > self._last
        )
        new = self._records.rows(unread.order_by(decisions.c.id))
        is_live = sa.func.max(sa.case((requests.c.state.in_(("waiting", "expired")), 1), else_=0)).label("is_live")
        about = sa.select(requests.c.subject, is_live).join(decisions, decisions.c.id == requests.c.subject)
        found = self._records.rows(about.where(ours, requests.c.kind != "approval").group_by(requests.c.subject))
        asked = sorted((row.subject, bool(row.is_live)) for row in found)
        waiting, ended = ([subject for subject, live in asked if live == wanted] for wanted in (True, False))
        approval = standing_of(self._records, self._recon, self._day).approval
        statuses = sql(
            __package__,
            "statuses",
            day=f"{literal(self._day)}::date",
            waiting=f"{waiting}::bigint[]",
            ended=f"{ended}::bigint[]",
            signed_at=literal(approval.at) if approval else "null",
        )
        if new:
            self._database.register(
                "bodies", pa.table({"body": pa.array([row.body for row in new], pa.large_string())})
            )
            self._database.execute(f"insert into taken {sql(__package__, 'taken', bodies='bodies')}")
            self._database.unregister("bodies")
            self._last = new[-1].id
        if new or statuses != self._statuses:
            self._database.execute(statuses)
            self._statuses = statuses
