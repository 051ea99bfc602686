"""The model's part in a trace: the reader's facts join the evidence, and the investigator takes what is left."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from . import docket
from .bench import Bench
from .claims import Claim, Verdict
from .day import Day
from .evidence import Evidence
from .investigator.inquiry import investigate
from .model.service import Service
from .reader.documents import Document
from .reader.facts import Fact
from .reader.reading import read
from .references import term_of
from .terms import Term

#: The most breaks that are offered to the model, counting those that its record answers at no cost.
MOST_OFFERED = 10_000


@dataclass(frozen=True)
class Assisted:
    facts: tuple[Fact, ...]
    terms: Sequence[Term]
    """Those that were given, and those that the facts state."""
    notes: list[str]
    not_traced: int


def assist(
    service: Service,
    day: Day,
    bench: Bench,
    terms: Sequence[Term],
    documents: Sequence[Document],
    confirmed: Collection[str],
    extra: Callable[[str], Iterable[Evidence]] = lambda break_id: (),
) -> Assisted:
    """Add to the docket whatever the model helps to prove."""
    database, rules = day.database, day.rules
    reading = read(service, database, rules, day.date, documents, break_ids=_left_over(day), confirmed=confirmed)
    if stated := list(filter(None, (term_of(fact, rules.base_currency) for fact in reading.facts))):
        terms = [*terms, *stated]
        bench = Bench(day, terms)
        docket.start(day, bench.settle())

    heard: dict[str, list[Verdict]] = {}

    def critic(claim: Claim) -> Verdict:
        heard.setdefault(claim.break_id, []).append(verdict := bench.judge(claim))
        return verdict

    break_ids = _left_over(day)
    bench.prepare(break_ids)
    inquiries = investigate(service, database, rules, break_ids, critic, terms, extra)
    entries = []
    for inquiry in inquiries:
        verdicts = heard.get(inquiry.break_id, [])
        # What stands is the critic's own verdict, whatever the inquiry reports.
        proved = next((verdict for verdict in verdicts if verdict.proof), None)
        rejected = list(dict.fromkeys(docket.rejection(verdict) for verdict in verdicts if not verdict.proof))
        suspected = "+".join(sorted(set(inquiry.suspected))) or None
        proof, by = (proved.proof, proved.claim.by) if proved else (None, None)
        entries.append(docket.Entry(inquiry.break_id, proof, by, rejected, suspected))
    docket.amend(day, entries)

    untraced = Counter(inquiry.note for inquiry in inquiries if inquiry.outcome == "not_traced")
    notes = [*reading.notes]
    notes += [
        f"{note.removesuffix('.')} ({count:,} material break{'s' * (count > 1)})." for note, count in untraced.items()
    ]
    if untraced:
        notes.append(f"`tieout trace {day.date}` asks the model again.")
    if unchecked := sum(not fact.usable for fact in reading.facts):
        notes.append(
            f"Facts that could not be checked, and support no proof until a person confirms them: {unchecked}."
        )
    return Assisted(reading.facts, terms, notes, untraced.total())


def _left_over(day: Day) -> list[str]:
    """The material breaks with no proof, the largest first, and before them those that cannot be valued."""
    query = """
        select break_id from cases
        where material and number not in (select number from proofs where proved_cause is not null)
        order by size desc nulls first, break_id limit $most"""
    return [name for (name,) in day.database.execute(query, {"most": MOST_OFFERED}).fetchall()]
