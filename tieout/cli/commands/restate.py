"""`tieout restate`."""

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..options import RECON, TO, Day, for_each_recon, last_day, with_project, words_on_sides
from ..tables import say

if TYPE_CHECKING:
    from ...audit.restate import Restated, RunDay
    from ...project import Project

MOST_LINES = 10


@click.command("restate")
@click.argument("day", metavar="DATE", type=Day(), required=False)
@TO
@RECON
@click.option("--reason", metavar="TEXT", help="Why. It is kept with each new revision, and shown on its cover.")
@words_on_sides
@click.option("--finish", is_flag=True, help="Finish a restatement that was cut short.")
@with_project
def command(
    project: "Project",
    day: date | None,
    last: date | None,
    recon: str | None,
    reason: str | None,
    finish: bool,
    **words: Any,
) -> None:
    """Give published days a new revision, from today's rules and inbox.

    The old revisions are kept. Later days whose opening items change follow, under their own rules and files.
    """
    from ...audit.restate import days_to_restate, has_days_to_restate, restate
    from ...days.history import History
    from ...days.plan import Request
    from ..running import recons_due, request_for, require_known_sides

    if finish:
        if day or last or reason or any(words.values()):
            raise click.UsageError("--finish takes the days and the reason that the restatement began with.")
        _finish(project, recon)
        return
    if day is None or not (reason and reason.strip()):
        raise click.UsageError("Give a DATE and --reason TEXT.")
    end, plain = last_day(day, last), Request(mode="restate", reason=reason)
    asked = plain.model_copy(update=words)
    recons = recons_due(project, recon, day, end)
    # If none has a day to restate, each will say so.
    recons = [name for name in recons if has_days_to_restate(History(project.store, name), day, end)] or recons
    require_known_sides(project, recons, day, asked.sides_named)

    def one(name: str) -> None:
        request = request_for(project, name, day, asked) or plain
        run = _runner(project, name, days_to_restate(project, name, day, end, request))
        _show(project, name, restate(project, name, day, end, request, run))

    for_each_recon(recons, one)


def _finish(project: "Project", only: str | None) -> None:
    from ...audit.restate import finish
    from ...days.history import History, recons_of
    from ...days.unfinished import unfinished

    waiting = {name: unfinished(History(project.store, name)) for name in recons_of(project, only)}
    if not any(waiting.values()):
        click.echo("No restatement is unfinished.")

    def one(name: str) -> None:
        for begun in waiting[name]:
            _show(project, name, finish(project, begun, _runner(project, name, [begun.first, begun.last])))

    for_each_recon(waiting, one)


def _runner(project: "Project", recon: str, days: list[date]) -> "RunDay":
    from ...days.plan import Request
    from ...days.revision import Revision
    from ..running import progress

    with progress("Starting"):
        from ...pipelines.runner import Runner

        runner = Runner(project, recon, days)

    def run(day: date, request: Request) -> Revision:
        with progress(f"{recon} {day}"):
            return runner.run(day, request)

    return run


def _show(project: "Project", recon: str, days: Iterable["Restated"]) -> None:
    from ...days.history import History
    from ...days.plan import has_rule_file
    from ...days.unfinished import unfinished
    from ..auditing import show_replacement
    from ..running import show_day

    try:
        for day in days:
            old, new = day.before, day.after
            if not (day.follows or has_rule_file(project, recon, new.date)):
                click.echo(
                    f"No file in rules/{recon} is in effect on {new.date}, so it keeps the rules that it pinned."
                )
            if not day.is_new:
                click.echo(f"{recon} {new.date} is unchanged, so revision {new.number} stands.")
                continue
            show_day(project, new, f"{'followed' if day.follows else 'restated'} as revision {new.number}")
            if old:
                show_replacement(project.store.objects, old, new, MOST_LINES)
    finally:
        for begun in unfinished(History(project.store, recon)):
            say(str(begun), err=True)
