"""Changing the playbook: a person adds an entry that was learnt from a break, removes one, or rolls back."""

import datetime as dt
from collections.abc import Callable
from contextlib import closing

from ..database import rows
from ..days.history import History
from ..days.opened import open_traced
from ..errors import HumanError, quote
from ..project import Project
from ..review.records import Decision, checked_name, checked_reason
from ..store.schema import decisions
from ..tracing.evidence import Citation
from .playbook import Entry, Kind, Version

USUAL_LIFE, LONGEST_LIFE = dt.timedelta(days=180), dt.timedelta(days=366)
LONGEST_TEXT = 500
MOST_ENTRIES = 200
MOST_ROWS = 6

Entries = tuple[Entry, ...]


def add_entry(
    project: Project, recon: str, day: dt.date, break_id: str, kind: Kind, text: str | None, expires: dt.date | None
) -> Version:
    """With no text, it is the reason for which the break was last accepted."""
    history = History(project.store, recon)
    revision = history.current(day)
    if revision is None:
        raise HumanError(f"{day} of {recon} is not published.")
    with closing(
        open_traced(project.store, revision, history.latest(revision, "trace"), ("breaks", "break_lines"))
    ) as database:
        found = rows(database, "from breaks where break_id = ?", [break_id])
        query = f"select path, sha256, row_number from break_lines where break_id = ? order by line limit {MOST_ROWS}"
        lines = rows(database, query, [break_id])
    if not found:
        raise HumanError(f"{recon} has no break {quote(break_id)} on {day}.")
    taken = project.store.records.rows(decisions.select().filter_by(recon=recon).order_by(decisions.c.id))
    judged = [Decision.model_validate(row.body) for row in taken if row.body["action"] in ("accept", "reject")]
    last = [each for each in judged if break_id in [shown.break_id for shown in each.breaks]][-1:]
    accepted = next((each for each in last if each.action == "accept"), None)
    if text is None and accepted is None:
        raise HumanError(f"Nobody has accepted {break_id}, so give the entry's words with --text.")
    words = checked_reason(accepted.reason if accepted and text is None else text)
    if len(words) > LONGEST_TEXT:
        raise HumanError(f"An entry has at most {LONGEST_TEXT} characters. Give shorter words with --text.")
    newest = history.days()[-1]
    if expires and not newest <= expires <= newest + LONGEST_LIFE:
        raise HumanError(f"Give an expiry from {newest}, and within a year of it.")

    def added(versions: list[Version]) -> tuple[Entries, str]:
        entries = versions[-1].entries if versions else ()
        if len(entries) >= MOST_ENTRIES:
            raise HumanError(f"The playbook of {recon} has {MOST_ENTRIES} entries, which is its limit. Remove one.")
        entry = Entry(
            number=len(versions) + 1,
            kind=kind,
            text=words,
            **{name: found[0][name] for name in ("bucket", "account", "currency")},
            cause=found[0]["proved_cause"],
            expires=expires or newest + USUAL_LIFE,
            approved_by=checked_name(project.operator),
            break_id=break_id,
            day=day,
            decision=accepted.id if accepted else None,
            rows=tuple(Citation(**line) for line in lines),
        )
        return (*entries, entry), f"Added entry {entry.number}."

    return _change(project, recon, added)


def remove_entry(project: Project, recon: str, number: int, reason: str) -> Version:
    def removed(versions: list[Version]) -> tuple[Entries, str]:
        entries = versions[-1].entries if versions else ()
        if number not in [entry.number for entry in entries]:
            raise HumanError(f"The playbook of {recon} has no entry {number}.")
        kept = tuple(each for each in entries if each.number != number)
        return kept, f"Removed entry {number}: {checked_reason(reason)}"

    return _change(project, recon, removed)


def roll_back(project: Project, recon: str, number: int, reason: str) -> Version:
    """A new version with the entries of an old one. Version 0 is the empty playbook."""

    def restored(versions: list[Version]) -> tuple[Entries, str]:
        if not 0 <= number < len(versions):
            raise HumanError(f"The playbook of {recon} is at version {len(versions)}. Name an earlier one.")
        entries = versions[number - 1].entries if number else ()
        return entries, f"Rolled back to version {number}: {checked_reason(reason)}"

    return _change(project, recon, restored)


def _change(project: Project, recon: str, change: Callable[[list[Version]], tuple[Entries, str]]) -> Version:
    with project.store.records.writing() as connection:
        versions = Version.all(project.store.records, recon)
        entries, said = change(versions)
        newest, by = History(project.store, recon).days()[-1], checked_name(project.operator)
        return Version(recon=recon, date=newest, by=by, number=len(versions) + 1, change=said, entries=entries).add(
            connection
        )
