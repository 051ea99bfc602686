"""The views of `docs/views.md`, as DuckDB views over the stored tables of some days."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ..database import Database, literal, literals, sql
from .objects import Objects
from .shapes import SHAPES, WITH_OWN_FIELDS, no_rows

#: Views that are one stored table as it stands.
PLAIN = (
    *("files", "set_aside", "break_lines", "cleared", "suggestions", "vanished"),
    *("totals", "roll_forward", "balances", "balance_proof", "verdicts", "entries"),
)
#: Views with a file in `sql/`, and the other views that each reads.
DERIVED = {"lines": (), "breaks": (), "ageing": ("breaks",), "three_way": ()}
VIEWS = (*PLAIN, *DERIVED)
_DAY = {"recon": "text", "date": "date"}

#: Each band's name, and the calendar age at which it starts.
AGE_BANDS = {
    "New": 0,
    "1 to 7 days": 1,
    "8 to 30 days": 8,
    "31 to 60 days": 31,
    "61 to 90 days": 61,
    "Over 90 days": 91,
}

#: Stored tables that take another's shape, and the tables of a day that each draws on.
_DRAWN_FROM = {
    "left_lines": ("lines", ("left_lines",)),
    "right_lines": ("lines", ("right_lines",)),
    "set_aside": ("set_aside", ("left_aside", "right_aside")),
    "position_breaks": ("breaks", ("breaks",)),
}


@dataclass(frozen=True)
class Shelf:
    """The stored tables of one revision, with those of its trace."""

    recon: str
    date: date
    tables: Mapping[str, str]

    @property
    def holds_positions(self) -> bool:
        return "roll_forward" not in self.tables


#: Gives a query with the rows of some stored tables, each with its `recon` and `date`.
Reader = Callable[[Sequence[Path]], str]


def read_tables(paths: Sequence[Path]) -> str:
    """A filter on `recon` or `date` skips other days' files. DuckDB's `hive_partitioning` would do that too, but it
    takes any `name=value` in the project's own path for a column."""
    table, columns = paths[0].name.partition("-")[0], "union_by_name = true"
    if table in SHAPES and table not in WITH_OWN_FIELDS:  # so no file need be opened to learn its columns
        described = (
            f"{literal(name)}: {{name: {literal(name)}, type: {literal(kind)}, default_value: null}}"
            for name, kind in SHAPES[table].items()
        )
        columns = f"schema = map {{{', '.join(described)}}}"
    return (
        "select parse_path(_place)[-3][7:] as recon, parse_path(_place)[-2][6:]::date as date, * exclude (_place) "
        f"from read_parquet({literals(paths)}, {columns}, hive_partitioning = false, filename = '_place')"
    )


def create_views(
    database: Database,
    objects: Objects,
    shelves: Sequence[Shelf],
    names: Iterable[str] = VIEWS,
    earlier: Sequence[Shelf] = (),
    reader: Reader = read_tables,
) -> list[Path]:
    """Create the named views, and give the files that they read. `earlier` days count only towards ages."""
    positions = [shelf for shelf in (*earlier, *shelves) if shelf.holds_positions]
    views = {
        name: _derived(name, bool(positions)) if name in DERIVED else f"from stored.{name}" for name in _needed(names)
    }
    read = []
    for table in sorted(set(re.findall(r"\bstored\.(\w+)", " ".join(views.values())))):
        if table == "position_days":
            days = [{"recon": shelf.recon, "date": shelf.date} for shelf in positions]
            views[f"stored.{table}"] = from_records(days, _DAY)
            continue
        shape, parts = _DRAWN_FROM.get(table, (table, (table,)))
        among = positions if table == "position_breaks" else shelves
        paths = [objects.path(shelf.tables[part]) for shelf in among for part in parts if part in shelf.tables]
        views[f"stored.{table}"] = _stored(shape, paths, reader)
        read += paths
    # Deferred, so that a view that is never read costs next to nothing.
    statements = (f"create view {name} with (defer_binding) as {query}" for name, query in views.items())
    database.execute(";".join(["create schema stored", *statements]))
    return read


def from_records(records: Sequence[Mapping[str, object]], types: Mapping[str, str]) -> str:
    """A query that gives these few records as rows."""
    rows, shape = literal(json.dumps(records, default=str)), literal(json.dumps([types]))
    return f"select unnest(row) from (select unnest(from_json({rows}, {shape})) as row)"


def _derived(name: str, has_positions: bool) -> str:
    bands = " ".join(f"when age_days >= {age} then {literal(band)}" for band, age in reversed(AGE_BANDS.items()))
    no_ages = no_rows(_DAY | {"break_id": "text", "first_seen": "date"})
    return sql(__package__, name, age_bands=bands, ages=sql(__package__, "position_ages") if has_positions else no_ages)


def _needed(names: Iterable[str]) -> list[str]:
    wanted = set(names)
    for name in reversed(DERIVED):
        wanted |= set(DERIVED[name]) if name in wanted else set()
    return [name for name in VIEWS if name in wanted]


def _stored(shape: str, paths: Sequence[Path], reader: Reader) -> str:
    empty = no_rows(_DAY | SHAPES[shape])
    return f"{empty} union all by name {reader(paths)}" if paths else empty
