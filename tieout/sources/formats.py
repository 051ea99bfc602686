"""What a format is: a function from one stored file to tables of text. Built-in ones and plugins are alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self

import pyarrow as pa

from .reading import Balance, Page, Reading

#: The format that a file's extension stands for. Any other file needs `format`.
EXTENSIONS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".psv", ".tab", ".dat"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "excel"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".sta", ".mt940", ".940", ".mt942", ".942"), "mt940"),
    **dict.fromkeys((".bai", ".bai2"), "bai2"),
    ".json": "json",
    ".xml": "camt",
    ".mt535": "mt535",
    ".pdf": "pdf",
}
PACKED = (".gz", ".gzip", ".zip")


class SetAside(NamedTuple):
    """A row that is no line. It is `excluded` if it is a record that does not count, and otherwise `skipped`."""

    row_number: int
    kind: Literal["excluded", "skipped"]
    reason: str
    text: str


class Misfit(NamedTuple):
    """A row whose cells do not line up with the header. Unless it is a heading or a trailer, it refuses the file."""

    row_number: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    """A stretch of a file, as text. Between them, a file's tables hold each of its rows once, the header aside."""

    cells: pa.RecordBatch
    """String columns under the file's own names. A blank cell is null or empty."""
    row_numbers: pa.Array
    """An int64 for each row of `cells`, as an editor counts. They rise through the file, and none repeats."""
    set_aside: Sequence[SetAside] = ()
    balances: Sequence[Balance] = ()
    pages: Sequence[Page] = ()
    misfits: Sequence[Misfit] = ()
    numeric: Mapping[str, pa.Array] = field(default_factory=dict)
    """By column, which cells the file stored as numbers. These have a decimal point, whatever its text cells have."""
    faults: Mapping[str, pa.Array] = field(default_factory=dict)
    """By column, why a cell cannot be used, or null. A fault refuses the file only if the rules read that cell."""
    merged: Mapping[str, pa.Array] = field(default_factory=dict)
    """By column, which cells repeat the one above because the two are merged."""
    header: Sequence[str] = ()
    """The header row of a file that people lay out. In such a file, a row with one filled cell is a heading."""
    separator: str = ","

    @classmethod
    def of(
        cls,
        columns: Sequence[str],
        rows: Iterable[tuple[int, Mapping[str, str | None]]],
        set_aside: Sequence[SetAside] = (),
        balances: Sequence[Balance] = (),
    ) -> Self:
        """A table of `(row number, {column: text})`. A column that a row lacks is blank."""
        numbered = list(rows)
        records = pa.array([row for _, row in numbered], pa.struct(dict.fromkeys(columns, pa.string())))
        cells = pa.RecordBatch.from_struct_array(records)
        return cls(cells, pa.array([n for n, _ in numbered], pa.int64()), set_aside, balances)


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    name: str
    version: str
    read: Callable[[Reading, Sequence[str]], Iterator[Table]]
    """Takes the file, already unpacked, and the column names that the rules use. Raises `DataError` to refuse it.

    It may be called more than once for a file, and from several threads, so it keeps no state."""
    fields: tuple[str, ...] = ()
    """The fields that a source of this format has with no `columns`. Each is read from the column of that name."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of the tables, where the format settles it."""


def format_by_extension(path: str) -> str | None:
    name = PurePosixPath(path.lower())
    return EXTENSIONS.get((name.with_suffix("") if name.suffix in PACKED else name).suffix)
