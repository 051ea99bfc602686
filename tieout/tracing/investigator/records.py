"""The investigator's own database: a copy of what it may see, on a connection that can reach nothing else."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Self

import pyarrow as pa

from ...database import Database, confine, connect, identifier, literals, sql
from ...fields import DATES, DIFFERENCES, MEASURES, SIDES, TEXTS, in_order, plain
from ...rulebook.rules import Rules
from ..day import Day
from ..terms import Term

Row = dict[str, Any]

TERM_FIELDS = ("kind", "value", "per", "currency", "base", "day", "reference", "security", "account", "entity")
#: A term's figures are held as text, which is exact however many places they have.
_FIGURES = ("value", "per")
_TERMS = pa.schema(
    dict.fromkeys(("id", *TERM_FIELDS), pa.string())
    | {"day": pa.date32(), "outside": pa.bool_(), "checked": pa.bool_()}
)


class Rows(NamedTuple):
    shown: list[Row]
    found: int


class Records:
    """One day of one reconciliation. Untrusted free text and file names are not copied, so no query can reveal them."""

    def __init__(self, source: Database, rules: Rules, terms: Sequence[Term]) -> None:
        self.rules = rules
        self.fields = in_order((*rules.left.fields, *rules.right.fields))
        trusted = literals(side for side in SIDES if rules.side(side).trusted)
        columns = ", ".join(
            f"case when list_contains({trusted}::varchar[], side) then {field} end as {field}"
            if field in TEXTS
            else identifier(field)
            for field in self.fields
        )
        twin_fields = ", ".join(
            f"{Day.column(field)} as {identifier(field)}" for field in self.fields if field not in TEXTS
        )
        copies = {
            "lines": sql(__package__, "copy_lines", fields=columns, twin_fields=twin_fields),
            "breaks": f"select break_id, bucket, currency, {', '.join(DIFFERENCES.values())} from breaks",
            "term_fits": "select break_id, id from term_fits",
            "suggestions": "select 'line:' || line as _record, 'line:' || candidate as candidate from suggestions",
        }
        self._database = connect()
        for name, query in copies.items():
            self._database.from_arrow(source.sql(query).to_arrow_table()).create(name)
        rows = [term._asdict() | {name: plain(getattr(term, name)) for name in _FIGURES} for term in terms]
        self._database.from_arrow(pa.Table.from_pylist(rows, _TERMS)).create("terms")
        confine(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def the_break(self, break_id: str) -> Row:
        [row] = self.query("from breaks where break_id = $id", {"id": break_id})
        return row

    def lines_of(self, break_id: str, most: int) -> Rows:
        return self._lines("break_id = $id", {"id": break_id}, most)

    def rivals_of(self, break_id: str, most: int) -> Rows:
        """Lines that matching could not choose between."""
        rivals = "select candidate from suggestions join lines using (_record) where break_id = $id"
        return self._lines(f"_record in ({rivals})", {"id": break_id}, most)

    def lines_with(self, values: Mapping[str, object], size: Decimal | None, outside_break: str, most: int) -> Rows:
        """Lines of other breaks, or matched ones, with these values and this amount or quantity in either sign."""
        conditions, parameters = _equal(values)
        if size is not None:
            sizes = [f"abs({field})" for field in MEASURES if field in self.fields] or ["null"]
            conditions.append(f"$size in ({', '.join(sizes)})")
            parameters["size"] = size.copy_abs()
        conditions.append("break_id is distinct from $id")
        return self._lines(" and ".join(conditions), parameters | {"id": outside_break}, most)

    def terms_of(self, break_id: str, most: int) -> Rows:
        """The terms that are about the break, and the rates for its currency on its lines' dates."""
        days = ", ".join(field for field in DATES if field in self.fields)
        condition = sql(__package__, "is_about", days=f"[{days}]::date[]")
        return self._terms(condition, {"id": break_id}, most)

    def terms_with(self, values: Mapping[str, object], most: int) -> Rows:
        conditions, parameters = _equal(values)
        return self._terms(" and ".join(conditions), parameters, most)

    def query(self, text: str, parameters: Mapping[str, object]) -> list[Row]:
        with self._database.cursor() as cursor:  # one for each thread
            names = [column[0] for column in cursor.execute(text, parameters).description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def _lines(self, condition: str, parameters: Mapping[str, object], most: int) -> Rows:
        text = sql(__package__, "lines", condition=condition, fields=", ".join(map(identifier, self.fields)))
        return _counted(self.query(text, {**parameters, "most": most}))

    def _terms(self, condition: str, parameters: Mapping[str, object], most: int) -> Rows:
        rows = self.query(sql(__package__, "terms", condition=condition), {**parameters, "most": most})
        return _counted([row | {name: Decimal(row[name]) for name in _FIGURES} for row in rows])


def _equal(values: Mapping[str, object]) -> tuple[list[str], dict[str, object]]:
    conditions = [f"{identifier(field)} = $value{n}" for n, field in enumerate(values)]
    return conditions, {f"value{n}": value for n, value in enumerate(values.values())}


def _counted(rows: Sequence[Row]) -> Rows:
    return Rows(list(rows), rows[0]["_found"] if rows else 0)
