"""How a question is read, and what it finds in books other than the demo's."""

from datetime import date
from decimal import Decimal

import pytest
from asking import ask, run
from books import MON, TUE, Books

from tieout.database import connect
from tieout.evidence.glossary import Glossary
from tieout.evidence.periods import Span
from tieout.evidence.question import read_question
from tieout.evidence.sizes import take_sizes
from tieout.evidence.vocabulary import SKIPPED, VOCABULARY, shared_phrases

OUTLINES = {
    "cards": {
        "title": "Till against Payco",
        "kind": "transactions",
        "left": {"name": "General ledger"},
        "right": {"name": "Processor"},
    }
}


def read(text):
    return read_question(text, Glossary(), Span(date(2026, 3, 2), date(2026, 3, 13)), OUTLINES, bool)


@pytest.mark.parametrize(
    "typed, meant, step",
    [
        ("284k", "284000", 1000),
        ("$1.2m", "1200000", 100_000),
        ("seventy-five thousand", "75000", 1000),
        ("two hundred and twelve thousand", "212000", 1000),
        ("three cents", "0.03", Decimal("0.01")),
        ("about 1,300", "about 1,300", 100),
    ],
)
def test_a_rounded_figure_keeps_the_worth_of_its_last_digit(typed, meant, step):
    rounded, text = take_sizes(typed)
    assert (text, list(rounded.values())) == (meant, [step])


@pytest.mark.parametrize(
    "text, bucket",
    [
        ("What hasn't yet reached the processor?", "left_only"),
        ("in the GL but not the processor", "left_only"),
        ("What is missing from the general ledger?", "right_only"),
        ("processor-only items", "right_only"),
    ],
)
def test_a_side_is_read_by_its_own_name(text, bucket):
    assert read(text).kinds == {"on one side only": f"(recon = 'cards' and bucket = '{bucket}')"}


def test_the_longest_phrase_takes_its_words():
    assert read("What is the match rate?").topics == {"totals", "matching"}
    assert read("Which have not cleared?").kinds == {}


def test_a_word_of_a_title_is_no_unknown_name():
    question = read("Do we agree with Payco?")
    assert (question.hinted, question.required) == ({"cards"}, set())


def test_no_phrase_has_a_word_that_is_skipped():
    """Or "who gets" would be read in every "who"."""
    assert not [phrase for _, phrase in shared_phrases() if SKIPPED.intersection(phrase.split())]


def test_every_test_of_the_vocabulary_is_sql():
    entries = [entry for section in ("kinds", "leanings", "natures") for entry in VOCABULARY[section].values()]
    assert len(connect().extract_statements(";".join(f"select {entry['test']}" for entry in entries))) == len(entries)


def test_what_changed_lists_a_break_that_stayed_open_with_another_amount(tmp_path):
    books = Books(tmp_path)
    books.rules("id,reference,currency,amount")
    books.write("tieout.yaml", "roles: {blind: {can: [ask], mask: [amount]}}")
    run(books, MON, "g1,A-1,USD,100 / g2,B-2,USD,50", "s1,A-1,USD,60 / s2,B-2,USD,45")
    run(books, TUE, "g3,C-3,USD,1", "s3,A-1,USD,15 / s4,C-3,USD,1")
    [moved] = [each.content for each in ask(books, "What changed?") if "break_id" in each.content]
    assert (moved["reference"], moved["difference_before"], moved["difference"]) == ("A-1", "40.00 USD", "25.00 USD")
    assert not any("break_id" in each.content for each in ask(books, "What changed?", "blind"))
