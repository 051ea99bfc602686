"""The period workbook: a range of days, how the open breaks moved over it, and the books as its last day left them."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date

from tieout.days.history import History, entry_for
from tieout.days.opened import calendar_of, open_days, rules_of
from tieout.days.revision import Revision
from tieout.errors import HumanError
from tieout.model import fingerprint
from tieout.project import Project
from tieout.review.standing import Standing, standings
from tieout.review.words import long_date, percent
from tieout.rulebook.calendar import every_day
from tieout.rulebook.versions import version_files
from tieout.rulebook.words import counted, listed
from tieout.store import journal

from ..sheets.book import Book
from ..sheets.sheet import Banner, Fact, Sheet, Tone
from ..sheets.table import Column, Row
from .breaks import COUNT
from .cover import cautions, contents, journal_head, repeat, totals
from .day import Day, opened
from .inputs import rules_sheet
from .issuing import issued, new_book
from .movements import cleared_sheet, daily_movements_sheet
from .position import Position, position_sheets
from .review import sign_off

LONGEST_DAYS = 731
MOST_DAYS_NAMED = 12
DATE = Column("date", "Date", "date")


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    revisions: Sequence[Revision]
    """Each published day's current revision, oldest first."""
    missing: Sequence[date]
    """Business days that were due and are not published."""
    standings: Mapping[date, Standing]

    @property
    def digest(self) -> str:
        """Changes if any day of the period does."""
        return fingerprint([self.first, self.last, [[day.date, day.outcome.digest] for day in self.revisions]])

    @property
    def missing_in_words(self) -> str:
        more = len(self.missing) - MOST_DAYS_NAMED
        return listed([*map(str, self.missing[:MOST_DAYS_NAMED]), *[f"{more:,} more"] * (more > 0)])


def find_period(project: Project, recon: str, first: date, last: date) -> Period:
    """The range must hold a published day."""
    if (last - first).days >= LONGEST_DAYS:
        raise HumanError(f"{first} to {last} is longer than two years. Give a shorter period.")
    history = History(project.store, recon)
    revisions = history.between(first, last)
    go_live = min([*version_files(project.root, recon), *history.days()])
    published = {revision.date: revision.pins.terms for revision in revisions}
    calendar, missing = calendar_of(project.store.objects, revisions[0].pins.terms), []
    for day in every_day(max(first, go_live), last):
        if day in published:
            calendar = calendar_of(project.store.objects, published[day])
        elif calendar.is_business_day(day):
            missing.append(day)
    return Period(first, last, revisions, missing, standings(project.store.records, recon, first, last))


def issue_period(project: Project, period: Period) -> str:
    """Write the workbook, keep and journal a copy, and give its path within the project."""
    final, objects = period.revisions[-1], project.store.objects
    stem = f"{final.recon}-{period.first}-to-{period.last}"
    with opened(project, final) as day, new_book(project, final.recon, stem) as book:
        span = f"{day.sides}, {long_date(period.first)} to {long_date(period.last)}"
        cover = book.sheet("Cover", span, title=day.rules.title, portrait=True)
        notes = _days_sheets(book, project, period)
        daily = daily_movements_sheet(book, period.revisions)
        position = position_sheets(book, day, period.revisions, daily)
        with closing(open_days(objects, period.revisions, ["cleared"])) as database:
            cleared_sheet(book, database)
        versions = {revision.pins.terms.rule_hash: revision.pins.terms for revision in period.revisions}
        for number, terms in enumerate(versions.values(), 1):
            rules_sheet(book, rules_of(objects, terms), terms, f"Rules {number}" if len(versions) > 1 else "Rules")
        _cover_sheet(cover, book, period, day, position, notes)
        done = issued(project, book, day.rules.title, final, period.digest)
    detail = {"first": period.first, "last": period.last, "digest": period.digest, "files": done.files}
    entry = entry_for(final, project.operator, "period workbook", detail=detail, artifacts=tuple(done.files.values()))
    with project.store.recording(done.files.values()) as connection:
        journal.append(connection, entry)
    return done.path


def _days_sheets(book: Book, project: Project, period: Period) -> int:
    """A sheet of the days, and one of what their covers warn of. Gives the number of those warnings."""
    columns = [
        *(DATE, Column("status", "Status", "status"), Column("lines", "Lines", "count")),
        *(Column("matched", "Matched", "share"), COUNT, Column("material", "Material", "count")),
        *(Column("prepared_by", "Prepared by"), Column("approved_by", "Approved by")),
        *(Column("revision", "Revision", "count"), Column("reason", "Revised because")),
        *(Column("rule_version", "Rule version", "date"), Column("digest", "Digest", "code")),
    ]
    days = [_day(revision, period.standings[revision.date]) for revision in period.revisions]
    days += [dict.fromkeys(days[0]) | {"date": day, "status": "Not published"} for day in period.missing]
    sheet = book.sheet("Days", "Each business day of the period, as it now stands.")
    sheet.list_ = sheet.table(columns, sorted(days, key=lambda row: row["date"]))

    notes = [
        {"date": revision.date, "label": fact.label, "text": fact.text}
        for revision in period.revisions
        for fact in cautions(revision, rules_of(project.store.objects, revision.pins.terms))
    ]
    if notes:
        sheet = book.sheet("Notes", "What the days' own covers asked their signers to read.")
        sheet.list_ = sheet.table([DATE, Column("label", "About"), Column("text", "Note", "prose")], notes)
    return len(notes)


def _day(revision: Revision, standing: Standing) -> Row:
    summary = revision.outcome.summary
    return {
        "date": revision.date,
        "status": "Has breaks" if summary.breaks else "Reconciled",
        "lines": sum(summary.lines.values()),
        "matched": percent(summary.match_rate) / 100,
        "count": summary.breaks,
        "material": summary.material,
        "prepared_by": standing.submission and str(standing.submission.by),
        "approved_by": standing.approval and str(standing.approval.by),
        "revision": revision.number,
        "reason": revision.reason,
        "rule_version": revision.pins.terms.rule_version,
        "digest": revision.outcome.digest,
    }


def _cover_sheet(sheet: Sheet, book: Book, period: Period, day: Day, position: Position, notes: int) -> None:
    closes = f"at the close of {day.revision.date}"
    timing = day.summary.breaks_by_bucket.get("timing_break", 0) if day.rules.kind == "transactions" else 0
    still_open = day.summary.breaks - timing
    left_open = f"{counted(still_open, 'break') if still_open else 'No breaks'} open {closes}"
    if period.missing:
        sheet.put(Banner(f"Incomplete: {counted(len(period.missing), 'business day')} not published", "bad"))
        sheet.put(Fact("Not published", period.missing_in_words, "bad"), Fact("Position", left_open))
    else:
        sheet.put(Banner(left_open, "warning" if still_open or notes else "good"))
    clean = sum(not revision.outcome.summary.breaks for revision in period.revisions)
    sheet.put(Fact("Days", f"{len(period.revisions):,} published, {clean:,} of them with no breaks"))
    if signed := sum(standing.state == "signed" for standing in period.standings.values()):
        tone: Tone = "plain" if signed == len(period.revisions) else "warning"
        sheet.put(Fact("Signed off", f"{signed:,} of {counted(len(period.revisions), 'day')}", tone))
    if notes:
        sheet.put(Fact("Read before signing", f"The Notes sheet holds {counted(notes, 'note')}.", "warning"))
    if rolled := position.rolled:
        sheet.heading("Open breaks over the period")
        shown = [column for column in rolled.columns if column.name not in ("currency", "listed", "unexplained")]
        repeat(sheet, rolled, shown, range(len(rolled.rows)))
    else:
        totals(sheet, day, position.ties, f" on {day.revision.date}")
    sign_off(sheet)
    sheet.heading("Record")
    sheet.put(Fact("Reconciliation", f"{day.revision.recon}, from {period.first} to {period.last}"))
    sheet.put(Fact("Digest of the days", period.digest, "code"), journal_head(day.project))
    contents(sheet, book)
