"""What moves between days: the roll-forward, ageing, what cleared, and the lines that need a second look."""

from collections.abc import Sequence

from tieout.database import Database, sql
from tieout.days.revision import Revision
from tieout.store.views import AGE_BANDS

from ..sheets.book import Book
from ..sheets.sheet import Note, Sheet
from ..sheets.table import Column, Kind, Row, Table
from .breaks import AGE_BAND, BREAK, CURRENCY, Breaks, field_column, line_columns
from .day import Day
from .ties import STATUS

STEPS = {"opening": "Opening", "new": "New", "changed": "Changed", "cleared": "Less cleared", "closing": "Closing"}
#: The two ways of rolling breaks forward: the kind of figure, and the column of the list of breaks that it adds up.
_WAYS: dict[str, tuple[Kind, str]] = {"count": ("count", "count"), "amount": ("money", "difference")}


def roll_forward(sheet: Sheet, revisions: Sequence[Revision], breaks: Breaks, daily: Table | None) -> Table | None:
    """Opening + new + changed - cleared = closing, by count and by amount, tied to the list. Gives the last table."""
    moves, table = _moves(revisions), None
    first = {move["currency"]: move for move in moves if move["date"] == revisions[0].date}
    currencies = sorted({move["currency"] for move in moves}, key=lambda currency: currency or "")
    for way, (kind, summed) in _WAYS.items():
        if not moves or (way == "amount" and way not in breaks.measures):
            continue
        flows = [step for step in ("new", "changed", "cleared") if f"{step}_{way}" in moves[0]]
        rows = [
            {"currency": currency, "changed": None, **breaks.still_open}
            | {step: first.get(currency, {}).get(f"{step}_{way}", 0) for step in ("opening", *flows)}
            for currency in currencies
        ]
        titles = STEPS | {"listed": "Open on the list of breaks", "unexplained": "Left over"}
        columns = [Column(name, title, kind, always=True) for name, title in titles.items()]
        sheet.heading(f"Open breaks, by {way}")
        table = sheet.table([CURRENCY, *columns, STATUS], rows)
        if daily:
            for step in flows:
                table.gather(step, [daily], f"{step}_{way}", ["currency"])
        table.add("closing", ["opening", "new", "changed"], ["cleared"])
        table.gather("listed", breaks.tables, summed, ["currency", *breaks.still_open])
        table.add("unexplained", ["closing"], ["listed"])
        table.tie("status", "unexplained")
    if moves:
        said = "Changed is the movement in breaks that stayed open at another amount."
        sheet.put(Note(f"{said} A timing break has both its lines, so it is reported once and is never open."))
    return table


def daily_movements_sheet(book: Book, revisions: Sequence[Revision]) -> Table | None:
    if moves := _moves(revisions):
        columns = [
            Column(f"{step}_{way}", f"{step.capitalize()} {way}", kind)
            for way, (kind, _) in _WAYS.items()
            for step in STEPS
            if f"{step}_{way}" in moves[0]
        ]
        sheet = book.sheet("Daily movements", "Each day's roll-forward. One day's closing is the next day's opening.")
        sheet.list_ = sheet.table([Column("date", "Date", "date"), CURRENCY, *columns], moves)
        return sheet.list_
    return None


def _moves(revisions: Sequence[Revision]) -> list[Row]:
    return [{"date": day.date, **dict(move)} for day in revisions for move in day.outcome.summary.roll_forward]


def ageing(sheet: Sheet, breaks: Breaks) -> None:
    kinds = breaks.kinds("currency", "age_band", *breaks.still_open)
    if kinds := [kind for kind in kinds if breaks.still_open.items() <= kind.items()]:
        sheet.heading("Open breaks, by age in calendar days")
        kinds.sort(key=lambda kind: (kind["currency"] or "", AGE_BANDS[kind["age_band"]]))
        breaks.subtotals(sheet, [AGE_BAND, CURRENCY], kinds)


def cleared_sheet(book: Book, database: Database) -> None:
    columns = [
        *(BREAK, Column("how", "Cleared by"), CURRENCY, Column("difference", "Difference that was carried", "money")),
        *(Column("first_seen", "First seen", "date"), Column("date", "Cleared on", "date")),
        Column("age_days", "Days open", "count"),
    ]
    sheet = book.sheet("Cleared", "Breaks from earlier days that are no longer open, and what closed each.")
    book.listing(sheet, database, sql(__package__, "cleared"), columns)


def suggestions_sheet(book: Book, day: Day) -> None:
    if "suggestions" not in day.views:
        return
    line = [*map(field_column, ("amount", "posting_date", "description")), Column("place", "File and row")]
    rival = [Column(f"their_{c.name}", f"Candidate's {c.title.lower()}", c.kind) for c in (BREAK, *line)]
    why = [Column("rank", "Choice", "count"), Column("why", "Why it could be the partner", "prose")]
    sheet = book.sheet("Suggestions", "Open lines with rival partners. None was matched: a person must choose.")
    columns = [BREAK, Column("side", "Side"), CURRENCY, *line, *why, *rival]
    book.listing(sheet, day.database, sql(__package__, "suggestions"), columns)


def offsets_sheet(book: Book, day: Day) -> None:
    if "lines" in day.views:  # the only sheet that reads every line of the day
        offsets = "select * replace (side_name(side) as side) from lines where is_offset"
        day.database.execute(f"create temp table offsets as {offsets}")
        sheet = book.sheet("Offsets", "Lines that cancel out on one side. They are left out of the match rate.")
        query = "select dense_rank() over (order by group_id) as _offset, * from offsets order by _offset, line"
        columns = [Column("_offset", "Offset", "count"), *line_columns(day.rules)]
        book.listing(sheet, day.database, query, columns)


def vanished_sheet(book: Book, day: Day) -> None:
    if "vanished" in day.views:
        query = "select * replace (side_name(side) as side) from vanished order by vanished.side, path, row_number"
        sheet = book.sheet("Vanished", "Lines that a month-to-date file held before, and no longer holds.")
        book.listing(sheet, day.database, query, line_columns(day.rules))
