"""A sheet's typed cells as text, with what is known to be wrong with them."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from ..cells import IS_AN_ERROR
from ..values.stored import IMPRECISE, SURE_DIGITS, spell, spell_float

#: Stands for a formula that was never calculated.
UNSOLVED = object()
NO_RESULT = "is a formula with no stored result: open the workbook in a spreadsheet program, so that it is calculated"
SWAPPED = "seems to have its day and month swapped, as when Excel opens text with the other order of dates"
_WRITTEN_DATE = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.](?:\d\d)?(\d\d)\b", re.ASCII)


class Merged(NamedTuple):
    """A cell that shows the value of one above it."""

    value: Any


class SheetColumn(NamedTuple):
    texts: pa.Array
    numeric: pa.Array | None = None
    faults: pa.Array | None = None
    merged: pa.Array | None = None


def read_column(values: Sequence[Any]) -> SheetColumn:
    kinds = set(map(type, values))
    if Merged in kinds:
        column = read_column([value.value if type(value) is Merged else value for value in values])
        return column._replace(merged=pa.array([type(value) is Merged for value in values]))
    if kinds <= {str}:
        return SheetColumn(pa.array(values, pa.string()))
    if kinds == {date}:
        return SheetColumn(pa.array(values, pa.date32()).cast(pa.string()))
    if kinds == {float} and max(map(abs, values)) < 10**SURE_DIGITS:
        return SheetColumn(spell(pa.array(values, pa.float64())).texts, pa.repeat(True, len(values)))
    numbers = pa.array([value if type(value) in (float, int) else None for value in values], pa.float64(), safe=False)
    others = pa.array([None if type(value) is float else cell_text(value) for value in values], pa.string())
    faults = None
    if kinds & {CellError, object} or (pc.max(pc.abs(numbers)).as_py() or 0) >= 10**SURE_DIGITS:
        faults = pa.array(map(_fault, values), pa.string())
    elif str in kinds and any(swapped := _swapped(values)):
        faults = pc.if_else(swapped, SWAPPED, None)
    return SheetColumn(pc.coalesce(others, spell(numbers).texts), numbers.is_valid(), faults)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return spell_float(value)
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, Merged):
        return cell_text(value.value)
    return "=" if value is UNSOLVED else str(value).upper()


def _fault(value: object) -> str | None:
    if isinstance(value, float):
        return None if abs(value) < 10**SURE_DIGITS else IMPRECISE
    if isinstance(value, CellError):
        return IS_AN_ERROR
    return NO_RESULT if value is UNSOLVED else None


def _swapped(values: Sequence[Any]) -> list[bool]:
    """Under the wrong order, Excel makes `02/03/2026` the wrong date, and leaves `16/03/2026` as text.

    That shows as date cells that lie far from the text ones, and would lie in their month if they were swapped."""
    days = {value.day for value in values if isinstance(value, date)}
    if not days or max(days) > 12:
        return []
    written = set()
    for found in map(_WRITTEN_DATE.match, {value for value in values if isinstance(value, str)}):
        if found:
            month, day = sorted(map(int, found.groups()[:2]))
            if day <= 12:  # Excel would have converted it
                return []
            written.add((int(found[3]), month, day))

    def is_swapped(cell: date) -> bool:
        same_year = [(month, day) for year, month, day in written if year == cell.year % 100]
        near = any(abs(30 * (month - cell.month) + day - cell.day) <= 31 for month, day in same_year)
        return not near and any(month == cell.day for month, _ in same_year)

    swapped = set(filter(is_swapped, {value for value in values if isinstance(value, date)})) if written else set()
    return [isinstance(value, date) and value in swapped for value in values]
