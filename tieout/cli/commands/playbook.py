"""`tieout playbook`."""

from datetime import date
from typing import TYPE_CHECKING

import click

from ..choosing import the_recon
from ..options import DAY, RECON, Day, with_project
from ..tables import FORMAT, print_rows
from .learn import REASON

if TYPE_CHECKING:
    from ...learning.playbook import Kind, Version
    from ...project import Project

SHOWN = (
    "number",
    "kind",
    "text",
    "bucket",
    "account",
    "currency",
    "expires",
    "approved_by",
    "day",
    "break_id",
    "decision",
)


@click.group("playbook")
def command() -> None:
    """Keep the approved explanations and techniques that the investigator reads."""


@command.command()
@RECON
@FORMAT
@with_project
def show(project: "Project", recon: str | None, form: str) -> None:
    """List the entries of the newest version, with where each was learnt."""
    newest = {version.recon: version for version in _versions(project, recon)}
    entries = [(name, each) for name, version in newest.items() for each in version.entries]
    print_rows(form, ("recon", *SHOWN), [(name, *(getattr(each, field) for field in SHOWN)) for name, each in entries])


@command.command()
@RECON
@FORMAT
@with_project
def history(project: "Project", recon: str | None, form: str) -> None:
    """List the versions."""
    versions = [(each.recon, each.number, each.at, each.by, each.change) for each in _versions(project, recon)]
    print_rows(form, ("recon", "version", "at", "by", "change"), versions)


@command.command()
@DAY
@click.argument("break_id", metavar="BREAK")
@RECON
@click.option("--text", help="What to remember. Default: the reason for which the break was accepted.")
@click.option("--technique", is_flag=True, help="It says what got a stuck trace moving, not what the cause was.")
@click.option("--expires", type=Day(), help="Its last business date. Default: in 180 days.")
@with_project
def add(
    project: "Project",
    day: date,
    break_id: str,
    recon: str | None,
    text: str | None,
    technique: bool,
    expires: date | None,
) -> None:
    """Approve an entry that was learnt from one break."""
    from ...learning.editing import add_entry

    kind: Kind = "technique" if technique else "explanation"
    _say(add_entry(project, the_recon(project, recon), day, break_id, kind, text, expires))


@command.command()
@click.argument("number", metavar="ENTRY", type=int)
@RECON
@REASON
@with_project
def remove(project: "Project", number: int, recon: str | None, reason: str) -> None:
    """Take an entry out."""
    from ...learning.editing import remove_entry

    _say(remove_entry(project, the_recon(project, recon), number, reason))


@command.command()
@click.argument("number", metavar="VERSION", type=int)
@RECON
@REASON
@with_project
def rollback(project: "Project", number: int, recon: str | None, reason: str) -> None:
    """Go back to an earlier version's entries. Days already traced keep what they read."""
    from ...learning.editing import roll_back

    _say(roll_back(project, the_recon(project, recon), number, reason))


def _versions(project: "Project", recon: str | None) -> list["Version"]:
    from ...days.history import recons_of
    from ...learning.playbook import Version

    return [version for name in recons_of(project, recon) for version in Version.all(project.store.records, name)]


def _say(version: "Version") -> None:
    click.echo(f"The playbook of {version.recon} is now at version {version.number}. {version.change}")
