"""`tieout signoff`."""

from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..choosing import the_recon
from ..options import DAY, RECON, TO, last_day, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("signoff")
@click.argument("step", type=click.Choice(["status", "submit", "approve", "return"]))
@DAY
@TO
@click.option("--reason", metavar="TEXT", help="A note. Returning a day needs one.")
@click.option("--digest", metavar="HASH", help="Refuse unless the day's digest starts with this.")
@RECON
@with_project
def command(
    project: "Project",
    step: Any,
    day: date,
    last: date | None,
    reason: str | None,
    digest: str | None,
    recon: str | None,
) -> None:
    """Submit a day, or approve or return one that someone else submitted. `status` says where it stands."""
    from ...review import signoff
    from ...review.outcomes import outcome_of
    from ...review.standing import standings
    from ..reviewing import sit_down

    (desk, person), name = sit_down(project), the_recon(project, recon, day)
    for each, standing in standings(desk.records, name, day, last_day(day, last)).items():
        if step != "status":
            click.echo(outcome_of(desk, signoff.sign(desk, person, step, name, each, reason, digest)))
            continue
        opened = desk.open(person, name, each)
        click.echo(f"{name} {each}: {standing.state}. Its digest is {opened.revision.outcome.digest}.")
        for record in standing.records:
            void = " (void)" * (record.revision != standing.revision)
            click.echo(f"  {record.at[:16]} UTC, {record.action} of revision {record.revision} by {record.by}{void}")
        if standing.state != "signed":
            for said in (*signoff.obstacles(project, opened, person), *signoff.unread_obstacles(project, opened, True)):
                click.echo(f"  {said}")
