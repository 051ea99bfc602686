"""The hand matches, write-offs and unmatches that a run of a day is to pin."""

import pyarrow.parquet as pq
import sqlalchemy as sa

from ..matching.by_hand import HandDecision
from ..store.schema import decisions
from .history import History
from .moved import in_their_new_places
from .revision import Opening, Pins, Terms


def decisions_for(
    history: History, terms: Terms, opening: Opening, today: Pins | None = None
) -> tuple[HandDecision, ...]:
    """Oldest first. One that was taken for a day off, or for a day not yet run, falls to the next business day.

    `today` is given by a run of the day, which may read other files than those that are published."""
    query = (
        sa.select(decisions.c.body["by_hand"].label("by_hand"), decisions.c.body["undoes"].label("undoes"))
        .filter_by(recon=terms.recon, changes_matching=True)
        .where(decisions.c.applies_on > terms.previous, decisions.c.applies_on <= terms.date)
        .order_by(decisions.c.id)
    )
    taken = history.store.records.rows(query)
    undone = {row.undoes for row in taken}
    ours = [HandDecision.model_validate(each) for row in taken for each in row.by_hand if each["id"] not in undone]
    return (*_still_apart(history, terms, opening), *in_their_new_places(history, ours, today))


def _still_apart(history: History, terms: Terms, opening: Opening) -> list[HandDecision]:
    """An unmatch holds for as long as its lines are carried, or the next day's passes would join them again."""
    before = history.before(terms.date) if opening.table else []
    unmatches = [decision for day in before for decision in day.pins.decisions if decision.action == "unmatch"]
    if not (unmatches and opening.table):
        return []
    names = ["side", "read_on", "sha256", "row_number"]
    table = pq.ParquetFile(history.store.objects.path(opening.table)).read(names)
    carried = set(zip(*(table[name].to_pylist() for name in names), strict=True))
    held = []
    for decision in unmatches:
        if lines := tuple(at for at in decision.lines if (at.side, at.read_on, at.sha256, at.row_number) in carried):
            held.append(decision.model_copy(update={"lines": lines}))
    return held
