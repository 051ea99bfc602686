"""Values as the cells of one worksheet: text stays text, and a number shows every place that it has."""

from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from tieout.fields import plain

from .book import LONGEST_TEXT
from .figures import Formula, fits
from .layout import Layout, width_of
from .looks import LOOKS, number_look
from .table import DOES_NOT_TIE, NUMERIC, Kind

#: In characters.
WIDEST_TEXT, WIDEST_PROSE, DATE_WIDTH = 40, 56, 10
#: Spreadsheets count days from the first of these, and disagree about those before the second.
DAY_ZERO, FIRST_DATE = date(1899, 12, 30), date(1900, 3, 1)

#: How a value is written: XlsxWriter's method, what that is given, the format, the width needed, and whether it wraps.
Spelling = tuple[Callable[..., object], object, Any, float, bool]


class Formats(dict[tuple[str | int, ...], Any]):
    """Formats by the names of their looks. A number among the names stands for that many decimal places."""

    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook

    def __missing__(self, names: tuple[str | int, ...]) -> Any:
        looks = [number_look(name) if isinstance(name, int) else LOOKS[name] for name in names]
        self[names] = self.workbook.add_format({key: value for look in looks for key, value in look.items()})
        return self[names]


class Cells:
    def __init__(self, page: Any, formats: Formats, layout: Layout) -> None:
        self.page, self.formats, self.layout = page, formats, layout
        self.has_long_figures = False
        #: The row and column of each.
        self.formulas: list[tuple[int, int]] = []

    def text(self, row: int, place: int, text: str, *looks: str) -> None:
        write, shown = self._as_text(text)
        write(row, place, shown, self.formats[looks])

    def column(self, place: int, cells: Iterable[tuple[int, Any]], kind: Kind, edge: str) -> None:
        """Write values, each in its row, and widen the column to hold them. Most of a workbook's time goes here."""
        known: dict[object, Spelling] = {}
        widest, is_numeric = 0.0, kind in NUMERIC
        for row, value in cells:
            if is_numeric and isinstance(value, Decimal):  # these seldom repeat, and are slow to look up
                spelling = self._number(value, kind, edge)
            else:
                spelling = known.get(value) or known.setdefault(value, self._spelling(value, kind, edge))
            write, shown, look, width, wraps = spelling
            write(row, place, shown, look)
            if wraps:
                self.layout.wrap(row, place, place, str(shown))
            if width > widest:
                widest = width
        self.layout.widen(place, widest)

    def _spelling(self, value: Any, kind: Kind, edge: str) -> Spelling:
        if value is None:
            return self.page.write_blank, None, self.formats[edge, "blank" if kind == "blank" else "plain"], 0, False
        if isinstance(value, Formula):
            if isinstance(value.result, str):
                return self._write_formula, value, self.formats[edge, kind], len(DOES_NOT_TIE), False
            _, number, look, width, _ = self._number(Decimal(value.result), kind, edge)
            return self._write_formula, (value.text, number), look, width, False
        if isinstance(value, date) and value >= FIRST_DATE:
            return self.page.write_number, (value - DAY_ZERO).days, self.formats[edge, "date"], DATE_WIDTH, False
        if kind in NUMERIC and isinstance(value, int):
            return self._number(Decimal(value), kind, edge)
        write, text = self._as_text(str(value))
        width, widest = width_of(text, kind == "code"), WIDEST_TEXT if kind == "text" else WIDEST_PROSE
        if kind != "code" and (width > widest or "\n" in text):
            return write, text, self.formats[edge, kind if kind == "hypothesis" else "prose"], min(width, widest), True
        return write, text, self.formats[edge, kind if kind in LOOKS else "text"], width, False

    def _number(self, number: Decimal, kind: Kind, edge: str) -> Spelling:
        digits = plain(number)
        whole, _, fraction = digits.partition(".")
        places = max(len(fraction), 2) if kind == "money" else len(fraction)
        width = len(whole) * 4 // 3 + places + 2  # with its commas, point and bracket
        if fits(number):
            shown = Decimal(digits) if fraction else int(digits)
            return self.page.write_number, shown, self.formats[edge, kind if kind == "share" else places], width, False
        self.has_long_figures = True
        return self.page.write_string, f"{number:,.{places}f}", self.formats[edge, "text", "right"], width, False

    def _as_text(self, text: str) -> tuple[Callable[..., object], str]:
        if len(text) > LONGEST_TEXT:
            text = f"{text[:LONGEST_TEXT]}… (cut short)"
        return self._write_markup if text.startswith("<r>") and text.endswith("</r>") else self.page.write_string, text

    def _write_markup(self, row: int, place: int, text: str, look: Any) -> None:
        """XlsxWriter would copy such text into the file as markup. In pieces, it is escaped."""
        self.page.write_rich_string(row, place, text[0], text[1], text[2:], look)

    def _write_formula(self, row: int, place: int, formula: Formula, look: Any) -> None:
        text, stored = formula
        self.page.write_formula(row, place, text, look, stored)
        self.formulas.append((row, place))
