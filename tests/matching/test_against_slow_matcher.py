"""Random days, crowded with repeated keys and values, against a matcher written straight from the rules."""

import random
from collections import defaultdict, namedtuple
from datetime import date, timedelta
from decimal import Decimal

import pytest
from books import MON, TUE, WED, Books

FIELDS = "id,account,currency,reference,batch,quantity,amount,posting_date"
Line = namedtuple("Line", f"side read_on {FIELDS.replace(',', ' ')}")
CENT = Decimal("0.01")
PASSES = [
    [{"by": "key", "key": ["reference"], "within_days": 1}, {"by": "total", "key": ["batch"]}],
    [{"by": "total", "key": ["batch"]}, {"by": "key", "key": ["reference"], "within_days": 0}],
]


def made_up(dice, day):
    def line(side, number):
        return Line(
            side, day, f"{side}{day[-1]}-{number:03}", dice.choice("XXY"), dice.choice(["USD"] * 5 + ["EUR"]),
            dice.choice([f"R{dice.randrange(60)}"] * 9 + [""]), dice.choice([f"B{dice.randrange(40)}", ""]),
            Decimal(dice.choice([1, 1, 1, 1, 0, -1])), Decimal(dice.choice(["5", "5", "5", "-5", "10", "5.01"])),
            date(2026, 2, 26) + timedelta(dice.choice([0, 0, 0, 1, 2, 4, 5])),
        )  # fmt: skip

    return [line(side, number) for side in "GS" for number in range(200)]


def apart(one, other):
    first, last = sorted((one.posting_date, other.posting_date))
    return sum((first + timedelta(n)).weekday() < 5 for n in range((last - first).days))


def sides(lines):
    return ([line for line in lines if line.side == side] for side in "GS")


def gap(lines, measure):
    return sum(getattr(line, measure) * (1 if line.side == "G" else -1) for line in lines)


def nets_to_zero(lines):
    return gap(lines, "quantity") == gap(lines, "amount") == 0


def pair_equals(lines, window):
    for near in (lambda a, b: a.posting_date == b.posting_date, lambda a, b: apart(a, b) <= window, lambda a, b: True):
        for one in list(lines):
            fits = (o for o in lines if o.side != one.side and (o.quantity, o.amount) == (one.quantity, one.amount))
            if one in lines and (other := next((o for o in fits if near(one, o)), None)):
                lines.remove(one), lines.remove(other)
                yield [one, other], "matched" if apart(one, other) <= window else "timing_break"


def judge(lines, step, today):
    left, right = sides(lines)
    if gap(lines, "quantity"):
        return "quantity_break"
    if abs(gap(lines, "amount")) > CENT:
        return "amount_break"
    if step["by"] == "total":
        return "matched"
    if len(lines) == 2:
        return "matched" if apart(*lines) <= step["within_days"] else "timing_break"
    corrected = {line.read_on == today for line in lines} == {True, False}
    return "matched" if corrected or 1 in (len(left), len(right)) else "amount_break"


def slow_match(lines, passes, today):
    groups, first_key = [], {}
    lines = sorted(lines, key=lambda line: (business_day(line), line.read_on, line.posting_date, line.id))
    for number, step in enumerate(passes):
        items = defaultdict(list)
        for line in lines:
            if key := getattr(line, step["key"][0]):
                items[number, line.account, line.currency, key].append(line)
        for key, item in items.items():
            groups += pair_equals(item, step["within_days"]) if step["by"] == "key" else []
            if all(sides(item)):
                groups.append((item, judge(item, step, today)))
            elif item and nets_to_zero(item):
                groups.append((item, "matched"))
            else:
                first_key = dict.fromkeys(item, key) | first_key
        taken = {line for group, _ in groups for line in group}
        lines = [line for line in lines if line not in taken]
    left_over = defaultdict(list)
    for line in lines:
        left_over[first_key.get(line, line)].append(line)
    for key, group in left_over.items():
        one_sided = "left_only" if group[0].side == "G" else "right_only"
        groups.append((group, "matched" if key not in group and nets_to_zero(group) else one_sided))
    return groups


def business_day(line):
    return apart(line, line._replace(posting_date=date(2026, 2, 1)))


def run(books, day, lines):
    books.day(day, *(" / ".join(",".join(map(str, line[2:])) for line in side) for side in sides(lines)))
    outcome = books.publish(day).outcome
    grouped = f"select string_agg(id, ' ' order by id), bucket, break_id from lines where date = '{day}'"
    return outcome, set(books.sql(f"{grouped} group by group_id, bucket, break_id"))


@pytest.mark.parametrize("seed", range(4))
def test_three_days_agree_with_the_slow_matcher_in_any_order(seed, tmp_path, monkeypatch):
    if seed >= 2:  # as a day too large for one join is matched
        monkeypatch.setattr("tieout.matching.plain_pairs.LINES_A_JOIN", 37)
    dice, passes, carried = random.Random(seed), PASSES[seed % 2], []
    plain, shuffled = Books(tmp_path / "plain"), Books(tmp_path / "shuffled")
    for books in (plain, shuffled):
        books.rules(FIELDS, match=passes)
    for day in (MON, TUE, WED):
        new = made_up(dice, day)
        expected = slow_match(carried + new, passes, day)
        outcome, groups = run(plain, day, new)

        assert {group[:2] for group in groups} == {
            (" ".join(sorted(x.id for x in g)), bucket) for g, bucket in expected
        }
        assert run(shuffled, day, dice.sample(new, len(new)))[1] == groups
        assert len({break_id for *_, break_id in groups if break_id}) == outcome.summary.breaks
        for total in outcome.summary.totals:
            lines = [line for line in carried + new if line.currency == total.currency]
            assert gap(lines, total.measure) == total.break_difference + total.absorbed
        for row in outcome.summary.roll_forward:
            assert row.opening_count + row.new_count - row.cleared_count == row.closing_count
            assert row.opening_amount + row.new_amount + row.changed_amount - row.cleared_amount == row.closing_amount
        carried = [line for group, bucket in expected if bucket not in ("matched", "timing_break") for line in group]
