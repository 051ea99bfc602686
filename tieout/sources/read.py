"""One stored file in, typed lines out."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import RuleError
from ..fields import EXACT
from ..lines import line_schema
from ..plugins import find_format, names
from .cells import Cells
from .completeness import Completeness
from .formats import Format, Table, format_by_extension
from .header import locate, missing_names
from .normalize import Normalizer
from .origins import Origins
from .problems import Problems
from .reading import Balance, Chunk, Reading
from .rows import RowSorter
from .unpack import unpacked
from .values.arrays import as_mask


def read_lines(reading: Reading) -> Iterator[Chunk]:
    """At least one chunk. None is taken back, but a later row or a control total may still refuse the whole file."""
    with closing(Origins(reading)) as origins, _opened(reading) as (reading, file_format):
        problems = Problems(reading.path)

        def lines_again() -> Iterator[Cells]:
            sorter = RowSorter(reading, origins, Problems(reading.path))
            return (sorter.sort(table).lines for table in file_format.read(reading, origins.names))

        sorter = RowSorter(reading, origins, problems)
        normalizer = Normalizer(reading, origins, problems, lines_again)
        completeness = Completeness(reading, origins, normalizer, problems)
        columns, schema = reading.source.columns, line_schema(reading.source.columns)
        for table in file_format.read(reading, origins.names):
            rows = sorter.sort(table)
            fields = {field: normalizer.field(field, rows.lines) for field in schema.names[1:]}
            completeness.add(rows, fields)
            problems.refuse(finished=False)
            if not problems.count:
                signed = [pc.negate(values) if columns[field].negate else values for field, values in fields.items()]
                lines = pa.record_batch([rows.lines.table.row_numbers, *signed], schema=schema)
                balances = _balances(reading, table.balances, origins, normalizer)
                yield Chunk(lines, rows.set_aside, rows.rows, balances, table.pages)
        problems.refuse()
        normalizer.finish()
        completeness.check(sorter.stated)


def read_tables(reading: Reading, names: Sequence[str] = ()) -> Iterator[Table]:
    """A file's cells, before any rule is applied. With no names, its header is found by its shape."""
    with _opened(reading) as (reading, file_format):
        yield from file_format.read(reading, names)


@contextmanager
def _opened(reading: Reading) -> Iterator[tuple[Reading, Format]]:
    source = reading.source
    with unpacked(reading) as (plain, file_name):
        name = "parquet" if source.query is not None else source.format or format_by_extension(file_name)
        if name is None:
            choices = ", ".join(names("format"))
            raise RuleError(f"The extension of {file_name} does not give its format. Set `format` to one of {choices}.")
        file_format = find_format(name)
        if file_format.decimal:
            plain = replace(plain, source=source.model_copy(update={"decimal": file_format.decimal}))
        yield plain, file_format


def _balances(
    reading: Reading, balances: Sequence[Balance], origins: Origins, normalizer: Normalizer
) -> tuple[Balance, ...]:
    """A statement's balances, under the rules that its lines follow, as far as those use account and currency."""
    if not balances:
        return ()
    keys, columns = ("account", "currency"), reading.source.columns
    table = Table.of(keys, enumerate((balance.model_dump(include=set(keys)) for balance in balances), 1))
    known = [name for name in origins.names if not missing_names(keys, [name])]
    cells = Cells(table, locate(keys, known, reading.path))
    if set(origins.where_names) <= set(known):
        kept = as_mask(origins.where(cells, Problems(reading.path)))
        cells, balances = cells.filter(kept), [balance for balance, keep in zip(balances, kept, strict=True) if keep]
    changes = {
        key: normalizer.field(key, cells).to_pylist()
        for key in keys
        if key in columns and set(origins.names_for(key)) <= set(known)
    }
    if "amount" in columns and columns["amount"].negate:
        for end in ("opening", "closing"):
            changes[end] = [getattr(balance, end) and EXACT.minus(getattr(balance, end)) for balance in balances]
    return tuple(
        balance.model_copy(update={name: values[at] for name, values in changes.items()})
        for at, balance in enumerate(balances)
    )
