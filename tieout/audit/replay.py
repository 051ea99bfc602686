"""Replay: compute published revisions again from the store alone, and compare. It changes nothing."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .. import __version__
from ..database import connect
from ..days.carrying import hash_of_open_lines
from ..days.history import History
from ..days.opened import rules_of
from ..days.revision import Opening, Outcome, Revision
from ..days.time_limit import time_limit
from ..days.trace import retrace
from ..errors import as_refusal
from ..matching.workspace import columns
from ..plugins import require_versions
from ..settings import Settings
from ..store import Store
from ..store.objects import Objects
from ..store.parquet import read_table
from .changes import Changes, changed_lines
from .recompute import recompute, workbench

MOST_LINES = 10
MOST_AT_ONCE = 4
#: Such a day keeps the cores busy by itself, and several at once would need more memory than publishing them did.
LARGE_DAY_LINES = 1_000_000
#: Columns that only explain, so that a release may word them better.
WORDING = {"why", "pass", "reason", "text"}


@dataclass(frozen=True)
class Replayed:
    revision: Revision
    fault: str | None = None
    """Why it was not reproduced."""
    changes: Changes | None = None
    traces: int = 0
    """How many of its traces were reproduced too."""


def replay_all(store: Store, revisions: Sequence[Revision], settings: Settings, traces: bool) -> Iterator[Replayed]:
    """In the order given. Each revision pins its own opening items, so none waits for another."""
    is_large = any(sum(revision.outcome.summary.lines.values()) > LARGE_DAY_LINES for revision in revisions)
    pool = ThreadPoolExecutor(1 if is_large else min(os.cpu_count() or 1, MOST_AT_ONCE))
    try:
        yield from pool.map(lambda revision: replay(store, revision, settings, traces), revisions)
    finally:
        pool.shutdown(cancel_futures=True)


def replay(store: Store, revision: Revision, settings: Settings, traces: bool = True) -> Replayed:
    try:
        with (
            time_limit(settings.timeout_minutes * 60, f"The replay of {revision.date}"),
            workbench(store.objects) as objects,
        ):
            return _replay(Store(objects, store.records), revision, settings, traces)
    except Exception as error:  # one damaged day must not hide what became of the others
        return Replayed(revision, f"{as_refusal(error)}{_releases(revision)}")


def _replay(store: Store, revision: Revision, settings: Settings, traces: bool) -> Replayed:
    objects, pins, published = store.objects, revision.pins, revision.outcome
    require_versions(pins.terms.plugins)
    if rules_of(objects, pins.terms).hash != pins.terms.rule_hash:
        return Replayed(revision, f"The stored rules do not have the hash {pins.terms.rule_hash}.{_releases(revision)}")
    if _opening_hash(objects, pins.opening) != pins.opening.hash:
        return Replayed(revision, f"The stored opening items are not those that it pinned.{_releases(revision)}")
    outcome = recompute(objects, pins, settings.memory_mib)
    for name in published.tables.values():
        objects.checked_path(name)

    if outcome.digest != published.digest:
        fault = f"Tieout {revision.engine} published the digest {published.digest}, and Tieout {__version__} gets "
        fault += f"{outcome.digest}."
    elif apart := [*_figures_apart(published, outcome), *_tables_apart(objects, published.tables, outcome.tables)]:
        fault = f"The digest is the same, but the stored {' and '.join(apart)} differ from what the inputs give."
        fault += _releases(revision)
    else:
        kept = History(store, revision.recon).attached(revision, "trace") if traces else []
        if all(retrace(store, revision, trace) for trace in kept):
            return Replayed(revision, traces=len(kept))
        return Replayed(revision, f"The digest is the same, but the trace proves other causes.{_releases(revision)}")
    return Replayed(revision, fault, changed_lines(objects, (pins, published), (pins, outcome), MOST_LINES))


def _opening_hash(objects: Objects, opening: Opening) -> str | None:
    if opening.table is None:
        return None
    with connect() as database:
        return hash_of_open_lines(database, read_table(objects.checked_path(opening.table)))


def _releases(revision: Revision) -> str:
    if revision.engine == __version__:
        return ""
    return f" Tieout {revision.engine} published this revision, and this is Tieout {__version__}."


def _figures_apart(published: Outcome, again: Outcome) -> list[str]:
    """Only those that were published: a later release may report more."""
    stated = published.summary.model_fields_set - {"notes", "matched_by_pass"}
    one, other = (
        (outcome.counts, outcome.closing.content, outcome.vanished, outcome.summary.model_dump(include=stated))
        for outcome in (published, again)
    )
    return ["figures"] if one != other else []


def _tables_apart(objects: Objects, published: Mapping[str, str], again: Mapping[str, str]) -> list[str]:
    """Views and workbooks read the stored tables, so those must hold the values too. Their bytes may differ,
    and a later release may add tables and columns."""
    apart = sorted(published.keys() - again.keys())
    with connect() as database:
        for name in sorted(name for name in published.keys() & again.keys() if published[name] != again[name]):
            old, new = (read_table(objects.path(tables[name])) for tables in (published, again))
            shared = set(database.sql(f"from {old}").columns) & set(database.sql(f"from {new}").columns)
            one, other = (f"select {columns(sorted(shared - WORDING))} from {table}" for table in (old, new))
            if database.sql(f"({one} except all {other}) union all ({other} except all {one}) limit 1").fetchall():
                apart.append(name)
    return [f"rows of `{name}`" for name in apart]
