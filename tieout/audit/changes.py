"""What differs between two results of one day: in what they were made from, and line by line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..database import connect, sql
from ..days.opened import rules_of
from ..days.revision import Delivery, Outcome, Pins
from ..fields import SIDES, in_order, plain
from ..matching.workspace import columns
from ..store.objects import Objects
from ..store.views import Shelf, create_views

SHOWN = ("side", "path", "row_number", "id", "reference", "security", "currency", "amount", "quantity")
MEMORY_MIB = 1024

Line = dict[str, Any]
Result = tuple[Pins, Outcome]


@dataclass(frozen=True)
class Changes:
    counts: dict[str, int]
    """Lines by what became of them: added, removed, other bucket, other values or other partners."""
    first: list[Line]
    """The first few, each with `SHOWN`, `bucket_before`, `bucket_after`, `change` and the `values` that differ."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def changed_lines(objects: Objects, before: Result, after: Result, most: int) -> Changes:
    """A field that only one result's rules map is no change."""
    if before[1].tables == after[1].tables:
        return Changes({}, [])
    both_rules = [rules_of(objects, pins.terms) for pins, _ in (before, after)]
    mapped = in_order(set.intersection(*({*rules.left.fields, *rules.right.fields} for rules in both_rules)))
    with connect() as database:
        database.execute(f"set memory_limit = '{MEMORY_MIB}MiB'")
        for name, (pins, outcome) in (("was", before), ("is_now", after)):
            database.execute(f"attach ':memory:' as {name}; use {name}")
            create_views(database, objects, [Shelf(pins.terms.recon, pins.terms.date, outcome.tables)], ["lines"])
        database.execute(sql(__package__, "changes", fields=columns(("side", *mapped))))
        counts = dict(database.execute("select change, count(*) from changes group by all order by all").fetchall())
        first = database.execute(sql(__package__, "first_changes"), {"most": most}).fetchall() if counts else []
    return Changes(counts, [_shown(change, old, new, mapped) for change, old, new in first])


def _shown(change: str, old: Line | None, new: Line | None, mapped: Sequence[str]) -> Line:
    was, now = old or {}, new or {}
    apart = [
        f"{name} {_value(was[name])} → {_value(now[name])}" for name in mapped if was and now and was[name] != now[name]
    ]
    line = {name: (now or was)[name] for name in SHOWN}
    buckets = {"bucket_before": was.get("bucket"), "bucket_after": now.get("bucket")}
    return line | buckets | {"change": change, "values": "; ".join(apart) or None}


def _value(value: object) -> str:
    return plain(value) if isinstance(value, Decimal) else "blank" if value is None else str(value)


def replaced(objects: Objects, before: Pins, after: Pins) -> Iterator[str]:
    """What a new revision was made from, where that is not what the old one was."""
    old, new = before.terms, after.terms
    if old.rule_hash != new.rule_hash:
        yield (
            f"the rules of {new.rule_version} ({new.rule_hash[:12]}) replace "
            f"those of {old.rule_version} ({old.rule_hash[:12]})"
        )
    if old.calendar != new.calendar and old.rule_hash == new.rule_hash:
        yield "its calendar has changed"
    for side in SIDES:
        was, now = _files(before.side(side)), _files(after.side(side))
        for path in sorted({*was, *now}):
            if path not in now:
                yield f"{path} ({was[path]}) is no longer read"
            elif path not in was:
                yield f"{path} ({now[path]}) is new"
            elif was[path] != now[path]:
                yield f"{path} ({now[path]}) replaces the file that was read before ({was[path]})"
        if after.side(side).no_file and not before.side(side).no_file:
            yield f"{rules_of(objects, new).side(side).name} is recorded as having sent nothing"
    if before.opening.content != after.opening.content:
        yield f"what it takes over from {new.previous} has changed"
    was_taken, taken = ({each.id for each in pins.decisions} for pins in (before, after))
    for ids, became in ((taken - was_taken, "is applied"), (was_taken - taken, "no longer holds")):
        # A write-off of many breaks is pinned as `number/break`, once for each.
        yield from sorted({f"decision {id_.partition('/')[0]} {became}" for id_ in ids})


def _files(delivery: Delivery) -> dict[str, str]:
    """The start of each file's hash."""
    controls = {f"the control file of {file.path}": file.control[:12] for file in delivery.files if file.control}
    return {file.path: file.sha256[:12] for file in delivery.files} | controls
