"""That the journal is one unbroken chain, and that it, the records and the index of files tell one story."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, islice, pairwise

from pydantic import ValidationError

from ..days.history import index_rows
from ..days.opened import rules_of
from ..days.revision import Revision
from ..errors import SystemFault
from ..model import canonical, fingerprint
from ..store.journal import GENESIS, chained
from ..store.objects import Objects
from ..store.records import Records
from .restate import is_stale
from .snapshot import Row, Snapshot, take_snapshot

#: Columns that say where a record belongs, and that its entry in the journal has too.
PLACE = ("recon", "date", "revision", "break_id")
MOST_FAULTS = 10


def chain_faults(entries: Sequence[Row]) -> Iterator[str]:
    number, previous = 0, GENESIS
    for entry in entries:
        if entry["entry"] != number + 1:
            first, last = number + 1, entry["entry"] - 1
            yield f"The journal has lost {f'entry {last}' if first >= last else f'entries {first} to {last}'}."
        elif chained(previous, entry) != entry["hash"]:
            yield f"Entry {entry['entry']} of the journal ({_about(entry)}) was changed after it was written."
        number, previous = entry["entry"], entry["hash"]


def record_faults(entries: Sequence[Row], records: dict[str, list[Row]]) -> Iterator[str]:
    """Each record has its own entry, in the same order, and each entry that tells of a record has it."""
    waiting: dict[str, deque[Row]] = defaultdict(deque)
    for entry in entries:
        if isinstance(entry["detail"], dict) and "record" in entry["detail"]:
            waiting[str(entry["detail"]["record"])].append(entry)
    for table, rows in records.items():
        newest = 0
        for row in rows:
            alike = waiting[fingerprint(row["body"])]
            own = next((entry for entry in alike if _belongs(row, entry)), None)
            if own is None:
                yield f"A row of `{table}` ({_about(row)}) is not in the journal: it was changed, or added by hand."
                continue
            alike.remove(own)
            if "id" in row and isinstance(row["id"], int) and own["entry"] < newest:
                yield f"A row of `{table}` ({_about(row)}) is out of the journal's order."
            newest = own["entry"]
    for entry in sorted((entry for alike in waiting.values() for entry in alike), key=lambda entry: entry["entry"]):
        yield f"The record that entry {entry['entry']} of the journal added ({_about(entry)}) was changed or deleted."


def stage_faults(entries: Sequence[Row], stages: Sequence[Row]) -> Iterator[str]:
    """A chain that has lost its end is still a chain, but each checkpoint was written together with an entry."""
    told = {
        (entry["action"], str(entry["detail"].get("run"))) for entry in entries if isinstance(entry["detail"], dict)
    }
    if lost := [row for row in stages if (f"stage {row['stage']}", row["run"]) not in told]:
        yield f"The journal has lost its entry for the stage {lost[0]['stage']} ({_about(lost[0])}): it was cut back."


def require_whole(snapshot: Snapshot, otherwise: str) -> None:
    """For work that trusts the journal to name all that the records need."""
    if fault := next(chain(chain_faults(snapshot.journal), record_faults(snapshot.journal, snapshot.records)), None):
        raise SystemFault(f"{otherwise}, since the records are damaged. {fault} `tieout verify` lists every fault.")


def require_as_journalled(records: Records, recon: str | None, first: date, last: date) -> None:
    """A revision or trace whose row was deleted would otherwise be passed over, and the rest called reproduced."""
    snapshot = take_snapshot(records, (first, last), recon)
    if faults := list(islice(record_faults(snapshot.journal, snapshot.records), MOST_FAULTS)):
        raise SystemFault("\n".join(["The records of those days are damaged. Run `tieout verify`.", *faults]))


def current_revisions(snapshot: Snapshot) -> list[Revision]:
    """By reconciliation and date. One that cannot be read is left out: `record_faults` names it."""
    current = []
    for row in {(row["recon"], row["date"]): row for row in snapshot.records["revisions"]}.values():
        with suppress(ValidationError):
            current.append(Revision.model_validate(row["body"]))
    return current


def index_faults(current: Sequence[Revision], index: Sequence[Row]) -> Iterator[str]:
    expected = [row for revision in current for row in index_rows(revision)]
    one, other = ({canonical(row): row for row in rows} for rows in (expected, index))
    for key in sorted(one.keys() ^ other.keys()):
        row, fault = (one[key], "lacks") if key in one else (other[key], "has a wrong row for")
        yield f"The index of files {fault} {row['path']} ({_about(row)})."


def continuity_faults(objects: Objects, current: Sequence[Revision]) -> Iterator[str]:
    """Each day of transactions opens with what the day before it left open."""
    for before, day in pairwise(current):
        if before.recon != day.recon or rules_of(objects, day.pins.terms).kind != "transactions":
            continue
        if day.pins.terms.previous != before.date or is_stale(objects, before, day):
            yield f"{day.recon} {day.date} does not open with what {before.date} left open. It needs restating."


def _belongs(row: Row, entry: Row) -> bool:
    body = row["body"] if isinstance(row["body"], dict) else {}
    return all(
        value == (entry[name] if name in PLACE else body.get(name, value))
        for name, value in row.items()
        if name not in ("id", "body")
    )


def _about(row: Row) -> str:
    revision = row.get("revision") and f"revision {row['revision']}"
    parts = (row.get("action"), row.get("kind"), row.get("recon"), row.get("date"), revision)
    return "".join(filter(str.isprintable, ", ".join(str(part) for part in parts if part)))
