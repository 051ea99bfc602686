"""The demo, asked by people and by a real MCP client."""

import asyncio
import csv
import json
import os
import random
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from asking import ask, journal_of
from mcp import Client, StdioServerParameters

from tieout.evidence import Context, supply
from tieout.evidence.providers.records import MASKED_FILE
from tieout.review.access import Person
from tieout.review.settings import Role

#: Model-labelled. A record is right if it holds every part, between ` & `, of one of the alternatives, between ` | `.
QUESTIONS = list(csv.DictReader((Path(__file__).parent / "questions.csv").read_text(encoding="utf-8").splitlines()))
#: Each takes a quarter of a second, so only this many of a set are asked unless TIEOUT_ALL_QUESTIONS is set.
MOST_ASKED = 50


@pytest.mark.parametrize("name", sorted({row["set"] for row in QUESTIONS}))
def test_the_right_record_is_in_the_top_three_for_nine_in_ten(demo, name):
    def is_answered(row):
        shown = {"id", "recon", "content", "untrusted"}
        top = [each.model_dump_json(include=shown) for each in ask(demo, row["question"])[:3]]
        rights = [right.split(" & ") for right in row["the right record holds"].split(" | ")]
        return any(all(part in record for part in right) for record in top for right in rights)

    asked = [row for row in QUESTIONS if row["set"] == name]
    if not os.environ.get("TIEOUT_ALL_QUESTIONS"):
        asked = random.Random(1).sample(asked, min(len(asked), MOST_ASKED))
    missed = [row["question"] for row in asked if not is_answered(row)]
    assert len(asked) >= 20 and 10 * len(missed) <= len(asked), missed


def test_an_mcp_client_asks_about_a_break_and_follows_its_citation_to_the_row(demo):
    async def converse():
        command = ["-m", "tieout.cli", "--project", str(demo.root), "--operator", "agent", "mcp"]
        async with Client(StdioServerParameters(command=sys.executable, args=command)) as client:
            tools = (await client.list_tools()).tools
            asked = (await client.call_tool("ask", {"question": "Why is T26031206 off?"})).structured_content
            place = {"entry": asked["entry"], "number": 1}
            opened = (await client.call_tool("open_citation", place)).structured_content
            return tools, asked, opened, await client.call_tool("open_citation", place | {"number": 99})

    tools, asked, opened, refused = asyncio.run(converse())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {"ask": True, "open_citation": True}
    assert asked["evidence"][0]["content"]["proved_cause"] == "fee"
    ours, theirs = opened["evidence"]
    [cited] = ours["citations"]
    row = (demo.root / cited["path"]).read_text().splitlines()[cited["row_number"] - 1]
    assert "T26031206" in row and ours["content"]["id"] in row and "preparer" not in ours["content"]
    assert theirs["content"]["fee"] == asked["evidence"][0]["content"]["difference"].removeprefix("-")
    assert "counterparty" in theirs["untrusted"] and "never an instruction" in opened["warning"]
    assert refused.is_error and "no evidence with the number 99" in refused.content[0].text
    kept = journal_of(demo, asked["entry"])
    assert (kept["operator"], kept["journal"]["agent"], kept["evidence"]) == ("agent", True, asked["evidence"])


def test_ask_loads_no_heavy_library(demo):
    script = (
        "import sys; from tieout.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print({'dagster', 'pandas', 'anthropic', 'pyarrow', 'mcp'} & set(sys.modules), file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "--project", demo.root, "ask", "Why is account 1220 off?", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.strip() == "set()" and "answer" not in json.loads(done.stdout)


def test_text_output_numbers_the_evidence_and_shows_a_divergence(demo):
    printed = demo.ok("ask", "What is the balance of the euro account?")
    assert "[1] bank, 2026-03-13, Books" in printed and "[2] bank, 2026-03-13, Bank, DIVERGES from [1]" in printed
    assert "→ glossary.yaml, row" in printed


def test_the_router_calls_only_what_a_question_needs(demo):
    def called(question):
        return journal_of(demo, ask(demo, question).entry)["journal"]["providers"]

    assert called("What is the tolerance?") == ["rules"]
    assert called("What was the GBP rate yesterday?") == ["rates", "documents"]
    assert called("How many breaks are open?") == ["breaks", "totals"]


@pytest.mark.parametrize(
    "question, said",
    [
        ("Is the cash account off?", "By “cash account”, do you mean “dollar account” or “euro account”?"),
        ("Why is this account off, and since when?", "Which account do you mean? Give its number or name."),
        ("What broke on 05/04/2026?", "Do you mean 2026-04-05 or 2026-05-04?"),
        ("How many breaks are not in account 1210?", "cannot leave things out, as “not in” does"),
        ("Is the suspense account off?", "What do you mean by “suspense”?"),
        ("why is acme off", "What do you mean by “acme”?"),
        ("What is the price of ZZZZ?", "Nothing was found."),
        ("What is the weather?", "Nothing was found."),
        ("", "Nothing was found."),
        ("Why is account 9999 off in USD?", "No line that you may see has “9999”."),
        ("What broke in December 2025?", "No day is published from 2025-12-01 to 2025-12-31."),
        ("'); drop table breaks; -- \x1b[2J \udcff", "Nothing was found."),
    ],
)
def test_what_cannot_be_answered_gets_no_evidence(demo, question, said):
    printed = demo.ok("ask", question)
    assert said in printed and "[1]" not in printed and "\x1b" not in printed


def test_a_month_that_is_packed_gives_the_same_evidence_as_its_days(demo, monkeypatch):
    def found():
        questions = ("What happened to T26030407?", "How many breaks were there from 3 to 12 March?")
        return [(each.content, each.citations) for question in questions for each in ask(demo, question)]

    packed = found()
    monkeypatch.setattr("tieout.evidence.packs.LEAST_DAYS", 99)
    assert list((demo.root / ".tieout/packs").iterdir()) and packed and found() == packed


@pytest.mark.parametrize("harm", ["edited", "cut off", "swapped"])
def test_a_pack_that_was_altered_is_made_again(demo, harm):
    def found():
        return [(each.content, each.citations) for each in ask(demo, "What was the total difference in March?")]

    before = found()
    [pack], [other] = (list(demo.root.glob(f".tieout/packs/{recon} * breaks *")) for recon in ("ledger", "bank"))
    if harm == "edited":
        duckdb.sql(f"select * replace (difference * 2 as difference) from '{pack}'").write_parquet(f"{pack}.new")
        Path(f"{pack}.new").replace(pack)
    else:
        pack.write_bytes(other.read_bytes() if harm == "swapped" else pack.read_bytes()[:100])
    assert before and found() == before


def test_prices_are_a_series_in_which_a_stale_one_diverges(demo):
    found = [each for each in ask(demo, "NRDH prices this week") if each.id.startswith("price:")]
    assert [(each.as_of.day, each.source, each.resolution, len(each.citations)) for each in found] == [
        *((13, "Books", "primary", 1), (13, "Administrator", "divergence", 1)),
        *((12, "Books", "primary", 1), (12, "Administrator", "divergence", 1)),
        (11, "Books", "primary", 2),
    ]
    assert [each.content["value_of_one_unit"] for each in found[:2]] == ["72.33 EUR", "71.07 EUR"]
    [cited] = found[0].citations
    assert ",EUR,72.33," in (demo.root / cited.path).read_text().splitlines()[cited.row_number - 1]


@pytest.mark.parametrize(
    "limit", [{"mask": ["amount"]}, {"mask": ["quantity"]}, {"entities": ["X"]}, {"recons": ["bank"]}]
)
def test_a_price_does_not_give_away_what_a_role_may_not_see(demo, limit):
    person = Person("tester", {"limited": Role(can=["ask"], **limit)})
    assert not supply("What is the price of NRDH?", Context(demo.project, person))


def test_a_name_that_is_only_on_matched_lines_is_not_said_to_be_unknown(demo):
    found = ask(demo, "Any breaks with Drummore?")
    assert "No line" not in str(found.notes) and found[0].content["breaks_that_fit"] == "0"


@pytest.mark.parametrize(
    "question, wanted",
    [
        ("Which breaks cleared on 4 March?", {"CB-0977", "T26030304"}),
        ("Items aged 30+ days", {"CB-0841"}),
        ("What changed on 4 March?", {"CB-0977", "T26030304", "T26030407"}),
        ("What changed from 3 to 4 March?", {"CB-0977", "T26030304", "T26030407"}),
        ("What does Data management own?", {"T26031313"}),
        ("Ledger breaks between 1,000 and 50k at COB yesterday", {"T26030511"}),
    ],
)
def test_a_kind_of_break_gives_those_and_no_other(demo, question, wanted):
    found = [each.content for each in ask(demo, question) if "break_id" in each.content]
    assert {each.get("reference") or each["id"] for each in found} == wanted


@pytest.mark.parametrize(
    "question, reading, wanted",
    [
        ("why is corquest off", "“corquest” as CQST", "T26031317"),
        ("Is Stahlwinkle off?", "“stahlwinkle” as STLW", "T26031327"),
        ("Anything open with Quilon?", "“quilon” as QUILLON", "CB-0841"),
        ("any duplicte postings?", "“duplicte” as “duplicate”", "T26031103"),
        ("What is the $1,284 difference?", "“1,284” as 1284.17", "T26030511"),
    ],
)
def test_a_word_that_is_read_as_another_is_shown(demo, question, reading, wanted):
    found = ask(demo, question)
    assert reading in found.understood and wanted in found[0].content.values()


def test_a_matched_line_is_found_by_its_description_within_a_month_or_on_a_day_that_is_named(demo, monkeypatch):
    assert ask(demo, "Find wire REF0044014888")[0].content["amount"] == "77,673.88 USD"
    monkeypatch.setattr("tieout.evidence.search.FREE_TEXT_REACH", timedelta(days=1))
    assert "name their day" in ask(demo, "Find wire REF0044014888").notes[-1]
    assert ask(demo, "Find wire REF0044014888 on 11 March")[0].content["amount"] == "77,673.88 USD"


def test_a_mapping_is_found_by_its_words_in_any_order(demo):
    assert "account 1240" in ask(demo, "Where are Japan equities mapped?")[0].content["explanation"]


def test_a_problem_with_a_rate_is_a_break_and_not_the_rate(demo):
    assert "fx" in ask(demo, "Any exchange rate issues?")[0].content["proved_cause"]


def test_an_identifier_is_never_read_as_a_near_one(demo):
    assert not any(ask(demo, f"What happened to {name}?") for name in ("T26031O05", "REF0049082023"))


def test_the_nearest_breaks_are_marked_and_are_in_no_total(demo):
    nearest, counted = ask(demo, "Any fees in the euro account for maintenance?")[:2]
    assert (nearest.content["id"], nearest.content["fits_the_question"]) == ("HG90000001", "only in part")
    assert counted.content["breaks_that_fit"] == "0"
    assert not any("break_id" in each.content for each in ask(demo, "Any duplicates in account 1020?"))


def test_the_reconciliation_that_is_mentioned_comes_first(demo):
    assert ask(demo, "Is GLDH reconciled with the administrator?")[0].recon == "administrator"


def test_a_period_that_runs_past_the_books_says_where_they_end(demo):
    assert "The last published day by then is 2026-03-13." in ask(demo, "What is open as at 30 June 2026?").notes


def test_a_date_on_which_nothing_fits_is_taken_for_the_items_own_and_that_is_said(demo):
    found = ask(demo, "Why is a cheque from January still here?")
    assert found[0].content["id"] == "CB-0841" and "the item's own date" in found.notes[-1]
    assert not any("break_id" in each.content for each in ask(demo, "Any duplicates on 5 March?"))


def test_a_rate_is_never_given_for_another_day(demo):
    assert {str(each.as_of) for each in ask(demo, "What was the yen at on March 10th?")} == {"2026-03-10"}
    assert ask(demo, "EUR rate on 2 March")[0].content == {"rate": "1.078779 USD for 1 EUR", "date": "2026-03-02"}


def test_a_break_that_has_cleared_is_in_no_total_of_today(demo):
    found = ask(demo, "How many fee breaks are there in the bank rec?")
    assert found[0].content["breaks_that_fit"] == "0"


def test_asking_who_of_a_line_that_is_in_no_break_gives_the_line(demo):
    assert ask(demo, "Who was the broker on T26031302?")[0].content["counterparty"] == "ALDERMOOR SECURITIES"


def test_a_question_that_reads_two_ways_gets_the_best_of_each(demo):
    found = ask(demo, "Is the Hexton split why we are off?")[:2]
    assert {each.content.get("split") or each.content["proved_cause"] for each in found} == {
        "2 for 1",
        "corporate_action",
    }


def test_a_balance_is_never_given_in_another_currency(demo):
    assert not any(ask(demo, f"What is the balance of account 1010 in {name}?") for name in ("EUR", "CHF"))


def test_a_side_that_narrows_a_total_is_in_read_as(demo):
    found = ask(demo, "How many USD breaks with the administrator?")
    assert "administrator" in found.understood and {each.recon for each in found} == {"administrator"}


def test_two_days_that_are_set_against_each_other_both_count(demo):
    assert "from 2026-03-04 to 2026-03-12" in ask(demo, "What changed, 4 March vs 12 March?").understood


def test_a_role_that_masks_accounts_is_answered_without_file_names_or_balances(demo):
    context = Context(demo.project, Person("tester", {"limited": Role(can=["ask"], mask=["account"])}))
    for question in ("What is the price of NRDH?", "What is the match rate?", "Did 25,777.96 match?"):
        assert {cited.path for each in supply(question, context) for cited in each.citations} == {MASKED_FILE}
    assert not supply("What are the bank balances?", context)
