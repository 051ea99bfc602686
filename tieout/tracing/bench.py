"""The bench: one day's proposers and critic, set up for one body of evidence."""

from collections.abc import Iterator, Sequence

from .books import Standards
from .cases import Case, fetch_cases
from .claims import Claim, Verdict
from .critic import Critic
from .day import Day
from .proofs import catalogue
from .proposers import Proposers
from .terms import Term

#: Cases held in memory at once.
BATCH = 25_000


class Bench:
    def __init__(self, day: Day, terms: Sequence[Term]) -> None:
        methods = catalogue(day.rules.trace.plugins)
        self._day, self._terms = day, {term.id: term for term in terms}
        standards = Standards(day, terms)
        self._proposers = Proposers(standards, terms, methods)
        self._critic = Critic(standards, methods, self._proposers.claims)
        self._cases: dict[str, Case | None] = {}

    def settle(self) -> Iterator[list[Verdict]]:
        """The verdicts on the built-in claims, a batch at a time."""
        numbers = self._proposers.numbers
        for start in range(0, len(numbers), BATCH):
            batch = numbers[start : start + BATCH]
            cases = fetch_cases(self._day, self._terms, batch)
            yield self._critic.settle(cases[number] for number in batch if number in cases)
            for case in cases.values():
                case.neighbours = ()  # they point at each other, and would outlive the batch

    def judge(self, claim: Claim) -> Verdict:
        """The verdict on a claim from anywhere. The records are fetched here, so the proposer supplies none."""
        self.prepare([claim.break_id])
        if case := self._cases[claim.break_id]:
            return self._critic.judge(case, claim)
        return Verdict(claim, None, "There is no such break, or it is too large for a proof.")

    def prepare(self, break_ids: Sequence[str]) -> None:
        """Fetch at one go the cases of the claims to come."""
        if new := [name for name in break_ids if name not in self._cases]:
            query = "select number from cases where break_id in (select unnest($ids))"
            numbers = [number for (number,) in self._day.database.execute(query, {"ids": new}).fetchall()]
            cases = fetch_cases(self._day, self._terms, numbers).values()
            self._cases |= dict.fromkeys(new) | {case.break_id: case for case in cases}
