"""MT535."""

from decimal import Decimal

import pytest
from statement_files import mt535_holding, mt535_page, read, refused

SHARES = mt535_holding("ISIN NO0000000001\n/GB/B000001\nFJORD ASA", ":93B::AGGR//UNIT/N10,5", ":19A::HOLD//NNOK99,")


def test_a_holding_and_its_sub_account():
    page = mt535_page(
        ":16R:SUBSAFE", ":97B::SAFE//ABRD/SUB/1", SHARES, ":16S:SUBSAFE", ":16R:SUBSAFE", SHARES, ":16S:SUBSAFE"
    )
    got = read("mt535", page, columns={"amount": "holding_value", "currency": "holding_currency"})
    assert got.of("row_number", "account") == [(10, "SUB/1"), (19, "ACCT0")]
    holding = ("NO0000000001", Decimal("-10.5"), -99, "NOK", "FJORD ASA")
    assert got.of("security", "quantity", "amount", "currency", "description") == [holding] * 2


def test_a_bond_is_held_at_its_face_amount():
    bond = mt535_holding("/US/000000AA1", ":93B::AGGR//AMOR/40,", ":93B::AGGR//FAMT/100,", ":93B::AVAI//FAMT/70,")
    assert read("mt535", mt535_page(bond)).of("id", "quantity") == [("000000AA1", 100)]


def test_an_account_that_holds_nothing():
    assert read("mt535", mt535_page(general=[":17B::ACTI//N"])).lines == []


def test_a_file_holds_a_page_once():
    assert "is repeated" in refused("mt535", mt535_page(SHARES) * 2)


@pytest.mark.parametrize(
    "content, cause",
    [
        (mt535_page(SHARES, general=[":22F::CODE//DELT"]), "only changes"),
        (mt535_page(SHARES).replace("NEWM", "CANC"), "cancels"),
        (mt535_page(general=[":17B::ACTI//Y"]), "lists none"),
        (mt535_page(mt535_holding("ISIN X", ":93B::AVAI//UNIT/1,")), "no aggregate balance"),
        (mt535_page(mt535_holding("ISIN X", ":93B::AGGR//UNIT/1.000,")), "1.000,"),
        (mt535_page(SHARES, ":16R:ADDINFO", ":19A::HOLP//NOK99,", ":16S:ADDINFO"), "page's value"),
    ],
)
def test_refusals(content, cause):
    assert cause in refused("mt535", content)
