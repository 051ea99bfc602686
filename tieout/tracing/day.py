"""The day under trace: its records, its rules, and what the rules imply for every proof."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..database import Database, identifier, literal, literals, sql, sql_type
from ..fields import DATES, NUMBERS, STANDARD, TEXTS, in_order
from ..rulebook.calendar import Calendar
from ..rulebook.passes import ByKey, ByTotal
from ..rulebook.rules import Rules
from ..rulebook.trace import When

#: Identifiers that say where a line belongs, or with whom. Unrelated lines share them.
PLACES = ("entity", "asset_class", "account", "currency", "counterparty")
#: Identifiers that each system makes up for itself.
OWN = ("id", "batch")
#: What banks and systems write where there is no reference.
PLACEHOLDERS = frozenset({"", "0", "NA", "NONE", "NULL", "NOREF", "NONREF", "NOTPROVIDED", "UNKNOWN", "TBD", "TBA"})


@dataclass(frozen=True)
class Day:
    """The trace keeps its working tables in `database`."""

    database: Database
    rules: Rules
    calendar: Calendar
    date: dt.date

    @cached_property
    def names(self) -> tuple[str, str]:
        return self.rules.left.name, self.rules.right.name

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """All that either side maps, but for free text, on which no proof rests."""
        return tuple(field for field in self.mapped if field not in TEXTS)

    @cached_property
    def mapped(self) -> tuple[str, ...]:
        return in_order((*self.rules.left.fields, *self.rules.right.fields))

    @cached_property
    def value(self) -> str:
        """SQL for the figure that gives a line its size."""
        return "coalesce(amount, quantity)" if {"amount", "quantity"} & {*self.rules.shared} else "base_amount"

    @staticmethod
    def column(field: str) -> str:
        """A field's column in the trace's tables. The user's own are marked, so that none clashes with the trace's."""
        return identifier(field if field in STANDARD else f"_{field}")

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The identifiers that the passes by key and by total match on."""
        keyed = [step for step in self.rules.match if isinstance(step, ByKey | ByTotal)]
        return in_order(field for step in keyed for field in step.key if field not in (*NUMBERS, *DATES, *TEXTS))

    @cached_property
    def identifiers(self) -> tuple[str, ...]:
        """Those that two records of one item have in common."""
        own = set(OWN) - set(self.keys)
        return tuple(field for field in self.fields if field not in (*NUMBERS, *DATES, *own))

    @cached_property
    def naming(self) -> tuple[str, ...]:
        """The identifiers that tell one item from another, on both sides."""
        implied = ("reference", "security") if self.rules.kind == "positions" else ("reference",)
        return in_order(field for field in (*self.keys, *implied) if field in self.rules.shared and field not in PLACES)

    @cached_property
    def reference(self) -> str | None:
        """The field that a second posting of a line repeats."""
        by_key = [field for step in self.rules.match if isinstance(step, ByKey) for field in step.key]
        choices = ("reference", *(field for field in by_key if field in self.naming))
        return next((field for field in choices if field in self.fields), None)

    @cached_property
    def windows(self) -> list[int | None]:
        """For each pass, the business days that it allows between a pair's dates, or None if it compares none."""
        dated = "posting_date" in self.rules.shared
        return [step.within_days if dated and not isinstance(step, ByTotal) else None for step in self.rules.match]

    def run(self, name: str, **fragments: str) -> Database:
        """Run one of the trace's SQL files."""
        return self.database.execute(self.text(name, **fragments))

    def text(self, name: str, **fragments: str) -> str:
        return sql(__package__, name, **self._fragments | fragments)

    def count(self, rows: str) -> int:
        [(found,)] = self.database.execute(f"select count(*) from {rows}").fetchall()
        return int(found)

    def fits(self, when: When) -> str:
        """A condition on a break's identifiers."""
        spell = str.strip if self.rules.case_sensitive else lambda value: value.strip().upper()
        tests = [f"list_contains({literals(map(spell, values))}, cases.{field})" for field, values in when.items()]
        return " and ".join(tests) or "true"

    @cached_property
    def _fragments(self) -> dict[str, str]:
        def name(macro: str) -> str:
            parts = ", ".join(f"{macro}({self.column(field)})" for field in self.naming)
            return f"trim(concat_ws('|', {parts}), '|')" if parts else "''"

        def columns(fields: Iterable[str]) -> str:
            return ", ".join(map(self.column, fields))

        essential = in_order({*self.rules.walls, *self.keys, *self.naming})
        unmapped = [f"null::{sql_type(field)} as {field}" for field in STANDARD if field not in self.mapped]
        return {
            "mapped": ", ".join(f"{identifier(field)} as {self.column(field)}" for field in self.mapped),
            "columns": columns(self.mapped),
            "unmapped": ", ".join(unmapped) or "null as nothing",
            "today": f"date {literal(self.date)}",
            "left": literal(self.names[0]),
            "right": literal(self.names[1]),
            "transactions": str(self.rules.kind == "transactions"),
            "value": self.value,
            "reference": self.column(self.reference) if self.reference else "null::text",
            "spelling": name(""),
            "loose_name": name("loosely"),
            "bare_name": name("named"),
            "placeholders": "|".join(sorted(PLACEHOLDERS)),
            "is_keyed": str(any(field in self.keys for field in self.naming)),
            "walls": f"hash({columns(self.rules.walls) or 0})",
            "identifiers": f"[{columns(self.identifiers)}]::text[]",
            "essential_values": f"[{columns(essential)}]::text[]",
            "essential_fields": f"{literals(essential)}::text[]",
        }
