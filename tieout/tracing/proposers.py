"""The built-in proposers: SQL finds the corrections worth trying on each break, and they are combined into claims."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product
from math import prod

from ..database import literal
from ..plugins import find_proof
from .books import CENT, ONE, SMALL_UNIT, Standards, total
from .cases import LEFT, RECORD, RIGHT, Case, Line
from .claims import Citation, Claim, Correction, Rejected
from .proofs import Method
from .proofs.fx import rates_for
from .terms import Term, as_table

#: A break that more claims than this could explain is too open to chance for any to be tried.
MOST_CLAIMS = 256
#: A dividend is tried if it is within this share of the difference, and two cents.
NEAR = Decimal("0.05")
_SEVERAL_LINES = "is_two_sided and left_lines + right_lines > 2"
_TERMS = "union all select distinct number, 'terms', '' from term_fits"


class Proposers:
    def __init__(self, standards: Standards, terms: Sequence[Term], methods: dict[str, Method]) -> None:
        day, self._standards = standards.day, standards
        self._alone = {name for name, method in methods.items() if method.alone}
        if fitted := [term for term in terms if term.kind != "rate"]:
            day.database.register("terms", as_table(fitted))
            fees = day.rules.trace.fees
            schedules = ", ".join(f"if({day.fits(fee.when)}, 'schedule:{n + 1}', null)" for n, fee in enumerate(fees))
            day.run("term_fits", schedules=f"list_filter([{schedules}]::text[], lambda id: id is not null)")
        if day.count(f"cases where {_SEVERAL_LINES}"):
            day.run("repeats", has_several_lines=_SEVERAL_LINES)
        found = day.run(
            "leads",
            has_reference_rates=str(bool(standards.rates)),
            terms=_TERMS if fitted else "",
            counterparts=day.text("leads_from_clusters") if day.count("cases where cluster is not null") else "",
            plugins="".join(map(_plugin_leads, day.rules.trace.plugins)),
        )
        self._leads: dict[int, list[tuple[str, str]]] = {}
        for number, proof, cites in found.fetchall():
            self._leads.setdefault(number, []).append((proof, cites))

    @property
    def numbers(self) -> list[int]:
        """The cases that have a lead."""
        return list(self._leads)

    def claims(self, case: Case) -> list[Claim]:
        """Every combination of a case's leads that takes at most one of each proof. The fullest comes last."""
        leads = self._corrections(case)
        if len(leads) == 1:
            return [Claim(case.break_id, (leads[0],))]
        alone: list[tuple[Correction, ...]] = []
        choices: dict[str, list[Correction | None]] = {}
        for lead in leads:
            if lead.proof in self._alone:
                alone.append((lead,))
            else:
                choices.setdefault(lead.proof, [None]).append(lead)
        if prod(map(len, choices.values())) > MOST_CLAIMS:
            raise Rejected("So many records could bear on this break that some would fit it by chance.")
        combined = [tuple(filter(None, chosen)) for chosen in product(*choices.values())][1:]
        return [Claim(case.break_id, each) for each in alone + combined]

    def _corrections(self, case: Case) -> list[Correction]:
        leads, found = self._leads.get(case.number, ()), list[Correction]()
        for proof, cites in leads:
            if cites:
                words = cites.split("\t")
                found.append(Correction(proof, tuple(map(Citation, words[::2], words[1::2]))))
            elif proof == "rate":
                rates = [_rate_of(self._standards, case, lines) for lines in case.lines]
                found += [Correction(proof, tuple(filter(None, rates)))] if all(rates) else []
            elif proof == "terms":
                found += _from_terms(case, any(other in ("duplicate", "sign", "unit") for other, _ in leads))
        # Dates alone explain only a timing break, but they may be one cause of any pair.
        if (found or case.is_timing_break) and case.window is not None and not case.is_one_sided:
            left, right = case.lines
            if any(line["posting_date"] != left[0]["posting_date"] for line in left + right):
                found.append(Correction("dates", (_cite(left[0], "posting_date"), _cite(right[0], "posting_date"))))
        return sorted(found)


def _from_terms(case: Case, is_reshaped: bool) -> Iterator[Correction]:
    """`is_reshaped` says that another correction may move the amount, so that the difference is no guide."""
    gap = abs(total(case.lines[LEFT], "amount") - total(case.lines[RIGHT], "amount"))
    held = [abs(total(lines, "quantity")) for lines in case.lines]
    is_held_apart = held[LEFT] != held[RIGHT] and not case.is_one_sided
    for term in case.terms:
        value = Citation(term.id, "value")
        if term.kind == "fee" and gap:
            yield Correction("fee", (value,))
        for side, lines in enumerate(case.lines):
            after = held[side] * term.value
            if not lines:
                continue
            if term.kind == "schedule":
                yield Correction("fee", (value, _cite(lines[0], "amount")))
            elif term.kind == "dividend":
                if is_reshaped or (gap and abs(gap * term.per - after) <= NEAR * after + 2 * CENT * term.per):
                    yield Correction("dividend", (value, _cite(lines[0], "quantity")))
            elif term.kind == "split" and is_held_apart and abs(after - held[1 - side] * term.per) < term.per:
                yield Correction("split", (value, _cite(lines[0], "quantity")))


def _rate_of(standards: Standards, case: Case, lines: list[Line]) -> Citation | None:
    """A side's own rate, or else the latest reference rate that gives its base amount."""
    if any(line.get("fx_rate") is not None for line in lines):
        return _cite(lines[0], "fx_rate")
    amount, base = abs(total(lines, "amount")), abs(total(lines, "base_amount"))
    for term in rates_for(standards, case, lines[0]):
        unit = ONE if not base % ONE and term.value >= SMALL_UNIT * term.per else CENT
        if abs(amount * term.value - base * term.per) < unit * term.per:
            return Citation(term.id, "value")
    return None


def _cite(line: Line, field: str) -> Citation:
    return Citation(line[RECORD], field)


def _plugin_leads(name: str) -> str:
    return f"""
        union all
        select distinct number, {literal(name)}, cite(proposed.line, proposed.field)
        from ({find_proof(name).propose}) as proposed join cases using (break_id)"""
