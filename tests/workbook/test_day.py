import csv
import shutil
import zipfile
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pytest
from books import MON, TUE, WED, source
from spreadsheets import assert_recalculates_as_stored, formulas, recalculated, sheets, table, text_of

from tieout.checks.workbook import reopen
from tieout.days.history import History
from tieout.days.revision import CheckResult
from tieout.reports.sheets.book import MOST_ROWS
from tieout.reports.workbook import issue_workbook
from tieout.reports.workbook.breaks import breaks_shown
from tieout.store import journal
from tieout.store.objects import sha256_of

FIELDS = "id,reference,currency,amount,fee,posting_date"
TIE = ("Currency", "gl total", "sub total", "Difference", "In breaks", "Absorbed by tolerance", "Left over", "Result")


def numbers(*rows):
    return [tuple(Decimal(cell) if cell[-1:].isdigit() else cell for cell in row.split(",")) for row in rows]


def mixed_day(books):
    """A fee, a timing break, a line on each side alone, a cent absorbed, an offset and an excluded row."""
    gl = f"G1,A,USD,1000,,{MON} / G2,B,USD,50,,2026-02-27 / G3,C,EUR,7000.10,,{MON} / G4,D,USD,20.01,,{MON}"
    gl += f" / G5,E,USD,9,,{MON} / G6,E,USD,-9,,{MON} / DRAFT,F,USD,1,,{MON}"
    sub = f"S1,A,USD,1012.50,12.50,{MON} / S2,B,USD,50,,{MON} / S4,D,USD,20,,{MON} / S7,G,USD,0.2,,{MON}"
    books.once(FIELDS, gl, sub, left=source("gl", FIELDS, where="id <> 'DRAFT'"), materiality=40)
    return books.workbook(MON)


def crowded_day(books):
    """More breaks than a sheet holds, of both signs and in two currencies."""
    rows = [f"G{n},={n},{'EUR' if n % 3 else 'USD'},{'-' * (n % 2)}{n}.07" for n in range(1, MOST_ROWS + 101)]
    books.once("id,reference,currency,amount", " / ".join(rows), "S1,X,USD,1")
    return books.workbook(MON)


@pytest.fixture
def mixed(books, tmp_path_factory):
    """The mixed day's workbook. The day is run once, and its project copied for each test."""
    kept = tmp_path_factory.getbasetemp() / "mixed-day"
    if kept.exists():
        shutil.copytree(kept, books.root, dirs_exist_ok=True)
    else:
        mixed_day(books)
        shutil.copytree(books.root, kept)
    return books.workbook(MON)


def edition(books, day=MON):
    history = History(books.project.store, "r")
    revision = history.current(date.fromisoformat(day))
    return revision, history.latest(revision, "workbook")


def test_a_day_with_breaks(books, mixed):
    found = sheets(mixed)
    assert list(found) == [
        *("Cover", "Summary", "Checks", "Roll-forward", "Breaks", "Break lines", "Proofs", "Draft entries"),
        *("Offsets", "Inputs", "Set aside", "Rules"),
    ]
    cover = text_of(found["Cover"])
    assert "4 breaks to review, 2 material" in cover
    assert f"Digest | {books.digest(MON)}" in cover and "Trace ID | 20260302-r-001" in cover
    assert table(found["Checks"], *TIE) == numbers(
        "EUR,7000.10,0,7000.10,7000.10,0,0,Ties", "USD,1070.01,1082.70,-12.69,-12.70,0.01,0,Ties"
    )
    assert table(found["Breaks"], "Key", "Bucket", "Difference", "Proved cause", "Suspected cause (a hypothesis)") == (
        numbers(
            "C,gl only,7000.10,,Possibly timing",
            "B,Timing break,0,Timing,",
            "A,Amount break,-12.5,Fee,",
            "G,sub only,-0.2,,Possibly timing",
        )
    )
    assert table(found["Breaks"], "gl file and row", "sub file and row")[2] == (
        f"inbox/gl/{MON}.csv, row 2",
        f"inbox/sub/{MON}.csv, row 2",
    )
    assert table(found["Summary"], "Cause is", "Currency", "Breaks", "Net difference", "Gross difference") == numbers(
        "Hypothesis,EUR,1,7000.10,7000.10",
        "Proved,USD,1,0,0",
        "Proved,USD,1,-12.5,12.5",
        "Hypothesis,USD,1,-0.2,0.2",
        "Total,,4,,",  # euros and dollars are not added
    )
    assert table(found["Roll-forward"], "Age", "Currency", "Breaks") == numbers("New,EUR,1", "New,USD,2", "Total,,3")
    assert "12.50" in table(found["Proofs"], "Steps")[1][0]
    assert table(found["Draft entries"], "Debit", "Credit") == numbers("12.5,", ",12.5")
    assert table(found["Offsets"], "ID") == [("G5",), ("G6",)]
    assert table(found["Inputs"], "Rows", "Lines", "Excluded") == numbers("7,6,1", "4,4,0", "11,10,1")
    assert table(found["Inputs"], "SHA-256")[0] == (sha256_of(books.root / f"inbox/gl/{MON}.csv"),)
    assert table(found["Set aside"], "Row", "Was") == numbers("8,excluded")


def test_a_clean_day_has_only_the_sheets_with_something_to_say(books):
    books.once("id,reference,amount", "G1,A,5", "S1,A,5")
    found = sheets(books.workbook(MON))
    assert list(found) == ["Cover", "Summary", "Checks", "Inputs", "Rules"]
    assert "Reconciled: no breaks" in text_of(found["Cover"])


def test_open_breaks_roll_forward_and_clear(books):
    books.rules()
    books.day(MON, "G1,A,100 / G2,B,40 / G3,C,7", "S2,B,30")
    books.day(TUE, "G4,D,1", "S1,A,100 / S5,B,4")
    books.ok("run", TUE)
    found, steps = sheets(books.workbook(TUE)), ("Opening", "New", "Changed", "Less cleared", "Closing", "Result")
    assert table(found["Roll-forward"], *steps, under="Open breaks, by count") == numbers("3,1,,1,3,Ties")
    assert table(found["Roll-forward"], *steps, under="Open breaks, by amount") == numbers("117,1,-4,100,14,Ties")
    assert table(found["Roll-forward"], "Age", "Net difference") == numbers("New,1", "1 to 7 days,13", "Total,14")
    assert table(found["Cleared"], "Cleared by", "Days open") == numbers("Late line,1")


def test_rivals_and_vanished_lines_are_listed(books):
    fields = "id,amount,posting_date,rank"
    books.rules(fields, left=source("gl", fields, cumulative=True), match=[{"by": "amount", "within_days": 2}])
    books.day(MON, f"G1,500,{MON},a / G2,7,{MON},b", f"S1,500,{MON},c / S2,500,{MON},d / S3,7,{MON},e")
    books.day(TUE, f"G1,500,{MON},a", "")
    books.ok("run", TUE)
    found = sheets(books.workbook(TUE))
    offered = table(found["Suggestions"], "Side", "Choice", "Candidate's file and row")
    assert [row[1:] for row in offered if row[0] == "gl"] == [(n, f"inbox/sub/{MON}.csv, row {n + 1}") for n in (1, 2)]
    assert table(found["Vanished"], "Side", "ID", "Rank") == [("gl", "G2", "B")]
    assert "A month-to-date file has lost 1 line." in text_of(found["Cover"])


def test_the_cover_warns_of_repeats_transcripts_and_failed_checks(books, mixed):
    revision, _ = edition(books)
    scan = revision.pins.right.files[0].model_copy(update={"path": "inbox/sub/March.PDF"})
    right = revision.pins.right.model_copy(update={"files": (scan,), "accepted_repeat": "Standing orders"})
    warning = CheckResult(name="date_logic", passed=False, blocking=False, said="A line is from 1999.")
    changes = {"pins": revision.pins.model_copy(update={"right": right}), "checks": (warning,)}
    issue_workbook(books.project, revision.model_copy(update=changes))
    found = sheets(mixed)
    assert text_of(found["Cover"]).partition("Read before signing\n")[2].splitlines()[:3] == [
        "Repeat accepted | Lines from sub repeat an earlier day's, and were accepted: Standing orders",
        "Read by a model | A model transcribed the lines of inbox/sub/March.PDF.",
        "Date logic | A line is from 1999.",
    ]
    assert table(found["Checks"], "Check", "Result") == [("Date logic", "Warning")]


def test_positions_age_and_tie_by_quantity(books):
    books.rules("security,quantity", kind="positions", match=[{"by": "total", "key": ["security"]}])
    for day, held in ((MON, "10.125"), (WED, "11.125")):
        books.day(day, f"ABC,{held} / XYZ,5", "ABC,8 / XYZ,5")
        books.ok("run", day)
    found = sheets(books.workbook(WED))
    assert table(found["Ageing"], "Age", "Breaks")[:1] == [("1 to 7 days", 1)]
    assert table(found["Breaks"], "Security", "Quantity difference") == numbers("ABC,3.125")
    assert table(found["Checks"], "Measure", "Difference", "Result") == numbers("Quantity,3.125,Ties")


def test_quantities_of_different_securities_are_not_netted(books):
    books.rules("security,quantity", kind="positions", match=[{"by": "total", "key": ["security"]}])
    books.day(MON, "ABC,700 / XYZ,5", "ABC,8 / XYZ,300")
    books.ok("run", MON)
    found = sheets(books.workbook(MON))
    assert table(found["Summary"], "Cause is", "Breaks")[-1] == ("Total", 2)
    assert not any(397 in row for name in found if name not in ("Cover", "Checks") for row in found[name])
    assert "only as a control" in text_of(found["Checks"])


def test_the_cover_warns_of_a_side_that_sent_nothing(books):
    books.rules()
    books.file("gl", MON, "")
    books.ok("run", MON, "--no-file", "sub", "--reason", "=Bank holiday & more")
    cover = text_of(sheets(books.workbook(MON))["Cover"])
    assert "sub sent no file: =Bank holiday & more" in cover and "Reconciled" not in cover


def test_users_text_and_names_never_become_formulas(books):
    fields = "id,reference,amount,description"
    left = {"name": '=A1&"*', "sources": [source("gl", fields)]}
    books.once(fields, "007,800000000000000101,900,=1+1", "S1,X,870,<r>&</r>", left=left, title="=NOW()")
    path = books.workbook(MON)
    assert table(sheets(path)["Break lines"], "Side", "ID", "Reference", "Description") == [
        ('=A1&"*', "007", "800000000000000101", "=1+1"),
        ("sub", "S1", "X", "<r>&</r>"),
    ]
    assert not any(text in formula for formula in formulas(path).values() for text in ("1+1", "NOW", "A1&"))


def test_amounts_past_15_digits_still_tie(books):
    books.once("id,reference,amount", "G1,A,123456789012345678.91", "S1,A,123456789012345678.01")
    assert table(sheets(books.workbook(MON))["Checks"], "gl total", "Difference", "Result") == [
        ("123,456,789,012,345,678.91", Decimal("0.9"), "Ties")
    ]


def test_a_long_list_goes_beside_the_workbook_and_the_totals_still_tie(books, monkeypatch):
    path = crowded_day(books)
    found, beside = sheets(path), path.with_name(f"r-{MON}-breaks.csv")
    assert f"first 500 of 2,101 rows. All of them are in {beside.name}" in text_of(found["Breaks"])
    rows = list(csv.DictReader(beside.read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 2_101 and (rows[0]["Key"], rows[0]["Difference"]) == ("'=2100", "2100.07")
    expected = books.sql("select currency, break_difference, gross_difference from totals order by 1")
    by_bucket = table(found["Summary"], "Currency", "Gross difference", under="Differences by bucket")
    assert table(found["Checks"], "In breaks", "Result") == [(Decimal(net), "Ties") for _, net, _ in expected]
    assert sum(gross for currency, gross in by_bucket if currency == "USD") == Decimal(expected[1][2])
    revision, issued = edition(books)
    assert books.project.store.objects.read(issued.body["files"][f"out/r/{beside.name}"]) == beside.read_bytes()
    monkeypatch.setattr("tieout.reports.workbook.breaks.LARGEST_BREAKS", 100)  # as a later release might
    assert reopen(books.project, revision, issued).passed
    beside.unlink()
    assert "breaks.csv is missing" in reopen(books.project, revision, issued).said


@pytest.mark.parametrize(
    ("breaks", "material", "shown"),
    [(7, 0, 7), (2_000, 3, 2_000), (2_001, 3, 500), (9_000, 1_700, 1_700), (9_000, 2_001, 500)],
)
def test_a_sheet_too_short_for_every_break_has_every_material_one_if_it_can(breaks, material, shown):
    assert breaks_shown(SimpleNamespace(breaks=breaks, material=material)) == shown


def test_a_later_revision_leaves_the_earlier_workbook_alone(books, mixed):
    before, (revision, _) = mixed.read_bytes(), edition(books)
    second = issue_workbook(books.project, revision.model_copy(update={"number": 2, "reason": "Corrected file"}))
    assert second.body["path"] == f"out/r/r-{MON}-r2.xlsx" and mixed.read_bytes() == before
    cover = text_of(sheets(books.root / second.body["path"])["Cover"])
    assert "2, because: Corrected file" in cover and "has not been traced" in cover
    assert journal.head(books.project.store.records)[1] in cover


def test_a_new_edition_never_replaces_a_file_that_someone_wrote_in(books, mixed):
    path = mixed
    assert books.ok("workbook", MON) == f"out/r/r-{MON}.xlsx\n"
    signed = openpyxl.load_workbook(path, data_only=True)
    signed["Cover"]["G1"] = "Signed"
    signed.save(path)
    assert reopen(books.project, *edition(books)).passed
    assert books.ok("workbook", MON) == f"out/r/r-{MON}-edition2.xlsx\n"
    assert "Signed" in text_of(sheets(path)["Cover"])
    assert books.workbook(MON).name == f"r-{MON}-edition2.xlsx"
    assert f"No day is published on {TUE}" in books.refused("workbook", TUE)


def test_a_preview_says_that_it_is_one(books):
    books.rules()
    books.day(MON, "G1,A,5", "S1,A,5")
    books.ok("preview", MON)
    [path] = books.root.glob("out/preview/r/*")
    assert "not for signing" in text_of(sheets(path)["Cover"])


def test_the_check_fails_on_a_workbook_that_is_not_the_days(books, mixed):
    path = mixed
    revision, issued = edition(books)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    faults = {
        ("worksheets/sheet5.xml", "<v>-12.5</v>", "<v>-12.4</v>"): "its breaks add up to “-12.6”",
        ("worksheets/sheet3.xml", "<v>-12.69</v>", "<v>0</v>"): "its Checks sheet shows “0.0” in place of “-12.69",
        ("worksheets/sheet1.xml", "<v>-12.69</v>", "<v>-12.6</v>"): "its Cover sheet shows “-12.6” in place of “-12.69",
        ("worksheets/sheet2.xml", "</f><v>4</v>", "</f><v>3</v>"): "its Summary sheet shows “3.0” in place of “4”",
        ("worksheets/sheet2.xml", "<v>-12.5</v>", "<v>-12</v>"): "its Summary sheet shows “-12.2” in place of “-12.7",
        ("worksheets/sheet4.xml", "</f><v>-12.7</v>", "</f><v>0</v>"): "its Roll-forward sheet shows “0.0” in place",
        ("worksheets/sheet4.xml", "</f><v>2</v>", "</f><v>1</v>"): "its Roll-forward sheet shows “1.0” in place of “2”",
        ("worksheets/sheet2.xml", "</f><v>-12.5</v>", "</f>"): "holds nothing",
        ("worksheets/sheet4.xml", "<v>Ties</v>", "<v>Does not tie</v>"): "holds “Does not tie”",
        ("sharedStrings.xml", revision.outcome.digest, "0" * 64): "its cover lacks the digest",
        ("workbook.xml", "<sheets>", "<"): "it cannot be read",
    }
    for (part, right, wrong), said in faults.items():
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(
                    name, content.replace(right.encode(), wrong.encode()) if name == f"xl/{part}" else content
                )
        changed = reopen(books.project, revision, issued)
        assert said in changed.said and not changed.passed and not changed.blocking
        files = {issued.body["path"]: sha256_of(path)}
        as_issued = reopen(books.project, revision, issued.model_copy(update={"body": issued.body | {"files": files}}))
        assert as_issued.blocking and not as_issued.passed


@pytest.mark.services
@pytest.mark.parametrize("day", [mixed_day, crowded_day])
def test_libreoffice_reaches_the_stored_results(books, tmp_path, day):
    assert_recalculates_as_stored(day(books), tmp_path)


@pytest.mark.services
def test_changing_a_break_by_a_cent_shows_on_the_cover(books, tmp_path):
    def change(book):
        [cell] = [cell for cell in book["Breaks"]["G"] if cell.value == -12.5]
        cell.value = -12.51

    cover = recalculated(mixed_day(books), tmp_path, change)["Cover"]
    assert table(cover, "Currency", "Against the breaks") == [("EUR", "Ties"), ("USD", "Does not tie")]
