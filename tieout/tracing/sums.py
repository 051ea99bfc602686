"""Whether open lines under unlike references may yet be one item: a bulk payment, or one trade at another price."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from ..fields import EXACT, SIDES

#: Of up to this many open items on a side, every set is tried. Of more, any sum within their reach may be some set's.
MOST_TRIED = 16
#: Sets are tried against sets while one side has up to this many. Past that, some pair of sets would agree by chance.
MOST_COMBINED = 8
#: One trade, at another price or with other charges, is out by no more than this share.
PRICE_SLIP = Decimal("0.02")
ZERO = Decimal(0)


class Item(NamedTuple):
    """An open break."""

    number: int
    lacking: str | None
    """The side that has no line in it."""
    net: Decimal
    fee: Decimal
    trade: str | None
    """Its security and quantity."""


#: What some items come to, and their numbers.
Size = tuple[Decimal, Sequence[int]]


def may_be_one(items: Sequence[Item], slack: Decimal) -> set[int]:
    """The items of one scope that, alone or with others of their side, may come to some that are not of their side."""
    found = set[int]()
    with localcontext(EXACT):
        for side in SIDES:
            parts = [item for item in items if item.lacking == side]
            others = [item for item in items if item.lacking != side]
            if not (parts and others):
                continue
            opposite = [other for other in others if other.lacking]
            few = next((some for some in (others, opposite) if len(some) <= MOST_COMBINED), [])
            sizes = sorted(_sizes(others, few), key=itemgetter(0))
            found.update((_by_trying if len(parts) <= MOST_TRIED else _by_reach)(parts, sizes, slack))
            found.update(_at_another_price(parts, opposite))
            if min(len(parts), len(opposite)) > MOST_COMBINED:
                found.update(_among_many(parts, opposite, slack))
    return found


def _sizes(items: Sequence[Item], few: Sequence[Item]) -> Iterator[Size]:
    """Each item, all of them, and every set of the few. Systems sign amounts and fees both ways: both are taken."""
    sets = [chosen for count in range(2, len(few) + 1) for chosen in combinations(few, count)]
    for chosen in (*zip(items), items, *sets):
        net, fee = sum((item.net for item in chosen), ZERO), sum((item.fee for item in chosen), ZERO)
        numbers = [item.number for item in chosen]
        yield from ((sign * size, numbers) for size in {net, net + fee, net - fee} for sign in (1, -1))


def _by_trying(parts: Sequence[Item], sizes: Sequence[Size], slack: Decimal) -> Iterator[int]:
    """Each set is one of a few parts' sets with one of the rest's, which is looked up by what the size still lacks."""
    few = max(len(parts) - len(sizes).bit_length(), 0) // 2
    bits = [(part.net, 1 << place) for place, part in enumerate(parts)]
    first, second, used = _sums(bits[:few]), _sums(bits[few:]), 0
    ordered = sorted(second)
    for total, ours in first.items():
        seen = 0  # the sizes rise, so however wide the slack, no sum is visited twice
        for size, numbers in sizes:
            start, stop = bisect_left(ordered, size - total - slack), bisect_right(ordered, size - total + slack)
            if start < stop and (ours or second[ordered[start]] or stop - start > 1):  # not just the empty set
                for rest in ordered[max(start, seen) : stop]:
                    used |= ours | second[rest]
                seen = stop
                yield from numbers
    yield from (part.number for place, part in enumerate(parts) if used >> place & 1)


def _sums(parts: Sequence[tuple[Decimal, int]]) -> dict[Decimal, int]:
    """Every sum that some of these make, with the bits of all that are in any set that makes it."""
    sums = {ZERO: 0}
    for net, bit in parts:
        for total, members in list(sums.items()):
            sums[total + net] = sums.get(total + net, 0) | members | bit
    return sums


def _by_reach(parts: Sequence[Item], sizes: Sequence[Size], slack: Decimal) -> Iterator[int]:
    reaches = _reaches(parts, slack)
    least, most = min(low for low, _ in reaches), max(high for _, high in reaches)
    yield from (number for size, numbers in sizes if least <= size <= most for number in numbers)
    ordered = [size for size, _ in sizes]
    yield from (part.number for part, reach in zip(parts, reaches, strict=True) if _any_between(ordered, *reach))


def _among_many(ours: Sequence[Item], theirs: Sequence[Item], slack: Decimal) -> Iterator[int]:
    """Our items whose reach meets that of theirs, either way round."""
    reaches = _reaches(theirs, sum((item.fee for item in (*ours, *theirs)), slack))
    least, most = min(low for low, _ in reaches), max(high for _, high in reaches)
    for item, (low, high) in zip(ours, _reaches(ours, ZERO), strict=True):
        if (low <= most and least <= high) or (low <= -least and -most <= high):
            yield item.number


def _reaches(items: Sequence[Item], slack: Decimal) -> list[tuple[Decimal, Decimal]]:
    """The least and the most of a set that holds each item: with all that is negative, or all that is positive."""
    least = sum((item.net for item in items if item.net < 0), -slack)
    most = sum((item.net for item in items if item.net > 0), slack)
    return [(least + max(item.net, ZERO), most + min(item.net, ZERO)) for item in items]


def _at_another_price(ours: Sequence[Item], theirs: Sequence[Item]) -> Iterator[int]:
    sizes = defaultdict[str | None, list[Decimal]](list)
    for size, trade in sorted((abs(other.net), other.trade) for other in theirs if other.trade):
        sizes[trade].append(size)
    for item in ours:
        size = abs(item.net)
        if item.trade in sizes and _any_between(sizes[item.trade], size * (1 - PRICE_SLIP), size * (1 + PRICE_SLIP)):
            yield item.number


def _any_between(ordered: Sequence[Decimal], least: Decimal, most: Decimal) -> bool:
    place = bisect_left(ordered, least)
    return place < len(ordered) and ordered[place] <= most
