"""An answer is what "Read as" says it is, and a masked field has no bearing on it. The books are a chain of shops'."""

import pytest
import yaml
from asking import ask, run
from books import MON, TUE, Books

from tieout.evidence import Context
from tieout.evidence.following import follow

FIELDS = "id,entity,account,counterparty,reference,currency,amount,description"
GLOSSARY = {
    "terms": {
        "till": {"also": ["takings"], "recon": "r", "where": {"account": "4000"}},
        "falcon": {"recon": "merger", "where": {"account": "4000"}},
        "bird": {"one_of": ["falcon"]},
    }
}
MASKS = ("entity", "account", "counterparty", "amount", "description")
ROLES = {name: {"can": ["ask"], "mask": [name]} for name in MASKS} | {"shops": {"can": ["ask"], "recons": ["r"]}}
DAYS = {
    MON: (
        "g1,LEEDS,4000,VISTAPAY,A-1,USD,1200,card takings / g2,YORK,4100,MILLBROOK,A-2,EUR,-75.50,flour invoice"
        " / g3,YORK,4000,VISTAPAY,A-3,USD,300,voucher / g4,LEEDS,4100,MILLBROOK,A-4,USD,40,yeast",
        "s4,LEEDS,4100,MILLBROOK,A-4,USD,40,yeast",
    ),
    TUE: ("g5,LEEDS,4100,MILLBROOK,A-5,USD,-9000,oven", "s3,YORK,4000,VISTAPAY,A-3,USD,300,voucher"),
}
#: For each field, other values. The amounts keep their side of the materiality limit, which every role sees.
OTHERWISE = {
    "entity": {"LEEDS": "TRURO", "YORK": "BATH"},
    "account": {"4000": "7000", "4100": "6100"},
    "counterparty": {"VISTAPAY": "ZEDCARD", "MILLBROOK": "ABBEYMILL"},
    "amount": {"1200": "-60", "-75.50": "1300", "300": "310", "-9000": "8000"},
    "description": {"flour invoice": "sugar", "oven": "mixer", "yeast": "salt"},
}


def shops_in(root, swaps=None):
    books = Books(root)
    books.rules(FIELDS)
    books.write("tieout.yaml", yaml.safe_dump({"roles": ROLES}))
    books.write("glossary.yaml", yaml.safe_dump(GLOSSARY))
    for day, sides in DAYS.items():
        run(books, day, *(",".join((swaps or {}).get(cell, cell) for cell in side.split(",")) for side in sides))
    return books


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return shops_in(tmp_path_factory.mktemp("shops"))


def told(supplied):
    """All but a break's id, which is a hash of its key."""
    evidence = [(each.content | {"break_id": None}, each.untrusted) for each in supplied]
    return supplied.understood, supplied.notes, supplied.question_back, evidence


def breaks_of(supplied):
    return {each.content["reference"] for each in supplied if "break_id" in each.content}


@pytest.mark.parametrize(
    "field, questions",
    [
        ("entity", ["How many breaks in LEEDS?", "is york off"]),
        ("account", ["Why is account 4000 off?", "How many till breaks?"]),
        ("counterparty", ["Anything with Millbrok?", "vistapay payments"]),
        ("amount", ["Smallest payment", "Breaks over 1,000", "Is there a receipt of about 1.2k?"]),
        ("description", ["the flour bill", "Did the Yeast match?", "invoise"]),
    ],
)
def test_a_role_is_told_the_same_whatever_a_masked_field_holds(shops, tmp_path, field, questions):
    other = shops_in(tmp_path, OTHERWISE[field])

    def heard(books, question):
        found = ask(books, question, field)
        rows = follow(Context.of(books.project, field), found.entry, 1) if question.endswith("A-1?") else []
        assert rows or not question.endswith("A-1?")
        return told(found), [(row.content, row.untrusted) for row in rows]

    for question in (*questions, "What is open?", "What happened to A-1?"):
        assert heard(shops, question) == heard(other, question), question


def test_a_term_of_a_reconciliation_that_a_role_does_not_see_reads_as_no_term(shops):
    for term in ("falcon", "bird"):
        hidden, unknown = (told(ask(shops, f"How many {word} breaks?", "shops")) for word in (term, "heron"))
        assert str(hidden).replace(term, "heron") == str(unknown)


def test_a_term_that_narrows_a_total_is_shown_as_typed_to_a_role_that_may_not_read_its_meaning(shops):
    found = ask(shops, "How many takings breaks?", "counterparty")
    assert "takings" in found.understood and "till" not in str(told(found)) and breaks_of(found) == {"A-1"}


@pytest.mark.parametrize(
    "question, said",
    [
        ("How many breaks aren't in USD?", "as “not in USD” does"),
        ("Which breaks are not in euros?", "as “not in euros” does"),
        ("How many breaks without a fee?", "as “without a fee” does"),
        ("Which breaks are not with Millbrook?", "as “not with Millbrook” does"),
        ("how many are not vistapay's", "as “not vistapay” does"),
        ("How many breaks with no fee?", "as “no fee” does"),
        ("How many material or overdue breaks?", "cannot be of “material or overdue”"),
        ("How many breaks under -500?", "can have no sign"),
        ("What broke on Monday 3 March?", "2026-03-03 is a Tuesday"),
    ],
)
def test_what_would_be_read_as_its_opposite_or_contradicts_itself_gets_a_question_back(shops, question, said):
    found = ask(shops, question)
    assert not found and said in found.question_back


@pytest.mark.parametrize(
    "limit, wanted",
    [
        ("no more than 1,200", {"A-1", "A-2"}),
        ("not over 1,200", {"A-1", "A-2"}),
        ("of 1,200 or less", {"A-1", "A-2"}),
        ("not less than 1,200", {"A-1", "A-5"}),
        ("between 5k and 1k", {"A-1"}),
        ("not older than 0 days", {"A-5"}),
        ("between 1 and 5 days", {"A-1", "A-2"}),
    ],
)
def test_a_limit_is_read_the_right_way_round(shops, limit, wanted):
    assert breaks_of(ask(shops, f"Breaks {limit}")) == wanted


def test_read_as_names_nothing_that_was_not_applied(shops):
    assert ask(shops, "Is A-1 in account 4100?").understood == ["reference A-1", "the newest published day"]


def test_read_as_does_not_claim_days_that_were_not_opened(shops):
    assert ask(shops, "What happened to A-4?").understood[-1] == "the newest days that have it"


def test_a_total_says_which_words_did_not_narrow_it(shops):
    assert "The totals are not narrowed by “payment”." in ask(shops, "How many payments are open?").notes
    assert not ask(shops, "How many flour breaks?").notes


def test_breaks_that_cleared_are_counted(shops):
    total = ask(shops, "How many breaks cleared on Tuesday?")[0].content
    assert (total["open_breaks"], total["no_longer_reported"]) == ("0", "1")


def test_a_list_that_is_cut_short_says_so(shops):
    assert "These are the best 1, and there is more." in ask(shops, "What happened to A-4?", most=1).notes
    assert "These are the best 1, and there is more." in ask(shops, "A-1 and A-2", most=1).notes


@pytest.mark.parametrize("question", ["What is the biggest break with Zorblax?", "Any Zorblax breaks over 100?"])
def test_a_name_that_the_books_lack_brings_no_unrelated_break(shops, question):
    found = ask(shops, question)
    assert not found and found.notes[0] == "Nothing was found."
