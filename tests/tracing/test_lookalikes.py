"""Books in which a cause fits the figures and is not the true one, each beside books in which it is."""

import pytest
from books import DATED, FRI, MON, THU, TUE, WED, source

from tieout.days.plan import Request

AT_ONCE = {"lag_days": 0}


def proved(day):
    return {line: cause for line, cause in day.proved.items() if cause}


def test_a_partner_under_another_reference_is_not_missing(books, traced):
    fields = "id,entity,reference,security,currency,quantity,amount,base_amount,fee,batch"
    books.rules(fields, trace=AT_ONCE)
    cases = {
        "CENT": (["A,,EUR,,1000.00,1,,"], ["B,,EUR,,1000.01,2,,"]),
        "NET": (["C,,EUR,,2000,3,,"], ["D,,EUR,,1975,4,25,"]),
        "FILLS": (["E,,EUR,,410,5,,", "E,,EUR,,620,6,,"], ["F,,EUR,,1030,7,,"]),
        "BULK": (["G,,EUR,,71,8,,", "H,,EUR,,72,9,,", "I,,EUR,,73,10,,"], ["J,,EUR,,216,12,,"]),
        "BATCH": (["K,,EUR,,81,13,,P", "L,,EUR,,82,14,,P"], ["M,,EUR,,163,15,,"]),
        "IN DOLLARS": (["N,,USD,,3300,3300,,"], ["O,,EUR,,3000,3300,,"]),
        "PRICE": (["P,ABC,EUR,70,7000,16,,"], ["Q,ABC,EUR,70,7012.60,17,,"]),
        "NONREF": (["R,,EUR,,5000,18,,"], ["NONREF,,EUR,,4985,19,,"]),
        "UNRELATED": (["S,ABC,EUR,70,6000,20,,"], ["T,ABC,EUR,70,6500,21,,"]),
    }
    gl, sub = ([f"{name},{name},{row}" for name, case in cases.items() for row in case[side]] for side in (0, 1))
    traced(" / ".join([*gl, "BESIDE,BATCH,U,,EUR,,99,22,,Q"]), " / ".join(sub))
    rows = traced("", "", TUE).rows("select id, proved_cause from break_lines join verdicts using (break_id)")
    assert sorted(row["id"] for row in rows if row["proved_cause"]) == ["BESIDE", "UNRELATED", "UNRELATED"]


@pytest.mark.parametrize("measure", ["amount", "base_amount"])
def test_some_of_a_days_lines_that_add_up_to_one_on_the_other_side_are_not_missing(books, traced, measure):
    books.rules(f"id,reference,{measure}", trace=AT_ONCE)
    traced("G1,A,101 / G2,B,203 / G3,C,1009 / G4,D,2017 / G5,E,4027 / G6,F,50000", "S1,X,304 / S2,Y,7053")
    assert proved(traced("", "", TUE)) == {"G6": "missing"}


def test_no_set_of_open_lines_that_adds_up_is_missing(books, traced):
    books.rules("id,entity,reference,amount", trace=AT_ONCE)
    many = [1000 + 7 * n for n in range(30)]
    cases = {
        "FIVE": ([101, 2003, 407, 8009, 16001], [26521], 50000),
        "ROUND": ([100, 200], [300], 7),
        "NETTED": ([7031, -2017, 11], [5025], 301),
        "MANY": (many, [sum(many[::3])], 20000),
    }
    gl, sub = (
        [f"{name},{name},{name}{side}X{n},{size}" for name, case in cases.items() for n, size in enumerate(case[side])]
        for side in (0, 1)
    )
    gl += [f"BESIDE {name},{name},{name},{case[2]}" for name, case in cases.items()]
    gl += ["SHORT,SHORT,A,100", "REST,SHORT,B,31", "REST,SHORT,C,19", "BESIDE SHORT,SHORT,D,3"]
    traced(" / ".join(gl), " / ".join([*sub, "SHORT,SHORT,A,150"]))
    rows = traced("", "", TUE).rows("select id, proved_cause from break_lines join verdicts using (break_id)")
    assert {row["id"] for row in rows if row["proved_cause"]} == {f"BESIDE {name}" for name in (*cases, "SHORT")}


def test_a_set_of_open_lines_that_adds_up_to_a_set_on_the_other_side_is_not_missing(books, traced):
    books.rules("id,entity,reference,amount", trace=AT_ONCE)
    cases = {
        "TWO": (["311.10", "720.45"], ["450.20", "581.35"]),
        "THREE": ([101, 2003, 407], [1300, 1200, 61, -50]),
        "MANY": ([1000 + 2 * n for n in range(10)], [1101 + 2 * n for n in range(9)]),
        "UNEQUAL": (["311.10", "720.45"], ["450.20", "581.45"]),
    }
    gl, sub = (
        [f"{name},{name},{name}{side}X{n},{size}" for name, case in cases.items() for n, size in enumerate(case[side])]
        for side in (0, 1)
    )
    traced(" / ".join([*gl, *(f"BESIDE {name},{name},{name},90000" for name in cases)]), " / ".join(sub))
    rows = traced("", "", TUE).rows("select id, proved_cause from break_lines join verdicts using (break_id)")
    assert {row["id"] for row in rows if row["proved_cause"]} == {"UNEQUAL", *(f"BESIDE {name}" for name in cases)}


def test_one_field_of_a_longer_key_may_be_wrong(books, traced):
    books.rules("id,reference,desk,amount", match=[{"by": "key", "key": ["reference", "desk"]}], trace=AT_ONCE)
    traced("G1,A,X,100 / G2,B,X,7", "S1,A,Y,98")
    assert proved(traced("", "", TUE)) == {"G2": "missing"}


def test_references_that_matching_ignores_tell_no_lines_apart(books, traced):
    books.rules(DATED, match=[{"by": "amount"}], trace=AT_ONCE)
    traced(f"G1,INV1,100,{MON} / G2,INV2,-6,{MON}", f"S1,BANK7,98,{MON}")
    assert proved(traced("", "", TUE)) == {"G2": "missing"}


def test_what_was_cancelled_or_has_only_just_come_is_not_missing(books, traced):
    books.rules(trace=AT_ONCE)
    traced("G1,B,7 / G2,C,9 / G5,D,3 / G6,D,-3", "S1,A,5 / S2,A,-5")
    assert proved(traced("G3,A,5 / G4,B,8 / G7,D,3", "", TUE)) == {"G2": "missing"}
    assert proved(traced("", "", WED)) == dict.fromkeys(("G1", "G2", "G4", "G7"), "missing")


def test_a_restated_day_is_searched_again(books, traced):
    books.rules(trace=AT_ONCE | {"look_back_days": 1})
    traced("G1,Z,5", "S1,Z,5")
    traced("", "", TUE)
    traced("G2,A,7 / G3,B,9", "", WED)
    assert proved(traced("", "", THU)) == {"G2": "missing", "G3": "missing"}
    traced("G1,A,5", "S1,A,5", MON, Request(mode="restate", reason="wrong reference"))
    day = traced("", "", FRI)
    assert proved(day) == {"G3": "missing"} and day.reproduces()


def test_a_charge_or_dividend_that_both_sides_have_is_in_neither_alone(books, traced):
    books.write("actions.csv", f"security,ex_date,cash\nABC,{MON},0.25")
    actions = [{"path": "actions.csv", "columns": {"cash": "cash"}}]
    ledger = source("gl", "id,reference,security,amount")
    books.rules("id,reference,security,quantity,amount,fee", left=ledger, trace={"corporate_actions": actions})
    day = traced(
        "G1,JE1,,,-25, / G2,JE2,ABC,400,100,",
        "S1,CHG1,,,-25,25 / S2,DIV1,ABC,400,100, / S3,CHG2,,,-30,30 / S4,DIV2,ABC,800,200,",
    )
    assert proved(day) == {"S3": "fee", "S4": "corporate_action"}


def test_an_accruals_second_line_is_no_duplicate(books, traced):
    books.rules("id,reference,amount,trade_date,posting_date", trace=AT_ONCE)
    monday = f"X,LOAN,27.4,{MON},{MON} / Y,BUY,9,{MON},{MON}"
    traced(monday, monday)
    day = traced(f"G1,LOAN,27.4,{MON},{TUE} / G2,BUY,9,{MON},{MON}", "", TUE)
    assert proved(day) == proved(traced("", "", WED)) == {"G2": "duplicate"}
    assert day.of["G1"]["suspected_cause"] == "duplicate"


@pytest.mark.parametrize(("fields", "traded"), [("", ""), (",trade_date", f",{MON}")])
def test_with_no_posting_date_only_a_repeat_of_the_same_day_is_a_duplicate(books, traced, fields, traded):
    books.rules(f"id,reference,amount{fields}", trace=AT_ONCE)
    loan, slow, buy = (f"{line}{traded}" for line in ("LOAN,27.4", "SLOW,3", "BUY,9"))
    traced(f"X,{loan} / X,{slow}", f"X,{loan}")
    day = traced(f"G1,{loan} / G2,{slow} / G3,{buy} / G3,{buy}", f"X,{slow} / X,{buy}", TUE)
    assert proved(day) == proved(traced("", "", WED)) == {"G3": "duplicate"}
    assert day.of["G1"]["suspected_cause"] == "duplicate"


def test_a_second_payment_that_the_bank_shows_without_its_reference_is_no_duplicate(books, traced):
    books.rules()
    day = traced("G1,A,5 / G2,A,5 / G3,B,6 / G4,B,6 / G5,C,7 / G6,C,7", "S1,A,5 / S2,,5 / S3,B,6 / S4,N/A,6 / S5,C,7")
    assert proved(day) == {"G6": "duplicate"}


def test_a_duplicate_in_a_total_beside_lines_that_both_sides_repeat(books, traced):
    books.rules("id,account,reference,amount", match=[{"by": "total", "key": ["account"]}])
    fills = "X,1,B,7 / X,1,B,7"
    assert proved(traced(f"X,1,A,5 / X,1,A,5 / {fills}", f"X,1,A,5 / {fills}")) == {"X": "duplicate"}


def test_half_a_fill_after_a_split_is_not_the_split(books, traced):
    books.write("actions.csv", "security,ex_date,new,old\nABC,2026-02-20,2,1")
    books.rules("id,reference,security,quantity,trade_date", trace={"corporate_actions": [{"path": "actions.csv"}]})
    day = traced(f"A,A,ABC,100,{MON} / B,B,ABC,100,2026-02-19", f"A,A,ABC,50,{MON} / B,B,ABC,50,2026-02-19")
    assert proved(day) == {"B": "corporate_action"}


def test_zeros_after_a_decimal_point(books, traced):
    books.rules("id,security,quantity", kind="positions", match=[{"by": "total", "key": ["security"]}])
    day = traced("A,T 4.05 2030,1000 / B,7203.0,500 / C,X.01,70", "A,T 4.5 2030,1000 / B,7203,500 / C,X.1,70")
    assert proved(day) == {"B": "data_quality", "C": "data_quality"}
