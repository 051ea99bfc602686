"""Putting evidence in order: a weighted score, equal pieces merged, and no clash hidden."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ..plugins import Provider
from ..tracing.context import settle
from ..tracing.evidence import Evidence
from .glossary import Task, Weights

HALF_LIFE_DAYS = 30
WEIGHTS: dict[Task, Weights] = {
    "explain": Weights(),
    "total": Weights(relevance=0.3, prior=0.45),
    "look_up": Weights(relevance=0.35, prior=0.4),
    "define": Weights(freshness=0, prior=0.3),
}
#: How often each kind of source holds the answer to a task. Any other has `USUAL_PRIOR`.
PRIORS: dict[Task, dict[str, float]] = {
    "explain": {
        "breaks": 1,
        "lines": 0.9,
        "totals": 0.45,
        "prices": 0.9,
        "documents": 0.8,
        "playbook": 0.8,
        "balances": 0.6,
        "glossary": 0,
    },
    "total": {"totals": 1, "balances": 1, "breaks": 0.4, "glossary": 0},
    "look_up": dict.fromkeys(("rates", "prices", "balances", "documents", "decisions", "news"), 1) | {"glossary": 0},
    "define": {"rules": 1, "changes": 1, "glossary": 1, "breaks": 0, "totals": 0},
}
USUAL_PRIOR = 0.5
_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


class Found(NamedTuple):
    provider: Provider
    evidence: Evidence


def rank(
    found: Sequence[Found], task: Task, weights: Weights, newest: date, most: int, leads: Collection[str]
) -> list[Found]:
    """The best `most` answers, with the best of each provider in `leads` first.

    Whatever contradicts an answer comes straight after it, and takes up none of that room.
    """

    def score(each: Found) -> float:
        provider, evidence = each
        age_days = max((newest - (evidence.as_of or newest)).days, 0)
        return float(
            weights.relevance * evidence.relevance
            + weights.authority * provider.authority
            + weights.freshness * 0.5 ** (age_days / HALF_LIFE_DAYS)
            + weights.confidence * evidence.confidence
            + weights.prior * PRIORS[task].get(provider.name, USUAL_PRIOR)
        )

    questions: dict[str, list[Found]] = defaultdict(list)
    ordered = sorted(found, key=score, reverse=True)
    best = {each.provider.name: each for each in reversed(ordered) if each.provider.name in leads}
    for each in sorted(ordered, key=lambda each: each is not ordered[0] and each is not best.get(each.provider.name)):
        questions[each.evidence.canonical_ref].append(each)
    _let_rules_define(questions)
    providers = {each.evidence.id: each.provider for each in found}
    settled = [settle([each.evidence for each in answers], _is_material) for answers in questions.values()]
    return [Found(providers[evidence.id], evidence) for answers in settled[:most] for evidence in answers]


def _let_rules_define(questions: dict[str, list[Found]]) -> None:
    """The rules are what ran. Where they define a word of the glossary, its entry joins theirs, as an alternate."""
    for word in [name for name in questions if name.startswith("term:")]:
        if ruled := next((name for name in questions if name.startswith(f"{word}:")), None):
            questions[ruled] += questions.pop(word)


def _is_material(primary: Evidence, other: Evidence) -> bool:
    """Two statements that differ only in how far a figure is rounded do not clash materially."""
    one, another = str(primary.content), str(other.content)
    if _FIGURE.sub("#", one) != _FIGURE.sub("#", another):
        return True
    for pair in zip(_FIGURE.findall(one), _FIGURE.findall(another), strict=True):
        first, second = (Decimal(figure.replace(",", "")) for figure in pair)
        places = max(min(len(figure.partition(".")[2]) for figure in pair), 4)
        if abs(first - second) * 2 > Decimal(1).scaleb(-places):
            return True
    return False
