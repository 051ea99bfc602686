"""What each proof proves on one day, and what it must not. Cases share a day, each under its own reference."""

import pytest
from books import FRI, MON, NEXT_MON, SAT, TUE, WED, source

FIELDS = "id,reference,account,security,currency,quantity,amount,fx_rate,base_amount,fee,posting_date"
TRADE = dict(zip(FIELDS.split(",")[1:], f"T-00#,11410,ABC,EUR,10,1000.00,1.10,1100.00,,{MON}".split(","), strict=True))


def t(amount="1000.00", base="1100.00", rate="1.10", **changes):
    return TRADE | {"amount": amount, "base_amount": base, "fx_rate": rate} | changes


def check(books, traced, cases, fields=FIELDS, **settings):
    """Each case is its left lines, its right lines and the cause to be proved of all its breaks."""
    sides = [], []
    for number, (name, (*lines, _)) in enumerate(cases.items(), 11):
        for rows, trades in zip(sides, lines, strict=True):
            for trade in trades if isinstance(trades, list) else [trades]:
                rows.append(",".join([name, *(trade[f].replace("#", f"{number}7") for f in fields.split(",")[1:])]))
    books.rules(fields, **settings)
    day = traced(*(" / ".join(rows) for rows in sides))
    found = {name: set() for name in cases}
    for row in day.rows("select id, proved_cause from break_lines join verdicts using (break_id)"):
        found[row["id"].lower()].add(row["proved_cause"])
    assert found == {name: {cause} for name, (*_, cause) in cases.items()}
    assert all(day.column("suspected_cause").values()) and all(day.column("owner").values())
    return day


def test_fees(books, traced):
    gross, fee = ("1004.50", "1104.95"), "4.50"
    fills = [t("400", "440", quantity="4", fee="2"), t("600", "660", quantity="6", fee="2.5")]
    vast = t("9" + "0" * 17, "99" + "0" * 16, fee=fee)
    day = check(books, traced, {
        "right": (t(*gross), t(fee=fee), "fee"),
        "left": (t(*gross, fee=fee), t(), "fee"),
        "negative": (t("995.50", "1095.05"), t(fee="-4.50"), "fee"),
        "both": (t(*gross, fee=fee), t(fee=fee), "fee"),
        "unequal": (t(*gross, fee="7.50"), t(fee="3"), "fee"),
        "not in base": (t("1004.50"), t(fee=fee), "fee"),
        "fills": (t(*gross), fills, "fee"),
        "one fill's": (t("1002", "1102.2"), fills, None),
        "its own line": ([], t("-4.50", "-4.95", quantity="0", fee=fee), "fee"),
        "near": (t("1004.60", "1105.06"), t(fee=fee), None),
        "twice": (t("1009", "1109.90"), t(fee=fee), None),
        "base is off too": (t("1004.50", "1105.95"), t(fee=fee), None),
        "quantity is off too": (t(*gross, quantity="11"), t(fee=fee), None),
        "late": (t(*gross, posting_date=WED), t(fee=fee), "fee+timing"),
        "or the sign": (t("2.25", "2.48"), t("-2.25", "-2.48", fee=fee), None),
        "vast": (t("900000000000000004.5", "990000000000000004.95"), vast, "fee"),
        "vast and a cent off": (t("900000000000000004.52", "990000000000000004.97"), vast, None),
    })  # fmt: skip
    assert day.of["RIGHT"]["explanation"] == "Fee: the fee of 4.50 that sub shows is in one side's amount only."
    assert day.of["RIGHT"]["steps"] == ["gl amount 1,004.50 − 4.50 = 1,000.00", "nothing is left"]
    assert day.of["RIGHT"]["citations"] == [
        {"record": "line:2000000000", "field": "fee", "source": f"inbox/sub/{MON}.csv, row 2"}
    ]
    assert day.of["RIGHT"]["left_record"] == (
        f"inbox/gl/{MON}.csv, row 2; entry RIGHT; reference T-00117; posted {MON}; rate 1.1"
    )
    assert "still a difference of 0.10 in the amount" in day.of["NEAR"]["rejected"][0]
    assert "nothing says which" in day.of["OR THE SIGN"]["rejected"][0]
    assert day.of["NEAR"]["explanation"].startswith("Not proved. It may be fee")


def test_a_wide_tolerance_makes_no_proof_of_a_near_miss(books, traced):
    check(books, traced, {
        "the rest is inside": (t("1052"), t(fee="4.50"), None),
        "nearly all": (t("1060.02"), t(fee="60"), "fee"),
        "nearly opposite": (t("-990"), t(), None),
    }, "id,reference,amount,fee", tolerance={"amount": 50})  # fmt: skip


def test_rates(books, traced):
    day = check(books, traced, {
        "plain": (t(base="1120", rate="1.12"), t(), "fx"),
        "again": (t("50", "56", "1.12"), t("50", "55"), "fx"),
        "rounded": (t("1234.57", "1386.92", "1.1234"), t("1234.57", "1358.03"), "fx"),
        "inverse": (t(base="1250", rate="0.8"), t(), "fx"),
        "yen": (t("1000.37", "163310", "163.25"), t("1000.37", "162060", "162"), "fx"),
        "fills": ([t("400", "448", "1.12", quantity="4"), t("600", "678", "1.13", quantity="6")], t(), "fx"),
        "with a fee": (t("1004.50", "1125.04", "1.12"), t(fee="4.50"), "fee+fx"),
        "with a sign": (t("-1000", "-1120", "1.12"), t(), "data_quality+fx"),
        "part": (t(base="1127", rate="1.12"), t(), None),
        "both off alike": (t(base="1127", rate="1.12"), t(base="1107"), None),
        "same rate": (t(base="1120"), t(), None),
        "no rate": (t(base="1120", rate=""), t(), None),
        "idle": (t(rate="1.1000001", posting_date=TUE), t(), "timing"),
    })  # fmt: skip
    assert day.of["PLAIN"]["finding"] == "3 breaks, proved: gl converted EUR at 1.12 and sub at 1.1."
    assert day.of["ROUNDED"]["finding"] is None and day.of["NO RATE"]["suspected_cause"] == "fx"


def test_rates_that_are_compared_prove_themselves(books, traced):
    check(books, traced, {
        "rates": (t(rate="1.12"), t(), "fx"),
        "and the amount": (t("1001", rate="1.12"), t(), None),
        "and a fee": (t("1001", rate="1.12"), t(fee="1"), "fee+fx"),
    }, "id,reference,amount,fx_rate,fee", tolerance={"fx_rate": "0.001"})  # fmt: skip


def test_dates_count_as_matching_counts_them(books, traced):
    gross = ("1004.50", "1104.95")
    day = check(books, traced, {
        "apart": (t(posting_date=WED), t(), "timing"),
        "month end": (t(posting_date="2026-02-26"), t(), "timing"),
        "inside": (t(*gross, posting_date=TUE), t(fee="4.50"), "fee"),
        "over a weekend": (t(*gross, posting_date=FRI), t(fee="4.50", posting_date=NEXT_MON), "fee"),
        "from a closed day": (t(*gross, posting_date=SAT), t(fee="4.50", posting_date="2026-03-10"), "fee"),
        "outside": (t(*gross, posting_date=WED), t(fee="4.50"), "fee+timing"),
        "years": (t(*gross, posting_date="1970-01-01"), t(fee="4.50", posting_date="2099-12-31"), "fee+timing"),
        "and unexplained": (t("1200", "1320", posting_date=WED), t(), None),
    }, match=[{"by": "key", "key": ["reference"], "within_days": 1}])  # fmt: skip
    assert day.of["MONTH END"]["explanation"].endswith("across a month end.")


def test_signs_and_units(books, traced):
    check(books, traced, {
        "all": (t("-1000", "-1100", quantity="-10"), t(), "data_quality"),
        "amount": (t("-1000", "-1100"), t(), "data_quality"),
        "quantity": (t(), t(quantity="-10"), "data_quality"),
        "base": (t(base="-1100"), t(), "data_quality"),
        "cents": (t("100000", "110000"), t(), "data_quality"),
        "thousands": (t("1", "1.10"), t(), "data_quality"),
        "lots": (t(quantity="1000"), t(), "data_quality"),
        "both at once": (t("-100000", "-110000"), t(), "data_quality"),
        "cents with a fee": (t("100450", "110495"), t(fee="4.50"), "data_quality+fee"),
        "nearly cents": (t("100000.40", "110000.44"), t(), None),
        "tenfold": (t(quantity="100"), t(), None),
        "nearly opposite": (t("-1000.05", "-1100.06"), t(), None),
    })  # fmt: skip


def test_counterparts(books, traced):
    fills = [t("400", "440", quantity="4"), t("600", "660", quantity="6", reference="T#")]
    day = check(books, traced, {
        "account": (t(account="11420"), t(), "mapping"),
        "moved zero": (t(account="11401"), t(), "mapping"),
        "a cent apart": (t("1000.01", account="11420"), t(), "mapping"),
        "punctuation": (t(reference="T00#"), t(), "data_quality"),
        "zeros": (t(reference="T-#"), t(), "data_quality"),
        "zeros of the account": (t(account="011410"), t(), "data_quality"),
        "zeros of the security": (t(security="724F101"), t(security="00724F101"), "data_quality"),
        "one fill respelt": (t(), fills, "data_quality"),
        "trailing zero": (t(reference="T-00#0"), t(), None),
        "digits regrouped": (t(reference="#-1-23"), t(reference="#-12-3"), None),
        "rival": (t(account="11420"), [t(), t(account="11430")], None),
        "rival spelling": (t(account="11420"), [t(), t(account="11420", reference="T#")], None),
        "and the amount": (t("1001", "1101.10", account="11420"), t(), None),
        "and the date": (t(account="11420", posting_date=WED), t(), None),
        "and the security": (t(account="11420", security="XYZ"), t(), None),
        "spelling and amount": (t("9", "9.9", reference="T#"), t(), None),
        "and the spelling": (t(account="11420", reference="T00#"), t(), None),
        "opposite": (t("-1000", "-1100", account="11420", quantity="-10"), t(), None),
        "same side": ([t(account="11420"), t("-1000", "-1100", quantity="-10")], [], None),
        "no reference": (t(account="11420", reference=""), t(reference=""), None),
        "a placeholder": (t("7", "7.7", account="11420", reference="NONREF"), t("7", "7.7", reference="NONREF"), None),
    })  # fmt: skip
    assert day.of["ACCOUNT"]["explanation"] == "Mapping: gl has it in account 11420 and sub in account 11410."
    assert day.of["RIVAL"]["suspected_cause"] == "mapping"
    assert day.of["SPELLING AND AMOUNT"]["suspected_cause"] == "data_quality"


def test_duplicates(books, traced):
    check(books, traced, {
        "left": ([t(), t()], t(), "duplicate"),
        "right": (t(), [t(), t(), t()], "duplicate"),
        "with a fee": ([t("1004.50", "1104.95")] * 2, t(fee="4.50"), "duplicate+fee"),
        "neither matched": ([t(), t()], [], None),
        "another day": ([t(), t(posting_date=WED)], t(), None),
        "another size": ([t(), t(quantity="11")], t(), None),
        "another account": ([t(), t(account="11420")], t(), None),
        "or the other account's": ([t(), t()], [t(), t(account="11420")], None),
        "a placeholder": ([t(reference="NONREF")] * 2, t(reference="NONREF"), None),
    })  # fmt: skip


def test_totals_compare_no_dates_and_hold_duplicates(books, traced):
    check(books, traced, {
        "fee": (t("1004.50", account="#", posting_date=WED), t(account="#", fee="4.50"), "fee"),
        "repeat": ([t(account="#")] * 2 + [t("5", account="#", reference="U")], t("1005", account="#"), "duplicate"),
        "like amounts": ([t(account="#"), t(account="#", reference="U")], t(account="#"), None),
    }, "id,reference,account,amount,fee,posting_date", match=[{"by": "total", "key": ["account"]}])  # fmt: skip


def test_an_equal_amount_in_another_account_proves_nothing_without_a_key(books, traced):
    cases = {"moved": (t(account="11420"), t(), None)}
    check(books, traced, cases, "id,account,amount,posting_date", match=[{"by": "amount"}])


def test_rivals_without_references_are_not_taken_for_respellings(books, traced):
    books.rules("id,amount,fee,posting_date", match=[{"by": "amount"}])
    day = traced(f"G1,75,,{MON} / G2,75,,{MON} / G3,-4,4,{MON} / G4,-4,4,{MON}", f"S1,75,,{MON}")
    assert day.column("suspected_cause") == dict.fromkeys(("G1", "G2", "S1"), "timing") | {"G3": "fee", "G4": "fee"}
    assert "possible partners" in day.of["S1"]["explanation"] and day.proved["G3"] == "fee"


def test_fields_of_ones_own_and_of_one_side_only(books, traced):
    books.rules(
        "id,trade no,amount,fee",
        left=source("gl", "id,trade no,amount"),
        match=[{"by": "key", "key": ["trade no"]}],
    )
    day = traced("G1,A-1,5, / G2,B,12, / G3,C,7, / G4,C,7,", "S1,A1,5, / S2,B,10,2 / S3,C,7,")
    assert day.proved == {"G1": "data_quality", "S1": "data_quality", "G2": "fee", "S2": "fee", "G4": "duplicate"}


def test_a_day_without_breaks(books, traced):
    books.rules()
    day = traced("G1,A,5", "S1,A,5")
    assert day.usage == {"breaks": 0, "proved": 0, "findings": 0} and day.reproduces()


def test_a_huge_break_gets_a_hypothesis_and_a_note(books, traced):
    books.rules("id,reference,amount,fee")
    day = traced(" / ".join(f"G,A,{n}," for n in range(1001)), "S,A,500499,1")
    assert day.proved == {"G": None, "S": None} and "more than 1,000 lines" in day.notes[-1]


def test_fees_too_large_to_add_up_cost_only_their_own_breaks_a_proof(books, traced):
    books.rules("id,reference,amount,fee")
    gl = [f"G{name},{name},{n + 1},{sign}{'9' * 18}" for name, sign in ("A+", "B-") for n in range(200)]
    day = traced(" / ".join([*gl, "GC,C,12,"]), "SA,A,20099,1 / SB,B,7000, / SC,C,10,2")
    assert day.proved == dict.fromkeys(("GA", "SA", "GB", "SB")) | {"GC": "fee", "SC": "fee"}
    assert day.notes[-1].endswith("maps as `fee`), on which no proof was tried: 2.")


@pytest.mark.parametrize("own", ["number,source,record", "value,name,identity", "walls,due,is_alike"])
def test_a_field_of_ones_own_may_have_any_name(books, traced, own):
    books.rules(f"id,reference,amount,{own}", match=[{"by": "key", "key": ["reference", own.partition(",")[0]]}])
    day = traced("G1,A,5,7,X,Y / G2,A,5,7,X,Y / G3,B,6,07,X,Y / G4,A,5,7,X,Z", "S1,A,5,7,X,Y / S3,B,6,7,X,Y")
    assert day.proved["G3"] == "data_quality" and day.of["G3"]["citations"][0]["source"].endswith("row 4")
    assert traced("G5,C,9,1,X,Y / G6,C,9,1,X,Y", "S5,C,9,1,X,Y", TUE).proved["G6"] == "duplicate"


def test_figures_beyond_a_floats_digits_are_screened_exactly(books, traced):
    huge = "900000000000000000"
    books.rules("id,reference,quantity,amount,fee")
    day = traced(
        f"A,A,1,{huge}.75, / B,B,{huge},1, / C,C,1,-{huge},",
        f"A,A,1,{huge}.25,0.5 / B,B,0.000000000000000001,1, / C,C,1,{huge[:-2]}.000000000000000001,",
    )
    assert day.proved == {"A": "fee", "B": None, "C": None}
