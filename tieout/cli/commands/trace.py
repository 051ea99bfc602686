"""`tieout trace`."""

import time
from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import recons_published
from ..options import DAY, RECON, TO, for_each_recon, last_day, with_project

if TYPE_CHECKING:
    from ...days.revision import Revision
    from ...project import Project


@click.command("trace")
@DAY
@TO
@RECON
@click.option("--confirm", multiple=True, metavar="FACT", help="You have checked this fact against its document.")
@with_project
def command(project: "Project", day: date, last: date | None, recon: str | None, confirm: tuple[str, ...]) -> None:
    """Trace a published day again, with the evidence and the model that there are now.

    The new trace is appended, and the old one kept. No match, amount or digest changes.
    """
    from ...days.history import History
    from ...days.trace import unchecked_facts
    from ...errors import HumanError

    end = last_day(day, last)
    histories = {name: History(project.store, name) for name in recons_published(project, recon, day, end)}
    days = {name: history.between(day, end) for name, history in histories.items()}
    waiting = {
        revision.trace_id: {fact.id for fact in unchecked_facts(project.store, history.latest(revision, "trace"))}
        for name, history in histories.items()
        for revision in days[name]
    }
    if unknown := set(confirm).difference(*waiting.values()):
        raise HumanError(f"{min(unknown)} is not waiting to be confirmed. `tieout trace {day}` lists those that are.")

    def trace(name: str) -> None:
        for revision in days[name]:
            _trace(project, revision, waiting[revision.trace_id].intersection(confirm))

    for_each_recon(days, trace)
    click.echo(f"`tieout workbook {day}` writes a workbook with the new trace.")


def _trace(project: "Project", revision: "Revision", confirm: set[str]) -> None:
    from ...days.history import History
    from ...days.trace import trace_day, unchecked_facts
    from ..running import progress
    from ..tables import print_table

    started = time.monotonic()
    with progress(f"{revision.recon} {revision.date}"):
        trace = trace_day(project, revision, confirm)
    elapsed_ms = round(1000 * (time.monotonic() - started))
    History(project.store, revision.recon).attach(revision, trace, project.operator, elapsed_ms)
    usage = trace.body["usage"]
    cost = f", with {usage['tokens']:,} tokens" if "tokens" in usage else ""
    click.echo(f"{revision.recon} {revision.date} traced: {usage['proved']:,} of {usage['breaks']:,} proved{cost}.")
    for note in trace.body["notes"]:
        click.echo(f"  Note: {note}")
    if facts := unchecked_facts(project.store, trace):
        rows = [
            (
                fact.id,
                fact.path,
                fact.page or fact.row_number,
                ", ".join(map(" ".join, fact.statement.items())),
                fact.doubt,
            )
            for fact in facts
        ]
        print_table(("fact to --confirm", "document", "page or row", "it is read as", "why it waits"), rows)
