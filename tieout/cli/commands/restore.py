"""`tieout restore`."""

from pathlib import Path

import click

from ..options import FOLDER, OPERATOR, PROJECT, named_folder, open_project
from .backup import copy_checked


@click.command("restore")
@click.argument("folder", metavar="DIR", type=FOLDER)
@PROJECT
@OPERATOR
def command(folder: Path, project: Path | None, operator: str | None) -> None:
    """Fill this project's store, or an empty folder, from a backup.

    DIR may also be a one-machine project. A store with history that the backup lacks keeps its records, and
    only has its lost or damaged files mended.
    """
    from ...errors import HumanError
    from ...project import STORE
    from ...store import RECORDS, Store

    if not (folder / STORE / RECORDS).is_file():
        raise HumanError(f"{folder} holds no store. Give the folder that `tieout backup` wrote.")
    root = named_folder(project) or Path()
    if not any(root.glob("*")):  # a new machine
        (root / STORE).mkdir(parents=True)
    store = open_project(project, operator).store
    backup = Store.open(folder.resolve() / STORE)
    if backup.records.engine.url.database == store.records.engine.url.database:
        raise HumanError(f"{folder} is this project's own store. Give the folder that `tieout backup` wrote.")
    if not copy_checked(backup, store):
        raise HumanError(
            f"The records were not replaced, since they hold history that {folder} lacks. Run `tieout verify` to see "
            "if the store is now whole. To go back to the backup, restore it into an empty store."
        )
