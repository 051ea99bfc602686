from datetime import date

import pytest

from tieout.errors import RuleError
from tieout.evidence.glossary import Period, Unclear, load_glossary
from tieout.evidence.periods import take_period

TODAY = date(2026, 3, 13)  # a Friday
NAMED = {"go-live week": Period.model_validate({"from": "2026-03-02", "to": "2026-03-06"})}


@pytest.mark.parametrize(
    "words, meant",
    [
        ("last month", "from 2026-02-01 to 2026-02-28"),
        ("this week", "from 2026-03-09 to 2026-03-13"),
        ("last quarter", "from 2025-10-01 to 2025-12-31"),
        ("at month end", "as at 2026-02-28"),
        ("at the end of February", "as at 2026-02-28"),
        ("YTD", "from 2026-01-01 to 2026-03-13"),
        ("in December", "from 2025-12-01 to 2025-12-31"),
        ("in May 2024", "from 2024-05-01 to 2024-05-31"),
        ("in 2025", "from 2025-01-01 to 2025-12-31"),
        ("Q4", "from 2025-10-01 to 2025-12-31"),
        ("since March 3rd", "from 2026-03-03 to 2026-03-13"),
        ("before 3 Mar", "up to 2026-03-02"),
        ("between 2026-03-02 and 2026-03-04", "from 2026-03-02 to 2026-03-04"),
        ("from 2 to 4 March", "from 2026-03-02 to 2026-03-04"),
        ("on 16/02/2026", "on 2026-02-16"),
        ("on Tuesday", "on 2026-03-10"),
        ("last Friday", "on 2026-03-06"),
        ("yesterday", "as at 2026-03-12"),
        ("the last 7 days", "from 2026-03-07 to 2026-03-13"),
        ("in go-live week", "from 2026-03-02 to 2026-03-06"),
        *((day, "on 2026-03-03") for day in ("on Tuesday 3 March", "3-Mar-26", "03MAR2026", "2026/03/03", "at 3/3")),
        ("at February month end", "as at 2026-02-28"),
        ("in the first week of March", "from 2026-03-01 to 2026-03-07"),
        ("on Friday last week", "on 2026-03-06"),
        ("next Tue", "on 2026-03-17"),
        ("on the ninth of March", "on 2026-03-09"),
        ("on Tuesday and not there Monday", "on 2026-03-10"),
        ("on the 10th", "on 2026-03-10"),
        ("on the 27th", "on 2026-02-27"),
        ("recently", "from 2026-02-12 to 2026-03-13"),
        ("at 13/3", "on 2026-03-13"),
        ("two weeks ago", "as at 2026-02-27"),
        ("in the last two weeks", "from 2026-02-28 to 2026-03-13"),
        ("last night", "as at 2026-03-12"),
        ("from 3 March until 5 March", "from 2026-03-03 to 2026-03-05"),
        ("after 3 March and before 9 March", "from 2026-03-04 to 2026-03-08"),
        ("it may be INV-2026-03-02, MAR, 12-34-56, the 10 Year Treasury or 12.03", "None"),
    ],
)
def test_a_period_becomes_exact_dates(words, meant):
    assert str(take_period(f"breaks {words}?", TODAY, NAMED)[0]) == meant


@pytest.mark.parametrize(
    "words",
    [
        *("the other day", "on 03/04/2026", "on 30 February", "on 2026-13-01", "the last few days", "on 3/2", "in H1"),
        *(
            "March last year",
            "next month",
            "three months ago",
            "this FY",
        ),
    ],
)
def test_an_unclear_period_gets_a_question_back(words):
    with pytest.raises(Unclear, match=r"\?"):
        take_period(words, TODAY, {})


def test_a_date_that_reads_two_ways_is_the_one_that_the_books_can_hold():
    assert str(take_period("on 10/03/2026", TODAY, {}, date(2026, 3, 2))[0]) == "on 2026-03-10"
    with pytest.raises(Unclear):
        take_period("on 02/03/2026", TODAY, {}, date(2026, 1, 2))


@pytest.mark.parametrize(
    "text, said",
    [
        ("terms: {cash: {one_of: [petty cash]}}", "`petty cash`, which is no term"),
        ("terms: {a: {means: x, also: b}, b: {means: y}}", "`b` stands for two terms"),
        ("terms: {cash: {}}", "give either `one_of`"),
        ("periods: {audit: {from: 2026-03-02, to: 2026-03-01}}", "`to` is before `from`"),
    ],
)
def test_a_glossary_that_contradicts_itself_is_refused(books, text, said):
    books.write("glossary.yaml", text)
    with pytest.raises(RuleError, match=said):
        load_glossary(books.root)
