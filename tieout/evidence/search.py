"""A question against the books: the days that it needs, the breaks that fit it, and those that come near."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from ..database import Database, literal, literals, rows, sql
from ..fields import DIFFERENCES, IDENTIFIERS
from ..project import Project
from ..review.access import Person
from ..store.views import Shelf
from .question import CHANGED, CLEARED, MOVED, OF_BREAKS, Question
from .relevance import LINE_WORDS, searchable, weigh
from .shelves import Days, find_days, open_shelves
from .sizes import last_digit
from .subject import Subject, has_size, is_near
from .vocabulary import SHORTEST_MISSPELT, VOCABULARY

#: Breaks that fit only in part are given in no later place.
MOST_NEAR = 3
#: With no period, breaks that cleared on this many days before the newest can still be given.
RECENT_DAYS = 10
#: How far before the last day in question the free text of matched lines, or a name in lower case, is sought.
FREE_TEXT_REACH = timedelta(days=31)
_DATED = "dated"
_DATES = ("first_seen", "expected_clear_date")
_ORDERS = {
    "oldest": "first_seen",
    "newest": "first_seen desc",
    "smallest": "size = 0, size",
    "largest": "is_open desc, size desc nulls last, abs(quantity_difference) desc",
}


class Search:
    """What a provider is given. `database` holds only the rows and fields that `person` may see.

    A provider that has more than `most` answers gives one more, so that the asker is told that there is more.
    """

    def __init__(self, project: Project, person: Person, question: Question, days: Mapping[str, Days], most: int):
        self.project, self.person, self.question, self.days, self.most = project, person, question, days, most
        self._open = ExitStack()
        self.has_looked_back = False
        """Whether earlier days gave a name that the days in question lack."""

    def close(self) -> None:
        self._open.close()

    @property
    def database(self) -> Database:
        """`breaks`, `break_lines`, `verdicts`, `lines` and `balances`; and `chosen`, the breaks asked about."""
        return self._found[0]

    @property
    def subject(self) -> Subject:
        return self._found[1]

    @property
    def has_looked(self) -> bool:
        """Whether any provider has needed the books."""
        return "_found" in vars(self)

    @property
    def unknown(self) -> set[str]:
        """Names that nothing the person sees has. Whether anything else has them is never looked at."""
        return self.question.required - self.subject.words

    @property
    def recons(self) -> list[str]:
        """A side's name narrows the search only where nothing more exact does."""
        return [recon for recon in self.days if recon in self.question.hinted] or list(self.days)

    def rows(self, query: str, **parameters: object) -> list[dict[str, Any]]:
        return rows(self.database, query, parameters)

    def line_test(self) -> str:
        """Whether a row of `lines` is asked about."""
        return _all([*self.subject.tests(), *self._hint(self.subject)])

    @cached_property
    def has_chosen(self) -> bool:
        return bool(self.rows("select 1 from chosen limit 1"))

    @property
    def has_missed(self) -> bool:
        """Whether these days lack what is described. A kind is no description: "any duplicates on Monday?" is no."""
        question = self.question
        if question.task != "explain" or not self.days or question.is_of_now:
            return question.task == "explain"
        words = (question.loose | question.required) - VOCABULARY["currencies"].keys()
        is_described = words or question.topics.issuperset(("breaks", "rates"))
        if not is_described or self.subject.is_specific or self.has_chosen:
            return False
        return bool(question.kinds) or not self.subject.is_named

    @cached_property
    def fitting(self) -> set[str]:
        """The words that some break's text has in any form. To find them, every clue is weighed into `fits`."""
        question, subject = self.question, self.subject
        tests = [*question.kinds.values(), *question.leanings.values(), *self._less_sure(subject)]
        tests += [f"contains(proved_cause, '{cause}')" for cause in question.causes]
        if question.period and all(question.period.last > each.last for each in self.days.values()):
            tests.append(f"expected_clear_date = '{question.period.last}'")
        figures = (*DIFFERENCES.values(), "amount", "quantity")
        near = [is_near(size, last_digit(name), figures) for name, size in question.sizes.items()]
        tests += 2 * near  # a figure says more than a word
        words = (question.loose | question.wording | self.unknown | subject.mentions) - subject.read_as.keys()
        return weigh(self.database, tests, words - subject.names)

    @cached_property
    def nearest(self) -> list[dict[str, Any]]:
        """The breaks to give, with their verdicts. Those that are not `is_chosen` fit the question only in part."""
        question, subject, unknown = self.question, self.subject, self.unknown - self.fitting
        is_lost = unknown & question.codes or (unknown - question.sizes.keys() and not self.is_described)
        if is_lost and not subject.items:
            return []
        order = [f"is_chosen desc, fit_of_kind desc, {_ORDERS[name]}" for name in _ORDERS if name in question.topics]
        limits = () if subject.is_specific else question.limits.values()
        query = sql(
            __package__,
            "nearest",
            recons=literals(self.recons),
            may_be_near=_all([*map(_has_line, subject.tests(only_sure=True)), *limits]),
            is_fresh="first_seen >= since" if question.period else "false",
            first=order[0] if order and not subject.is_specific else "fit + standing desc",
        )
        return self.rows(query, most=self.most + 1, most_near=MOST_NEAR, is_named=subject.has_party)

    def understood(self) -> Iterator[str]:
        question, subject = self.question, self.subject
        yield from subject.understood()
        if question.hinted and self._hint(subject):
            yield from self.recons
        elif question.recons:
            yield from self.days
        yield from () if subject.is_specific else (*question.limits, *question.kinds)

    def clues(self) -> list[str]:
        """What puts breaks in order, and leaves none out."""
        words = (self.fitting & self.question.loose) - self.subject.narrowing()
        return sorted({*self.question.leanings, *map(str.lower, words)} - {_DATED})

    @property
    def is_described(self) -> bool:
        """Whether the question says more of a break than a name that the books lack."""
        question = self.question
        return bool(self.subject.is_named or self.fitting or question.kinds)

    @cached_property
    def _found(self) -> tuple[Database, Subject]:
        database, subject = self._read()
        if found := self._days_with(self._lost(subject), subject):
            database, subject = self._read(found)
            self.has_looked_back = True
        # Last, since a name on a line that matched today must not hide a break that it had last week.
        subject.read_free_text()
        database.execute(f"create temp table chosen as from breaks where {_all(self._choosing(subject))}")
        return database, subject

    def _read(self, found: Sequence[Shelf] = ()) -> tuple[Database, Subject]:
        database = self._open.enter_context(closing(open_shelves(self.project, self.person, self.days, found)))
        return database, Subject(self.question, database, {recon: days.outline for recon, days in self.days.items()})

    def _lost(self, subject: Subject) -> set[str]:
        """The names to look for on other days. One in lower case may be all that a question has."""
        question = self.question
        if question.task == "define":
            return question.codes - subject.words
        is_placed = (
            subject.is_named or question.topics & (OF_BREAKS - {"why"} | {"totals"}) or question.task != "explain"
        )
        loose = {word for word in question.loose if len(word) >= SHORTEST_MISSPELT and not is_placed}
        return (question.required | loose) - subject.words

    def _days_with(self, lost: set[str], subject: Subject) -> list[Shelf]:
        question = self.question
        is_a_span = question.period and not question.period.at_end
        since = max((each.last for each in self.days.values()), default=date.max) - FREE_TEXT_REACH
        within = [
            shelf
            for each in self.days.values()
            for shelf in (each.asked if is_a_span else each.published)
            if lost and shelf.date < each.last and (shelf.date >= since or lost & question.required)
        ]
        if not within:
            return []
        names = {name for name in question.names if lost & set(name.split())}
        sizes = [size for name, size in question.sizes.items() if name in names]
        test = f"{subject.has_name(names, ('break_id', *IDENTIFIERS))} or {has_size(sizes)}"
        if words := searchable(lost):
            pattern = literal(f" (?:{'|'.join(words)}) ")
            test += f" or if(break_id is null and date < '{since}', false, regexp_matches({LINE_WORDS}, {pattern}))"
        return find_days(self.project, self.person, self.days, within, test)

    def _choosing(self, subject: Subject) -> Iterator[str]:
        """An item that is named is wanted whatever its kind: "is T-42 a duplicate?" must find it if it is not."""
        question = self.question
        differs_by_it = has_size(subject.sizes.values(), DIFFERENCES.values())
        of_that_size = f"break_id in (select break_id from breaks where {differs_by_it})"
        yield from map(_has_line, subject.tests(of_that_size))
        yield from self._hint(subject)
        if subject.is_specific:
            return
        yield from (*question.limits.values(), *question.kinds.values())
        if subject.owners:
            yield f"upper(owner) in {literals(subject.owners)}"
        if not (subject.proper or "counterparty" in subject.places or question.kinds.keys() & {CLEARED, CHANGED}):
            yield "date >= since"
        if question.required - subject.words:
            yield "false"  # or "account 9999 in USD" would be answered for every account

    def _less_sure(self, subject: Subject) -> Iterator[str]:
        if subject.owners:
            yield f"upper(owner) in {literals(subject.owners)}"
        if len(subject.places.get("currency", ())) > 1:  # "it agrees in euros and not in dollars"
            yield VOCABULARY["leanings"]["base amount"]["test"]
        elif "currency" in subject.places and not self.unknown and (self.question.kinds or self.question.leanings):
            yield subject.has_name(subject.places["currency"], ["currency"])

    def _hint(self, subject: Subject) -> list[str]:
        is_placed = subject.names - subject.owners - subject.places.get("currency", set())
        return [] if is_placed else [f"recon in {literals(self.recons)}"]


def search_for(
    project: Project, person: Person, question: Question, published: Mapping[str, Days], most: int
) -> Search:
    """Where a period's days lack what is described, as with "the cheque from January", it dates the item instead."""
    search = Search(project, person, question, _days_in_question(published, question), most)
    if not (question.period and search.has_missed):
        return search
    first, last, _ = question.period
    dated = " or ".join(f"{day} between '{first}' and '{last}'" for day in _DATES)
    undated = replace(
        question, period=None, leanings=question.leanings | {_DATED: f"{dated} or contains(text, '{last}')"}
    )
    other = search_for(project, person, undated, published, most)
    has_hit = other.days and (
        other.subject.is_specific
        or (other.has_chosen and other.is_described)
        or any(first <= row[day] <= last for row in other.nearest for day in _DATES if row[day] and row["fit"])
    )
    kept, dropped = (other, search) if has_hit else (search, other)
    dropped.close()
    return kept


def _days_in_question(published: Mapping[str, Days], question: Question) -> dict[str, Days]:
    found: dict[str, Days] = {}
    period = question.period
    is_described = question.loose or question.kinds or question.leanings or question.required - question.codes
    for recon in (recon for recon in published if recon in (question.recons or published)):
        days = published[recon].during(period)
        if period and not days and question.task == "look_up" and "rates" in question.topics:
            days = published[recon].next_after(period.last)  # a table of rates also has the days before its own
        if days and (question.kinds.keys() & {CLEARED, CHANGED, MOVED} or (is_described and not period)):
            days = days.with_before(1 if period else RECENT_DAYS)
        found |= {recon: days} if days else {}
    return found


def _has_line(test: str) -> str:
    return f"(recon, break_id) in (select recon, break_id from break_lines where {test})"


def _all(tests: Iterable[str]) -> str:
    return " and ".join(f"({test})" for test in tests) or "true"
