"""What may be cleared by hand: limits, the need for a second person, and lines that are no longer free."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal, localcontext
from typing import Any, Literal

from ..database import identifier, rows
from ..days.decided import decisions_for
from ..days.history import History
from ..errors import HumanError, quote
from ..fields import DIFFERENCES, EXACT, money
from ..matching.by_hand import LineRef
from ..rulebook.limits import for_currency
from ..rulebook.rules import Rules
from ..rulebook.words import spoken
from . import requests
from .access import Person
from .choice import Choice
from .day import OpenDay
from .decisions import Sitting, as_shown
from .records import Decision, Shown
from .standing import standings

Row = Mapping[str, Any]
Clearing = Literal["match", "write_off"]
MOST_MATCHED = 500
_LINE = ", ".join(LineRef.model_fields)
EVERYONE = Person.declared("Tieout")


def net(breaks: Sequence[Row], measure: str) -> Decimal:
    with localcontext(EXACT):
        return sum((Decimal(row[DIFFERENCES[measure]] or 0) for row in breaks), Decimal(0))


def gross(breaks: Iterable[Row], measure: str) -> Decimal:
    with localcontext(EXACT):
        return sum((net([row], measure).copy_abs() for row in breaks), Decimal(0))


def removed_by(decision: Decision) -> str:
    """What a write-off or a hand match takes out of the books, for whoever is to second it."""
    size, breaks = net if decision.action == "match" else gross, [shown.model_dump() for shown in decision.breaks]
    sizes = {currency: size(alike, "amount") for currency, alike in _by_currency(breaks).items()}
    sizes["in base currency"] = size(breaks, "base_amount")
    return ", ".join(f"{money(each.copy_abs())} {unit or ''}".strip() for unit, each in sizes.items() if each)


def needs_second(day: OpenDay, breaks: Sequence[Row]) -> str | None:
    """Why a hand match of these breaks needs a second person, if it does."""
    if _unbalanced(day.rules, breaks):
        return "it does not balance"
    if not all(_unbalanced(day.rules, [row]) for row in breaks):
        return "one of its breaks has no difference for the others to offset"
    test, parameters = Choice.of(breaks).test
    with day.seen_by(EVERYONE) as database:  # under a mask, two accounts look alike
        for field in day.rules.walls:
            query = f"select count(distinct [{identifier(field)}]) from break_lines where {test}"
            if database.execute(query, parameters).fetchall()[0][0] > 1:
                return f"it spans more than one {spoken(field)}"
    return None


def _by_currency(breaks: Iterable[Row]) -> dict[str | None, list[Row]]:
    grouped = defaultdict(list)
    for row in breaks:
        grouped[row["currency"]].append(row)
    return grouped


def _unbalanced(rules: Rules, breaks: Sequence[Row]) -> list[str]:
    currency = {"base_amount": rules.base_currency}
    tolerances = {name: rules.tolerance.of(name, currency.get(name, breaks[0]["currency"])) for name in rules.measures}
    return [name for name in rules.measures if net(breaks, name).copy_abs() > tolerances[name]]


def require_clearable(now: Sitting, action: Clearing, breaks: Sequence[Row], answering: int | None = None) -> None:
    rules = now.day.rules
    if action == "match":
        if not 2 <= len(breaks) <= MOST_MATCHED:
            raise HumanError(f"A hand match joins from 2 to {MOST_MATCHED} breaks.")
        if len({row["currency"] for row in breaks}) > 1:
            raise HumanError("Lines in different currencies are never matched.")
    for together in [breaks] if action == "match" else [[row] for row in breaks]:
        if action == "write_off" and not _unbalanced(rules, together):
            raise HumanError(f"{together[0]['break_id']} has no difference to write off. Accept it instead.")
        _require_within_limit(now, together)
    if action == "write_off" and len(breaks) > 1:
        _require_within_total(now, breaks)
    if rules.kind == "positions" or any(row["bucket"] == "timing_break" for row in breaks):
        now.require_unsigned("these lines stay as they are: they are not carried into a later day")
    require_no_later_signature(now)
    _require_still_open(now, breaks)
    _require_unclaimed(now, breaks, answering)


def _require_within_limit(now: Sitting, breaks: Sequence[Row]) -> None:
    """The limit holds for what a hand match leaves over too, or that would be a way round it."""
    rules, limits, first = now.day.rules, now.desk.project.settings.review.write_off_limit, breaks[0]
    unbalanced = _unbalanced(rules, breaks)
    is_one_sided = len(breaks) == 1 and not (first["left_lines"] and first["right_lines"])
    if "quantity" in unbalanced and not (is_one_sided and len(unbalanced) > 1):
        raise HumanError(f"The quantities of {first['break_id']} differ, and no limit in money covers that.")
    for measure, currency in (("amount", first["currency"]), ("base_amount", rules.base_currency)):
        size, limit = net(breaks, measure).copy_abs(), for_currency(limits, currency, Decimal(0))
        if measure in unbalanced and size > limit:
            raise _over(f"{first['break_id']} would lose a difference of", size, currency, limit, "write_off_limit")


def _require_within_total(now: Sitting, breaks: Sequence[Row]) -> None:
    """Many small breaks add up to a large write-off, and so do the lines of a large break that was unmatched."""
    review = now.desk.project.settings.review
    sizes = [(currency, gross(alike, "amount")) for currency, alike in _by_currency(breaks).items()]
    for currency, size in (*sizes, (now.day.rules.base_currency, gross(breaks, "base_amount"))):
        limit = for_currency(
            review.write_off_total, currency, for_currency(review.write_off_limit, currency, Decimal(0))
        )
        if size > limit:
            raise _over(f"These {len(breaks):,} breaks come to", size, currency, limit, "write_off_total")


def _over(said: str, size: Decimal, currency: str | None, limit: Decimal, setting: str) -> HumanError:
    amount = f"{money(size)} {currency or ''}".rstrip()
    return HumanError(f"{said} {amount}, and the limit is {money(limit)}. It is `review.{setting}` in tieout.yaml.")


def require_no_later_signature(now: Sitting) -> None:
    later = standings(now.desk.records, now.day.recon, first=now.applies_on)
    signed = [day for day, standing in later.items() if standing.state == "signed"]
    if signed and now.day.rules.kind == "transactions":
        raise HumanError(
            f"This would change the items that {signed[0]} opened with, and void its sign-off. "
            f"Take the decision on {signed[-1]} or a later day."
        )


def _require_still_open(now: Sitting, breaks: Sequence[Row]) -> None:
    """Clearing a line that has since met its partner would only turn the partner into a break."""
    newest = History(now.desk.project.store, now.day.recon).days()[-1]
    carried = [row for row in breaks if row["bucket"] != "timing_break" and now.day.rules.kind == "transactions"]
    if carried and newest != now.day.date:
        with now.desk.open(EVERYONE, now.day.recon, newest).seen_by(EVERYONE) as database:
            test, parameters = Choice.of(carried).test
            there = figures(map(as_shown, rows(database, f"from breaks where {test}", parameters)))
        if gone := figures(map(as_shown, carried)) - there:
            raise HumanError(f"{min(gone)[0]} had cleared or changed by {newest}. Decide it there, or accept it here.")


def _require_unclaimed(now: Sitting, breaks: Sequence[Row], answering: int | None) -> None:
    """A line goes to the first decision that names it, so a second would be recorded and do nothing."""
    waiting = [request.subject for request in requests.live_requests(now.desk.records, kind="second")]
    terms, history = now.day.revision.pins.terms, History(now.desk.project.store, now.day.recon)
    last = date.max if now.day.rules.kind == "transactions" else terms.date
    made = decisions_for(history, terms.model_copy(update={"date": last}), now.day.revision.pins.opening)
    claimed = {line for each in made if each.action != "unmatch" for line in each.lines}
    choice = Choice.of(breaks)
    test, parameters = choice.test
    pending = now.database.execute(
        f"select break_id from taken where {test} and id in (select unnest($waiting::bigint[])) limit 1",
        parameters | {"waiting": [number for number in waiting if number != answering]},
    ).fetchall()
    pending += (
        [(name,) for name, lines in lines_by_break(now, choice).items() if claimed & set(lines)] if claimed else []
    )
    if pending:
        raise HumanError(f"{quote(pending[0][0])} is already in a write-off or a hand match. See its history.")


def lines_by_break(now: Sitting, choice: Choice) -> dict[str, list[LineRef]]:
    test, parameters = choice.test
    query = f"select break_id, {_LINE} from break_lines semi join (from queue where {test}) using (break_id)"
    by_break = defaultdict(list)
    for line in rows(now.database, f"{query} order by break_id, line", parameters):
        by_break[line["break_id"]].append(LineRef(**line_ref(line)))
    return by_break


def line_ref(line: Row) -> dict[str, Any]:
    return {name: line[name] for name in LineRef.model_fields}


def figures(breaks: Iterable[Shown]) -> set[tuple[Any, ...]]:
    """What must not have changed. A new trace may name another cause."""
    return {
        tuple(shown.model_dump(exclude={"key", "proved_cause", "suspected_cause", "until"}).values())
        for shown in breaks
    }
