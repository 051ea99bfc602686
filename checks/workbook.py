"""The workbook, reopened as a reader would find it, must show the revision's figures."""

from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from itertools import takewhile
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from tieout.days.history import History
from tieout.days.revision import Attachment, CheckResult, Revision
from tieout.errors import SystemFault, quote
from tieout.fields import EXACT
from tieout.matching.summary import Summary
from tieout.project import Project
from tieout.reports.sheets.figures import DIGITS_KEPT, added
from tieout.reports.sheets.table import DOES_NOT_TIE
from tieout.reports.workbook import WITH_TOTALS, issue_workbook
from tieout.reports.workbook.breaks import DIFFERENCES
from tieout.rulebook.words import counted, titled
from tieout.store.objects import sha256_of

Grid = list[list[Any]]
#: The row and column of each formula, by sheet.
Formulas = dict[str, list[tuple[int, int]]]


def new_edition(project: Project, revision: Revision) -> Attachment:
    """Add an edition to a revision, once it has been reopened."""
    edition = issue_workbook(project, revision)
    if not (check := reopen(project, revision, edition)).passed:
        raise SystemFault(check.said)
    History(project.store, revision.recon).attach(revision, edition, project.operator)
    return edition


def reopen(project: Project, revision: Revision, attachment: Attachment) -> CheckResult:
    """A workbook that is wrong as it was issued stops the day. One that someone has since changed only warns."""
    name, summary = attachment.body["path"], revision.outcome.summary
    path = project.root / name
    lost = [other for other in attachment.body["files"] if not (project.root / other).is_file()]
    changed = not lost and sha256_of(path) != attachment.body["files"][name]
    try:
        formulas = None if changed else attachment.body.get("formulas")
        fault = f"{lost[0]} is missing" if lost else next(_faults(path, revision, formulas), None)
    except Exception as error:  # whatever stops a reader from opening it is this check's finding
        fault = f"it cannot be read ({type(error).__name__})"
    said = f"{name} reopens with the day's digest, its totals and {counted(summary.breaks, 'break')}."
    if fault:
        since = " has been changed since it was issued, and" if changed else ""
        said = f"{name}{since} does not agree with the day: {fault}. `tieout workbook {revision.date}` writes another."
    return CheckResult(name="workbook_reopens", passed=not fault, blocking=not (fault and changed), said=said)


def _faults(path: Path, revision: Revision, formulas: Formulas | None) -> Iterator[str]:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        names = [name for name in book.sheet_names if name in (*WITH_TOTALS, "Breaks", "More breaks")]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False) for name in names}
    if not any(revision.outcome.digest in row for row in sheets["Cover"]):
        yield "its cover lacks the digest"
    yield from _list_faults(sheets, revision.outcome.summary)
    yield from _total_faults(sheets, revision.outcome.summary)
    yield from _formula_faults(sheets, formulas or _formulas_in(path))


def _list_faults(sheets: dict[str, Grid], summary: Summary) -> Iterator[str]:
    """The breaks are added up afresh from their cells."""
    listed, more = _table(sheets.get("Breaks", []), "Break"), _table(sheets.get("More breaks", []), "Bucket")
    count = len(listed) + sum(int(row["Breaks"]) for row in more)
    if count != summary.breaks:
        yield f"it lists {counted(count, 'break')} of {summary.breaks:,}"
    in_currency: dict[str, list[dict[str, Any]]] = {}
    for row in listed + more:
        in_currency.setdefault(row.get("Currency", ""), []).append(row)
    for total in summary.totals:
        title, rows = DIFFERENCES[total.measure].title, in_currency.get(total.currency or "", [])
        if (found := added(_number(row.get(title, "")) for row in rows)) != total.break_difference:
            yield f"its breaks add up to {quote(found)}, not {quote(total.break_difference)}"


def _total_faults(sheets: dict[str, Grid], summary: Summary) -> Iterator[str]:
    shown = {(row["Measure"], row.get("Currency", "")): row for row in _table(sheets.get("Checks", []), "Measure")}
    for total in summary.totals:
        row = list(shown[titled(total.measure), total.currency or ""].values())
        difference = EXACT.subtract(total.left_total, total.right_total)
        sides = (total.left_total, total.right_total, difference)
        expected = (*sides, total.break_difference, total.absorbed, total.written_off, 0)
        for figure, cell in zip(expected, row[-len(expected) - 1 : -1], strict=True):
            if _number(cell) != figure:
                yield f"its Checks sheet shows {quote(cell)} in place of {quote(figure)}"


def _formula_faults(sheets: dict[str, Grid], formulas: Formulas) -> Iterator[str]:
    """A formula with no stored result shows as blank or zero in a preview, which looks reconciled."""
    for name, cells in formulas.items():
        for row, place in cells:
            if (stored := sheets[name][row][place]) in ("", DOES_NOT_TIE):
                cell = xl_rowcol_to_cell(row, place)
                yield f"the formula in {name}!{cell} holds {quote(stored) if stored else 'nothing'}"


def _formulas_in(path: Path) -> Formulas:
    """For a workbook that someone has saved, whose cells may have moved since it was issued."""
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        return {
            name: [
                (row, place)
                for row, cells in enumerate(book[name].iter_rows(min_row=1, min_col=1))
                for place, cell in enumerate(cells)
                if cell.data_type == "f"
            ]
            for name in WITH_TOTALS
            if name in book
        }


def _table(grid: Grid, heading: str) -> list[dict[str, Any]]:
    """The rows under the first header that has this heading, down to the next note or gap."""
    for number, header in enumerate(grid):
        if heading in header[:2] and sum(map(bool, header)) > 1:
            rows = takewhile(lambda row: any(cell != "" for cell in row[1:]), grid[number + 1 :])
            return [{title: cell for title, cell in zip(header, row, strict=True) if title} for row in rows]
    return []


def _number(cell: str | float) -> Decimal:
    """A figure too long for a cell stands there as text."""
    return Decimal(cell.replace(",", "") or 0) if isinstance(cell, str) else Decimal(f"{cell:.{DIGITS_KEPT}g}")
