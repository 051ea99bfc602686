"""The investigator's tools. None takes SQL and none writes. Their docstrings go into the prompt."""

import re
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from functools import cache
from typing import Literal

from pydantic import Field, ValidationError

from ...fields import DIFFERENCES, EXACT, plain
from ...model import Model
from ..cases import RECORD
from ..claims import Cause, Citation, Claim, Correction, Verdict
from ..context import pack
from ..evidence import Evidence
from ..model.prompts import problems, schema
from ..model.record import Json
from .records import TERM_FIELDS, Records, Row, Rows
from .screen import Misuse, Screen

MOST_ROWS = 20
RESULT_TOKENS = 2500
MOST_CITED = 12

NOTHING = "Nothing found. Try another source or fewer conditions, split the difference, or give up."


@dataclass
class Case:
    """One break under investigation, and how far that has got."""

    break_id: str
    records: Records
    screen: Screen
    critic: Callable[[Claim], Verdict]
    proved: Claim | None = None
    suspected: tuple[Cause, ...] | None = None
    """Set when the model gives up."""
    rejected: list[Claim] = field(default_factory=list)

    @property
    def is_closed(self) -> bool:
        return self.proved is not None or self.suspected is not None


class Tool(Model):
    @abstractmethod
    def run(self, case: Case) -> str: ...


class Cited(Model):
    record: str
    """An id that you were shown, such as L1 or T2."""
    field: str
    """A field of that line, or `value` for a term."""


class FindLines(Tool):
    """Search the lines outside this break: those of other breaks, and matched lines that repeat an open line.
    Use it to look for a counterpart or a duplicate. Every condition that you give must hold."""

    side: Literal["left", "right", "either"]
    like: str | None
    """The id of a line to compare with."""
    same: list[str] = Field(max_length=MOST_CITED)
    """The fields that must equal that line's. Masked fields work too."""
    size: str | None = Field(pattern=r"^-?[0-9]{1,18}(\.[0-9]{1,18})?$")
    """An amount, base amount or quantity that the line must have, in either sign."""

    def run(self, case: Case) -> str:
        values = _values_like(case, self.like, self.same, case.records.fields)
        if not values and self.size is None:
            raise Misuse("Give `like` with `same`, or `size`.")
        values |= {} if self.side == "either" else {"side": self.side}
        size = None if self.size is None else Decimal(self.size)
        return _listed(case.records.lines_with(values, size, case.break_id, MOST_ROWS), case.screen.line)


class FindTerms(Tool):
    """Search the terms: reference rates, fee schedules, corporate actions, and facts read from outside documents.
    Use it when the terms that you were given do not explain the break."""

    kind: Literal["fee", "schedule", "split", "dividend", "rate", "settlement"]
    like: str | None
    """The id of a line to compare with."""
    same: list[Literal["currency", "reference", "security", "account", "entity"]] = Field(max_length=MOST_CITED)
    """The fields in which the term must equal that line."""

    def run(self, case: Case) -> str:
        values = _values_like(case, self.like, list(self.same), TERM_FIELDS) | {"kind": self.kind}
        return _listed(case.records.terms_with(values, MOST_ROWS), case.screen.term)


class SplitDifference(Tool):
    """Work out exactly what is left of the break's difference once some figures are taken off it or added to it.
    Use it when one cause explains only a part, then search for the remainder."""

    measure: Literal["amount", "base_amount", "quantity"]
    subtract: list[Cited] = Field(max_length=MOST_CITED)
    add: list[Cited] = Field(max_length=MOST_CITED)

    def run(self, case: Case) -> str:
        difference = case.records.the_break(case.break_id)[DIFFERENCES[self.measure]]
        if difference is None:
            raise Misuse("The break has no difference in that measure.")
        with localcontext(EXACT):
            rest = difference - sum(_figure(case, c) for c in self.subtract) + sum(_figure(case, c) for c in self.add)
        return f"Left minus right is {plain(difference)}, of which {plain(rest)} remains."


class Step(Model):
    proof: str = Field(max_length=100)
    """The name of a proof."""
    cites: list[Cited] = Field(max_length=MOST_CITED)


class SubmitClaim(Tool):
    """Put a claim to the critic, which fetches the cited records and recomputes the break.
    It is proved only if the corrections together remove the whole difference. Otherwise you are told why not."""

    corrections: list[Step] = Field(min_length=1, max_length=MOST_CITED)

    def run(self, case: Case) -> str:
        corrections = tuple(
            Correction(step.proof, tuple(_citation(case, cited) for cited in step.cites)) for step in self.corrections
        )
        claim = Claim(case.break_id, corrections, by="model")
        if claim in case.rejected:
            raise Misuse("That very claim was rejected already. Change it or give up.")
        verdict = case.critic(claim)
        if verdict.proof:
            case.proved = claim
            return "Proved."
        case.rejected.append(claim)
        return f"Rejected: {case.screen.reason(verdict.reason)}"


class GiveUp(Tool):
    """Leave the break unresolved, for a person. This is a good answer whenever the records prove no cause."""

    suspected: list[Cause] = Field(max_length=3)
    """Causes that the records point to without proving them. They are shown as a hypothesis. It may be empty."""

    def run(self, case: Case) -> str:
        case.suspected = tuple(sorted(set(self.suspected)))
        return "Left unresolved."


TOOLS: dict[str, type[Tool]] = {
    re.sub(r"\B(?=[A-Z])", "_", tool.__name__).lower(): tool
    for tool in (FindLines, FindTerms, SplitDifference, SubmitClaim, GiveUp)
}


@cache
def definitions() -> list[Json]:
    shapes = {name: schema(tool).copy() for name, tool in TOOLS.items()}
    return [
        {"name": name, "description": shape.pop("description"), "input_schema": shape, "strict": True}
        for name, shape in shapes.items()
    ]


def answer(call: Json, case: Case) -> Json:
    """Carry out one tool call. Whatever is wrong with it goes back to the model."""
    result = {"type": "tool_result", "tool_use_id": call.get("id")}
    try:
        tool = TOOLS.get(str(call.get("name")))
        if tool is None:
            raise Misuse(f"The tools are: {', '.join(TOOLS)}.")
        return result | {"content": tool.model_validate(call.get("input")).run(case)}
    except ValidationError as invalid:
        return result | {"content": "; ".join(problems(invalid)[:MOST_CITED]), "is_error": True}
    except Misuse as misuse:
        return result | {"content": str(misuse), "is_error": True}


def _values_like(case: Case, label: str | None, same: list[str], searchable: tuple[str, ...]) -> Row:
    if label is None:
        if same:
            raise Misuse("`same` needs a line in `like`.")
        return {}
    _, row = case.screen.behind(label)
    if RECORD not in row or not all(name in searchable and row.get(name) is not None for name in same):
        raise Misuse("`like` must be a line, and `same` must name fields that it shows.")
    return {name: row[name] for name in same}


def _listed(rows: Rows, as_evidence: Callable[[Row], Evidence]) -> str:
    if not rows.found:
        return NOTHING
    more = f"\n({rows.found} found in all: add a condition to see the others)" if rows.found > MOST_ROWS else ""
    return pack(RESULT_TOKENS, map(as_evidence, rows.shown)).text + more


def _citation(case: Case, cited: Cited) -> Citation:
    record, row = case.screen.behind(cited.record)
    if cited.field not in (case.records.fields if RECORD in row else ("value",)):
        raise Misuse("Cite a line by one of its fields, and a term by `value`.")
    return Citation(record, cited.field)


def _figure(case: Case, cited: Cited) -> Decimal:
    _, row = case.screen.behind(cited.record)
    value = None if row.get("kind") in ("schedule", "settlement") else row[_citation(case, cited).field]
    if not isinstance(value, Decimal):
        raise Misuse("Each cited field must show a number.")
    return value
