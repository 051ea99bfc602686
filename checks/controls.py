"""Control totals: rows and amounts that go into a stage come out of it. Each compares figures counted separately."""

from collections.abc import Iterable
from decimal import Decimal, localcontext

import pyarrow.parquet as pq

from tieout.days.normalize import Normalized
from tieout.days.revision import CheckResult, Delivery, FileCount, Outcome, Pins
from tieout.errors import quote
from tieout.fields import EXACT, SIDES, SideName, money
from tieout.store.objects import Objects


def rows_accounted(objects: Objects, side: SideName, delivery: Delivery, normalized: Normalized) -> CheckResult:
    counted = list(zip(delivery.files, normalized.counts, strict=True))
    faults = [
        f"Not all {count.rows:,} rows of {file.path} are lines, excluded or skipped."
        for file, count in counted
        if count.rows != count.lines + count.excluded + count.skipped
    ]
    read = sum(count.rows - (count.lines if file.role == "balances" else 0) for file, count in counted)
    stored = sum(pq.read_metadata(objects.path(table)).num_rows for table in normalized.tables.values())
    if read != stored:
        faults.append(f"{read:,} rows were read, but {stored:,} rows were stored.")
    counts = [count for file, count in counted if file.role == "sources"]
    if not faults and not any(count.lines for count in counts) and any(count.excluded for count in counts):
        said = "Every row was excluded, so this side has no lines. Check `where` in the rules."
        return verdict("rows_accounted", [said], "", side, blocking=False)
    return verdict("rows_accounted", faults, f"Each of the rows ({read:,}) is a line, excluded or skipped.", side)


def control_totals(pins: Pins, outcome: Outcome) -> CheckResult:
    summary, faults = outcome.summary, []
    counts = {side: source_counts(pins, outcome, side) for side in SIDES}
    went_in = summary.carried + sum(count.lines for side in SIDES for count in counts[side])
    if went_in != (came_out := sum(summary.lines_by_bucket.values())):
        faults.append(f"{went_in:,} lines went into matching, but {came_out:,} lines came out.")
    with localcontext(EXACT):
        for measure in sorted({total.measure for total in summary.totals}):
            totals = [total for total in summary.totals if total.measure == measure]
            matched = {
                "left": sum((total.left_total - total.left_carried for total in totals), Decimal(0)),
                "right": sum((total.right_total - total.right_carried for total in totals), Decimal(0)),
            }
            for side in SIDES:
                read = sum((count.totals.get(measure, Decimal(0)) for count in counts[side]), Decimal(0))
                if read != matched[side]:
                    faults.append(f"The {side} {measure} is {_shown(read)}, but matching saw {_shown(matched[side])}.")
        for total in summary.totals:
            gap = total.left_total - total.right_total - total.break_difference - total.absorbed - total.written_off
            if gap:
                faults.append(f"{total.currency or 'All lines'}: {_shown(gap)} of {total.measure} is in no break.")
    said = "Left total less right total equals the breaks plus what tolerance absorbed, in each currency."
    return verdict("control_totals", faults, said)


def source_counts(pins: Pins, outcome: Outcome, side: SideName) -> list[FileCount]:
    """Those of the files of new lines, without opening items and balances."""
    counted = zip(pins.side(side).files, outcome.counts[side], strict=True)
    return [count for file, count in counted if file.role == "sources"]


def roll_forward(outcome: Outcome) -> CheckResult:
    with localcontext(EXACT):
        faults = [
            f"Open breaks in {row.currency or 'all lines'} do not roll forward to their closing count and amount."
            for row in outcome.summary.roll_forward
            if row.opening_count + row.new_count - row.cleared_count != row.closing_count
            or row.opening_amount + row.new_amount + row.changed_amount - row.cleared_amount != row.closing_amount
        ]
    carries = "roll_forward" in outcome.tables
    said = (
        "Opening plus new less cleared equals closing, in count and amount." if carries else "Positions carry nothing."
    )
    return verdict("roll_forward", faults, said)


def nothing_vanished(outcome: Outcome) -> CheckResult:
    said = f"{outcome.vanished:,} lines that a cumulative file gave before are no longer in it."
    faults = [said] if outcome.vanished else []
    return verdict("nothing_vanished", faults, "No cumulative file has lost a line.", blocking=False)


def verdict(
    name: str, faults: Iterable[str], otherwise: str, side: SideName | None = None, blocking: bool = True
) -> CheckResult:
    said = " ".join(faults)
    return CheckResult(name=name, side=side, passed=not said, blocking=blocking, said=said or otherwise)


def _shown(number: Decimal) -> str:
    return quote(money(number))
