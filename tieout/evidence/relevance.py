"""Words that are no identifier: what in the books they stand for, and how well each break fits the question."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..database import Database, literal, sql
from .vocabulary import SHORTEST_MISSPELT, alike

#: Shorter words have no ending to lose.
SHORTEST_STEM = 4


class Spelling(NamedTuple):
    word: str
    spelt: str
    """As the lines have it."""
    security: str | None
    """The one that it names."""
    is_party: bool
    """Whether it is in the name of a counterparty."""


def words_of(*fields: str) -> str:
    """SQL for the words of these fields, in upper case and between spaces."""
    return f"' ' || regexp_replace(upper(concat_ws(' ', {', '.join(fields)})), '[^\\pL\\pN]+', ' ', 'g') || ' '"


LINE_WORDS = words_of("description", "counterparty")


def searchable(words: Iterable[str]) -> list[str]:
    return sorted(word for word in words if word.isalnum() and word[2:])


def spellings(database: Database, words: Collection[str]) -> Iterator[Spelling]:
    """Each word that the lines' free text has, or all but has."""
    if asked := searchable(words):
        starts = "|".join(word[:3] if word.isalpha() else word for word in asked)
        query = sql(__package__, "spellings", line_words=LINE_WORDS, described=words_of("description"))
        found = database.execute(query, {"words": asked, "starts": starts, "shortest": SHORTEST_MISSPELT}).fetchall()
        yield from map(Spelling._make, found)


def has_word(word: str, text: str) -> str:
    """A test for the word, or another for the same thing, with any common ending: "charges" finds "charged"."""
    if word.isdigit():  # the end of an identifier, such as "4398" of "Cheque 004398"
        return f"regexp_matches({text}, '(?:^|\\D)0*{word}\\b')"
    endings = "ing|ions?|ed|es|e|s|ly"
    stems = (re.sub(rf"(?<=\w{{{SHORTEST_STEM}}})(?:{endings})$", "", each) for each in sorted(alike(word.lower())))
    pattern = rf"(?i)(?:^|[^\pL\pN])(?:{'|'.join(stems)})(?:{endings})?(?:[^\pL\pN]|$)"
    return f"regexp_matches({text}, {literal(pattern)})"


def weigh(database: Database, tests: Iterable[str], words: Iterable[str]) -> set[str]:
    """Make the table `fits`, and give the words that some break has in one form or another."""
    clues = [f"if({test}, {{'name': '{place}', 'text': null}}, null)" for place, test in enumerate(tests)]
    clues += [
        f"if({has_word(word, text)}, {{'name': {literal(word)}, 'text': '{text}'}}, null)"
        for word in searchable(words)
        for text in ("text", "said")  # so a word in its own lines counts twice
    ]
    database.execute(sql(__package__, "fits", clues=", ".join(clues) or "null::struct(name text, text text)"))
    return {word for (word,) in database.execute("select distinct unnest(words) from fits").fetchall()}
