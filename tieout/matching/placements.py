"""Each line's group and bucket, as narrow arrays in line order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import SystemFault
from ..fields import SideName
from ..lines import FIRST_LINE
from .summary import BUCKETS

Lines = NDArray[np.int64]
UNPLACED = -1
SLICE_LINES = 1 << 20

_WORDS = pa.dictionary(pa.int32(), pa.string())
STORED = pa.schema(
    {"line": pa.int64(), "group_id": pa.int64(), "bucket": _WORDS, "pass": _WORDS, "why": _WORDS}
    | {"is_offset": pa.bool_()}
)


class Placements:
    """The arrays hold the carried lines, then the left ones, then the right ones.

    A line's `outcome` is a row of `outcomes`: its bucket, its pass, why, and whether it is an offset."""

    def __init__(self, carried: int, left: int, right: int) -> None:
        self.carried = carried
        self.new: dict[SideName, int] = {"left": left, "right": right}
        self._parts = [slice(0, carried), slice(carried, carried + left), slice(carried + left, carried + left + right)]
        self._shifts = np.array([0, FIRST_LINE["left"] - carried, FIRST_LINE["right"] - carried - left])
        self.group = np.zeros(carried + left + right, np.uint32)
        self.outcome = np.full(len(self.group), UNPLACED, np.int32)
        self.outcomes: list[tuple[str, str | None, str, bool]] = []
        self._placed = 0

    def add_outcomes(self, outcomes: list[tuple[Any, ...]]) -> int:
        """Gives the number of the first."""
        self.outcomes += outcomes
        return len(self.outcomes) - len(outcomes)

    def place(self, lines: Lines, groups: Lines, outcome: int | Lines) -> None:
        self._put(lines - self._shifts[lines // FIRST_LINE["left"]], groups, outcome)

    def place_pairs(self, left: Lines, right: Lines, outcome: int) -> None:
        self._put(left - self._shifts[1], left, outcome)
        self._put(right - self._shifts[2], left, outcome)

    def unplaced(self) -> Lines:
        found = (np.flatnonzero(self.outcome[part] == UNPLACED) + part.start for part in self._parts)
        return np.concatenate([places + shift for places, shift in zip(found, self._shifts, strict=True)])

    def require_each_once(self) -> None:
        if self._placed != len(self.group) or len(self.unplaced()):
            raise SystemFault("Matching did not put every line in exactly one group. Nothing was published.")

    def counts(self) -> list[int]:
        """How many lines each outcome has."""
        counts = np.zeros(len(self.outcomes), np.int64)
        np.add.at(counts, self.outcome, 1)
        return [int(count) for count in counts]

    def buckets(self) -> NDArray[np.int8]:
        return np.array([BUCKETS.index(outcome[0]) for outcome in self.outcomes], np.int8)[self.outcome]

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The `STORED` table."""
        *words, is_offset = zip(*self.outcomes, strict=True)
        coded = [*(pa.array(values, _WORDS) for values in words), pa.array(is_offset)]
        for part, shift in zip(self._parts, self._shifts, strict=True):
            for start in range(part.start, part.stop, SLICE_LINES):
                stop = min(start + SLICE_LINES, part.stop)
                lines, groups = np.arange(start + shift, stop + shift), self.group[start:stop].astype(np.int64)
                outcome = pa.array(self.outcome[start:stop])
                yield pa.record_batch([lines, groups, *(values.take(outcome) for values in coded)], schema=STORED)

    def _put(self, places: Lines, groups: Lines, outcome: int | Lines) -> None:
        self.group[places], self.outcome[places] = groups, outcome
        self._placed += len(places)
