"""A scratch copy of one break's figures, which corrections change and the critic then compares."""

import datetime as dt
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from ..rulebook.calendar import DAY, every_day
from ..rulebook.limits import Tolerance
from .cases import LEFT, RIGHT, Case, Line
from .claims import Rejected
from .day import Day
from .terms import Term

ZERO, ONE, CENT = Decimal(0), Decimal(1), Decimal("0.01")
#: What a correction leaves must be inside tolerance, and also no more than this share of what it explained.
NEGLIGIBLE = Decimal("0.01")
#: ISO 4217's currencies that have no minor unit.
WHOLE_UNITS = frozenset("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split())  # noqa: SIM905
#: With no base currency named, whole base amounts this many times the amount are taken to be in such a currency.
SMALL_UNIT = 20
#: So are this many different base amounts, if all are whole.
MANY_AMOUNTS = 20
LABELS = {"quantity": "quantity", "amount": "amount", "base_amount": "base amount"}
LABELS |= {"posting_date": "posting date", "fx_rate": "rate"}


class Wording(NamedTuple):
    """What a correction that held has to say."""

    clause: str
    steps: list[str]
    read: Sequence[tuple[Line | Term, str]]
    """Each record and field that a figure came from."""
    at_fault: int | None = None
    common: str | None = None


#: Corrections give their words on demand, since most that are tried are never shown.
Words = Callable[[], Wording]


class Standards:
    """What is the same for every break of a day: what is compared, how closely, and the reference rates."""

    def __init__(self, day: Day, terms: Sequence[Term]) -> None:
        rules = day.rules
        self.day, self.names, self.measures = day, day.names, rules.measures
        self.rate_tolerance, self.base_currency = rules.tolerance.fx_rate, rules.base_currency
        self.rates: dict[str | None, list[Term]] = {}
        """By currency, newest first."""
        for term in sorted((t for t in terms if t.kind == "rate" and t.day), key=lambda t: (t.day, t.id), reverse=True):
            self.rates.setdefault(term.currency, []).append(term)
        self.tolerances = cache(self._tolerances)
        self.are_apart = cache(self._are_apart)

    @cached_property
    def has_whole_base(self) -> bool:
        """Whether the day's breaks have too many base amounts for all to be whole by chance."""
        whole = f"count(distinct base_amount) >= {MANY_AMOUNTS} and bool_and(base_amount = trunc(base_amount))"
        return bool(self.day.count(f"(select 1 from case_lines having {whole})"))

    def _tolerances(self, currency: str | None) -> dict[str, Decimal]:
        of, base = self.day.rules.tolerance.of, self.base_currency or currency
        return {name: of(name, base if name == "base_amount" else currency) for name in self.measures}

    def _are_apart(self, first: dt.date, second: dt.date, window: int) -> bool:
        """Whether more than `window` business days lie between two dates. A closed day counts as the next open one."""
        early, late = sorted((first, second))
        between = filter(self.day.calendar.is_business_day, every_day(early, late - DAY))
        return next(islice(between, window, None), None) is not None


@cache
def minor_unit(currency: str | None) -> Decimal:
    return ONE if currency in WHOLE_UNITS else Tolerance().of("amount", currency)


def figure(number: Decimal) -> str:
    """An amount as people write it."""
    return count(number) if number % CENT else f"{+number:,.2f}"


def count(number: Decimal) -> str:
    """A quantity, a rate or a factor."""
    return f"{number.normalize():,f}"


def shown(measure: str, number: Decimal) -> str:
    """A total that a correction computed, which may have more places than anyone needs."""
    if measure == "quantity":
        return count(round(number, 8))
    return figure(round(number, 8 if abs(number) < 1 else 4))


class Books:
    """Each side's totals. Corrections move them with `restate`; nothing here reaches the real books."""

    __slots__ = ("case", "counterpart", "lines", "rounding", "settled", "slack", "standards", "tolerances", "totals")

    def __init__(self, case: Case, standards: Standards) -> None:
        self.case, self.standards = case, standards
        self.tolerances = standards.tolerances(case.currency)
        self.slack: dict[str, Decimal] = {}
        self.rounding: dict[str, Decimal] = {}
        self.settled: tuple[str, ...] = ()
        self.counterpart: Case | None = None
        self.hold(*case.lines)

    def hold(self, left: list[Line], right: list[Line]) -> None:
        """Start again from these lines."""
        self.lines = (left, right)
        self.totals: dict[str, list[Decimal]] = {}
        is_pair = len(left) == len(right) == 1
        for name in self.standards.measures:
            if is_pair:
                self.totals[name] = [left[0][name] or ZERO, right[0][name] or ZERO]
            else:
                self.totals[name] = [total(left, name), total(right, name)]

    def difference(self, measure: str) -> Decimal:
        totals = self.totals.get(measure)
        return totals[LEFT] - totals[RIGHT] if totals else ZERO

    def differs(self, measure: str) -> bool:
        totals = self.totals.get(measure)
        return totals is not None and abs(totals[LEFT] - totals[RIGHT]) > self.tolerances[measure]

    def restate(self, measure: str, side: int, value: Decimal, rounding: Decimal = ZERO, exact: bool = False) -> None:
        """Put one side's total right. `rounding` is how far a system that keeps few places could be from `value`."""
        if measure not in self.totals:
            raise Rejected(f"The two sides' {LABELS.get(measure, 'field')} is not compared.")
        was = self.totals[measure][side]
        if measure == "amount" and was and self.differs("base_amount"):
            scale = value / was
            base = self.totals["base_amount"][side] * scale
            self.restate("base_amount", side, base, self.base_rounding() * max(ONE, abs(scale)))
        self.totals[measure][side] = value
        slack = ZERO if exact else abs(value - was) * NEGLIGIBLE
        self.slack[measure] = min(slack, self.slack.get(measure, self.tolerances[measure]))
        if rounding:
            self.rounding[measure] = max(rounding, self.rounding.get(measure, ZERO))

    def base_unit(self) -> Decimal:
        """The step to which base amounts were rounded."""
        currency = self.standards.base_currency
        if currency is not None:
            return minor_unit(currency)
        for line in self.lines[LEFT] + self.lines[RIGHT]:
            base = line.get("base_amount")
            if not base or base % ONE or not (amount := line.get("amount")):
                return CENT
            if abs(base) < SMALL_UNIT * abs(amount) and not self.standards.has_whole_base:
                return CENT
        return ONE

    def base_rounding(self) -> Decimal:
        """Half a step for each line."""
        lines = len(self.lines[LEFT]) + len(self.lines[RIGHT])
        return self.base_unit() * lines / 2 if lines > 2 else self.base_unit()

    def differing(self) -> list[str]:
        """The compared fields that still differ. With none, the whole difference is gone."""
        fields = []
        for measure, (left, right) in self.totals.items():
            if left != right and abs(left - right) > self._allowed(measure):
                fields.append(measure)
        if self.case.window is not None and "posting_date" not in self.settled and self.dates_differ():
            fields.append("posting_date")
        if self.standards.rate_tolerance is not None and "fx_rate" not in self.settled and self.rates_differ():
            fields.append("fx_rate")
        return fields

    def dates_differ(self) -> bool:
        """Whether the break is a pair whose dates lie further apart than its pass allows."""
        left, right = self.lines
        window = self.case.window
        if window is None or len(left) != 1 or len(right) != 1:
            return False
        first, second = left[0]["posting_date"], right[0]["posting_date"]
        if first == second or first is None or second is None:
            return False
        return self.case.is_timing_break or self.standards.are_apart(first, second, window)

    def rates_differ(self) -> bool:
        tolerance = self.standards.rate_tolerance
        if tolerance is None:
            return False
        left, right = ([line["fx_rate"] for line in lines if line["fx_rate"] is not None] for lines in self.lines)
        return bool(left and right) and max(max(left) - min(right), max(right) - min(left)) > tolerance

    def _allowed(self, measure: str) -> Decimal:
        if measure not in self.slack:
            return self.tolerances[measure]
        allowed = max(self.slack[measure], self.rounding.get(measure, ZERO))
        if measure == "base_amount" and (rest := self.difference("amount")) and (amount := self.totals["amount"][LEFT]):
            # What is rightly left of the amount shows in the base amount too.
            allowed += abs(rest * self.totals[measure][LEFT] / amount)
        return allowed


def total(lines: list[Line], field: str) -> Decimal:
    if len(lines) < 2:
        return (lines and lines[0].get(field)) or ZERO
    return sum((line.get(field) or ZERO for line in lines), ZERO)
