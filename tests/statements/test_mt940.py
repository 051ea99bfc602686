"""MT940 and MT942, field by field."""

from datetime import date
from decimal import Decimal

import pytest
from statement_files import read, refused


def statement(*rows, closing=":62F:C260302EUR100,"):
    return "\n".join([":20:S1", ":25:DE89/123", ":28C:1/1", ":60F:C260227EUR100,", *rows, closing, "-", ""])


def unchecked(*rows):
    return read("mt940", statement(*rows), balance_check=False)


def test_an_entry_fills_the_standard_fields():
    content = statement(
        ":61:2603030302DR12,5NTRFINV-1//BANK-9",
        ":86:177?00TRANSFER?20SVWZ+Rent for Ma",
        "?21rch?32Acme Hold?33ings",
        closing=":62F:C260302EUR87,50",
    )
    [line] = read("mt940", content).lines
    assert line == {
        "row_number": 5,
        "id": "BANK-9",
        "account": "DE89/123",
        "currency": "EUR",
        "reference": "INV-1",
        "counterparty": "ACME HOLDINGS",
        "amount": Decimal("-12.5"),
        "posting_date": date(2026, 3, 2),
        "settle_date": date(2026, 3, 3),
        "description": "TRANSFER SVWZ+Rent for March",
    }


@pytest.mark.parametrize(
    "mark, amount", {"C": 5, "D": -5, "RC": -5, "RD": 5, "CR": 5, "DR": -5, "RCR": -5, "CD": 5}.items()
)
def test_marks_and_funds_codes(mark, amount):
    assert unchecked(f":61:260302{mark}5,NTRFNONREF").of("amount", "reference", "id") == [
        (amount, None, "2026-03-02/1")
    ]


@pytest.mark.parametrize(
    "dates, posted, settled",
    [
        ("2512310102", "2026-01-02", "2025-12-31"),
        ("2601021231", "2025-12-31", "2026-01-02"),
        ("2602300302", "2026-03-02", "2026-02-28"),
        ("260302    ", "2026-03-02", "2026-03-02"),
    ],
)
def test_dates(dates, posted, settled):
    [line] = unchecked(f":61:{dates}C5,NTRFX").lines
    assert (str(line["posting_date"]), str(line["settle_date"])) == (posted, settled)


@pytest.mark.parametrize(
    "own, text, reference",
    [
        ("NONREF", "166?00CREDIT?20EREF+E2E-0?2101?22SVWZ+Rent", "E2E-001"),
        ("EREF", "/EREF/A/1/2026//CNTP/NL01/BIC/Acme///REMI/x", "A/1/2026"),
        ("NONREF", "166?20EREF+NOTPROVIDED?21SVWZ+Rent", None),
        ("OWN", "/EREF/OTHER/", "OWN"),
    ],
)
def test_the_reference_may_be_in_field_86(own, text, reference):
    assert unchecked(f":61:260302C5,NTRF{own}", f":86:{text}").of("reference") == [reference]


def test_text_that_looks_like_a_tag_stays_text():
    read = unchecked(":61:260302C5,NTRFX", ":86:Card payment at 10", ":12:30 Berlin", "-1 discount")
    assert read.of("description") == ["Card payment at 10 :12:30 Berlin -1 discount"]


@pytest.mark.parametrize("entry", ["260302C1.000NTRFX", "260302C1,000,5NTRFX", "260302C1,O5NTRFX", "261302C1,NTRFX"])
def test_a_doubtful_entry_is_refused_even_with_no_balance_check(entry):
    assert "row 5" in refused("mt940", statement(f":61:{entry}"), balance_check=False)


def test_pages_join_and_a_missing_last_page_is_refused():
    first = statement(":61:260302C5,NTRFX", closing=":62M:C260302EUR105,")
    second = ":20:S1\n:25:DE89/123\n:28C:1/2\n:60M:C260302EUR105,\n:61:260302D110,NTRFY\n:62F:D260302EUR5,\n"
    assert read("mt940", first + second).balances == [("DE89/123", "EUR", 100, -5)]
    assert "next page" in refused("mt940", first)


def test_a_day_with_no_entries_still_has_balances():
    quiet = read("mt940", "BANKNL2A\n" + statement())
    assert (quiet.lines, quiet.balances) == ([], [("DE89/123", "EUR", 100, 100)])
    assert quiet.aside == [(1, "skipped", "outside any message")]


INTERIM = ":20:R\n:25:A\n:28C:1\n:34F:EURD0,\n:13D:2603021200+0100\n:61:260302RC2,NTRFX\n:61:260302EC9,NTRFY\n"


def test_an_interim_report_excludes_what_is_only_expected():
    report = read("mt940", INTERIM + ":90D:1EUR2,\n:90C:1EUR9,\n")
    assert (report.of("amount", "currency"), report.balances) == ([(-2, "EUR")], [])
    assert report.aside == [(7, "excluded", "expected, not booked")]


def test_an_interim_report_needs_no_totals():
    assert read("mt940", INTERIM).of("amount") == [-2]


@pytest.mark.parametrize(
    "end, cause", [("-\n" + INTERIM, "cut off"), (":90D:2EUR2,", "counts 2 debits"), (":90D:1EUR3,", "3.00")]
)
def test_an_interim_report_must_be_whole(end, cause):
    assert cause in refused("mt940", INTERIM + end)


def test_the_rules_can_filter_and_remap():
    content = statement(":61:260302C5,NCHGX", ":61:260302D5,NTRFY")
    got = read("mt940", content, where="code = 'NTRF'", columns={"amount": {"column": "amount", "negate": True}})
    assert (got.of("reference", "amount"), got.aside[0][:2]) == ([("Y", 5)], (5, "excluded"))


def test_a_space_after_every_row_splits_no_reference():
    clean = statement(":61:260302C0,NTRFNONREF", ":86:166?20EREF+INV-77", "?21120455")
    assert read("mt940", clean.replace("\n", " \n")).of("reference") == ["INV-77120455"]
