"""The pass `by: combination`: several lines of one side that add up to one line of the other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa

from ...fields import DECIMAL_PLACES, EXACT
from ...rulebook.passes import ByCombination
from ...rulebook.words import counted
from ..pool import Found
from .candidates import OTHER, Line, left_first, read_lines
from .circles import Circle, Circles
from .findings import Findings
from .subsets import MOST_SETS, Sums, find_sums, is_searchable
from .text.evidence import Evidence, Level
from .text.tally import SMALL_SIDE

#: So few related lines have too few sums for one to fit by chance.
FEW = 6
#: The highest chance of a sum fitting by accident, where a key or the text ties every part to the total, and otherwise.
TIED_CHANCE, LOOSE_CHANCE = Fraction(1, 100), Fraction(1, 500)

#: The first circle in which a set fits a total decides that total.
WIDENING = (
    Circles.same_reference,
    Circles.same_party,
    Circles.everything,
    Circles.same_party_and_one_more,
    Circles.one_whole_party,
)


class Fit(NamedTuple):
    """The sets of lines that add up to a total."""

    total: Line
    sets: list[list[Line]]
    circle: Circle
    beyond_chance: bool


def by_combination(pool: pa.Table, step: ByCombination) -> Found:
    lines = sorted((line for line in read_lines(pool, step.within_days) if line.amount), key=attrgetter("seniority"))
    return Search(lines, step).run()


class Search:
    def __init__(self, lines: Sequence[Line], step: ByCombination) -> None:
        self._step, self._lines = step, lines
        self._evidence = Evidence(lines)
        self._amounts = {line: int(line.amount.scaleb(DECIMAL_PLACES, EXACT)) for line in lines}
        self._unit_sizes = Counter((line.unit, line.side) for line in lines)
        self._findings = Findings()
        self._bounded: set[Line] = set()
        self._contested: set[Line] = set()

    def run(self) -> Found:
        unsettled: dict[Line, Fit] = {}
        lines, circles = self._lines, None
        for circle_of in WIDENING if any(line.text for line in lines) else [Circles.everything]:
            circles = circles or Circles(lines, self._step, self._evidence, self._amounts)
            fits = [
                fit for line in lines if line not in unsettled and (fit := self._fit(line, circle_of(circles, line)))
            ]
            unsettled |= {fit.total: fit for fit in self._award(fits)}
            self._bounded |= circles.too_wide
            if fits:
                lines, circles = [line for line in lines if line not in self._findings.matched], None
        for fit in unsettled.values():
            self._suggest(fit)
        bounded = len(self._bounded - self._findings.matched)
        note = (
            f"The search for combinations hit its bound for {counted(bounded, 'open line')}: too many lines could be "
            "their parts. A `key`, `text`, or a smaller `within_days` or `max_lines` narrows the search."
        )
        return self._findings.found(*([note] if bounded else []))

    def _fit(self, total: Line, circle: Circle) -> Fit | None:
        if len(circle.lines) + len(circle.extras) < 2:
            return None
        lines, extras = self._possible_parts(total, circle)
        if not lines or len(lines) + len(extras) < 2 or (circle.extras and not extras):
            return None
        sums = self._search(total, lines, extras)
        candidates = lines + extras
        sets = [parts for found in sums.sets if self._agrees(parts := [candidates[at] for at in found], total)]
        if all(any(line.amount == total.amount for line in parts) for parts in sets):
            return None  # an equal amount, alone or with lines that cancel, is not a combination
        tied = bool(circle.tie) and not extras and not circle.chance
        if not circle.tie and self._quotes_another(total, sets[0]):
            return None
        if len(candidates) <= FEW and self._is_plain(total, sets[0], tied):
            return Fit(total, sets, circle, True)
        chance = max(sums.chance, circle.chance, self._chance_among_round(total, sets[0], lines, extras))
        # With nothing to go on, every line of the pool is one more try at a lucky sum.
        loose = LOOSE_CHANCE if circle.tie else min(LOOSE_CHANCE, Fraction(1, 10 * len(self._lines)))
        beyond_chance = chance <= (TIED_CHANCE if tied else loose) and len(sums.sets) < MOST_SETS
        return Fit(total, sets, circle, beyond_chance) if beyond_chance or tied else None

    def _is_plain(self, total: Line, parts: Sequence[Line], tied: bool) -> bool:
        """Whether a set among few candidates needs no test of chance. Round parts add up too easily to go on less."""
        side = self._unit_sizes[total.unit, OTHER[total.side]]
        if not tied and side > FEW:
            return False
        if self._step.key or not all(line.is_round for line in parts):
            return True
        levels = [self._evidence.between(line, total).level for line in parts]
        return max(levels) > Level.NAME or (side < SMALL_SIDE and (tied or min(levels) != Level.DOUBT))

    def _possible_parts(self, total: Line, circle: Circle) -> tuple[list[Line], list[Line]]:
        """Leaves out lines that the text speaks against, and those too large for any refunds to bring back down."""
        sign = 1 if total.amount > 0 else -1
        values = {line: sign * self._amounts[line] for line in (*circle.lines, *circle.extras)}
        refunds = sorted(value for value in values.values() if value < 0)[: self._step.max_lines - 1]
        target = abs(self._amounts[total])
        largest = target - sum(refunds)
        if sum(value for value in sorted(values.values())[-self._step.max_lines :] if value > 0) < target:
            return [], []
        lines, extras = (
            [line for line in among if values[line] <= largest and self._may_be_part(line, total)]
            for among in (circle.lines, circle.extras)
        )
        return lines, extras

    def _search(self, total: Line, lines: Sequence[Line], extras: Sequence[Line]) -> Sums:
        target, most = self._amounts[total], self._step.max_lines
        values = [self._amounts[line] for line in lines]
        if is_searchable(len(values), most):
            return find_sums(values, target, most, [self._amounts[line] for line in extras])
        if len(values) <= most and sum(values) == target and all(value * target > 0 for value in values):
            return Sums([tuple(range(len(values)))], Fraction(0))  # a whole batch: any less would fall short
        self._bounded.add(total)
        return Sums([], Fraction(0))

    def _chance_among_round(
        self, total: Line, parts: Sequence[Line], lines: Sequence[Line], extras: Sequence[Line]
    ) -> Fraction:
        """Round parts have few sums to land on, so they are judged among the lines that are as round."""
        step = gcd(*(self._amounts[line] for line in parts))
        lines, extras = ([line for line in among if self._amounts[line] % step == 0] for among in (lines, extras))
        return self._search(total, lines, extras).chance

    def _may_be_part(self, line: Line, total: Line) -> bool:
        left, right = map(self._evidence.clues, left_first(line, total))
        if left.references.rare & right.references.rare:
            return True
        claimed = self._evidence.clues(line).references.claimed
        return not claimed and self._evidence.by_name(left.words, right.words).level > Level.AGAINST

    def _agrees(self, parts: Sequence[Line], total: Line) -> bool:
        """The quantities add up too, and a total that quotes some line's reference has such a line among its parts."""
        claimed = self._evidence.clues(total).references.claimed
        return reduce(EXACT.add, (line.quantity for line in parts)) == total.quantity and (
            not claimed or any(claimed & self._evidence.clues(line).references.rare for line in parts)
        )

    def _quotes_another(self, total: Line, parts: Sequence[Line]) -> bool:
        """Each part is for an invoice, say, and the total is for one that is none of theirs."""
        references = [self._evidence.clues(line).references for line in (total, *parts)]
        labels = set.intersection(*({number.label for number in each.quotable} for each in references))
        return bool(labels - {"", "REFERENCE"})

    def _award(self, fits: Sequence[Fit]) -> Iterator[Fit]:
        """Match each total that has one set, beyond chance, whose lines no other total wants. Yield the rest."""
        wanted = [{fit.total, *(line for parts in fit.sets for line in parts)} for fit in fits]
        times = Counter(line for lines in wanted for line in lines)
        for fit, lines in zip(fits, wanted, strict=True):
            alone = all(times[line] == 1 and line not in self._contested for line in lines)
            if alone and fit.beyond_chance and len(fit.sets) == 1:
                self._findings.match([fit.total, *fit.sets[0]], _why(fit))
            else:
                self._contested |= lines
                yield fit

    def _suggest(self, fit: Fit) -> None:
        if len(fit.sets) > 1:
            doubt = "so does another set"
        else:
            doubt = "another total could use the same lines" if fit.beyond_chance else "that may be chance"
        offers: dict[Line, str] = {}
        for parts in sorted(fit.sets, key=lambda parts: (len(parts), sorted(line.seniority for line in parts))):
            for line in parts:
                offers.setdefault(line, f"In a set of {counted(len(parts), 'line')} that adds up to it, but {doubt}.")
        self._findings.suggest(fit.total, offers.items())


def _why(fit: Fit) -> str:
    among = f"that {fit.circle.tie}" if fit.circle.tie else "on near dates"
    return (
        f"{len(fit.sets[0])} lines add up to one on the other side. No other set does among the lines {among}, "
        "and a chance sum is unlikely."
    )
