"""Normalize: one side's stored files, read into one table of typed lines, with every other row listed."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..fields import EXACT, MEASURES, SideName
from ..lines import FIRST_LINE, SET_ASIDE, line_schema
from ..model import Model
from ..rulebook.rules import Role, Rules
from ..sources.pages import check_pages
from ..sources.read import read_lines
from ..sources.reading import Chunk, Page, Reading
from ..store.objects import Objects
from ..store.parquet import table_writer
from .opened import rules_of
from .revision import Delivery, FileCount, InputFile, StatedBalance, Terms

#: Is shown each batch of the day's lines, with the path of its file.
Inspector = Callable[[pa.RecordBatch, str], None]

ASIDE = pa.schema({"side": pa.string(), "path": pa.string()} | {field.name: field.type for field in SET_ASIDE})


class Normalized(Model):
    tables: dict[str, str]
    """`<side>_lines` and `<side>_aside`, and `<side>_opening` on a first day with opening items."""
    counts: tuple[FileCount, ...]
    balances: tuple[StatedBalance, ...] = ()
    excerpts: tuple[str, ...] = ()


def normalize(
    objects: Objects, terms: Terms, side: SideName, delivery: Delivery, inspect: Inspector | None = None
) -> Normalized:
    rules = rules_of(objects, terms)
    roles: dict[Role, str] = {"sources": "lines"}
    roles |= {"opening": "opening"} if any(file.role == "opening" for file in delivery.files) else {}
    schemas = {role: numbered_schema(rules, side, role) for role in roles}
    counts, balances, next_line = [], [], dict.fromkeys(roles, FIRST_LINE[side])
    pages: list[Page] = []
    with objects.scratch() as folder:
        with ExitStack() as stack:
            aside = stack.enter_context(table_writer(folder / f"{side}_aside.parquet", ASIDE))
            writers = {
                role: stack.enter_context(table_writer(folder / f"{side}_{name}.parquet", schemas[role]))
                for role, name in roles.items()
            }
            for number, file in enumerate(delivery.files):
                tally = _Tally()
                for chunk in () if file.copy_of else chunks_of(objects, terms, rules, side, file):
                    tally.add(chunk)
                    pages += chunk.pages
                    balances += _balances(chunk, side, number, file)
                    if chunk.set_aside.num_rows:
                        named = [pa.repeat(text, chunk.set_aside.num_rows) for text in (side, file.path)]
                        aside.write_batch(pa.record_batch(named + chunk.set_aside.columns, schema=ASIDE))
                    if file.role in writers and chunk.lines.num_rows:
                        lines = numbered(chunk.lines, schemas[file.role], next_line[file.role], number)
                        next_line[file.role] += lines.num_rows
                        if inspect and file.role == "sources":
                            inspect(chunk.lines, file.path)
                        writers[file.role].write_batch(lines)
                counts.append(tally.count())
        excerpts = check_pages(pages)
        tables = {path.stem: objects.keep_table(path, terms.recon, terms.date) for path in sorted(folder.iterdir())}
    return Normalized(tables=tables, counts=tuple(counts), balances=tuple(balances), excerpts=excerpts)


def chunks_of(objects: Objects, terms: Terms, rules: Rules, side: SideName, file: InputFile) -> Iterator[Chunk]:
    return read_lines(
        Reading(
            content=objects.path(file.sha256),
            path=file.path,
            source=rules.side(side).of(file.role)[file.source],
            business_date=file.day,
            previous_date=terms.previous,
            timezone=rules.timezone,
            case_sensitive=rules.case_sensitive,
            control=objects.path(file.control) if file.control else None,
        )
    )


def numbered_schema(rules: Rules, side: SideName, role: Role = "sources") -> pa.Schema:
    fields = line_schema(field for source in rules.side(side).of(role) for field in source.columns)
    return pa.schema([pa.field("line", pa.int64()), pa.field("file", pa.int32()), *fields])


def numbered(lines: pa.RecordBatch, schema: pa.Schema, first_line: int, file: int) -> pa.RecordBatch:
    """One file's lines as its side's table holds them. Fields that only other sources map are blank."""
    size = lines.num_rows
    columns = dict(zip(lines.schema.names, lines.columns, strict=True))
    columns |= {"line": np.arange(first_line, first_line + size), "file": np.full(size, file, np.int32)}
    filled = [columns[field.name] if field.name in columns else pa.nulls(size, field.type) for field in schema]
    return pa.record_batch(filled, schema=schema)


def _balances(chunk: Chunk, side: SideName, number: int, file: InputFile) -> list[StatedBalance]:
    """A statement's balances, or the rows of a file of balances."""
    fields = {name: name for name in ("entity", "account", "currency")}
    fields |= {"opening": "opening_balance", "closing": "closing_balance", "as_of": "posting_date"}
    rows = chunk.lines.to_pylist() if file.role == "balances" else []
    stated = [*map(dict, chunk.balances), *({name: row[f] for name, f in fields.items() if f in row} for row in rows)]
    origin = {"side": side, "path": file.path, "file": number, "as_of": file.day}
    return [StatedBalance.model_validate(origin | balance) for balance in stated]


class _Tally:
    def __init__(self) -> None:
        self._rows: Counter[str] = Counter()
        self._totals: dict[str, Decimal] = {}

    def add(self, chunk: Chunk) -> None:
        self._rows.update(rows=chunk.rows, lines=chunk.lines.num_rows)
        self._rows.update(
            {kind["values"]: kind["counts"] for kind in pc.value_counts(chunk.set_aside["kind"]).to_pylist()}
        )
        for measure in MEASURES:
            if measure in chunk.lines.schema.names:
                total = pc.sum(chunk.lines[measure], min_count=0).as_py()
                self._totals[measure] = EXACT.add(self._totals.get(measure, 0), total)

    def count(self) -> FileCount:
        return FileCount(**self._rows, totals=self._totals)
