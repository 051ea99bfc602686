"""One break, told for the person who must decide it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from ..database import Database, rows, sql
from ..fields import DIFFERENCES, MEASURES, SIDES, in_order, money, plain
from ..rulebook.limits import for_currency
from ..rulebook.rules import Rules
from ..rulebook.words import counted, describe_pass, spoken
from .access import Person
from .choice import FINDING_ID, Choice, chosen
from .day import OpenDay

Row = dict[str, Any]
MOST_LINES = 200
MOST_EVENTS = 200
_TELLING = ("reference", "amount", "currency", "posting_date", "account", "quantity", "description")
#: Each side has its own, so they are not expected to agree.
_OWN = ("id", "batch", "description", "source_system", "preparer")
#: What follows from taking the suggested action, if the cause is not what it seems.
_RISKS = {
    "adjust": "The ledger would be adjusted by {size} for the wrong reason, and the real error would remain.",
    "monitor": "Waiting would leave {size} unexplained, and a real error would be found late.",
    "suppress": "Nobody would look into {size}, and a real error could repeat unseen.",
    "raise_ticket": "The query would go to the wrong place while {size} stays open.",
}


class Compared(NamedTuple):
    field: str
    left: str | None
    right: str | None
    differs: bool
    is_masked: bool


@dataclass(frozen=True)
class Story:
    row: Row
    """Of `queue`."""
    verdict: Row
    summary: str
    compared: list[Compared]
    lines: list[Row]
    rule: list[str]
    risk: str
    entry: list[Row]
    partners: list[Row]
    history: list[Row]


def tell(database: Database, day: OpenDay, person: Person, break_id: str) -> Story:
    [row] = chosen(database, Choice((break_id,)), f"*, {FINDING_ID} as finding_id")
    rules, this, masked = day.rules, {"id": break_id}, person.masked(day.recon)
    lines = rows(database, f"from break_lines where break_id = $id order by side, line limit {MOST_LINES}", this)
    [verdict] = rows(database, "from verdicts where break_id = $id", this) or [{}]
    history = rows(database, sql(__package__, "history"), this | {"most": MOST_EVENTS})
    for event in history:  # a reason that was given for other breaks too may quote them
        event["is_shown"] = event["is_seen_whole"] or person.sees_every_row(day.recon)
        event["reason"] = reason_for(person, day.recon, event["name"], event["reason"]) if event["is_shown"] else None
    numbers = {"id": break_id, "lines": [line["line"] for line in lines], "counterpart": verdict.get("counterpart")}
    return Story(
        row=row,
        verdict=verdict,
        summary=f"{what_differs(rules, row)} {_why(row)}",
        compared=list(_compare(rules, row, lines, masked)),
        lines=lines,
        rule=list(_rule(rules, row, lines)),
        risk=_risk(rules, row),
        entry=rows(database, "from entries where break_id = $id order by all", this) if row["proved_cause"] else [],
        partners=rows(database, sql(__package__, "partners"), numbers) if row["bucket"].endswith("_only") else [],
        history=history,
    )


def reason_for(person: Person, recon: str, author: str, reason: str | None) -> str | None:
    """Someone else's words may quote a masked value."""
    return None if person.masked(recon) and author != person.name else reason


def fields_of(rules: Rules) -> tuple[str, ...]:
    """For a table that may be wider than the page, so those that tell lines apart come first."""
    fields = in_order((*rules.left.fields, *rules.right.fields))
    return tuple(dict.fromkeys((*(field for field in _TELLING if field in fields), *fields)))


def written(field: str, value: object) -> str:
    if isinstance(value, Decimal):
        return f"{Decimal(plain(value)):,f}" if field in ("quantity", "fx_rate") else money(value)
    return "" if value is None else str(value)


def what_differs(rules: Rules, row: Row) -> str:
    left, right, bucket = rules.left.name, rules.right.name, row["bucket"]
    item = row["key"] or "this item"
    if bucket == "timing_break":
        return f"{left} and {right} agree on {item}, but posted it on different days."
    if bucket.endswith("_only"):
        side, has, lacks = ("left", left, right) if bucket == "left_only" else ("right", right, left)
        measure = next((name for name in ("amount", *MEASURES) if row[f"{side}_{name}"] is not None), None)
        size = f" for {_sized(row, measure, row[f'{side}_{measure}'])}" if measure else ""
        return f"{has} has {item}{size}, and {lacks} has nothing to match it."
    order = ("quantity", "amount", "base_amount") if bucket == "quantity_break" else ("amount", "base_amount")
    if measure := next((name for name in order if row[DIFFERENCES[name]]), None):
        ours, theirs = (_sized(row, measure, row[f"{side}_{measure}"] or Decimal(0)) for side in SIDES)
        difference = _at_stake(rules, row, measure)
        return f"For {item}, {left} has {ours} and {right} has {theirs}: a difference of {difference}."
    return f"{left} and {right} do not agree on {item}."


def _sized(row: Row, measure: str, value: Decimal) -> str:
    unit = {"amount": row["currency"] or "", "base_amount": "in base currency", "quantity": "units"}[measure]
    return f"{written(measure, value)} {unit}".strip()


def _at_stake(rules: Rules, row: Row, measure: str) -> str:
    """With the base difference, which can be far the larger when rates differ."""
    size, base = _sized(row, measure, row[DIFFERENCES[measure]].copy_abs()), row["base_difference"]
    if measure == "base_amount" or not base or (measure == "amount" and base == row["difference"]):
        return size
    return f"{size} and, in base amount, {money(base.copy_abs())} {rules.base_currency or ''}".rstrip()


def _why(row: Row) -> str:
    if row["cause"] is None:
        return "It has not been traced."
    cause = " and ".join(map(spoken, row["cause"].split("+")))
    if row["proved_cause"]:
        return str(row["explanation"] or f"The cause is proved: {cause}.")
    return str(row["explanation"] or f"It may be {cause}, which is not proved.").replace(". It may", ", but it may", 1)


def _compare(rules: Rules, row: Row, lines: Sequence[Row], masked: frozenset[str]) -> Iterator[Compared]:
    """Several lines on a side show as their total, or as the values that they hold."""
    for field in in_order(fields_of(rules)):
        shown: list[str | None] = []
        for side in SIDES:
            values = [line.get(field) for line in lines if line["side"] == side]
            values = [row[f"{side}_{field}"]] if field in rules.measures and values else values
            texts = list(dict.fromkeys(written(field, value) for value in values if value is not None))
            shown.append((", ".join(texts) if len(texts) <= 3 else counted(len(texts), "value")) or None)
        is_comparable = row["left_lines"] and row["right_lines"] and field in rules.shared and field not in _OWN
        differs = bool(is_comparable) and shown[0] != shown[1]
        if any(shown) or field in masked:
            yield Compared(field, shown[0], shown[1], differs, field in masked)


def _rule(rules: Rules, row: Row, lines: Sequence[Row]) -> Iterator[str]:
    if number := (row["pass"] or "").partition(".")[0]:
        yield f"Pass {number}: {describe_pass(rules.match[int(number) - 1])}"
    if lines and lines[0]["why"]:
        yield f"The result: {lines[0]['why']}."
    if "amount" in rules.measures:
        tolerance = rules.tolerance.of("amount", row["currency"])
        yield f"A difference of up to {_sized(row, 'amount', tolerance)} is no break."
    judged_in = rules.base_currency if row["base_difference"] else row["currency"]
    threshold = for_currency(rules.materiality, judged_in, Decimal(0))
    yield f"A break is material from {money(threshold)}." if threshold else "Every break is material."


def _risk(rules: Rules, row: Row) -> str:
    measure = next((name for name in ("amount", "base_amount", "quantity") if row[DIFFERENCES[name]]), None)
    if row["bucket"] == "timing_break":
        return "One side has it in the wrong day, which misstates a period if a period ends between the two dates."
    size = _at_stake(rules, row, measure) if measure else "the difference"
    return _RISKS.get(row["action"], "The books could be wrong by {size}.").format(size=size)
