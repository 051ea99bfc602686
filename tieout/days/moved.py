"""A decision names lines by file and row. When a restatement replaces the file, it follows those that are unchanged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal

import pyarrow as pa

from ..database import connect, literals, sql
from ..fields import SideName, in_order
from ..matching.by_hand import HandDecision, LineRef
from ..matching.workspace import columns, identity
from ..store.objects import Objects
from ..store.parquet import read_table
from ..store.shapes import SHAPES, no_rows
from .history import History
from .opened import rules_of
from .revision import Delivery, Pins, Revision

FOLLOWED = " (Taken before a file was replaced. The new file holds the same lines.)"


def in_their_new_places(history: History, decisions: Sequence[HandDecision], today: Pins | None) -> list[HandDecision]:
    """`today` is the day that is about to run, whose files count in place of those that it last published."""
    by_day: dict[tuple[date, SideName], set[LineRef]] = defaultdict(set)
    for line in (line for decision in decisions for line in decision.lines):
        by_day[line.read_on, line.side].add(line)
    moved = {old: new for (day, side), lines in by_day.items() for old, new in _moves(history, day, side, lines, today)}
    return [
        each.model_copy(update={"lines": tuple(moved.get(at, at) for at in each.lines), "why": each.why + FOLLOWED})
        if moved.keys() & each.lines
        else each
        for each in decisions
    ]


def _moves(
    history: History, day: date, side: SideName, lines: set[LineRef], today: Pins | None
) -> Iterator[tuple[LineRef, LineRef]]:
    objects, revisions = history.store.objects, history.revisions(day, day)
    pins = today if today and today.terms.date == day else revisions[-1].pins
    gone = {line.sha256 for line in lines} - _hashes(pins.side(side))
    if not gone:
        return
    tables = _read(objects, pins, side) if pins is today else revisions[-1].outcome.tables
    last_reader = {sha256: revision for revision in revisions for sha256 in _hashes(revision.pins.side(side))}
    for before in {last_reader[sha256].number: last_reader[sha256] for sha256 in gone}.values():
        named = {line for line in lines if line.sha256 in gone and last_reader[line.sha256] is before}
        for sha256, row, amount, new_sha256, new_row in _pairs(objects, side, before, pins, tables, named):
            line = LineRef(side=side, read_on=day, sha256=sha256, row_number=row, amount=amount)
            if line in named:
                yield line, line.model_copy(update={"sha256": new_sha256, "row_number": new_row})


def _pairs(
    objects: Objects, side: SideName, before: Revision, pins: Pins, tables: Mapping[str, str], named: set[LineRef]
) -> list[tuple[str, int, Decimal | None, str, int]]:
    was, now = before.pins.side(side), pins.side(side)
    old, new = _lines(objects, side, before.outcome.tables, was, now), _lines(objects, side, tables, now, was)
    with connect() as database:
        database.register(
            "named", pa.Table.from_pylist([at.model_dump(include={"sha256", "row_number"}) for at in named])
        )
        names = {name for query in (old, new) for name in database.sql(query).columns}
        fields = in_order(names - {"sha256", "file", "line", "row_number"})
        query = sql(__package__, "moved", old=old, new=new, fields=columns(fields), identity=identity(fields))
        return database.execute(query).fetchall()


def _lines(objects: Objects, side: SideName, tables: Mapping[str, str], ours: Delivery, other: Delivery) -> str:
    """SQL for the lines of those of our files that the other delivery does not have."""
    kept = [read_table(objects.path(tables[name])) for name in (f"{side}_lines", f"{side}_opening") if name in tables]
    lines = " union all by name from ".join([no_rows(SHAPES["lines"]), *kept])
    hashes, shared = (literals(each) for each in ([file.sha256 for file in ours.files], _hashes(other)))
    return f"select *, ({hashes}::text[])[file + 1] as sha256 from ({lines}) where not list_contains({shared}, sha256)"


def _read(objects: Objects, pins: Pins, side: SideName) -> Mapping[str, str]:
    """The tables of lines that the day will publish."""
    from .cumulative import only_new  # these bring in the readers, which review has no other use for
    from .normalize import normalize

    whole = normalize(objects, pins.terms, side, pins.side(side))
    return only_new(objects, pins, rules_of(objects, pins.terms), side, whole).normalized.tables


def _hashes(delivery: Delivery) -> set[str]:
    return {file.sha256 for file in delivery.files}
