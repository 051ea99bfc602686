"""Reconcile: from a day's pins and its two normalized sides to its outcome. Nothing else may decide the result."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from ..database import Database, literal
from ..fields import SIDES, SideName
from ..lines import NUMBER
from ..matching.day import Matched, match_day
from ..matching.placements import STORED, Placements
from ..matching.workspace import Workspace
from ..rulebook.rules import Rules
from ..store.objects import Objects
from ..store.parquet import read_table, table_writer, write_query
from ..store.shapes import SHAPES
from ..store.views import from_records
from .balances import settle_balances
from .carrying import carry_in, closing_of
from .digest import digest_of
from .normalize import Normalized
from .opened import calendar_of, rules_of
from .revision import InputFile, Opening, Outcome, Pins


def reconcile(database: Database, objects: Objects, pins: Pins, normalized: Mapping[SideName, Normalized]) -> Outcome:
    """`database` is a fresh connection, which matching fills."""
    terms, rules, sides = pins.terms, rules_of(objects, pins.terms), dict(normalized)
    given: dict[SideName, tuple[InputFile, ...]] = {}
    vanished = []
    for side in SIDES:
        if any(source.cumulative for source in rules.side(side).sources):
            from .cumulative import only_new

            new = only_new(objects, pins, rules, side, sides[side])
            sides[side], given[side] = new.normalized, new.given
            vanished += [new.vanished] if new.vanished.num_rows else []
    tables = sides["left"].tables | sides["right"].tables
    stated = [balance for side in SIDES for balance in sides[side].balances]

    with objects.scratch() as folder:
        database.execute(f"set temp_directory = {literal(folder / 'spill')}")
        work = Workspace(database, rules, calendar_of(objects, terms), terms.recon, terms.date)
        for side in SIDES:
            database.execute(f"create view {side}_lines as from {read_table(objects.path(tables[f'{side}_lines']))}")
        database.execute(f"create table files as {from_records(_files(pins, rules, sides), SHAPES['files'])}")
        carry_in(work, objects, pins, tables)
        matched = match_day(work, pins.decisions, partial(_write_placements, folder / "placements.parquet"))
        extra = {"vanished": pa.concat_tables(vanished, promote_options="default")} if vanished else {}
        balances = settle_balances(work, pins, stated)
        listed = {"balances": list(map(dict, stated)), "balance_proof": balances.proof}
        extra |= {name: _table(name, rows) for name, rows in listed.items() if rows}
        for path in (folder / "placements.parquet", *_write(work, matched, extra, folder)):
            tables[path.stem] = objects.keep_table(path, terms.recon, terms.date)

        closing = Opening()
        if rules.kind == "transactions":
            closing = closing_of(work, tables["break_lines"], given, balances)
        breaks = database.sql("select break_id, group_id, material from breaks order by group_id").to_arrow_table()
    return Outcome(
        digest=digest_of(pins, matched, breaks, closing),
        tables=dict(sorted(tables.items())),
        counts={side: sides[side].counts for side in SIDES},
        summary=matched.summary,
        closing=closing,
        vanished=sum(table.num_rows for table in vanished),
        balances=balances.findings,
        excerpts=normalized["left"].excerpts + normalized["right"].excerpts,
    )


def _files(pins: Pins, rules: Rules, sides: Mapping[SideName, Normalized]) -> list[dict[str, object]]:
    return [
        {"side": side, "side_name": rules.side(side).name, "file": number}
        | {"part": (source := rules.side(side).of(file.role)[file.source]).sheet or source.member or source.records}
        | file.model_dump(include={"role", "path", "sha256", "copy_of"})
        | count.model_dump(include={"lines", "excluded", "skipped"})
        for side in SIDES
        for number, (file, count) in enumerate(zip(pins.side(side).files, sides[side].counts, strict=True))
    ]


def _table(shape: str, rows: Sequence[Mapping[str, object]]) -> pa.Table:
    types = {"text": pa.string(), "date": pa.date32(), "bigint": pa.int64()}
    return pa.Table.from_pylist(
        rows, pa.schema({name: types.get(kind, NUMBER) for name, kind in SHAPES[shape].items()})
    )


def _write_placements(path: Path, placements: Placements) -> None:
    with table_writer(path, STORED) as writer:
        for batch in placements.batches():
            writer.write_batch(batch)


def _write(work: Workspace, matched: Matched, extra: Mapping[str, pa.Table], folder: Path) -> list[Path]:
    for name, table in extra.items():
        work.hold(name, table)
    queries = {name: f"from {name}" for name in ("files", "breaks", "break_lines", "totals", *extra)}
    if work.rules.kind == "transactions":
        queries |= {"roll_forward": "from roll_forward"}
        queries |= {name: f"from {name}" for name in ("carried", "cleared") if matched.summary.carried}
    if any(step.by in ("amount", "combination") for step in work.rules.match):
        queries |= {"suggestions": "from suggestions order by line, rank"}
    return [write_query(work.database, query, folder / f"{name}.parquet") for name, query in queries.items()]
