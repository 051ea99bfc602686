"""Evidence that the trace pinned: rate and corporate action tables, and the reader's facts from documents."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from ...days.opened import calendar_of
from ...errors import DataError
from ...fields import plain
from ...model import fingerprint
from ...tracing.evidence import CONFIDENCE, Citation, Evidence
from ...tracing.reader.facts import Fact
from ..search import Search
from ..shelves import Days
from .records import fading, filled, is_label, quotient

if TYPE_CHECKING:
    from ...tracing.terms import Term

#: How far back the newest rate is looked for.
OLDEST = timedelta(days=31)
MOST_DAYS = 23


def rates(search: Search) -> Iterator[Evidence]:
    """The newest rate of each currency, or those of a period; and the corporate actions of any security named."""
    question = search.question
    for recon, days in search.days.items():
        found = [(term, file) for file in _tables(days) for term in _terms(search, recon, file)]
        names = question.names.union(search.subject.read_as.values())
        named = [each for each in found if names & {each[0].currency, each[0].security}]
        if not named and question.required - {term.base for term, _ in found}:
            continue
        is_of_rates = "actions" not in question.topics
        found = named or [each for each in found if (each[0].kind == "rate") == is_of_rates]
        first = days.asked[0].date if len(days.asked) > 1 else None
        newest = {term.currency: term.day for term, _ in sorted(found, key=lambda each: each[0].day or date.min)}
        for term, file in found:
            if term.kind != "rate" or (term.day or date.min) >= (first or newest[term.currency] or date.min):
                source = f"{file['section'].replace('_', ' ')} table {file['place'] + 1}"
                row = int(term.source.rpartition(" ")[2])
                yield _stated(term, recon, source, Citation(path=file["path"], sha256=file["sha256"], row_number=row))


def documents(search: Search) -> Iterator[Evidence]:
    """What the reader found, about the things that are named. A document's own words stay apart, as untrusted."""
    names = search.question.names.union(search.subject.read_as.values())
    for recon, days in search.days.items():
        stored = days.trace(days.last).get("facts")
        facts = map(Fact.model_validate_json, search.project.store.objects.read(stored).splitlines() if stored else ())
        fitting = [
            fact
            for fact in facts
            if names & {(name or "").upper() for name in (fact.reference, fact.security, fact.account, fact.currency)}
            or ("documents" in search.question.topics and not search.question.required)
        ]
        for place, fact in enumerate(fitting[: search.most + 1]):
            yield _read(fact, recon, days.outline["base_currency"]).model_copy(update={"relevance": fading(place)})


def _tables(days: Days) -> list[dict[str, Any]]:
    """Those that the days in question pinned. A day with no break pins none, so then those of the days around it."""

    def pinned_on(day: date) -> dict[str, dict[str, Any]]:
        files = days.trace(day).get("pins", {}).get("files", ())
        return {file["path"]: file for file in files if file["section"] != "notices"}

    pinned: dict[str, dict[str, Any]] = {}
    version = days.revision.pins.terms.rule_version  # a file is read as the rules that pinned it say
    for shelf in [shelf for shelf in days.published if version <= shelf.date <= days.last][::-1][:MOST_DAYS]:
        if pinned and shelf.date < days.asked[0].date:
            break
        pinned = pinned_on(shelf.date) | pinned
    later = None if pinned_on(days.last) else days.next_after(days.last)
    if later and later.revision.pins.terms.rule_version == version:
        pinned = pinned_on(later.last) | pinned
    return list(pinned.values())


def _terms(search: Search, recon: str, file: dict[str, Any]) -> list["Term"]:
    # These load the readers of files, which most questions never need.
    from ...tracing.day import Day
    from ...tracing.references import EvidenceFile, terms_in

    days, objects = search.days[recon], search.project.store.objects
    day = Day(search.database, days.rules, calendar_of(objects, days.revision.pins.terms), days.last)
    table = EvidenceFile(
        getattr(days.rules.trace, file["section"])[file["place"]], file["path"], objects.path(file["sha256"])
    )
    seen = search.rows("select distinct currency from lines where recon = $recon", recon=recon)
    currencies = {name for name in search.question.names if len(name) == 3} | {row["currency"] for row in seen}
    last = min(days.last, search.question.period.last) if search.question.period else days.last
    try:
        return terms_in(
            table, day, file["sha256"][:12], dict.fromkeys(currencies, (min(days.asked[0].date, last) - OLDEST, last))
        )
    except DataError:  # the trace did not use it either, and says why
        return []


def _stated(term: "Term", recon: str, source: str, citation: Citation) -> Evidence:
    subject = term.security or term.currency
    figures = {
        "rate": f"{plain(quotient(term.value, term.per))} {term.base} for 1 {term.currency}",
        "split": f"{plain(term.value)} for {plain(term.per)}",
        "dividend": f"{plain(term.value)} {term.currency or ''}".strip() + " a share",
    }
    content = filled({"security": term.security, term.kind: figures[term.kind], "date": term.day})
    is_safe = all(is_label(name) for name in (term.security, term.currency) if name)
    return Evidence(
        id=f"{term.kind}:{term.id}",
        content=content if is_safe else {"date": str(term.day)},
        untrusted={} if is_safe else content,
        evidence_type="metric" if term.kind == "rate" else "event",
        source=source,
        canonical_ref=f"{term.kind}:{fingerprint([subject, term.base])[:8]}:{term.day}",
        recon=recon,
        as_of=term.day,
        sensitivity="confidential",
        citations=(citation,),
    )


def _read(fact: Fact, recon: str, base_currency: str | None) -> Evidence:
    from ...tracing.references import term_of

    citation = Citation(path=fact.path, sha256=fact.sha256, row_number=fact.row_number, page=fact.page)
    outside = {
        name: text
        for name in ("reference", "security", "account")
        if (text := getattr(fact, name)) and not is_label(text)
    }
    evidence = Evidence(
        id=fact.id,
        content={name: text for name, text in fact.statement.items() if name not in outside},
        evidence_type="fact",
        source="outside document",
        canonical_ref=fact.id,
        recon=recon,
        as_of=fact.on,
        sensitivity="confidential",
        citations=(citation,),
    )
    term = term_of(fact, base_currency)
    if term and term.day and term.kind in ("rate", "split", "dividend"):  # worded as a table's, so that they can clash
        evidence = _stated(term, recon, evidence.source, citation)
    return evidence.model_copy(
        update={
            "source": evidence.source + ("" if fact.usable else ", not yet confirmed by a person"),
            "untrusted": evidence.untrusted | outside | {"quote": fact.quote},
            "confidence": CONFIDENCE["outside document" if fact.usable else "unproved"],
        }
    )
