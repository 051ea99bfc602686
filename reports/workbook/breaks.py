"""The breaks, largest first, and the lines in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tieout.database import rows, sql
from tieout.fields import DATES, NUMBERS, SIDES, in_order
from tieout.matching.summary import TOP_FIRST, Summary
from tieout.rulebook.rules import Rules
from tieout.rulebook.words import titled

from ..sheets.book import EXCERPT_ROWS, MOST_ROWS, Book
from ..sheets.sheet import Sheet
from ..sheets.table import Column, Kind, Row, Table
from .day import Day

#: What the sheet shows of a list of breaks that is too long, unless it has room for all the material ones.
LARGEST_BREAKS = 500
DIFFERENCES = {
    "amount": Column("difference", "Difference", "money"),
    "base_amount": Column("base_difference", "Base difference", "money"),
    "quantity": Column("quantity_difference", "Quantity difference", "number"),
}
BREAK = Column("break_id", "Break")
KEY = Column("key", "Key")
CURRENCY = Column("currency", "Currency")
BUCKET = Column("bucket", "Bucket")
AGE_BAND = Column("age_band", "Age")
COUNT = Column("count", "Breaks", "count")
STAYS_OPEN = Column("stays_open", "Stays open")
STANDING = Column("standing", "Cause is", "status")
PROVED = Column("proved_cause", "Proved cause")
CAUSE = (STANDING, PROVED, Column("suspected_cause", "Suspected cause (a hypothesis)", "hypothesis"))


@dataclass
class Breaks:
    """Every break, in the tables that other sheets' formulas add up: the list, and subtotals of what it left out."""

    measures: Sequence[str]
    tables: list[Table] = field(default_factory=list)
    still_open: Row = field(default_factory=dict)
    """What the rows of breaks that stay open hold. Empty where all do."""

    def kinds(self, *names: str) -> list[Row]:
        """The combinations of these columns' values that occur, in the order of the list."""
        found = dict.fromkeys(values for table in self.tables for values in table.grouped(*names))
        return [dict(zip(names, values, strict=True)) for values in found]

    def subtotals(self, sheet: Sheet, by: Sequence[Column], kinds: Sequence[Row]) -> None:
        """A table of how many breaks there are of each kind, and what their amounts come to.

        Quantities are left out: they are of different securities, so their sum would mean nothing.
        """
        net = [DIFFERENCES[name] for name in ("amount", "base_amount") if name in self.measures]
        sums = [(column._replace(title=f"Net {column.title.lower()}"), column.name, False) for column in net]
        if "amount" in self.measures:
            sums.append((Column("gross", "Gross difference", "money"), "difference", True))
        table = sheet.table([*by, COUNT, *(column for column, _, _ in sums)], kinds, footer=True)
        for column, of, gross in ((COUNT, "count", False), *sums):
            table.gather(column.name, self.tables, of, list(kinds[0]), gross=gross)
        table.total("count", *(column.name for column, _, _ in sums))


def breaks_shown(summary: Summary) -> int:
    """How many the sheet lists: all of them, or else all the material ones, or else only the largest."""
    fitting = [count for count in (summary.breaks, summary.material) if count <= MOST_ROWS]
    return min(summary.breaks, max([LARGEST_BREAKS, *fitting]))


def breaks_sheet(book: Book, day: Day) -> Breaks:
    breaks = Breaks(day.rules.measures, still_open={STAYS_OPEN.name: "Yes"} if day.rules.kind == "transactions" else {})
    if not day.summary.breaks:
        return breaks
    day.database.execute(sql(__package__, "ranked_breaks", top_first=TOP_FIRST))
    less = f"{day.rules.left.name} less {day.rules.right.name}"
    sheet = book.sheet(
        "Breaks", f"Material breaks first, then the largest. A difference is {less}.{day.base_currency_note}"
    )
    excerpt = breaks_shown(day.summary) if day.summary.breaks > MOST_ROWS else None
    listed = book.listing(sheet, day.database, "from ranked_breaks order by rank", list(_columns(day.rules)), excerpt)
    breaks.tables += filter(None, [listed])
    if excerpt:
        purpose = "Subtotals of the breaks that the Breaks sheet has no room for. Every total includes them."
        more = book.sheet("More breaks", purpose)
        sums = [DIFFERENCES[name] for name in breaks.measures]
        columns = [CURRENCY, BUCKET, *CAUSE, AGE_BAND, STAYS_OPEN, COUNT, *sums]
        subtotals = rows(day.database, sql(__package__, "remainder"), {"shown": excerpt})
        more.list_ = more.table(columns, subtotals)
        breaks.tables.append(more.list_)
    return breaks


def break_lines_sheet(book: Book, day: Day) -> None:
    if day.summary.breaks:
        sheet = book.sheet("Break lines", "Each line of each break, as it was read, with its file and row.")
        columns = [BREAK, BUCKET, *line_columns(day.rules)]
        excerpt = EXCERPT_ROWS if day.summary.breaks > MOST_ROWS else None
        book.listing(sheet, day.database, sql(__package__, "break_lines"), columns, excerpt)


def line_columns(rules: Rules) -> list[Column]:
    fields = [field_column(name) for name in in_order((*rules.left.fields, *rules.right.fields))]
    origin = [Column("path", "File"), Column("row_number", "Row", "count"), Column("read_on", "Read on", "date")]
    return [Column("side", "Side"), *fields, *origin]


def field_column(name: str) -> Column:
    if name in NUMBERS:
        return Column(name, titled(name), "number" if name in ("quantity", "fx_rate") else "money")
    return Column(name, titled(name), "date" if name in DATES else "text")


def _columns(rules: Rules) -> Iterator[Column]:
    def sides(suffix: str, what: str, kind: Kind) -> Iterator[Column]:
        return (Column(f"{side}_{suffix}", f"{rules.side(side).name} {what}", kind) for side in SIDES)

    yield from (BREAK, BUCKET, KEY)
    yield from map(field_column, ("entity", "asset_class", "account", "security", "currency"))
    for measure, difference in DIFFERENCES.items():
        if measure in rules.measures:
            yield from (*sides(measure, titled(measure).lower(), difference.kind), difference)
    yield from (Column("material", "Material"), *CAUSE, Column("explanation", "In words", "prose"))
    yield from (Column("action", "Proposed action"), Column("owner", "Proposed owner"))
    yield Column("expected_clear_date", "Expected to clear", "date")
    yield from (Column("first_seen", "First seen", "date"), Column("age_days", "Days open", "count"), AGE_BAND)
    yield from [STAYS_OPEN] * (rules.kind == "transactions")
    yield from sides("posting_date", "posted", "date")
    yield from sides("place", "file and row", "text")
