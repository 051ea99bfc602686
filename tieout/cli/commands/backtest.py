"""`tieout backtest`."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..choosing import the_recon
from ..options import LINES, RECON, TO, Day, last_day, with_project
from ..tables import say

if TYPE_CHECKING:
    from ...project import Project


@click.command("backtest")
@click.argument("draft", metavar="[FILE]", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--from", "first", type=Day(), help="The day on which the draft takes effect. Default: the first.")
@TO
@RECON
@LINES
@with_project
def command(
    project: "Project", draft: Path | None, first: date | None, last: date | None, recon: str | None, lines: int
) -> None:
    """Try draft rules on published days, and publish nothing.

    It shows what would have matched or broken differently. FILE is rules/NAME/draft.yaml by default.
    """
    from ...audit.backtest import backtest
    from ...audit.versions import find_file, recon_of_files
    from ...days.history import History
    from ...errors import HumanError
    from ...rulebook.versions import load_rules
    from ...rulebook.words import counted
    from ..auditing import figures, one_by_one, show_changes

    name = the_recon(project, recon or recon_of_files(project, draft))
    rules = load_rules(find_file(project, name, draft or Path("draft.yaml")), project.root)
    days = History(project.store, name).between(first or date.min, last_day(first or date.min, last or date.max))
    if not days:
        raise HumanError(f"{name} has no published day there to try the draft on. `tieout preview` tries a new day.")
    differing, breaks = 0, Counter[str]()
    trials = backtest(project.store.objects, days, rules, lines, project.settings.memory_mib)
    for tried in one_by_one("Trying day", len(days), trials):
        was, now = tried.published.outcome.summary, tried.outcome.summary
        differs = bool(tried.changes.total) or (was.breaks, was.material) != (now.breaks, now.material)
        material = f", material {was.material:,} → {now.material:,}" if was.material != now.material else ""
        say(f"{name} {tried.published.date}: {figures(was, now) + material if differs else 'the same'}.")
        show_changes(tried.changes, tried.notes)
        differing += differs
        breaks.update(was=was.breaks, now=now.breaks)
    click.echo(
        f"{differing:,} of {counted(len(days), 'day')} would differ. They reported {counted(breaks['was'], 'break')} "
        f"in all, and would have reported {breaks['now']:,}. Nothing was published."
    )
