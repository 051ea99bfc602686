"""Evidence in words: the glossary, the playbook, and news."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from ...learning.playbook import entries_in_force
from ...review.access import Person
from ...tracing.evidence import Citation, Evidence
from ..glossary import FILE, Term
from ..search import Search
from .records import fading, filled

NEWS = "news"
MOST_NEWS_FILES, MOST_NEWS_BYTES, LONGEST_PASSAGE = 500, 200_000, 600
#: Below an authority's, so that where the rules define a word too, the glossary's meaning is only an alternate.
GLOSSARY_CONFIDENCE = 0.75
NEWS_CONFIDENCE = 0.3


def glossary(search: Search) -> Iterator[Evidence]:
    file = search.project.root / FILE
    for name, term in search.question.terms.items():
        if knows(search.person, term) and not term.one_of:
            stands_for = {field: ", ".join(values) for field, values in term.where.items()}
            row = row_of(file, rf"\s+['\"]?{re.escape(name)}['\"]?\s*:")
            yield Evidence(
                id=f"term:{name}",
                content=filled(
                    {"term": name, "means": term.means, "recon": ", ".join(term.recon) or None} | stands_for
                ),
                evidence_type="definition",
                source="the glossary",
                canonical_ref=f"term:{name.lower()}",
                confidence=GLOSSARY_CONFIDENCE,
                citations=(Citation(path=FILE, row_number=row),),
            )
    for name, period in search.question.periods.items():
        yield Evidence(
            id=f"period:{name}",
            content=filled({"period": name, "from": period.first, "to": period.last}),
            evidence_type="definition",
            source="the glossary",
            canonical_ref=f"period:{name.lower()}",
            citations=(Citation(path=FILE, row_number=row_of(file, rf"\s+['\"]?{re.escape(name)}['\"]?\s*:")),),
        )


def knows(person: Person, term: Term) -> bool:
    """Whether a person may be told what a term stands for. Its definition could name any account."""
    return all(map(person.sees_whole, term.recon or ("",)))


def playbook(search: Search) -> Iterator[Evidence]:
    """The entries for the kinds of break that are asked about."""
    chosen = search.rows("select distinct recon, bucket, account, currency from chosen")
    is_browsing = "playbook" in search.question.text.lower() and not search.question.required
    for recon, days in search.days.items():
        entries = entries_in_force(search.project.store.records, recon, days.last)
        ours = [row for row in chosen if row["recon"] == recon]
        for place, entry in enumerate(each for each in entries if is_browsing or any(map(each.fits, ours))):
            about = {"recon": recon, "sensitivity": "confidential", "relevance": fading(place)}
            yield entry.as_evidence().model_copy(update=about | {"citations": entry.rows})


def news(search: Search) -> Iterator[Evidence]:
    """Passages of `news/*.txt` and `*.md` that mention a name in the question. Nothing in them is checked."""
    question, root = search.question, search.project.root
    wanted = question.required | search.subject.words or question.loose
    paths = [path for path in (root / NEWS).glob("*") if path.suffix in (".txt", ".md") and not path.is_symlink()]
    for path in sorted(filter(Path.is_file, paths), reverse=True)[:MOST_NEWS_FILES]:
        with path.open("rb") as file:
            text = file.read(MOST_NEWS_BYTES).decode("utf-8-sig", "replace")
        for row, passage in enumerate(text.split("\n"), 1):
            if shared := wanted & set(re.findall(r"\w+(?:[&./:-]\w+)*", passage.upper())):
                name = f"news:{hashlib.sha256(passage.strip().encode()).hexdigest()[:12]}"
                yield Evidence(
                    id=name,
                    content=f"Unchecked outside text mentions {', '.join(sorted(shared))}.",
                    untrusted={"passage": passage.strip()[:LONGEST_PASSAGE]},
                    evidence_type="narrative",
                    source="news",
                    canonical_ref=name,
                    confidence=NEWS_CONFIDENCE,
                    relevance=len(shared) / len(wanted),
                    sensitivity="confidential",
                    citations=(Citation(path=f"{NEWS}/{path.name}", row_number=row),),
                )


def row_of(file: Path, start: str) -> int | None:
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    return next((row for row, line in enumerate(lines, 1) if re.match(start, line)), None)
