"""One of the user's files, read with no rules: its format, its columns, and what each column holds."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import DataError
from ...plugins import find_format
from ...rulebook.source import Source
from ...rulebook.yaml_file import validate
from ..cells import Cells
from ..formats import PACKED, Table, format_by_extension
from ..header import column_names, locate
from ..origins import Origins
from ..problems import Problems
from ..read import read_tables
from ..reading import Reading
from ..unpack import unpacked
from ..values.arrays import as_mask, is_filled, trimmed
from ..values.dates import ORDERS, DateReader
from ..values.numbers import MARKS, read_numbers
from .names import fit

#: A proposal rests on the start of a larger file.
MOST_CELLS = 400_000
#: A column holds numbers, or dates, if this share of its filled cells do. The rest may be headings and totals.
MOSTLY = 0.7

_STATEMENTS = {
    "mt535": rb":16R:GENL",
    "mt940": rb"(?s)[\r\n]:25P?:.*[\r\n]:(?:60[FM]|34F):",
    "camt": rb"<(?:\w+:)?BkToCstmr",
    "bai2": rb"\A\W*01,[^\r\n]*[\r\n]+(?:88,[^\r\n]*[\r\n]+)?02,",
}


@dataclass
class Sample:
    file: Path
    settings: dict[str, str]
    fields: tuple[str, ...] = ()
    """Those that the format fills by itself. Only a statement has any."""
    texts: dict[str, pa.Array] = field(default_factory=dict)
    """Trimmed and in upper case, as identifiers are compared, and null where blank."""
    spelt: dict[str, pa.Array] = field(default_factory=dict)
    """As the file has them."""
    numbers: dict[str, dict[str, pa.Array]] = field(default_factory=dict)
    """By column, and then by each decimal mark that fits it best."""
    dates: dict[str, dict[str, pa.Array]] = field(default_factory=dict)
    """By column, and then by each order of day and month that fits it best."""

    @property
    def rows(self) -> int:
        return len(next(iter(self.texts.values()), ()))

    def named(self, role: str, among: Iterable[str] | None = None) -> list[str]:
        """The columns whose names fit a role, best first."""
        names = [name for name in (self.texts if among is None else among) if fit(role, name)]
        return sorted(names, key=lambda name: -fit(role, name))

    def keep(self, rows: pa.Array) -> None:
        for columns in (self.texts, self.spelt, *self.numbers.values(), *self.dates.values()):
            columns.update({name: values.filter(rows) for name, values in columns.items()})


def take_sample(file: Path, settings: dict[str, str], today: date) -> Sample:
    def reading() -> Reading:
        return Reading(file, file.name, validate(Source, {"path": file.name} | settings, file.name), today, today)

    settings = dict(settings)
    if "format" not in settings and (found := _format(reading())):
        settings["format"] = found
    format = find_format(reading().source.format or format_by_extension(file.name) or "csv")
    sample = Sample(file, settings, format.fields)
    if format.name == "pdf":  # only a model can read it, and none is named yet
        return sample

    tables: list[Table] = []
    for table in read_tables(reading()):
        tables.append(_passing(reading(), table) if "where" in settings else table)
        if sum(each.cells.num_rows * each.cells.num_columns for each in tables) > MOST_CELLS:
            break
    # A later record of a JSON file may bring a new key.
    cells = pa.concat_tables([pa.table(table.cells) for table in tables], promote_options="default")
    filled = sum((is_filled(trimmed(column.combine_chunks())).astype(int) for column in cells.columns), start=0)
    cells = cells.filter(pa.array(filled > 1)) if cells.num_rows else cells
    if cells.num_columns < 2:
        raise DataError(f"{file.name} has only one column. Check that this is the right file.")

    dates = DateReader("UTC", today, "date_order" in settings)
    marks = [format.decimal or settings["decimal"]] if format.decimal or "decimal" in settings else MARKS
    orders = [settings["date_order"]] if "date_order" in settings else ORDERS
    for name, stored, column in zip(column_names(cells.column_names), cells.column_names, cells.columns, strict=True):
        texts = trimmed(column.combine_chunks())
        sample.spelt[name], sample.texts[name] = column.combine_chunks(), pc.utf8_upper(texts)
        blank = texts.null_count == len(texts)
        # A spreadsheet's own numbers have a point, whatever its text has.
        own = any(stored in table.numeric and pc.any(table.numeric[stored]).as_py() for table in tables)
        if (readings := _readings(texts, orders, dates.read_all)) and (not blank or fit("posting_date", name)):
            sample.dates[name] = readings
        if (blank or not readings) and (readings := _readings(texts, ["."] if own else marks, read_numbers)):
            sample.numbers[name] = readings
    return sample


def _passing(reading: Reading, table: Table) -> Table:
    with closing(Origins(reading)) as origins:
        cells = Cells(table, locate(table.cells.schema.names, origins.where_names, reading.path))
        return cells.filter(as_mask(origins.where(cells, Problems(reading.path)))).table


def _format(reading: Reading) -> str | None:
    """The format to state in the rules, where the file's extension does not give the right one."""
    with unpacked(reading) as (plain, name), plain.content.open("rb") as content:
        start = content.read(16_384)
    by_extension = format_by_extension(name)
    if by_extension in (None, "csv", "mt940", "camt"):
        by_content = next((format for format, sign in _STATEMENTS.items() if re.search(sign, start)), None)
        if by_content or by_extension is None:
            return by_content or "csv"
    return by_extension if Path(reading.path).suffix.lower() in PACKED else None


def _readings(texts: pa.Array, choices: Iterable[str], read: Callable[[pa.Array, str], Any]) -> dict[str, pa.Array]:
    """The column under each choice that reads most of it. A first look at a few cells spares the other columns."""
    few = texts.drop_null()[:200]
    choices = [choice for choice in choices if read(few, choice).null_count <= (1 - MOSTLY) * len(few)]
    readings = {choice: read(texts, choice) for choice in choices}
    fewest = min((values.null_count for values in readings.values()), default=0)
    return {choice: values for choice, values in readings.items() if values.null_count == fewest}
