"""What the audit commands share: the revisions that were asked for, and what is printed of a result that changed."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from itertools import count
from pathlib import Path
from typing import TypeVar

import click

from ..audit.agreement import require_as_journalled
from ..audit.bundle import open_bundle
from ..audit.changes import Changes, changed_lines, replaced
from ..days.history import History
from ..days.revision import Revision
from ..errors import HumanError
from ..fields import money
from ..matching.summary import Summary
from ..settings import Settings, load_settings
from ..store import Store
from ..store.objects import Objects
from .choosing import recons_published
from .options import last_day, named_folder, open_project
from .running import progress
from .tables import print_table, say

T = TypeVar("T")


@contextmanager
def revisions_asked(
    what: date | Path,
    last: date | None,
    recon: str | None,
    number: int | None,
    project: Path | None,
    operator: str | None,
) -> Iterator[tuple[Store, list[Revision], Settings]]:
    """For the options of `days_or_bundle`. The records are first compared with their journal."""
    with ExitStack() as stack:
        if isinstance(what, Path):
            if last:
                raise click.UsageError("A bundle is read whole: leave out --to.")
            with progress("Checking the bundle"):
                bundle = stack.enter_context(open_bundle(what))
            click.echo("Every file in the bundle has its checksum, and its records agree with its journal.")
            store, found, settings = bundle.store, bundle.revisions, load_settings(named_folder(project) or Path())
        else:
            books, days = open_project(project, operator), (what, last_day(what, last))
            store, settings = books.store, books.settings
            require_as_journalled(store.records, recon, *days)
            names = recons_published(books, recon, *days)
            found = [revision for name in names for revision in History(store, name).revisions(*days)]
        chosen = [each for each in found if number in (None, each.number) and recon in (None, each.recon)]
        if not chosen:
            raise HumanError('There is no such revision. `tieout sql "from runs"` lists those of a project.')
        yield store, chosen, settings


def one_by_one(doing: str, total: int, results: Iterator[T]) -> Iterator[T]:
    """The results, with a spinner while each is waited for."""
    for number in count(1):
        with progress(f"{doing} {min(number, total):,} of {total:,}"):
            result = next(results, None)
        if result is None:
            return
        yield result


def figures(before: Summary, after: Summary) -> str:
    """Lines and breaks, with what they were where that differs."""

    def both(was: int, now: int) -> str:
        return f"{now:,}" if was == now else f"{was:,} → {now:,}"

    said = [
        f"lines {both(sum(before.lines.values()), sum(after.lines.values()))}",
        f"matched {both(before.lines_by_bucket.get('matched', 0), after.lines_by_bucket.get('matched', 0))}",
        f"breaks {both(before.breaks, after.breaks)}",
    ]
    old, new = _differences(before), _differences(after)
    for currency in old | new:
        if (was := old.get(currency, "0.00")) != (now := new.get(currency, "0.00")):
            unit = currency or ("with no currency" if len(old | new) > 1 else "")
            said.append(f"difference {was} → {now} {unit}".rstrip())
    return ", ".join(said)


def _differences(summary: Summary) -> dict[str | None, str]:
    return {total.currency: money(total.break_difference) for total in summary.totals if total.measure == "amount"}


def show_replacement(objects: Objects, old: Revision, new: Revision, most_lines: int) -> None:
    why = (
        "; ".join(replaced(objects, old.pins, new.pins))
        or f"Tieout {new.engine} gets another result from the same inputs"
    )
    say(f"  Replaces revision {old.number}: {why}.")
    with progress("Comparing the lines"):
        changes = changed_lines(objects, (old.pins, old.outcome), (new.pins, new.outcome), most_lines)
    show_changes(changes, [f"Now: {figures(old.outcome.summary, new.outcome.summary)}."])


def show_changes(changes: Changes, notes: Iterable[str] = ()) -> None:
    for note in notes:
        say(f"  {note}")
    if changes.total:
        counts = ", ".join(f"{lines:,} {change}" for change, lines in changes.counts.items())
        shown = len(changes.first)
        say(f"  Lines that differ: {counts}.{f' The first {shown}:' if 0 < shown < changes.total else ''}")
    if changes.first:
        names = [name.replace("_", " ") for name in changes.first[0]]
        print_table(names, [list(line.values()) for line in changes.first], without_blank_columns=True)
