"""Periods: "last month", "since 3 March" or "Q1 2026", as exact dates."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from ..errors import quote
from .glossary import Period, Unclear

DAY = timedelta(days=1)
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d))?"
_UNIT = "(?P<unit>week|month|quarter|year)"
_LEAD = (
    r"(?:(?P<lead>since|after|before|until|up to|as of|as at|(?:at |by )?(?:the )?end of|in|on|during|for|from|between"
    r"|and|or|to|through|till|versus|vs|[-–]) )?(?:the )?"
)
_OPENING, _CLOSING, _JOINING = (
    {"since", "after"},
    {"before", "until", "till", "up to"},
    {"and", "or", "to", "through", "versus", "vs", "-", "–"},
)
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri)"
#: Beside a date, a weekday only checks it.
_ON = f"(?:{_WEEKDAY},? (?:the )?)?"
_COUNTS = "a two three four five six seven eight nine ten".split()  # noqa: SIM905
_LENGTH = rf"(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)}) (?P<unit>day|week)s?"
#: Every form has one of these. To compile them all takes a tenth of a question's time.
_OF_TIME = (
    r"(?i)\d[-/.]\d|\d(?:st|nd|rd|th)|in 20|\b(?:[qh]\d|fy|[mqy]td|last|past)|day|week|month|quarter|year|night"
    rf"|morning|\b(?:mon|tue|wed|thu|fri)|recently|lately|tomorrow|{'|'.join(name[:3] for name in MONTHS)}"
)
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
#: Before "fifth", they have too many other uses. One before a capital is a name, as in "Fifth Third Bank".
_IN_WORDS = (
    rf"(?i)(?<!-)\b(?:(?:{'|'.join(_ORDINALS[:4])})(?= of (?:{'|'.join(MONTHS)}))"
    rf"|(?:{'|'.join(_ORDINALS[4:])})\b(?! (?-i:[A-Z])))"
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Span(NamedTuple):
    first: date
    last: date
    at_end: bool = False
    """Whether only the last published day up to `last` counts."""

    def __str__(self) -> str:
        if self.at_end or self.first == date.min:
            return f"{'as at' if self.at_end else 'up to'} {self.last}"
        return f"on {self.first}" if self.first == self.last else f"from {self.first} to {self.last}"


Parts = Mapping[str, str]


def take_period(text: str, today: date, named: Mapping[str, Period], first: date = date.min) -> tuple[Span | None, str]:
    """The period that a question names, and the question without it. Two dates give the days between them.

    `first` is the first day of the books. Where they hold only one reading of "03/04", that is the one.
    """
    spans: list[tuple[str, Span]] = []

    def taking(read: Callable[[Parts, date], Span | None]) -> Callable[[re.Match[str]], str]:
        def take(found: re.Match[str]) -> str:
            parts = {name: part.lower() for name, part in found.groupdict().items() if part} | {"first": str(first)}
            try:
                span, lead = read(parts, today), parts.get("lead", "")
                if span and "weekday" in parts:
                    _check_weekday(found[0], parts["weekday"], span.last)
                spans.extend([(lead, _led(span, lead, today))] if span else [])
            except (ValueError, OverflowError):
                raise Unclear(f"{quote(found[0])} is no date. Which day do you mean? Write it as {today}.") from None
            return " " if span else found[0]

        return take

    text = re.sub(_IN_WORDS, lambda found: f"{_ORDINALS.index(found[0].lower()) + 1}th", text)
    own = {re.escape(name): _fixed(named[name]) for name in sorted(named, key=len, reverse=True)}
    for pattern, read in (own | (_FORMS if re.search(_OF_TIME, text) else {})).items():
        text = re.sub(rf"(?<![\w/.-]){_LEAD}(?:{pattern})(?![\w/-]|[.,]\d)", taking(read), text, flags=re.IGNORECASE)
    return (_joined(spans) if len(spans) > 1 else spans[0][1] if spans else None), text


def _check_weekday(typed: str, weekday: str, day: date) -> None:
    if not (actual := WEEKDAYS[day.weekday()]).startswith(weekday[:3]):
        raise Unclear(f"{day} is a {actual.title()}. Which day do you mean by {quote(typed)}?")


def _joined(spans: Sequence[tuple[str, Span]]) -> Span:
    """One period, as in "after 3 March and before 9 March". Unjoined, as in "March last year", they are unclear."""
    starts = [span.first for lead, span in spans if lead not in _CLOSING]
    ends = [span.last for lead, span in spans if lead not in _OPENING]
    if not any(lead in _CLOSING | _JOINING or span.first != span.last for lead, span in spans):
        return max(span for _, span in spans)  # "new on Tuesday, and not there Monday"
    is_joined = any(lead in _CLOSING | _JOINING for lead, _ in spans)
    if not (is_joined and starts and ends and min(starts) <= max(ends)):
        raise Unclear(f"Do you mean {' or '.join(str(span) for _, span in spans)}? Give one period.")
    return Span(min(starts), max(ends))


def _led(span: Span, lead: str, today: date) -> Span:
    if lead in _OPENING:
        return Span(span.first if lead == "since" else span.last + DAY, max(today, span.last))
    if lead in _CLOSING:
        return Span(date.min, span.first - DAY if lead == "before" else span.last)
    return span._replace(at_end=True) if lead.startswith("as ") or lead.endswith("end of") else span


def _fixed(period: Period) -> Callable[[Parts, date], Span]:
    return lambda parts, today: Span(period.first, period.last)


def _months(year: int, month: int, count: int) -> Span:
    """`month` may lie outside 1 to 12."""
    first, following = (date(year + (each - 1) // 12, (each - 1) % 12 + 1, 1) for each in (month, month + count))
    return Span(first, following - DAY)


def _dated(parts: Parts, today: date) -> Span | None:
    """Without its year, a date is the last one that has begun."""
    if parts.keys() == {"month", "first"} and len(parts["month"]) == 3:  # "may" is a verb, and "MAR" a ticker
        return None
    named = parts.get("month", "")
    month = int(named) if named.isdigit() else [name[:3] for name in MONTHS].index(named[:3]) + 1
    day = int(parts.get("day", 1))
    year = int(parts.get("year", today.year - ((month, day) > (today.month, today.day))))
    year += 2000 * (year < 100)
    if "year" not in parts and month == today.month and date(year, month, day).isoformat() < parts["first"]:
        year = today.year  # the books hold no such day, so it is one that something is due on
    span = Span(date(year, month, day), date(year, month, day)) if "day" in parts else _months(year, month, 1)
    return span._replace(at_end="end" in parts)


def _first_week(parts: Parts, today: date) -> Span | None:
    return _days_of_a_month({"month": str(today.month), **parts, "start": "1", "day": "7"}, today)


def _day_of_the_month(parts: Parts, today: date) -> Span:
    day = _months(today.year, today.month - (int(parts["day"]) > today.day), 1).first.replace(day=int(parts["day"]))
    day = today.replace(day=day.day) if day.isoformat() < parts["first"] else day
    return Span(day, day)


def _days_of_a_month(parts: Parts, today: date) -> Span | None:
    last = _dated(parts, today)
    return last and last._replace(first=last.last.replace(day=int(parts["start"])))


def _slashed(parts: Parts, today: date) -> Span | None:
    readings = {(parts[month], parts[day]) for month, day in (("one", "other"), ("other", "one"))}
    found = {_dated({**parts, "month": month, "day": day}, today) for month, day in readings if int(month) <= 12}
    days = sorted((span.first for span in found if span), reverse=int(parts["one"]) < int(parts["other"]))
    if len(held := [day for day in days if parts["first"] <= str(day) <= str(today)]) == 1 and parts["first"] > str(
        date.min
    ):
        days = held
    if len(days) > 1:
        raise Unclear(f"Do you mean {days[0]} or {days[1]}?")
    if not days:
        raise ValueError
    return Span(days[0], days[0])


def _quarter(parts: Parts, today: date) -> Span:
    month = 3 * int(parts["quarter"]) - 2
    return _months(int(parts.get("year", today.year - (month > today.month))), month, 3)


def _relative(parts: Parts, today: date) -> Span:
    """With "end", the end that has most lately passed."""
    back = int(parts.get("which", "this") not in ("this", "current") or parts.keys() & {"end", "which"} == {"end"})
    if parts["unit"] == "week":
        monday = today - DAY * (today.weekday() + 7 * back)
        span = Span(monday, monday + 6 * DAY)
    else:
        count = _MONTHS_IN[parts["unit"]]
        span = _months(today.year, today.month - (today.month - 1) % count - back * count, count)
    return Span(span.first, min(span.last, today), at_end="end" in parts)


def _to_date(parts: Parts, today: date) -> Span:
    return _relative({"unit": {"m": "month", "q": "quarter", "y": "year"}[parts["letter"]]}, today)


def _weekday(parts: Parts, today: date) -> Span:
    back = today.weekday() - [name[:3] for name in WEEKDAYS].index(parts["weekday"][:3])
    in_week = {"this": back, "last": back + 7}.get(parts.get("week", ""))
    alone = {"last": back % 7 or 7, "next": back % 7 - 7}.get(parts.get("which", ""), back % 7)
    day = today - DAY * (alone if in_week is None else in_week)
    return Span(day, day)


def _last_days(parts: Parts, today: date) -> Span:
    return Span(today - _length(parts) + DAY, today)


def _ago(parts: Parts, today: date) -> Span:
    return Span(today - _length(parts), today - _length(parts), at_end=True)


def _length(parts: Parts) -> timedelta:
    count = int(parts["count"]) if parts["count"].isdigit() else _COUNTS.index(parts["count"]) + 1
    return DAY * count * (7 if parts["unit"] == "week" else 1)


def _vague(parts: Parts, today: date) -> Span:
    raise Unclear(
        f"Which days do you mean by {quote(parts['vague'])}? Say “this week” or “since {today}”, for example."
    )


#: Tried in this order, so that a longer form takes its words first.
_FORMS: dict[str, Callable[[Parts, date], Span | None]] = {
    rf"{_ON}(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d))?": _dated,
    rf"{_ON}(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.](?P<year>\d{{4}}|\d\d)": _slashed,
    rf"{_ON}(?P<one>\d\d?)-(?P<other>\d\d?)-(?P<year>20\d\d)": _slashed,
    rf"{_ON}(?P<one>[0-3]?\d)/(?P<other>[0-3]?\d)": _slashed,
    rf"{_ON}(?P<day>\d\d?)[-/]?{_MONTH}(?:[-/]?(?P<year>\d{{4}}|\d\d))?": _dated,
    rf"(?P<start>\d\d?)(?:st|nd|rd|th)?(?: to | and | ?[-–] ?){_DAY} (?:of )?{_MONTH}{_YEAR}": _days_of_a_month,
    rf"{_ON}{_DAY} (?:of )?{_MONTH}{_YEAR}": _dated,
    rf"{_ON}{_MONTH} {_DAY}{_YEAR}": _dated,
    rf"(?:early|(?:start|beginning|first week) of) (?:{_MONTH}|(?:the |this )?month)": _first_week,
    rf"{_MONTH}{_YEAR}(?P<end>(?: month)?[ -]end)?": _dated,
    rf"q(?P<quarter>[1-4]){_YEAR}": _quarter,
    r"(?<=in )(?P<year>20\d\d)": lambda parts, today: _months(int(parts["year"]), 1, 12),
    rf"(?:last|past) {_LENGTH}": _last_days,
    rf"{_LENGTH} ago": _ago,
    rf"{_WEEKDAY} (?:of )?(?P<week>this|last) week(?:'s)?": _weekday,
    rf"(?P<which>this|current|last|previous|prior) {_UNIT}(?P<end>[ -]end)?": _relative,
    rf"{_UNIT}(?P<end>[ -]end)": _relative,
    r"(?P<letter>[mqy])(?:td|(?:onth|uarter|ear)[ -]to[ -]date)": _to_date,
    rf"{_ON}(?P<day>\d\d?)(?:st|nd|rd|th)(?! (?:\w+est|party|week|month|quarter))": _day_of_the_month,
    rf"(?:(?P<which>last|next) )?{_WEEKDAY}(?:'s)?": _weekday,
    r"(?:yesterday|yday|last night)(?:'?s)?": lambda parts, today: Span(today - DAY, today - DAY, at_end=True),
    r"(?:today|tonight|this morning)(?:'?s)?": lambda parts, today: Span(today, today, at_end=True),
    r"recently|lately": lambda parts, today: Span(today - 29 * DAY, today),
    # What is left speaks of time too. Passed over, it would get an answer about another period.
    r"(?P<vague>the other day|\w+ (?:day|week|month|year)s? ago|(?:last|past) (?:few|\d+) \w+|tomorrow|h[12]|fy ?\d*"
    r"|(?:next|first|second|third|fourth|final|that|this|the|same|fiscal|financial|(?:last|past)(?: \w+)?)"
    r" (?:week|weekend|fortnight|month|quarter|year)s?)": _vague,
}
