"""`tieout learn`."""

from dataclasses import astuple, fields
from datetime import date
from typing import TYPE_CHECKING

import click

from ..options import RECON, Day, with_project
from ..tables import FORMAT, print_rows, print_table

if TYPE_CHECKING:
    from ...project import Project

DRAFT = click.argument("number", metavar="DRAFT", type=click.IntRange(1))
REASON = click.option("--reason", required=True, help="Why. It is kept with the record.")


@click.group("learn")
def command() -> None:
    """Draft rules from what reviewers keep deciding, and keep the mistake book."""


@command.command()
@RECON
@with_project
def drafts(project: "Project", recon: str | None) -> None:
    """Draft a rule version for each habit of three or more like decisions, and show it with its backtest."""
    from ...days.history import recons_of
    from ...learning.drafts import draft_rules
    from ..tables import say

    waiting = [draft for name in recons_of(project, recon) for draft in draft_rules(project, name)]
    for draft in waiting:
        say(f"Draft {draft.id}, for {draft.recon}: {draft.said}")
        say(f"From the decisions {', '.join(map(str, draft.decisions))}, by {', '.join(map(str, draft.deciders))}.")
        print_table(("setting", "now", "draft"), draft.differences)
        say(f"{draft.trial}\n")
    click.echo("`tieout learn approve DRAFT --reason TEXT` makes one a version." if waiting else "No draft waits.")


@command.command()
@DRAFT
@REASON
@click.option("--from", "effective", type=Day(), help="The day it takes effect. Default: the next to be run.")
@with_project
def approve(project: "Project", number: int, reason: str, effective: date | None) -> None:
    """Make a draft a rule version. Published days stay as they are."""
    from ...learning import drafts

    click.echo(f"Wrote {drafts.approve(project, number, reason, effective).relative_to(project.root)}.")


@command.command()
@DRAFT
@REASON
@with_project
def decline(project: "Project", number: int, reason: str) -> None:
    """Turn a draft down. The same change is not drafted again."""
    from ...learning import drafts

    drafts.decline(project, number, reason)
    click.echo(f"Draft {number} is declined.")


@command.command()
@RECON
@FORMAT
@with_project
def mistakes(project: "Project", recon: str | None, form: str) -> None:
    """List the explanations that reviewers overturned, each with the step that failed."""
    from ...days.history import recons_of
    from ...learning.mistakes import Mistake, mistakes

    found = [each for name in recons_of(project, recon) for each in mistakes(project.store, name)]
    print_rows(form, [field.name for field in fields(Mistake)], map(astuple, found))


@command.command()
@click.argument("break_id", metavar="BREAK")
@click.argument("cause")
@with_project
def correct(project: "Project", break_id: str, cause: str) -> None:
    """Give the true cause of a break in the mistake book, such as `fee` or `fee+fx`."""
    from ...learning import mistakes

    mistakes.correct(project, break_id, cause)
    click.echo("Recorded. `tieout eval --mistakes` scores the trace against it.")
