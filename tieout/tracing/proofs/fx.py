"""FX: each side converted the amount correctly, but at its own rate."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ...fields import DATES
from ..books import ZERO, Books, Standards, Wording, Words, count, figure, shown, total
from ..cases import LEFT, RECORD, RIGHT, Case, Line, usable
from ..claims import Citation, Rejected, line_record
from ..terms import Term

#: A reference rate belongs to a line if it is no older than this, and no later than the line.
OLDEST_RATE = dt.timedelta(days=10)
#: Among several days' rates one will fit a small amount by chance, so they must explain this many steps of rounding.
BEYOND_CHANCE = 100


class Used(NamedTuple):
    """The rate that one side is shown to have used."""

    rate: Decimal
    """Units of the base currency for one unit of the amount, however the line quotes it."""
    lines: list[Line]
    term: Term | None

    def __str__(self) -> str:
        if self.term:
            return count(round(self.rate, 6))
        if len(self.lines) > 1 and len({line["fx_rate"] for line in self.lines}) > 1:
            return f"an average of {count(round(self.rate, 6))}"
        return count(self.lines[0]["fx_rate"])


def other_rate(books: Books, cites: tuple[Citation, ...]) -> Words:
    if len(cites) != 2 or books.case.is_one_sided:
        raise Rejected("FX needs two rates, one for each side.")
    if "base_amount" not in books.totals:
        return _only_the_rates(books, cites)
    if cites[LEFT].record.startswith("line:") and books.case.line(cites[LEFT])["side"] == RIGHT:
        cites = cites[::-1]
    unit = books.base_unit()
    left, right = _used(books, LEFT, cites[LEFT], unit), _used(books, RIGHT, cites[RIGHT], unit)
    if left.rate == right.rate:
        raise Rejected("Both sides used the same rate.")
    amount = books.totals["amount"][LEFT]
    effect = amount * (left.rate - right.rate)
    if (left.term or right.term) and abs(effect) < BEYOND_CHANCE * unit:
        raise Rejected("So small a difference could fit a reference rate by chance.")
    books.restate("base_amount", LEFT, books.totals["base_amount"][LEFT] - effect, books.base_rounding(), exact=True)
    books.settled += ("fx_rate",)
    return lambda: _wording(books, left, right, amount, effect)


def _only_the_rates(books: Books, cites: tuple[Citation, ...]) -> Words:
    """Where rates are compared and base amounts are not, two rates prove the break as two dates prove timing."""
    left, right = sorted((books.case.line(citation, "fx_rate") for citation in cites), key=lambda line: line["side"])
    if left["side"] == right["side"] or left["fx_rate"] == right["fx_rate"] or not books.rates_differ():
        raise Rejected("The two sides' rates do not differ by more than their tolerance.")
    books.settled += ("fx_rate",)

    def words() -> Wording:
        used = [Used(line["fx_rate"], [line], None) for line in (left, right)]
        step = f"rate {used[LEFT]} − {used[RIGHT]} = {count(used[LEFT].rate - used[RIGHT].rate)}"
        return _said(books, used[LEFT], used[RIGHT], [step])

    return words


def _used(books: Books, side: int, citation: Citation, unit: Decimal) -> Used:
    lines, term = books.lines[side], None
    if citation.record.startswith("line:"):
        if books.case.line(citation, "fx_rate")["side"] != side:
            raise Rejected("FX needs two rates, one for each side.")
        if len(lines) == 1:
            return Used(_verified(lines[0], lines[0]["fx_rate"], unit, True), lines, None)
    else:
        rates_of_line = rates_for(books.standards, books.case, lines[0])
        term = usable(next((each for each in rates_of_line if each.id == citation.record), None), citation, ("rate",))
        if any(line.get("fx_rate") is not None for line in lines):
            raise Rejected("That side states its own rate, so a reference rate cannot stand in for it.")
    rates = [_verified(line, term.value / term.per if term else line.get("fx_rate"), unit, not term) for line in lines]
    if term:
        return Used(rates[0], lines, term)
    if len(set(rates)) == 1:
        return Used(rates[0], lines, None)
    if not (amount := total(lines, "amount")):
        raise Rejected("One side's amounts add up to zero, so it has no rate.")
    average = sum((line["amount"] * rate for line, rate in zip(lines, rates, strict=True)), ZERO) / amount
    return Used(average, lines, None)


def _verified(line: Line, rate: Decimal | None, unit: Decimal, may_invert: bool) -> Decimal:
    """The rate, as a multiplier, if it turns the line's amount into its base amount."""
    amount, base = line.get("amount"), line.get("base_amount")
    if not rate or rate < 0 or amount is None or base is None:
        raise Rejected("A line lacks the rate, amount or base amount that FX is proved from.")
    if abs(abs(amount) * rate - abs(base)) < unit:
        return rate
    if may_invert and abs(abs(amount) / rate - abs(base)) < unit:
        return 1 / rate
    raise Rejected(
        f"The rate does not give that side's base amount: {figure(amount)} × {count(round(rate, 8))} = "
        f"{shown('base_amount', amount * rate)}, not {figure(base)}."
    )


def _days(standards: Standards, line: Line) -> list[dt.date]:
    return [line[field] for field in DATES if line.get(field)] or [standards.day.date]


def rates_for(standards: Standards, case: Case, line: Line) -> Iterator[Term]:
    """The reference rates that a line could have been converted at, newest first."""
    days = _days(standards, line)
    first, last = min(days), max(days)
    return (
        term
        for term in standards.rates.get(case.currency, ())
        if term.day and term.day <= last and first - term.day <= OLDEST_RATE
        # A notice may give the rate of one deal, which says nothing about any other.
        if term.reference in (None, line.get("reference")) and (term.line is None or _is_in(case, term.line))
    )


def _is_in(case: Case, number: int) -> bool:
    return any(line[RECORD] == line_record(number) for lines in case.lines for line in lines)


def _wording(books: Books, left: Used, right: Used, amount: Decimal, effect: Decimal) -> Wording:
    steps = [
        f"{name} {figure(total(used.lines, 'amount'))} at {used} = {figure(total(used.lines, 'base_amount'))}"
        for name, used in zip(books.standards.names, (left, right), strict=True)
    ]
    rates = f"{count(round(left.rate, 8))} − {count(round(right.rate, 8))}"
    steps.append(f"{shown('amount', amount)} × ({rates}) = {shown('base_amount', effect)} in the base amount")
    return _said(books, left, right, steps)


def _said(books: Books, left: Used, right: Used, steps: list[str]) -> Wording:
    names = books.standards.names
    read: list[tuple[Line | Term, str]] = []
    for used in (left, right):
        read += [(used.term, "value")] if used.term else [(line, "fx_rate") for line in used.lines]
    currency = books.case.currency or "it"
    clause = f"{names[LEFT]} converted {currency} at {left} and {names[RIGHT]} at {right}"
    at_fault, remark, authorities = _against_reference(books, (left, right))
    read += [(term, "value") for term in authorities if term not in (left.term, right.term)]
    return Wording(clause + remark, steps, read, at_fault, clause + remark)


def _against_reference(books: Books, used: tuple[Used, Used]) -> tuple[int | None, str, list[Term]]:
    """Which side is off the day's reference rate. Where two authorities disagree, both are shown and neither rules."""
    if not books.standards.rates:
        return None, "", []
    rates = [term for term in rates_for(books.standards, books.case, used[LEFT].lines[0]) if term.checked]
    day = _days(books.standards, used[LEFT].lines[0])[0]
    latest = next((term.day for term in rates if term.day and term.day <= day), None)
    authorities = [term for term in rates if term.day == latest]
    if not authorities:
        return None, "", []
    findings = {tuple(_is_quote_of(side, term) for side in used) for term in authorities}
    if len(findings) > 1:
        values = " and ".join(count(round(term.value / term.per, 6)) for term in authorities)
        return None, f", and the reference rates of {latest} disagree ({values})", authorities
    [agrees] = findings
    if agrees[LEFT] == agrees[RIGHT]:
        value = count(round(authorities[0].value / authorities[0].per, 6))
        return None, f", against a reference rate of {value} on {latest}", authorities[:1]
    off = LEFT if agrees[RIGHT] else RIGHT
    names = books.standards.names
    remark = f"; {names[1 - off]} has the reference rate of {latest}"
    stale = next((term for term in rates if _is_quote_of(used[off], term)), None)
    if stale:
        return off, f"{remark}, and {names[off]} that of {stale.day}", [authorities[0], stale]
    return off, f"{remark}, and {names[off]} does not", authorities[:1]


def _is_quote_of(used: Used, term: Term) -> bool:
    """Whether a side's rate is this reference rate, either way up, to the places that it states (at least four)."""
    reference = term.value / term.per
    if used.term:
        return used.rate == reference
    rates = {line["fx_rate"] for line in used.lines}
    places = max(4, *(-rate.as_tuple().exponent for rate in rates))
    return rates in ({round(reference, places)}, {round(1 / reference, places)})
