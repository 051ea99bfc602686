"""A workbook in the making: its sheets, and the files beside it that hold the lists too long for a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tieout.database import Database, csv_number, csv_text, identifier, literal, rows

from .sheet import Note, Sheet
from .table import NUMERIC, Column, Table

#: More than anyone reads on a sheet. Each further thousand would add about a fifth of a second to the day.
MOST_ROWS = 2_000
#: What a sheet shows of a list that is too long, and so will be read in its file.
EXCERPT_ROWS = 250
#: A cell holds 32,767 UTF-16 units, and a character may take two.
LONGEST_TEXT = 16_000


@dataclass
class Book:
    path: Path
    """Where the workbook will be written. Long lists go into the same folder."""
    sheets: list[Sheet] = field(default_factory=list)
    beside: list[Path] = field(default_factory=list)

    def sheet(self, name: str, purpose: str, *, title: str | None = None, portrait: bool = False) -> Sheet:
        """A new last sheet. One that stays empty is left out."""
        self.sheets.append(Sheet(name, purpose, title, portrait))
        return self.sheets[-1]

    def listing(
        self, sheet: Sheet, database: Database, query: str, columns: Sequence[Column], excerpt: int | None = None
    ) -> Table | None:
        """Fill a sheet with the rows of an ordered query. If it cannot hold them whole, a file beside it does.

        Whoever knows that the list is too long gives `excerpt`, the number of rows to show.
        """
        found = rows(database, f"from ({query}) limit {excerpt or MOST_ROWS + 1}")
        if not found:
            return None
        columns = [column for column in columns if column.name in found[0]]
        if excerpt or len(found) > MOST_ROWS:
            del found[excerpt or EXCERPT_ROWS :]
            name, count = self._write_beside(sheet, database, query, columns)
            said = f"This sheet shows the first {len(found):,} of {count:,} rows. All of them are in {name}"
            sheet.put(Note(f"{said}, beside this workbook.", "warning"))
        elif any(isinstance(value, str) and len(value) > LONGEST_TEXT for row in found for value in row.values()):
            name, _ = self._write_beside(sheet, database, query, columns)
            sheet.put(Note(f"Text too long for a cell is cut short. It is whole in {name}, beside this workbook."))
        sheet.list_ = sheet.table(columns, found)
        return sheet.list_

    def _write_beside(self, sheet: Sheet, database: Database, query: str, columns: Sequence[Column]) -> tuple[str, int]:
        path = self.path.with_name(f"{self.path.stem}-{sheet.name.lower().replace(' ', '-')}.csv")
        titles = [f"'{c.title}" if c.title.lstrip()[:1] in "=+-@" else c.title for c in columns]
        titles[0] = f"\N{BYTE ORDER MARK}{titles[0]}"  # without it, Excel does not read the file as UTF-8
        cells = ", ".join(f"{_csv_cell(c)} as {identifier(title)}" for c, title in zip(columns, titles, strict=True))
        [(count,)] = database.execute(f"copy (select {cells} from ({query})) to {literal(path)} (header)").fetchall()
        self.beside.append(path)
        return path.name, count


def _csv_cell(column: Column) -> str:
    return csv_number(column.name) if column.kind in NUMERIC else csv_text(column.name)
