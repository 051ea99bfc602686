"""Figures as people type them: "284k", "seventy-five thousand", "about 1,300", "over 30 days"."""

import re
from decimal import Decimal

from ..errors import quote
from ..fields import plain
from .glossary import Unclear

NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18})?"
_SCALES = {"k": 3, "thousand": 3, "grand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_SCALES |= dict.fromkeys(("cent", "cents", "pence"), -2)
_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_WORDS = {word: n for n, word in enumerate(_UNITS, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_WORD = "|".join(_WORDS)
_COUNTED = "thousand|grand|million|cents?|pence|days?|weeks?|months?|shares|units|dollars?|bucks|quid|euros?|pounds?"
_FIGURE = rf"(?<![\w.,/-])[$€£¥]?({NUMBER})"
_END = r"(?![\w/-]|[.,]\d)"
_MORE = r"over|above|exceeding|(?:more|greater|larger|bigger|longer|older) than|>"
_LESS = r"under|below|(?:less|smaller|younger|newer) than|<"
_NOT = r"not? (?:(?:be|any) )?"
#: Tried in this order, so that "no more than" is not taken for "more than".
_LIMITS = {
    ">=": ("at least", f"at least|>=|{_NOT}(?:{_LESS})"),
    "<=": ("at most", f"at most|<=|{_NOT}(?:{_MORE})"),
    ">": ("over", _MORE),
    "<": ("under", _LESS),
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30}


def take_sizes(text: str) -> tuple[dict[str, Decimal], str]:
    """The question with its figures in digits; and those that were rounded, each with the worth of its last digit."""
    rounded = {}

    def in_full(found: re.Match[str]) -> str:
        size = Decimal(found[1].replace(",", "")).scaleb(_SCALES[found[2].lower()])
        rounded[plain(size)] = Decimal(1).scaleb(int(size.as_tuple().exponent))
        return plain(size)

    text = re.sub(
        rf"(?i)\b(?:{_WORD})(?:[ -](?:{_WORD}|hundred(?: and)?)){{0,3}}(?=[ -](?:{_COUNTED})\b)", _spelt, text
    )
    text = re.sub(
        r"(?i)\b(half )?a (?=(thousand|million|week|month)\b)", lambda found: "0.5 " if found[1] else "1 ", text
    )
    text = re.sub(r"\b([A-Z]{3})(?=\d+[,.]\d|\d+k\b)|(?<=\d)-(?=(?:cent|day|share|unit))", r"\1 ", text)
    text = re.sub(rf"({_FIGURE}[km]?)(?:-?ish| or so|-odd)\b", r"~\1", text)
    text = re.sub(rf"{_FIGURE} ?((?<! )[KM]|{'|'.join(_SCALES)})\b", in_full, text)
    about = r"(?i:about|around|roughly|approx\w*\.?|circa|nearly|almost) (?:[A-Z]{3} )?|~ ?|(?=[$€£¥])"
    for figure in re.findall(rf"(?:{about}){_FIGURE}{_END}", text):
        rounded.setdefault(figure, last_digit(figure))
    return rounded, text


def last_digit(figure: str) -> Decimal:
    """The worth of the last digit that says anything: 100 for "1,300". The first two always do."""
    size = Decimal(figure.replace(",", ""))
    exponent = size.as_tuple().exponent if "." in figure else size.normalize().as_tuple().exponent
    return Decimal(1).scaleb(min(int(exponent), max(size.adjusted() - 1, 0)))


def take_limits(text: str, has_ranges: bool) -> tuple[dict[str, str], str]:
    """Each limit on a break's age or size, in words and as a test; and the question without them."""
    limits = {}

    def take(found: re.Match[str], word: str, sign: str) -> str:
        size = Decimal(found[1].replace(",", ""))
        if found[2]:
            days = int(size * _DAYS_IN[found[2].lower()])
            limits[f"{word} {days} days old"] = f"age_days {sign} {days}"
        else:
            measure = "quantity_difference" if found[3] else "difference"
            limits[f"{word} {size:,f}{' units' * bool(found[3])}"] = f"abs({measure}) {sign} {size:f}"
        return " | "

    def in_order(found: re.Match[str]) -> str:
        least, most = sorted(found.group(1, 2), key=lambda figure: Decimal(figure.replace(",", "")))
        return f"at least {least}{found[3] or ''} at most {most}{found[3] or ''}"

    if signed := re.search(rf"(?i)(?<!\w)(?:{_MORE}|{_LESS}|at least|at most|between) ?[-−][$€£¥]?\d[\w,.]*", text):
        raise Unclear(f"A limit is on a difference's size, so {quote(signed[0])} can have no sign. Which size?")
    text = re.sub(rf"{_FIGURE}(?:\+| or more)", r"at least \1", text)
    text = re.sub(rf"{_FIGURE} or less", r"at most \1", text)
    if has_ranges:
        text = re.sub(rf"(?i)between {_FIGURE} and {_FIGURE}{_END}( (?:day|week|month|share|unit)s)?", in_order, text)
    for sign, (word, pattern) in _LIMITS.items():
        limit = (
            rf"(?i)(?<!\w)(?:{pattern}) ?{_FIGURE}{_END}(?: (?:business )?(day|week|month)s?(?: old)?| (shares|units))?"
        )
        text = re.sub(limit, lambda found, word=word, sign=sign: take(found, word, sign), text)  # type: ignore[misc]
    return limits, text


def _spelt(found: re.Match[str]) -> str:
    number = 0
    for word in re.findall(r"\w+", found[0].lower()):
        number = number * 100 if word == "hundred" else number + _WORDS.get(word, 0)
    return str(number)
