"""`tieout close`."""

from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import the_recon
from ..options import DAY, RECON, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("close")
@DAY
@click.option("--reason", metavar="TEXT", help="A note.")
@RECON
@with_project
def command(project: "Project", day: date, reason: str | None, recon: str | None) -> None:
    """Close the period through a day. Its days must be signed, and cannot then be restated."""
    from ...review.outcomes import outcome_of
    from ...review.signoff import close
    from ..reviewing import sit_down

    desk, person = sit_down(project)
    click.echo(outcome_of(desk, close(project, person, the_recon(project, recon), day, reason)))
