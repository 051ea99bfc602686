"""One day's trace, from its breaks and its evidence to verdicts and draft entries."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..database import literal, literals
from ..errors import Refusal
from ..fields import NUMBERS
from ..store.objects import Objects
from ..store.parquet import read_table
from ..store.views import Shelf
from . import docket
from .bench import Bench
from .cases import FEE_LIMIT, MOST_LINES
from .day import Day
from .references import EvidenceFile, schedules, terms_in
from .resolver import resolve
from .terms import Term

_STORED = ("breaks", "break_lines", "suggestions")
#: What describes a source record, where the side maps it.
_DETAILS = {
    "id": "entry",
    "batch": "batch",
    "preparer": "prepared by",
    "source_system": "system",
    "reference": "reference",
    "posting_date": "posted",
    "trade_date": "traded",
    "settle_date": "settles",
    "counterparty": "counterparty",
    "fx_rate": "rate",
    "fx_source": "rate from",
}


def open_cases(day: Day, objects: Objects, shelf: Shelf) -> None:
    """Set up the tables that every later step reads."""
    trace = day.rules.trace
    lags = [
        f"when {day.fits(lag.when)} and lacking = {literal(lag.late) if lag.late else 'lacking'} then {lag.days}"
        for lag in trace.lags
    ]
    tables = {name: read_table(objects.path(shelf.tables[name])) for name in _STORED if name in shelf.tables}
    suggested = tables.get("suggestions")
    day.run("macros")
    day.run(
        "cases",
        breaks=tables["breaks"],
        break_lines=tables["break_lines"],
        is_suggested=f"line in (select unnest([line, candidate]) from {suggested})" if suggested else "false",
        most_lines=str(MOST_LINES),
        fee_limit=str(FEE_LIMIT),
        weekend=f"{list(day.calendar.weekend)}::int[]",
        holidays=f"{literals(day.calendar.holidays)}::date[]",
        windows=f"([{', '.join('null' if days is None else str(days) for days in day.windows)}]::int[])",
        lag=f"case {' '.join(lags)} else {trace.lag_days} end" if lags else str(trace.lag_days),
    )


def read_evidence(day: Day, files: Iterable[EvidenceFile]) -> tuple[list[Term], list[str]]:
    """The terms in the rules and in these files, and a note for each file that cannot be used."""
    terms, notes = schedules(day.rules), []
    for number, file in enumerate(files, 1):
        try:
            terms += terms_in(file, day, f"table{number}")
        except Refusal as error:
            notes.append(f"Not used as evidence: {' '.join(str(error).split())}")
    return terms, notes


def prove(day: Day, terms: Sequence[Term]) -> Bench:
    """Put the built-in claims to the critic, and start the docket with its verdicts."""
    with _without_collection():
        bench = Bench(day, terms)
        docket.start(day, bench.settle())
    return bench


def not_tried(day: Day) -> list[str]:
    """A note on each kind of break that is too large for a proof."""
    kinds = (
        f"of more than {MOST_LINES:,} lines",
        f"with a fee of {FEE_LIMIT:,} or more (check what `columns` maps as `fee`)",
    )
    query = "select count(*) filter (has_too_many_lines), count(*) filter (has_too_large_a_fee) from cases"
    found = zip(kinds, day.database.execute(query).fetchall()[0], strict=True)
    return [f"Breaks {kind}, on which no proof was tried: {count:,}." for kind, count in found if count]


def conclude(day: Day) -> dict[str, str]:
    """Give each unproved break a hypothesis and every break an owner, and give the queries of the trace's tables."""
    details = [
        f"{literal(label + ' ')} || " + (f"rtrim(rtrim({field}::text, '0'), '.')" if field in NUMBERS else field)
        for field, label in _DETAILS.items()
        if field in day.mapped
    ]
    if day.rules.kind == "positions":
        day.run("baskets")
    entries = resolve(day, day.text("judged"))
    return {"entries": entries, "verdicts": day.text("verdicts", details=", ".join(details) or "null")}


@contextmanager
def _without_collection() -> Iterator[None]:
    """Proofs make many small objects that live to the end of a batch. Scanning them for cycles doubles the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
