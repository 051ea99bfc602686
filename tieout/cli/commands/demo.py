"""`tieout demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import FOLDER, OPERATOR, PROJECT, named_folder, open_project
from ..tables import print_table

if TYPE_CHECKING:
    from ...project import Project

_BREAKS = """
select recon, key, bucket,
    case when bucket = 'quantity_break' then quantity_difference when difference <> 0 then difference
        else nullif(base_difference, 0) end,
    case when bucket = 'quantity_break' then 'shares' when difference <> 0 then currency
        when base_difference <> 0 then 'USD' end,
    age_days, proved_cause
from breaks
where date = '{day}' order by list_position({recons}, recon), proved_cause nulls last, key, bucket
"""


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=FOLDER)
@PROJECT
@OPERATOR
def command(folder: Path | None, project: Path | None, operator: str | None) -> None:
    """Make a fund with two weeks of files and planted breaks, and reconcile it.

    DIR (default: demo) must be new, empty or an earlier demo. No file in it is replaced.
    """
    from ...demo import DAYS, NAME, RECONS, write_demo

    folder = folder or named_folder(project) or Path("demo")
    write_demo(folder)
    demo = open_project(folder, operator)
    click.echo(f"{click.style(NAME, bold=True)}, a made-up fund, from {DAYS[0]} to {DAYS[-1]}")
    click.echo("Each day goes through the whole pipeline, so the first run takes about a minute.\n")
    for recon in RECONS:
        _run(demo, recon)
    _show_breaks(demo)
    _show_next_steps(folder)


def _run(project: "Project", recon: str) -> None:
    """Run the days that have no workbook yet, and print the reconciliation's line."""
    from ...days.history import History
    from ...days.plan import Request
    from ...demo import DAYS
    from ...rulebook.versions import Rulebook
    from ..running import run_days

    history, rulebook = History(project.store, recon), Rulebook(project.root, recon)
    days = rulebook.business_days(DAYS[0], DAYS[-1])
    done = {revision.date for revision in history.between(days[0], days[-1]) if history.latest(revision, "workbook")}
    if due := [day for day in days if day not in done]:
        for _ in run_days(project, recon, due[0], due[-1], Request()):
            pass
    summaries = [revision.outcome.summary for revision in history.between(days[0], days[-1])]
    lines = sum(sum(summary.lines.values()) - summary.carried for summary in summaries)
    figures = f"{len(days):>2} days, {lines:>5,} lines, {summaries[-1].breaks:>2} breaks on the last day"
    click.echo(f"{click.style(f'{recon:<13}', fg='green')}  {rulebook.rules_on(days[-1]).title:<47}  {figures}")


def _show_breaks(project: "Project") -> None:
    from ...database import literals
    from ...demo import DAYS, RECONS
    from ...matching.summary import bucket_label
    from ...rulebook.versions import Rulebook
    from ...store.query import answer

    rules = {recon: Rulebook(project.root, recon).rules_on(DAYS[-1]) for recon in RECONS}
    with answer(project.store, _BREAKS.format(day=DAYS[-1], recons=literals(RECONS))) as result:
        rows = [
            (recon, key, bucket_label(bucket, rules[recon].left.name, rules[recon].right.name), *rest)
            for recon, key, bucket, *rest in result.fetchall()
            if recon in rules
        ]
    click.echo(f"\nThe breaks of {DAYS[-1]}. A cause is shown only where code has proved it.\n")
    print_table(("recon", "key", "bucket", "difference", "in", "age", "proved cause"), rows)


def _show_next_steps(folder: Path) -> None:
    from ...demo import DAYS

    steps = {
        f"out/ledger/ledger-{DAYS[-1]}.xlsx": "open it: the workbook to sign",
        f"out/bank/bank-{DAYS[-1]}.xlsx": "the same, with a balance proof",
        "tieout serve": "review the breaks, and sign off",
        "tieout ui": "the pipeline and its checks, in Dagster",
        'tieout sql "from three_way"': "query any view",
        'tieout ask "What is still open at the bank?"': "ask the evidence",
    }
    click.echo(f"\n{click.style('Next', bold=True)}, after `cd {shlex.quote(str(folder))}`:")
    for step, purpose in steps.items():
        click.echo(f"  {click.style(f'{step:<46}', fg='cyan')}  {purpose}")
