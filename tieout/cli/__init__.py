"""The `tieout` command. Exit status 0 is done, 1 refused or failed, 2 wrong usage."""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from .. import __version__
from ..errors import as_refusal
from . import commands
from .options import OPERATOR, PROJECT, show_refusal

SECTIONS = {
    "Start": "demo init rules preview",
    "Run days": "run ui submit worker trace workbook period",
    "Look": "sql ask mcp entries",
    "Review": "serve decide signoff requests close reopen notices",
    "Audit": "replay restate changes verify journal bundle backtest",
    "Learn": "learn playbook patrol eval",
    "Look after the store": "backup restore clean",
}


class Commands(click.Group):
    """Finds each command in `commands/`, and lets no failure out as a traceback unless TIEOUT_DEBUG is set."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        found: click.Command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in SECTIONS.items():
            found = {name: command for name in names.split() if (command := self.get_command(ctx, name))}
            with formatter.section(section):
                formatter.write_dl([(f"{name:8}", each.get_short_help_str(200)) for name, each in found.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("TIEOUT_DEBUG"):
                raise
            show_refusal(as_refusal(error))
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="tieout")
@PROJECT
@OPERATOR
def main(project: Any, operator: str | None) -> None:
    """Daily financial reconciliation: exact, proved and reproducible.

    New here? Try `tieout demo`, or `tieout init DIR --left FILE --right FILE`.
    """
