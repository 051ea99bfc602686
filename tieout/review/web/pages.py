"""The pages that people read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from datetime import date
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ...database import Database, rows
from ...days.cautions import cautions_of
from ...days.closed import closed_through
from ...days.history import History, recons_of
from ...days.trace import unchecked_facts
from ...matching.decided import HAND_MATCH, WRITE_OFF
from ...matching.summary import TOP_FIRST
from .. import by_hand, outbox, queue, signoff
from ..choice import Choice, chosen, state_of
from ..clearing import needs_second
from ..day import OpenDay
from ..decisions import answer_to, load_decision
from ..desk import NotFound
from ..overview import overview_of
from ..records import Actor
from ..requests import Request, live_requests
from ..standing import standing_of
from ..story import fields_of, reason_for, tell
from .site import site

routes = Blueprint("pages", __name__)
DAY = "/days/<recon>/<day:day>"
DAYS_IN_TREND = 20
DAYS_A_PAGE = 30
MOST_LISTED = 50
MOST_COMPARED = 10


@contextmanager
def looking(recon: str, day: date) -> Iterator[tuple[OpenDay, Database]]:
    """The only way from a page to a day's rows."""
    g.day = opened = site().desk.open(g.person, recon, day)
    g.standing = standing_of(site().desk.records, recon, day)
    with opened.seen_by(g.person) as database:
        yield opened, database


def filter_asked() -> queue.Filter:
    return queue.Filter(**{each.name: request.args.get(each.name, "")[:200] for each in fields(queue.Filter)})


def choice_in(form: Any) -> Choice:
    return Choice(tuple(dict.fromkeys(form.getlist("break"))), form.get("finding") or None, form.get("seen", ""))


@routes.get("/")
def overview() -> str:
    project = site().project
    recons = [overview_of(project, g.person, name, DAYS_IN_TREND) for name in _recons()]
    return render_template("overview.html", recons=recons, waiting=len(_requests()))


@routes.get("/days/<recon>")
def days(recon: str) -> str:
    if recon not in _recons():
        raise NotFound("There is no reconciliation of that name.")
    before = request.args.get("before", date.max, date.fromisoformat)
    return render_template("days.html", recon=overview_of(site().project, g.person, recon, DAYS_A_PAGE, before))


@routes.get(DAY)
def day(recon: str, day: date) -> str:
    project = site().project
    history = History(project.store, recon)
    with looking(recon, day) as (opened, database):
        shown: dict[str, Any] = {"counts": queue.counts_of(database), "findings": queue.findings_of(database)}
        shown["totals"] = queue.totals_of(database, "breaks")
    if g.person.sees_whole(recon):
        shown["cautions"] = list(cautions_of(opened.revision, opened.rules))
        shown["facts"] = unchecked_facts(project.store, opened.trace)
        if g.standing.state != "signed":
            shown["obstacles"] = [
                *signoff.obstacles(project, opened, g.person),
                *signoff.unread_obstacles(project, opened),
            ]
            shown["is_behind"] = signoff.is_behind(project, opened)
    published, closed = history.days(), closed_through(project.store.records, recon)
    place, submission = published.index(day), g.standing.submission
    return render_template(
        "day.html",
        earlier=published[place - 1] if place else None,
        later=next(iter(published[place + 1 :]), None),
        edition=history.latest(opened.revision, "workbook"),
        closed=closed if closed and day <= closed else None,
        is_own=submission and submission.by.may_be(Actor.of(g.actor)),
        dagster=f"{project.settings.review.dagster_url.rstrip('/')}/assets/{recon}/reconcile?view=partitions&partition={day}",
        **shown,
    )


@routes.get(f"{DAY}/breaks")
def breaks(recon: str, day: date) -> str:
    asked = filter_asked()
    with looking(recon, day) as (_, database):
        listed, totals, page = queue.page_of(database, asked, request.args.get("page", 1, int))
        counts = queue.counts_of(database)
    given = {name: value for name, value in asdict(asked).items() if value}
    return render_template("breaks.html", listed=listed, totals=totals, page=page, counts=counts, given=given)


@routes.get(f"{DAY}/breaks/<break_id>")
def one_break(recon: str, day: date, break_id: str) -> str:
    with looking(recon, day) as (opened, database):
        story, seen = tell(database, opened, g.person, break_id), state_of(database, Choice((break_id,)))
    return render_template("break.html", story=story, seen=seen, fields=fields_of(opened.rules))


@routes.get(f"{DAY}/next")
def next_break(recon: str, day: date) -> ResponseReturnValue:
    """The largest break that nobody has acted on, after the one just seen."""
    with looking(recon, day) as (_, database):
        found = queue.next_undecided(database, request.args.get("after", ""))
    if found is None:
        g.visit.notes.append(("good", "No other break is undecided."))
        return redirect(url_for(".day", recon=recon, day=day))
    return redirect(url_for(".one_break", recon=recon, day=day, break_id=found))


@routes.get(f"{DAY}/decide")
def several(recon: str, day: date) -> ResponseReturnValue:
    asked = choice_in(request.args)
    choice = Choice(asked.break_ids, asked.finding)
    with looking(recon, day) as (opened, database):
        if not (choice.break_ids or choice.finding):
            g.visit.notes.append(("bad", "Tick the breaks to decide together."))
            return redirect(url_for(".breaks", recon=recon, day=day))
        shown = _listing(database, choice)
        if not shown["listed"]:
            raise NotFound("This day has no such break or finding.")
        picked = chosen(database, choice) if choice.break_ids else []
        seen, (test, parameters) = state_of(database, choice), choice.test
        query = f"from break_lines where {test} order by side, line limit {MOST_LISTED}"
        shown["lines"] = rows(database, query, parameters) if 0 < len(picked) <= MOST_COMPARED else []
    may_match = len(picked) > 1 and len(shown["totals"]) == 1
    return render_template(
        "several.html",
        choice=choice,
        seen=seen,
        fields=fields_of(opened.rules),
        may_match=may_match,
        second_because=may_match and needs_second(opened, picked),
        **shown,
    )


@routes.get(f"{DAY}/lines")
def lines(recon: str, day: date) -> str:
    """With nothing to search for, it lists what people matched or wrote off."""
    words = filter_asked().q.strip()
    test, parameters = queue.line_search(words) if words else ("pass in $passes", {"passes": [HAND_MATCH, WRITE_OFF]})
    with looking(recon, day) as (opened, database):
        query = f"from lines where {test} order by group_id, side, line limit {MOST_LISTED + 1}"
        found = rows(database, query, parameters) if words or opened.revision.pins.decisions else []
    shown = {"lines": found[:MOST_LISTED], "has_more": len(found) > MOST_LISTED, "fields": fields_of(opened.rules)}
    return render_template("lines.html", words=words, **shown)


@routes.get(f"{DAY}/groups/<int(max=9999999999):group>")
def group(recon: str, day: date, group: int) -> str:
    with looking(recon, day) as (opened, database):
        found = by_hand.group_lines(database, group)
    if not found:
        raise NotFound(f"This day has no group {group}.")
    shown = {"seen": by_hand.group_state(found), "is_by_hand": found[0]["pass"] in (HAND_MATCH, WRITE_OFF)}
    return render_template("group.html", lines=found, group=group, fields=fields_of(opened.rules), **shown)


@routes.get("/decisions/<int:number>")
def decision(number: int) -> str:
    """Shown only to someone who sees all of its breaks."""
    records = site().desk.records
    made = load_decision(records, number)
    choice = Choice(tuple(shown.break_id for shown in made.breaks))
    if not g.person.sees(made.recon):
        raise NotFound(f"There is no decision {number}.")
    with looking(made.recon, made.date) as (opened, database):
        shown = _listing(database, choice)
    if not (g.person.sees_every_row(made.recon) or 0 < shown["count"] == len(made.breaks)):
        raise NotFound(f"There is no decision {number}.")
    is_open_match = made.action == "match" and not made.by_hand and shown["count"] == len(made.breaks)
    return render_template(
        "decision.html",
        second_because=is_open_match
        and g.actor.may("second", made.recon)
        and needs_second(opened, [each.model_dump() for each in made.breaks]),
        decision=made,
        answer=answer_to(records, made),
        reason=reason_for(g.person, made.recon, made.by.name, made.reason),
        asked=next((each for each in live_requests(records, subject=number) if each.kind != "approval"), None),
        is_own=made.by.may_be(Actor.of(g.actor)),
        **shown,
    )


@routes.get("/requests")
def requests() -> str:
    found = _requests()
    expired = [each for each in found if each.has_expired]
    return render_template("requests.html", expired=expired, waiting=[each for each in found if each not in expired])


@routes.get("/notices")
def notices() -> str:
    person, project = g.actor.using("notices"), site().project
    listed = outbox.listed(site().desk.records, list(filter(person.sees, recons_of(project))))
    return render_template("notices.html", notices=listed, destinations=list(project.settings.notifications))


def _recons() -> list[str]:
    return list(filter(g.person.sees, recons_of(site().project)))


def _requests() -> list[Request]:
    return [each for each in live_requests(site().desk.records) if _concerns_them(each)]


def _concerns_them(asked: Request) -> bool:
    """Someone who sees a part of a day learns only of requests that lie wholly inside that part."""
    desk = site().desk
    if g.person.sees_whole(asked.recon) or not g.person.sees(asked.recon) or asked.kind == "approval":
        return bool(g.person.sees_whole(asked.recon))
    choice = Choice(tuple(shown.break_id for shown in load_decision(desk.records, asked.subject).breaks))
    test, parameters = choice.test
    with desk.open(g.person, asked.recon, asked.date).seen_by(g.person) as database:
        found = database.execute(f"select count(*) from breaks where {test}", parameters).fetchall()
    return found == [(len(choice.break_ids),)]


def _listing(database: Database, choice: Choice) -> dict[str, Any]:
    test, parameters = choice.test
    totals = queue.totals_of(database, f"(from breaks where {test})", parameters)
    query = f"select {queue.LISTED}, finding from queue where {test} order by {TOP_FIRST} limit {MOST_LISTED}"
    return {"listed": rows(database, query, parameters), "totals": totals, "count": sum(t["breaks"] for t in totals)}
