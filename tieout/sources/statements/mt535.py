"""MT535 statements of holdings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ...errors import quote
from ...fields import EXACT, money
from ..reading import Page, Reading
from . import swift
from .entries import Aside, Discrepancy, Entry, Finding, Period, Unreadable
from .swift import END, Field
from .tabulate import statement_format, text_rows

_DEEPEST = 8
_KNOWN = frozenset(
    {"16R", "16S", "11A", "12A", "12B", "12C", "13A", "13B", "13K", "17B", "19A", "22F", "22H", "35B", "36B", "70C"}
    | {"70E", "90A", "90B", "90E", "92A", "92B", "93B", "93C", "93E", "94B", "94C", "94D", "94F", "98A", "98C", "99A"}
)
_QUANTITY = re.compile(r":AGGR/\w*/(?P<kind>[A-Z]{4})/(?P<sign>N?)(?P<number>\d+(?:,\d*)?)", re.ASCII)
# The currency has exactly three letters, so NOK1, is positive and NNOK1, negative.
_VALUE = re.compile(r":\w{4}//(?P<sign>N?)(?P<currency>[A-Z]{3})(?P<number>\d+(?:,\d*)?)", re.ASCII)
_SECURITY = re.compile(r"(?:ISIN +|/[A-Z]{2,4}/)(\S.*)")
_PAGE = re.compile(r"(\d{1,5})/(MORE|LAST|ONLY)", re.ASCII)
_DATE = re.compile(r":STAT//(\d{4})(\d\d)(\d\d).*", re.ASCII)
#: Where a bond gives both, its face amount is the holding, and not what is left after amortization.
_KINDS = ("UNIT", "FAMT", "AMOR")


def parse(reading: Reading) -> Iterator[Finding]:
    message: _Message | None = None
    seen: set[tuple[str, int]] = set()
    for item in swift.fields(text_rows(reading), ("70C", "70E"), _KNOWN):
        if isinstance(item, Aside):
            yield item
            continue
        starts = (item.tag, item.text) == ("16R", "GENL")
        if message and (starts or item.tag == END):
            yield from message.finish(seen)
            message = None
        if starts:
            message = _Message(reading.path, item.row)
        if message:
            yield from message.take(item)
        elif item.tag != END:
            raise Unreadable(
                item.row, f"field {item.tag} is outside any statement, each of which starts with :16R:GENL"
            )
    if message:
        yield from message.finish(seen)


@dataclass
class _Message:
    """One page. A long statement takes several."""

    path: str
    row: int
    number: int = 0
    more: bool = False
    general: dict[str, str] = field(default_factory=dict)
    blocks: list[Field] = field(default_factory=list)
    sub_account: str = ""
    holding: list[Field] = field(default_factory=list)
    holdings: int = 0
    #: By currency. None stands for holdings that give no value.
    values: dict[str | None, Decimal] = field(default_factory=dict)
    stated_value: Field | None = None

    def take(self, item: Field) -> Iterator[Finding]:
        block = self.blocks[-1].text if self.blocks else ""
        if item.tag == "16R":
            if len(self.blocks) == _DEEPEST or any(item.text == outer.text for outer in self.blocks):
                raise Unreadable(item.row, f"the block {quote(item.text)} starts before {quote(block)} has ended")
            self.blocks.append(item)
        elif item.tag == "16S":
            if item.text != block or not self.blocks:
                raise Unreadable(item.row, f"this ends the block {quote(item.text)}, which is not the one that is open")
            start = self.blocks.pop()
            if block == "FIN":
                yield self._entry(start.row)
            elif block == "SUBSAFE":
                self.sub_account = ""
        elif block == "FIN":
            self.holding.append(item)
        elif block == "GENL":
            self._take_general(item)
        elif block == "SUBSAFE" and item.tag.startswith("97") and item.text.startswith(":SAFE/"):
            self.sub_account = _account(item)
        elif block == "ADDINFO" and item.text.startswith(":HOLP/"):
            self.stated_value = item
        elif block in ("", "SUBSAFE") and item.tag in ("35B", "93B"):
            raise Unreadable(item.row, "this holding is outside any block FIN")

    def _take_general(self, item: Field) -> None:
        if item.tag == "28E":
            if not (page := _PAGE.fullmatch(item.text)):
                raise Unreadable(item.row, f"{quote(item.text)} is not a page number such as 1/ONLY")
            self.number, self.more = 1 if page[2] == "ONLY" else int(page[1]), page[2] == "MORE"
        elif item.tag == "23G" and item.text.startswith("CANC"):
            raise Unreadable(item.row, "this message cancels a statement, and states no holdings")
        elif item.text == ":CODE//DELT":
            raise Unreadable(item.row, "this statement lists only changes (DELT), and a complete one is needed")
        elif item.tag.startswith("97") and item.text.startswith(":SAFE/"):
            self.general["account"] = _account(item)
        elif item.tag.startswith("98") and (day := _DATE.fullmatch(item.text)):
            self.general["statement_date"] = "-".join(day.groups())
        elif item.tag == "22F" and item.text.startswith(":STBA/"):
            self.general["basis"] = item.text.rpartition("/")[2]
        elif item.tag == "17B" and item.text.startswith(":ACTI/"):
            self.general["active"] = item.text[-1]

    def _entry(self, row: int) -> Entry:
        """Only the holding's own fields count: those of its sub-balances would count it twice."""
        holding, self.holding = self.holding, []
        names = [[line.strip() for line in item.lines] for item in holding if item.tag == "35B"]
        if len(names) != 1 or not names[0][0]:
            raise Unreadable(row, "this holding must name exactly one security (:35B:)")
        codes = [code[1] for line in names[0] if (code := _SECURITY.fullmatch(line))]
        description = " ".join(line for line in names[0] if not _SECURITY.fullmatch(line))
        security = codes[0] if codes else description
        kind, quantity = _quantity(holding, row)
        stated = next((item for item in holding if item.tag == "19A" and item.text.startswith(":HOLD/")), None)
        currency, value = _value(stated) if stated else (None, Decimal(0))
        self.values[currency] = EXACT.add(self.values.get(currency, 0), value)
        self.holdings += 1
        values = {
            "id": security,
            "account": self.sub_account or self.general.get("account", ""),
            "security": security,
            "local_code": codes[-1] if codes and (len(codes) > 1 or not names[0][0].startswith("ISIN")) else "",
            "quantity": f"{quantity:f}",
            "quantity_type": kind,
            "description": description,
            "holding_value": f"{value:f}" if stated else "",
            "holding_currency": currency or "",
            "statement_date": self.general.get("statement_date", ""),
            "basis": self.general.get("basis", ""),
        }
        return Entry(row, values)

    def finish(self, seen: set[tuple[str, int]]) -> Iterator[Finding]:
        if self.blocks:
            raise Unreadable(self.blocks[-1].row, "the block that starts here never ends, so the statement is cut off")
        if self.general.get("active") == "Y" and not self.holdings:
            raise Unreadable(self.row, "this statement announces holdings and lists none, so it is cut off")
        if self.stated_value:
            currency, stated = _value(self.stated_value)
            # Holdings valued in several currencies cannot be added up without the custodian's rates.
            if self.values.keys() == {currency} and stated != self.values[currency]:
                total, summed = quote(money(stated)), quote(money(self.values[currency]))
                yield Discrepancy(self.stated_value.row, f"the page's value is {total}, but its holdings give {summed}")
        account, *rest = (self.general.get(name, "") for name in ("account", "statement_date", "basis"))
        statement = " ".join(filter(None, (f"the statement of account {quote(account)}", *rest)))
        if (statement, self.number) in seen:
            yield Discrepancy(self.row, f"page {self.number} of {statement} is repeated")
        seen.add((statement, self.number))
        yield Page(self.path, self.row, statement, self.number, not self.more)
        yield Period(self.row, account, "")


def _account(item: Field) -> str:
    """Option A is `:SAFE//account`. Option B puts the type of account first."""
    return item.text.split("/", 3 if item.tag == "97B" else 2)[-1]


def _quantity(holding: list[Field], row: int) -> tuple[str, Decimal]:
    quantities: dict[str, Decimal] = {}
    for item in holding:
        if item.tag == "93B" and item.text.startswith(":AGGR/"):
            found = _QUANTITY.fullmatch(item.text)
            if not found or found["kind"] in quantities or len(item.lines) > 1:
                raise Unreadable(
                    item.row, f"{quote(' '.join(item.lines))} is not one aggregate balance of this holding"
                )
            quantities[found["kind"]] = swift.number(found["number"], item.row, negative=bool(found["sign"]))
    if not quantities:
        raise Unreadable(row, "this holding has no aggregate balance (:93B::AGGR)")
    kind = next(kind for kind in (*_KINDS, *quantities) if kind in quantities)
    return kind, quantities[kind]


def _value(item: Field) -> tuple[str, Decimal]:
    if not (found := _VALUE.fullmatch(item.text)):
        raise Unreadable(item.row, f"{quote(item.text)} is not a currency and an amount")
    return found["currency"], swift.number(found["number"], item.row, negative=bool(found["sign"]))


FORMAT = statement_format(
    "mt535",
    parse,
    ("account", "security", "quantity", "description"),
    ("local_code", "quantity_type", "holding_value", "holding_currency", "statement_date", "basis"),
)
