"""Which numbers of two files are the same money or quantity, and under which signs."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...database import identifier, literal
from ...fields import EXACT
from .names import fit
from .sample import Sample

#: Values of a column that gives the direction of an unsigned number: those that add, and those that take away.
_DIRECTIONS = (
    (("D", "DR", "DEBIT", "DBIT", "S", "SOLL"), ("C", "CR", "CREDIT", "CRDT", "H", "HABEN")),
    (("BUY", "B"), ("SELL", "S")),
    (("IN", "BIJ"), ("OUT", "AF")),
)
MOST_CANDIDATES = 6


@dataclass
class Measure:
    """One way to get a signed number from each row."""

    setting: dict[str, Any]
    columns: tuple[str, ...]
    values: list[Decimal | None] = field(repr=False)
    likelihood: float
    """By name alone, from 0 to 3."""

    @cached_property
    def counts(self) -> Counter[Decimal]:
        return Counter(filter(None, self.values))


def candidates(sample: Sample, role: str) -> list[Measure]:
    if sample.fields:
        names = [name for name in {"amount": ("amount",), "quantity": ("quantity",)}[role] if name in sample.fields]
        return [Measure({"column": name}, (name,), _values(sample, name), 2) for name in names]
    found = []
    for name in sample.numbers:
        likelihood = fit(role, name) - 0.9 * fit("balance", name)
        is_other = fit("quantity", name) or (fit("no measure", name) and fit(role, name) < 2)
        if (role == "quantity" and likelihood <= 0) or (role == "amount" and is_other):
            continue
        if role == "amount" and (fit("debit", name) or fit("credit", name)):
            likelihood = 0
        values = _values(sample, name)
        if any(values) or (likelihood > 0 and not sample.rows):
            found.append(Measure({"column": name}, (name,), values, likelihood))
            found += _directed(sample, found[-1])
    debits, credits = sample.named("debit", sample.numbers), sample.named("credit", sample.numbers)
    if role == "amount" and debits and credits and debits[0] != credits[0]:
        found.append(_debit_less_credit(sample, debits[0], credits[0]))
    return sorted(found, key=lambda measure: -measure.likelihood)[:MOST_CANDIDATES]


def overlap(left: Counter[Decimal], right: Counter[Decimal], sign: int) -> float:
    """The share of both sides' numbers that have an equal on the other side."""
    common = sum(min(count, right[value if sign > 0 else value.copy_negate()]) for value, count in left.items())
    return 2 * common / max(left.total() + right.total(), 1)


def best_pair(lefts: list[Measure], rights: list[Measure]) -> tuple[Measure, Measure, float] | None:
    """Values count for more than names. Columns with neither in their favour are no pair."""
    scored = [
        (left, right, max(overlap(left.counts, right.counts, sign) for sign in (1, -1)))
        for left, right in product(lefts, rights)
    ]
    likely = [pair for pair in scored if pair[2] > 0.2 or min(pair[0].likelihood, pair[1].likelihood) > 0]
    return max(likely, key=lambda pair: pair[2] + (pair[0].likelihood + pair[1].likelihood) / 20, default=None)


def _values(sample: Sample, name: str) -> list[Decimal | None]:
    """Under the decimal mark that most of the file's columns take, if this one leaves it open."""
    if name not in sample.numbers:
        return []
    marks = Counter(mark for readings in sample.numbers.values() for mark in readings)
    values: list[Decimal | None] = sample.numbers[name][max(sample.numbers[name], key=marks.__getitem__)].to_pylist()
    return values


def _debit_less_credit(sample: Sample, debit: str, credit: str) -> Measure:
    # A bank's `Paid in` is a debit to cash in the books, which keeps money into the account positive.
    if not any(word in debit.lower() for word in ("deb", "déb", "dr", "soll")):
        debit, credit = credit, debit
    pairs = zip(_values(sample, debit), _values(sample, credit), strict=True)
    values = [None if plus is minus is None else EXACT.subtract(plus or 0, minus or 0) for plus, minus in pairs]
    return Measure({"debit": debit, "credit": credit}, (debit, credit), values, 2.5)


def _directed(sample: Sample, measure: Measure) -> list[Measure]:
    """An unsigned number with its sign in another column."""
    if measure.likelihood <= 0 or min(measure.counts, default=0) < 0:
        return []
    [number] = measure.columns
    for name, texts in sample.texts.items():
        words = set(pc.unique(texts).drop_null()[:3].to_pylist())
        for adding, taking in _DIRECTIONS:
            if len(words) == 2 and words & set(adding) and words & set(taking):
                plus, minus = (next(iter(words & set(each))) for each in (adding, taking))
                amount = identifier(number)
                # Any other word is passed on as the number, so that it is refused by name.
                cases = f"when {literal(plus)} then {amount} when {literal(minus)} then '-' || {amount}"
                sql = f"case upper({identifier(name)}) {cases} else {identifier(name)} || '?' end"
                negated = pc.equal(texts, pa.scalar(minus)).to_pylist()
                values = [v.copy_negate() if v and n else v for v, n in zip(measure.values, negated, strict=True)]
                return [Measure({"sql": sql}, (number, name), values, measure.likelihood + 0.5)]
    return []
