"""The phrases of `vocabulary.toml`, and finding them among a question's words."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from importlib.resources import files
from typing import Any, NamedTuple

VOCABULARY: dict[str, Any] = tomllib.loads((files(__package__) / "vocabulary.toml").read_text(encoding="utf-8"))
SKIPPED = frozenset(VOCABULARY["skipped"].split())
FILLER = SKIPPED.union(VOCABULARY["filler"].split(), VOCABULARY["abbreviations"].split())
ALIKE = [line.split(", ") for line in VOCABULARY["alike"]["groups"].strip().splitlines()]
GAP, LONGEST_GAP = "...", 5
#: Shorter words are one slip away from too many others.
SHORTEST_MISSPELT = 6


class Sense(NamedTuple):
    """What a phrase means: a section of the vocabulary, and a name in it."""

    section: str
    name: str


def phrases_of(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


def alike(phrase: str) -> set[str]:
    """The phrase, and all others for the same thing."""
    return {phrase}.union(*(group for group in ALIKE if forms(phrase).intersection(group)))


def forms(word: str) -> set[str]:
    """The word, and each that it may be a form of."""
    found = re.fullmatch(r"(.{3,}?)(ies|ied|ing|ed|es|s)", word)
    if not found:
        return {word}
    stem, ending = found.groups()
    if ending in ("ies", "ied"):
        return {word, f"{stem}y"}
    return {word, stem} if ending == "s" else {word, stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}


class Lexicon:
    """The shared phrases, and a project's own."""

    def __init__(self, own: Iterable[tuple[Sense, str]] = ()) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], Sense]]] = defaultdict(list)
        self._words = set(FILLER)
        for sense, phrase in (*shared_phrases(), *own):
            if words := [word for word in phrase.replace("_", " ").replace("-", " ").split() if word not in SKIPPED]:
                self._by_first_word[words[0]].append((words, sense))
                self._words.update(words)

    def respell(self, word: str) -> str | None:
        """The keyword that a word is but for a letter that is missing, added or swapped."""
        if len(word) < SHORTEST_MISSPELT or forms(word) & self._words:
            return None
        stem = word.removesuffix("s")
        near = (
            each
            for each in sorted(self._words - FILLER)
            if each[0] == word[0] and len(each) > SHORTEST_MISSPELT and abs(len(each) - len(stem)) <= 1
        )
        return next(iter(get_close_matches(stem, near, 1, 0.85)), None)

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[Sense, set[int]]]:
        """Each sense of these tokens, with the places of those that have it. Only equal phrases share a word."""
        words = [
            (place, word)
            for place, token in enumerate(tokens)
            for word in re.split("[-_]", token.lower() if not re.search(r"[-_]\d\d|\d\d[-_]", token) else "|")
            if word not in SKIPPED
        ]
        said = [forms(word) for _, word in words]
        found = []
        for start in range(len(words)):
            for phrase, sense in (each for form in sorted(said[start]) for each in self._by_first_word.get(form, ())):
                if at := _places(phrase, said, start):
                    is_inflected = any(words[each][1] not in phrase for each in at)
                    found.append(((-len(at), GAP in phrase, is_inflected, at), sense))
        taken: dict[int, object] = {}
        for claim, sense in sorted(found):
            if all(taken.get(each, claim) == claim for each in claim[-1]):
                taken |= dict.fromkeys(claim[-1], claim)
                yield sense, {words[each][0] for each in claim[-1]}


def shared_phrases() -> Iterator[tuple[Sense, str]]:
    for section in ("topics", "settings", "causes", "kinds", "leanings", "natures", "currencies", "countries"):
        for name, entry in VOCABULARY[section].items():
            sense = Sense(section, name)
            yield from ((sense, phrase) for phrase in phrases_of(entry if isinstance(entry, str) else entry["words"]))


def _places(phrase: Sequence[str], said: Sequence[set[str]], start: int) -> list[int]:
    """Where each word of a phrase that starts here is, or nothing."""
    at: list[int] = []
    reach = 0
    for word in phrase:
        if word == GAP:
            reach = LONGEST_GAP
            continue
        place = next((each for each in range(start, min(start + reach + 1, len(said))) if word in said[each]), None)
        if place is None:
            return []
        at.append(place)
        start, reach = place + 1, 0
    return at
