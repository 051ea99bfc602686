"""Evidence from the rules: their sentences, their lookup tables, and what changed between versions."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from math import log

from ...days.history import History
from ...days.opened import stored_rules
from ...errors import RuleError
from ...fields import SIDES
from ...rulebook.versions import load_rules
from ...rulebook.words import describe
from ...tracing.evidence import Citation, Evidence
from ..search import Search
from ..vocabulary import FILLER, VOCABULARY
from .records import filled
from .texts import row_of

#: Sections of the rules that name no account, file or fee, so any role may read them.
_OPEN_SECTIONS = ("Scope", "Matching", "Tolerance and materiality")
MAPPING = "Mapping"
#: The settings that are meant by "the rules", with no more said.
_USUAL = ("match", "tolerance", "materiality")
#: What it adds to a sentence's fit that it states a setting that is asked for, or a mapping of a value that is named.
ASKED_FOR = 8


def rules(search: Search) -> Iterator[Evidence]:
    """The sentences of the rules in force that fit the question best. A word counts for more the fewer have it."""
    question = search.question
    asked = _stems(" ".join([question.text, *question.causes])) - _stems(" ".join([*search.days, *question.sides]))
    for recon in search.recons:
        days = search.days[recon]
        terms = days.revision.pins.terms
        path = f"rules/{recon}/{terms.rule_version}.yaml"
        said = [(heading, sentence) for heading, section in describe(days.rules).items() for sentence in section]
        numbered = [
            (number, heading, sentence, asked & _stems(f"{heading} {sentence}"))
            for number, (heading, sentence) in enumerate([*said, *_mappings(search, recon)], 1)
            if heading in _OPEN_SECTIONS or search.person.sees_whole(recon)
        ]
        having, is_as_published = (
            Counter(stem for *_, shared in numbered for stem in shared),
            _is_unedited(search, recon, path),
        )
        for number, heading, sentence, shared in numbered:
            setting = next(
                (name for name, each in VOCABULARY["settings"].items() if re.search(each["marks"], sentence)), None
            )
            fit = sum(log(1 + len(numbered) / having[stem]) for stem in sorted(shared))
            fit += ASKED_FOR * ((setting in (*question.settings, *question.terms)) + 2 * (heading == MAPPING))
            if fit or (setting in _USUAL and "rules" in question.topics):
                fit += bool(re.search(r"\d", sentence)) + (setting in _USUAL)
                row = row_of(search.project.root / path, rf"\s*{setting}\s*:") if setting and is_as_published else None
                yield Evidence(
                    id=f"rule:{recon}:{terms.rule_version}:{number}",
                    content=filled({"explanation": f"{heading}: {sentence}", "setting": setting}),
                    evidence_type="definition",
                    source=f"the rules of {terms.rule_version}",
                    canonical_ref=f"term:{setting or 'rule'}:{recon}:{number}",
                    recon=recon,
                    as_of=days.last,
                    relevance=fit / (fit + ASKED_FOR / 2),
                    sensitivity="internal" if heading in _OPEN_SECTIONS else "confidential",
                    citations=(Citation(path=path, sha256=terms.rules, row_number=row),),
                )


def changes(search: Search) -> Iterator[Evidence]:
    """Each setting that differs between two versions under which days were published, newest first."""
    from ...audit.versions import differences

    asked, store = _stems(search.question.text), search.project.store
    for recon in search.recons:
        days = search.days[recon]
        since = days.asked[0].date if len(days.asked) > 1 else days.published[0].date
        for before, after in reversed(list(pairwise(History(store, recon).terms_used()))):
            if before.rule_hash == after.rule_hash or not since <= after.date <= days.last:
                continue
            for setting, was, now in differences(*(stored_rules(store.objects, day.rules) for day in (before, after))):
                name = f"change:{recon}:{after.date}:{setting}"
                yield Evidence(
                    id=name,
                    content=filled({"setting": setting, "was": was, "became": now, "on": after.date}),
                    evidence_type="definition",
                    source=f"the rules of {before.rule_version} and {after.rule_version}",
                    canonical_ref=name,
                    recon=recon,
                    as_of=after.date,
                    relevance=1 if asked & _stems(setting) else 0.8,
                    sensitivity="confidential",
                    citations=tuple(
                        Citation(path=f"rules/{recon}/{day.rule_version}.yaml", sha256=day.rules)
                        for day in (after, before)
                    ),
                )


def _mappings(search: Search, recon: str) -> Iterator[tuple[str, str]]:
    """Those with a value all of whose words are in the question, in any order."""
    asked = _stems(search.question.text, ())
    for side in map(search.days[recon].rules.side, SIDES):
        for field, column in (each for source in side.sources for each in source.columns.items()):
            for pair in (column.map or {}).items():
                if any(set() < _stems(value, ()) <= asked for value in pair):
                    yield MAPPING, f"“{pair[0]}” from {side.name} is mapped to the {field} {pair[1]}."


def _stems(text: str, but: Collection[str] = FILLER) -> set[str]:
    words = (word for word in re.findall(r"[^\W_]+", text.lower()) if word not in but)
    return {word if word.isdigit() else word[:5].rstrip("s") for word in words} - {"rule", "mean"}


def _is_unedited(search: Search, recon: str, path: str) -> bool:
    """A row of a rule file is cited only while the file still means what the day was published under."""
    try:
        return (
            load_rules(search.project.root / path, search.project.root).hash
            == search.days[recon].revision.pins.terms.rule_hash
        )
    except (OSError, RuleError):
        return False
