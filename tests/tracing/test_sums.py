"""The search for sums, against trying every set."""

import random
from decimal import Decimal
from itertools import chain, combinations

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


def in_any_sum(items):
    found = set()
    for side in ("left", "right"):
        parts = [item for item in items if item.lacking == side]
        for chosen in chain.from_iterable(combinations(parts, n + 1) for n in range(len(parts))):
            for other in items:
                if other.lacking != side and abs(abs(sum(part.net for part in chosen)) - abs(other.net)) <= SLACK:
                    found |= {other.number, *(part.number for part in chosen)}
    return found


@pytest.mark.parametrize("most_tried", [16, 0])
def test_no_sum_is_missed_and_in_a_small_pool_none_is_invented(monkeypatch, most_tried):
    monkeypatch.setattr(sums, "MOST_TRIED", most_tried)
    results = [(may_be_one(items, SLACK), in_any_sum(items), len(items)) for items in pools()]
    assert all(found == true if most_tried else found >= true for found, true, _ in results)
    assert sum(0 < len(found) < size for found, _, size in results) > 10
