"""`tieout patrol`."""

import re
from typing import TYPE_CHECKING

import click

from ..options import RECON, for_each_recon, with_project

if TYPE_CHECKING:
    from ...project import Project


@click.command("patrol")
@RECON
@click.option("--right", metavar="CHECK", help="Record that a sampled match, such as 7/12, is right.")
@click.option("--wrong", metavar="CHECK", help="Record that it is wrong. This needs --reason.")
@click.option("--reason", help="It is kept with the record.")
@with_project
def command(project: "Project", recon: str | None, right: str | None, wrong: str | None, reason: str | None) -> None:
    """Look for stale playbook entries and rates, drift and wrong proofs, and draw matches for a spot check."""
    from ...days.history import recons_of
    from ...learning.patrol import eval_findings, patrol, spot_check, unchecked
    from ..tables import say

    if right or wrong:
        check = re.fullmatch(r"([0-9]{1,18})/([0-9]{1,18})", right or wrong or "")
        if not check or (right and wrong):
            raise click.UsageError("Give --right or --wrong one spot check, as the patrol lists it, such as 7/12.")
        found = spot_check(project, project.operator, int(check[1]), int(check[2]), bool(right), reason)
        click.echo(
            "Recorded."
            + f" The lines stay matched until you unmatch group {found.group} of {found.date}." * bool(wrong)
        )
        return
    recons, shared = recons_of(project, recon), eval_findings()

    def report(name: str) -> None:
        done = patrol(project, name, shared)
        say(
            f"{name}: nothing is published."
            if done is None
            else f"{name} {done.date}:{'' if done.findings else ' no findings.'}"
        )
        for finding in done.findings if done else ():
            say(f"  {finding}")
        for each, sampled in unchecked(project, name):
            say(f"  Check {each.id}/{sampled.group} of {each.date} ({sampled.matched_by}): {'; '.join(sampled.rows)}")

    for_each_recon(recons, report)
