"""What people did with the day: their decisions, and the sign-off."""

from collections.abc import Iterator

import sqlalchemy as sa

from tieout.database import literal, sql
from tieout.review.day import Decided
from tieout.review.standing import Standing
from tieout.review.words import STATUSES
from tieout.rulebook.words import counted
from tieout.store.catalog import decisions_view
from tieout.store.schema import decisions

from ..sheets.book import Book
from ..sheets.sheet import Fact, Sheet
from ..sheets.table import Column
from .breaks import BREAK, CURRENCY, KEY
from .day import Day, define

COLUMNS = (
    *(Column("decision", "Decision", "count"), Column("action", "Action"), BREAK, KEY, CURRENCY),
    *(Column("difference", "Difference shown", "money"), Column("who", "By"), Column("at", "At (UTC)")),
    *(Column("reason", "Reason", "prose"), Column("until", "Until", "date"), Column("assigned_to", "To")),
    Column("status", "On this day"),
)


def decisions_sheet(book: Book, day: Day) -> list[Fact]:
    """Those that apply on this day, and earlier ones that still give an open break its status. Gives a cover's line."""
    records, terms, database = day.project.store.records, day.revision.pins.terms, day.database
    so_far = sa.and_(decisions.c.recon == terms.recon, decisions.c.applies_on <= terms.date)
    if not records.rows(sa.select(decisions.c.id).where(so_far).limit(1)):
        return []
    Decided(database, records, terms.recon, terms.date).catch_up()
    standing = [number for (number,) in database.execute("select distinct decision from statuses").fetchall()]
    wanted = sa.or_(decisions.c.applies_on > terms.previous, decisions.c.id.in_(standing))
    database.execute(f"create temp table decisions as {decisions_view(records, so_far, wanted)}")
    define(database, "status_name", STATUSES.items())
    sheet = book.sheet("Decisions", "Who decided what, when and why.")
    book.listing(sheet, database, sql(__package__, "decisions", previous=literal(terms.previous)), COLUMNS)
    counts = "count(*) filter (status = 'accepted'), count(*) filter (material and status is distinct from 'accepted')"
    [(accepted, left)] = database.execute(f"select {counts} from breaks left join statuses using (break_id)").fetchall()
    said = f"{counted(accepted, 'break')} accepted, and {counted(left, 'material break')} still to decide"
    return [Fact("Review", said, "warning" if left else "plain")] if day.summary.breaks else []


def sign_off(sheet: Sheet, standing: Standing | None = None) -> None:
    """Until a day is submitted in Tieout, the block is left blank, for signing on paper."""
    sheet.heading("Sign-off")
    if standing and standing.submission:
        sheet.put(*_signed(standing))
    else:
        columns = [Column(name, name.capitalize(), "blank", always=True) for name in ("name", "date", "signature")]
        columns[-1] = columns[-1]._replace(wide=True)
        sheet.table([Column("role", "Role"), *columns], [{"role": "Prepared by"}, {"role": "Approved by"}])
    if standing and standing.state == "returned":
        sheet.put(Fact("Returned by", standing.records[-1].signature, "warning"))
    for voided in standing.voided if standing else ():
        sheet.put(Fact("Void", f"The approval of revision {voided.revision} by {voided.signature}", "warning"))


def _signed(standing: Standing) -> Iterator[Fact]:
    for label, record in (("Prepared by", standing.submission), ("Approved by", standing.approval)):
        yield Fact(label, record.signature) if record else Fact(label, "Not yet approved", "warning")
