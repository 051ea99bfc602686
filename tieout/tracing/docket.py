"""The docket: the critic's verdicts, kept as the DuckDB table `proofs` so that a large day needs little memory."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import pyarrow as pa

from ..lines import NUMBER
from .claims import Proof, Verdict
from .day import Day

_CITATION = {"record": pa.string(), "field": pa.string(), "source": pa.string()}
_PART = {"cause": pa.string(), "amount": NUMBER, "base_amount": NUMBER}
_NO_PROOF = Proof(None, None, [], [], [], None, False, None, None, None)  # type: ignore[arg-type]


class Entry(NamedTuple):
    """All that was said about one break."""

    break_id: str
    proof: Proof | None
    by: str | None
    rejected: list[str]
    suspected: str | None = None
    """What a model suspects."""


def _entry_of(verdict: Verdict) -> Entry:
    if verdict.proof:
        return Entry(verdict.claim.break_id, verdict.proof, verdict.claim.by, [])
    return Entry(verdict.claim.break_id, None, None, [rejection(verdict)])


def rejection(verdict: Verdict) -> str:
    proofs = " and ".join(correction.proof for correction in verdict.claim.corrections)
    return f"{proofs or 'any'} ({verdict.claim.by}): {verdict.reason}"


def start(day: Day, batches: Iterable[list[Verdict]]) -> None:
    """Begin the docket anew with these verdicts."""
    batches = iter(batches)
    _write(day, list(map(_entry_of, next(batches, []))), "create or replace table proofs as")
    for verdicts in batches:
        _write(day, list(map(_entry_of, verdicts)), "insert into proofs")


def amend(day: Day, entries: Sequence[Entry]) -> None:
    """Put these entries in the place of their breaks' earlier ones, keeping the claims that were rejected."""
    ids = {"ids": [entry.break_id for entry in entries]}
    ours = "from proofs where break_id in (select unnest($ids::text[]))"
    earlier = dict(day.database.execute(f"select break_id, rejected {ours}", ids).fetchall())
    day.database.execute(f"delete {ours}", ids)
    kept = [entry._replace(rejected=earlier.get(entry.break_id, []) + entry.rejected) for entry in entries]
    _write(day, kept, "insert into proofs")


def _write(day: Day, entries: Sequence[Entry], statement: str) -> None:
    said = _columns(entries, Entry._fields)
    proofs = _columns([proof or _NO_PROOF for proof in said["proof"]], Proof._fields)
    texts = {name: said[name] for name in ("break_id", "suspected")} | {"proposed_by": said["by"]}
    texts |= {name: proofs[name] for name in ("sentence", "common", "counterpart", "counterpart_account")}
    table = {name: pa.array(values, pa.string()) for name, values in texts.items()} | {
        "proved_cause": pa.array(proofs["cause"], pa.string()),
        "steps": pa.array(proofs["steps"], pa.list_(pa.string())),
        "rejected": pa.array(said["rejected"], pa.list_(pa.string())),
        "citations": _records(proofs["cites"], _CITATION),
        "parts": _records(proofs["parts"], _PART),
        "side_at_fault": pa.array(["left", "right"]).take(pa.array(proofs["side_at_fault"], pa.int8())),
        "outside_document": pa.array(proofs["outside"], pa.bool_()),
    }
    day.database.register("batch", pa.table(table))
    day.database.execute(f"{statement} select number, batch.* from batch join cases using (break_id)")
    day.database.unregister("batch")


def _columns(rows: Sequence[tuple[Any, ...]], names: Collection[str]) -> dict[str, Sequence[Any]]:
    return dict(zip(names, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(names, ())


def _records(lists: Sequence[Sequence[tuple[Any, ...]]], types: dict[str, pa.DataType]) -> pa.Array:
    """A list of structs for each row. Arrow builds it many times faster from columns than from tuples."""
    columns = _columns(list(chain.from_iterable(lists)), types)
    records = pa.StructArray.from_arrays([pa.array(columns[name], kind) for name, kind in types.items()], list(types))
    return pa.ListArray.from_arrays(pa.array(accumulate(map(len, lists), initial=0), pa.int32()), records)
