"""`tieout bundle`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..choosing import recons_published
from ..options import DAY, RECON, TO, last_day, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("bundle")
@DAY
@TO
@RECON
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Default: in out/bundles.")
@with_project
def command(project: "Project", day: date, last: date | None, recon: str | None, output: Path | None) -> None:
    """Write one zip for an auditor, with all that is behind some days.

    It holds inputs, rules, opening items, decisions, model replies, journal, workbooks and checksums.
    `tieout replay FILE.zip` runs it on any machine.
    """
    from ...audit.bundle import write_bundle
    from ...errors import HumanError
    from ...rulebook.words import counted
    from ..running import progress

    end = last_day(day, last)
    recons = recons_published(project, recon, day, end)
    if output and output.exists():
        raise HumanError(f"{output} already exists. Remove it, or give another name.")
    name = f"{recons[0] if len(recons) == 1 else 'tieout'}-{day}{f'-to-{end}' if end != day else ''}.zip"
    target = output or project.out / "bundles" / name
    with progress("Bundling"):
        written = write_bundle(project, recons, day, end, target)
    click.echo(f"{output or target.relative_to(project.root)} holds {counted(written.revisions, 'revision')}.")
    if written.not_journalled:
        click.echo(f"Note: the journal could not record this bundle: {written.not_journalled}.", err=True)
