"""Collects a pass's groups and suggestions, and turns them into the tables that it returns."""

from collections.abc import Iterable, Sequence
from itertools import islice

import pyarrow as pa

from ..pool import GROUPS, SUGGESTIONS, Found
from .candidates import Line

MOST_SUGGESTIONS = 5


class Findings:
    def __init__(self) -> None:
        self.matched: set[Line] = set()
        self._groups: list[tuple[int, int, str]] = []
        self._suggestions: list[tuple[int, int, int, str]] = []

    def match(self, lines: Sequence[Line], why: str) -> None:
        group_id = min(line.line for line in lines)
        self.matched.update(lines)
        self._groups += [(line.line, group_id, why) for line in lines]

    def suggest(self, line: Line, best_first: Iterable[tuple[Line, str]]) -> None:
        for rank, (candidate, why) in enumerate(islice(best_first, MOST_SUGGESTIONS), start=1):
            self._suggestions.append((line.line, candidate.line, rank, why))

    def found(self, *notes: str) -> Found:
        return Found(_table(self._groups, GROUPS), _table(self._suggestions, SUGGESTIONS), notes)


def _table(rows: Sequence[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table({name: [row[place] for row in rows] for place, name in enumerate(schema.names)}, schema)
