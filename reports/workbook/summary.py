"""The summary: lines and breaks by bucket, and what the breaks come to by bucket and by cause."""

from tieout.matching.summary import BUCKETS

from ..sheets.sheet import Chart, Note, Sheet
from ..sheets.table import Column
from .breaks import BUCKET, CAUSE, COUNT, CURRENCY, Breaks
from .day import Day

_STANDINGS = ("Proved", "Hypothesis", "Unexplained")


def summary_sheet(sheet: Sheet, day: Day, breaks: Breaks) -> None:
    names = [day.bucket_name(bucket) for bucket in BUCKETS]
    lines = day.summary.lines_by_bucket
    counts = [{"bucket": day.bucket_name(bucket), "lines": lines.get(bucket, 0)} for bucket in BUCKETS]
    counts[-1]["count"] = None  # matched lines make no breaks
    sheet.heading("By bucket")
    table = sheet.table([BUCKET, Column("lines", "Lines", "count"), COUNT], counts, footer=True)
    table.gather("count", breaks.tables, "count", ["bucket"], only=range(len(counts) - 1))
    table.total("lines", "count")
    if not breaks.tables:
        return
    sheet.charts.append(Chart("Breaks by bucket", table, "bucket", "count", len(counts) - 1))

    has_amounts = not {"amount", "base_amount"}.isdisjoint(breaks.measures)
    if has_amounts:
        sheet.heading("Differences by bucket")
        kinds = breaks.kinds("currency", "bucket")
        kinds.sort(key=lambda kind: (kind["currency"] or "", names.index(kind["bucket"])))
        breaks.subtotals(sheet, [BUCKET, CURRENCY], kinds)

    sheet.heading("Differences by cause" if has_amounts else "By cause")
    kinds = breaks.kinds("currency", *(column.name for column in CAUSE))
    kinds.sort(key=lambda kind: (kind["currency"] or "", _STANDINGS.index(kind["standing"])))
    breaks.subtotals(sheet, [*CAUSE, CURRENCY], kinds)
    said = "A cause is proved only where code has recomputed the whole difference from the records."
    if has_amounts:
        said += " Gross adds differences without their signs. Amounts in different currencies are never added."
    if "quantity" in breaks.measures:
        said += " Quantities of different securities do not add up: each is on the Breaks sheet."
    sheet.put(Note(said + day.base_currency_note))
