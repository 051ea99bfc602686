"""`tieout period`."""

from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import recons_published
from ..options import RECON, Day, for_each_recon, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("period")
@click.argument("first", type=Day())
@click.argument("last", type=Day())
@RECON
@with_project
def command(project: "Project", first: date, last: date, recon: str | None) -> None:
    """Write one workbook for a range of days, such as a month.

    It lists the days, rolls the open breaks forward over them, and shows what is open at the close.
    """
    from tieout.reports.workbook.period import find_period, issue_period

    if last < first:
        raise click.UsageError(f"The last day, {last}, is before the first, {first}.")

    def issue(name: str) -> None:
        period = find_period(project, name, first, last)
        click.echo(issue_period(project, period))
        if period.missing:
            click.echo(f"{name}: the period is incomplete. Not published: {period.missing_in_words}.", err=True)

    for_each_recon(recons_published(project, recon, first, last), issue)
