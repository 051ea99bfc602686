"""What becomes of a hand match, a write-off or an unmatch when a restatement replaces the file that it names."""

import pytest
from books import MON, TUE, source
from reviewing import APPROVER, MONDAY, PREPARER, TUESDAY, Reviewed

from tieout.days.plan import Request
from tieout.review import by_hand
from tieout.review.signoff import is_behind

FIELDS = "id,reference,amount"
GL = "G1,SAME,10 / G2,PAY-1,70 / G3,FEE,2"
BY_HAND = "select id from lines where pass in ('by hand', 'written off') order by id"


@pytest.fixture
def reviewed(books):
    reviewed = Reviewed(books.root)
    reviewed.rules(FIELDS)
    reviewed.settings(review={"write_off_limit": 5})
    reviewed.day(MON, GL, "S1,SAME,10 / S2,PAY1X,70")
    return reviewed


def clear(reviewed, action, *keys, day=MONDAY):
    made = by_hand.clear(reviewed.desk, PREPARER, action, "r", day, reviewed.pick(*keys, day=day), "Because")
    if action == "write_off":
        by_hand.answer(reviewed.desk, APPROVER, made.id, True, "Checked")


def unmatch(reviewed, line):
    [(group,)] = reviewed.rows(f"select group_id from lines where id = '{line}'", MONDAY)
    by_hand.unmatch(reviewed.desk, PREPARER, "r", MONDAY, group, "Not the same")


def send_again(reviewed, gl):
    reviewed.file("gl", MON, gl)
    reviewed.desk.workshop.runner(reviewed.project, "r")(MONDAY, Request(mode="restate", reason="Sent again"))
    assert not is_behind(reviewed.project, reviewed.desk.open(PREPARER, "r", MONDAY))
    return [line for (line,) in reviewed.rows(BY_HAND, MONDAY)]


def test_they_hold_while_their_lines_are_unchanged_and_can_still_be_undone(reviewed):
    reviewed.publish(MON)
    clear(reviewed, "match", "PAY-1", "PAY1X")
    clear(reviewed, "write_off", "FEE")
    assert send_again(reviewed, "G0,NEW,70 / G3,FEE,2.00 / G1,SAME,10 / G2,PAY-1,70") == ["G2", "G3", "S2"]
    assert "before a file was replaced" in reviewed.one("select why from lines where id = 'G2'")
    assert send_again(reviewed, "G2,PAY-1,70 / G9,FEE,2 / G1,SAME,10") == ["G2", "S2"]
    unmatch(reviewed, "G2")
    assert reviewed.rows(BY_HAND, MONDAY) == []
    reviewed.ok("replay", MON)
    said = reviewed.ok("changes", MON)
    assert "revision 1: decision 1 is applied." in said and "revision 5: decision 1 no longer holds." in said


def test_the_write_off_of_a_duplicate_does_not_pass_to_the_line_that_is_left(reviewed):
    reviewed.day(MON, "G3,FEE,2 / G3,FEE,2 / G1,SAME,10", "S3,FEE,2")
    reviewed.publish(MON)
    clear(reviewed, "write_off", "FEE")
    assert send_again(reviewed, "G1,SAME,10 / G3,FEE,2 / G3,FEE,2") == ["G3"]
    assert send_again(reviewed, "G3,FEE,2 / G1,SAME,10") == []
    assert reviewed.buckets(MON)["G3"] == "matched"


@pytest.mark.parametrize("cumulative", [False, True])
def test_a_later_day_keeps_its_match_of_a_carried_line_and_an_unmatch_is_still_carried(reviewed, cumulative):
    reviewed.rules(FIELDS, left=source("gl", FIELDS, cumulative=cumulative))
    reviewed.day(MON, GL, "S1,SAME,10")
    reviewed.day(TUE, f"{GL} / " * cumulative + "G4,MORE,1", "S2,PAY1X,70")
    reviewed.publish(MON)
    reviewed.publish(TUE)
    unmatch(reviewed, "G1")
    clear(reviewed, "match", "PAY-1", "PAY1X", day=TUESDAY)
    send_again(reviewed, "G3,FEE,2 / G1,SAME,10 / G2,PAY-1,70")
    reviewed.publish(TUE, mode="follow", reason="Follows")
    assert reviewed.rows(BY_HAND, TUESDAY) == [("G2",), ("S2",)]
    assert reviewed.buckets(TUE)["G1"] == "left_only"
