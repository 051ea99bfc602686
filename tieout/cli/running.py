"""Running a range of days from the command line, and what is printed of each."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

import click

from ..days.history import History, recons_of
from ..days.ingest import changed_files
from ..days.opened import rules_of
from ..days.plan import Request, days_to_run, is_among
from ..days.revision import Revision
from ..errors import HumanError, Refusal
from ..fields import SIDES
from ..project import Project
from ..review.words import percent
from ..rulebook.versions import Rulebook, recon_names
from ..rulebook.words import counted

if TYPE_CHECKING:
    from ..pipelines.runner import Runner


def recons_due(project: Project, only: str | None, first: date, last: date) -> list[str]:
    """Those with a business day or a published day in the range. If none has, all: each will say why."""
    names = recons_of(project, only)
    if not names:
        raise HumanError("This project has no rules. Add rules/<name>/<YYYY-MM-DD>.yaml, or use `tieout init`.")
    with_rules = recon_names(project.root)

    def is_due(recon: str) -> bool:
        if any(first <= day <= last for day in History(project.store, recon).days()):
            return True
        try:
            return recon in with_rules and bool(Rulebook(project.root, recon).business_days(first, last))
        except Refusal:
            return True

    return names if len(names) == 1 else list(filter(is_due, names)) or names


def request_for(project: Project, recon: str, day: date, request: Request) -> Request | None:
    """What a request asks of this reconciliation's own sides, if anything."""
    if not request.sides_named:
        return None
    rules = Rulebook(project.root, recon).rules_on(day)
    return request if any(is_among(rules.side(side).name, request.sides_named) for side in SIDES) else None


def require_known_sides(project: Project, recons: list[str], day: date, names: tuple[str, ...]) -> None:
    known = [Rulebook(project.root, recon).rules_on(day).side(side).name for recon in recons if names for side in SIDES]
    for name in names:
        if not is_among(name, known):
            raise HumanError(f"No side is named {name}. The sides are: {', '.join(dict.fromkeys(known))}.")


def days_due(project: Project, recon: str, first: date, last: date) -> list[date]:
    if days := days_to_run(project, recon, first, last):
        return days
    raise HumanError(f"There is no business day from {first} to {last}.")


def run_days(
    project: Project, recon: str, first: date, last: date, request: Request
) -> Iterator[tuple[Revision, bool]]:
    """Each day's revision, and whether it was already published. The request is for the first day alone."""
    days, history = days_due(project, recon, first, last), History(project.store, recon)
    with progress("Starting"):
        runner = _load_dagster()(project, recon, days)
    for day in days:
        published = history.current(day)
        asked = request_for(project, recon, day, request) if day == first else None
        if published:
            require_same_inbox(project, published)
            if asked and not _is_on_record(published):
                raise HumanError(f"{day} is already published. To change what it records, use `tieout restate`.")
        with progress(f"{recon} {day}"):
            revision = runner.run(day, asked)
        yield revision, published is not None


def show_day(project: Project, revision: Revision, status: str) -> None:
    summary, edition = revision.outcome.summary, History(project.store, revision.recon).latest(revision, "workbook")
    breaks = counted(summary.breaks, "break")
    breaks += f" ({summary.material:,} material)" if summary.material != summary.breaks else ""
    figures = f"{sum(summary.lines.values()):,} lines, {percent(summary.match_rate)}% matched, {breaks}"
    workbook = edition.body["path"] if edition else ""
    click.echo(f"{revision.recon} {revision.date} {click.style(status, fg='green')}: {figures}. {workbook}")
    rules = rules_of(project.store.objects, revision.pins.terms)
    for check in revision.checks:
        if not check.passed:
            side = f", {rules.side(check.side).name}" if check.side else ""
            click.echo(f"  {click.style('Warning', fg='yellow')} ({check.name}{side}): {check.said}")
    for said in revision.outcome.excerpts:
        click.echo(f"  {click.style('Warning', fg='yellow')}: {said}")
    for note in summary.notes:
        click.echo(f"  Note: {note}")


@contextmanager
def progress(what: str) -> Iterator[None]:
    """A spinner with the time so far, where a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    parts = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*parts, console=Console(stderr=True), transient=True) as shown:
        shown.add_task(what, total=None)
        yield


def require_same_inbox(project: Project, published: Revision) -> None:
    pins = published.pins
    if changed := [path for side in SIDES for path in changed_files(project, pins.terms, side, pins.side(side))]:
        raise HumanError(
            f"{published.date} is published, and did not read what the inbox now holds in {', '.join(changed)}. "
            f"To take that in as a new revision, use `tieout restate {published.date} --reason TEXT`."
        )


@cache
def _load_dagster() -> type["Runner"]:
    """What Dagster and pandas make as they load is never garbage, and looking through it takes a fifth of the time."""
    gc.disable()
    from ..pipelines.runner import Runner

    gc.freeze()
    gc.enable()
    return Runner


def _is_on_record(published: Revision) -> bool:
    """Whether the day was published with a person's word on its files, so that the same command can be run again."""
    return any(side.no_file or side.accepted_repeat or side.accepted_jump for side in map(published.pins.side, SIDES))
