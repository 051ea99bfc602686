"""Evidence about breaks: each with its cause, age and owner, and what reviewers decided."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from ...database import literals
from ...fields import IDENTIFIERS, SIDES
from ...learning.calibration import TrackRecord, track_records
from ...matching.summary import bucket_label
from ...store import schema
from ...tracing.evidence import CONFIDENCE, Citation, Evidence, standing_of
from ..search import Search
from .records import MOST_CITED, Row, amount, cite, fading, filled, line_values, outside_text, units

_NAMED_BY = ("reference", "id", "entity", "account", "security", "counterparty", "description")
#: What a break that fits only in part loses in relevance, as a number of places.
NEAR_PLACES = 2


def breaks(search: Search) -> Iterator[Evidence]:
    found = search.nearest
    suspected = {row["recon"] for row in found if not row["proved_cause"]}
    records = {recon: track_records(search.project.store, search.person, recon) for recon in suspected}
    lines = lines_of(search, [name for row in found for name in (row["break_id"], row["counterpart"])])
    for place, row in enumerate(found, 0 if search.has_chosen else NEAR_PLACES):
        own, others = (lines[row["recon"], row[name]] for name in ("break_id", "counterpart"))
        record = None if row["proved_cause"] else records[row["recon"]].get(row["suspected_cause"])
        yield _a_break(search, row, own, others, record).model_copy(update={"relevance": fading(place)})


def decisions(search: Search) -> Iterator[Evidence]:
    """Newest first. A reason may speak of anything, so it is for those who see the whole reconciliation."""
    chosen = {(row["recon"], row["break_id"]) for row in search.rows("select recon, break_id from chosen")}
    [(since,)] = search.database.execute("select min(first_seen) from chosen").fetchall()
    if since is None:
        return
    table = schema.decisions.c
    query = sa.select(table.body).where(table.recon.in_(search.days), table.date >= since).order_by(table.id.desc())
    taken = [
        (body, name)
        for (body,) in search.project.store.records.rows(query)
        for name in (shown["break_id"] for shown in body["breaks"])
        if (body["recon"], name) in chosen
    ][: search.most + 1]
    lines = lines_of(search, [name for _, name in taken])
    for place, (body, name) in enumerate(taken):
        content = {"break_id": name, "decision": body["action"], "person": body["by"]["name"], "at": body["at"][:10]}
        yield Evidence(
            id=f"decision:{body['id']}:{name}",
            content=content,
            untrusted=filled({"reason": body["reason"], "to": body["to"]})
            if search.person.sees_whole(body["recon"])
            else {},
            evidence_type="event",
            source="review",
            canonical_ref=f"decision:{body['id']}:{name}",
            recon=body["recon"],
            as_of=body["date"],
            relevance=fading(place),
            citations=tuple(map(cite, lines[body["recon"], name])),
        )


def _a_break(
    search: Search, row: Row, own: Sequence[Row], others: Sequence[Row], record: TrackRecord | None
) -> Evidence:
    recon, days, currency = row["recon"], search.days[row["recon"]], row["currency"]
    names = [days.outline[side]["name"] for side in SIDES]
    content, outside = line_values(own[0], days, _NAMED_BY) if own else ({}, {})
    content |= filled(
        {
            "status": "open" if row["is_open"] else f"no longer reported on {days.after(row['date'])}",
            "bucket": bucket_label(row["bucket"], *names),
            "difference": amount(row["difference"], currency),
            "difference_before": _before(row, "difference") and amount(row["difference_was"], currency),
            "quantity_difference_before": _before(row, "quantity_difference") and units(row["quantity_difference_was"]),
            "base_difference": amount(row["base_difference"] or None, days.outline["base_currency"]),
            "quantity_difference": units(row["quantity_difference"] or None),
            **{
                f"{name} amount": amount(row[f"{side}_amount"], currency)
                for side, name in zip(SIDES, names, strict=True)
                if row[f"{side}_lines"]
            },
            "first_seen": row["first_seen"],
            "age_days": row["age_days"],
            "material": row["material"],
            "proved_cause" if row["proved_cause"] else "suspected_cause": row["suspected_cause"],
            "like_suspicions_upheld": record and f"{record.upheld} of {record.judged}",
            "fits_the_question": None if row["is_chosen"] else "only in part",
            **{name: row[name] for name in ("explanation", "owner", "action", "expected_clear_date")},
        }
    )
    if content.get("base_difference") == content.get("difference"):
        content.pop("base_difference", None)
    quoted = [text for line in (*own, *others) for text in outside_text(line, days, IDENTIFIERS).values()]
    if any(text in content.get("explanation", "") for text in quoted):
        outside["explanation"] = content.pop("explanation")
    cited = {(each.path, each.row_number): each for each in map(cite, (*own, *others))}
    for each in _cited_by_proof(search, row):
        cited.setdefault((each.path, each.row_number), each)
    return Evidence(
        id=row["break_id"],
        content={"break_id": row["break_id"]} | content,
        untrusted=outside,
        evidence_type="fact",
        source="matching and the trace",
        canonical_ref=f"break:{recon}:{row['break_id']}",
        recon=recon,
        as_of=row["date"],
        confidence=record.confidence
        if record
        else CONFIDENCE[standing_of(row["proved_cause"], row["outside_document"])],
        citations=tuple(cited.values()),
    )


def _before(row: Row, measure: str) -> bool | None:
    return row[f"{measure}_was"] not in (None, row[measure]) or None


def _cited_by_proof(search: Search, row: Row) -> Iterator[Citation]:
    """Rates, notices and earlier lines. The day that pinned the file gives its hash."""
    for each in row["citations"] or ():
        if place := re.fullmatch(r"(.*), (row|page) (\d+)", each["source"], re.DOTALL):
            at: dict[str, Any] = {"row_number" if place[2] == "row" else "page": int(place[3])}
            yield Citation(path=place[1], sha256=search.days[row["recon"]].hash_of(place[1], row["date"]), **at)


def lines_of(search: Search, break_ids: Iterable[str | None]) -> dict[tuple[str, str], list[Row]]:
    """The first few lines of each side of each break."""
    wanted = list(filter(None, break_ids))
    query = f"""from break_lines where break_id in {literals(wanted)}::text[]
        qualify row_number() over (partition by recon, break_id, side order by line) <= {MOST_CITED // 2}
        order by side, line"""
    by_break: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for line in search.rows(query) if wanted else ():
        by_break[line["recon"], line["break_id"]].append(line)
    return by_break
