"""The queue of one day's breaks: search, filters, ageing, paging and totals, over whatever a person may see."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..database import NUMBER, Database, csv_number, csv_text, identifier, literal, rows, sql
from ..fields import IDENTIFIERS
from ..matching.summary import TOP_FIRST
from ..store.shapes import SHAPES
from .choice import FINDING_ID

PAGE = 50
ORDERS = {"size": TOP_FIRST, "age": f"age_days desc, {TOP_FIRST}", "key": "key, break_id"}
LISTED = (
    "break_id, key, bucket, entity, account, security, currency, difference, base_difference, quantity_difference, "
    "material, age_days, proved_cause, suspected_cause, responsible, status"
)
_EXPORTED = (
    "break_id bucket key entity asset_class account security currency left_amount right_amount difference "
    "base_difference quantity_difference material first_seen age_days proved_cause suspected_cause explanation "
    "responsible action expected_clear_date status until"
)
_AMOUNT = re.compile(r"-?\d{1,3}(?:,?\d{3}){0,5}(?:\.\d{1,18})?", re.ASCII)


@dataclass(frozen=True)
class Filter:
    """A blank lets everything through."""

    q: str = ""
    status: str = ""
    """One of `words.STATUSES`, or `open` for all but the accepted."""
    bucket: str = ""
    cause: str = ""
    age: str = ""
    currency: str = ""
    responsible: str = ""
    material: str = ""
    finding: str = ""
    order: str = ""

    @property
    def test(self) -> tuple[str, dict[str, object]]:
        equal = {"bucket": "bucket", "currency": "currency", "responsible": "responsible", "cause": "cause"}
        equal |= {"age": "age_band", "finding": FINDING_ID} | ({} if self.status == "open" else {"status": "status"})
        parameters: dict[str, object] = {name: getattr(self, name) for name in equal if getattr(self, name)}
        tests = [f"{equal[name]} = ${name}" for name in parameters]
        tests += ["material"] * bool(self.material) + ["status <> 'accepted'"] * (self.status == "open")
        if self.q.strip():
            in_lines, more = line_search(self.q)
            in_break = "contains(lower(concat_ws(chr(31), break_id, key, responsible)), $words)"
            by_size = " or abs(difference) = $amount" * ("amount" in more)
            tests.append(f"({in_break}{by_size} or break_id in (select break_id from break_lines where {in_lines}))")
            parameters |= more
        return " and ".join(tests) or "true", parameters

    @property
    def ordering(self) -> str:
        return ORDERS.get(self.order, TOP_FIRST)


def line_search(words: str) -> tuple[str, dict[str, object]]:
    """A test of a line: its identifiers or description hold these words, or its amount is this number."""
    words = words.strip().lower()
    test = f"contains(lower(concat_ws(chr(31), {', '.join(IDENTIFIERS)}, description)), $words)"
    if _AMOUNT.fullmatch(words):
        return f"({test} or abs(amount) = $amount)", {
            "words": words,
            "amount": Decimal(words.strip("-").replace(",", "")),
        }
    return test, {"words": words}


def page_of(database: Database, chosen: Filter, page: int) -> tuple[list[dict[str, Any]], list[dict[str, Any]], int]:
    """One page of breaks, the totals of all that the filter lets through, and the page's number, kept in range."""
    test, parameters = chosen.test
    columns = "break_id, key, size, material, age_days, currency, difference, base_difference, quantity_difference"
    database.execute(f"create or replace temp table found as select {columns} from queue where {test}", parameters)
    totals = totals_of(database, "found")
    page = max(1, min(page, -(-sum(total["breaks"] for total in totals) // PAGE)))
    wanted = f"select break_id from found order by {chosen.ordering} limit {PAGE} offset {(page - 1) * PAGE}"
    listed = rows(
        database, f"select {LISTED} from queue semi join ({wanted}) using (break_id) order by {chosen.ordering}"
    )
    return listed, totals, page


def next_undecided(database: Database, after: str) -> str | None:
    """In the queue's own order, starting again from the top once the end is reached."""
    found = database.execute(sql(__package__, "next_undecided", top_first=TOP_FIRST), {"after": after}).fetchall()
    return str(found[0][0]) if found else None


def totals_of(database: Database, table: str, parameters: object = None) -> list[dict[str, Any]]:
    """By currency, since amounts in two are never added."""
    sums = "count(*) as breaks, sum(difference) as net, sum(abs(difference)) as gross, sum(base_difference) as base"
    return rows(
        database, f"select currency, {sums} from {table} group by all order by breaks desc, currency", parameters
    )


def counts_of(database: Database) -> dict[str, dict[Any, int]]:
    """How many breaks have each value of each thing that can be filtered on."""
    names = ("status", "bucket", "cause", "age", "currency", "responsible", "standing")
    counts: dict[str, dict[Any, int]] = {name: {} for name in names}
    for *values, count in database.execute(sql(__package__, "counts")).fetchall():
        for name, value in zip(names, values, strict=True):
            counts[name] |= {} if value is None else {value: count}
    return counts


def findings_of(database: Database, most: int = 12) -> list[dict[str, Any]]:
    return rows(database, sql(__package__, "findings", finding_id=FINDING_ID), {"most": most})


def write_csv(database: Database, chosen: Filter, path: Path) -> None:
    test, parameters = chosen.test
    numbers = {name for name, kind in SHAPES["breaks"].items() if kind == NUMBER}
    cells = [
        f"{(csv_number if name in numbers else csv_text)(name)} as {identifier(name)}" for name in _EXPORTED.split()
    ]
    cells[0] = 'break_id as "\N{BYTE ORDER MARK}break_id"'  # without it, Excel does not read the file as UTF-8
    ordered = f"from queue where {test} order by {chosen.ordering}"
    database.execute(f"copy (select {', '.join(cells)} from ({ordered})) to {literal(path)} (header)", parameters)
