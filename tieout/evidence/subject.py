"""Which of a question's words name something in the books, and the tests for the lines and breaks that they name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal

from ..database import NUMBER, Database, identifier, literal
from ..errors import quote
from ..fields import DIFFERENCES, IDENTIFIERS, MEASURES, SIDES, STANDARD, plain
from ..rulebook.words import listed, spoken
from .question import Outlines, Question
from .relevance import LINE_WORDS, searchable, spellings

#: Fields that many lines share. Two values of one are alternatives, and two of these fields must both fit.
PLACES = ("entity", "asset_class", "account", "security", "currency", "counterparty")
MOST_ROUNDED = 8


class Subject:
    """What the question's names turn out to be in one database."""

    def __init__(self, question: Question, database: Database, outlines: Outlines) -> None:
        self._question, self._database = question, database
        self._is_cased = any(outline["case_sensitive"] for outline in outlines.values())  # else all are in upper case
        self.items: dict[str, set[str]] = defaultdict(set)
        """By field, the values that pick out single items."""
        self.places: dict[str, set[str]] = defaultdict(set)
        self.sizes: dict[str, Decimal] = {}
        self.owners: set[str] = set()
        self.mentions: set[str] = set()
        """Words that are in some line's free text."""
        self.proper: set[str] = set()
        """Those of them that are names."""
        self.read_as: dict[str, str] = {}
        """Words that stand for another: a company for its security, a misspelling, or a rounded figure."""
        if question.names:
            self._read_fields(outlines)
            self._read_rounded()
            self.mentions = self._said((question.required | question.loose) - self.words)
            self.proper = self.mentions & question.required

    @property
    def names(self) -> set[str]:
        return {*self.sizes, *self.owners}.union(*self.items.values(), *self.places.values())

    @property
    def words(self) -> set[str]:
        return {word for name in self.names for word in name.split()} | self.mentions | set(self.read_as)

    @property
    def is_specific(self) -> bool:
        return bool(self.items or self.sizes)

    @property
    def is_named(self) -> bool:
        return self.is_specific or self.has_party

    @property
    def has_party(self) -> bool:
        """Whether it names a company or a counterparty."""
        return bool(self.proper or self.places.keys() & {"security", "counterparty"})

    def tests(self, or_difference: str = "false", only_sure: bool = False) -> Iterator[str]:
        """Of a line. A currency, a figure and an ordinary word are less sure than a name."""
        if self.items:
            yield " or ".join(self.has_name(values, [name]) for name, values in self.items.items())
            return
        if self.sizes and not only_sure:
            yield f"{has_size(self.sizes.values())} or {or_difference}"
        places = defaultdict(set, {name: set(values) for name, values in self.places.items()})
        for name, values in (each for term in self._question.terms.values() for each in term.where.items()):
            places[name] |= {value.strip().upper() for value in values}
        yield from (self.has_name(places[name], [name]) for name in places if name != "currency" or not only_sure)
        yield from (f"contains({LINE_WORDS}, ' {word} ')" for word in sorted(self.narrowing(only_sure)))

    def understood(self) -> Iterator[str]:
        yield from (f"{quote(word.lower())} as {name}" for word, name in sorted(self.read_as.items()))
        yield from (f"owned by {owner}" for owner in sorted(self.owners) if not self.is_specific)
        named = self.items or self.places  # as in `tests`, an item is wanted wherever it is
        yield from (f"{spoken(name)} {listed(sorted(each), 'or')}" for name, each in named.items())
        yield from (f"a figure of {size}" for size in sorted(self.sizes) if not self.items)
        yield from (f"lines that mention {word}" for word in sorted(self.narrowing()))

    def has_name(self, names: Collection[str], fields: Iterable[str]) -> str:
        wanted = ", ".join(map(literal, sorted(names))) or "null"
        columns = (
            f"upper({identifier(name)})" if self._is_cased or name == "break_id" else identifier(name)
            for name in fields
        )
        return " or ".join(f"{column} in ({wanted})" for column in columns)

    def read_free_text(self) -> None:
        """A company's name stands for its security, which lines with no description have too."""
        question = self._question
        asked = set() if self.items else question.required | question.loose
        for word, spelt, security, is_party in spellings(self._database, asked - (self.words - self.mentions)):
            if security:
                self.places["security"].add(security)
                self.mentions, self.proper = self.mentions - {word}, self.proper - {word}
                self.read_as[word] = security
            elif (is_proper := is_party or word in question.required) or (word != spelt and self._said([spelt])):
                self.mentions.add(spelt)
                self.proper |= {spelt} if is_proper else set()
                self.read_as |= {word: spelt} if word != spelt else {}

    def narrowing(self, only_sure: bool = False) -> set[str]:
        """An ordinary word narrows the search only where no name does."""
        return set() if self.is_specific else self.proper if only_sure or self.is_named else self.mentions

    def _read_fields(self, outlines: Outlines) -> None:
        question, database = self._question, self._database
        sources = [source for outline in outlines.values() for side in SIDES for source in outline[side]["sources"]]
        own = {name for source in sources for name in source["columns"]} - set(STANDARD)
        own &= set(database.sql("from lines").columns if own else ())
        fields, sizes = ("break_id", *IDENTIFIERS, *sorted(own)), question.sizes.values()
        asked = [f"list(upper({identifier(name)})) filter ({self.has_name(question.names, [name])})" for name in fields]
        lists = ", ".join(f"list_distinct({each})" for each in (*asked, _sizes_among(sizes, MEASURES)))
        is_named = f"{self.has_name(question.names, fields)} or {has_size(sizes)}"
        both = f"(from lines where {is_named}) union all by name (from break_lines)"
        [(*values, figures)] = database.execute(f"select {lists} from ({both})").fetchall()
        for name, found in zip(fields, values, strict=True):
            for value in set(found or ()) - self.names:
                (self.places if name in PLACES else self.items)[name].add(value)

        of_breaks = f"select {_sizes_among(sizes, DIFFERENCES.values())}, list(distinct upper(owner)) from breaks"
        [(differences, owners)] = database.execute(of_breaks).fetchall()
        figures, words = {*(figures or ()), *(differences or ())}, self.words
        self.sizes = {name: size for name, size in question.sizes.items() if size in figures and name not in words}
        owners = {name for name in owners or () if question.names & {name, f"{name}S"}} - words
        self.owners = {name for name in owners if not any(name in other for other in owners - {name})}

    def _read_rounded(self) -> None:
        """Where nothing is exactly "284k", it is each difference that rounds to that or begins so."""
        question = self._question
        for name in (question.rounded.keys() & question.sizes.keys()) - self.words:
            test = is_near(question.sizes[name], question.rounded[name], ["difference"])
            near = f"select distinct abs(difference) from breaks where {test} order by 1 limit {MOST_ROUNDED}"
            sizes = {plain(each): each for (each,) in self._database.execute(near).fetchall()}
            self.sizes |= sizes
            self.read_as |= {name: listed(list(sizes), "or")} if sizes else {}

    def _said(self, words: Iterable[str]) -> set[str]:
        """Which of these words are in the free text of the breaks' lines."""
        asked = searchable(words)
        said = f"select distinct unnest(list_intersect(string_split({LINE_WORDS}, ' '), $words)) from break_lines"
        return {word for (word,) in self._database.execute(said, {"words": asked}).fetchall()} if asked else set()


def has_size(sizes: Iterable[Decimal], fields: Iterable[str] = MEASURES) -> str:
    wanted = ", ".join(f"'{size:f}'::{NUMBER}" for size in sizes)
    return " or ".join(f"abs({name}) in ({wanted})" for name in fields) if wanted else "false"


def is_near(size: Decimal, step: Decimal, fields: Iterable[str]) -> str:
    """Whether a figure rounds to this size, or begins so."""
    return " or ".join(f"(abs({name}) >= {size - step / 2:f} and abs({name}) < {size + step:f})" for name in fields)


def _sizes_among(sizes: Iterable[Decimal], fields: Collection[str]) -> str:
    return f"flatten(list([{', '.join(f'abs({name})' for name in fields)}]) filter ({has_size(sizes, fields)}))"
