"""Terms: the citable figures that are not on a line, such as a notice's fee, a split or a reference rate."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

import pyarrow as pa

from ..lines import NUMBER


class Term(NamedTuple):
    """One figure, with whatever says which breaks it is about. It is cited as `Citation(id, "value")`."""

    id: str
    kind: Literal["fee", "schedule", "split", "dividend", "rate", "settlement"]
    """An accrual is a `fee`. A `schedule` is a formula, which the rules hold, and a `settlement` is only a day."""
    value: Decimal
    """A fee's amount, a split's new shares for `per` old, a dividend for `per` shares, or a rate (see `base`)."""
    source: str
    """Where a person finds it: a file with its row or page."""
    per: Decimal = Decimal(1)
    currency: str | None = None
    base: str | None = None
    """For a rate: `per` units of `currency` cost `value` units of `base`."""
    day: date | None = None
    """The day of the charge, the ex-date, or the day of the rate."""
    reference: str | None = None
    security: str | None = None
    account: str | None = None
    entity: str | None = None
    line: int | None = None
    """The line whose free text stated it."""
    outside: bool = False
    """Whether the reader took it from a document or from free text."""
    checked: bool = True
    """False for what code could not check against its quote, such as a scan, until a person confirms it."""


_TYPES = {"value": NUMBER, "per": NUMBER, "day": pa.date32(), "line": pa.int64()}
_TYPES |= dict.fromkeys(("outside", "checked"), pa.bool_())


def as_table(terms: Sequence[Term]) -> pa.Table:
    rows = [term._asdict() for term in terms]
    return pa.Table.from_pylist(rows, pa.schema({name: _TYPES.get(name, pa.string()) for name in Term._fields}))
