"""Habits: like decisions that reviewers keep taking, each with the change of rules that would take it for them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from ..database import rows
from ..days.history import History
from ..days.opened import calendar_of, open_days
from ..fields import DATES, NUMBERS, TEXTS, money, plain
from ..model import canonical
from ..review.records import Decision, Shown
from ..rulebook.calendar import Calendar, every_day
from ..rulebook.limits import DEFAULT
from ..rulebook.passes import ByKey
from ..rulebook.rules import Rules
from ..rulebook.words import counted, spoken
from ..store import Store
from ..store.schema import decisions
from ..tracing.day import PLACES

#: Decisions, not breaks: one click that accepts fifty breaks is one judgement.
LEAST_DECISIONS = 3
#: How far back from the newest day decisions are counted.
LONGEST_MEMORY_DAYS = 180

Row = dict[str, Any]


class Change(NamedTuple):
    """One edit of a rule file: set the value at a path, or add it to the start or end of the list there."""

    how: str
    path: tuple[str | int, ...]
    value: object


@dataclass(frozen=True)
class Habit:
    said: str
    change: Change
    decisions: tuple[Decision, ...]


class Instance(NamedTuple):
    """One break, or one hand match, of a decision."""

    kind: tuple[Any, ...]
    """Equal for those that are alike."""
    size: Decimal | int
    """What the rule must reach to cover it: business days, or a difference."""
    decision: Decision


def habits_of(store: Store, recon: str, rules: Rules) -> list[Habit]:
    """Those that these rules do not already cover."""
    alike: dict[bytes, list[Instance]] = defaultdict(list)
    history = History(store, recon)
    by_revision: dict[tuple[date, int], list[Decision]] = defaultdict(list)
    for decision in standing_decisions(store, recon, history.days()[-1]):
        by_revision[decision.date, decision.revision].append(decision)
    for (day, number), taken in by_revision.items():
        revision = history.revisions(day, day)[number - 1]
        calendar, lines = calendar_of(store.objects, revision.pins.terms), defaultdict(list)
        with closing(open_days(store.objects, [revision], ["break_lines"])) as database:
            names = [shown.break_id for decision in taken for shown in decision.breaks]
            for line in rows(database, "from break_lines where break_id in (select unnest(?::text[]))", [names]):
                lines[line["break_id"]].append(line)
        for decision in taken:
            for kind, size in _kinds(decision, lines, rules, calendar):
                alike[canonical(kind)].append(Instance(kind, size, decision))
    habits = [_habit(found, rules) for found in alike.values()]
    return [habit for habit in habits if habit and len(habit.decisions) >= LEAST_DECISIONS]


def standing_decisions(store: Store, recon: str, newest: date) -> list[Decision]:
    """Acceptances, hand matches and write-offs that took effect, and were not taken back or contradicted since."""
    query = decisions.select().filter_by(recon=recon).order_by(decisions.c.id)
    taken = [Decision.model_validate(row.body) for row in store.records.rows(query)]
    undone = {each.undoes.partition("/")[0] for each in taken if each.undoes}
    seconded = {each.answers for each in taken if each.action == "second" and str(each.id) not in undone}
    rejected = {shown.break_id: each.id for each in taken if each.action == "reject" for shown in each.breaks}
    stands: dict[str, Callable[[Decision], object]] = {
        "accept": lambda each: all(rejected.get(shown.break_id, 0) < each.id for shown in each.breaks),
        "match": lambda each: each.by_hand and str(each.id) not in undone,
        "write_off": lambda each: each.id in seconded,
    }
    recent = [each for each in taken if each.action in stands and (newest - each.date).days <= LONGEST_MEMORY_DAYS]
    # A carried break that is accepted anew each day is still one case.
    firsts = {(each.action, each.breaks[0].break_id): each for each in reversed(recent) if stands[each.action](each)}
    return sorted(firsts.values(), key=lambda each: each.id)


def _kinds(
    decision: Decision, lines: dict[str, list[Row]], rules: Rules, calendar: Calendar
) -> Iterator[tuple[tuple[Any, ...], Decimal | int]]:
    if decision.action == "match":
        together = [line for shown in decision.breaks for line in lines[shown.break_id]]
        if step := _pass_for(together, rules):
            yield ("pass", step), _days_apart(together, calendar)
        return
    for shown in decision.breaks:
        own = lines[shown.break_id]
        if decision.action == "write_off":
            if shown.bucket == "amount_break" and shown.difference:
                yield ("tolerance", shown.currency), abs(shown.difference)
        elif shown.bucket == "timing_break":
            yield ("window", own[0]["pass"]), _days_apart(own, calendar)
        elif shown.proved_cause and "+" not in shown.proved_cause:
            yield ("suppress", shown.proved_cause, _where(own, "entity", "account", "currency")), 0
        elif _is_unproved_fee(shown):
            assert shown.difference
            yield ("fee", plain(abs(shown.difference)), _where(own, "counterparty", "currency")), 0


def _is_unproved_fee(shown: Shown) -> bool:
    return (
        not shown.proved_cause
        and shown.suspected_cause == "fee"
        and shown.bucket == "amount_break"
        and bool(shown.difference)
    )


def _where(lines: Sequence[Row], *fields: str) -> dict[str, str]:
    values = {field: {line[field] for line in lines} - {None} for field in fields}
    return {field: min(found) for field, found in values.items() if len(found) == 1}


def _pass_for(lines: Sequence[Row], rules: Rules) -> dict[str, Any] | None:
    """The narrowest pass that would have found this match: by an identifier that its lines share, else by amount."""
    counts = sorted(sum(line["side"] == side for line in lines) for side in ("left", "right"))
    if counts[0] != 1 or "amount" not in rules.shared:
        return None
    identifiers = [field for field in rules.shared if field not in (*NUMBERS, *DATES, *TEXTS, *rules.walls)]
    shared = [field for field in identifiers if lines[0].get(field) and len({line.get(field) for line in lines}) == 1]
    if naming := [field for field in shared if field not in PLACES]:
        return {"by": "key", "key": naming[:1]}
    text = [field for field in ("description",) if field in (*rules.left.fields, *rules.right.fields)]
    return {"by": "amount" if counts[1] == 1 else "combination"} | {
        name: fields for name, fields in (("key", shared), ("text", text)) if fields
    }


def _days_apart(lines: Sequence[Row], calendar: Calendar) -> int:
    posted = [line["posting_date"] for line in lines if line["posting_date"]]
    return sum(map(calendar.is_business_day, list(every_day(min(posted), max(posted)))[1:])) if posted else 0


def _habit(found: Sequence[Instance], rules: Rules) -> Habit | None:
    (kind, *about), reach = found[0].kind, max(each.size for each in found)
    taken = tuple({each.decision.id: each.decision for each in found}.values())
    if kind == "pass":
        step = about[0]
        same = [each for each in rules.match if (each.by, list(each.key)) == (step["by"], step.get("key", []))]
        if any(isinstance(each, ByKey) or getattr(each, "within_days", 0) >= reach for each in same):
            return None  # the rules have that pass by now, or it saw these lines and left them, as it does rivals
        way = f"on {spoken(step['key'][0])}" if step["by"] == "key" else f"by {step['by']}"
        change = Change("append", ("match",), step | ({"within_days": reach} if reach else {}))
        return Habit(f"Lines are matched by hand {way}. Add a pass that does so.", change, taken)
    if kind == "window":
        places = [
            place
            for place, step in enumerate(rules.match)
            if isinstance(step, ByKey) and about[0].startswith(f"{place + 1}. ")
        ]
        if not places or getattr(rules.match[places[0]], "within_days", 0) >= reach:
            return None
        change = Change("set", ("match", places[0], "within_days"), reach)
        return Habit(f"Timing breaks are accepted. Allow {counted(int(reach), 'business day')}.", change, taken)
    if kind == "tolerance":
        if rules.tolerance.of("amount", about[0]) >= reach:
            return None
        sizes = {
            name: plain(size) for name, size in (rules.tolerance.amount | {about[0] or DEFAULT: Decimal(reach)}).items()
        }
        said = f"Small differences are written off. Tolerate {money(Decimal(reach))} {about[0] or ''}".strip()
        return Habit(f"{said}.", Change("set", ("tolerance", "amount"), sizes), taken)
    when = {field: (value,) for field, value in about[1].items()}
    if kind == "fee":
        if any((fee.flat, fee.when) == (Decimal(about[0]), when) for fee in rules.trace.fees):
            return None
        fee = {"name": f"Flat fee of {about[0]}", "when": about[1], "flat": about[0]}
        said = f"A difference of {money(Decimal(about[0]))} is accepted as a fee. Add a schedule that proves it."
        return Habit(said, Change("append", ("trace", "fees"), fee), taken)
    if any((row.cause, row.when, row.action) == ((about[0],), when, "suppress") for row in rules.trace.owners):
        return None
    row = {"cause": about[0], "when": about[1], "material": False, "owner": "Review", "action": "suppress"}
    said = f"Breaks proved to be {spoken(about[0])} are accepted. Propose no action on the immaterial ones."
    return Habit(said, Change("prepend", ("trace", "owners"), row), taken)
