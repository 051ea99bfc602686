"""A restricted role gets nothing from outside its scope."""

import json

import pytest
import yaml
from asking import ask, journal_of, run
from books import MON, TUE, Books

from tieout.errors import HumanError
from tieout.evidence import Context, providers
from tieout.evidence.following import follow
from tieout.plugins import Provider
from tieout.tracing.evidence import Evidence

FIELDS = "id,entity,account,counterparty,reference,currency,amount,description"
ROLES = {
    "north": {"can": ["ask"], "entities": ["NORTH"]},
    "blind": {"can": ["ask"], "mask": ["amount", "counterparty"]},
    "viewer": {},
}
NORTH = {
    MON: ("g1,NORTH,1010,ACME,N-1,USD,5003.25,rent / g2,NORTH,1010,ACME,N-2,USD,10,", "s2,NORTH,1010,ACME,N-2,USD,10,"),
    TUE: ("g3,NORTH,1020,ACME,N-3,USD,20,", "s3,NORTH,1020,ACME,N-3,USD,20,"),
}
SOUTH = {
    MON: (
        "g5,SOUTH,2010,ZENITH,S-5,USD,7777.77,secret deal / g6,SOUTH,2010,ZENITH,S-6,CHF,66.60,",
        "s6,SOUTH,2010,ZENITH,S-6,CHF,66.60,",
    ),
    TUE: ("g7,SOUTH,1010,ACME,N-1,USD,888.88,rent", "s8,SOUTH,1020,ZENITH,S-8,CHF,99.90,"),
}
GLOSSARY = "terms: {southern: {means: Account 2010 of SOUTH, where: {entity: SOUTH}}, it: {one_of: [southern]}}"
QUESTIONS = [
    *("How many breaks are there?", "What is the total difference this month?", "What is the match rate?"),
    *("What is the biggest break?", "Why is SOUTH off?", "why is south off", "Why is account 2010 off?"),
    *("Why is account 1010 off?", "Is account 1020 reconciled?", "How many CHF breaks?", "Is there a 7777.77?"),
    *("What happened to S-6?", "What happened to N-1?", "Any breaks with Zenith?", "what about the secret deal"),
    *("How many southern breaks?", "What does southern mean?", "Is it off?", "Any news on ZENITH?"),
    *("What are the fee rules?", "What was open on Monday?", "Breaks over 6,000", "Who accepted the breaks?"),
    *("What is the price of ZENITH?", "When did the fee rules change?", "Is the zenith account off?"),
    *("Any breaks with Zenitt?", "any secrets?", "secret rents", "Is there a 7.8k break?", "What changed on Tuesday?"),
    *("about 7,800 paid out", "break 6 or S6", "was the zenith rent cleared", "the secret payment from Monday"),
    *("Which breaks grew?", "Any francs?", "What was resolved?", "smallest receipt only in the subledger"),
]


def project_of(root, *funds):
    books = Books(root)
    fees = [{"name": "ZENITH fee", "flat": 5, "when": {"account": "2010"}}] * (SOUTH in funds)
    books.rules(FIELDS, trace={"fees": fees})
    books.write("tieout.yaml", yaml.safe_dump({"roles": ROLES}))
    books.write("glossary.yaml", GLOSSARY)
    books.write("news/today.txt", "ZENITH is in trouble" * (SOUTH in funds))
    for day in (MON, TUE):
        run(books, day, *(" / ".join(fund[day][side] for fund in funds) for side in (0, 1)))
    return books


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return project_of(tmp_path_factory.mktemp("both"), NORTH, SOUTH)


def told(supplied):
    """All but the hashes of files and the clock."""
    evidence = [(each.content, each.untrusted, [(c.path, c.row_number) for c in each.citations]) for each in supplied]
    return supplied.understood, supplied.notes, supplied.question_back, evidence


def test_a_role_is_told_the_same_whether_or_not_anything_lies_outside_its_scope(both, tmp_path):
    alone = project_of(tmp_path, NORTH)
    for question in QUESTIONS:
        assert told(ask(both, question, "north")) == told(ask(alone, question, "north")), question
    [total, _] = ask(both, "How many breaks are there?", "north")
    assert (total.content["open_breaks"], total.content["net_difference"]) == ("1", "5,003.25 USD")
    assert ask(both, "How many breaks are there in USD?")[0].content["net_difference"] == "13,669.90 USD"


def test_a_masked_field_is_not_shown_added_up_or_searched(both):
    found = [ask(both, question, "blind") for question in ("How many breaks?", "Why is N-1 off?", "Did S-6 match?")]
    rows = follow(Context.of(both.project, "blind"), found[1].entry, 1)
    shown = json.dumps(
        [each.model_dump(mode="json", include={"content", "untrusted"}) for some in (*found, rows) for each in some]
    )
    assert all([*found, rows]) and not any(hidden in shown for hidden in ("003.25", "669.9", "66.6", "ACME", "ZENITH"))
    assert not any(ask(both, question, "blind") for question in ("Is there a 7777.77?", "Any breaks with Zenith?"))
    assert not any(ask(both, question, "blind") for question in ("Is there a 7.8k break?", "Any breaks with Zenitt?"))


def test_a_citation_opens_only_for_whoever_was_given_it(both):
    owners, norths = ask(both, "Why is S-5 off?"), ask(both, "Why is N-1 off?", "north")
    assert "secret deal" in follow(Context.of(both.project), owners.entry, 1)[0].untrusted["text"]
    north = Context.of(both.project, "north")
    assert [(row.content["id"], row.untrusted) for row in follow(north, norths.entry, 1)] == [
        ("g1".upper(), {"description": "rent"})
    ]
    with pytest.raises(HumanError, match="gave you no evidence"):
        follow(north, owners.entry, 1)


def test_the_journal_says_who_was_refused_what(both):
    assert "capability `ask`" in both.refused("ask", "Why is S-5 off?", "--role", "viewer", "--operator", "guest")
    entry = both.one("select max(entry) from journal where action = 'supply' and status = 'refused'")
    assert "guest (refused): Why is S-5 off?" in both.ok("ask", "--entry", entry)
    detail = journal_of(both, ask(both, "Any news on ZENITH?", "north").entry)["journal"]
    assert (detail["withheld"], detail["roles"]) == ({"news": "not called"}, {"north": {"entities": ["NORTH"]}})


def test_what_a_careless_provider_gives_is_checked_again(both, monkeypatch):
    def fetch(search):
        for name in ("public", "internal", "confidential", "pii"):
            content = {"level": name, "counterparty": "ACME"} if name == "internal" else {"level": name}
            yield Evidence(
                id=name,
                content=content,
                evidence_type="fact",
                source="crm",
                canonical_ref=name,
                recon="r",
                sensitivity=name,
            )

    monkeypatch.setattr(providers, "names", lambda kind: ["crm"])
    for scoped, role, is_agent, given in [
        (True, None, False, ["public", "internal", "confidential", "pii"]),
        (True, None, True, ["public", "internal", "confidential"]),
        (True, "blind", False, ["public", "internal"]),
        (False, "blind", False, []),
    ]:
        monkeypatch.setattr(providers, "find_provider", {"crm": Provider("crm", "1", fetch, bool, scoped=scoped)}.get)
        found = ask(both, "hello", role, is_agent=is_agent)
        assert [each.id for each in found] == given and ("ACME" in str(found)) == (role is None)
