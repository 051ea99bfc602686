"""What one machine sees of a run's rules and files, so that a worker whose copy lags behind publishes nothing."""

from collections.abc import Iterator
from datetime import date

import dagster as dg
from dagster._core.storage.tags import PARTITION_NAME_TAG

from tieout.days.history import History
from tieout.days.ingest import hash_of, slots_on
from tieout.errors import Refusal
from tieout.model import fingerprint
from tieout.project import Project
from tieout.rulebook.versions import Rulebook, recon_names
from tieout.sources.inbox import Inbox

from ..build import job_name


def inputs_seen(project: Project, run: dg.DagsterRun) -> str:
    day = run.tags.get(PARTITION_NAME_TAG)
    selected = {key.path[0] for key in run.asset_selection or ()}
    recons = [n for n in recon_names(project.root) if n in selected or run.job_name == job_name(n)]
    seen = [[*_seen(project, recon, date.fromisoformat(day))] for recon in recons] if day else []
    return fingerprint(seen)[:16]


def _seen(project: Project, recon: str, day: date) -> Iterator[str]:
    if History(project.store, recon).current(day):  # it is run from what it pinned
        return
    try:
        rulebook, inbox = Rulebook(project.root, recon), Inbox(project.root)
        yield rulebook.rules_on(day).hash
        for slot in slots_on(rulebook, day):
            yield from (hash_of(inbox, path) for paths in slot.find(inbox) for path in paths)
    except Refusal:  # if the worker sees the same, its run says why
        yield "refused"
