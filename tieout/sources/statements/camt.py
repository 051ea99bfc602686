"""ISO 20022 cash reports of any version: camt.052 reports, camt.053 statements and camt.054 notifications."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ...errors import quote
from ..reading import Page, Reading
from .elements import Element, elements
from .entries import Aside, Discrepancy, Entry, Finding, Period, Unreadable, reference, unsigned
from .tabulate import CASH, statement_format
from .totals import Tally

_STATEMENTS = {"BkToCstmrAcctRpt": "Rpt", "BkToCstmrStmt": "Stmt", "BkToCstmrDbtCdtNtfctn": "Ntfctn"}
_NOT_BOOKED = {"PDNG": "pending", "INFO": "for information, not booked", "FUTR": "to be booked later"}
_SUMMARIES = {"TtlNtries": None, "TtlCdtNtries": False, "TtlDbtNtries": True}
_DETAILS = "NtryDtls/TxDtls"
_TEXTS = (
    f"{_DETAILS}/RmtInf/Ustrd",
    f"{_DETAILS}/RmtInf/Strd/CdtrRefInf/Ref",
    f"{_DETAILS}/RmtInf/Strd/RfrdDocInf/Nb",
    f"{_DETAILS}/RmtInf/Strd/AddtlRmtInf",
    f"{_DETAILS}/AddtlTxInf",
)
_FAMILY = ("BkTxCd/Domn/Cd", "BkTxCd/Domn/Fmly/Cd", "BkTxCd/Domn/Fmly/SubFmlyCd")
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)?", re.ASCII)


def parse(reading: Reading) -> Iterator[Finding]:
    statement, message_page = _Statement(), None
    for element in elements(reading, containers={*_STATEMENTS, *_STATEMENTS.values()}):
        if element.name == "Ntry":
            yield statement.entry(element)
        elif element.name == "Bal":
            statement.take_balance(element)
        elif element.name == "Acct":
            statement.account = element.one("Id/IBAN", "Id/Othr/Id", "Id/PrtryAcct/Id", "Id/BBAN")
            statement.currency = element.one("Ccy")
        elif element.name == "TxsSummry":
            statement.summary = element
        elif element.name == "GrpHdr":
            if message_page := _page(reading, element, "MsgPgntn/"):
                yield message_page
        elif element.name.endswith("Pgntn"):
            statement.page = _page(reading, element)
        elif element.name in _STATEMENTS.values():
            pages = filter(None, (message_page, statement.page))
            yield from statement.finish(element, is_whole=all(page.is_last and page.number <= 1 for page in pages))
            statement = _Statement()


def _page(reading: Reading, element: Element, under: str = "") -> Page | None:
    if not (text := element.one(f"{under}PgNb")):
        return None
    if not re.fullmatch(r"\d{1,9}", text):
        raise Unreadable(element.row, f"{quote(text)} is not a page number")
    is_last = element.one(f"{under}LastPgInd").lower() not in ("false", "0")
    return Page(reading.path, element.row, "a message", int(text), is_last)


@dataclass
class _Statement:
    page: Page | None = None
    account: str = ""
    currency: str = ""
    summary: Element | None = None
    #: By currency, then by type.
    balances: dict[str, dict[str, list[Decimal]]] = field(default_factory=dict)
    by_currency: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    booked: Tally = field(default_factory=Tally)
    reported: Tally = field(default_factory=Tally)

    def take_balance(self, balance: Element) -> None:
        kind = balance.one("Tp/CdOrPrtry/Cd", "Tp/Cd")
        if kind in ("OPBD", "PRCD", "ITBD", "CLBD"):
            currency, amount, _ = self._amount(balance)
            self.balances.setdefault(currency, {}).setdefault(kind, []).append(amount)

    def entry(self, entry: Element) -> Entry | Aside:
        currency, amount, out = self._amount(entry)
        self.reported.add(amount, out)
        status = entry.one("Sts/Cd", "Sts/Prtry", "Sts")
        # An entry that books a batch has many details. None of them speaks for the whole entry.
        single = len(entry.values.get(_DETAILS, ())) == 1
        texts = [*entry.values.get("AddtlNtryInf", ()), *(text for at in _TEXTS for text in entry.values.get(at, ()))]
        description = " ".join(dict.fromkeys(texts if single else entry.values.get("AddtlNtryInf", ())))
        banks = reference(entry.one("AcctSvcrRef"), entry.one("NtryRef"))
        if status in _NOT_BOOKED:
            return Aside(
                entry.row, "excluded", _NOT_BOOKED[status], f"{banks} {currency} {amount:f} {description}".strip()
            )
        if status != "BOOK":
            raise Unreadable(entry.row, f"the status {quote(status)} does not say whether this entry is booked")
        self.booked.add(amount, out)
        self.by_currency[currency].add(amount, out)
        reversal = entry.one("RvslInd") in ("true", "1")
        value_date = _date(entry, "ValDt")
        if not (posting_date := _date(entry, "BookgDt") or value_date):
            raise Unreadable(entry.row, "this entry is booked, but has neither a booking date nor a value date")

        def detail(*paths: str) -> str:
            for path in paths if single else ():
                if text := reference(*entry.values.get(f"{_DETAILS}/{path}", ())):
                    return text
            return ""

        # A returned payment keeps the parties of the payment itself.
        returned = reversal or f"{_DETAILS}/RtrInf" in entry.values
        party = "Cdtr" if out != returned else "Dbtr"
        batches = entry.values.get("NtryDtls/Btch/PmtInfId", ())
        end_to_end = detail("Refs/EndToEndId")
        own = end_to_end or detail("RmtInf/Strd/CdtrRefInf/Ref", "Refs/ChqNb", "Refs/InstrId", "Refs/PmtInfId")
        family = map(entry.one, _FAMILY) if "BkTxCd/Domn" in entry.values else ()
        values = {
            "id": banks or detail("Refs/AcctSvcrRef"),
            "account": self.account,
            "currency": currency,
            "amount": f"{amount:f}",
            "posting_date": posting_date,
            "settle_date": value_date,
            "reference": own or (reference(*batches) if len(batches) == 1 else ""),
            "counterparty": detail(f"RltdPties/{party}/Nm", f"RltdPties/{party}/Pty/Nm"),
            "description": description,
            "code": "/".join(filter(None, family)) or entry.one("BkTxCd/Prtry/Cd"),
            "reversal": "true" if reversal else "false",
            "end_to_end_id": end_to_end,
            "details": " ".join(texts),
        }
        return Entry(entry.row, values)

    def _amount(self, element: Element) -> tuple[str, Decimal, bool]:
        """The indicator gives the direction of the entry itself, so a reversal is not negated again."""
        indicator = element.one("CdtDbtInd")
        if indicator not in ("CRDT", "DBIT"):
            raise Unreadable(element.row, f"<CdtDbtInd> must be CRDT or DBIT, not {quote(indicator)}")
        amount = unsigned(element.one("Amt").removeprefix("+"), element.row, negative=indicator == "DBIT")
        return element.one("Amt@Ccy") or self.currency, amount, indicator == "DBIT"

    def finish(self, statement: Element, *, is_whole: bool) -> Iterator[Finding]:
        if not self.account:
            raise Unreadable(statement.row, "this statement names no account")
        if self.page:
            yield self.page._replace(statement=f"the statement of account {quote(self.account)}")
        if self.summary and is_whole:
            yield from self._check_summary(self.summary)
        ends = {currency: _ends(kinds, final=statement.name == "Stmt") for currency, kinds in self.balances.items()}
        opened, closed = ({currency for currency, pair in ends.items() if pair[end] is not None} for end in (0, 1))
        if opened and closed and not opened == closed >= self.by_currency.keys():
            named = quote(", ".join(sorted({*opened, *closed, *self.by_currency})))
            yield Discrepancy(
                statement.row, f"the opening balance, lines and closing balance differ in currency: {named}"
            )
        for currency in dict.fromkeys([*ends, *self.by_currency, self.currency]):
            opening, closing = ends.get(currency, (None, None))
            yield Period(statement.row, self.account, currency, opening, self.by_currency[currency].net, closing)

    def _check_summary(self, summary: Element) -> Iterator[Discrepancy]:
        for name, out in _SUMMARIES.items():
            counted, summed = summary.one(f"{name}/NbOfNtries"), summary.one(f"{name}/Sum")
            count = int(unsigned(counted, summary.row)) if counted else None
            total = unsigned(summed.lstrip("+-"), summary.row) if summed else None
            # Banks differ on whether pending entries count.
            if self.reported.contradicts(summary.row, out, count, total):
                yield from self.booked.contradicts(summary.row, out, count, total)


def _ends(kinds: dict[str, list[Decimal]], *, final: bool) -> tuple[Decimal | None, Decimal | None]:
    """The booked balances before and after the entries. Interim ones stand at the ends of a statement's pages."""
    opening, closing = kinds.get("OPBD") or kinds.get("PRCD", []), kinds.get("CLBD", [])
    interim = kinds.get("ITBD", [])
    # A lone interim balance of an intraday report may also cover entries that earlier reports gave.
    if len(interim) > 1 or final:
        if not opening and len(interim) + len(closing) > 1:
            opening, interim = interim[:1], interim[1:]
        closing = closing or interim
    return opening[0] if opening else None, closing[-1] if closing else None


def _date(entry: Element, name: str) -> str:
    """A day, or a timestamp, which takes its business date from the rules' time zone like any other."""
    text = entry.one(f"{name}/Dt", f"{name}/DtTm")
    return day[1] if len(text) > 10 and (day := _DAY.fullmatch(text)) else text


FORMAT = statement_format("camt", parse, CASH, ("code", "reversal", "end_to_end_id", "details"))
