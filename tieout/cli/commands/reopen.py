"""`tieout reopen`."""

from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import the_recon
from ..options import DAY, RECON, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("reopen")
@DAY
@click.option("--reason", required=True, metavar="TEXT", help="Why. It is kept with the record.")
@RECON
@with_project
def command(project: "Project", day: date, reason: str, recon: str | None) -> None:
    """Reopen a closed day and those after it, so that they can be restated."""
    from ...review.outcomes import outcome_of
    from ...review.signoff import reopen
    from ..reviewing import sit_down

    desk, person = sit_down(project)
    click.echo(outcome_of(desk, reopen(project, person, the_recon(project, recon), day, reason)))
