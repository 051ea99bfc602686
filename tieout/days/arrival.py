"""Which days are waiting to run, and which of them have all their files."""

from datetime import date

from ..model import fingerprint
from ..project import Project
from ..rulebook.versions import Rulebook
from ..sources.inbox import DAY_SLOT, Inbox
from .history import History
from .ingest import slots_on


def waiting_days(project: Project, recon: str, last: date) -> list[date]:
    published = set(History(project.store, recon).days())
    return [day for day in Rulebook(project.root, recon).business_days(date.min, last) if day not in published]


def arrived(project: Project, recon: str, today: date) -> dict[date, str]:
    """Each day that could run now, with a text that changes whenever its files or rules do."""
    rulebook, inbox, states = Rulebook(project.root, recon), Inbox(project.root), {}
    for day in waiting_days(project, recon, today):
        rules = rulebook.rules_on(day)
        found = [(slot, *slot.find(inbox)) for slot in slots_on(rulebook, day) if not slot.source.query]
        is_whole = all(
            (paths or not slot.is_required)
            and (not paths or side_files or not (slot.source.control and slot.source.control.path))
            for slot, paths, side_files in found
        )
        # A file whose name has no date says nothing about which day has arrived.
        if is_whole and any(paths and DAY_SLOT.search(slot.source.path) for slot, paths, _ in found):
            stamps = {path: inbox.stamp(path) for _, paths, side_files in found for path in (*paths, *side_files)}
            states[day] = f"{day}-{fingerprint([rules.hash, stamps])[:16]}"
        if rules.kind == "transactions":
            break
    return states
