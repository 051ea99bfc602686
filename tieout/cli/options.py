"""Options that commands share, and how a refusal is shown."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import Refusal

if TYPE_CHECKING:
    from ..project import Project

Command = Callable[..., None]


class Day(click.ParamType[date]):
    name = "date"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date:
        try:
            return date.fromisoformat(str(value))
        except ValueError:
            self.fail(f"{value} is not a date. Write it as YYYY-MM-DD.", param, ctx)


class DayOrBundle(click.ParamType[date | Path]):
    name = "date or bundle"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date | Path:
        try:
            return date.fromisoformat(value)
        except ValueError:
            if not Path(value).is_file():
                self.fail(f"{value} is neither a date, as YYYY-MM-DD, nor the zip file of a bundle.", param, ctx)
            return Path(value)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


FOLDER = click.Path(file_okay=False, path_type=Path)
PROJECT = click.option("--project", type=FOLDER, metavar="DIR", help="The project. Default: here.")
OPERATOR = click.option("--operator", metavar="NAME", help="Who acts. Default: the login name.")
DAY = click.argument("day", metavar="DATE", type=Day())
TO = click.option("--to", "last", type=Day(), help="The last day of a range.")
RECON = click.option("--recon", metavar="NAME", help="Only this reconciliation.")
LINES = click.option(
    "--lines", type=click.IntRange(0), default=10, show_default=True, help="Lines to list for each day."
)

#: What a person can say of a side's files, under the names that `Request` has for it.
words_on_sides = _together(
    click.option("--no-file", multiple=True, metavar="SIDE", help="The side of this name sent nothing for DATE."),
    click.option(
        "--accept-repeat", multiple=True, metavar="SIDE", help="This side's lines truly repeat an earlier day's."
    ),
    click.option(
        "--accept-jump", multiple=True, metavar="SIDE", help="This side's balance truly jumped since its last."
    ),
)
#: The arguments of `auditing.revisions_asked`.
days_or_bundle = _together(
    click.argument("what", metavar="DATE|BUNDLE", type=DayOrBundle()),
    TO,
    RECON,
    click.option("--revision", "number", type=click.IntRange(1), help="Only this one. Default: all, old ones too."),
    PROJECT,
    OPERATOR,
)


def with_project(command: Command) -> Command:
    """Hand a command its `project`. The two options work before the command's name as well as after it."""

    @PROJECT
    @OPERATOR
    @wraps(command)
    def run(project: Path | None, operator: str | None, **arguments: Any) -> None:
        command(project=open_project(project, operator), **arguments)

    return run


def open_project(folder: Path | None, operator: str | None) -> "Project":
    from ..project import Project

    return Project(
        named_folder(folder) or Path(), operator or click.get_current_context().find_root().params["operator"]
    )


def named_folder(folder: Path | None) -> Path | None:
    """What `--project` gave, after the command's name or before it."""
    return folder or click.get_current_context().find_root().params["project"]


def last_day(first: date, last: date | None) -> date:
    if last and last < first:
        raise click.UsageError(f"--to {last} is before {first}.")
    return last or first


def show_refusal(refusal: Refusal, recon: str | None = None) -> None:
    heading = "Failed" if refusal.kind == "system" else "Refused"
    label = click.style(f"{f'{recon}: ' if recon else ''}{heading} ({refusal.kind}):", fg="red", bold=True)
    click.echo(f"{label} {refusal}", err=True)


def for_each_recon(recons: Iterable[str], work: Callable[[str], object]) -> None:
    """One reconciliation's refusal does not stop the others, but the exit status is 1."""
    refused = False
    for recon in recons:
        try:
            work(recon)
        except Refusal as refusal:
            show_refusal(refusal, recon)
            refused = True
    if refused:
        click.get_current_context().exit(1)
