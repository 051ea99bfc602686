"""`tieout backup`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import FOLDER, with_project

if TYPE_CHECKING:
    from ...project import Project
    from ...store import Store


@click.command("backup")
@click.argument("folder", metavar="DIR", type=FOLDER)
@with_project
def command(project: "Project", folder: Path) -> None:
    """Copy the store into a folder, or update an earlier backup.

    Runs may go on meanwhile. The folder is a project: `verify`, `replay` and `sql` work on it with --project.
    """
    from ...errors import HumanError
    from ...project import STORE
    from ...store import Store

    if folder.resolve() == project.root:
        raise HumanError(f"{folder} is the project itself. Give a folder on another disk.")
    folder.mkdir(parents=True, exist_ok=True)
    if not copy_checked(project.store, Store.open(folder / STORE)):
        raise HumanError(f"{folder} holds history that this store lacks, so it is kept. Back up into a new folder.")


def copy_checked(source: "Store", target: "Store") -> bool:
    """Says if the records were copied. They are checked first, so that damaged ones never replace sound ones."""
    from ...audit.agreement import require_whole
    from ...audit.snapshot import take_snapshot
    from ...rulebook.words import counted
    from ...store import journal
    from ...store.copying import copy_store
    from ..running import progress

    with progress("Copying"):
        require_whole(take_snapshot(source.records), "Nothing was copied")
        copied = copy_store(source, target)
    entry, head = journal.head(target.records)
    click.echo(f"Copied {'the records and ' if copied.has_records else ''}{counted(copied.files, 'file')}.")
    click.echo(f"The journal's head is entry {entry:,}: {head}")
    return copied.has_records
