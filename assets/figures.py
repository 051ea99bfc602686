"""A day's figures as Dagster metadata. Dagster plots only floats, so these are for the eye and nothing reads them."""

from typing import Any

import dagster as dg

from tieout.database import Database, rows
from tieout.days.revision import Revision
from tieout.fields import money
from tieout.matching.summary import BUCKETS, TOP_FIRST, bucket_label
from tieout.rulebook.rules import Rules

TOP_BREAKS = 10
SHOWN = ("break", "bucket", "key", "currency", "difference", "quantity difference")


def day_figures(revision: Revision) -> dict[str, Any]:
    summary = revision.outcome.summary
    figures: dict[str, Any] = {
        "match rate %": float(summary.match_rate * 100),
        "breaks": summary.breaks,
        "material breaks": summary.material,
    }
    figures |= {
        f"breaks: {bucket}": summary.breaks_by_bucket.get(bucket, 0) for bucket in BUCKETS if bucket != "matched"
    }
    for total in summary.totals:
        if total.measure == "amount":
            figures[f"gross difference {total.currency or ''}".strip()] = float(total.gross_difference)
    return figures | {"digest": revision.outcome.digest}


def top_breaks(database: Database, rules: Rules) -> dg.MetadataValue[Any]:
    """From the database that matching has filled."""
    top = rows(database, f"from breaks order by {TOP_FIRST} limit {TOP_BREAKS}")
    shown = [
        (
            row["break_id"],
            bucket_label(row["bucket"], rules.left.name, rules.right.name),
            row["key"] or "",
            row["currency"] or "",
            *("" if row[name] is None else money(row[name]) for name in ("difference", "quantity_difference")),
        )
        for row in top
    ]
    records = [dg.TableRecord(dict(zip(SHOWN, row, strict=True))) for row in shown]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in SHOWN]))
