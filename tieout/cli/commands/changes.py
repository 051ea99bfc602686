"""`tieout changes`."""

from typing import Any

import click

from ..options import LINES, days_or_bundle
from ..tables import say


@click.command("changes")
@days_or_bundle
@LINES
def command(lines: int, **asked: Any) -> None:
    """Show what restatements and decisions changed in published days.

    Each revision is compared with the one that it replaced, in the store or in a zip from `tieout bundle`.
    """
    from ...days.history import History
    from ..auditing import revisions_asked, show_replacement

    with revisions_asked(**asked) as (store, revisions, _):
        later = [revision for revision in revisions if revision.number > 1]
        for new in later:
            old = History(store, new.recon).revisions(new.date, new.date)[new.number - 2]
            say(f"{new.recon} {new.date} revision {new.number}, by {new.operator} at {new.published_at}: {new.reason}")
            show_replacement(store.objects, old, new, lines)
    if not later:
        click.echo("Each of those is the first revision of its day, so it replaced nothing.")
