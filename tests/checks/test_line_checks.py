from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from tieout.checks.lines import LineChecks
from tieout.lines import line_schema
from tieout.rulebook.checks import Checks

DAY = date(2026, 3, 2)


def results(settings, *lines):
    checks = LineChecks(Checks.model_validate(settings), DAY, "left")
    rows = [{"row_number": number} | line for number, line in enumerate(lines, 2)]
    checks(pa.RecordBatch.from_pylist(rows, line_schema(lines[0])), "gl.csv")
    return {result.name: result for result in checks.results() if not result.passed}


def test_plausible_lines_pass():
    line = {
        "amount": Decimal("-999999999999.99"),
        "fx_rate": None,
        "posting_date": DAY,
        "trade_date": DAY,
        "settle_date": None,
    }
    assert results({}, line) == {}


@pytest.mark.parametrize(
    ("settings", "line", "name", "blocks", "said"),
    [
        ({}, {"amount": None}, "format", True, "row 2: amount is blank"),
        ({}, {"amount": Decimal("1000000000000.01")}, "amount_range", False, "is above 1,000,000,000,000.00"),
        ({}, {"fx_rate": Decimal(0)}, "amount_range", False, "fx_rate “0” is not above zero"),
        ({"amount_range": {"min": "0"}}, {"amount": Decimal("-0.000000001")}, "amount_range", True, "is below 0.00"),
        ({"amount_range": {"min": "0"}}, {"amount": Decimal(10) ** 17}, "amount_range", False, "is above"),
        ({}, {"posting_date": date(2062, 3, 2)}, "date_logic", False, "“2062-03-02” is after 2026-03-09"),
        ({"date_logic": {"max_days_before": 1}}, {"posting_date": date(2026, 2, 28)}, "date_logic", True, "is before"),
        ({}, {"trade_date": DAY, "settle_date": date(2026, 3, 1)}, "date_logic", False, "is before the trade date"),
    ],
)
def test_a_check_warns_unless_the_rules_set_its_limit(settings, line, name, blocks, said):
    [(failed, result)] = results(settings, line).items()
    assert (failed, result.blocking) == (name, blocks) and said in result.said


def test_a_number_that_arrives_as_a_float_fails_the_format():
    checks = LineChecks(Checks(), DAY, "left")
    checks(pa.record_batch({"row_number": [2], "amount": [0.1]}), "gl.csv")
    assert not checks.results()[0].passed


def test_many_failures_are_counted_and_a_few_shown():
    said = results({"amount_range": {"max": "1"}}, *[{"amount": Decimal(2)}] * 1000)["amount_range"].said
    assert (said.count("gl.csv"), said.count("row ")) == (1, 3) and "997 more lines" in said
