"""Exact figures in a spreadsheet, which keeps 15 digits and adds in binary floating point."""

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from functools import reduce
from typing import NamedTuple

from tieout.fields import EXACT

DIGITS_KEPT = 15
_AS_KEPT = Context(prec=DIGITS_KEPT)


class Formula(NamedTuple):
    """A live cell, with the result that is stored beside it for viewers that do not calculate."""

    text: str
    result: Decimal | int | str


def fits(number: Decimal | int) -> bool:
    """Whether a cell can hold this number. One that does not fit is written out in full, as text."""
    kept = _AS_KEPT.plus(number)
    return kept == number and kept.adjusted() < DIGITS_KEPT


def added(terms: Iterable[Decimal | int]) -> Decimal:
    return reduce(EXACT.add, terms, Decimal(0))


def live_sum(expression: str, terms: Sequence[Decimal | int]) -> Formula | Decimal:
    """A formula that adds up these terms; or just their exact sum, where a spreadsheet could reach another.

    Adding n doubles errs by less than n * gross / 2**53. While that is under half of the last decimal place,
    rounding to that place removes the noise, and so a tie recalculates to exactly zero.
    """
    terms = [EXACT.normalize(term) for term in terms if term]
    total, gross = added(terms), added(map(EXACT.abs, terms))
    last_place = -int(gross.as_tuple().exponent)  # an exact sum has as many places as its longest term
    units = int(EXACT.scaleb(gross, last_place))
    all_fit = units < 10**DIGITS_KEPT or all(map(fits, (total, *terms)))
    if not all_fit or units * len(terms) >= 2**52:
        return total
    # Rounding to fewer than two places would hide cents that someone types into the sheet.
    return Formula(f"ROUND({expression},{max(last_place, 2)})", total)
