"""The lines that need no thought: one on each side under a key, and equal in all that is compared.

On a good day that is nearly every line. One join settles them, and the full rules run only on the rest. It is a short
cut and nothing more: the first pass would make the same pairs.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..database import identifier
from ..fields import SIDES
from ..lines import FIRST_LINE
from ..rulebook.passes import ByKey, ByTotal
from .placements import SLICE_LINES, Lines
from .workspace import Workspace, columns

#: The default memory holds half as many again. Reading the left side once for each part costs less than spilling.
LINES_A_JOIN = 7_500_000


def plain_pairs(work: Workspace, left_lines: int, right_lines: int) -> Iterator[tuple[Lines, Lines]]:
    """The left and the right line of each pair, a slice at a time."""
    rules, step = work.rules, work.rules.match[0]
    one_sided_currency = ("currency" in rules.left.fields) != ("currency" in rules.right.fields)
    if not isinstance(step, ByKey | ByTotal) or one_sided_currency:
        return
    compared = [*rules.walls, *step.key, *rules.measures]
    if rules.tolerance.fx_rate is not None:
        compared.append("fx_rate")
    agree = [f"l.{identifier(field)} is not distinct from r.{identifier(field)}" for field in compared]
    if isinstance(step, ByKey) and "posting_date" in rules.shared:
        agree.append(f"abs(l.posting_date - r.posting_date) <= {step.within_days}")  # never fewer than business days
    key, has_key = columns((*rules.walls, *step.key)), [f"{identifier(field)} is not null" for field in step.key]
    fragments = {"key": key, "agree": " and ".join(agree)} | {f"first_{side}": str(FIRST_LINE[side]) for side in SIDES}

    def meetings(*conditions: str) -> Generator[pa.RecordBatch, None, None]:
        parts = max(round(right_lines / LINES_A_JOIN), 1)
        ends = np.linspace(0, right_lines, parts + 1, dtype=int) + FIRST_LINE["right"]
        for first, end in pairwise(ends):
            taking_part = " and ".join([*conditions, f"line >= {first} and line < {end}"])
            with work.query("plain_pairs", right_takes_part=taking_part, **fragments).to_arrow_reader(
                SLICE_LINES
            ) as met:
                yield from met

    partner = _sole_partners(meetings(*has_key), left_lines, right_lines)
    if partner is None:
        work.hold("crowded", pa.table({"_hash": _crowded(work, key)}))
        partner = _sole_partners(meetings(*has_key, f"hash({key}) not in (from crowded)"), left_lines, right_lines)
    if partner is None:
        return
    for start in range(0, right_lines, SLICE_LINES):
        place = start + np.flatnonzero(partner[start : start + SLICE_LINES])
        yield partner[place].astype(np.int64), place + FIRST_LINE["right"]


def _sole_partners(
    joined: Generator[pa.RecordBatch, None, None], left_lines: int, right_lines: int
) -> NDArray[np.uint32] | None:
    """For each right line, its plain partner or 0. None if keys repeat so much that the join would be a cross join."""
    left_meets, right_meets = np.zeros(left_lines + 1, np.uint32), np.zeros(right_lines, np.uint32)
    partner, allowance = np.zeros(right_lines, np.uint32), left_lines + right_lines + SLICE_LINES
    with closing(joined):
        for batch in joined:
            if (allowance := allowance - batch.num_rows) < 0:
                return None
            left, right, agrees = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
            np.add.at(left_meets, left, np.uint32(1))
            np.add.at(right_meets, right, np.uint32(1))
            partner[right] = left * agrees
    is_plain = (partner != 0) & (right_meets == 1) & (left_meets == 1)[partner]
    return np.where(is_plain, partner + np.uint32(FIRST_LINE["left"] - 1), np.uint32(0))


def _crowded(work: Workspace, key: str) -> NDArray[np.uint64]:
    """Hashes of the keys that the right side repeats. A collision costs only time."""
    hashes = np.sort(work.database.sql(f"select hash({key}) from right_lines").to_arrow_table()[0].to_numpy())
    repeated: NDArray[np.uint64] = hashes[1:][hashes[1:] == hashes[:-1]]
    return repeated
