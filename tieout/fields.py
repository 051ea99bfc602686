"""The fields of a line, and how their numbers are held and written."""

from collections.abc import Iterable
from decimal import Context, Decimal, Inexact
from typing import Literal

NUMBERS = ("quantity", "amount", "base_amount", "fx_rate", "fee")
DATES = ("posting_date", "trade_date", "settle_date")
IDENTIFIERS = ("id", "entity", "asset_class", "account", "currency", "security", "reference", "batch", "counterparty")
TEXTS = ("description", "source_system", "preparer", "fx_source")
STANDARD = IDENTIFIERS + NUMBERS + DATES + TEXTS

#: The numbers that add up, and so have totals and differences.
MEASURES = ("quantity", "amount", "base_amount")
#: For each measure, what a break calls its difference.
DIFFERENCES = {"amount": "difference", "base_amount": "base_difference", "quantity": "quantity_difference"}
#: The numbers of a source of balances.
BALANCES = ("opening_balance", "closing_balance")
#: Fields that may not be blank once mapped.
REQUIRED = ("amount", "posting_date")
#: Columns that the engine puts beside a line's fields, so a user's own field cannot take their names.
RESERVED = frozenset(
    {"recon", "date", "side", "line", "file", "path", "sha256", "row_number", "read_on"}
    | {"group_id", "bucket", "break_id", "first_seen", "pass", "why", "is_offset", "carried"}
)

#: Every number is a DECIMAL(38, 18). Two of its 20 whole digits are kept free for totals.
WHOLE_DIGITS = 18
DECIMAL_PLACES = 18
#: Arithmetic that raises where it would round. Python's default keeps only 28 digits.
EXACT = Context(prec=100, traps=[Inexact])

SideName = Literal["left", "right"]
SIDES: tuple[SideName, SideName] = ("left", "right")


def in_order(fields: Iterable[str]) -> tuple[str, ...]:
    """Standard fields in their usual order, then the user's own by name."""
    names = set(fields)
    return (*(name for name in STANDARD if name in names), *sorted(names - set(STANDARD)))


def plain(number: Decimal) -> str:
    """The one spelling of a number: no exponent and no trailing zeros."""
    return f"{EXACT.plus(number).normalize(EXACT):f}"


def money(number: Decimal) -> str:
    """A number for people: grouped, with at least two places, and never rounded."""
    places = len(plain(number).partition(".")[2])
    return f"{EXACT.plus(number):,.{max(places, 2)}f}"
