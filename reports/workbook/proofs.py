"""What the trace made of the breaks: common causes, each proof step by step, and the entries that it drafted."""

from tieout.database import literal, sql
from tieout.fields import SIDES
from tieout.tracing.claims import BUILT_IN

from ..sheets.book import Book
from ..sheets.table import Column
from .breaks import BREAK, COUNT, CURRENCY, DIFFERENCES, KEY, PROVED, STANDING, field_column
from .day import Day


def trace_sheets(book: Book, day: Day) -> None:
    if day.trace and day.trace.body["usage"]["findings"]:
        _findings_sheet(book, day)
    if "verdicts" in day.views:
        _proofs_sheet(book, day)
        _entries_sheet(book, day)


def _findings_sheet(book: Book, day: Day) -> None:
    columns = [
        *(Column("finding", "Finding", "prose"), STANDING, CURRENCY, COUNT),
        *(difference for measure, difference in DIFFERENCES.items() if measure in day.rules.measures),
        Column("largest", "Largest breaks", "code"),
    ]
    sheet = book.sheet("Findings", "Breaks that share one cause, and may be put right together.")
    book.listing(sheet, day.database, sql(__package__, "findings"), columns)


def _proofs_sheet(book: Book, day: Day) -> None:
    columns = [
        *(BREAK, KEY, PROVED, Column("explanation", "What happened", "prose"), Column("steps", "Steps", "prose")),
        Column("side_at_fault", "Side at fault"),
        Column("outside_document", "Rests on an outside document"),
        Column("proposed_by", "Proposed by"),
        *(Column(f"{side}_record", f"{day.rules.side(side).name} record") for side in SIDES),
        Column("sources", "Other cited records"),
    ]
    sheet = book.sheet("Proofs", "Each proved cause. Code has recomputed the whole difference from the cited records.")
    book.listing(sheet, day.database, sql(__package__, "proofs", built_in=literal(BUILT_IN)), columns)


def _entries_sheet(book: Book, day: Day) -> None:
    columns = [
        *(BREAK, KEY, Column("entry_line", "Line", "count"), *map(field_column, ("entity", "account", "currency"))),
        *(Column("debit", "Debit", "money"), Column("credit", "Credit", "money")),
        *(Column("base_debit", "Base debit", "money"), Column("base_credit", "Base credit", "money")),
        *(Column("cause", "Cause"), Column("memo", "Memo", "prose")),
    ]
    ledger = day.rules.side(day.rules.trace.ledger).name
    sheet = book.sheet("Draft entries", f"Adjustments proposed for {ledger}. Nothing has been posted.")
    book.listing(sheet, day.database, sql(__package__, "entries"), columns)
