"""The workbook, reopened as a reader would find it, must show the revision's figures."""

from collections.abc import Iterator, Sequence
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
from tieout.matching.summary import BUCKETS, RollForward, Summary, Total
from tieout.project import Project
from tieout.reports.sheets.figures import DIGITS_KEPT, added
from tieout.reports.sheets.table import DOES_NOT_TIE, Row
from tieout.reports.workbook import WITH_TOTALS, issue_workbook
from tieout.reports.workbook.breaks import DIFFERENCES
from tieout.reports.workbook.cover import MOST_TOTALS
from tieout.reports.workbook.movements import STEPS
from tieout.rulebook.words import counted, titled
from tieout.store.objects import sha256_of

Grid = list[list[Any]]
#: The row and column of each formula, by sheet.
Formulas = dict[str, list[tuple[int, int]]]
#: Some cells of a row, and the figures that they should hold.
Pairing = tuple[Sequence[Any], Sequence[Decimal | int]]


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
    yield from _formula_faults(sheets, formulas or _formulas_in(path))
    yield from _figure_faults(sheets, revision.outcome.summary)


def _list_faults(sheets: dict[str, Grid], summary: Summary) -> Iterator[str]:
    """The breaks are added up afresh from their cells."""
    listed, more = _table(sheets.get("Breaks", []), "Break"), _table(sheets.get("More breaks", []), "Bucket")
    count = len(listed) + sum(int(row["Breaks"]) for row in more)
    if count != summary.breaks:
        yield f"it lists {counted(count, 'break')} of {summary.breaks:,}"
    in_currency = _by_currency(listed + more)
    for total in summary.totals:
        title, rows = DIFFERENCES[total.measure].title, in_currency.get(total.currency or "", [])
        if (found := _sum(rows, title)) != total.break_difference:
            yield f"its breaks add up to {quote(found)}, not {quote(total.break_difference)}"


def _figure_faults(sheets: dict[str, Grid], summary: Summary) -> Iterator[str]:
    pairings = {"Checks": _on_checks, "Cover": _on_cover, "Summary": _on_summary, "Roll-forward": _on_roll_forward}
    for name, pairing in pairings.items():
        for cells, figures in pairing(sheets.get(name, []), summary):
            for cell, figure in zip(cells, figures, strict=True):
                if _number(cell) != figure:
                    yield f"its {name} sheet shows {quote(cell)} in place of {quote(figure)}"


def _on_checks(grid: Grid, summary: Summary) -> Iterator[Pairing]:
    shown = {(row["Measure"], row.get("Currency", "")): row for row in _table(grid, "Measure")}
    for total in summary.totals:
        row = list(shown[titled(total.measure), total.currency or ""].values())
        figures = (*_sides(total), total.break_difference, total.absorbed, total.written_off, 0)
        yield row[-len(figures) - 1 : -1], figures


def _on_cover(grid: Grid, summary: Summary) -> Iterator[Pairing]:
    """It repeats the first measure's totals."""
    if measure := min((total.measure for total in summary.totals), key=list(DIFFERENCES).index, default=None):
        totals = sorted((total for total in summary.totals if total.measure == measure), key=_currency)
        rows = _below(grid, f"{titled(measure)} control totals")
        for place, total in enumerate(totals[:MOST_TOTALS], 1):
            yield rows[place][1:4], _sides(total)


def _on_summary(grid: Grid, summary: Summary) -> Iterator[Pairing]:
    rows = _table(_below(grid, "By bucket"), "Bucket")
    for title, counts in (("Lines", summary.lines_by_bucket), ("Breaks", summary.breaks_by_bucket)):
        figures = [*(counts.get(bucket, 0) for bucket in BUCKETS), sum(counts.values())]
        yield [row[title] for row in rows[: len(figures)]], figures
    totals = [total for total in summary.totals if total.measure != "quantity"]
    for heading in ("Differences by bucket", "Differences by cause") if summary.breaks and totals else ():
        *rows, footer = _table(_below(grid, heading))
        yield [_sum(rows, "Breaks"), footer["Breaks"]], [summary.breaks] * 2
        in_currency = _by_currency(rows)
        for total in totals:
            title, ours = f"Net {DIFFERENCES[total.measure].title.lower()}", in_currency.get(_currency(total), [])
            yield [_sum(ours, title)], [total.break_difference]
            if len(ours) == len(rows):  # several currencies have no total
                yield [footer[title]], [total.break_difference]


def _on_roll_forward(grid: Grid, summary: Summary) -> Iterator[Pairing]:
    has_amounts = any(total.measure == "amount" for total in summary.totals)
    for way in ("count", "amount") if has_amounts else ("count",):
        rows = _by_currency(_table(_below(grid, f"Open breaks, by {way}")))
        for move in summary.roll_forward:
            row = rows[_currency(move)][0]
            steps = [getattr(move, f"{step}_{way}", 0) for step in STEPS]
            yield [row[title] for title in STEPS.values()], steps


def _sides(total: Total) -> tuple[Decimal, Decimal, Decimal]:
    return total.left_total, total.right_total, EXACT.subtract(total.left_total, total.right_total)


def _currency(figures: Total | RollForward) -> str:
    return figures.currency or ""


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


def _below(grid: Grid, heading: str) -> Grid:
    return next((grid[number + 1 :] for number, row in enumerate(grid) if row[0] == heading), [])


def _table(grid: Grid, heading: str | None = None) -> list[Row]:
    """The rows under the first header, or the first that has this heading, down to the next note or gap."""
    for number, header in enumerate(grid):
        if heading in (None, *header[:2]) and sum(map(bool, header)) > 1:
            rows = takewhile(lambda row: any(cell != "" for cell in row[1:]), grid[number + 1 :])
            return [{title: cell for title, cell in zip(header, row, strict=True) if title} for row in rows]
    return []


def _by_currency(rows: Sequence[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in rows:
        found.setdefault(row.get("Currency", ""), []).append(row)
    return found


def _sum(rows: Sequence[Row], title: str) -> Decimal:
    return added(_number(row.get(title, "")) for row in rows)


def _number(cell: str | float | Decimal) -> Decimal:
    """A figure too long for a cell stands there as text."""
    if isinstance(cell, Decimal):
        return cell
    return Decimal(cell.replace(",", "") or 0) if isinstance(cell, str) else Decimal(f"{cell:.{DIGITS_KEPT}g}")
