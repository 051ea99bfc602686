"""Files that fit a source on a published day, but that no day ever read: most often, ones that came late."""

from collections import defaultdict
from datetime import date

import sqlalchemy as sa

from ..fields import SideName
from ..project import Project
from ..rulebook.calendar import DAY, every_day
from ..sources.inbox import DAY_SLOT, Inbox, fill
from ..store.schema import files
from .history import History
from .ingest import hash_of, slots
from .opened import stored_rules


def unread_files(project: Project, recon: str, side: SideName, last: date) -> dict[str, date]:
    """Each such file of the days up to `last`, with the day that should have read it."""
    store, inbox = project.store, Inbox(project.root)
    used = [row for row in History(store, recon).terms_used() if row.date <= last]
    read = store.records.rows(sa.select(files.c.path, files.c.sha256).filter_by(recon=recon, side=side))
    paths, hashes = {row.path for row in read}, {row.sha256 for row in read}
    days_under = defaultdict(list)
    for row in used:
        days_under[row.rules].append(row)

    unread: dict[str, date] = {}
    for name, rows in days_under.items():
        rules = stored_rules(store.objects, name)
        for number, source in enumerate(rules.side(side).sources):
            # One listing for all days. Only a day whose date shows in a stray file's name is looked at closely.
            strays = set() if source.query else set(inbox.glob(_for_any_day(source.path), besides=paths))
            names = "\n".join(strays)
            for row in rows if strays else ():
                previous = date.fromisoformat(row.previous)
                if any(_named_in(names, source.path, day, previous) for day in every_day(previous + DAY, row.date)):
                    for slot in slots(rules, side, row.date, previous, is_first=False):
                        if (slot.role, slot.number) == ("sources", number):
                            unread |= dict.fromkeys(strays.intersection(slot.find(inbox)[0]), row.date)
    return {path: day for path, day in sorted(unread.items()) if hash_of(inbox, path) not in hashes}


def _for_any_day(pattern: str) -> str:
    return DAY_SLOT.sub(lambda slot: "/".join("?*" for _ in (slot[2] or "").split("/")), pattern)


def _named_in(names: str, pattern: str, day: date, previous: date) -> bool:
    stamps = [fill(slot[0], day, previous) for slot in DAY_SLOT.finditer(pattern)]
    return bool(stamps) and all(stamp in names for stamp in stamps)
