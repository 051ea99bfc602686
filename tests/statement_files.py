"""Made-up statements in each format, written from one description so that reading them can be checked."""

import tempfile
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from tieout.errors import DataError
from tieout.rulebook.source import Source
from tieout.sources.read import read_lines
from tieout.sources.reading import Reading

DAY = date(2026, 3, 2)


def read(format, content, control=None, **settings):
    """A file's lines, the rows set aside and the balances."""
    with tempfile.TemporaryDirectory() as folder:
        file, side_file = Path(folder, "stored"), Path(folder, "control")
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        side_file.write_bytes(control or b"")
        source = Source(path="bank", format=format, **settings)
        reading = Reading(file, "bank", source, DAY, date(2026, 2, 27), control=side_file if control else None)
        chunks = list(read_lines(reading))
    lines = [line for chunk in chunks for line in chunk.lines.to_pylist()]
    aside = [(row["row_number"], row["kind"], row["reason"]) for c in chunks for row in c.set_aside.to_pylist()]
    assert sum(chunk.rows for chunk in chunks) == len(lines) + len(aside)
    return SimpleNamespace(
        lines=lines,
        aside=aside,
        pages=[page for chunk in chunks for page in chunk.pages],
        balances=[(b.account, b.currency, b.opening, b.closing) for chunk in chunks for b in chunk.balances],
        of=lambda *fields: [tuple(line[f] for f in fields) if fields[1:] else line[fields[0]] for line in lines],
    )


def refused(format, content, **settings):
    with pytest.raises(DataError) as caught:
        read(format, content, **settings)
    return str(caught.value)


@dataclass
class Statement:
    account: str
    opening: int
    entries: list[tuple[str, int, bool]]
    """Reference, cents, and whether it is a reversal."""

    @property
    def closing(self):
        return self.opening + sum(cents for _, cents, _ in self.entries)


def made_up(chance):
    def cents():
        return chance.choice([-1, 1]) * chance.randrange(1, 10 ** chance.randint(1, 13))

    def entries():
        return [(f"R{chance.randrange(10**8)}", cents(), chance.random() < 0.3) for _ in range(chance.randint(1, 5))]

    return [Statement(f"ACCT{number}", cents(), entries()) for number in range(chance.randint(1, 3))]


def units(cents, mark="."):
    return f"{Decimal(abs(cents)).scaleb(-2):f}".replace(".", mark)


def mt940(statements):
    rows = []
    for one in statements:
        rows += ["{1:F01BANKDEFFAXXX0000000000}{2:I940BANKDEFFXXXXN}{4:", ":20:S1", f":25:{one.account}", ":28C:1/1"]
        rows.append(f":60F:{'CD'[one.opening < 0]}260227EUR{units(one.opening, ',')}")
        for reference, cents, reversal in one.entries:
            mark = ("RD", "RC")[cents < 0] if reversal else "CD"[cents < 0]
            rows += [f":61:2603020302{mark}{units(cents, ',')}NTRF{reference}//B{reference}", ":86:Rent"]
        rows += [f":62F:{'CD'[one.closing < 0]}260302EUR{units(one.closing, ',')}", "-}"]
    return "\n".join(rows)


def camt_amount(cents):
    return f'<Amt Ccy="EUR">{units(cents)}</Amt><CdtDbtInd>{"DBIT" if cents < 0 else "CRDT"}</CdtDbtInd>'


def camt_balance(kind, cents):
    return f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{camt_amount(cents)}</Bal>"


def camt_entry(cents, more="", status="<Cd>BOOK</Cd>", booked="<Dt>2026-03-02</Dt>"):
    return f"<Ntry>{camt_amount(cents)}<Sts>{status}</Sts><BookgDt>{booked}</BookgDt>{more}</Ntry>"


def camt_document(*statements, message="BkToCstmrStmt", tag="Stmt"):
    """Each statement is an account and then its elements, which get a row each."""
    rows = [f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><{message}>']
    for account, *elements in statements:
        rows += [f"<{tag}><Acct><Id><IBAN>{account}</IBAN></Id></Acct>", *elements, f"</{tag}>"]
    return "\n".join([*rows, f"</{message}></Document>"])


def camt(statements):
    def entry(reference, cents, reversal):
        details = f"<NtryDtls><TxDtls><Refs><EndToEndId>{reference}</EndToEndId></Refs></TxDtls></NtryDtls>"
        return camt_entry(cents, f"<RvslInd>{str(reversal).lower()}</RvslInd>{details}")

    return camt_document(
        *(
            [
                s.account,
                camt_balance("OPBD", s.opening),
                camt_balance("CLBD", s.closing),
                *(entry(*e) for e in s.entries),
            ]
            for s in statements
        )
    )


def bai2(statements):
    rows, total = ["01,BANK,US,260303,0100,1,,,2/", "02,US,BANK,1,260302,,EUR,2/"], 0
    for one in statements:
        rows.append(f"03,{one.account},,010,{one.opening},,,015,{one.closing},,/")
        for reference, cents, reversal in one.entries:
            code = (252, 552)[cents < 0] if reversal else (195, 495)[cents < 0]
            rows.append(f"16,{code},{abs(cents)},Z,B{reference},{reference},Rent")
        control = one.opening + one.closing + sum(abs(cents) for _, cents, _ in one.entries)
        rows.append(f"49,{control},{len(one.entries) + 2}/")
        total += control
    return "\n".join([*rows, f"98,{total},{len(statements)},{len(rows)}/", f"99,{total},1,{len(rows) + 2}/"])


def mt535_page(*body, account="ACCT0", page="1/ONLY", general=()):
    head = [":16R:GENL", f":28E:{page}", ":23G:NEWM", ":98A::STAT//20260302", f":97A::SAFE//{account}", *general]
    return "\n".join(["{1:F01BANK}{2:I535BANK}{4:", *head, ":16S:GENL", *body, "-}"]) + "\n"


def mt535_holding(name, *rows):
    return "\n".join([":16R:FIN", f":35B:{name}", *rows, ":16S:FIN"])


def mt535(statements):
    def holding(reference, cents, _):
        balance = f":93B::AGGR//UNIT/{'N' * (cents < 0)}{units(cents, ',')}"
        return mt535_holding(f"ISIN {reference}", balance, ":16R:SUBBAL", balance, ":16S:SUBBAL")

    return "".join(
        mt535_page(":16R:SUBSAFE", *(holding(*e) for e in one.entries), ":16S:SUBSAFE", account=one.account)
        for one in statements
    )


WRITERS = {"mt940": mt940, "camt": camt, "bai2": bai2, "mt535": mt535}
