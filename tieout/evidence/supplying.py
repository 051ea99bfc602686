"""One supply: read the question, call the providers that it needs, clear and rank what they give, and journal it."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from ..errors import HumanError, Refusal, quote
from ..model import canonical
from ..project import Project
from ..review.access import Person, adopt_roles
from ..rulebook.words import listed
from ..store import journal
from ..tracing.evidence import Evidence
from .glossary import Task, Unclear, load_glossary
from .periods import Span
from .providers import leading, route
from .providers.texts import knows
from .question import CLEARED, LONGEST_QUESTION, read_question
from .ranking import WEIGHTS, Found, rank
from .search import Search, search_for
from .shelves import published_days

ACTION = "supply"
NOTHING = "Nothing was found."
#: Books that are further behind than this are history, and "last week" is counted from their newest day.
LONGEST_LAG = timedelta(days=7)
#: Fields that name a person. They are never given to an agent.
PERSONAL = ("preparer", "person", "to")


@dataclass(frozen=True)
class Context:
    """Who asks, and of which project."""

    project: Project
    person: Person
    is_agent: bool = False
    task: Task | None = None
    """By default the question shows it."""
    today: date | None = None
    most: int = 8

    @classmethod
    def of(cls, project: Project, role: str | None = None, **more: Any) -> "Context":
        """The operator: with every right, or with only those of one role in tieout.yaml."""
        if role is None:
            return cls(project, Person.declared(project.operator), **more)
        roles = project.settings.roles
        if role not in roles:
            raise HumanError(f"tieout.yaml has no role {quote(role)}. It has: {', '.join(roles) or 'none'}.")
        adopt_roles(project)
        return cls(project, Person(project.operator, {role: roles[role]}), **more)


class Supply(list[Evidence]):
    """Evidence, best first. A citation's number is its place here, from 1."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = 0
        """Its entry in the journal."""
        self.understood: list[str] = []
        self.notes: list[str] = []
        self.question_back: str | None = None
        self.answer: str | None = None
        self.figures = 0
        """How many the answer stated, those in `struck` too."""
        self.struck: list[str] = []

    def as_json(self) -> dict[str, Any]:
        said = {name: value for name, value in vars(self).items() if value}
        numbered = [
            {"number": number} | each.model_dump(mode="json", exclude_none=True) for number, each in enumerate(self, 1)
        ]
        return said | {"evidence": numbered}


def supply(question: str, context: Context, answer: bool = False) -> Supply:
    """With `answer`, and a model in the settings, the model also words an answer from this evidence."""
    question = "".join(c if c.isprintable() else " " for c in question)
    with journalled(context, ACTION, question=question[:LONGEST_QUESTION]) as entry:
        supplied = Supply()
        try:
            entry.detail |= _fill(supplied, question, context, answer)
        except Unclear as unclear:
            supplied.question_back = str(unclear)
        entry.status = "unclear" if supplied.question_back else "done" if supplied else "nothing"
        entry.artifact = canonical(supplied.as_json())
    supplied.entry = entry.number
    return supplied


@dataclass
class Pending:
    detail: dict[str, Any]
    status: str = "done"
    artifact: bytes | None = None
    number: int = 0


@contextmanager
def journalled(context: Context, action: str, **detail: object) -> Iterator[Pending]:
    """Journal a request, whether it is met or refused. Nothing reaches the asker until the entry is written."""
    store, person, started = context.project.store, context.person, time.monotonic()
    roles = {
        title: role.model_dump(mode="json", include={"recons", "entities", "accounts", "mask"}, exclude_defaults=True)
        for title, role in person.roles.items()
    }
    pending = Pending(detail | {"roles": roles, "agent": context.is_agent})
    try:
        yield pending
    except Exception as error:
        pending.status = "refused" if isinstance(error, HumanError) else "failed"
        pending.detail["refusal"] = str(error) if isinstance(error, Refusal) else type(error).__name__
        raise
    finally:
        kept = (store.objects.keep_bytes(pending.artifact),) if pending.artifact else ()
        store.objects.make_durable(kept)
        elapsed_ms = round(1000 * (time.monotonic() - started))
        entry = journal.Entry(
            operator=person.name,
            action=action,
            status=pending.status,
            detail=pending.detail,
            artifacts=kept,
            elapsed_ms=elapsed_ms,
        )
        pending.number = journal.record(store.records, entry)


def cleared(evidence: Evidence, person: Person, is_agent: bool) -> Evidence | None:
    """The second check, on what a provider gave. It holds even where the provider ignored the asker's roles."""
    recon = evidence.recon
    if evidence.sensitivity == "public":
        return evidence
    if (recon and not person.sees(recon)) or (evidence.sensitivity == "pii" and is_agent):
        return None
    if evidence.sensitivity != "internal" and not person.sees_whole(recon or ""):
        return None
    hidden = {*person.masked(recon), *(PERSONAL if is_agent else ())}
    parts = {"content": evidence.content, "untrusted": evidence.untrusted}
    shown = {
        part: {name: text for name, text in values.items() if name not in hidden}
        for part, values in parts.items()
        if isinstance(values, dict)
    }
    return evidence.model_copy(update=shown)


def _fill(supplied: Supply, text: str, context: Context, answer: bool) -> dict[str, Any]:
    """Gives what the journal keeps beside the evidence. That may say what was withheld, which the asker is not told."""
    project, person = context.project, context.person.using("ask")
    glossary, published = load_glossary(project.root), published_days(project, person)
    now = datetime.now(UTC)
    newest = max((days.last for days in published.values()), default=now.date())
    today = context.today or (newest if now.date() - newest > LONGEST_LAG else max(now.date(), newest))
    books = Span(min((days.published[0].date for days in published.values()), default=today), today)
    outlines = {recon: days.outline for recon, days in published.items()}
    question = read_question(text, glossary, books, outlines, lambda term: knows(person, term))
    task = context.task or question.task

    with closing(search_for(project, person, question, published, context.most)) as search:
        days = search.days
        needed = route(search)
        called = [each for each in needed if each.scoped or (days and all(map(person.sees_whole, days)))]
        given = [Found(provider, evidence) for provider in called for evidence in provider.fetch(search)]
        checked = [(each.provider, cleared(each.evidence, person, context.is_agent)) for each in given]
        found = [Found(provider, evidence) for provider, evidence in checked if evidence]
        ranked = rank(found, task, glossary.weights.get(task, WEIGHTS[task]), newest, context.most, leading(search))
        supplied += (each.evidence.model_copy(update={"retrieved_at": now}) for each in ranked)
        _describe(supplied, search)
        if question.period and not search.question.period:
            supplied.notes.append(
                f"Nothing that was reported {question.period} fits. In case that is the item's own date, "
                "these are from other days."
            )
        if len({each.evidence.canonical_ref for each in found}) > len(ranked):
            supplied.notes.append(f"These are the best {len(ranked)}, and there is more.")
        if answer and supplied and project.settings.model:
            from .answering import add_answer  # it brings in the model's SDK

            add_answer(supplied, search, project.settings.model)

    numbers = {int(number) for number in re.findall(r"\[(\d+)\]", supplied.answer or "")}
    withheld = Counter(provider.name for provider, evidence in checked if evidence is None)
    return {
        "task": task,
        "providers": [provider.name for provider in called],
        "withheld": {provider.name: "not called" for provider in needed if provider not in called} | withheld,
        "not_found": sorted(search.unknown) if search.has_looked else [],
        "supplied": [[each.provider.name, each.evidence.recon, each.evidence.id] for each in ranked],
    } | (
        {"cited": sorted(numbers), "figures": supplied.figures, "struck": len(supplied.struck)}
        if supplied.answer
        else {}
    )


def _describe(supplied: Supply, search: Search) -> None:
    """Say how the question was read, so that a misreading can be seen."""
    question, understood, notes = search.question, supplied.understood, supplied.notes
    understood += [
        name if knows(search.person, term) else question.typed[name]
        for name, term in question.terms.items()
        if not term.one_of
    ]
    understood += [f"{quote(word)} as {quote(keyword)}" for word, keyword in sorted(question.respelt.items())]
    understood += search.understood() if search.has_looked else ()
    understood.append(_days_read(search))
    if not supplied:
        notes.append(NOTHING if search.days or not question.period else f"No day is published {question.period}.")
    if any(each.canonical_ref.startswith("break:") for each in supplied) and not search.has_chosen:
        notes.append("No break fits the whole question. The nearest are given.")
    if (
        question.period
        and search.days
        and (last := max(days.last for days in search.days.values())) < question.period.last
    ):
        notes.append(f"The last published day by then is {last}.")
    if not supplied and search.has_looked and (undefined := question.undefined & search.unknown):
        supplied.question_back = f"What do you mean by {quote(min(undefined).lower())}? Give its number or name."
    if search.has_looked and question.task in ("explain", "total"):
        if search.unknown:
            notes.append(f"No line that you may see has {listed(map(quote, sorted(search.unknown)), 'or')}.")
            notes.append("To search the descriptions of lines that matched over a month ago, name their day.")
        if supplied and (unread := question.loose - search.subject.words - search.fitting):
            notes.append(f"Left out, as not understood: {', '.join(quote(word.lower()) for word in sorted(unread))}.")
        if any(each.canonical_ref.startswith("total:") for each in supplied) and (clues := search.clues()):
            notes.append(f"The totals are not narrowed by {listed(map(quote, clues), 'or')}.")


def _days_read(search: Search) -> str:
    if search.question.period or search.has_looked_back:
        return str(search.question.period or "the newest days that have it")
    before = max((len(days.before) for days in search.days.values()), default=0)
    is_of_gone = before > 1 and CLEARED in search.question.kinds
    return f"the {before} newest published days" if is_of_gone else "the newest published day"
