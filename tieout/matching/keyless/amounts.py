"""The pass `by: amount`: equal amounts on near dates, with text as evidence for or against."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import attrgetter

import pyarrow as pa

from ...rulebook.passes import ByAmount
from ...rulebook.words import counted
from ..pool import Found
from .candidates import Line, Pair, left_first, read_lines
from .contest import MOST_CANDIDATES, Contest, Lags, Proposal
from .findings import MOST_SUGGESTIONS, Findings
from .settling import settle
from .text.evidence import Evidence, Level

MOST_ANCHORS = 20_000
#: A pair that only its amount supports stays open if it is a coincidence more often than once in this many times.
ODDS = 20


def by_amount(pool: pa.Table, step: ByAmount) -> Found:
    lines = read_lines(pool, step.within_days)
    runs = [list(run) for _, run in groupby(lines, attrgetter("run_id"))]
    runs = [run for run in runs if any(line.side != run[0].side for line in run)]
    if not runs:
        return Findings().found()
    anchors = [left_first(*run) for run in runs if len(run) == 2]
    anchors = anchors[:: len(anchors) // MOST_ANCHORS + 1]
    evidence, lags = Evidence(lines, anchors), Lags(anchors)

    proposals = [(run, list(_settle(run, evidence, lags, step.within_days))) for run in runs]
    chance = Coincidence(lines, proposals, anchors, evidence, step.within_days)
    findings = Findings()
    crowded = 0
    for run, proposed in proposals:
        for proposal in proposed:
            if not chance.could_explain(proposal, run):
                findings.match(proposal.lines, _why(proposal))
        if left_open := [line for line in run if line not in findings.matched]:
            crowded += _suggest(Contest(left_open, evidence, lags, step.within_days, Level.UNQUOTED), findings)
    note = (
        f"Matching by amount hit its bound for {counted(crowded, 'open line')}: each has more than {MOST_CANDIDATES} "
        "different candidates, so only those that share its reference or name were weighed."
    )
    return findings.found(*([note] if crowded else []))


def _settle(run: list[Line], evidence: Evidence, lags: Lags, within_days: int) -> Iterator[Proposal]:
    """A long run is thinned by references and then by names, until its lines can each be weighed against the rest."""
    if len(run) == 2:
        verdict = evidence.between(*run)
        if verdict.level > Level.AGAINST:
            yield Proposal(run, verdict)
        return
    for floor in (Level.PART_OF_REFERENCES, Level.PART_OF_NAME, Level.UNQUOTED):
        if floor is Level.UNQUOTED or len(run) > MOST_CANDIDATES:
            proposals = list(settle(Contest(run, evidence, lags, within_days, floor)))
            taken = {line for proposal in proposals for line in proposal.lines}
            run = [line for line in run if line not in taken]
            yield from proposals


class Coincidence:
    """Judges the proposals that no text supports: might they be unrelated lines that happen to share an amount?"""

    def __init__(
        self,
        lines: Sequence[Line],
        proposals: Sequence[tuple[list[Line], list[Proposal]]],
        anchors: Sequence[Pair],
        evidence: Evidence,
        within_days: int,
    ) -> None:
        proposed = {line for _, found in proposals for proposal in found for line in proposal.lines}
        strays = [line for line in lines if line not in proposed]
        self._strays = Counter((line.value_id, line.side) for line in strays)
        self._unsettled_runs = {line.run_id for line in strays}
        self._evidence = evidence
        self._days = len({line.day for line in lines})
        self._window = min(2 * within_days + 1, self._days)
        levels = [evidence.between(*pair).level for pair in anchors if pair[0].is_round]
        refuted = sum(level <= Level.UNQUOTED for level in levels)
        supported = sum(level > Level.SILENT for level in levels)
        self._round_amounts_mislead = refuted >= 2 and refuted * ODDS > refuted + supported

    def could_explain(self, proposal: Proposal, run: Sequence[Line]) -> bool:
        first = proposal.lines[0]
        balances = len(run) > 2 and first.run_id not in self._unsettled_runs
        if proposal.verdict.level is Level.UNQUOTED:
            return len(proposal.lines) == 2 or not (balances or self._is_one_party(proposal.lines))
        if proposal.verdict.level is Level.DOUBT:
            return first.is_round or len(proposal.lines) < len(run)
        if proposal.verdict.level > Level.SILENT or balances:
            return False
        if len(proposal.lines) > 2 and self._is_one_party(proposal.lines):
            return False
        if first.is_round and self._round_amounts_mislead:
            return True
        # Lines of this amount that found no partner show how often one from each side would meet in a window.
        meetings = self._strays[first.value_id, "left"] * self._strays[first.value_id, "right"] * self._window**2
        return meetings * ODDS > self._days**2

    def _is_one_party(self, lines: Sequence[Line]) -> bool:
        named = [words for line in lines if (words := self._evidence.clues(line).words).names]
        return all(self._evidence.by_name(*pair).level > Level.SILENT for pair in pairwise(named))


def _suggest(contest: Contest, findings: Findings) -> int:
    """Rank each open line's candidates by evidence, nearness and age. Returns how many lines hit the bound."""
    for node, twins in enumerate(contest.nodes):
        ranked = sorted(
            contest.edges[node].items(),
            key=lambda found: (
                found[1].score,
                -abs(contest.nodes[found[0]].day - twins.day),
                -contest.nodes[found[0]].lines[0].seniority,
            ),
            reverse=True,
        )
        offers = (
            (line, f"Equal amounts {_apart(abs(line.day - twins.day))}; {edge.verdict.reason}.")
            for other, edge in ranked
            for line in contest.nodes[other].lines
        )
        best = list(islice(offers, MOST_SUGGESTIONS))
        for line in twins.lines:
            findings.suggest(line, best)
    return sum(len(contest.nodes[node].lines) for node in contest.crowded)


def _why(proposal: Proposal) -> str:
    days = [line.day for line in proposal.lines]
    apart, pairs = max(days) - min(days), len(days) // 2
    if pairs == 1:
        return f"Equal amounts {_apart(apart)}, with no rival as good; {proposal.verdict.reason}."
    when = f"over {counted(apart + 1, 'business day')}" if apart else "on the same day"
    return f"{pairs:,} equal amounts on each side {when}, and no evidence favours one pairing of them."


def _apart(days: int) -> str:
    return f"{counted(days, 'business day')} apart" if days else "on the same day"
