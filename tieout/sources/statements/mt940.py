"""MT940 and MT950 statements, and MT942 interim reports."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from ...errors import quote
from ..reading import Reading
from . import swift
from .entries import Aside, Discrepancy, Entry, Finding, Period, Unreadable, nearest, reference, short_date, unwrap
from .swift import END, Field
from .tabulate import CASH, statement_format, text_rows
from .totals import Tally

_OPENING, _CLOSING = ("60F", "60M"), ("62F", "62M")
_NOT_NEEDED = ("21", "28", "28C", "13", "13D", "64", "65")
_KNOWN = frozenset({"20", "25", "25P", "34F", "61", "86", "90C", "90D", *_OPENING, *_CLOSING, *_NOT_NEEDED})
_TEXT_WIDTH = 65

# Some banks write a point for the comma. Before three digits it could be grouping, and is refused.
_AMOUNT = r"(?P<amount>\d+(?:,\d*|\.\d\d?)?)"
_BALANCE = re.compile(rf"(?P<mark>[CD])\d{{6}}(?P<currency>[A-Z]{{3}}){_AMOUNT}", re.ASCII)
_FLOOR = re.compile(rf"(?P<currency>[A-Z]{{3}})[CD]?{_AMOUNT}", re.ASCII)
_TOTAL = re.compile(rf"(?P<count>\d{{1,9}})[A-Z]{{3}}{_AMOUNT}", re.ASCII)
_ENTRY = re.compile(
    rf"(?P<value>\d{{6}})(?:(?P<entry>\d{{4}})| {{4}})?(?P<mark>[RE]?[CD])[A-Z]?{_AMOUNT}"
    r"(?P<code>[NSF][A-Za-z\d ]{0,3})(?P<references>.*)",
    re.ASCII,
)
#: A reversed credit takes money out of the account, and a reversed debit puts it back.
_MONEY_OUT = ("D", "RC", "ED")
#: Dutch banks put these in place of a reference, to say that field 86 has it.
_POINTERS = ("EREF", "PREF", "MARF", "KREF+")

_NUMBERED = re.compile(r"\d{3}([?~^>])\d\d")
_SUBFIELDS = {mark: re.compile(rf"{re.escape(mark)}(\d\d)") for mark in "?~^>"}
_SEPA_END_TO_END = re.compile(r"EREF\+(.{1,35}?)\s*(?:[A-Z]{4}[+:]|$)")
_CODED_END_TO_END = re.compile(r"/EREF/(.{1,35}?)(?:/+[A-Z]{3,4}/|/*$)")
_CODED_NAME = re.compile(r"/(?:NAME|CNTP/[^/]{0,40}/[^/]{0,40})/([^/]*)")


def parse(reading: Reading) -> Iterator[Finding]:
    message: _Message | None = None
    unfinished: dict[tuple[str, str], int] = {}
    ends_messages = False
    for item in swift.fields(text_rows(reading), ("61", "86"), _KNOWN):
        if isinstance(item, Aside):
            yield item
            continue
        if item.tag in ("20", END):
            ends_messages |= item.tag == END and message is not None
            if message:
                yield from message.finish(unfinished)
            message = _Message(item.row) if item.tag == "20" else None
        if item.tag not in _KNOWN and item.tag != END:
            yield Aside(item.row, "skipped", "not a field of MT940", f":{item.tag}:{' '.join(item.lines)}")
        elif message:
            yield from message.take(item)
        elif item.tag != END:
            raise Unreadable(item.row, f"field {item.tag} is outside any statement, each of which starts with :20:")
    if message:
        yield from message.finish(unfinished, lacks_end=ends_messages)
    for row in unfinished.values():
        yield Discrepancy(row, "this balance ends a page (62M), and the statement's next page is not in the file")


@dataclass
class _Message:
    row: int
    account: str = ""
    currency: str = ""
    interim: bool = False
    opening: Decimal | None = None
    closing: Decimal | None = None
    last_balance: Field | None = None
    totals: dict[str, tuple[int, int, Decimal]] = field(default_factory=dict)
    booked: Tally = field(default_factory=Tally)
    reported: Tally = field(default_factory=Tally)
    entry: Field | None = None
    information: list[str] = field(default_factory=list)
    #: Entry date and value date, by how they are written.
    days: dict[tuple[str, str | None], tuple[str, str]] = field(default_factory=dict)

    def take(self, item: Field) -> Iterator[Finding]:
        tag = item.tag
        if tag == "86" and self.entry:
            self.information += item.lines
            return
        yield from self._release()
        if tag == "61":
            if not (self.account and self.currency) or self.closing is not None:
                raise Unreadable(item.row, "an entry must follow :25: and the opening balance, and precede the closing")
            self.entry = item
            return
        if tag in ("25", "25P"):
            if self.account:
                raise Unreadable(item.row, "this statement names a second account")
            self.account = item.text.lstrip("/")
        elif tag == "34F":
            self.currency, self.interim = _match(_FLOOR, item, "a floor limit")["currency"], True
        elif tag in ("90C", "90D"):
            total = _match(_TOTAL, item, "a count and sum of entries")
            self.totals[tag] = item.row, int(total["count"]), swift.number(total["amount"], item.row)
        elif tag in _OPENING or tag in _CLOSING:
            self._take_balance(item)
        if tag not in ("86", "25P"):
            for line in item.lines[1:]:
                yield Aside(item.row, "skipped", f"text after field {tag}", line)

    def _take_balance(self, item: Field) -> None:
        balance = _match(_BALANCE, item, "a balance")
        amount = swift.number(balance["amount"], item.row, negative=balance["mark"] == "D")
        if (self.opening if item.tag in _OPENING else self.closing) is not None:
            raise Unreadable(item.row, f"this statement gives its balance {item.tag} twice")
        if self.currency not in ("", balance["currency"]):
            raise Unreadable(item.row, f"this balance is in {balance['currency']}, the statement in {self.currency}")
        self.currency = balance["currency"]
        if item.tag in _OPENING:
            self.opening = amount
        else:
            self.closing, self.last_balance = amount, item

    def _release(self) -> Iterator[Finding]:
        """Give out the entry that was waiting for its field 86."""
        item, information = self.entry, self.information
        if item is None:
            return
        self.entry, self.information = None, []
        entry = _match(_ENTRY, item, "an entry")
        out = entry["mark"] in _MONEY_OUT
        amount = swift.number(entry["amount"], item.row, negative=out)
        self.reported.add(amount, out)
        if entry["mark"].startswith("E"):
            yield Aside(item.row, "excluded", "expected, not booked", " ".join(item.lines + information))
            return
        self.booked.add(amount, out)
        if (days := self.days.get(written := (entry["value"], entry["entry"]))) is None:
            value_date = _value_date(entry["value"], item.row)
            days = self.days[written] = str(_entry_date(entry["entry"], value_date, item.row)), str(value_date)
        owners, _, banks = entry["references"].partition("//")
        if item.lines[0].endswith(" "):  # this sender pads its rows, so a last space parts no words
            information = [line.removesuffix(" ") if line[-2:] != "  " else line for line in information]
        described = _describe(information, " ".join(item.lines[1:]).strip())
        values = {
            "id": reference(banks),
            "account": self.account,
            "currency": self.currency,
            "amount": f"{amount:f}",
            "posting_date": days[0],
            "settle_date": days[1],
            "reference": reference("" if owners.strip() in _POINTERS else owners, described["end_to_end_id"]),
            "code": entry["code"],
            "reversal": "true" if entry["mark"].startswith("R") else "false",
        }
        yield Entry(item.row, values | described)

    def finish(self, unfinished: dict[tuple[str, str], int], *, lacks_end: bool = False) -> Iterator[Finding]:
        yield from self._release()
        if not self.account or not (self.interim or (self.opening is not None and self.closing is not None)):
            lacks = "account (:25:)" if not self.account else "closing balance (:62F:)"
            if self.account and self.opening is None:
                lacks = "opening balance (:60F:)"
            raise Unreadable(self.row, f"the statement that starts here has no {lacks}, so it is cut off")
        for tag, out in (("90C", False), ("90D", True)):
            if tag in self.totals:
                row, count, total = self.totals[tag]
                # Banks differ on whether expected entries count.
                if self.reported.contradicts(row, out, count, total):
                    yield from self.booked.contradicts(row, out, count, total)
        if self.interim and lacks_end and not self.totals:
            yield Discrepancy(
                self.row, "this report lacks the `-` that ends the others, and has no totals, so it may be cut off"
            )
        unfinished.pop((self.account, self.currency), None)
        if self.last_balance and self.last_balance.tag == "62M":
            unfinished[self.account, self.currency] = self.last_balance.row
        yield Period(self.row, self.account, self.currency, self.opening, self.booked.net, self.closing)


def _match(pattern: re.Pattern[str], item: Field, what: str) -> re.Match[str]:
    if found := pattern.fullmatch(item.text):
        return found
    raise Unreadable(item.row, f"{quote(item.text)} is not {what} as field {item.tag} writes it")


def _value_date(text: str, row: int) -> date:
    """Banks that count interest in months of 30 days write 30 February for that month's last day."""
    if text[2:] in ("0229", "0230"):
        first = short_date(text[:4] + "01", row)
        return first.replace(day=calendar.monthrange(first.year, 2)[1])
    return short_date(text, row)


def _entry_date(text: str | None, value_date: date, row: int) -> date:
    if text is None:
        return value_date
    with suppress(ValueError):
        return nearest(value_date, int(text[:2]), int(text[2:]))
    raise Unreadable(row, f"{quote(text)} is not an entry date written as MMDD")


def _describe(lines: list[str], supplementary: str) -> dict[str, str]:
    """Field 86 is free text, or numbered subfields (`166?00…?20…`), or code words (`/EREF/…/NAME/…`)."""
    # One space at the end of a row may part two words. More are padding.
    lines = [line.rstrip() if line.endswith("  ") else line for line in lines]
    joined = "".join(lines).strip()
    if numbered := _NUMBERED.match(joined):
        parts = _SUBFIELDS[numbered[1]].split(joined)
        kind = purpose = name = ""
        for code, text in zip(parts[1::2], parts[2::2], strict=True):
            if code[0] in "26":
                purpose += text
            elif code in ("32", "33"):
                name += text
            elif code == "00":
                kind += f"{text} "
        description = kind + purpose
        end_to_end = _SEPA_END_TO_END.search(purpose)
    elif joined.startswith("/"):
        named = _CODED_NAME.search(joined)
        description, name, end_to_end = joined, named[1] if named else "", _CODED_END_TO_END.search(joined)
    else:
        description, name = unwrap(lines, _TEXT_WIDTH), ""
        end_to_end = _SEPA_END_TO_END.search(description)
    return {
        "description": " ".join(description.split()) or supplementary,
        "counterparty": name,
        "end_to_end_id": reference(end_to_end[1]) if end_to_end else "",
        "details": f"{supplementary} {joined}".strip(),
    }


FORMAT = statement_format("mt940", parse, CASH, ("code", "reversal", "end_to_end_id", "details"))
