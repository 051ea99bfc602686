"""Decisions that leave matching as it is: accept, reject and rerun, escalate, assign, comment, and confirm a fact."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from ..database import Database
from ..days.history import History
from ..days.trace import trace_day, unchecked_facts
from ..errors import HumanError, quote
from ..project import Project
from ..store import journal, schema
from ..store.records import Records
from . import requests
from .access import Forbidden, Person
from .choice import Choice, chosen
from .day import OpenDay
from .desk import Desk, NotFound
from .records import Actor, Decision, DecisionAction, Shown, add, checked_name, checked_reason, next_id
from .settings import Action

Plain = Literal["accept", "reject", "escalate", "assign", "comment"]
#: An acceptance is a promise that the break will clear, so it cannot run for ever.
LONGEST_ACCEPTANCE = timedelta(days=366)
SHOWN = ", ".join(name for name in Shown.model_fields if name != "until")


@dataclass(frozen=True)
class Sitting:
    """One decision being taken. No one else writes meanwhile, so what it reads stays true until it is recorded."""

    desk: Desk
    person: Person
    day: OpenDay
    database: Database
    """The day as the roles that allow this action see it."""
    shown: Database
    """The day as the person's pages show it."""
    connection: sa.Connection
    reason: str
    number: int
    applies_on: date

    def pick(self, choice: Choice, columns: str = "*") -> list[dict[str, Any]]:
        """The breaks that the person chose on their page. The roles that allow the action must reach every one."""
        found = chosen(self.shown, choice, columns)
        if self.shown is self.database:
            return found
        try:
            return chosen(self.database, Choice.of(found), columns)
        except NotFound:
            raise Forbidden("None of your roles allows that action on all of these breaks.") from None

    def record(self, action: DecisionAction, breaks: Iterable[Mapping[str, Any]] = (), **more: Any) -> Decision:
        """Read nothing after this: SQLite may hold other connections back until the transaction ends."""
        day = self.day
        decision = Decision(
            id=self.number,
            recon=day.recon,
            date=day.date,
            by=Actor.of(self.person),
            at=journal.now(),
            reason=self.reason,
            action=action,
            revision=day.revision.number,
            digest=day.revision.outcome.digest,
            verdicts=day.trace.tables["verdicts"] if day.trace else None,
            masked=tuple(sorted(self.person.masked(day.recon))),
            applies_on=self.applies_on,
            breaks=tuple(map(as_shown, breaks)),
            **more,
        )
        settled = _escalations_settled(self.desk.records, decision) if action in _SETTLING else []
        add(self.connection, decision)
        requests.move(self.connection, settled, "answered", decision.by.name)
        return decision

    def ask(self, kind: requests.Kind, decision: Decision) -> None:
        requests.ask(
            self.connection, self.desk.project, decision.recon, decision.date, kind, decision.id, decision.by.name
        )

    def require_unsigned(self, what: str) -> None:
        if self.applies_on != self.day.date:
            raise HumanError(f"{self.day.date} is signed, so {what}.")


_SETTLING = ("accept", "reject", "match", "unmatch", "write_off")


@contextmanager
def sitting(desk: Desk, person: Person, action: Action, recon: str, day: date, reason: str) -> Iterator[Sitting]:
    desk.open(person, recon, day)  # the slow part, before others are kept waiting
    acting, looking, reason = person.acting(action, recon), person.using("view"), checked_reason(reason)
    with desk.records.writing() as connection:
        opened, number = desk.open(person, recon, day), next_id(connection, schema.decisions)
        applies_on = opened.first_unsigned()
        with opened.seen_by(acting) as database, ExitStack() as stack:
            shown = database if looking == acting else stack.enter_context(opened.seen_by(looking))
            yield Sitting(desk, acting, opened, database, shown, connection, reason, number, applies_on)


def decide(
    desk: Desk,
    person: Person,
    action: Plain,
    recon: str,
    day: date,
    choice: Choice,
    reason: str,
    to: str | None = None,
    until: date | None = None,
) -> Decision:
    """An acceptance holds until the date given, or else until each break is expected to clear."""
    with sitting(desk, person, action, recon, day, reason) as now:
        breaks = now.pick(choice, f"{SHOWN}, expected_clear_date")
        if action == "accept":
            if until and not now.applies_on <= until <= now.applies_on + LONGEST_ACCEPTANCE:
                raise HumanError(f"Give a clearing date from {now.applies_on}, and within a year of it.")
            for row in breaks:
                row["until"] = until or max(row["expected_clear_date"] or now.applies_on, now.applies_on)
        if action == "reject":
            now.require_unsigned("its trace stands. Reject the explanation on a later day")
        if action == "assign" and not (to or "").strip():
            raise HumanError("Say whom to assign it to.")
        named = checked_name(to) if to and to.strip() and action in ("assign", "escalate") else None
        decision = now.record(action, breaks, to=named)
        if action == "escalate":
            now.ask("escalation", decision)
    with desk.working(person, f"Decision {decision.id}") as project:
        if action == "reject":
            _trace_again(project, recon, day)
        desk.reissue(project, recon, decision.applies_on)
    return decision


def confirm(desk: Desk, person: Person, recon: str, day: date, fact: str, reason: str) -> Decision:
    """Vouch for a fact after reading its document, so that it may support a proof."""
    with sitting(desk, person, "confirm", recon, day, reason) as now:
        now.require_unsigned("its trace stands")
        if fact not in [each.id for each in unchecked_facts(desk.project.store, now.day.trace)]:
            raise NotFound(f"No fact {quote(fact)} waits for confirmation on {day}.")
        decision = now.record("confirm", fact=fact)
    with desk.working(person, f"Decision {decision.id}") as project:
        _trace_again(project, recon, day, [fact])
        desk.reissue(project, recon, day)
    return decision


def load_decision(records: Records, number: int) -> Decision:
    found = records.rows(sa.select(schema.decisions.c.body).filter_by(id=number)) if 0 < number < 2**31 else ()
    if not found:
        raise NotFound(f"There is no decision {number}.")
    return Decision.model_validate(found[0].body)


def answer_to(records: Records, asked: Decision) -> Decision | None:
    """The decision that seconded or declined this one."""
    table = schema.decisions.c
    later = sa.select(table.body).where(table.recon == asked.recon, table.date == asked.date, table.id > asked.id)
    found = records.rows(later.where(table.body["answers"].as_integer() == asked.id))
    return Decision.model_validate(found[0].body) if found else None


def as_shown(row: Mapping[str, Any]) -> Shown:
    return Shown(**{name: row[name] for name in Shown.model_fields if name in row})


def _trace_again(project: Project, recon: str, day: date, confirmed: Sequence[str] = ()) -> None:
    history = History(project.store, recon)
    [revision] = history.between(day, day)
    history.attach(revision, trace_day(project, revision, confirmed), project.operator)


def _escalations_settled(records: Records, decision: Decision) -> list[requests.Request]:
    """Those whose every break has been decided since, counting this decision."""
    table, settled = schema.decisions.c, []
    ours = {shown.break_id for shown in decision.breaks}
    for request in requests.live_requests(records, recon=decision.recon, kind="escalation"):
        asked = {shown.break_id for shown in load_decision(records, request.subject).breaks}
        if asked & ours:
            since = sa.select(table.body["breaks"]).where(table.recon == decision.recon, table.id > request.subject)
            decided = records.rows(since.where(table.body["action"].as_string().in_(_SETTLING)))
            left = asked - ours - {shown["break_id"] for (breaks,) in decided for shown in breaks}
            settled += [] if left else [request]
    return settled
