"""Mapping and identifier format: two breaks are one item, kept apart by an account or by a spelling."""

import re
from typing import Any

from ..books import LABELS, Books, Standards, Wording, Words, shown
from ..cases import LEFT, RECORD, RIGHT, SOURCE, Case, Line
from ..claims import Citation, Rejected
from ..day import PLACEHOLDERS

_PUNCTUATION = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_DIGIT_GROUPS = re.compile(r"\d[\W_]+\d")
_ZEROS_AFTER_A_POINT = re.compile(r"\d\.(0*)[1-9]")
#: A whole number that has been through a float.
_POINT_ZERO = re.compile(r"^(\d+)\.0+$")


def is_a_name(value: str | None) -> bool:
    return value is not None and _bare(value).upper() not in PLACEHOLDERS


def is_respelling(first: str, second: str) -> bool:
    """Whether two identifiers differ only in punctuation, or in zeros that lead a number."""
    if _POINT_ZERO.sub(r"\1", first).lstrip("0") == _POINT_ZERO.sub(r"\1", second).lstrip("0"):
        return True
    if any(ours != theirs for ours, theirs in zip(*map(_ZEROS_AFTER_A_POINT.findall, (first, second)), strict=False)):
        return False  # a coupon of 4.05 is not one of 4.5
    if _PUNCTUATION.split(_LEADING_ZEROS.sub("", first)) == _PUNCTUATION.split(_LEADING_ZEROS.sub("", second)):
        return True
    if _DIGIT_GROUPS.search(first) and _DIGIT_GROUPS.search(second):
        return False  # 1-23 is not 12-3
    return _bare(first) == _bare(second)


def _bare(value: str) -> str:
    return _LEADING_ZEROS.sub("", _PUNCTUATION.sub("", value))


def other_account(books: Books, cites: tuple[Citation, ...]) -> Words:
    return _join(books, cites, respelt=False)


def other_spelling(books: Books, cites: tuple[Citation, ...]) -> Words:
    return _join(books, cites, respelt=True)


def _join(books: Books, cites: tuple[Citation, ...], respelt: bool) -> Words:
    case, standards = books.case, books.standards
    cited = {citation.record for citation in cites} - {line[RECORD] for line in _all(case)}
    other = next((near for near in case.neighbours if cited and cited <= {line[RECORD] for line in _all(near)}), None)
    if other is None:
        raise Rejected("The cited line is not an open line of the same item and size.")
    link = _link(case, other, standards)
    if link is None or link[0] != respelt or any(citation.field not in link[1] for citation in cites):
        raise Rejected(f"The cited line does not differ {'only in spelling' if respelt else 'in its account alone'}.")
    for one, partner in ((case, other), (other, case)):
        if any(_link(one, rival, standards) for rival in one.neighbours if rival is not partner):
            raise Rejected("Another open line could as well be the counterpart.")
    books.hold(*_together(case, other))
    books.counterpart = other
    return lambda: _wording(books, other, respelt, link[1])


def _link(case: Case, other: Case, standards: Standards) -> tuple[bool, list[str]] | None:
    """If two breaks are one item: whether it is spelling that parts them, and in which fields."""
    day, ours, theirs = standards.day, _all(case), _all(other)
    respelt, changed = list[str](), list[str]()
    for field in (*day.identifiers, "trade_date", "settle_date"):
        here, there = {line.get(field) for line in ours}, {line.get(field) for line in theirs}
        if here == there:
            continue
        if field not in day.keys and field not in day.rules.walls:
            # Matching ignores this field, so a blank or a shared value in it says nothing against them.
            here, there = here - {None}, there - {None}
            if not here or not there or here & there:
                continue
        (respelt if _are_respellings(here, there) else changed).append(field)
    opposite = case.is_one_sided and other.is_one_sided
    if not (respelt and not changed) and not (changed == ["account"] and opposite and not respelt):
        return None
    if not (any(is_a_name(ours[0][field]) for field in day.naming) if day.naming else day.keys):
        return None  # nothing names the item, so an equal amount may be chance
    joined = Books(case, standards)
    joined.hold(*_together(case, other))
    if not all(joined.lines) or joined.differing():
        return None
    return bool(respelt), respelt or changed


def _are_respellings(here: set[Any], there: set[Any]) -> bool:
    values = [*here, *there]
    return len(values) == 2 and all(isinstance(value, str) for value in values) and is_respelling(*values)


def _all(case: Case) -> list[Line]:
    return case.lines[LEFT] + case.lines[RIGHT]


def _together(case: Case, other: Case) -> tuple[list[Line], list[Line]]:
    return case.lines[LEFT] + other.lines[LEFT], case.lines[RIGHT] + other.lines[RIGHT]


def _wording(books: Books, other: Case, respelt: bool, fields: list[str]) -> Wording:
    names = books.standards.names
    pair = sorted((_all(books.case)[0], _all(other)[0]), key=lambda line: (line["side"], line[RECORD]))
    first, second = (" ".join(line[field] or "none" for field in fields) for line in pair)
    steps = [
        f"{LABELS[measure]} {shown(measure, left)} in {names[LEFT]} against {shown(measure, right)} in {names[RIGHT]}"
        for measure, (left, right) in books.totals.items()
    ]
    read = [(line, field) for line in pair for field in fields]
    if respelt:
        what = " and ".join(fields)
        clause = f"the {what} is written {first} at {pair[0][SOURCE]} but {second} at {pair[1][SOURCE]}"
        return Wording(clause, steps, read, None, f"the {what} is written with other punctuation or zeros")
    clause = f"{names[LEFT]} has it in account {first} and {names[RIGHT]} in account {second}"
    return Wording(clause, steps, read, None, f"{names[LEFT]} uses account {first} where {names[RIGHT]} uses {second}")
