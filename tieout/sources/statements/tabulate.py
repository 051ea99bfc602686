"""From a stored statement, through its parser, to checked tables: the part that all the formats share."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ... import __version__
from ...errors import DataError
from ..formats import Format, SetAside, Table
from ..reading import Page, Reading
from ..text import read_blocks
from .balances import Accounts
from .entries import LONGEST_FIELD, Discrepancy, Entry, Finding, Period, Unreadable

#: The fields that a statement of cash fills.
CASH = ("account", "currency", "amount", "posting_date", "settle_date", "reference", "counterparty", "description")
#: Few enough to stay in the processor's cache until they are turned into columns.
ROWS_A_TABLE = 5_000

Parser = Callable[[Reading], Iterator[Finding]]


def statement_format(name: str, parse: Parser, fields: tuple[str, ...], others: tuple[str, ...]) -> Format:
    """`others` are columns that fill no field unless the rules map them."""
    return Format(name, __version__, partial(_read, name, parse, ("id", *fields, *others)), fields, decimal=".")


def text_rows(reading: Reading) -> Iterator[str]:
    done = 0
    for block in read_blocks(reading):
        rows = block.decode().split("\n")[:-1]
        if len(longest := max(rows, key=len)) > LONGEST_FIELD:
            row = done + rows.index(longest) + 1
            raise Unreadable(row, f"this row is longer than the limit of {LONGEST_FIELD:,} characters")
        done += len(rows)
        yield from rows


def _read(name: str, parse: Parser, columns: Sequence[str], reading: Reading, _: Sequence[str]) -> Iterator[Table]:
    try:
        yield from _tables(parse(reading), columns, reading.source.balance_check)
    except Unreadable as error:
        raise DataError(f"{reading.path}, row {error.row}: {error}. {error.way_out}") from None
    except _Empty:
        raise DataError(
            f"{reading.path} holds no {name} statement. Check the file, and its source's `format`."
        ) from None


class _Empty(Exception):
    """Not even a statement with no entries."""


def _tables(findings: Iterator[Finding], columns: Sequence[str], checked: bool) -> Iterator[Table]:
    accounts, unnamed = Accounts(), Counter[tuple[str, str]]()
    rows: list[tuple[int, dict[str, str]]] = []
    aside: list[SetAside] = []
    pages: list[Page] = []
    last_row, is_statement = 0, False
    for found in findings:
        if isinstance(found, Entry):
            # A line is known by its file and row, so entries that share a row take the next free numbers.
            last_row, values = max(found.row, last_row + 1), found.values
            if not values["id"]:
                # The same entry gets the same id in tomorrow's month-to-date statement.
                unnamed[key := (values["account"], values["posting_date"][:10])] += 1
                values["id"] = f"{key[1]}/{unnamed[key]}"
            rows.append((last_row, values))
        elif isinstance(found, Period):
            accounts.add(found)
            is_statement = True
        elif isinstance(found, Page):
            pages += [found] * checked
        elif isinstance(found, Discrepancy):
            if checked:
                raise _refusal(found)
        else:
            if found.kind == "excluded":
                found = found._replace(row=(last_row := max(found.row, last_row + 1)))
            aside.append(SetAside(*found))
        if len(rows) + len(aside) >= ROWS_A_TABLE:
            yield Table.of(columns, rows, aside)
            rows, aside = [], []
    if not is_statement:
        raise _Empty
    if checked and (discrepancy := next(accounts.discrepancies(), None)):
        raise _refusal(discrepancy)
    yield replace(Table.of(columns, rows, aside, list(accounts.balances())), pages=pages)


def _refusal(discrepancy: Discrepancy) -> Unreadable:
    way_out = "Ask the sender for a whole statement, or read it as it is with `balance_check: false`."
    return Unreadable(discrepancy.row, discrepancy.problem, way_out)
