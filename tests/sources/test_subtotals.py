"""Totals among the lines are refused, and lines that only mention the word are not."""

import random
import re

import pytest


def table(rows):
    return "\n".join(["id,note,amount,fund", *rows.split(" / "), ""])


@pytest.mark.parametrize("blocks", ["one", "many"])
@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("A,x,1,F / B,x,2,F / Total,x,3,F / C,x,4,F", [4]),
        ("A,x,1,F / Total,x,1,F / B,x,2,F / Total,x,2,F / TOTAL:,x,3,F", [3, 5, 6]),
        ("A,x,1,F / Sub-total cash,x,9,F / B,x,2,F", [3]),
        ("A,x,1,F / B,x,2,F / ,,3,Cash Total / C,x,4,F / ,,4,Bonds Total", [4, 6]),
        ("A,x,1,F / B,x,2,F / 3,Total,3,F / C,x,4,F", [4]),
        ("A,x,1,F / B,x,-1,F / Total,x,0,F", [4]),
        ("A,x,1,F / B,x,2,F / Total,,9, / C,x,4,F", [4]),
        ("A,x,1,F / B,x,2,F / ,Zwischensumme,3,F / C,x,4,F", [4]),
        ("A,x,1,F / B,x,2,F / ,Carried forward,3, / C,x,4,F", [4]),
        ("Total,x,3,F / A,x,1,F / B,x,2,F", [2]),
    ],
)
def test_a_total_is_refused_wherever_it_stands(files, request, rows, totals, blocks):
    if blocks == "many":
        request.getfixturevalue("small_blocks")
    message = files.refused(table(rows))
    assert list(map(int, re.findall(r"row (\d+): .* is a total", message))) == totals
    assert "`where`" in message


@pytest.mark.parametrize(
    "rows",
    [
        "A,Shell,5,F / B,Total,5,F / C,Total,5,F",
        "A,x,1,F / B,x,2,F / C,Total Return Fund,3,F",
        "Shell,x,5,F / Total Energies,x,5,F",
        "A,x,1,F / B,Total for March services,7, / C,x,2,F",
        "A,x,1,F / Total,,7,F / C,x,2,F",
    ],
)
def test_a_line_may_mention_the_word(files, rows):
    assert len(files.read(table(rows)).lines) == rows.count(" / ") + 1


def test_where_leaves_totals_out(files):
    assert files.read(table("A,x,1,F / Subtotal,,1,"), where="fund is not null")["amount"] == [1]


@pytest.mark.parametrize("blocks", ["one", "many"])
@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("A,x,1.5,F / B,y,-4,F / ,,-2.5,F / C,x,4,F", [4]),
        ("A,x,1,F / B,y,2,F / ,,3,F / C,x,4,G / ,,4,G / D,x,5,H / E,x,6,H / ,,11,H", [4, 6, 9]),
        ("A,x,1,F / ,,1,F / B,x,2,G / ,,2,G / C,x,4,H / ,,4,H", [3, 5, 7]),
        ("A,x,1,F / B,x,2,F / ,2,3, / C,x,4,F", [4]),
        ("A,x,1,F / ,x,7,F / B,x,2,F / ,,10,F / C,x,4,F", [5]),
        ("A,x,1,F / ,,7,F / B,x,2,F / ,,10,F", [5]),
        (",,3,F / A,x,1,F / B,x,2,F / ,,9,G / C,x,4,G / D,x,5,G", [2, 5]),
    ],
)
def test_a_total_with_no_label_is_refused(files, request, rows, totals, blocks):
    if blocks == "many":
        request.getfixturevalue("small_blocks")
    message = files.refused(table(rows))
    assert list(map(int, re.findall(r"row (\d+): .* is a total", message))) == totals
    assert files.read(table(rows), where="id is not null").lines


@pytest.mark.parametrize(
    "rows",
    [
        "A,x,1,F / B,x,2,F / C,,3,F / D,x,4,F",
        "A,x,1,F / B,x,2,F / ,Bank charge,3,F / C,x,4,F",
        "A,x,1,F / B,x,2,F / ,,-3,F / C,x,4,F",
        "A,x,5,F / ,,5,F / B,x,2,F",
        "A,x,1,F / B,x,-1,F / ,,0,F",
        "A,,1,F / A,,2,F / A,,3,F",
        "A,x,5,F / ,,5,F / ,,10,F",
    ],
)
def test_a_line_may_equal_a_sum(files, rows):
    assert len(files.read(table(rows)).lines) == rows.count(" / ") + 1


def test_among_many_lines_with_no_reference_some_add_up_by_chance(files):
    chance = random.Random(1)
    rows = [f"{f'R{n}' * (chance.random() < 0.7)},,{chance.choice([50, 100, 150, 200])},F" for n in range(3000)]
    assert len(files.read(table(" / ".join(rows))).lines) == 3000


def test_a_total_of_debits_and_credits_and_of_one_measure_among_two(files):
    columns = {"id": "id", "quantity": "units", "amount": {"debit": "dr", "credit": "cr"}}
    assert "row 4: “6.00” is a total" in files.refused("id,units,dr,cr\nA,1,9,\nB,1,,3\n,,9,3\nC,1,2,\n", columns)


def test_a_stated_sum_settles_whether_a_bare_row_is_a_line(files):
    rows, control = "A,x,1,F / B,x,2,F / ,,3,F / END,,{},", {"row": "END {amount}"}
    assert files.read(table(rows.format(6)), control=control)["amount"] == [1, 2, 3]
    assert "control totals" in files.refused(table(rows.format(3)), control=control)
