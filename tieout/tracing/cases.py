"""A case: one break with every record that belongs to it. What is not in the case cannot be cited."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import repeat
from typing import Any

import pyarrow as pa

from ..fields import EXACT, NUMBERS
from .claims import Citation, Rejected
from .day import OWN, Day
from .terms import Term

#: A line's fields, with its `side` (0 or 1), its `RECORD`, its `SOURCE` (file and row) and its `DAY`:
#: its posting date, or else the day on which it was read.
Line = dict[str, Any]
#: No field of the user's own starts with an underscore.
RECORD, SOURCE, DAY, _CASE = "_record", "_source", "_day", "_case"

LEFT, RIGHT = 0, 1
#: A larger break gets a suspected cause only.
MOST_LINES = 1000
#: So does one with a fee of this size. It is no fee, and enough of them would add up to more than a number holds.
FEE_LIMIT = 10**12


@dataclass(slots=True)
class Case:
    number: int
    break_id: str
    is_timing_break: bool
    currency: str | None
    window: int | None
    """Business days allowed between the dates of a pair, or None if its pass compares no dates."""
    cluster: int | None
    """Shared by the breaks that could be each other's counterpart."""
    due: dt.date
    """The last day on which a late line could still be expected."""
    doubt: str | None
    """For a one-sided break, what on the other side could be its partner."""
    is_mirrored: bool
    """For a one-sided break, whether its amount is open on the other side too."""
    is_mirror_unnamed: bool
    """Whether it is open there without a reference."""
    lines: tuple[list[Line], list[Line]] = field(default_factory=lambda: ([], []))
    twins: Sequence[Line] = ()
    """Matched lines with the reference and size of one of its own."""
    terms: Sequence[Term] = ()
    neighbours: Sequence["Case"] = ()

    @property
    def is_one_sided(self) -> bool:
        return not (self.lines[LEFT] and self.lines[RIGHT])

    def line(self, citation: Citation, *fields: str) -> Line:
        """The cited line, which must be in this break and hold a value in the cited field, one of `fields`."""
        if fields and citation.field not in fields:
            raise Rejected(f"This proof reads a line's {' or '.join(fields)}, and no other field.")
        for lines in self.lines:
            for line in lines:
                if line[RECORD] == citation.record:
                    if line.get(citation.field) is None:
                        raise Rejected("The cited field of that line is blank.")
                    return line
        raise Rejected("A cited record is no line of this break.")

    def term(self, citation: Citation, *kinds: str) -> Term:
        """The cited term, which must be about this break."""
        return usable(next((term for term in self.terms if term.id == citation.record), None), citation, kinds)


def usable(term: Term | None, citation: Citation, kinds: Sequence[str]) -> Term:
    if term is None:
        raise Rejected("A cited record does not belong to this break, or could as well be about another.")
    if term.kind not in kinds or citation.field != "value":
        raise Rejected(
            f"This proof reads the `value` of a {' or '.join(kinds)}, and the cited record is a {term.kind}."
        )
    if not term.checked:
        raise Rejected("The cited fact could not be checked against its document, so a person must confirm it first.")
    return term


def fetch_cases(day: Day, terms: dict[str, Term], numbers: Iterable[int]) -> dict[int, Case]:
    """These cases and their neighbours, read from the day's own tables."""
    database = day.database
    database.register("asked", pa.table({"number": pa.array(numbers, pa.int64())}))
    day.run("wanted")
    cases = {head[0]: Case(*head) for head in database.execute("from wanted").fetchall()}
    for line in _lines(day, "case_lines", "'line:' || line"):
        cases[line[_CASE]].lines[line["side"]].append(line)
    for line in _lines(day, "twins", "record") if day.count("twins") else ():
        case = cases[line[_CASE]]
        case.twins = [*case.twins, line]
    if terms:
        fitting = "select number, list(id order by id) from term_fits semi join wanted using (number) group by number"
        for number, ids in database.execute(fitting).fetchall():
            cases[number].terms = [terms[name] for name in ids]
    clusters: dict[int, list[Case]] = {}
    for case in cases.values():
        if case.cluster is not None:
            clusters.setdefault(case.cluster, []).append(case)
    for members in clusters.values():
        for case in members:
            case.neighbours = [other for other in members if other is not case]
    return cases


def _lines(day: Day, table: str, record: str) -> list[Line]:
    fields = [name for name in day.fields if name not in OWN or name in day.keys]
    query = f"""
        select number, {record}, (side = 'right')::int, path || ', row ' || row_number,
            coalesce(posting_date, read_on), {", ".join(map(day.column, fields))}
        from {table} semi join wanted using (number) order by line, 2"""
    names, found = (_CASE, RECORD, "side", SOURCE, DAY, *fields), day.database.sql(query).to_arrow_table()
    return list(map(dict, map(zip, repeat(names), zip(*map(_values, names, found.columns), strict=True))))


def _values(name: str, column: pa.ChunkedArray) -> list[Any]:
    if name in NUMBERS:
        # Several times quicker than Arrow's own conversion, and equal numbers share one object.
        coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
        texts = coded.dictionary.cast(pa.string()).to_pylist()
        numbers = [text and Decimal(text).normalize(EXACT) for text in texts]
        return [numbers[index] for index in coded.indices.to_pylist()]
    if pa.types.is_date(column.type):
        return column.to_numpy().tolist()  # type: ignore[no-any-return]
    return column.to_pylist()  # type: ignore[no-any-return]
