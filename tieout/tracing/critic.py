"""The critic: the only code that can say a cause is proved. It treats every proposer alike, and trusts none."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Context, localcontext
from functools import cache
from typing import NamedTuple

from .books import LABELS, ZERO, Books, Standards, Words, shown
from .cases import LEFT, RECORD, RIGHT, SOURCE, Case
from .claims import Claim, Correction, Part, Proof, Rejected, Verdict
from .proofs import Method
from .terms import Term

#: Holds any product of two stored numbers exactly. Only a quotient is ever rounded, some forty places past a cent.
ARITHMETIC = Context(prec=80)
MOST_CORRECTIONS, MOST_CITATIONS = 6, 1000
TITLES = {"corporate_action": "corporate action", "data_quality": "data quality", "fx": "FX"}

Corrections = tuple[Correction, ...]


class Sound(NamedTuple):
    """A claim whose arithmetic holds. It is a proof only if it has no rival."""

    claim: Claim
    cause: str
    books: Books
    words: list[Words]
    parts: list[Part]


class Critic:
    def __init__(self, standards: Standards, methods: dict[str, Method], proposed: Callable[[Case], Sequence[Claim]]):
        """`proposed` gives a case's built-in claims, among which the critic looks for rival explanations."""
        self._standards, self._methods, self._proposed = standards, methods, proposed
        self._order = {name: place for place, name in enumerate(methods)}

    def settle(self, cases: Iterable[Case]) -> list[Verdict]:
        """For each case that has built-in claims: the proof, or else why the likeliest claim failed."""
        verdicts = []
        with localcontext(ARITHMETIC):
            for case in cases:
                try:
                    sound, rejected = self._examine(case, self._proposed(case))
                    if verdict := self._decide(sound[0], sound) if sound else rejected:
                        verdicts.append(verdict)
                except Rejected as reason:
                    verdicts.append(Verdict(Claim(case.break_id, ()), None, str(reason)))
        return verdicts

    def judge(self, case: Case, claim: Claim) -> Verdict:
        """The verdict on a claim from anywhere."""
        with localcontext(ARITHMETIC):
            try:
                sound, rejected = self._examine(case, [claim])
                return rejected or self._decide(sound[0], self._examine(case, self._proposed(case))[0])
            except Rejected as reason:
                return Verdict(claim, None, str(reason))

    def _examine(self, case: Case, claims: Iterable[Claim]) -> tuple[list[Sound], Verdict | None]:
        """The claims that hold, and the verdict on the last that does not."""
        trial = _Trial(case, self._standards, self._methods)
        sound, rejected = [], None
        for claim in claims:
            try:
                sound.append(trial.check(claim, self._in_order(claim.corrections)))
            except Rejected as reason:
                rejected = Verdict(claim, None, str(reason))
        if len(sound) > 1:
            # `missing` says only that nothing else explains the line, so it is nobody's rival.
            sound = [found for found in sound if found.cause != "missing"] or sound
        return sound, rejected

    def _in_order(self, corrections: Corrections) -> Corrections:
        names = {correction.proof for correction in corrections}
        if not names <= self._methods.keys():
            raise Rejected(f"A claim may use these proofs only: {', '.join(self._methods)}.")
        if not 0 < len(names) == len(corrections) <= MOST_CORRECTIONS:
            raise Rejected(f"A claim makes from 1 to {MOST_CORRECTIONS} corrections, each of another kind.")
        for correction in corrections:
            if not 0 < len(correction.cites) <= MOST_CITATIONS:
                raise Rejected(f"A correction cites from 1 to {MOST_CITATIONS:,} fields.")
            if len(names) > 1 and self._methods[correction.proof].alone:
                raise Rejected(f"`{correction.proof}` needs all else to agree, so it combines with no other cause.")
        return corrections if len(names) == 1 else tuple(sorted(corrections, key=lambda each: self._order[each.proof]))

    def _decide(self, sound: Sound, others: list[Sound]) -> Verdict:
        """A sound claim is proved unless another cause fits its break, or its counterpart, just as well."""
        if counterpart := sound.books.counterpart:
            others = others + self._examine(counterpart, self._proposed(counterpart))[0]
        for rival in others:
            if rival.cause not in (sound.cause, "missing"):
                return Verdict(sound.claim, None, f"It fits, but so does {rival.cause}, and nothing says which it was.")
        return Verdict(sound.claim, _write_up(sound))


class _Trial:
    """The claims about one case. Each starts from the books as they stand."""

    __slots__ = ("_broken", "_case", "_failed", "_methods", "_standards", "_untouched")

    def __init__(self, case: Case, standards: Standards, methods: dict[str, Method]) -> None:
        self._case, self._standards, self._methods = case, standards, methods
        self._untouched = [Books(case, standards)]
        self._broken = self._untouched[0].differing()
        self._failed: list[Corrections] = []

    def check(self, claim: Claim, corrections: Corrections) -> Sound:
        if not self._broken:
            raise Rejected("The totals and dates of this break agree, so there is no difference to explain.")
        books, words, parts = self._apply(corrections)
        if len(corrections) == 1:
            return Sound(claim, self._methods[corrections[0].proof].cause, books, words, [])
        for place, idle in enumerate(corrections):
            others = corrections[:place] + corrections[place + 1 :]
            if others not in self._failed and self._suffice(others):
                raise Rejected(f"The difference is gone without `{idle.proof}`, so that is no cause of it.")
        return Sound(claim, "+".join(sorted({part.cause for part in parts})), books, words, parts)

    def _apply(self, corrections: Corrections) -> tuple[Books, list[Words], list[Part]]:
        """Make the corrections, and raise `Rejected` unless they leave no difference in any compared field."""
        self._failed.append(corrections)
        methods = [self._methods[correction.proof] for correction in corrections]
        for field in self._broken:
            for method in methods:
                if method.reach is None or field in method.reach:
                    break
            else:
                raise Rejected(f"That leaves the difference in the {LABELS[field]} as it is.")
        books = self._untouched.pop() if self._untouched else Books(self._case, self._standards)
        words, parts = [], []
        if len(methods) == 1:
            words.append(methods[0].correct(books, corrections[0].cites))
        else:
            for method, correction in zip(methods, corrections, strict=True):
                amount, base = books.difference("amount"), books.difference("base_amount")
                words.append(method.correct(books, correction.cites))
                amount, base = amount - books.difference("amount"), base - books.difference("base_amount")
                parts.append(Part(method.cause, amount, base))
        for field in books.differing():
            size = f" of {shown(field, books.difference(field))}" if field in books.totals else ""
            raise Rejected(f"After the correction there is still a difference{size} in the {LABELS[field]}.")
        self._failed.pop()
        return books, words, parts

    def _suffice(self, corrections: Corrections) -> bool:
        try:
            self._apply(corrections)
        except Rejected:
            return False
        return True


def _write_up(sound: Sound) -> Proof:
    books, outside = sound.books, False
    clauses, steps, cites, blamed, common = [], [], [], set(), None
    for words in sound.words:
        wording = words()
        clauses.append(wording.clause)
        steps += wording.steps
        blamed.add(wording.at_fault)
        common = common or wording.common
        for record, field in wording.read:
            if isinstance(record, Term):
                cites.append((record.id, field, record.source))
                outside |= record.outside
            else:
                cites.append((record[RECORD], field, record[SOURCE]))
    remains = []
    for measure, (left, right) in books.totals.items():
        if left != right and round(left - right, 8):
            remains.append(f"{shown(measure, left - right)} of the {LABELS[measure]}")
    steps.append(f"{' and '.join(remains)} is left, as rounding or within tolerance" if remains else "nothing is left")
    sentence = f"{_title(sound.cause)}: {'; and '.join(clauses)}{' (this rests on an outside document)' * outside}."
    other = books.counterpart
    return Proof(
        cause=sound.cause,
        sentence=sentence,
        steps=steps,
        cites=cites,
        parts=_by_cause(sound.parts, books) if sound.parts else [],
        side_at_fault=blamed.pop() if len(blamed) == 1 else None,
        outside=outside,
        common=common,
        counterpart=other.break_id if other else None,
        counterpart_account=(other.lines[LEFT] or other.lines[RIGHT])[0].get("account") if other else None,
    )


def _by_cause(parts: list[Part], books: Books) -> list[Part]:
    """One for each cause, in their order, rounded as they would be posted."""
    return [
        Part(
            cause,
            round(sum((part.amount for part in parts if part.cause == cause), ZERO), 18),
            sum((part.base_amount for part in parts if part.cause == cause), ZERO).quantize(books.base_unit()),
        )
        for cause in sorted({part.cause for part in parts})
    ]


@cache
def _title(causes: str) -> str:
    title = " and ".join(TITLES.get(cause, cause) for cause in causes.split("+"))
    return title[0].upper() + title[1:]
