"""What the parser of a statement gives, and the spellings that the formats share."""

import re
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from ...errors import quote
from ...fields import DECIMAL_PLACES, WHOLE_DIGITS
from ..limits import MOST_CELL_BYTES
from ..reading import Page

#: Characters in one row, field or XML element. The formats themselves allow a few thousand at most.
LONGEST_FIELD = MOST_CELL_BYTES

_UNSIGNED = re.compile(rf"0*\d{{1,{WHOLE_DIGITS}}}(?:\.\d{{0,{DECIMAL_PLACES}}})?|\.\d{{1,{DECIMAL_PLACES}}}", re.ASCII)
_NO_REFERENCE = frozenset({"", "NONREF", "NOTPROVIDED", "NOT PROVIDED"})


class Entry(NamedTuple):
    """A booked entry or a holding. Its values are text, by column: ISO dates, and numbers with a point."""

    row: int
    values: dict[str, str]


class Aside(NamedTuple):
    """Something in the file that is no line, such as a pending entry."""

    row: int
    kind: Literal["excluded", "skipped"]
    reason: str
    text: str


class Period(NamedTuple):
    """One account over one statement, or over one page of it. Every statement gives one, balances or none."""

    row: int
    account: str
    currency: str
    opening: Decimal | None = None
    movement: Decimal = Decimal(0)
    closing: Decimal | None = None


class Discrepancy(NamedTuple):
    """The statement disagrees with itself. This refuses it, unless the source says `balance_check: false`."""

    row: int
    problem: str


Finding = Entry | Aside | Period | Page | Discrepancy


class Unreadable(Exception):
    """The statement is refused, for what stands at this row."""

    def __init__(self, row: int, problem: str, way_out: str = "Ask the sender for a sound statement.") -> None:
        super().__init__(problem)
        self.row, self.way_out = row, way_out


def unsigned(text: str, row: int, *, negative: bool = False) -> Decimal:
    """A number that is written without its sign, with a point for its decimal mark."""
    if len(text) > 100 or not _UNSIGNED.fullmatch(text):
        raise Unreadable(row, f"{quote(text)} is not an amount of at most {WHOLE_DIGITS} whole digits")
    number = Decimal(text)
    return number.copy_negate() if negative and number else number


def short_date(text: str, row: int) -> date:
    """YYMMDD, in SWIFT's window of 1980 to 2079."""
    try:
        if len(text) == 6 and text.isdigit():
            return date.fromisoformat(("19" if text >= "80" else "20") + text)
    except ValueError:
        pass
    raise Unreadable(row, f"{quote(text)} is not a date written as YYMMDD")


def nearest(anchor: date, month: int, day: int) -> date:
    """A day that is given with no year, which may lie across New Year from the anchor."""
    return date(anchor.year + (anchor.month - month > 6) - (month - anchor.month > 6), month, day)


def reference(*candidates: str) -> str:
    """The first of these that is a reference, and not a placeholder for one."""
    for text in candidates:
        if (text := text.strip()).upper() not in _NO_REFERENCE:
            return text
    return ""


def unwrap(parts: list[str], width: int, indent: int = 0) -> str:
    """Join wrapped text, which starts `indent` characters in. A part that just fills its row was cut in mid-word."""
    text = parts[0] if len(parts) == 1 else "".join([part if len(part) == width else part + " " for part in parts])
    return " ".join(text[indent:].split())
