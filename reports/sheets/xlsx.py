"""Writing a book's sheets as an .xlsx file, laid out for the screen and for print."""

from datetime import datetime
from math import ceil
from typing import Any

import xlsxwriter

from .book import Book
from .cells import WIDEST_TEXT, Cells, Formats
from .figures import DIGITS_KEPT
from .layout import ROW_POINTS, Layout
from .looks import BASE, GREY, LOOKS, NAVY
from .sheet import TOP_ROWS, Banner, Block, Chart, Fact, Heading, Note, Sheet
from .table import DOES_NOT_TIE, NUMERIC, TIES, Column, Table

#: Widths are in characters.
LABEL_WIDTH, WIDEST_PAGE = 19, 240
GAP_POINTS = 9
#: A cover of more rows than this runs over the page, in place of shrinking to fit.
LONGEST_COVER = 70
A4 = 9
GOOD_NEWS = (TIES, "Passed", "Proved", "Reconciled")
BAD_NEWS = (DOES_NOT_TIE, "Failed", "Not published")
LONG_FIGURES = (
    f"A spreadsheet keeps {DIGITS_KEPT} digits. A longer figure is written out in full as text, "
    "and a total that a spreadsheet could get wrong is an exact value in place of a formula."
)


def write_xlsx(book: Book, title: str, footer: str, created: datetime) -> dict[str, list[tuple[int, int]]]:
    """The same book gives the same bytes. Gives the row and column of each formula, by sheet."""
    with xlsxwriter.Workbook(book.path, {"in_memory": True, "default_format_properties": BASE}) as workbook:
        workbook.set_properties({"title": "".join(filter(str.isprintable, title)), "created": created})
        formats = Formats(workbook)
        pages = [_Page(workbook, formats, sheet) for sheet in book.sheets if sheet.blocks]
        for page in pages:
            page.write(footer)
    return {page.sheet.name: page.cells.formulas for page in pages}


class _Page:
    def __init__(self, workbook: Any, formats: Formats, sheet: Sheet) -> None:
        self.workbook, self.formats, self.sheet = workbook, formats, sheet
        self.page, self.layout = workbook.add_worksheet(sheet.name), Layout()
        self.cells = Cells(self.page, formats, self.layout)
        #: Cells that run on to the sheet's edge: the row, the first column, the text and its looks.
        self.wide_cells: list[tuple[int, int, str, tuple[str, ...]]] = []

    def write(self, footer: str) -> None:
        """Tables come first, since they set the widths that everything else must fit."""
        blocks = self.sheet.blocks
        if any(isinstance(block, Fact) for block in blocks.values()):
            self.layout.widen(0, LABEL_WIDTH)
        for block in blocks.values():
            if isinstance(block, Table):
                self._table(block)
        self.layout.fill_page()
        self.cells.text(0, 0, self.sheet.title or self.sheet.name, "title")
        self.cells.text(1, 0, self.sheet.purpose, "subtitle")
        self.layout.heighten(0, 30)
        for row, block in blocks.items():
            self._block(row, block)
        for chart in self.sheet.charts:
            self._chart(chart)
        for row, place, text, looks in self.wide_cells:
            self._across(row, place, text, *looks)
        if self.cells.has_long_figures:
            self._across(self.sheet.next_row + 1, 0, LONG_FIGURES, "quiet")
        self._set_sizes()
        self._set_up(footer)

    def _block(self, row: int, block: Block) -> None:
        match block:
            case Heading(text):
                self.cells.text(row, 0, text, "heading")
                self.layout.heighten(row, 21)
                self.layout.heighten(row - 1, GAP_POINTS)
            case Note(text, tone):
                self._across(row, 0, text, tone)
            case Banner(text, tone):
                self._across(row, 0, text, tone, "banner")
                self.layout.heighten(row, 34)
            case Fact():
                self._fact(row, block)

    def _table(self, table: Table) -> None:
        self.cells.has_long_figures |= table.has_fixed_totals
        first, end = table.header_row + 1, table.header_row + 1 + len(table.rows)
        self.layout.heighten(table.header_row, 21)
        if is_list := table is self.sheet.list_:  # one rule draws the lines that thousands of empty cells would
            blanks = {"type": "blanks", "format": self.workbook.add_format(LOOKS["ruled"])}
            self.page.conditional_format(first, 0, end - 1, len(table.columns) - 1, blanks)
        for place, column in enumerate(table.columns):
            cells = list(enumerate((row.get(column.name) for row in table.rows), first))
            if column.wide:
                self.layout.widen(place, 0)
                self.wide_cells.append((table.header_row, place, column.title, ("header",)))
                self.wide_cells += [(row, place, text or "", ("ruled", column.kind)) for row, text in cells]
                continue
            self._header(table.header_row, place, column, is_list)
            self.cells.column(place, [c for c in cells if c[1] is not None] if is_list else cells, column.kind, "ruled")
            if table.footer:
                self.cells.column(place, [(end, table.footer.get(column.name))], column.kind, "footer")
            if column.kind == "status":
                self._colour_news(first, place, len(table.rows))
        for row in range(first, end) if table.columns[-1].kind == "blank" else ():
            self.layout.heighten(row, 32)

    def _header(self, row: int, place: int, column: Column, has_filter: bool) -> None:
        """A header may take two lines, and a filter's button covers the end of the second."""
        self.cells.text(row, place, column.title, "header", *["right"] * (column.kind in NUMERIC))
        self.layout.wrap(row, place, place, column.title, most_lines=2)
        words = column.title.split()
        halves = (max(len(" ".join(words[:n])), len(" ".join(words[n:]))) for n in range(len(words) + 1))
        self.layout.widen(place, min(*halves, WIDEST_TEXT) + 1 + has_filter)

    def _across(self, row: int, first: int, text: str, *looks: str) -> None:
        last = self.layout.reach(first, to_the_edge=self.sheet.list_ is None)
        if last > first:
            self.page.merge_range(row, first, row, last, "", self.formats[looks])
        self.cells.text(row, first, text, *looks)
        self.layout.wrap(row, first, last, text)

    def _fact(self, row: int, fact: Fact) -> None:
        if fact.sheet:
            link = self.formats["ruled", "label", "link"]
            self.page.write_url(row, 0, f"internal:'{fact.sheet}'!A1", link, fact.label)
        else:
            self.cells.text(row, 0, fact.label, "ruled", "label")
            self.layout.wrap(row, 0, 0, fact.label)
        self._across(row, 1, fact.text, "ruled", fact.tone)

    def _colour_news(self, first: int, place: int, rows: int) -> None:
        """By a rule, so that the colour follows a formula when someone changes a figure."""
        for tone, words in (("good", GOOD_NEWS), ("bad", BAD_NEWS), ("warning", ("Warning",))):
            colours = self.workbook.add_format({key: LOOKS[tone][key] for key in ("font_color", "bg_color")})
            cell = xlsxwriter.utility.xl_rowcol_to_cell(first, place)
            test = ",".join(f'{cell}="{word}"' for word in words)
            rule = {"type": "formula", "criteria": f"=OR({test})", "format": colours}
            self.page.conditional_format(first, place, first + rows - 1, place, rule)

    def _chart(self, bars: Chart) -> None:
        table, font = bars.table, {"name": "Calibri", "size": 9, "color": GREY}
        chart = self.workbook.add_chart({"type": "bar"})
        labels, values = (f"={table.span(name, bars.rows)}" for name in (bars.labels, bars.values))
        series = {"categories": labels, "values": values, "gap": 45}
        chart.add_series(series | {"fill": {"color": NAVY}, "data_labels": {"value": True, "font": font}})
        chart.set_title({"name": bars.title, "name_font": font | {"size": 10, "color": NAVY, "bold": True}})
        chart.set_y_axis({"reverse": True, "num_font": font, "line": {"none": True}, "major_tick_mark": "none"})
        chart.set_x_axis({"visible": False, "min": 0, "major_gridlines": {"visible": False}})
        chart.set_legend({"none": True})
        chart.set_chartarea({"border": {"none": True}})
        beside = len(table.columns)
        room = self.layout.width - sum(self.layout.widths[place] for place in range(beside))
        chart.set_size({"width": 7 * max(room, 40) - 20, "height": (len(table.rows) + 3) * ROW_POINTS * 4 // 3})
        self.page.insert_chart(table.header_row - 1, beside, chart, {"description": bars.title, "x_offset": 20})

    def _set_sizes(self) -> None:
        self.page.set_default_row(ROW_POINTS)
        self.layout.heighten(TOP_ROWS - 1, GAP_POINTS)
        for place, width in self.layout.widths.items():
            self.page.set_column(place, place, width)
        for row, points in self.layout.heights():
            self.page.set_row(row, points)

    def _set_up(self, footer: str) -> None:
        page, sheet, pages_wide = self.page, self.sheet, ceil(self.layout.width / WIDEST_PAGE)
        page.hide_gridlines(2)
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        page.set_paper(A4)
        page.set_margins(left=0.5, right=0.5, top=0.5 if pages_wide == 1 else 0.8, bottom=0.7)
        page.set_footer(f"&L&8 {footer[-200:]}&R&8&A, page &P of &N")
        is_cover = sheet.title is not None
        page.fit_to_pages(pages_wide, 1 if is_cover and sheet.next_row < LONGEST_COVER else 0)
        if not sheet.portrait:
            page.set_landscape()
        if table := sheet.list_:
            last = (table.header_row + len(table.rows), len(table.columns) - 1)
            page.freeze_panes(table.header_row + 1, 1)
            page.autofilter(table.header_row, 0, *last)
            page.repeat_rows(table.header_row)
            if pages_wide > 1:  # each page repeats the first column, which would cut the title's line short
                page.repeat_columns(0)
                page.print_across()
                page.print_area(TOP_ROWS, 0, last[0] + 2 * self.cells.has_long_figures, last[1])
                page.set_header('&L&"Calibri,Bold"&16&A')
