"""One day's matching in progress: its rules, and the DuckDB tables that the passes fill."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

import duckdb
import numpy as np
import pyarrow as pa

from ..database import Database, identifier, literal, sql, sql_type
from ..fields import MEASURES, NUMBERS, STANDARD, in_order
from ..lines import NUMBER
from ..rulebook.calendar import Calendar
from ..rulebook.limits import for_currency
from ..rulebook.passes import Pass
from ..rulebook.rules import Rules
from ..store.shapes import SHAPES, no_rows


@dataclass(frozen=True)
class Workspace:
    """`database` starts with `left_lines`, `right_lines`, `carried` and `files`, as the store holds them."""

    database: Database
    rules: Rules
    calendar: Calendar
    recon: str
    date: date

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return in_order((*STANDARD, *self.rules.left.fields, *self.rules.right.fields))

    @cached_property
    def no_lines(self) -> str:
        return no_rows(SHAPES["carried"] | {field: sql_type(field) for field in self.fields})

    def run(self, name: str, parameters: dict[str, object] | None = None, /, **fragments: str) -> Database:
        """Run one of this package's SQL files. Parameters are for its last statement."""
        return self.database.execute(sql(__package__, name, **fragments), parameters)

    def query(self, name: str, **fragments: str) -> duckdb.DuckDBPyRelation:
        """One of this package's SQL files, for its result."""
        return self.database.sql(sql(__package__, name, **fragments))

    def count(self, table: str) -> int:
        [(count,)] = self.database.execute(f"select count(*) from {table}").fetchall()
        return int(count)

    def sums(self, members: str) -> str:
        return sql(__package__, "sums", members=members)

    def hold(self, name: str, table: pa.Table) -> None:
        self.database.register(name, table)

    def gather(self, unpaired: pa.Array) -> None:
        """Set up the tables on which the passes work, for the carried lines and these new ones."""
        self.hold("unpaired", pa.table({"line": unpaired}))
        self.run("pool", no_lines=self.no_lines, date=literal(self.date))
        self.hold("business_days", self._business_days())
        self.hold("limits", self._limits())
        compared = {*self.rules.measures, *({"posting_date"} & set(self.rules.shared))}
        compared |= {"fx_rate"} if self.rules.tolerance.fx_rate is not None else set()
        mapped = in_order((*self.rules.left.fields, *self.rules.right.fields))
        self.run(
            "compared",
            compared=", ".join(
                f"{'rest.' + field if field in compared else 'null'}::{sql_type(field)} as {field}"
                for field in (*MEASURES, "fx_rate", "posting_date")
            ),
            content=columns(mapped, "rest."),
        )

    def find_items(self, step: Pass) -> None:
        """Fill `items` with the open lines that this pass may take."""
        self.run(
            "items",
            walls_and_key=columns((*self.rules.walls, *step.key)) or "null::text",
            key_is_filled=" and ".join(f"{identifier(field)} is not null" for field in step.key) or "true",
        )

    def _business_days(self) -> pa.Table:
        """Each posting date as a count of business days. A closed day counts as the next open one."""
        wanted = "posting_date is not null" if "posting_date" in self.rules.shared else "false"
        dates = self.database.sql(f"select distinct posting_date from rest where {wanted}").to_arrow_table()[0]
        numbers = np.busday_count(
            np.datetime64(date.min),
            dates.to_numpy().astype("datetime64[D]"),
            weekmask=[day not in self.calendar.weekend for day in range(7)],
            holidays=np.array(self.calendar.holidays, dtype="datetime64[D]"),
        )
        return pa.table({"_date": dates, "_number": numbers})

    def _limits(self) -> pa.Table:
        tolerance, materiality, base = self.rules.tolerance, self.rules.materiality, self.rules.base_currency
        found = self.database.sql("select distinct currency from rest").fetchall()
        limits = [
            {
                "currency": currency,
                "quantity": tolerance.quantity,
                "amount": tolerance.of("amount", currency),
                "base_amount": tolerance.of("base_amount", base or currency),
                "fx_rate": tolerance.fx_rate,
                "materiality": for_currency(materiality, currency, Decimal(0)),
                "base_materiality": for_currency(materiality, base, Decimal(0)),
            }
            for currency in {None, *(currency for (currency,) in found)}
        ]
        types = {name: pa.string() if name == "currency" else NUMBER for name in limits[0]}
        return pa.Table.from_pylist(limits, pa.schema(types))


def columns(fields: Iterable[str], table: str = "") -> str:
    return ", ".join(table + identifier(field) for field in dict.fromkeys(fields))


def as_text(field: str) -> str:
    """SQL for a field's value as people would write it."""
    text = f"{identifier(field)}::text"
    return f"rtrim(rtrim({text}, '0'), '.')" if field in NUMBERS else text


def identity(fields: Iterable[str]) -> str:
    """SQL for text that is equal exactly where these fields are. Break ids are made from it, so it must not change."""
    parts = (f"{literal(field + '=')} || strlen({as_text(field)}) || ':' || {as_text(field)}" for field in fields)
    return f"concat_ws(';', null, {', '.join(parts)})"


def pass_name(number: int, step: Pass) -> str:
    return f"{number}. by {step.by}" + (f": {', '.join(step.key)}" if step.key else "")
