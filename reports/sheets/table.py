"""A table on a sheet, and the formulas that work one column out from others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from tieout.fields import EXACT

from .figures import Formula, added, fits, live_sum

Row = dict[str, Any]
Kind = Literal["text", "code", "prose", "hypothesis", "status", "money", "number", "count", "share", "date", "blank"]
NUMERIC = ("money", "number", "count", "share")
TIES, DOES_NOT_TIE = "Ties", "Does not tie"


class Column(NamedTuple):
    name: str
    title: str
    kind: Kind = "text"
    always: bool = False
    """Otherwise a column that no row fills is left out."""
    wide: bool = False
    """A last column of text may run on to the sheet's edge, so as not to widen the tables above it."""


def result(value: Any) -> Any:
    return value.result if isinstance(value, Formula) else value


class Table:
    """Columns that the rows lack are to be filled by `gather`, `add` or `tie`."""

    def __init__(self, sheet: str, header_row: int, columns: Iterable[Column], rows: Iterable[Mapping[str, Any]]):
        self.sheet, self.header_row, self.rows = sheet, header_row, [dict(row) for row in rows]
        self.columns = [c for c in columns if c.always or any(row.get(c.name, ...) is not None for row in self.rows)]
        self.places = {column.name: place for place, column in enumerate(self.columns)}
        self.footer: Row = {}
        #: Whether a total had to be written as a value.
        self.has_fixed_totals = False
        self._groups: dict[tuple[str, ...], dict[tuple[Any, ...], list[Row]]] = {}

    def cell(self, name: str, index: int) -> str:
        return f"{xl_col_to_name(self.places[name])}{self.header_row + 2 + index}"

    def span(self, name: str, rows: int | None = None) -> str:
        """A column, or its first few rows, as another sheet refers to it."""
        letter, first = xl_col_to_name(self.places[name]), self.header_row + 2
        return f"{quote_sheetname(self.sheet)}!${letter}${first}:${letter}${first + (rows or len(self.rows)) - 1}"

    def link(self, name: str, index: int) -> Any:
        """One cell, as a value for another sheet."""
        shown = result(self.rows[index][name])
        live = isinstance(shown, str) or (shown is not None and fits(shown))
        return Formula(f"{quote_sheetname(self.sheet)}!{self.cell(name, index)}", shown) if live else shown

    def grouped(self, *by: str) -> Mapping[tuple[Any, ...], list[Row]]:
        """The rows, by their values in these columns."""
        if by not in self._groups:
            groups = self._groups[by] = defaultdict(list)
            for row in self.rows:
                groups[tuple(map(row.get, by))].append(row)
        return self._groups[by]

    def add(self, name: str, plus: Sequence[str], minus: Sequence[str] = ()) -> None:
        """Fill a column with the sum of others in its row."""
        for index, row in enumerate(self.rows):
            signed = [(sign, n) for sign, names in ((1, plus), (-1, minus)) for n in names if n in self.places]
            text = "".join(f"{'+' if sign > 0 else '-'}{self.cell(n, index)}" for sign, n in signed)
            terms = [EXACT.multiply(sign, result(row[n]) or 0) for sign, n in signed]
            row[name] = self._sum(text.removeprefix("+"), terms)

    def tie(self, name: str, *residues: str) -> None:
        """Fill a column with whether these others are all zero."""
        for index, row in enumerate(self.rows):
            said = DOES_NOT_TIE if any(result(row[residue]) for residue in residues) else TIES
            test = ",".join(f"{self.cell(residue, index)}=0" for residue in residues)
            row[name] = Formula(f'IF(AND({test}),"{TIES}","{DOES_NOT_TIE}")', said)

    def gather(
        self,
        name: str,
        sources: Sequence["Table"],
        of: str,
        by: Sequence[str],
        *,
        gross: bool = False,
        only: Iterable[int] | None = None,
    ) -> None:
        """Fill a column, or `only` some rows, with totals of the rows of `sources` that agree in the columns `by`.

        A source that lacks the column `of` counts 1 a row if that is `count`, and otherwise nothing.
        SUMIFS would read `*`, `<5` or `007` in a user's text as a pattern, so the formulas compare with EXACT.
        """
        sources = [source for source in sources if of in source.places or of == "count"]
        # ABS fails on a whole column if one figure in it had to be written as text.
        must_be_fixed = gross and not all(fits(result(row[of]) or 0) for source in sources for row in source.rows)
        for index in range(len(self.rows)) if only is None else only:
            row = self.rows[index]
            key = tuple(row.get(column) for column in by)
            parts = [
                source._sumproduct(of, {column: self._criterion(column, index) for column in by}, gross)
                for source in sources
                if all(row.get(column) is None or column in source.places for column in by)
            ]
            terms = [result(each.get(of, 1)) or 0 for source in sources for each in source.grouped(*by).get(key, ())]
            if gross:
                terms = list(map(EXACT.abs, terms))
            if not parts or must_be_fixed:
                self.has_fixed_totals |= bool(parts)
                row[name] = added(terms)
            elif of == "count":
                row[name] = Formula("+".join(parts), sum(terms))
            else:
                row[name] = self._sum("+".join(parts), terms)

    def total(self, *names: str) -> None:
        """Put these columns' totals under them. Amounts are left out where the rows are in several currencies."""
        one_currency = len({row.get("currency") for row in self.rows}) == 1
        self.footer[self.columns[0].name] = "Total"
        for column in self.columns:
            if column.name in names and (one_currency or column.kind != "money"):
                cells = f"{self.cell(column.name, 0)}:{self.cell(column.name, len(self.rows) - 1)}"
                terms = [result(row[column.name]) or 0 for row in self.rows]
                self.footer[column.name] = self._sum(f"SUM({cells})", terms)

    def _sum(self, expression: str, terms: Sequence[Decimal | int]) -> Formula | Decimal:
        total = live_sum(expression, terms)
        self.has_fixed_totals |= not isinstance(total, Formula)
        return total

    def _criterion(self, name: str, index: int) -> str:
        """The cell to compare with. A value that the table does not show is one of the report's own words."""
        return f"${self.cell(name, index)}" if name in self.places else f'"{self.rows[index].get(name) or ""}"'

    def _sumproduct(self, of: str, criteria: Mapping[str, str], gross: bool) -> str:
        arrays = [f"--EXACT({self.span(name)},{cell})" for name, cell in criteria.items() if name in self.places]
        if of in self.places:
            arrays.append(f"ABS({self.span(of)})" if gross else self.span(of))
        return f"SUMPRODUCT({','.join(arrays)})" if arrays else f"ROWS({self.span(self.columns[0].name)})"
