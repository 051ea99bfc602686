"""Which files a day reads, and those that it must not book twice."""

from datetime import date
from unittest.mock import patch

import fsspec
import pytest
from books import DATED, FRI, MON, NEXT_MON, PLAIN, SAT, TUE, WED, source

from tieout.audit.restate import is_stale
from tieout.checks.inbox import all_files_read
from tieout.days.arrival import arrived
from tieout.days.ingest import changed_files, ingest
from tieout.days.plan import Request, plan_day
from tieout.days.unread import unread_files
from tieout.errors import DataError, HumanError
from tieout.sources.inbox import Inbox


def new_ids(books, day):
    return [line for (line,) in books.sql(f"select id from lines where date = '{day}' and not carried order by id")]


def test_weekend_files_are_read_but_do_not_stand_in_for_mondays(books):
    books.rules(effective=NEXT_MON)
    books.file("gl", SAT, "G1,A,1")
    books.file("sub", NEXT_MON, "S1,A,1")
    with pytest.raises(DataError, match=f"nothing fits inbox/gl/{NEXT_MON}.csv"):
        books.publish(NEXT_MON)
    revision = books.publish(NEXT_MON, no_file=["GL"], reason="Closed")
    assert (revision.pins.left.no_file, revision.pins.right.no_file) == ("Closed", None)
    assert new_ids(books, NEXT_MON) == ["G1", "S1"]


def test_positions_take_no_weekend_snapshot(books):
    books.rules(effective=NEXT_MON, kind="positions")
    books.day(SAT, "G1,A,1", "S1,A,1")
    books.day(NEXT_MON, "G2,A,1", "S2,A,1")
    books.publish(NEXT_MON)
    assert new_ids(books, NEXT_MON) == ["G2", "S2"]


def test_a_side_that_sent_a_file_cannot_be_declared_quiet(books):
    books.rules()
    books.day(MON, "G1,A,1", "")
    with pytest.raises(HumanError, match="gl did send"):
        books.publish(MON, no_file=["gl"], reason="Mistake")


def test_a_copy_is_listed_and_a_lock_file_is_no_file(books):
    books.rules(left=source("gl", PLAIN, path="inbox/gl/*{date:%Y%m%d}*"))
    for name in ("20260302.csv", "20260302 (1).csv", "~$20260302.csv", "20260302.csv.part"):
        books.write(f"inbox/gl/{name}", f"{PLAIN}\nG1,A,1")
    books.file("sub", MON, "")
    books.publish(MON)
    assert books.sql("select path, lines, copy_of from files where side = 'left' order by lines") == [
        ("inbox/gl/20260302 (1).csv", "0", "inbox/gl/20260302.csv"),
        ("inbox/gl/20260302.csv", "1", ""),
    ]


def test_files_can_come_from_a_url(books):
    fsspec.filesystem("memory").pipe(f"/drop/{MON}-a.csv", f"{PLAIN}\nG1,A,1".encode())
    books.rules(left=source("gl", PLAIN, path="memory://drop/{date}*.csv"))
    books.file("sub", MON, "S1,A,1")
    books.publish(MON)
    assert books.sql("select path, bucket from lines where side = 'left'") == [
        (f"memory://drop/{MON}-a.csv", "matched")
    ]


def test_a_file_that_changes_while_it_is_read_is_refused(books):
    books.write("a.csv", "one")
    with pytest.raises(DataError, match="changed while"), Inbox(books.root).open("a.csv"):
        books.write("a.csv", "one, two")


@pytest.mark.parametrize(
    ("wednesday", "said"),
    [
        ("G1,A,1 / G2,B,2", f"repeats the lines of inbox/gl/{MON}.csv, read for {MON}"),
        ("G2,b,2.00 / G1,A,1", f"read for {MON}"),
        ("G5,E,5 / G4,D,4 / G3,C,3", "`cumulative: true`"),
        ("G4,D,4", f"read for {TUE}"),
    ],
)
def test_lines_that_were_already_booked_wait_for_a_person(books, wednesday, said):
    books.rules()
    for day, left in ((MON, "G1,A,1 / G2,B,2"), (TUE, "G3,C,3 / G4,D,4")):
        books.day(day, left, "")
        books.publish(day)
    books.day(WED, wednesday, "")
    with pytest.raises(HumanError, match=said):
        books.publish(WED)
    assert (
        books.publish(WED, accept_repeat=["gl"], reason="Standing order").pins.left.accepted_repeat == "Standing order"
    )


def test_a_file_that_only_looks_like_an_earlier_one_is_read(books):
    books.rules()
    for day, left in ((MON, "G1,A,1 / G2,B,2"), (TUE, "G1,A,1 / G3,C,2")):
        books.day(day, left, "")
        books.publish(day)
    assert new_ids(books, TUE) == ["G1", "G3"]


def test_one_export_saved_twice_in_a_day_is_not_booked_twice(books):
    books.rules(left=source("gl", PLAIN, path="inbox/gl/{date}*.csv"))
    books.day(MON, "G1,A,1 / G2,B,2", "")
    books.file("gl", f"{MON} again", "G2,B,2 / G1,A,1")
    with pytest.raises(HumanError, match="booked twice"):
        books.publish(MON)


def test_mondays_file_may_not_hold_saturdays_lines_again(books):
    books.rules(effective=NEXT_MON)
    books.file("gl", SAT, "G1,A,1")
    books.day(NEXT_MON, "G2,B,2 / G1,A,1", "")
    with pytest.raises(HumanError, match=f"holds again every line of inbox/gl/{SAT}.csv"):
        books.publish(NEXT_MON)


def test_a_file_that_fits_two_sources_is_not_booked_twice(books):
    books.rules(left={"sources": [source("gl", PLAIN), source("gl", PLAIN, path="inbox/gl/{date}*.csv")]})
    books.day(MON, "G1,A,1", "")
    with pytest.raises(HumanError, match="booked twice"):
        books.publish(MON)


def test_a_file_sent_again_is_noticed_though_its_lines_take_their_date_from_the_day(books):
    books.rules(left=source("gl", PLAIN, columns={"posting_date": {"value": "{date}"}}))
    for day in (MON, TUE):
        books.day(day, "G1,A,1", "")
    books.publish(MON)
    with pytest.raises(HumanError, match=f"read for {MON}"):
        books.publish(TUE)


def month_to_date(books, days):
    books.rules(DATED, effective=next(iter(days)), left=source("gl", DATED, cumulative=True))
    for day, left in days.items():
        books.day(day, left, "")
        books.publish(day)
    return [new_ids(books, day) for day in days]


def test_a_cumulative_file_gives_its_new_lines_and_reports_those_that_vanish(books):
    a, b, late = f"G1,A,1,{MON}", f"G2,B,2,{MON}", "G3,C,3,2026-02-20"
    days = {MON: f"{a} / {b}", TUE: f"{late} / {a} / {a}", WED: f"{a} / {a} / {b} / {late}"}
    assert month_to_date(books, days) == [["G1", "G2"], ["G1", "G3"], []]
    assert books.sql("select date, id, path from vanished") == [(TUE, "G2", f"inbox/gl/{MON}.csv")]
    assert books.sql("select lines, excluded from files where side = 'left' order by date") == [
        ("2", "0"),
        ("2", "1"),
        ("0", "4"),
    ]


def test_a_new_month_starts_afresh(books):
    old, last = "G1,A,1,2026-02-26", "G2,B,2,2026-02-27"
    days = {"2026-02-27": old, MON: f"{old} / {last}", TUE: f"G3,C,3,{MON}"}
    assert month_to_date(books, days) == [["G1"], ["G2"], ["G3"]]
    assert books.sql("from vanished") == []


@pytest.mark.parametrize(
    ("saturday", "monday", "asked", "new"),
    [
        ("F,FEE,5 / G1,A,1 / G2,B,2", "F,FEE,5", {}, ["F", "G2"]),
        (None, "F,FEE,5 / G3,C,3", {}, ["F", "G3"]),
        (None, "F,FEE,5 / G1,A,1 / G3,C,3", {}, ["G3"]),
        (None, "F,FEE,5 / G1,A,1", {"accept_repeat": ["gl"], "reason": "Monthly"}, ["F", "G1"]),
    ],
)
def test_undated_lines_cross_a_month_end(books, saturday, monday, asked, new):
    books.rules(effective="2026-02-27", left=source("gl", PLAIN, cumulative=True))
    books.day("2026-02-27", "F,FEE,5 / G1,A,1", "")
    books.publish("2026-02-27")
    if saturday:
        books.file("gl", "2026-02-28", saturday)
    books.day(MON, monday, "")
    books.publish(MON, **asked)
    assert new_ids(books, MON) == new
    assert books.sql("from vanished") == []


def test_a_source_can_become_cumulative(books):
    books.rules()
    books.day(MON, "G1,A,1", "")
    books.publish(MON)
    books.rules(effective=TUE, left=source("gl", PLAIN, cumulative=True))
    books.day(TUE, "G1,A,1 / G2,B,2", "")
    books.publish(TUE)
    assert new_ids(books, TUE) == ["G2"]


def test_daily_files_can_give_way_to_a_month_to_date_one(books):
    books.rules()
    for day, left in ((MON, "G1,A,1"), (TUE, "G2,B,2")):
        books.day(day, left, "")
        before = books.publish(day)
    books.rules(effective=WED, left=source("gl", PLAIN, cumulative=True))
    books.day(WED, "G1,A,1 / G2,B,2 / G3,C,3", "")
    assert not is_stale(books.project.store.objects, before, books.publish(WED))
    assert new_ids(books, WED) == ["G3"]


def test_a_later_days_file_under_the_same_name_is_no_correction(books):
    books.rules(left=source("gl", PLAIN, path="inbox/gl/latest.csv"))
    published = []
    for day, left in ((MON, "G1,A,1"), (TUE, "G2,B,2")):
        books.file("gl", "latest", left)
        books.file("sub", day, "")
        published.append(books.publish(day).pins)
    assert changed_files(books.project, published[0].terms, "left", published[0].left) == []
    assert books.publish(MON, mode="restate", reason="New rules").pins.left == published[0].left
    books.file("gl", "latest", "G2,B,3")
    assert changed_files(books.project, published[1].terms, "left", published[1].left) == ["inbox/gl/latest.csv"]


@pytest.mark.parametrize(("path", "passed"), [("{date}", False), ("latest", True)])
def test_the_next_day_warns_of_a_file_that_grew_after_it_was_read(books, path, passed):
    books.rules(left=source("gl", PLAIN, path=f"inbox/gl/{path}.csv"))
    books.file("gl", path.format(date=MON), "G1,A,1")
    books.file("sub", MON, "")
    books.publish(MON)
    books.file("gl", path.format(date=MON), "G1,A,1 / G2,B,2")
    books.file("gl", path.format(date=TUE), "G3,C,3")
    plan = plan_day(books.project, "r", date(2026, 3, 3), Request())
    assert all_files_read(books.project, plan, "left", ingest(books.project, plan, "left")).passed == passed


def test_a_place_that_only_earlier_rules_name_cannot_stop_a_day(books):
    fsspec.filesystem("memory").pipe(f"/old/{MON}.csv", f"{PLAIN}\nG1,A,1".encode())
    books.rules(left=source("gl", PLAIN, path="memory://old/{date}.csv"))
    books.file("sub", MON, "")
    books.publish(MON)
    books.rules(effective=TUE)
    books.day(TUE, "", "")
    plan = plan_day(books.project, "r", date(2026, 3, 3), Request())
    with patch("fsspec.url_to_fs", side_effect=OSError("Host is down")):
        result = all_files_read(books.project, plan, "left", ingest(books.project, plan, "left"))
    assert not result.passed and not result.blocking and "Host is down" in result.said


def test_a_file_that_came_after_its_day_is_found(books):
    books.rules(effective=NEXT_MON, left=source("gl", PLAIN, path="inbox/gl/{date}*.csv"))
    books.day(NEXT_MON, "G1,A,1", "")
    books.publish(NEXT_MON)
    for name, rows in ((SAT, "G2,B,2"), (f"{NEXT_MON} copy", "G1,A,1"), (FRI, "G3,C,3"), ("2026-03-10", "G4,D,4")):
        books.file("gl", name, rows)
    assert unread_files(books.project, "r", "left", date.max) == {f"inbox/gl/{SAT}.csv": date(2026, 3, 9)}


def test_only_the_next_day_of_transactions_has_arrived_and_only_when_it_is_whole(books):
    books.rules()
    books.day(TUE, "", "")
    books.file("gl", MON, "")
    assert arrived(books.project, "r", date(2026, 3, 4)) == {}
    books.file("sub", MON, "")
    first = arrived(books.project, "r", date(2026, 3, 4))
    books.file("sub", MON, "S1,A,1")
    assert list(first) == [date(2026, 3, 2)] and arrived(books.project, "r", date(2026, 3, 4)) != first


def test_a_total_past_the_limit_is_the_datas_fault(books):
    with pytest.raises(DataError, match="limit of 20 digits"):
        books.match(PLAIN, " / ".join(f"G{n},K{n},{'9' * 18}" for n in range(400)), "")


def test_a_restated_day_cannot_take_in_the_next_days_lines(books):
    books.rules()
    for day, left in ((MON, "G1,A,1"), (TUE, "G2,B,2")):
        books.day(day, left, "")
        books.publish(day)
    books.file("gl", MON, "G1,A,1 / G2,B,2")
    with pytest.raises(HumanError, match=f"read for {TUE}"):
        books.publish(MON, mode="restate", reason="Exported again")


def test_an_export_of_the_last_few_days_is_not_booked_twice(books):
    def lines(first, last):
        return " / ".join(f"G{n},R{n},{n},{MON}" for n in range(first, last))

    books.rules(DATED)
    books.day(MON, lines(1, 21), "")
    books.publish(MON)
    books.day(TUE, lines(13, 40), "")
    with pytest.raises(HumanError, match=f"holds again 8 lines of inbox/gl/{MON}.csv"):
        books.publish(TUE)
    books.day(TUE, lines(19, 40), "")
    assert books.publish(TUE).outcome.counts["left"][0].lines == 21


@pytest.mark.parametrize("dated_by", ["posting_date", "trade_date", "settle_date"])
def test_an_overlap_is_found_by_any_date_and_when_neither_file_starts_in_it(books, dated_by):
    def lines(*numbers):
        return " / ".join(f"G{n},R{n},{n},{MON}" for n in numbers)

    books.rules(f"id,reference,amount,{dated_by}")
    books.day(MON, lines(*range(1, 21)), "")
    books.publish(MON)
    books.day(TUE, lines(99, *range(13, 40)), "")
    with pytest.raises(HumanError, match="holds again 8 lines"):
        books.publish(TUE)


def test_lines_whose_date_is_blank_may_recur(books):
    fees = " / ".join(f",FEE{n},5," for n in range(6))
    books.rules("id,reference,amount,settle_date")
    for day in (MON, TUE):
        books.day(day, f"{fees} / G,R,1,{day}", "")
        assert books.publish(day).outcome.counts["left"][0].lines == 7
