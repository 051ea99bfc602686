"""Rows for a person, a spreadsheet or a program."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import click

from ..fields import plain

FORMAT = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
WIDEST_CELL = 200
#: A table is held in memory to line its columns up.
LONGEST_TABLE = 10_000


def print_rows(form: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """CSV and JSON are streamed, and hold values exactly as they are stored. In JSON an exact number is text."""
    if form == "table":
        shown = list(islice(rows, LONGEST_TABLE + 1))
        print_table(names, shown[:LONGEST_TABLE])
        if len(shown) > LONGEST_TABLE:
            click.echo(f"There are more than these {LONGEST_TABLE:,} rows. `--format csv` gives them all.")
    elif form == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(map(_text, row) for row in rows)
    else:
        opening, encode = "[", json.JSONEncoder(default=_text, ensure_ascii=False).encode
        names = [f"{name}:{n}" if (n := names[:place].count(name)) else name for place, name in enumerate(names)]
        for row in rows:
            sys.stdout.write(f"{opening} {encode(dict(zip(names, row, strict=True)))}")
            opening = ",\n "
        print("[]" if opening == "[" else "\n]")


def print_table(names: Sequence[str], rows: Sequence[Sequence[Any]], without_blank_columns: bool = False) -> None:
    columns = []
    for number, name in enumerate(names):
        values = [row[number] for row in rows]
        if without_blank_columns and all(value is None for value in values):
            continue
        is_number = any(isinstance(value, int | Decimal) and not isinstance(value, bool) for value in values)
        cells = [_printable(name), *(_aligned(values) if is_number else map(_cell, values))]
        width = max(map(len, cells))
        padded = [cell.rjust(width) if is_number else cell.ljust(width) for cell in cells]
        columns.append([padded[0], "─" * width, *padded[1:]])
    heading, *body = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)] or [""]
    click.echo("\n".join([click.style(heading, bold=True), *body]))


def say(text: str, err: bool = False) -> None:
    """For text from records, which may be damaged or come from outside."""
    click.echo("\n".join(map(_printable, text.split("\n"))), err=err)


def _aligned(numbers: Sequence[Any]) -> list[str]:
    """With as many places as the longest has, so that the points line up."""
    places = max(len(_text(number).partition(".")[2]) for number in numbers)
    return [f"{n:,.{max(places, 2) if places else 0}f}" if isinstance(n, Decimal) else _text(n) for n in numbers]


def _cell(value: Any) -> str:
    text = _text(value)
    return _printable(text if len(text) <= WIDEST_CELL else f"{text[:WIDEST_CELL]}…")


def _printable(text: str) -> str:
    """Control characters in someone's text must not reach the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _text(value: Any) -> str:
    if isinstance(value, Decimal):
        return plain(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
