"""Proofs that need other days: a repeat of an earlier line, and a line that never came."""

from datetime import date

from books import DATED, FRI, MON, NEXT_MON, THU, TUE, WED, source

from tieout.days import recall
from tieout.days.plan import Request


def test_a_duplicate_of_an_earlier_day_stays_proved_past_the_look_back(books, traced):
    books.rules(DATED, trace={"look_back_days": 1, "lag_days": 0})
    traced(f"G1,A,5,{MON} / G2,RENT,9,{MON} / G3,C,7,{MON}", f"S1,A,5,{MON} / S2,RENT,9,{MON} / S3,C,7,{MON}")
    day = traced(f"G4,A,5,{MON} / G5,RENT,9,{TUE} / G6,C,-7,{TUE}", f"S6,C,-7,{TUE}", TUE)
    assert day.proved == {"G4": "duplicate", "G5": None}
    assert day.of["G4"]["explanation"] == f"Duplicate: gl posted A twice, first at inbox/gl/{MON}.csv, row 2."
    traced(f"G7,OLD,8,{MON}", "", WED)
    day = traced("", "", THU)
    assert day.proved == {"G4": "duplicate", "G5": None, "G7": None} and day.reproduces()
    assert day.of["G5"]["suspected_cause"] == "duplicate"


def test_a_line_that_was_cancelled_may_be_posted_again(books, traced):
    books.rules(DATED)
    traced(f"G1,A,5,{MON}", f"S1,A,5,{MON}")
    traced(f"G2,A,-5,{TUE}", f"S2,A,-5,{TUE}", TUE)
    assert traced(f"G3,A,5,{MON}", "", WED).proved == {"G3": None}


def test_a_twin_that_was_restated_away_proves_nothing(books, traced):
    books.rules(DATED)
    traced(f"G1,A,5,{MON}", f"S1,A,5,{MON}")
    assert traced(f"G2,A,5,{MON} / G3,B,1,{TUE}", "", TUE).proved["G2"] == "duplicate"
    traced(f"G1,Z,5,{MON}", f"S1,Z,5,{MON}", MON, Request(mode="restate", reason="wrong reference"))
    assert traced("", "", WED).proved["G2"] is None


def test_missing_waits_for_the_expected_date_and_for_every_doubt(books, traced):
    fields = "id,reference,amount,settle_date,status"
    books.rules(fields, right=source("sub", "id,reference,amount", where="status = 'ok'"), trace={"lag_days": 1})
    monday = traced(
        f"G1,A,11.3,, / G2,B,22,, / G3,C,33,, / G4,D,1044.5,, / G5,E,55,{FRI}, / G6,F-1,66,, / G8,K,60,, / G9,L,40,,",
        'S2,B,20,,held / S3,X,33,,ok / S4,Y,"1,044.50",,held / S6,F1,60,,ok / S7,H,77.1,,ok / S8,K,100,,ok',
    )
    assert set(monday.proved.values()) == {None}
    assert [monday.of["G1"][name] for name in ("suspected_cause", "action", "expected_clear_date")] == [
        *("timing", "monitor", date.fromisoformat(TUE))
    ]
    assert monday.of["G5"]["expected_clear_date"] == date.fromisoformat(NEXT_MON)
    assert set(traced("", "", TUE).proved.values()) == {None}
    day = traced("", "", WED)
    assert {line for line, cause in day.proved.items() if cause} == {"G1", "S7"}
    assert day.of["G1"]["explanation"] == f"Missing: sub has no record of it, though one was due by {TUE}."
    assert (day.of["G1"]["action"], day.of["S7"]["action"]) == ("raise_ticket", "adjust")


def test_nothing_is_missing_from_a_side_that_sent_no_file(books, traced):
    books.rules(trace={"lag_days": 0}, right=source("sub", "id,reference,amount", path="inbox/sub/{date:%d}.csv"))
    books.write("inbox/sub/02.csv", "id,reference,amount")
    traced("G1,A,5", "")
    assert traced("", "", TUE, Request(no_file=("sub",), reason="outage")).proved == {"G1": None}


def test_without_references_a_line_matched_on_its_amount_could_be_the_partner(books, traced):
    books.rules("id,amount,posting_date", match=[{"by": "amount"}], trace={"lag_days": 0})
    traced(f"G1,5,{MON} / G2,-6,{MON} / G3,100,{MON}", f"S3,98,{MON}")
    day = traced(f"G4,5,{TUE}", f"S4,5,{TUE}", TUE)
    assert day.proved == {"G1": None, "G2": "missing", "G3": None, "S3": None}


def test_lags_go_by_the_first_row_that_fits_and_skip_holidays(books, traced):
    lags = [{"when": {"account": ["x", "y"]}, "late": "right", "days": 1}, {"when": {"account": "x"}, "days": 3}]
    books.rules("id,reference,account,amount", effective="2026-04-02", calendar="XNYS", trace={"lags": lags})
    day = traced("G1,A,x,1 / G2,B,z,2", "S1,C,x,3", "2026-04-02")  # the day before Good Friday
    assert day.column("expected_clear_date") == {"G1": date(2026, 4, 6), "G2": date(2026, 4, 7), "S1": date(2026, 4, 8)}


def test_the_rules_may_map_other_fields_from_one_day_to_the_next(books, traced):
    books.rules()
    traced("G1,A,5 / G2,A,5 / G3,B,1", "S1,A,5")
    books.rules("id,reference,amount,desk", effective=TUE)
    assert traced("G4,C,2,rates", "", TUE).proved == {"G2": "duplicate", "G3": None, "G4": None}


def test_a_repeat_of_a_line_from_before_the_look_back_is_never_missing(books, traced):
    books.rules(DATED, trace={"look_back_days": 1, "lag_days": 0})
    traced(f"G1,A,5,{MON} / G2,B,6,{MON} / G3,C,7,{MON}", f"S1,A,5,{MON} / S2,B,6,{MON}")
    traced("", f"S3,C,7,{MON}", TUE)
    traced("", "", WED)
    day = traced(f"G4,A,5,{MON} / G5,B,6,{THU} / G6,C,7,{THU} / G7,NEW,8,{THU}", "", THU)
    assert day.proved == {"G4": "duplicate", "G5": None, "G6": None, "G7": None}
    for later in (FRI, NEXT_MON):
        day = traced("", "", later)
        assert day.proved == {"G4": "duplicate", "G5": None, "G6": None, "G7": "missing"} and day.reproduces()
    assert day.trace.body["pins"]["look_back"] == [[FRI, 1]]


def test_an_undated_line_like_an_old_one_is_neither_a_duplicate_nor_missing(books, traced):
    books.rules(
        "id,ticket,amount", match=[{"by": "key", "key": ["ticket"]}], trace={"look_back_days": 1, "lag_days": 0}
    )
    traced("G1,RENT,5", "S1,RENT,5")
    traced("", "", TUE)
    traced("G2,RENT,5 / G3,NEW,6 / G4,,-7", "", WED)
    assert traced("", "", THU).proved == {"G2": None, "G3": "missing", "G4": None}


def test_old_days_are_searched_through_their_index_until_one_is_restated(books, traced, monkeypatch):
    monkeypatch.setattr(recall, "INDEX_DAYS", 2)
    books.rules(trace={"look_back_days": 1, "lag_days": 0})
    traced("G1,A,5", "S1,A,5")
    traced("G2,B,6", "S2,B,6", TUE)
    traced("G3,A,7 / G4,C,8", "", WED)
    day = traced("G5,B,9 / G6,D,11", "", THU)
    [index] = day.trace.body["indexes"]
    assert day.proved == {"G3": None, "G4": "missing", "G5": None, "G6": None} and index["file"] in day.trace.files
    day = traced("", "", FRI)
    assert day.proved == {"G3": None, "G4": "missing", "G5": None, "G6": "missing"} and day.reproduces()
    assert day.trace.body["indexes"] == [index]
    traced("G2,D,6", "S2,D,6", TUE, Request(mode="restate", reason="wrong reference"))
    assert traced("", "", NEXT_MON).proved["G6"] is None
