"""A question, read into what code can act on: topics, exact dates, kinds of break and candidate names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ..database import literal
from ..errors import HumanError, quote
from ..fields import SIDES
from ..rulebook.words import listed
from .glossary import Glossary, Period, Task, Term, Unclear
from .periods import Span, take_period
from .sizes import NUMBER, take_limits, take_sizes
from .vocabulary import FILLER, SKIPPED, VOCABULARY, Lexicon, Sense, alike, phrases_of

LONGEST_QUESTION = 500
LONGEST_NAME_WORDS = 4
CLEARED, CHANGED, MOVED = "no longer reported", "new, gone or of another size", "of another size"
ORDERS = frozenset(("oldest", "newest", "smallest", "largest"))
#: The topics that say that a question is about breaks, and those of what can be looked up.
OF_BREAKS = ORDERS | {"why", "breaks"}
LOOKED_UP = frozenset(("rates", "actions", "prices", "balances", "documents", "news"))

#: The bar stands where something was taken out. It keeps the words on either side from being read as one.
_TOKEN = re.compile(rf"\||(?<![\w.,]){NUMBER}(?![\w/:-]|[.,]\d)|\w+(?:[&./:-]\w+)*")
_MAJOR = "(USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|SEK|NOK|DKK)"
_PLAINLY = {
    r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t\b": r"\1 not",
    r"\b(?:can'?t|cannot|won'?t)\b": "not",
    r"'(?:s|re|ve|d|ll|m)\b|(?<=\btop) \d+|\b(?:rather than|as opposed to)(?: just| an?| the)* \w+": "",
    r"(?<!\d)%": " percent ",
    rf"\b{_MAJOR}(?:/| to |->?)?{_MAJOR}\b": r"\1 \2 rate",
}
_POINTING = r"(?i)\b(?:this|that) (account|fund|security|break|trade|line|item)\b"
#: Read as if they were not there, these would give the opposite of what was asked.
_EXCLUDING = (
    r"(?i)\b(?:except|excluding|other than|apart from|besides|not (?:in|for|with)(?= (?:account|fund|\d))"
    rf"|not (?:new|overdue)|non[ -]?{_MAJOR}"
    rf"|(?:non[ -]?|not (?:an? |due to |caused by )?)(?:{'|'.join(VOCABULARY['causes'])}))\b"
)
#: These may stand between "not" and what it leaves out.
_LINKING = SKIPPED | {"in", "for", "with", "from", "to", "by", "owned", "assigned", "due", "caused"}
#: Where a word can only be a name, however it is typed.
_NAMING = (
    r"(?i)\b(?:(?:the|our|my) (\w+) (?:accounts?|acct|funds?|portfolios?|entity)\b(?! \w*\d)"
    r"|(?:is|are|was|were) (?:the |our )?(\w+) (?:off|out|broken)\b(?! [a-z]+ing)"
    r"|(?:prices?|balances?) (?:of|for|on) (?:the |our )?(\w+))"
)

Outlines = Mapping[str, Mapping[str, Any]]


@dataclass
class Question:
    """Each test is SQL on a row of `breaks`, under its name in words. None holds the asker's text."""

    text: str
    period: Span | None = None
    topics: set[str] = field(default_factory=set)
    settings: set[str] = field(default_factory=set)
    """The parts of the rules that it asks for."""
    terms: dict[str, Term] = field(default_factory=dict)
    """The glossary's terms that it uses."""
    typed: dict[str, str] = field(default_factory=dict)
    """Its own words for each of them."""
    periods: dict[str, Period] = field(default_factory=dict)
    """The glossary's periods that it uses."""
    recons: set[str] = field(default_factory=set)
    """Those that it names, itself or through a term."""
    hinted: set[str] = field(default_factory=set)
    """Those whose name, sides and title it has most of."""
    sides: set[str] = field(default_factory=set)
    """The names of the sides that it mentions."""
    limits: dict[str, str] = field(default_factory=dict)
    """Tests of size and age, which every break that is given passes."""
    kinds: dict[str, str] = field(default_factory=dict)
    """Tests of cause, side and state. Words have many uses, so a break that fails one may still be near."""
    causes: list[str] = field(default_factory=list)
    leanings: dict[str, str] = field(default_factory=dict)
    """Tests that only put breaks in order."""
    respelt: dict[str, str] = field(default_factory=dict)
    """Each misspelt keyword, and what it was read as."""
    names: set[str] = field(default_factory=set)
    """Each run of words, in upper case, that could be an identifier."""
    sizes: dict[str, Decimal] = field(default_factory=dict)
    """Those of the names that could be an amount."""
    rounded: dict[str, Decimal] = field(default_factory=dict)
    """Those sizes that were typed as "284k" or "about 1,300", each with the worth of its last digit."""
    required: set[str] = field(default_factory=set)
    """Words that can only be names. If the books do not hold one, no break fits the whole question."""
    codes: set[str] = field(default_factory=set)
    """Those of them that can only be identifiers. If the books do not hold one, no break is even near."""
    undefined: set[str] = field(default_factory=set)
    """Those of them that are ordinary words where a name belongs, as in "the suspense account"."""
    loose: set[str] = field(default_factory=set)
    """The words that are neither those nor keywords."""
    wording: set[str] = field(default_factory=set)
    """The keywords that describe a break, and so may be in its own text too."""

    @property
    def is_of_now(self) -> bool:
        """Whether it asks how things stand today, whatever date it has: "is the trade of 6 March still open?"."""
        return bool(re.search(r"(?i)\b(still|remains?)\b", self.text)) and not re.search(
            r"(?i)\b(was|were|as of|as at|end|close)\b", self.text
        )

    @property
    def task(self) -> Task:
        is_of_breaks = self.topics & OF_BREAKS or self.kinds.keys() & {CLEARED, CHANGED}
        if self.topics & {"glossary", "rules"} and "why" not in self.topics and not (is_of_breaks and self.causes):
            return "define"
        if self.topics & (LOOKED_UP | {"decisions"}) and not is_of_breaks:
            return "look_up"
        return "total" if "totals" in self.topics and "why" not in self.topics else "explain"


def read_question(
    text: str, glossary: Glossary, books: Span, outlines: Outlines, knows: Callable[[Term], bool]
) -> Question:
    """`books` ends today. `outlines` has the rules that the asker sees. A question back names only terms they know."""
    if len(text) > LONGEST_QUESTION:
        raise HumanError(f"The question has {len(text):,} characters, and the limit is {LONGEST_QUESTION}. Shorten it.")
    question = Question(" ".join(text.replace("’", "'").split()))
    rest = re.sub(r"(?i)(?<=use |sed |ing )yesterday'?s(?=( \w+)? rate)", "stale", question.text)  # this is no period
    question.period, rest = take_period(rest, books.last, glossary.periods, books.first)
    for pattern, plainly in _PLAINLY.items():
        rest = re.sub(pattern, plainly, rest, flags=re.IGNORECASE)
    question.rounded, rest = take_sizes(_take_terms(question, rest, glossary, outlines))
    lexicon = Lexicon(_own_phrases(outlines, rest.lower()))
    for word in set(re.findall(r"(?<![\w-])[a-z]+(?![\w-])", rest)):  # any other may be a name
        if keyword := lexicon.respell(word):
            question.respelt[word], rest = keyword, re.sub(rf"\b{word}\b", keyword, rest)
    is_of_accounts = Sense("causes", "mapping") in dict(lexicon.find(_TOKEN.findall(rest)))  # "between 1210 and 1220"
    question.limits, rest = take_limits(rest, has_ranges=not is_of_accounts)

    tokens, senses = _TOKEN.findall(rest), defaultdict(set)
    keywords: dict[int, str] = {}  # by place, the section of the vocabulary
    for (section, name), places in lexicon.find(["usa" if token == "US" else token for token in tokens]):
        senses[section].add(name)
        keywords |= dict.fromkeys(places, section)
        if section == "currencies":
            question.names.add(name)
            question.required |= {name} - {"USD"}  # "dollars" may be any of a dozen currencies, or just money
        elif section in ("causes", "natures"):
            question.wording |= {tokens[place].upper() for place in places if tokens[place].lower() not in FILLER}
    _take_senses(question, senses, outlines)
    _take_names(question, tokens, keywords)
    question.undefined = {word.upper() for found in re.findall(_NAMING, rest) for word in found} & question.loose
    question.required, question.loose = question.required | question.undefined, question.loose - question.undefined
    _refuse_exclusion(question, rest, tokens, keywords)
    _refuse_either(question, tokens, keywords)
    _ask_back(question, rest, glossary, knows)
    return question


def _take_terms(question: Question, text: str, glossary: Glossary, outlines: Outlines) -> str:
    """A term of reconciliations that the asker does not see is read as if the glossary lacked it."""
    question.periods = {name: each for name, each in glossary.periods.items() if name.lower() in question.text.lower()}
    seen = {name for name, term in glossary.terms.items() if not term.recon or outlines.keys() & term.recon}
    spellings = {
        spelling: name
        for name, term in glossary.terms.items()
        if name in seen and (not term.one_of or seen.intersection(term.one_of))
        for spelling in (name, *term.also)
    }
    for spelling in sorted(spellings, key=len, reverse=True):
        spelt = "[ _-]".join(map(re.escape, re.split(r"[\s_-]+", spelling.strip())))
        pattern = rf"(?i)(?<![\w-]){spelt.replace('account', 'a(?:ccount|cct|/c)')}s?(?![\w-])"
        if found := re.search(pattern, text):
            text, question.typed[spellings[spelling]] = re.sub(pattern, " | ", text), found[0]
            question.terms[spellings[spelling]] = term = glossary.terms[spellings[spelling]]
            question.recons |= set(term.recon)
    return text


def _own_phrases(outlines: Outlines, text: str) -> Iterator[tuple[Sense, str]]:
    """What the reconciliations and their sides are called."""
    for recon, outline in outlines.items():
        for name in alike(recon.lower()) - {"books"}:
            yield from ((Sense("recons", recon), f"{name} {word}") for word in ("rec", "recon", "reconciliation"))
        yield Sense("hints", recon), recon.lower()
        yield from ((Sense("titles", word), word) for word in _title(outline))
    for side in {outline[side]["name"] for outline in outlines.values() for side in SIDES}:
        for name in alike(side.lower()) | ({"ledger"} if "gl" in alike(side.lower()) else set()):
            yield Sense("sides", side), name
            for section, phrases in VOCABULARY["sides"].items() if name[:3] in text else ():
                yield from ((Sense(section, side), phrase.replace("@", name)) for phrase in phrases_of(phrases))


def _title(outline: Mapping[str, Any]) -> set[str]:
    return set(re.findall(r"\w\w+", (outline["title"] or "").lower())) - FILLER


def _take_senses(question: Question, senses: Mapping[str, set[str]], outlines: Outlines) -> None:
    question.topics, question.settings = senses["topics"], senses["settings"]
    question.topics |= {"rules"} if question.settings else set()
    question.topics |= {"balances"} if "opening" in question.topics else set()
    question.recons |= senses["recons"]
    question.sides = senses["sides"] | senses["has"] | senses["lacks"]
    if "rules" in question.topics and CHANGED in senses["kinds"]:
        senses["kinds"].remove(CHANGED)
        question.topics.add("changes")

    hints, one_sided = Counter[str](), []
    for recon, outline in outlines.items():
        names = [outline[side]["name"] for side in SIDES]
        hints[recon] = 2 * len(question.sides.intersection(names)) + 3 * (recon in senses["hints"])
        hints[recon] += len(senses["titles"] & _title(outline) - question.wording)
        hints[recon] += outline["kind"] == "positions" and "position" in senses["natures"]
        for side, own, other in zip(SIDES, names, reversed(names), strict=True):
            if own in senses["has"] or other in senses["lacks"]:
                one_sided.append(f"(recon = {literal(recon)} and bucket = '{side}_only')")
    question.hinted = {recon for recon, count in hints.items() if count == max(hints.values()) > 0}

    question.leanings = {f"in {name}": f"currency = '{name}'" for name in sorted(senses["countries"])}
    is_of_a_rate = "rates" in question.topics and "breaks" in question.topics
    question.causes = sorted(senses["causes"] | ({"fx"} if is_of_a_rate else set()))
    if question.causes:
        causes = "|".join(question.causes)
        question.kinds[f"with the cause {listed(question.causes, 'or')}"] = (
            f"regexp_matches(suspected_cause, '{causes}')"
        )
    if one_sided:
        question.kinds["on one side only"] = " or ".join(one_sided)
    for section, tests in (("kinds", question.kinds), ("leanings", question.leanings), ("natures", question.leanings)):
        tests |= {name: VOCABULARY[section][name]["test"] for name in sorted(senses[section])}


def _take_names(question: Question, tokens: Sequence[str], keywords: Mapping[int, str]) -> None:
    is_common = [place in keywords or token.lower() in FILLER for place, token in enumerate(tokens)]
    is_shouted = question.text.isupper() or question.text.istitle()
    openers = set(re.findall(r"(?:^|[.?!:;] )\W*(\w+)", question.text))
    for start, token in enumerate(tokens):
        name, is_upper = token.upper(), token.isupper() and len(token) > 1 and not is_shouted
        for end in range(start + 1, min(start + LONGEST_NAME_WORDS, len(tokens)) + 1):
            if tokens[end - 1] == "|":
                break
            if end - start > 1 or is_upper or not is_common[start]:
                question.names.add(" ".join(tokens[start:end]).upper())
        if is_common[start] or token == "|":
            continue
        has_digits = any(map(str.isdigit, token))
        is_proper = token.istitle() and token not in openers and not is_shouted
        is_figure = re.fullmatch(NUMBER, token) and tokens[start - 1].lower() not in ("account", "acct")
        is_name = is_upper or is_proper or (has_digits and not (is_figure and len(token) == 1))
        (question.required if is_name else question.loose).add(name)
        if is_figure and is_name:
            question.sizes[name] = Decimal(token.replace(",", ""))
        elif has_digits and is_name:
            question.codes.add(name)


def _refuse_exclusion(question: Question, text: str, tokens: Sequence[str], keywords: Mapping[int, str]) -> None:
    """With an identifier it does no harm, since that item is given whatever else is said of it."""
    excluding = next(
        iter([found[0] for found in re.finditer(_EXCLUDING, text)] or _negated(question, tokens, keywords)), None
    )
    if excluding and all(map(str.isdigit, question.codes)):
        raise Unclear(f"A question cannot leave things out, as {quote(excluding)} does. Which do you want to see?")


def _negated(question: Question, tokens: Sequence[str], keywords: Mapping[int, str]) -> Iterator[str]:
    """Each "not" that is in no phrase, with what follows it if that would narrow a total or a list of breaks."""
    if question.task != "total" and ("breaks" not in question.topics or "why" in question.topics):
        return
    negations = ("not", "without", "no") if question.task == "total" else ("not", "without")
    for start, token in enumerate(tokens):
        if token.lower() in negations and start not in keywords:
            end = next((end for end in range(start + 1, len(tokens)) if tokens[end].lower() not in _LINKING), start)
            names = question.required | (question.loose if question.task == "total" else set())
            is_name = tokens[end].upper() in names or tokens[end] == "|"
            if end > start and (is_name or keywords.get(end) in ("causes", "kinds", "currencies")):
                yield " ".join(tokens[start : end + 1]).removesuffix(" |")


def _refuse_either(question: Question, tokens: Sequence[str], keywords: Mapping[int, str]) -> None:
    """A total counts the breaks that are of every kind. Only causes can be alternatives."""
    for place, token in enumerate(tokens if question.task == "total" and len(question.kinds) > 1 else ()):
        beside = {keywords.get(place - 1), keywords.get(place + 1)}
        if token.lower() == "or" and beside in ({"kinds"}, {"kinds", "causes"}):
            either = quote(" ".join(tokens[place - 1 : place + 2]))
            raise Unclear(f"A total cannot be of {either}. Which do you want first?")


def _ask_back(question: Question, text: str, glossary: Glossary, knows: Callable[[Term], bool]) -> None:
    """A word that could mean several things needs no answer where the rest of the question says which."""
    is_told_apart = question.required or question.loose or question.causes or question.topics & ORDERS
    is_told_apart = is_told_apart or question.names & VOCABULARY["currencies"].keys()
    for name, term in question.terms.items():
        if term.one_of and not (is_told_apart or question.terms.keys() & set(term.one_of)):
            choices = [quote(each) for each in term.one_of if knows(glossary.terms[each])]
            which = f"do you mean {listed(choices, 'or')}?" if choices else "what do you mean? Give its number or name."
            raise Unclear(f"By {quote(name)}, {which}")
    if (pointing := re.search(_POINTING, text)) and not (is_told_apart or question.terms or question.kinds):
        raise Unclear(f"Which {pointing[1].lower()} do you mean? Give its number or name.")
