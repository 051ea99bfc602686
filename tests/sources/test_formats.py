"""Spreadsheets, Parquet, JSON and archives."""

import gzip
import io
import random
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from table_files import DATED, MONDAY, PLAIN, decimals

from tieout.errors import Refusal

HEADER = ["id", "amount"]
CSV = b"id,amount\nA,1.5\n"


def workbook(corner=(0, 0), options=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy", **dict(options)}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                for column, value in enumerate(row, corner[1]):
                    if isinstance(value, tuple):
                        sheet.write_formula(number, column, value[0], None, value[1])
                    else:
                        sheet.write(number, column, value)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_a_sheets_cells_read_as_they_show(files, options):
    rows = [
        ["Report"],
        [*HEADER, "date"],
        [896239100, 0.1 + 0.2, MONDAY],
        [],
        ["0042", ("=1/8", 0.125), datetime(2026, 3, 2, 23, 59, tzinfo=UTC).replace(tzinfo=None)],
        [123456789012345, 1e-7, 20260302],
        [True, "(1,234.50)", "2 Mar 2026"],
    ]
    result = files.read(workbook((2, 1), options, notes=[["nothing"]], lines=rows), DATED, "a.xlsx")
    assert result["row_number"] == [5, 7, 8, 9]
    assert result["id"] == ["896239100", "0042", "123456789012345", "TRUE"]
    assert result["amount"] == decimals("0.3", "0.125", "0.0000001", "-1234.5")
    assert result["posting_date"] == [MONDAY] * 4
    assert [row[0] for row in result.set_aside] == [1, 2, 3, 6]


@pytest.mark.parametrize("amount", ["amount", {"sql": "'+' || amount"}])
@pytest.mark.parametrize("settings", [{}, {"decimal": ","}])
def test_a_number_cell_owes_nothing_to_the_decimal_mark(files, amount, settings):
    content = workbook(lines=[HEADER, ["A", 1.234], ["B", "1.234"], ["C", "2,50"]])
    assert files.read(content, {"amount": amount}, "a.xlsx", **settings)["amount"] == decimals("1.234", "1234", "2.5")


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ([("=NA()", "#N/A"), 1], "row 2: “#N/A” in `id` is a spreadsheet error"),
        (["A", ("=1/0", "#DIV/0!")], "row 2: “#DIV/0!” in `amount` is a spreadsheet error"),
        ([1234567890123456789, 1], "last digits"),
    ],
)
def test_cells_that_cannot_be_trusted(files, row, said):
    assert said in files.refused(workbook(lines=[HEADER, row]), PLAIN, "a.xlsx")


def test_an_error_in_a_cell_that_is_not_read_does_no_harm(files):
    error = ("=NA()", "#N/A")
    content = workbook(lines=[[*HEADER, "x"], ["A", 1, error], ["B", error, 1]])
    assert files.read(content, PLAIN, "a.xlsx", where="id = 'A'")["amount"] == [1]


def test_a_formula_that_was_never_calculated_is_not_a_blank(files):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (HEADER, ["A", 1], ["B", "=1+1"], ["=A2", "=B2"]):
        book.active.append(row)
    book.save(content)
    message = files.refused(content.getvalue(), {"id": "id", "quantity": "amount"}, "a.xlsx")
    assert all(f"row {number}: “=” in `amount` is a formula with no stored result" in message for number in (3, 4))


def test_a_zero_that_stands_for_a_result_is_not_read(files):
    assert "no stored result" in files.refused(workbook(lines=[HEADER, ["A", ("=1+1", 0)]]), PLAIN, "a.xlsx")


def test_an_error_cell_is_read_by_sql_that_names_it(files):
    content = workbook(lines=[HEADER, [("=NA()", "#N/A"), 1]])
    assert files.read(content, PLAIN | {"id": {"sql": "nullif(id, '#N/A')"}}, "a.xlsx")["id"] == [None]


def merged(rows, *ranges):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()


def test_cells_merged_downwards_belong_to_each_of_their_rows(files):
    rows = [["id", "Money"], [None, "amount", "x"], [417, 1], [None, 2], ["B", 3], [], [None, 4, "x"]]
    result = files.read(merged(rows, "A1:A2", "B1:C1", "A3:A4", "A5:A6", "B5:B6"), PLAIN, "a.xlsx")
    assert (result["id"], result["amount"]) == (["417", "417", "B", None], [1, 2, 3, 4])


@pytest.mark.parametrize("quantity", ["amount", {"sql": "'-' || amount"}])
def test_a_merged_number_is_not_counted_twice(files, quantity):
    content = merged([[*HEADER, "x"], ["A", 1, "x"], ["B", None, "x"]], "B2:B3")
    assert "row 3" in files.refused(content, {"quantity": quantity}, "a.xlsx")


def test_dates_that_excel_converted_in_the_wrong_order_are_refused(files):
    def sheet(day):
        return workbook(lines=[[*HEADER, "date"], ["A", 1, day], ["B", 1, "16/03/2026"]])

    assert "row 2: “2026-02-03” in `date` seems" in files.refused(sheet(date(2026, 2, 3)), DATED, "a.xlsx")
    assert files.read(sheet(MONDAY), DATED, "a.xlsx")["posting_date"] == [MONDAY, date(2026, 3, 16)]


def test_two_sheets_with_lines_need_sheet(files):
    content = workbook(empty=[HEADER], March=[HEADER, ["A", 1]], April=[HEADER, ["B", 2]])
    assert "Set `sheet`" in files.refused(content, PLAIN, "a.xlsx")
    assert files.read(content, PLAIN, "a.xlsx", sheet="april")["id"] == ["B"]
    assert "empty, March, April" in files.refused(content, PLAIN, "a.xlsx", sheet="May")
    assert files.read(workbook(blank=[], empty=[HEADER]), PLAIN, "a.xlsx").lines == []


def test_parquet_keeps_its_types_exact(files):
    content = parquet(
        ID=[70000000000000001, 2],
        amount=pa.array(decimals("1.234", "0"), pa.decimal128(38, 20)),
        date=[datetime(2026, 3, 1, 23, tzinfo=UTC)] * 2,
        more=[{"day": date(2026, 3, 4), "tags": [1]}, None],
        n=[0.1 + 0.2, float("nan")],
        small=pa.array([19.99, 1e-7], pa.float32()),
    )
    columns = DATED | {"settle_date": "more.day", "quantity": "n", "fee": "small"}
    result = files.read(content, columns, "a.parquet", decimal=",", books={"timezone": "Europe/Paris"})
    assert [list(line.values()) for line in result.lines] == [
        [1, "70000000000000001", *decimals("0.3", "1.234", "19.99"), MONDAY, date(2026, 3, 4)],
        [2, "2", *decimals(None, "0", "0.0000001"), MONDAY, None],
    ]


@pytest.mark.parametrize("amounts", [pa.array([1000000.01], pa.float32()), [90071992547409.93], [float("inf")]])
def test_a_float_that_may_have_lost_cents_is_refused(files, amounts):
    assert "floating-point" in files.refused(parquet(id=["A"], amount=amounts), PLAIN, "a.parquet")


def test_money_that_went_through_a_double_comes_back_whole(files):
    choose = random.Random(1)
    amounts = [Decimal(choose.randrange(10 ** choose.randint(1, 15))).scaleb(-2) for _ in range(3000)]
    assert files.read(parquet(n=list(map(float, amounts))), {"amount": "n"}, "a.parquet")["amount"] == amounts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '[{"id": 1, "amount": 9007199254740993.01}, {"Amount": "2,5", "id": "b", "x": [{}]}]'),
        (
            "a.json",
            '{"a":[{"next":2}],"b":{"rows":[{"id":1,"amount":9007199254740993.01},{"id":"b","amount":25e-1}]}}',
        ),
        ("a.jsonl", '\ufeff{"id": 1, "amount": 9007199254740993.01}\r\n{"id": "b", "amount": 2.5, "x": null}\r\n\r\n'),
    ],
)
def test_json_numbers_never_pass_through_a_float(files, name, text):
    result = files.read(text, PLAIN, name)
    assert (result["id"], result["amount"]) == (["1", "B"], decimals("9007199254740993.01", "2.5"))


def test_json_keys_may_nest_or_be_left_out(files):
    text = '{"a": [{"n": {"value": 1}}, {"n": {"value": 2}, "id": "B"}], "b": [{"n": {"value": 3}, "id": "C"}]}'
    assert files.read(text, {"id": "id", "amount": "n.value"}, "a.json", records="a")["id"] == [None, "B"]
    assert "Set `records`" in files.refused(text, {"id": "id", "amount": "n.value"}, "a.json")
    assert files.read('{"lines": []}', PLAIN, "a.json").lines == []


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", '[{"id": "A", "amount": 1}', "not JSON"),
        ("a.json", '[{"id": "A", "amount": 1, "amount": 2}]', "twice"),
        ("a.json", '[{"id": "A", "amount": NaN}]', "no number"),
        ("a.json", '[{"id": "A", "amount": 1e999999}]', "exponent"),
        ("a.json", '[{"id": "\\ud800", "amount": 1}]', "half of a character"),
        ("a.json", '[{"ident": "A", "amount": 1}]', "no column `id`"),
        ("a.json", '{"errors": []}', "`records`"),
        ("a.json", '{"booked": [], "pending": [{"id": "A", "amount": 1}]}', "`records`"),
        ("a.json", '{"message": "forbidden"}', "no list"),
        ("a.jsonl", '{"id": "A", "amount": 1}\n{"id": "B", "amo', "row 2"),
        ("a.jsonl", '{"id": "A", "amount": 1}\n[1]', "row 2"),
        ("a.jsonl", "", "empty"),
        ("a.json", "", "empty"),
        ("a.xlsx", CSV, "format: csv"),
        ("a.xlsx", zipped({"a.csv": CSV}), "cannot be opened"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be opened"),
        ("a.parquet", CSV, "not sound Parquet"),
        ("a.csv.gz", gzip.compress(CSV)[:-5], "cannot be unpacked"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "Set `member`"),
        ("a.bin", CSV, "Set `format`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_refused(files, name, content, said):
    assert said in files.refused(content, PLAIN, name)


def test_archives_are_opened(files):
    assert files.read(gzip.compress(CSV), PLAIN, "A.CSV.GZ")["id"] == ["A"]
    assert files.read(zipped({"x/a.csv": CSV, "__MACOSX/x/._a.csv": b"\0"}), PLAIN, "a.zip")["id"] == ["A"]
    content = zipped({"a.csv": CSV, "x/b.xlsx": workbook(lines=[HEADER, ["B", 1]])})
    assert files.read(content, PLAIN, "a.zip", member="b.*")["id"] == ["B"]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.zip", "a.csv.gz"])
def test_a_damaged_file_is_read_or_refused(files, name):
    sound = {
        "a.xlsx": workbook(lines=[HEADER, ["A", 1.5]]),
        "a.parquet": parquet(id=["A"], amount=[1.5]),
        "a.zip": zipped({"a.csv": CSV}),
        "a.csv.gz": gzip.compress(CSV, mtime=0),
    }[name]
    choose = random.Random(name)
    for _ in range(150):
        content = bytearray(sound)
        content[choose.randrange(len(content))] = choose.randrange(256)
        with suppress(Refusal):
            amounts = files.read(bytes(content), PLAIN, name)["amount"]
            assert amounts == [1.5] or name == "a.parquet"  # the only one with no checksum


def test_json_records_with_keys_of_their_own_keep_their_places(files, monkeypatch):
    monkeypatch.setattr("tieout.sources.tables.records.BATCH_RECORDS", 7)
    monkeypatch.setattr("tieout.sources.tables.records.BATCH_CELLS", 12)
    lines = [f'{{"{("id", "ID")[n % 2]}": "A", "amount": {n}, "k{n}": true}}' * (n % 5 > 0) for n in range(1, 20)]
    result = files.read("\n".join(lines), PLAIN, "a.jsonl")
    assert result["amount"] == result["row_number"] == [n for n in range(1, 20) if n % 5]
    assert (set(result["id"]), [row[0] for row in result.set_aside]) == ({"A"}, [5, 10, 15])
    assert "row 1: the key “id” is given twice" in files.refused(
        '{"id": "A", "ID": "B", "amount": 1}', PLAIN, "a.jsonl"
    )
