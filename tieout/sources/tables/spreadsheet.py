"""Excel workbooks, .xlsx and .xls."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from ... import __version__
from ...errors import DataError
from ..formats import Format, SetAside, Table
from ..header import Header, column_names, count_filled, find_header, name_key
from ..limits import MOST_ROWS_ABOVE_HEADER, batch_rows
from ..reading import Reading
from ..unpack import DAMAGED
from .sheet_cells import UNSOLVED, Merged, cell_text, read_column
from .xlsx import Findings, Package

_XLS, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"


class _Sheet:
    def __init__(self, workbook: CalamineWorkbook, name: str, findings: Findings) -> None:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=findings.merges)
        self.name, self._sheet = name, sheet
        self._unsolved: dict[int, list[int]] = {}
        for row, column in findings.unsolved:
            self._unsolved.setdefault(row, []).append(column)
        self._left = (sheet.start or (0, 0))[1]
        self._width = max([self._left + sheet.width, *(column + 1 for _, column in findings.unsolved)])
        self._height = max([(sheet.end or (-1, 0))[0] + 1, *(row + 1 for row in self._unsolved)])
        #: By first row and column, the last row of each range that is merged downwards.
        self._merged: dict[int, dict[int, int]] = {}
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if findings.merges else ():
            if bottom > top and left < self._width:
                self._merged.setdefault(top, {})[left] = bottom

    def rows(self) -> Iterator[list[Any]]:
        """Every row from the first, each from column A, so that they count as they do on screen."""
        stored: Iterator[list[Any]] = self._sheet.iter_rows(preserve_errors=True) if self._sheet.height else iter(())
        shared: dict[int, tuple[int, Merged]] = {}
        for number in range(self._height):
            row = next(stored, [])
            if self._left or len(row) != self._width:
                row = ([""] * self._left + row[: self._sheet.width] + [""] * self._width)[: self._width]
            for column in self._unsolved.get(number, ()):
                row[column] = UNSOLVED
            if shared and _stands_alone(row):
                shared = {column: (last, cell) for column, (last, cell) in shared.items() if last >= number}
                for column, (_, cell) in shared.items():
                    row[column] = cell if row[column] == "" else row[column]
            if number in self._merged:
                shared |= {column: (last, Merged(row[column])) for column, last in self._merged[number].items()}
            yield row

    def header(self, names: Sequence[str], path: str) -> Header:
        top = enumerate(islice(self.rows(), MOST_ROWS_ABOVE_HEADER + 1), 1)
        splits = ([Header(number, list(map(cell_text, row)), self.name)] for number, row in top)
        return find_header(splits, names, f"{path}, sheet `{self.name}`")

    def has_lines(self, header: Header) -> bool:
        rows = islice(self.rows(), header.row_number, None)
        return any(count_filled(map(cell_text, row)) >= min(2, header.filled) for row in rows)


def read(reading: Reading, names: Sequence[str]) -> Iterator[Table]:
    sheet, header = _choose(reading, names)
    rows = sheet.rows()
    titles = [
        SetAside(number, "skipped", "above the header", ",".join(map(cell_text, row)).rstrip(","))
        for number, row in enumerate(islice(rows, header.row_number), 1)
    ]
    yield _table(header, [], header.row_number + 1, titles[:-1])
    row_number = header.row_number + 1
    while batch := list(islice(rows, batch_rows(len(header.cells)) // 8)):
        yield _table(header, batch, row_number, [])
        row_number += len(batch)


def _choose(reading: Reading, names: Sequence[str]) -> tuple[_Sheet, Header]:
    """The one sheet that has the header and lines under it."""
    with_lines: list[tuple[_Sheet, Header]] = []
    without: list[tuple[_Sheet, Header]] = []
    failures: list[str] = []
    for sheet in _sheets(reading):
        try:
            header = sheet.header(names, reading.path)
        except DataError as error:
            failures.append(str(error))
            continue
        (with_lines if sheet.has_lines(header) else without).append((sheet, header))
        if len(with_lines) > 1:
            both = " and ".join(f"`{sheet.name}`" for sheet, _ in with_lines)
            raise DataError(
                f"{reading.path} has lines on the sheets {both}. Set `sheet`. To read both, give each a source."
            )
    for chosen in chain(with_lines, without):
        return chosen
    raise DataError("\n".join(failures[:5]))


def _sheets(reading: Reading) -> Iterator[_Sheet]:
    path, wanted = reading.path, reading.source.sheet
    with ExitStack() as stack:
        file = stack.enter_context(reading.content.open("rb"))
        start = file.read(4)
        if start not in (_XLS, _ZIP):
            raise DataError(f"{path} is not an Excel workbook. If it is delimited text, set `format: csv`.")
        file.seek(0)
        try:
            package = Package(reading, stack.enter_context(zipfile.ZipFile(reading.content))) if start == _ZIP else None
            workbook = stack.enter_context(CalamineWorkbook.from_filelike(file))
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            chosen = [name for name in names if wanted is None or name_key(name) == name_key(wanted)]
            if not chosen:
                raise DataError(f"{path} has no sheet `{wanted}`. Set `sheet` to one of {', '.join(names)}.")
            for name in chosen:
                yield _Sheet(workbook, name, package.inspect(name) if package else Findings([], merges=True))
        except BaseException as error:
            # A panic in the Rust library arrives as a class that cannot be imported, and is no Exception.
            damaged = isinstance(error, (*DAMAGED, CalamineError, KeyError, SyntaxError))
            if not damaged and type(error).__name__ != "PanicException":
                raise
            raise DataError(
                f"{path} cannot be opened as a workbook ({error}). Save it again as .xlsx, with no password."
            ) from None


def _stands_alone(row: list[Any]) -> bool:
    """Whether a row is more than the lower half of a tall one, or the rest of its description."""
    own = [value for value in row if value != ""]
    return len(own) > 1 or not all(isinstance(value, str) for value in own)


def _table(header: Header, rows: list[list[Any]], first_row: int, titles: list[SetAside]) -> Table:
    values = list(zip(*rows, strict=True)) or [()] * len(header.cells)
    columns = dict(zip(column_names(header.cells), map(read_column, values), strict=True))
    return Table(
        pa.record_batch({name: column.texts for name, column in columns.items()}),
        pa.array(np.arange(first_row, first_row + len(rows))),
        titles,
        numeric={name: column.numeric for name, column in columns.items() if column.numeric is not None},
        faults={name: column.faults for name, column in columns.items() if column.faults is not None},
        merged={name: column.merged for name, column in columns.items() if column.merged is not None},
        header=header.cells,
    )


FORMAT = Format("excel", __version__, read)
