"""The search of other lines and of excluded rows, today's and earlier days', on behalf of one-sided breaks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from ..database import NUMBER, identifier, literal, literals, rows
from ..fields import MEASURES
from ..store.objects import Objects
from ..store.parquet import read_table
from ..store.shapes import no_rows
from ..store.views import Shelf, create_views, read_tables
from .books import CENT
from .day import Day
from .sums import Item, may_be_one

#: What a trace hands on to the next day's, so that a long-open break keeps what the look-back once found for it.
HANDED_ON = {
    "matched_lines": "select distinct * exclude (record, number, is_alike) from twins order by date, line",
    "sightings": """
        select break_id, max(date) as date, doubt from sightings
        where break_id in (select break_id from cases where lacking is not null) group by all order by all""",
}
#: The stored tables that hold a day's lines.
LINES = ("left_lines", "right_lines", "carried")
MAY_ADD_UP = "alone or with other open lines, it may come to the size of what is open on the other side"


@dataclass(frozen=True)
class Searched:
    """The days that are searched, and what is known of them."""

    objects: Objects
    shelves: Sequence[Shelf]
    """Today's comes last."""
    excluding: Sequence[Shelf] = ()
    """Those of them that have excluded rows."""
    silent_sides: Sequence[str] = ()
    """The sides that sent no file today."""
    handed_on: Mapping[str, str] = field(default_factory=dict)
    """The tables of `HANDED_ON` from the day before."""
    restated: Sequence[date] = ()
    """Days whose lines those tables hold, but which have changed since."""
    horizon: date | None = None
    """The first day of the look-back, if it is full, so that there may be published days before it."""


def stored(objects: Objects, shelves: Iterable[Shelf], *names: str) -> str:
    """A query with the rows of these tables of these days, each with its `date`."""
    return read_tables(
        [objects.path(shelf.tables[name]) for shelf in shelves for name in names if name in shelf.tables]
    )


def search(day: Day, searched: Searched) -> None:
    """Note in `cases` what could be each one-sided break's partner, and fill `twins` with what it may repeat."""
    if not day.count("cases where lacking is not null"):
        return
    day.run("open_lines")
    [found] = rows(day.database, day.text("prospects"))
    if found["has_namesakes"]:
        tolerance = day.rules.tolerance
        widest = max((tolerance.quantity, *tolerance.amount.values(), *tolerance.base_amount.values())) + CENT
        day.run("clusters", widest_tolerance=f"{literal(f'{widest:f}')}::{NUMBER}")
    if found["has_equal_amounts"]:
        day.run("mirrors")
    if day.reference or found["has_waiting"]:
        _search_matched(day, searched, found["has_waiting"])
    if found["has_waiting"] and searched.excluding:
        day.run(
            "excluded_partners", set_aside=stored(searched.objects, searched.excluding, "left_aside", "right_aside")
        )
    if searched.horizon:
        day.run("out_of_sight", horizon=f"date {literal(searched.horizon)}")
    for table, name in searched.handed_on.items():  # they may come from a day whose rules mapped other fields
        day.database.execute(f"""
            create or replace table {table} as
            from {table} union all by name from {read_table(searched.objects.path(name))}
            where not list_contains({literals(searched.restated)}::date[], date)""")
    if day.count("matched_lines"):
        day.run("twins")
    if found["has_overdue"]:
        day.run(
            "doubts",
            second_name="named(reference)" if day.reference and day.naming != (day.reference,) else "null",
            silent_sides=f"{literals(searched.silent_sides)}::text[]",
        )
        _doubt_sums(day)


def _search_matched(day: Day, searched: Searched, by_size: bool) -> None:
    objects, shelves, database = searched.objects, searched.shelves, day.database
    nothing = no_rows(dict.fromkeys(MEASURES, NUMBER) | ({day.reference: "text"} if day.reference else {}))
    references = f"{identifier(day.reference or '')} in (select reference from open_lines where is_alone)"
    sizes = f"abs({day.value}) in (select abs(value) from open_lines where is_alone and carried)"
    met = day.run(
        "met",
        lines=f"{nothing} union all by name {stored(objects, shelves, *LINES)}",
        break_lines=stored(objects, shelves, "break_lines"),
        has_its_reference=references if day.reference else "false",
        has_its_size=sizes if by_size else "false",
    )
    if dates := sorted(each for (each,) in met.fetchall()):
        database.execute("attach ':memory:' as searched; use searched")
        # Today's tables are always among them, since they have every field that today's rules map.
        create_views(database, objects, [shelf for shelf in shelves if shelf.date in (*dates, day.date)], ["lines"])
        database.execute("use memory")
        day.run("sightings", dates=literals(dates))


def _doubt_sums(day: Day) -> None:
    slack, numbers = max((CENT, *day.rules.tolerance.amount.values())), set[int]()
    pools = day.run("pools", has_amounts=str("amount" in day.rules.shared)).fetchall()
    for _, pool in groupby(pools, itemgetter(0)):
        items = [Item(number, side, Decimal(net), Decimal(fee), trade) for _, number, side, net, fee, trade in pool]
        numbers |= may_be_one(items, slack)
    if numbers:
        day.database.register("summed", pa.table({"number": pa.array(numbers, pa.int64())}))
        undoubted = "is_overdue and doubt is null and number in (from summed)"
        day.database.execute(f"update cases set doubt = {literal(MAY_ADD_UP)} where {undoubted}")
