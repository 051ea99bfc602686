"""The checks sheet: left less right is the breaks, plus what tolerance absorbed, plus write-offs."""

from tieout.days.revision import CheckResult
from tieout.rulebook.words import titled

from ..sheets.sheet import Note, Sheet
from ..sheets.table import Column, Table
from .breaks import CURRENCY, DIFFERENCES, Breaks
from .day import Day

MEASURE = Column("measure", "Measure")
STATUS = Column("status", "Result", "status")


def side_totals(day: Day) -> list[Column]:
    return [
        Column("left_total", f"{day.rules.left.name} total", "money"),
        Column("right_total", f"{day.rules.right.name} total", "money"),
        Column("difference", "Difference", "money"),
    ]


def checks_sheet(sheet: Sheet, day: Day, breaks: Breaks) -> Table:
    """Gives the table of totals."""
    ties = _ties(sheet, day, breaks)
    if day.revision.checks:
        sheet.heading("Checks")
        columns = [
            Column("name", "Check"),
            Column("side", "Side"),
            STATUS,
            Column("said", "What it found", "prose", wide=True),
        ]
        sheet.table(columns, [_check(day, check) for check in day.revision.checks])
    return ties


def _ties(sheet: Sheet, day: Day, breaks: Breaks) -> Table:
    order = list(DIFFERENCES)
    totals = sorted(day.summary.totals, key=lambda total: (order.index(total.measure), total.currency or ""))
    columns = [
        *(MEASURE, CURRENCY, *side_totals(day)),
        Column("breaks", "In breaks", "money"),
        Column("absorbed", "Absorbed by tolerance", "money"),
        Column("written_off", "Written off", "money"),
        Column("unexplained", "Left over", "money"),
        STATUS,
    ]
    rows = [total.model_dump() | {"measure": titled(total.measure)} for total in totals]
    if not rows:
        return Table(sheet.name, 0, columns, rows)
    sheet.heading("Totals")
    table = sheet.table(columns, rows)
    table.add("difference", ["left_total"], ["right_total"])
    for measure, difference in DIFFERENCES.items():
        ours = [index for index, total in enumerate(totals) if total.measure == measure]
        table.gather("breaks", breaks.tables, difference.name, ["currency"], only=ours)
    table.add("unexplained", ["difference"], ["breaks", "absorbed", "written_off"])
    table.tie("status", "unexplained")
    carried = " They include the lines carried in from earlier days." if day.summary.carried else ""
    said = f"The sides' totals are added from the lines, and the breaks from the list of breaks.{carried}"
    if "quantity" in breaks.measures:
        said += " Quantities are added across securities here only as a control, to show that no line was lost."
    sheet.put(Note(said + day.base_currency_note))
    return table


def _check(day: Day, check: CheckResult) -> dict[str, str | None]:
    return {
        "name": titled(check.name),
        "side": check.side and day.rules.side(check.side).name,
        "status": "Passed" if check.passed else "Failed" if check.blocking else "Warning",
        "said": check.said,
    }
