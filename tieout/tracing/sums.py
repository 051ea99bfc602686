"""Whether open lines under unlike references may yet be one item: a bulk payment, or one trade at another price."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from typing import NamedTuple

from ..fields import EXACT, SIDES

#: Of up to this many open items on a side, every set is tried. Of more, any sum within their reach may be some set's.
MOST_TRIED = 16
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


def may_be_one(items: Sequence[Item], slack: Decimal) -> set[int]:
    """The items of one scope that, alone or with others of their side, may come to one that is not of their side."""
    found = set[int]()
    with localcontext(EXACT):
        for side in SIDES:
            parts = [item for item in items if item.lacking == side]
            others = [item for item in items if item.lacking != side]
            if not parts:
                continue
            # Systems sign amounts and charges both ways, so each is taken both ways.
            sizes = [
                (sign * (other.net + fee), other.number)
                for other in others
                for fee in {ZERO, other.fee, -other.fee}
                for sign in (1, -1)
            ]
            found.update((_by_trying if len(parts) <= MOST_TRIED else _by_reach)(parts, sizes, slack))
            found.update(_at_another_price(parts, [other for other in others if other.lacking]))
    return found


def _by_trying(parts: Sequence[Item], sizes: Sequence[tuple[Decimal, int]], slack: Decimal) -> Iterator[int]:
    """Each set is one of a few parts' sets with one of the rest's, which is looked up by what the size still lacks."""
    few = max(len(parts) - len(sizes).bit_length(), 0) // 2
    bits = [(part.net, 1 << place) for place, part in enumerate(parts)]
    first, second, used = _sums(bits[:few]), _sums(bits[few:]), 0
    ordered = sorted(second)
    for size, number in sizes:
        members = 0
        for total, ours in first.items():
            for rest in ordered[_between(ordered, size - total - slack, size - total + slack)]:
                members |= ours | second[rest]
        if members:
            used |= members
            yield number
    yield from (part.number for place, part in enumerate(parts) if used >> place & 1)


def _sums(parts: Sequence[tuple[Decimal, int]]) -> dict[Decimal, int]:
    """Every sum that some of these make, with the bits of all that are in any set that makes it."""
    sums = {ZERO: 0}
    for net, bit in parts:
        for total, members in list(sums.items()):
            sums[total + net] = sums.get(total + net, 0) | members | bit
    return sums


def _by_reach(parts: Sequence[Item], sizes: Sequence[tuple[Decimal, int]], slack: Decimal) -> Iterator[int]:
    """A sum lies between all that is negative and all that is positive. With one sign, it is no less than a part."""
    negative, positive = ([part.net for part in parts if part.net * sign > 0] for sign in (-1, 1))
    least, most = sum(negative, -slack), sum(positive, slack)
    smallest = ZERO if negative and positive else min(abs(part.net) for part in parts) - slack
    reached = sorted((size, number) for size, number in sizes if least <= size <= most and abs(size) >= smallest)
    yield from (number for _, number in reached)
    ordered = [size for size, _ in reached]
    for part in parts:
        if _any_between(ordered, least + max(part.net, ZERO), most + min(part.net, ZERO)):
            yield part.number


def _at_another_price(ours: Sequence[Item], theirs: Sequence[Item]) -> Iterator[int]:
    sizes = defaultdict[str | None, list[Decimal]](list)
    for size, trade in sorted((abs(other.net), other.trade) for other in theirs if other.trade):
        sizes[trade].append(size)
    for item in ours:
        size = abs(item.net)
        if item.trade in sizes and _any_between(sizes[item.trade], size * (1 - PRICE_SLIP), size * (1 + PRICE_SLIP)):
            yield item.number


def _between(ordered: Sequence[Decimal], least: Decimal, most: Decimal) -> slice:
    return slice(bisect_left(ordered, least), bisect_right(ordered, most))


def _any_between(ordered: Sequence[Decimal], least: Decimal, most: Decimal) -> bool:
    place = bisect_left(ordered, least)
    return place < len(ordered) and ordered[place] <= most
