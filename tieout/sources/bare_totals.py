"""Totals with no label: rows that say nothing of their own, and whose numbers add up the lines beside them.

A line with no reference may equal such a sum by chance, and in a large file some do. But a report totals every group.
So rows with the same blank columns are judged together, and are totals only if most of them add up."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import quote
from ..fields import money
from .cells import Cells
from .problems import Problems
from .values.arrays import Mask, as_mask, is_filled, matches

#: One line that equals the next is too often chance, unless it happens this many times.
LEAST_REPEATS = 3


class BareTotals:
    """Watches one file's lines go by. `figures` are the columns that give numbers, and `measures` what a total adds."""

    def __init__(self, measures: Sequence[str], figures: Collection[str], problems: Problems) -> None:
        self._measures, self._figures, self._problems = measures, figures, problems
        self._last_row: list[pa.Array] = []
        self._lines = 0
        self._sums = np.zeros(len(measures), np.uint64)
        self._bare: list[pa.RecordBatch] = []

    def add(self, cells: Cells, fields: Mapping[str, pa.Array]) -> None:
        if not (cells.table.header and len(cells) and self._measures):
            return
        columns, rows = list(cells.columns()), self._find(cells)
        self._last_row = [column[-1:] for column in columns]
        values = [_wrapped(fields[measure]) for measure in self._measures]
        if len(rows):
            shape = np.zeros(len(rows), np.uint64)
            for column in columns:
                shape = shape * np.uint64(3) + is_filled(column)[rows]
            found = {"row": cells.table.row_numbers.take(rows), "place": self._lines + rows, "shape": shape}
            for measure, own, before in zip(self._measures, values, self._sums, strict=True):
                found |= {measure: fields[measure].take(rows), f"through {measure}": own.cumsum()[rows] + before}
            self._bare.append(pa.record_batch(found))
        self._lines += len(cells)
        self._sums += np.array([own.sum() for own in values])

    def finish(self) -> None:
        if not self._bare:
            return
        bare = pa.concat_batches(self._bare)
        totals = bare.filter(self._are_totals(bare))

        def explain(at: int) -> tuple[str, str]:
            number = money(next(filter(None, (totals[measure][at].as_py() for measure in self._measures))))
            return f"{quote(number)} is a total of other rows, in a row with no text of its own", (
                "Leave totals out with `where`, as in `Reference is not null`. "
                "If such a row is a line, give it some text, or state the file's sum in `control`."
            )

        self._problems.add_each(totals["row"].to_pylist(), explain)

    def _find(self, cells: Cells) -> NDArray[np.intp]:
        """The rows that lack a cell which a neighbour has, and hold only figures and what a neighbour holds too."""
        figures = {cells.positions[name] for name in self._figures}
        texts = {at: column for at, column in enumerate(cells.columns()) if at not in figures}
        rows = np.arange(len(cells) if any(column.null_count for column in texts.values()) else 0)
        lacks = np.zeros(len(rows), np.bool_)
        for position, column in texts.items():
            if not len(rows):
                break
            nothing = pa.nulls(1, pa.string())
            padded = pa.concat_arrays([self._last_row[position] if self._last_row else nothing, column, nothing])
            near = (padded[step : step + len(rows)] for step in range(3))
            above, own, below = near if len(rows) == len(cells) else (padded.take(rows + step) for step in range(3))
            blank = ~is_filled(own)
            silent = blank | as_mask(pc.equal(own, above)) | as_mask(pc.equal(own, below))
            # A count or another sum follows the blanks. A number ahead of them is the line's own id.
            if position not in cells.positions.values() and (unsure := lacks & ~silent).any():
                silent[unsure] = matches(own.filter(unsure), r"^[^\pL/:]+$")
            lacks |= blank & (is_filled(above) | is_filled(below))
            rows, lacks = rows[silent], lacks[silent]
        return rows[lacks]

    def _are_totals(self, bare: pa.RecordBatch) -> Mask:
        shapes = np.unique(bare["shape"].to_numpy(), return_inverse=True)[1]
        own = np.array([_wrapped(bare[measure]) for measure in self._measures])
        unstated = np.array([~is_filled(bare[measure]) for measure in self._measures])
        # The start and the end of the file count as bare rows, at the two ends of these.
        places = np.r_[-1, bare["place"].to_numpy(), self._lines]
        through = np.array([bare[f"through {measure}"].to_numpy() for measure in self._measures])
        after = np.c_[np.zeros_like(self._sums), through, self._sums]
        before = np.c_[np.zeros_like(self._sums), through - own, self._sums]

        def equals(sums: NDArray[np.uint64]) -> Mask:
            return np.asarray(((own == sums) | unstated).all(axis=0) & own.any(axis=0))

        def per_shape(mask: Mask) -> NDArray[np.intp]:
            return np.bincount(shapes[mask], minlength=len(shapes))[shapes]

        is_end = np.isin(places[1:-1], (0, self._lines - 1))
        totals = is_end & equals(self._sums[:, None] - own) & (self._lines - len(bare) > 1)
        at, (last_alike, next_alike) = np.arange(1, len(bare) + 1), _nearest_alike(shapes)
        for start, end in ((at - 1, at), (last_alike, at), (at, at + 1), (at, next_alike)):
            lines = places[end] - places[start] - 1
            adds_up = equals(before[:, end] - after[:, start])
            is_telling = (per_shape(adds_up & (lines > 1)) > 0) | (per_shape(adds_up) >= LEAST_REPEATS)
            totals |= adds_up & is_telling & (2 * per_shape(adds_up) > per_shape(lines > 0))
        return np.asarray(totals)


def _nearest_alike(shapes: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each, the one before and the one after with its shape, counted from 1; or else the file's start and end."""
    order = np.argsort(shapes, kind="stable")
    alike = shapes[order[1:]] == shapes[order[:-1]]
    earlier, later = order[:-1][alike], order[1:][alike]
    last, following = np.zeros_like(order), np.full_like(order, len(order) + 1)
    last[later], following[earlier] = earlier + 1, later + 1
    return last, following


def _wrapped(numbers: pa.Array) -> NDArray[np.uint64]:
    """Each decimal's low 64 bits. Equal sums stay equal, and unequal sums of cents must lie trillions apart to meet."""
    low = np.frombuffer(numbers.buffers()[1], np.uint64, 2 * len(numbers), 16 * numbers.offset)[::2]
    return low * is_filled(numbers) if numbers.null_count else low
