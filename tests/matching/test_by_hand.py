from datetime import date

from books import MON

from tieout.database import connect
from tieout.days.normalize import normalize
from tieout.days.opened import open_days
from tieout.days.reconcile import reconcile
from tieout.fields import SIDES
from tieout.matching.by_hand import HandDecision, LineRef


def decide(books, *decisions):
    """Each decision is an action and its lines, as a side and a row."""
    books.rules()
    books.day(MON, "G1,A,5 / G2,B,7 / G3,C,1", "S1,A,5 / S2,X,6")
    revision, objects = books.publish(MON), books.project.store.objects
    pins = revision.pins

    def named(side, row):
        return LineRef(
            side=side, read_on=date.fromisoformat(MON), sha256=pins.side(side).files[0].sha256, row_number=row
        )

    made = [
        HandDecision(id=f"D{n}", action=action, lines=[named(*line) for line in lines], why="Agreed")
        for n, (action, *lines) in enumerate(decisions)
    ]
    normalized = {side: normalize(objects, pins.terms, side, pins.side(side)) for side in SIDES}
    outcome = reconcile(connect(), objects, pins.model_copy(update={"decisions": tuple(made)}), normalized)
    assert outcome.digest != revision.outcome.digest
    database = open_days(objects, [revision.model_copy(update={"outcome": outcome})])
    return outcome.summary, dict(database.sql("select id, bucket from lines").fetchall())


def test_what_people_clear_is_totalled_apart_from_tolerance(books):
    summary, buckets = decide(books, ("match", ("left", 3), ("right", 3)), ("write_off", ("left", 4)))
    assert set(buckets.values()) == {"matched"}
    assert [(total.written_off, total.absorbed) for total in summary.totals] == [(2, 0)]


def test_an_unmatched_pair_stays_open(books):
    _, buckets = decide(books, ("unmatch", ("left", 2), ("right", 2)))
    assert (buckets["G1"], buckets["S1"]) == ("left_only", "right_only")


def test_a_decision_whose_line_is_gone_is_not_applied_in_part(books):
    summary, buckets = decide(books, ("match", ("left", 3), ("right", 9)))
    assert buckets["G2"] == "left_only" and "D0 was not applied" in summary.notes[0]
