import pytest
from books import DATED, FRI, MON, NEXT_MON, PLAIN, THU, TUE, WED, source

from tieout.errors import HumanError


def test_an_open_line_keeps_its_break_and_ages_until_a_late_line_clears_it(books):
    books.rules(effective=THU)
    for day, left, right in ((THU, "G1,A,50", ""), (FRI, "", "S1,A,20"), (NEXT_MON, "", "S2,A,30")):
        books.day(day, left, right)
        books.publish(day)
    assert books.sql("select date, bucket, difference, first_seen, age_days from breaks order by date") == [
        (THU, "left_only", "50", THU, "0"),
        (FRI, "amount_break", "30", THU, "1"),
    ]
    assert books.one("select count(*) from (select break_id from breaks union select break_id from cleared)") == "1"
    amounts = "opening_amount, new_amount, changed_amount, cleared_amount, closing_amount"
    assert books.sql(f"select {amounts} from roll_forward order by date") == [
        ("0", "50", "0", "0", "50"),
        ("50", "0", "-20", "0", "30"),
        ("30", "0", "0", "30", "0"),
    ]


def test_the_record_says_how_each_break_cleared(books):
    books.rules()
    books.day(MON, "G1,A,1 / G2,B,2 / G3,C,3 / G4,D,4", "S3,C,30 / S4,D,4.5")
    books.publish(MON)
    books.rules(effective=TUE, tolerance={"amount": 1})
    books.day(TUE, "G5,B,-2 / G6,C,27", "S1,A,1")
    books.publish(TUE)
    assert dict(books.sql("select key, how from cleared join breaks using (break_id)")) == {
        "A": "late line", "B": "reversal", "C": "correction", "D": "matched",
    }  # fmt: skip


def test_a_timing_break_is_reported_once(books):
    books.rules(DATED)
    for day, left, right in ((MON, f"G1,A,5,{MON}", ""), (TUE, "", f"S1,A,5,{TUE}"), (WED, "", "")):
        books.day(day, left, right)
        books.publish(day)
    assert books.sql("select date, bucket from breaks order by date") == [(MON, "left_only"), (TUE, "timing_break")]
    assert books.sql("select date, how from cleared") == [(TUE, "late line")]


def test_a_carried_line_keeps_the_meaning_that_it_was_read_with(books):
    books.rules()
    books.day(MON, "G1,A,5", "")
    books.publish(MON)
    books.rules(effective=TUE, left=source("gl", PLAIN, columns={"amount": {"column": "amount", "negate": True}}))
    books.day(TUE, "", "S1,A,5")
    books.publish(TUE)
    assert books.sql(f"select id, bucket, read_on, carried from lines where date = '{TUE}' order by id") == [
        ("G1", "matched", MON, "true"),
        ("S1", "matched", TUE, "false"),
    ]


def test_opening_items_are_read_on_the_first_day_only_and_are_as_old_as_their_dates(books):
    books.rules(DATED, left={"sources": [source("gl", DATED)], "opening": [source("gl", DATED, path="open.csv")]})
    books.write("open.csv", f"{DATED}\nO1,A,5,2026-01-31\nO2,B,7,2026-02-27")
    books.day(MON, "", "S1,B,7,2026-02-27")
    books.day(TUE, "", "")
    books.ok("run", TUE)
    assert books.sql("select key, first_seen, age_days from breaks order by date") == [
        ("A", "2026-01-31", "30"),
        ("A", "2026-01-31", "31"),
    ]
    assert books.sql("select opening_count, cleared_count from roll_forward order by date") == [("2", "1"), ("1", "0")]


def test_a_day_cannot_run_before_the_one_whose_lines_it_needs(books):
    books.rules()
    books.day(TUE, "", "")
    with pytest.raises(HumanError, match=f"needs the open lines of {MON}"):
        books.publish(TUE)


def test_a_position_break_ages_only_while_it_keeps_breaking_in_whatever_order_days_ran(books):
    books.rules("id,security,quantity", kind="positions", match=[{"by": "total", "key": ["security"]}])
    for day, held in ((FRI, 3), (MON, 2), (THU, 2), (WED, 1), (TUE, 2)):
        books.day(day, f"G1,X,{held}", "S1,X,1")
        books.publish(day)
    assert books.sql("select date, first_seen from breaks order by date") == [
        (MON, MON),
        (TUE, MON),
        (THU, THU),
        (FRI, THU),
    ]


def test_carried_lines_that_a_new_wall_shuts_in_are_pointed_out(books):
    books.rules()
    books.day(MON, "G1,A,50", "")
    books.publish(MON)
    books.rules("id,reference,amount,currency", effective=TUE)
    books.day(TUE, "G2,B,1,USD", "S1,A,50,USD")
    [note] = books.publish(TUE).outcome.summary.notes
    assert note.startswith("`currency` is blank in 1 carried line and in no new line")
    books.day(WED, "", "S2,A,50,")
    assert books.publish(WED).outcome.summary.notes == ()
