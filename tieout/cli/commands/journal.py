"""`tieout journal`."""

import json
import re
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..options import RECON, TO, Day, last_day, with_project
from ..tables import FORMAT, print_rows, print_table

if TYPE_CHECKING:
    from ...project import Project

BRIEF = ("entry", "at", "operator", "action", "status", "recon", "date", "revision", "rule_version", "break_id")
NEWEST = 50
SHORT_HASH = 12


@click.command("journal")
@click.option("--trace", "trace_id", metavar="ID", help="One revision, by the trace id on its workbook's cover.")
@click.option("--break", "break_id", metavar="ID", help="One break: what reported it, decisions, and its source rows.")
@click.option("--by", "person", metavar="NAME", help="What one person did.")
@click.option("--date", "day", type=Day(), help="One business day, or the first of a range.")
@TO
@RECON
@click.option("--action", metavar="WORD", help="Actions that start with this, such as publish, restate or stage.")
@click.option(
    "--last", "most", type=click.IntRange(1), help=f"Only the newest N. Default: {NEWEST} if nothing is chosen."
)
@click.option("--rows", "only_rows", is_flag=True, help="With --break: only its source rows.")
@FORMAT
@with_project
def command(
    project: "Project", day: date | None, last: date | None, most: int | None, only_rows: bool, form: str, **by: Any
) -> None:
    """Show who did what, when, and to which data.

    CSV and JSON give each entry whole, with its stored files and its hash.
    """
    from ...audit.trail import Question, entries, source_rows

    if (last and not day) or (only_rows and not by["break_id"]):
        raise click.UsageError("--to needs --date, and --rows needs --break.")
    question = Question(first=day, last=day and last_day(day, last), **by)
    if only_rows:
        _show_lines(source_rows(project.store, question), form)
        return
    is_glance = question == Question() and form == "table"
    _show_entries(entries(project.store, question, most or (NEWEST if is_glance else None)), form)
    if question.break_id and form == "table":
        click.echo("\nThe break's lines:")
        _show_lines(source_rows(project.store, question), form)


def _show_entries(found: list[dict[str, Any]], form: str) -> None:
    from ...store.schema import journal

    if form != "table":
        print_rows(form, journal.c.keys(), ([_cell(value, form) for value in entry.values()] for entry in found))
    elif found:
        rows = [(*map(entry.get, BRIEF), entry["elapsed_ms"], _in_brief(entry["detail"])) for entry in found]
        print_table([*BRIEF, "elapsed_ms", "detail"], rows, without_blank_columns=True)
    else:
        click.echo("No entry fits.")


def _show_lines(lines: list[dict[str, Any]], form: str) -> None:
    if form != "table":
        print_rows(form, list(lines[0]), ([_cell(value, form) for value in line.values()] for line in lines))
        return
    for line in lines:
        del line["sha256"]  # `stored_as` ends with it
        line["reported_in"] = " to ".join(dict.fromkeys((line["reported_in"][0], line["reported_in"][-1])))
    print_table(list(lines[0]), [list(line.values()) for line in lines], without_blank_columns=True)


def _cell(value: Any, form: str) -> Any:
    return json.dumps(value, ensure_ascii=False) if form == "csv" and isinstance(value, dict | list) else value


def _in_brief(detail: Any) -> str:
    if not isinstance(detail, dict):
        return str(detail)[:SHORT_HASH] if re.fullmatch("[0-9a-f]{64}", str(detail)) else str(detail)
    told = {name: value for name, value in detail.items() if name not in ("run", "record") and value not in (None, [])}
    return ", ".join(f"{name}: {_in_brief(value)}" for name, value in told.items())
