"""A long statement's pages may be spread over files, and none may be missing."""

import pytest
from books import MON
from statement_files import camt_document, camt_entry, mt535_holding, mt535_page, read

from tieout.errors import DataError
from tieout.sources.pages import check_pages


def numbered(page):
    return f"<PgNb>{page[:-1]}</PgNb><LastPgInd>{str(page[-1] == '.').lower()}</LastPgInd>"


def statement(page, account):
    return "camt", camt_document([account, f"<StmtPgntn>{numbered(page)}</StmtPgntn>", camt_entry(5)])


def message(page, account):
    header = f"<GrpHdr><MsgPgntn>{numbered(page)}</MsgPgntn></GrpHdr>"
    return "camt", camt_document([account, camt_entry(5)]).replace("<Stmt>", f"{header}<Stmt>")


def holdings(page, account):
    holding = mt535_holding("ISIN X", ":93B::AGGR//UNIT/1,")
    return "mt535", mt535_page(holding, account=account, page=page.replace("+", "/MORE").replace(".", "/LAST"))


def check(write, files, **settings):
    """`A1+ A2.` is two files for account A: page 1 with more to follow, and page 2, the last."""
    return check_pages(page for file in files.split() for page in read(*write(file[1:], file[0]), **settings).pages)


every_kind = pytest.mark.parametrize("write", [statement, message, holdings])


@every_kind
@pytest.mark.parametrize("files", ["A1.", "A3. A1+ A00002+", "A1+ B1+ B2+ A2. B3. C1.", "A1+ A2. A1+ A2.", "A0+ A1."])
def test_all_pages_in_any_order(write, files):
    assert check(write, files) == ()


@every_kind
@pytest.mark.parametrize(
    ("files", "missing"),
    [("A1+", 2), ("A1+ A3.", 2), ("A2+ A3.", 1), ("A1+ A2+", 3), ("A1+ A2. B1+", 2), ("A1+ A1+ A2.", 2)],
)
def test_a_gap_is_refused_unless_it_is_waived(write, files, missing):
    with pytest.raises(DataError, match=f"page {missing} is missing"):
        check(write, files)
    assert check(write, files, balance_check=False) == ()


@pytest.mark.parametrize("write", [statement, holdings])
def test_another_accounts_page_fills_no_gap(write):
    with pytest.raises(DataError, match="page 1 of the statement of account “A”"):
        check(write, "A1+ B2.")


def test_a_message_may_turn_to_another_account_on_its_next_page():
    assert check(message, "A1+ B2.") == ()


@every_kind
def test_a_later_page_by_itself_is_an_excerpt(write):
    [said] = check(write, "A2.")
    assert "page 2 of" in said
    assert "other pages are missing" in said


def test_a_file_may_hold_some_of_the_pages():
    first, second = holdings("1+", "A")[1] + holdings("2+", "A")[1], holdings("3.", "A")[1]
    assert check_pages(read("mt535", first).pages + read("mt535", second).pages) == ()


def test_a_day_waits_for_its_pages_and_one_with_an_excerpt_cannot_be_signed(books):
    custodian = {"path": "inbox/sub/{date}*.mt535"}
    books.rules("security,quantity", right=custodian, kind="positions", match=[{"by": "total", "key": ["security"]}])
    books.file("gl", MON, "X,1")
    first = books.write(f"inbox/sub/{MON}-1.mt535", holdings("1+", "A")[1])
    with pytest.raises(DataError, match="page 2 is missing"):
        books.publish(MON)

    first.unlink()
    books.write(f"inbox/sub/{MON}-2.mt535", holdings("2.", "A")[1])
    assert "0 breaks" in (said := books.ok("run", MON))
    assert "other pages are missing" in said
    assert "other pages are missing" in books.refused("signoff", "submit", MON)

    books.write(first, holdings("1+", "A")[1])
    books.file("gl", MON, "X,2")
    assert "pages" not in books.ok("restate", MON, "--reason", "The first page came")
    books.ok("signoff", "submit", MON)


def test_a_page_that_says_it_is_the_only_one_is_whole_whatever_its_number():
    assert check_pages(read(*holdings("00047/ONLY", "A")).pages) == ()
