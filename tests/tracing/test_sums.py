"""The search for sums, against trying every set."""

import random
from decimal import Decimal
from itertools import chain, combinations, product

import pytest

from tieout.tracing import sums
from tieout.tracing.sums import Item, may_be_one

SLACK = Decimal("0.01")


def pools():
    dice = random.Random(3)
    for _ in range(150):
        signs = dice.choice(((1,), (1, -1)))
        sides = dice.choices(("left", "right", None), (5, 2, 1), k=dice.randint(2, 9))
        sizes = [Decimal(dice.randint(1, 400) * dice.choice(signs)) / 100 for _ in sides]
        yield [Item(n, side, size, Decimal(0), None) for n, (side, size) in enumerate(zip(sides, sizes, strict=True))]


def sets(items):
    return chain.from_iterable(combinations(items, n + 1) for n in range(len(items)))


def in_any_sum(items):
    found = set()
    for side in ("left", "right"):
        parts, others = ([item for item in items if (item.lacking == side) == ours] for ours in (True, False))
        for ours, theirs in product(sets(parts), sets(others)):
            if abs(abs(sum(item.net for item in ours)) - abs(sum(item.net for item in theirs))) <= SLACK:
                found |= {item.number for item in ours + theirs}
    return found


@pytest.mark.parametrize("most_tried", [16, 0])
def test_no_sum_is_missed_and_in_a_small_pool_none_is_invented(monkeypatch, most_tried):
    monkeypatch.setattr(sums, "MOST_TRIED", most_tried)
    results = [(may_be_one(items, SLACK), in_any_sum(items), len(items)) for items in pools()]
    assert all(found == true if most_tried else found >= true for found, true, _ in results)
    assert sum(0 < len(found) < size for found, _, size in results) > 10


@pytest.mark.parametrize("most_combined", [0, 2])
def test_no_set_against_a_set_is_missed_among_more_lines_than_are_combined(monkeypatch, most_combined):
    monkeypatch.setattr(sums, "MOST_COMBINED", most_combined)
    for pool in pools():
        items = [item for item in pool if item.lacking]
        assert may_be_one(items, SLACK) >= in_any_sum(items)
