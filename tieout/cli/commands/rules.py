"""`tieout rules`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..choosing import the_recon
from ..options import DAY, OPERATOR, PROJECT, RECON, Day, with_project
from ..tables import FORMAT, print_rows, print_table

if TYPE_CHECKING:
    from ...project import Project
    from ...rulebook.rules import Rules


@click.group("rules", invoke_without_command=True)
@PROJECT
@OPERATOR
@click.pass_context
def command(context: click.Context, /, **given: object) -> None:
    """List rule versions, start a new one, or compare two."""
    context.find_root().params.update({name: value for name, value in given.items() if value})
    if context.invoked_subcommand is None:
        context.invoke(list_versions)


@command.command("list")
@RECON
@FORMAT
@with_project
def list_versions(project: "Project", recon: str | None, form: str) -> None:
    """Each version, the days that it has governed, and whether its file has changed since."""
    from ...audit.versions import versions_of
    from ...days.history import recons_of

    rows = [
        (name, v.effective, v.state, len(v.days), min(v.days, default=None), max(v.days, default=None), v.rule_hash)
        for name in recons_of(project, recon)
        for v in versions_of(project, name)
    ]
    print_rows(form, ["recon", "version", "state", "days", "first_day", "last_day", "rule_hash"], rows)


@command.command("new")
@click.argument("day", metavar="[DATE]", type=Day(), required=False)
@RECON
@with_project
def new(project: "Project", day: date | None, recon: str | None) -> None:
    """Start a version that takes effect on DATE, as a copy of the one before. With no DATE, start a draft."""
    from ...audit.versions import start_version
    from ...days.history import History

    name = the_recon(project, recon)
    path = start_version(project, name, day).relative_to(project.root)
    click.echo(f"Edit {path}. `tieout backtest {path}` tries it on the published days.")
    if since := [published for published in History(project.store, name).days() if day and published >= day]:
        click.echo(
            f"Published days keep their rules, until `tieout restate {since[0]} --to {since[-1]} --reason TEXT`."
        )


@command.command("show")
@DAY
@RECON
@with_project
def show(project: "Project", day: date, recon: str | None) -> None:
    """Print the rules that governed a published day, from the store. Saved as a file, they undo an edit."""
    import yaml

    from ...audit.versions import as_published

    rules = as_published(project, the_recon(project, recon), day)
    stated = rules.model_dump(mode="json", exclude_defaults=True)
    click.echo(f"# rule hash {rules.hash}\n{yaml.safe_dump(stated, sort_keys=False, allow_unicode=True)}", nl=False)


@command.command("diff")
@click.argument("old")
@click.argument("new", required=False)
@RECON
@with_project
def diff(project: "Project", old: str, new: str | None, recon: str | None) -> None:
    """Show how two versions differ in meaning. Each is a date or a file.

    A date stands for the rules that it was published under, or else for the file in effect on it. One date alone is
    compared with its file as it is now, and one file alone with the newest published rules.
    """
    from ...audit.versions import as_published, differences, recon_of_files
    from ...days.history import History
    from ...rulebook.versions import Rulebook

    name = the_recon(project, recon or recon_of_files(project, old, new))
    if new:
        pair = _named(project, name, old), _named(project, name, new)
    elif day := _as_date(old):
        pair = as_published(project, name, day), Rulebook(project.root, name).rules_on(day)
    else:
        newest = max(History(project.store, name).days(), default=date.max)
        pair = _named(project, name, str(newest)), _named(project, name, old)
    if found := list(differences(*pair)):
        print_table(["setting", "before", "after"], found)
    else:
        click.echo("They mean the same.")


def _named(project: "Project", recon: str, given: str) -> "Rules":
    from ...audit.versions import as_published, find_file
    from ...errors import HumanError
    from ...rulebook.versions import Rulebook, load_rules

    if (day := _as_date(given)) is None:
        return load_rules(find_file(project, recon, Path(given)), project.root)
    try:
        return as_published(project, recon, day)
    except HumanError:
        return Rulebook(project.root, recon).rules_on(day)


def _as_date(given: str) -> date | None:
    try:
        return date.fromisoformat(given)
    except ValueError:
        return None
