"""The workbook that a controller signs: one module a sheet, or a family of sheets."""

from collections.abc import Iterator

from tieout.days.history import History
from tieout.days.partners import partners_of
from tieout.days.revision import Attachment, Revision
from tieout.project import Project
from tieout.review.words import long_date

from .cover import cover_sheet
from .day import opened
from .inputs import inputs_sheet, rules_sheet, set_aside_sheet
from .issuing import issued, new_book
from .movements import cleared_sheet, offsets_sheet, vanished_sheet
from .position import position_sheets
from .review import decisions_sheet

#: The sheets whose formulas must all have results, and must all tie.
WITH_TOTALS = ("Cover", "Summary", "Checks", "Roll-forward", "Ageing", "Inputs")


def issue_workbook(project: Project, revision: Revision) -> Attachment:
    """Write a revision's workbook under `project.out`, and keep a copy in the store. The caller appends the result."""
    stem = f"{revision.recon}-{revision.date}{f'-r{revision.number}' if revision.number > 1 else ''}"
    with opened(project, revision) as day, new_book(project, revision.recon, stem) as book:
        cover = book.sheet("Cover", f"{day.sides}, {long_date(revision.date)}", title=day.rules.title, portrait=True)
        position = position_sheets(book, day, [revision])
        reviewed = decisions_sheet(book, day)
        if "cleared" in day.views:
            cleared_sheet(book, day.database)
        offsets_sheet(book, day)
        vanished_sheet(book, day)
        inputs_sheet(book, day)
        set_aside_sheet(book, day)
        rules_sheet(book, day.rules, revision.pins.terms)
        cover_sheet(cover, book, day, position.ties, reviewed)
        done = issued(project, book, day.rules.title, revision, revision.outcome.digest)
    body = {
        "path": done.path,
        "files": done.files,
        "formulas": {name: cells for name, cells in done.formulas.items() if name in WITH_TOTALS},
        "partners": [partner.trace_id for partner in day.partners],
    }
    return Attachment(kind="workbook", files=tuple(done.files.values()), body=body)


def behind_their_partners(project: Project, revision: Revision) -> Iterator[Revision]:
    """Those among a day and its partners whose workbooks were issued before the three-way was as it is now."""
    partners = partners_of(project.store, revision)
    for each in (*partners, revision) if partners else ():
        edition = History(project.store, each.recon).latest(each, "workbook")
        now = partners_of(project.store, each)
        if edition and edition.body.get("partners") != [partner.trace_id for partner in now]:
            yield each
