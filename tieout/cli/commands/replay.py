"""`tieout replay`."""

from typing import Any

import click

from ..options import days_or_bundle
from ..tables import say


@click.command("replay")
@days_or_bundle
@click.option("--no-trace", is_flag=True, help="Check the matching alone, and not the causes of the breaks.")
def command(no_trace: bool, **asked: Any) -> None:
    """Compute published days again, and compare their digests.

    It reads only the store, or a zip from `tieout bundle`: no inbox, rule file, network or model. It changes nothing.
    """
    from ...audit.replay import replay_all
    from ...errors import SystemFault
    from ...rulebook.words import counted
    from ..auditing import one_by_one, revisions_asked, show_changes

    failed = 0
    with revisions_asked(**asked) as (store, revisions, settings):
        for replayed in one_by_one("Replaying", len(revisions), replay_all(store, revisions, settings, not no_trace)):
            revision, terms = replayed.revision, replayed.revision.pins.terms
            name = f"{revision.recon} {revision.date} revision {revision.number}"
            if replayed.fault is None:
                rules = f"under the rules of {terms.rule_version}{', with its trace' if replayed.traces else ''}"
                click.echo(f"{name} {click.style('reproduced', fg='green')} {rules}: {revision.outcome.digest}")
                continue
            failed += 1
            say(f"{name} NOT reproduced. {replayed.fault}")
            if replayed.changes:
                show_changes(replayed.changes)
    if failed:
        raise SystemFault(f"{failed:,} of {counted(len(revisions), 'revision')} could not be reproduced.")
    click.echo(f"{counted(len(revisions), 'revision')} reproduced.")
