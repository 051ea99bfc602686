"""Price series: what each side of a reconciliation of positions values one unit of a security at, day by day."""

from collections.abc import Iterator
from contextlib import closing

from ...database import literals, rows, sql
from ...model import fingerprint
from ...tracing.evidence import Evidence
from ..search import Search
from ..shelves import open_shelves
from .records import MOST_CITED, amount, cite, filled, is_label, quotient


def prices(search: Search) -> Iterator[Evidence]:
    """Both sides' prices of one day answer one question, so they merge or show as a divergence."""
    held = {recon: days for recon, days in search.days.items() if days.asked[-1].holds_positions}
    if not held or (search.unknown and not search.subject.is_named):
        return
    newest = [shelf for days in held.values() for shelf in days.asked[-search.most :]]
    query = sql("tieout.evidence", "prices", asked=search.line_test(), recons=literals(held))
    with closing(open_shelves(search.project, search.person, held, newest)) as database:
        found = rows(database, query, {"most": search.most, "cited": MOST_CITED})
    for row in found:
        recon, security, outline = row["recon"], row["security"], held[row["recon"]].outline[row["side"]]
        question = f"price:{recon}:{fingerprint([security, row['currency']])[:8]}:{row['date']}"
        is_safe = outline["trusted"] or is_label(security)
        price = amount(quotient(row["amount"], row["quantity"]), row["currency"])
        yield Evidence(
            id=f"{question}:{row['side']}",
            content=filled(
                {"security": security if is_safe else None, "value_of_one_unit": price, "date": row["date"]}
            ),
            untrusted={} if is_safe else {"security": security},
            evidence_type="metric",
            source=outline["name"],
            canonical_ref=question,
            recon=recon,
            as_of=row["date"],
            citations=tuple(map(cite, row["places"])),
        )
