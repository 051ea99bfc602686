import json

import pytest
from books import MON, PLAIN, TUE

from tieout.cli import SECTIONS, main
from tieout.store.catalog import RECORD_VIEWS
from tieout.store.views import VIEWS


def test_every_view_is_there_and_empty_before_anything_is_published(books):
    books.rules()
    assert {name: books.sql(f"from {name}") for name in (*VIEWS, *RECORD_VIEWS)} == {
        name: [] for name in (*VIEWS, *RECORD_VIEWS)
    }


def test_numbers_are_printed_exactly_in_every_format(books):
    books.match(PLAIN, "G1,A,9007199254740993.010", "")
    query = "select amount, fee, carried from lines"
    assert json.loads(books.ok("sql", query, "--format", "json")) == [
        {"amount": "9007199254740993.01", "fee": None, "carried": False}
    ]
    assert books.sql(query) == [("9007199254740993.01", "", "false")]
    assert "9,007,199,254,740,993.01" in books.ok("sql", query)


def test_a_long_table_says_that_it_was_cut_and_csv_is_whole(books):
    books.rules()
    assert "more than" not in books.ok("sql", "from range(10000)")
    assert books.ok("sql", "from range(10001)").endswith(
        "9999\nThere are more than these 10,000 rows. `--format csv` gives them all.\n"
    )
    assert len(books.sql("from range(10001)")) == 10_001


def test_json_keeps_columns_that_share_a_name(books):
    books.rules()
    assert json.loads(books.ok("sql", "select 1 as id, 2 as id", "--format", "json")) == [{"id": 1, "id:1": 2}]


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to '{root}/out.csv'",
        "select 1; select 2",
        "from read_csv('{root}/inbox/gl/" + MON + ".csv')",
        "attach '{root}/other.duckdb'",
        "selec 1",
        "from nothing",
    ],
)
def test_sql_reads_the_views_and_nothing_else(books, query):
    books.rules()
    books.day(MON, "G1,A,1", "")
    assert "Refused" in books.refused("sql", query.format(root=books.root))
    assert {path.name for path in books.root.iterdir()} == {"rules", "inbox", ".tieout"}


@pytest.mark.parametrize(
    "arguments",
    [("run", "2 March"), ("run", TUE, "--to", MON), ("run", MON, "--no-file", "gl"), ("run",), ("frobnicate",)],
)
def test_wrong_usage_is_status_2(books, arguments):
    books.rules()
    assert books.call(*arguments).exit_code == 2


def test_a_wrong_name_is_answered_with_the_right_ones(books):
    assert "not a Tieout project" in books.refused("run", MON) and not list(books.root.iterdir())
    books.rules()
    assert "This project has: r" in books.refused("run", MON, "--recon", "x")
    assert "The sides are: gl, sub" in books.refused("run", MON, "--no-file", "bank", "--reason", "Closed")


def test_the_help_lists_each_command_once():
    assert sorted(" ".join(SECTIONS.values()).split()) == main.list_commands(None)
