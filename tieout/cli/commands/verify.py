"""`tieout verify`."""

import re
from typing import TYPE_CHECKING

import click

from ..options import with_project
from ..tables import say

if TYPE_CHECKING:
    from ...project import Project


@click.command("verify")
@click.option("--head", "heads", multiple=True, metavar="HASH", help="The journal's hash, from a workbook's cover.")
@with_project
def command(project: "Project", heads: tuple[str, ...]) -> None:
    """Check that nothing in the store was changed or lost.

    It checks the journal's chain, each record against the journal, and each stored file's hash. It changes nothing.
    """
    from ...audit.verify import verify
    from ...errors import SystemFault
    from ...rulebook.words import counted
    from ..running import progress

    hashes = ["".join(head.split()).lower() for head in heads]
    if not all(re.fullmatch("[0-9a-f]{32,64}", head) for head in hashes):
        raise click.UsageError("--head takes the journal's hash, or at least its first 32 characters.")
    with progress("Verifying"):
        verdict = verify(project.store, hashes)
    for note in verdict.notes:
        say(f"Note: {note}")
    for fault in verdict.faults:
        say(fault, err=True)
    if verdict.faults:
        raise SystemFault(f"The store has {counted(len(verdict.faults), 'fault')}.")
    entry, head = verdict.head
    if not entry:
        click.echo("The store is empty: no day has run.")
        return
    click.echo(f"The store is whole: {counted(verdict.records, 'record')} and {counted(verdict.files, 'file')}.")
    click.echo(f"The journal's head is entry {entry:,}: {head}")
