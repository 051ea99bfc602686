"""`tieout signoff`."""

from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..choosing import recons_published, the_recon
from ..options import DAY, RECON, TO, last_day, with_project

if TYPE_CHECKING:
    from ...project import Project
    from ...review.access import Person
    from ...review.desk import Desk
    from ...review.standing import Standing

#: The states of a day that a step would find already done.
DONE = {"submit": ("submitted", "signed"), "approve": ("signed",), "return": ("returned",)}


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
    """Submit a day, or approve or return one that someone else submitted. `status` says where it stands.

    With --to, days that have had the step are passed over, so a range that was refused half way can be given again.
    """
    from ...review.outcomes import outcome_of
    from ...review.signoff import sign
    from ...review.standing import standings
    from ..reviewing import sit_down

    (desk, person), until = sit_down(project), last_day(day, last)
    names = recons_published(project, recon, day, until)
    for name in names if step == "status" or len(names) == 1 else [the_recon(project, recon)]:
        for each, standing in standings(desk.records, name, day, until).items():
            if step == "status":
                _show(desk, person, name, each, standing)
            elif last and standing.state in DONE[step]:
                click.echo(f"{each} is already {standing.state}.")
            else:
                click.echo(outcome_of(desk, sign(desk, person, step, name, each, reason, digest)))


def _show(desk: "Desk", person: "Person", recon: str, day: date, standing: "Standing") -> None:
    from ...review.signoff import obstacles, unread_obstacles

    opened = desk.open(person, recon, day)
    click.echo(f"{recon} {day}: {standing.state}. Its digest is {opened.revision.outcome.digest}.")
    for record in standing.records:
        void = " (void)" * (record.revision != standing.revision)
        click.echo(f"  {record.action} of revision {record.revision}{void} by {record.signature}")
    if standing.state != "signed":
        for said in (*obstacles(desk.project, opened, person), *unread_obstacles(desk.project, opened, True)):
            click.echo(f"  {said}")
