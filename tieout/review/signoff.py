"""Sign-off: a preparer submits a day's digest, and a different person approves it. Signed days can then be closed."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from ..days.arrival import waiting_days
from ..days.closed import closed_through
from ..days.decided import decisions_for
from ..days.history import History
from ..days.ingest import changed_files
from ..days.opening import opening_for
from ..days.unfinished import require_finished, unfinished
from ..days.unread import unread_files
from ..errors import HumanError
from ..fields import SIDES
from ..project import Project
from ..rulebook.calendar import DAY
from ..rulebook.versions import recon_names
from ..rulebook.words import counted
from ..store import journal, schema
from . import requests
from .access import Person
from .day import OpenDay
from .desk import Desk
from .records import Actor, Closing, SignOff, add, checked_note, checked_reason, next_id
from .standing import Standing, standing_of, standings

Step = Literal["submit", "approve", "return"]


def sign(
    desk: Desk, person: Person, step: Step, recon: str, day: date, reason: str | None = None, digest: str | None = None
) -> SignOff:
    """`digest` is the one that the person was shown, or its start. Returning a day needs a reason."""
    opened, actor = desk.open(person, recon, day), Actor.of(person)
    person.acting("submit" if step == "submit" else "approve", recon)
    reason = checked_reason(reason) if step == "return" else checked_note(reason)
    # The inbox may be slow to read, and the lock below would not hold it still.
    unread = [] if step == "return" else list(unread_obstacles(desk.project, opened, rereading=True))
    with desk.records.writing() as connection:
        opened, standing = desk.open(person, recon, day), standing_of(desk.records, recon, day)
        revision = opened.revision
        if digest is not None and not (digest and revision.outcome.digest.startswith(digest)):
            raise HumanError(f"{day} has changed since you were shown it: it is now at revision {revision.number}.")
        answered = _require_turn(desk, standing, step, actor, day)
        if step != "return" and (in_the_way := [*obstacles(desk.project, opened, person), *unread]):
            raise HumanError(f"{day} cannot be signed yet. {' '.join(in_the_way)}")
        record = SignOff(
            id=next_id(connection, schema.sign_offs),
            recon=recon,
            date=day,
            by=actor,
            at=journal.now(),
            reason=reason,
            action=step,
            revision=revision.number,
            digest=revision.outcome.digest,
        )
        add(connection, record)
        requests.move(connection, answered, "answered", actor.name)
        if step == "submit":
            requests.ask(connection, desk.project, recon, day, "approval", record.id, actor.name)
    with desk.working(person, "The sign-off") as project:
        desk.reissue(project, recon, day)
    return record


def obstacles(project: Project, day: OpenDay, person: Person) -> Iterator[str]:
    """What in the store stands in the way of sign-off. The person must see the whole day."""
    with day.seen_by(person) as database:
        [(count,)] = database.execute("select count(*) from queue where material and status <> 'accepted'").fetchall()
    if count:
        yield f"{counted(count, 'material break')} must be accepted, matched or written off."
    yield from day.revision.outcome.excerpts
    yield from map(str, unfinished(History(project.store, day.recon)))
    if is_behind(project, day):
        yield "It has not been run since a decision, or since a change to the day before. Bring it up to date."


def is_behind(project: Project, day: OpenDay) -> bool:
    history, pins = History(project.store, day.recon), day.revision.pins
    opening = opening_for(history, pins.terms, day.rules)
    wanted = decisions_for(history, pins.terms, opening)
    effects = [[(each.action, each.lines) for each in decisions] for decisions in (wanted, pins.decisions)]
    return opening.content != pins.opening.content or effects[0] != effects[1]


def unread_obstacles(project: Project, day: OpenDay, rereading: bool = False) -> Iterator[str]:
    """`rereading` also finds a file with the same name and other bytes, at the cost of hashing the day's files."""
    pins, unread = day.revision.pins, dict[str, date]()
    for side in SIDES:
        unread |= unread_files(project, day.recon, side, day.date)
        if rereading:
            unread |= dict.fromkeys(changed_files(project, pins.terms, side, pins.side(side)), day.date)
    if unread:
        path, when = min(unread.items())
        more = f", and so do {len(unread) - 1:,} more" if len(unread) > 1 else ""
        yield f"{path} holds something that was never read{more}. Use `tieout restate {when} --reason TEXT`."


def close(project: Project, person: Person, recon: str, last: date, reason: str | None = None) -> Closing:
    """Close every day up to and including this one. All of them must be published and signed."""
    records = project.store.records
    person.acting("close", recon)
    reason = checked_note(reason)
    with records.writing() as connection:
        closed, days = closed_through(records, recon), standings(records, recon, last=last)
        require_finished(History(project.store, recon))
        if closed and last <= closed:
            raise HumanError(f"{recon} is already closed through {closed}.")
        if recon in recon_names(project.root) and (waiting := waiting_days(project, recon, last)):
            raise HumanError(f"{waiting[0]} is not published, so the period cannot be closed.")
        if not days:
            raise HumanError(f"{recon} has no published day up to {last}.")
        if unsigned := [day for day, standing in days.items() if standing.state != "signed"]:
            raise HumanError(f"{counted(len(unsigned), 'day')} must be signed first, starting with {unsigned[0]}.")
        number, by = next_id(connection, schema.periods), Actor.of(person)
        closing = Closing(id=number, recon=recon, date=last, by=by, at=journal.now(), reason=reason, action="close")
        add(connection, closing)
    return closing


def reopen(project: Project, person: Person, recon: str, first: date, reason: str) -> Closing:
    """Reopen this day and those after it. Their sign-offs stand until a revision voids them."""
    records = project.store.records
    person.acting("reopen", recon)
    reason = checked_reason(reason)
    with records.writing() as connection:
        closed = closed_through(records, recon)
        if closed is None or first > closed:
            raise HumanError(f"{first} of {recon} is not closed.")
        last = max(first, History(project.store, recon).days()[0]) - DAY
        number, by = next_id(connection, schema.periods), Actor.of(person)
        closing = Closing(id=number, recon=recon, date=last, by=by, at=journal.now(), reason=reason, action="reopen")
        add(connection, closing)
    return closing


def _require_turn(desk: Desk, standing: Standing, step: Step, actor: Actor, day: date) -> list[requests.Request]:
    """The request that this step answers, if it answers one."""
    submission = standing.submission
    if standing.approval:
        raise HumanError(f"{day} is already signed: {standing.approval.by} approved it.")
    if step == "submit":
        if submission:
            expired = " The request has expired: rerun or void it." * (standing.state == "expired")
            raise HumanError(f"{submission.by} has already submitted {day}.{expired}")
        return []
    if submission is None:
        raise HumanError(f"Revision {standing.revision} of {day} has not been submitted.")
    if step == "approve" and submission.by.may_be(actor):
        raise HumanError(f"{submission.by.name} submitted {day}, so a different person must approve it.")
    return [requests.waiting_for(desk.records, "approval", submission.id)]
