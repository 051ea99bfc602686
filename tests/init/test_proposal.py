"""What `init` proposes for two files. Each proposal is loaded as rules, and the files are read under them."""

import gzip
import json
import random
from datetime import date
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml
from statement_files import WRITERS, Statement

from tieout.errors import Refusal
from tieout.rulebook.versions import load_rules
from tieout.sources.inbox import Inbox
from tieout.sources.propose.scaffold import start_project
from tieout.sources.propose.schema import rules_schema
from tieout.sources.read import read_lines
from tieout.sources.reading import Reading

TODAY = date(2026, 4, 1)
SCHEMA = jsonschema.Draft202012Validator(json.loads(rules_schema()))


@pytest.fixture
def init(tmp_path):
    def init(left, right, names=("gl.csv", "bank.csv"), settings=({}, {})):
        """Rows are parted by ` / `."""
        files = tuple(tmp_path / name for name in names)
        for file, content in zip(files, (left, right), strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode())
        root = tmp_path / "books"
        started = start_project(root, files, settings, TODAY)
        rules = load_rules(started.rule_file, root)
        SCHEMA.validate(yaml.safe_load(started.rule_file.read_text(encoding="utf-8")))

        def read(side, field):
            source = (rules.left, rules.right)[side].sources[0]
            [path] = Inbox(root).find(source.path, started.day, started.day)
            chunks = read_lines(Reading(root / path, path, source, started.day, started.day))
            return [value for chunk in chunks for value in chunk.lines[field].to_pylist()]

        passes = [(step.by, *step.key) for step in rules.match]
        return SimpleNamespace(started=started, rules=rules, read=read, passes=passes)

    return init


def test_a_key_is_found_by_its_values_and_a_row_counter_is_no_key(init):
    got = init("No,Beleg,Amount / 1,A7,10 / 2,B8,20 / 3,C9,30", "No,Ext,Net / 1,c9,-30 / 2,A7,-10 / 3,B8,-21")
    assert got.passes == [("key", "reference")]
    assert (got.read(1, "reference"), got.read(1, "amount")) == (["C9", "A7", "B8"], [30, 10, 21])


def test_two_columns_may_be_the_key_together(init):
    rows = [(batch, line, batch * 100 + line) for batch in range(11, 19) for line in range(1, 9)]
    left = " / ".join(["Run,Pos,Amount", *(f"R{batch},{line},{amount}" for batch, line, amount in rows)])
    right = " / ".join(["Seq,Lot,Net", *(f"{line},R{batch},{-amount}" for batch, line, amount in rows)])
    got = init(left, right)
    assert got.passes == [("key", "reference", "reference_2")]
    assert all(got.read(0, field) == got.read(1, field) for field in ("reference", "reference_2", "amount"))


def test_with_no_shared_key_lines_match_by_amount(init):
    got = init(
        "Line,Date,Debit,Credit,Memo / 1,2026-03-02,10.50,,Rent / 2,2026-03-03,,7.25,Fee",
        "Line;Datum;Betrag;Saldo / 1;03.03.2026;-7,25;92,75 / 2;02.03.2026;10,50;103,25",
    )
    assert got.passes == [("amount",)]
    assert got.read(0, "amount") == got.read(1, "amount")[::-1] == [Decimal("10.5"), Decimal("-7.25")]
    assert got.read(1, "posting_date") == [date(2026, 3, 3), date(2026, 3, 2)]
    assert (got.started.day, got.rules.right.sources[0].decimal) == (date(2026, 3, 3), ",")


@pytest.mark.parametrize(
    "right",
    [
        "Ref,Paid out,Paid in / A,,5 / B,7,",
        "Ref,Amount,D/C / A,5,CR / B,7,DR",
        "Ref,Gross,Net,Fee / A,6,5,1 / B,-6,-7,1",
        "Ref,\"Sum: #1 {x} 'y'\" / A,5 / B,-7",
    ],
)
def test_amounts_come_out_with_the_other_sides_signs(init, right):
    assert init("Ref,Amount / A,5 / B,-7", right).read(1, "amount") == [5, -7]


def test_a_double_entry_ledger_keeps_the_banks_account_and_drops_its_totals(init):
    entries = [f"2026-03-02,R{n},{name},{sign}{n}" for n in (1, 2, 3) for name, sign in (("Cash", ""), (f"P{n}", "-"))]
    ledger = " / ".join(["Date,Ref,Account,Amount", *entries, "Total,,,0"])
    got = init(ledger, "Ref,Account,Amount / R1,DE89,1 / R2,DE89,2 / R3,DE89,3")
    assert (got.read(0, "amount"), got.rules.walls) == ([1, 2, 3], ())


def test_a_line_with_no_date_is_not_filtered_away(init):
    got = init("Date,Ref,Amount / 2026-03-02,A,1 / ,B,2", "Ref,Amount / A,1 / B,2")
    assert got.read(0, "amount") == [1, 2]


def test_holdings_are_positions_by_fund_and_security(init):
    got = init(
        "Fund,ISIN,Shares / F1,X1,10 / F2,X1,20 / F2,X2,5", "Portfolio,Security,Qty / F1,X1,10 / F2,X1,20 / F2,X2,6"
    )
    assert (got.rules.kind, got.passes) == ("positions", [("total", "security")])
    assert (got.rules.walls, got.rules.measures) == (("entity", "security"), ("quantity",))


@pytest.mark.parametrize("format", ["mt940", "camt", "bai2"])
def test_a_statement_is_known_by_its_content_and_keeps_its_signs(init, format):
    statement = WRITERS[format]([Statement("A", 0, [("R1", 500, False), ("R2", -700, False)])]).encode()
    got = init("Invoice,Amount / R1,-5 / R2,7", gzip.compress(statement), names=("gl.csv", "bank 20260227.txt.gz"))
    assert (got.passes, got.started.day) == ([("key", "reference")], date(2026, 2, 27))
    assert got.read(0, "amount") == got.read(1, "amount") == [5, -7]


def test_a_pdf_is_proposed_without_being_read(init):
    got = init("Ref,Amount / A,5", b"%PDF-1.4", names=("gl.csv", "bank.pdf"))
    assert (got.passes, got.rules.measures) == ([("amount",)], ("amount",))


def test_an_order_of_dates_that_nothing_settles_is_left_to_a_person(init):
    got = init("Ref,Amount,Date / A,1,03/02/2026", "Ref,Amount,Date / A,1,03/02/2026")
    assert got.started.undecided == ["`date_order` for gl", "`date_order` for bank"]
    assert got.rules.left.sources[0].date_order is None


def test_settings_can_be_given_and_the_refusal_says_how(init, tmp_path):
    latin = "Réf,Amount,Status\nA,1,ok\nB,9,void".encode("latin-1")
    with pytest.raises(Refusal, match="--left-setting encoding=VALUE"):
        init(latin, "Ref,Amount / A,1")
    assert not (tmp_path / "books").exists()
    got = init(latin, "Ref,Amount / A,1", settings=({"encoding": "latin-1", "where": "Status = 'ok'"}, {}))
    assert got.read(0, "reference") == ["A"]


def test_files_with_only_a_header_are_paired_by_name(init):
    assert init("Date,Reference,Amount", "Ref,Debit,Credit").passes == [("key", "reference")]


def test_nothing_is_overwritten(init):
    rule_file = init("Ref,Amount / A,1", "Ref,Amount / A,1").started.rule_file
    rule_file.write_text("mine")
    with pytest.raises(Refusal, match="already exists"):
        init("Ref,Amount / A,1", "Ref,Amount / A,1")
    assert rule_file.read_text() == "mine"
    rule_file.unlink()
    with pytest.raises(Refusal, match="another file"):
        init("Ref,Amount / A,2", "Ref,Amount / A,1")


def test_any_two_tables_give_valid_rules_or_a_refusal(init, tmp_path):
    chance, proposed = random.Random(1), 0
    names = [
        "Amount",
        "Net",
        "Debit",
        "Credit",
        "Ref",
        "Date",
        "ISIN",
        "Qty",
        "Account",
        "Ccy",
        "ID",
        "",
        "null",
        "a: b",
    ]
    kinds = [
        ["1", "2", "-3", ""],
        ["1.5", "2.000"],
        ["A", "B", "Total", ""],
        ["2026-03-02", "01/02/2026", ""],
        ["D", "C"],
    ]

    def table():
        columns = [(name, chance.choice(kinds)) for name in chance.choices(names, k=chance.randint(1, 5))]
        columns.append(("Amount", kinds[0]))
        rows = [",".join(chance.choice(kind) for _, kind in columns) for _ in range(chance.randint(0, 6))]
        return "\n".join([",".join(name for name, _ in columns), *rows])

    for number in range(60):
        suffix = "".join(chr(97 + int(digit)) for digit in f"{number:02}")
        try:
            init(table(), table(), names=(f"gl{suffix}.csv", f"bank{suffix}.csv"))
            proposed += 1
        except Refusal as refusal:
            assert ".yaml" not in str(refusal)
    assert proposed > 30


def test_the_published_schema_is_current():
    published = (Path(__file__).parents[2] / "docs" / "rules.schema.json").read_text(encoding="utf-8")
    assert published == rules_schema(), "Run: python -m tieout.sources.propose.schema > docs/rules.schema.json"


def test_the_schema_takes_short_forms_and_no_misspelt_setting():
    def version(**source):
        side = {"name": "a", "sources": [source]}
        return {"title": "t", "kind": "positions", "left": side, "right": side, "match": [{"by": "amount"}]}

    columns = {"id": "Id", "entity": {"column": "Fund", "map": "funds.csv"}, "fee": {"value": 0}}
    assert SCHEMA.is_valid(version(path="a.csv", columns=columns, control={"row": "END {rows}"}))
    assert SCHEMA.is_valid(version(query="select 1", database="URL"))
    assert not SCHEMA.is_valid(version(path="a.csv", colums=columns))
    assert not SCHEMA.is_valid(version(columns=columns))


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("GL Detail 03-02-2026.csv", "inbox/gl_detail/GL Detail {date:%m-%d-%Y}.csv"),
        ("gl2_20260302_604913.csv", "inbox/gl/gl2_{date:%Y%m%d}_*.csv"),
        ("gl 2026-03-02 18.05.33.CSV", "inbox/gl/gl {date} *.CSV"),
        ("gl20260302180533.csv", "inbox/gl/gl{date:%Y%m%d}*.csv"),
        ("gl [final] 20260302.csv", "inbox/gl_final/{date}.csv"),
        ("gl 17.csv", "inbox/gl/{date}.csv"),
    ],
)
def test_a_name_that_holds_the_day_is_kept(init, name, path):
    rows = "Ref,Amount,Date / A7,10,2026-03-02 / B8,20,2026-03-02"
    got = init(rows, rows, (name, "bank.csv"))
    assert (got.rules.left.sources[0].path, got.read(0, "amount")) == (path, [10, 20])


def test_a_where_that_is_given_means_what_it_will_in_the_rules(init):
    ledger = "Ref,Amount,Doc  Status / A7,10, ok / B8,20,ok / C9,5,void"
    got = init(ledger, "Ref,Net / A7,10 / B8,20 / C9,5", settings=({"where": "\"doc status\" = 'ok'"}, {}))
    assert "2 of its values" in got.started.rule_file.read_text()
    assert got.read(0, "amount") == [10, 20]


def test_a_key_may_first_appear_late_in_a_json_file(init, monkeypatch):
    monkeypatch.setattr("tieout.sources.tables.records.BATCH_RECORDS", 2)
    records = '{"ref": "A7", "amount": 10} / {"ref": "B8", "amount": 20} / {"ref": "C9", "amount": 5, "memo": "x"}'
    got = init(records, "Ref,Net / A7,10 / B8,20 / C9,5", ("gl.jsonl", "bank.csv"))
    assert got.read(0, "description") == [None, None, "x"]
