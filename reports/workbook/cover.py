"""The cover: the one page that a controller reads before signing."""

from collections.abc import Iterator, Sequence

from tieout.days.cautions import cautions_of
from tieout.days.revision import Revision
from tieout.fields import SIDES
from tieout.matching.summary import Summary
from tieout.project import Project
from tieout.review.standing import standing_of
from tieout.review.words import done_by_hand, percent
from tieout.rulebook.rules import Rules
from tieout.rulebook.words import counted
from tieout.store import journal

from ..sheets.book import Book
from ..sheets.sheet import Banner, Fact, Sheet
from ..sheets.table import Column, Table
from .breaks import CURRENCY
from .day import Day
from .review import sign_off
from .ties import MEASURE, STATUS, side_totals

#: More than this would push the sign-off block off the page.
MOST_TOTALS, MOST_FINDINGS = 8, 3


def cover_sheet(sheet: Sheet, book: Book, day: Day, ties: Table, reviewed: Sequence[Fact]) -> None:
    attention = cautions(day.revision, day.rules)
    standing = standing_of(day.project.store.records, day.revision.recon, day.revision.date)
    if day.project.is_rehearsal:
        sheet.put(Banner("Preview: nothing was published, so this is not for signing", "bad"))
    signed = Banner(f"Signed off, with {counted(day.summary.breaks, 'break')}", "good") if standing.approval else None
    sheet.put(signed or status(day.summary, bool(attention)), *_result(day), *reviewed)
    totals(sheet, day, ties)
    if attention:
        sheet.heading("Read before signing")
        sheet.put(*attention)
    sign_off(sheet, standing)
    sheet.heading("Record")
    sheet.put(*_record(day), journal_head(day.project))
    contents(sheet, book)


def status(summary: Summary, has_cautions: bool) -> Banner:
    if summary.breaks:
        return Banner(f"{counted(summary.breaks, 'break')} to review, {summary.material:,} material", "warning")
    if has_cautions:
        return Banner("No breaks, but read the notes below", "warning")
    return Banner("Reconciled: no breaks" if any(summary.lines.values()) else "No lines on either side", "good")


def cautions(revision: Revision, rules: Rules) -> list[Fact]:
    return [
        Fact(label, text, "bad" if is_grave else "warning") for label, text, is_grave in cautions_of(revision, rules)
    ]


def journal_head(project: Project) -> Fact:
    entry, head = journal.head(project.store.records)
    return Fact(f"Journal, entry {entry:,}", head, "code")


def contents(sheet: Sheet, book: Book) -> None:
    sheet.heading("Contents")
    sheet.put(*(Fact(s.name, s.purpose, "quiet", s.name) for s in book.sheets if s.blocks and s is not sheet))


def _result(day: Day) -> Iterator[Fact]:
    summary = day.summary
    lines = " and ".join(f"{summary.lines[side]:,} from {day.rules.side(side).name}" for side in SIDES)
    yield Fact("Lines", lines + (f", of which {summary.carried:,} were carried in" if summary.carried else ""))
    offsets = f", leaving out {counted(summary.offsets, 'line')} that cancel on one side" if summary.offsets else ""
    yield Fact("Matched", f"{percent(summary.match_rate)}% of the lines{offsets}")
    if by_hand := done_by_hand(day.revision):
        yield Fact("By hand", f"{by_hand}: see the sheet Decisions")
    if (balances := day.revision.outcome.balances).proofs:
        left_over = len(balances.unexplained)
        said = f"A difference is unexplained in {left_over:,} of" if left_over else "Nothing is unexplained in"
        yield Fact(
            "Balances", f"{said} {counted(balances.proofs, 'balance proof')}", "warning" if left_over else "plain"
        )
    if summary.breaks and day.trace is None:
        yield Fact("Causes", "This revision has not been traced.")
    elif summary.breaks:
        counts = dict(day.database.execute("select standing, count(*) from ranked_breaks group by all").fetchall())
        words = {"Proved": "proved", "Hypothesis": "with a hypothesis only", "Unexplained": "unexplained"}
        yield Fact("Causes", ", ".join(f"{counts[name]:,} {said}" for name, said in words.items() if name in counts))
        yield from _main_findings(day)
    if day.trace and (notes := day.trace.body.get("notes")):
        yield Fact("Trace", " ".join(notes))


def _main_findings(day: Day) -> Iterator[Fact]:
    if day.trace and day.trace.body["usage"]["findings"]:
        widest = "select finding from ranked_breaks where finding is not null group by 1 order by count(*) desc, 1"
        for (finding,) in day.database.execute(f"{widest} limit {MOST_FINDINGS}").fetchall():
            yield Fact("Common cause", finding)


def totals(sheet: Sheet, day: Day, ties: Table, when: str = "") -> None:
    if ties.rows:
        measure = ties.rows[0][MEASURE.name]
        sheet.heading(f"{measure} control totals{when}")
        main = [index for index, row in enumerate(ties.rows) if row[MEASURE.name] == measure]
        repeat(sheet, ties, [*side_totals(day), STATUS._replace(title="Against the breaks")], main)


def repeat(sheet: Sheet, source: Table, columns: Sequence[Column], indexes: Sequence[int]) -> None:
    """Some rows of another sheet's table, one for each currency, as live links."""
    first, unnamed = (
        (CURRENCY, "Not stated") if CURRENCY.name in source.places else (CURRENCY._replace(title=""), "Total")
    )
    rows = [
        {"currency": source.rows[index]["currency"] or unnamed} | {c.name: source.link(c.name, index) for c in columns}
        for index in indexes[:MOST_TOTALS]
    ]
    sheet.table([first, *columns], rows)
    if len(indexes) > MOST_TOTALS:
        sheet.put(Fact("Other currencies", f"{len(indexes) - MOST_TOTALS:,} more are on the sheet {source.sheet}."))


def _record(day: Day) -> Iterator[Fact]:
    revision, terms = day.revision, day.revision.pins.terms
    yield Fact("Reconciliation", f"{revision.recon}, for the business date {revision.date}")
    yield Fact("Revision", f"{revision.number}{f', because: {revision.reason}' if revision.reason else ''}")
    when = revision.published_at[:16].replace("T", " ")
    yield Fact("Run", f"{when} UTC by {revision.operator}, with Tieout {revision.engine}")
    yield Fact("Rule version", f"{terms.rule_version}, hash {terms.rule_hash[:16]}")
    yield Fact("Trace ID", revision.trace_id, "code")
    yield Fact("Digest", revision.outcome.digest, "code")
