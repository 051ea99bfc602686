"""`tieout entries`."""

from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..choosing import recons_published
from ..options import DAY, RECON, with_project
from ..tables import print_rows

if TYPE_CHECKING:
    from ...project import Project

COLUMNS = (
    *("recon", "date", "break_id", "entry_line", "entity", "account", "currency"),
    *("debit", "credit", "base_debit", "base_credit", "cause", "key", "memo"),
)
TEXTS = ("recon", "entity", "account", "currency", "key", "memo")


@click.command("entries")
@DAY
@RECON
@click.option("--format", "form", type=click.Choice(["csv", "table", "json"]), default="csv", show_default=True)
@with_project
def command(project: "Project", day: date, recon: str | None, form: str) -> None:
    """Print a day's draft entries, one balanced entry for each proved break that calls for an adjustment.

    They are proposals for a person to review. Nothing is posted.
    """
    from contextlib import closing

    from ...database import csv_text
    from ...days.history import History
    from ...days.opened import open_traced
    from ...errors import HumanError

    cells = ", ".join(csv_text(name) if form == "csv" and name in TEXTS else name for name in COLUMNS)
    rows: list[Any] = []
    for name in recons_published(project, recon, day, day):
        history = History(project.store, name)
        [revision] = history.between(day, day)
        if (trace := history.latest(revision, "trace")) is None:
            raise HumanError(f"{name} {day} has not been traced. Use `tieout trace {day}`.")
        with closing(open_traced(project.store, revision, trace, ["entries"])) as database:
            rows += database.execute(f"select {cells} from entries order by break_id, entry_line").fetchall()
    print_rows(form, COLUMNS, rows)
