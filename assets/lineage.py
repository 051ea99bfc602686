"""Column schemas and column lineage, as Dagster metadata."""

from typing import Any

import dagster as dg

from tieout.database import sql_type
from tieout.fields import DIFFERENCES, SIDES, SideName
from tieout.rulebook.rules import Rules, Side
from tieout.rulebook.source import Column
from tieout.store.shapes import SHAPES

BREAK_COLUMNS = {
    "break_id": "Stays the same for as long as the break is open.",
    "bucket": "One side only, or a break in quantity, amount or timing.",
    "key": "The key under which its lines met.",
    **dict.fromkeys(("entity", "asset_class", "account", "security", "currency"), "As its lines have it."),
    **{name: f"Left {field.replace('_', ' ')} less right." for field, name in DIFFERENCES.items()},
    "material": "Whether it is looked at first.",
    "first_seen": "The day on which it was first reported.",
}


def line_columns(side: Side, files: dg.AssetKey) -> dict[str, Any]:
    origins = {field: [s.columns[field] for s in side.sources if field in s.columns] for field in side.fields}
    schema = [
        dg.TableColumn(field, sql_type(field), description="; ".join(dict.fromkeys(map(_origin, columns))))
        for field, columns in origins.items()
    ]
    lineage = {
        field: [
            dg.TableColumnDep(files, name)
            for name in dict.fromkeys(n for c in columns for n in (c.column, c.debit, c.credit) if n)
        ]
        for field, columns in origins.items()
    }
    return _metadata(schema, lineage)


def break_columns(rules: Rules, sides: dict[SideName, dg.AssetKey]) -> dict[str, Any]:
    keys = [field for step in rules.match for field in step.key]
    drawn = {name: [field] for field, name in DIFFERENCES.items() if field in rules.measures}
    drawn |= {field: [field] for field in rules.walls if field in SHAPES["breaks"]} | {"key": list(dict.fromkeys(keys))}
    lineage = {
        name: [dg.TableColumnDep(sides[side], f) for side in SIDES for f in fields] for name, fields in drawn.items()
    }
    return _metadata(
        [dg.TableColumn(name, SHAPES["breaks"][name], said) for name, said in BREAK_COLUMNS.items()], lineage
    )


def _metadata(schema: list[dg.TableColumn], lineage: dict[str, list[dg.TableColumnDep]]) -> dict[str, Any]:
    return {"dagster/column_schema": dg.TableSchema(schema), "dagster/column_lineage": dg.TableColumnLineage(lineage)}


def _origin(column: Column) -> str:
    if column.value is not None:
        return f"Always `{column.value}`"
    said = f"`{column.debit}` less `{column.credit}`" if column.debit else f"`{column.column or column.sql}`"
    said += ", with its sign turned" if column.negate else ""
    return f"From {said}, through a lookup table" if column.map else f"From {said}"
