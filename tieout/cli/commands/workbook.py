"""`tieout workbook`."""

from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import recons_published
from ..options import DAY, RECON, for_each_recon, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("workbook")
@DAY
@RECON
@with_project
def command(project: "Project", day: date, recon: str | None) -> None:
    """Write a new edition of a published day's workbook.

    It shows the newest trace. A file that someone has written in is kept, and the new one takes another name.
    """
    from tieout.checks.workbook import new_edition

    from ...days.history import History

    def issue(name: str) -> None:
        [revision] = History(project.store, name).between(day, day)
        click.echo("\n".join(new_edition(project, revision).body["files"]))

    for_each_recon(recons_published(project, recon, day, day), issue)
