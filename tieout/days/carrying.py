"""The open lines themselves: into the day's matching, and out of it."""

from collections.abc import Mapping

from ..database import Database, literal, sql
from ..fields import SIDES, SideName
from ..matching.workspace import Workspace, columns
from ..store.objects import Objects
from ..store.parquet import read_table
from ..store.shapes import SHAPES, no_rows
from .balances import Balances
from .digest import hash_values
from .revision import InputFile, Opening, Pins


def carry_in(work: Workspace, objects: Objects, pins: Pins, tables: Mapping[str, str]) -> None:
    """Fill the workspace's table `carried`."""
    yesterday = pins.opening.table
    items = [
        f"union all by name select {literal(side)} as side, * from {read_table(objects.path(table))}"
        for side in SIDES
        if (table := tables.get(f"{side}_opening"))
    ]
    query = sql(
        __package__,
        "carried",
        yesterday=read_table(objects.path(yesterday)) if yesterday else f"({no_rows(SHAPES['break_lines'])})",
        opening_items=" ".join(items),
        no_lines=work.no_lines,
        content=columns(work.fields),
    )
    work.database.execute(query, {"recon": work.recon, "date": work.date, "previous": pins.terms.previous})


def hash_of_open_lines(database: Database, break_lines: str) -> str | None:
    values = "* exclude (line, path, carried, group_id, bucket, pass, why, is_offset)"
    still_open = database.sql(f"select {values} from {break_lines} where bucket <> 'timing_break'").to_arrow_table()
    return hash_values(still_open) if still_open.num_rows else None


def closing_of(
    work: Workspace,
    table: str,
    earlier: dict[SideName, tuple[InputFile, ...]],
    balances: Balances,
) -> Opening:
    still_open = hash_of_open_lines(work.database, "break_lines")
    return Opening(
        table=table if still_open else None,
        hash=still_open,
        earlier=earlier,
        balances=balances.last,
        so_far=balances.so_far,
    )
