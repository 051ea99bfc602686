"""Warnings about files in the inbox that published days did not read."""

from datetime import date

from tieout.days.history import History
from tieout.days.ingest import changed_files
from tieout.days.plan import Plan
from tieout.days.revision import CheckResult, Delivery
from tieout.days.unread import unread_files
from tieout.errors import DataError
from tieout.fields import SideName
from tieout.project import Project

from .controls import verdict

MOST_NAMED = 10


def all_files_read(project: Project, plan: Plan, side: SideName, delivery: Delivery) -> CheckResult:
    try:
        unread = _unread(project, plan, side, delivery)
    except DataError as error:  # a place that only earlier rules name may be gone, and must not stop this day
        return verdict("all_files_read", [f"Earlier days' files were not looked at. {error}"], "", side, blocking=False)
    faults = [
        f"{path} holds bytes that {day} never read: use `tieout restate {day} --reason TEXT` to take it in."
        for path, day in list(unread.items())[:MOST_NAMED]
    ]
    if len(unread) > MOST_NAMED:
        faults.append(f"{len(unread) - MOST_NAMED:,} more files were never read.")
    return verdict("all_files_read", faults, "No file in the inbox was left unread.", side, blocking=False)


def _unread(project: Project, plan: Plan, side: SideName, delivery: Delivery) -> dict[str, date]:
    terms = plan.terms
    if plan.is_replay:
        return dict.fromkeys(changed_files(project, terms, side, delivery), terms.date)
    unread = unread_files(project, terms.recon, side, terms.previous)
    if before := History(project.store, terms.recon).current(terms.previous):  # its file may since have grown
        read = Delivery(files=before.pins.side(side).files + delivery.files)
        unread |= dict.fromkeys(changed_files(project, before.pins.terms, side, read), before.date)
    return unread
