"""`tieout run`."""

from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..options import DAY, RECON, TO, for_each_recon, last_day, with_project, words_on_sides

if TYPE_CHECKING:
    from ...project import Project


@click.command("run")
@DAY
@TO
@RECON
@words_on_sides
@click.option("--reason", metavar="TEXT", help="Why. It is kept with the day, and shown on the workbook's cover.")
@with_project
def command(
    project: "Project", day: date, last: date | None, recon: str | None, reason: str | None, **words: Any
) -> None:
    """Reconcile a day and publish it.

    Earlier days whose open lines it needs run first. A day that is already published is replayed.
    """
    from ...days.plan import Request
    from ..running import recons_due, require_known_sides, run_days, show_day

    if any(words.values()) != bool(reason and reason.strip()):
        raise click.UsageError("--no-file, --accept-repeat and --accept-jump need --reason, which needs one of them.")
    end = last_day(day, last)
    request = Request(reason=reason, **words)
    recons = recons_due(project, recon, day, end)
    require_known_sides(project, recons, day, request.sides_named)

    def run(name: str) -> None:
        for revision, was_published in run_days(project, name, day, end, request):
            show_day(project, revision, "reproduced" if was_published else "published")

    for_each_recon(recons, run)
