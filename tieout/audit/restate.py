"""Restating: new revisions for a range of days, and then for the later days that were built on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from ..days.closed import require_open
from ..days.history import History
from ..days.opened import rules_of, shelf_of
from ..days.opening import opening_after, taken_from
from ..days.plan import Request, has_rule_file
from ..days.revision import Revision
from ..days.unfinished import ACTION, Unfinished, unfinished
from ..errors import HumanError, Refusal
from ..project import Project
from ..rulebook.versions import Rulebook
from ..store import journal
from ..store.objects import Objects

#: Runs one day through the pipeline, and gives its current revision.
RunDay = Callable[[date, Request], Revision]


@dataclass(frozen=True)
class Restated:
    before: Revision | None
    """None for a day that was put in before published ones."""
    after: Revision
    follows: bool = False

    @property
    def is_new(self) -> bool:
        return self.before is None or self.before.number != self.after.number


def days_to_restate(project: Project, recon: str, first: date, last: date, request: Request) -> list[date]:
    """The published days of the range, and any that today's calendar puts among them."""
    history = History(project.store, recon)
    published = history.days()
    days = [day for day in published if first <= day <= last]
    if request.mode == "restate" and _carries(history) and has_rule_file(project, recon, last):
        gaps = sorted(set(Rulebook(project.root, recon).business_days(first, min(last, published[-1]))) - set(days))
        if gaps and (after := min(day for day in published if day > gaps[-1])) > last:
            raise HumanError(f"{after} does not yet take its open lines from {gaps[-1]}. Add `--to {after}`.")
        days = sorted(days + gaps)
    if not days:
        when = f"{first} is not" if first == last else f"No day from {first} to {last} is"
        raise HumanError(f"{when} published, so there is nothing to restate. Use `tieout run`.")
    return days


def has_days_to_restate(history: History, first: date, last: date) -> bool:
    """One of the range is published or, where lines are carried, a later one is, before which a day may be put."""
    end = date.max if _carries(history) else last
    return any(first <= day <= end for day in history.days())


def restate(project: Project, recon: str, first: date, last: date, request: Request, run: RunDay) -> Iterator[Restated]:
    """What the request says of a side is for the first day alone.

    The journal has the intent before any day changes, so whatever stops this, it shows and can be finished."""
    if not (request.reason or "").strip():
        raise HumanError("Give a reason: it is kept with each new revision.")
    history, days = History(project.store, recon), days_to_restate(project, recon, first, last, request)
    require_open(project.store.records, recon, days[0])
    earlier, numbers = unfinished(history), _numbers(history, days[0])
    entry = _note(project, recon, days[0], "begun", last=days[-1], request=request.model_dump())
    [begun] = [each for each in unfinished(history) if each.entry == entry]
    try:
        yield from _carry_out(project, begun, [other for other in earlier if _covers(begun, other)], run)
    except Refusal:
        if _numbers(history, days[0]) == numbers:
            _note(project, recon, days[0], "refused", ends=[begun.entry])
        raise


def finish(project: Project, begun: Unfinished, run: RunDay) -> Iterator[Restated]:
    """The whole range runs again, since a file or rule may have been put right since. A day that is done stays."""
    require_open(project.store.records, begun.recon, begun.first)
    return _carry_out(project, begun, [], run)


def is_stale(objects: Objects, before: Revision, day: Revision) -> bool:
    """Whether a day was built on something other than what the day before now leaves."""
    rules = rules_of(objects, day.pins.terms)
    taken = taken_from(before, day.pins.opening)
    return rules.kind == "transactions" and opening_after(before, rules).content != taken.content


def _carry_out(project: Project, begun: Unfinished, covered: list[Unfinished], run: RunDay) -> Iterator[Restated]:
    history, request = History(project.store, begun.recon), Request.model_validate(begun.request)
    for day in days_to_restate(project, begun.recon, begun.first, begun.last, request):
        asked = request if day == begun.first else Request(mode=request.mode, reason=request.reason)
        yield Restated(history.current(day), run(day, asked))

    follow, day = Request(mode="follow", reason=f"Follows {begun.first}: {request.reason}"), begun.last
    # The next day is looked up each time, so that one that another run publishes meanwhile follows too.
    while later := [each for each in history.days() if each > day]:
        before, current = history.between(day, later[0])
        day = current.date
        was_cut_short = current.number > 1 and history.latest(current, "workbook") is None
        if was_cut_short or is_stale(project.store.objects, before, current):
            yield Restated(current, run(day, follow), follows=True)
    _note(project, begun.recon, begun.first, "done", ends=[each.entry for each in (*covered, begun)])


def _covers(one: Unfinished, other: Unfinished) -> bool:
    does_as_much = one.request["mode"] in ("restate", other.request["mode"])
    return does_as_much and one.first <= other.first and other.last <= one.last


def _carries(history: History) -> bool:
    return any(not shelf_of(newest).holds_positions for newest in history.before(date.max))


def _numbers(history: History, first: date) -> list[tuple[date, int]]:
    return [(revision.date, revision.number) for revision in history.between(first, date.max)]


def _note(project: Project, recon: str, day: date, status: str, **detail: object) -> int:
    entry = journal.Entry(operator=project.operator, action=ACTION, status=status, recon=recon, date=day, detail=detail)
    return journal.record(project.store.records, entry)
