"""The same made-up lines in every format that Tieout reads. Each writer takes a path and the rows."""

import gzip
import json
import random
import sqlite3
import subprocess
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from pyarrow import csv

DAY = date(2026, 3, 31)
FIELDS = (
    *("id", "entity", "asset_class", "account", "currency", "security", "reference"),
    *("quantity", "amount", "base_amount", "posting_date", "description"),
)
Row = dict[str, str]
Writer = Callable[[Path, Iterable[Row]], None]
NUMBERS = ("quantity", "amount", "base_amount")
SWAP_MARKS = str.maketrans(".,", ",.")


def clean_rows(count: int) -> Iterator[Row]:
    choose = random.Random(1)
    for number in range(count):
        amount = Decimal(choose.randrange(-(10**9), 10**9)).scaleb(-2)
        values = (
            *(f"J{number:09}", f"FUND{choose.randrange(20)}", choose.choice(["Equity", "Bond", "Cash"])),
            *(choose.randrange(11000, 11400), choose.choice(["USD", "EUR", "GBP"]), f"US{choose.randrange(5000):010}"),
            *(f"T{choose.randrange(10**10)}", choose.randrange(1, 10**5), amount, amount * 2),
            *(DAY - timedelta(choose.randrange(20)), choose.choice(["Buy at open", "Sale", "Dividend received"])),
        )
        yield dict(zip(FIELDS, map(str, values), strict=True))


def amounts(spell: Callable[[Decimal], str]) -> Callable[[Row], Row]:
    return lambda row: row | {field: spell(Decimal(row[field])) for field in ("amount", "base_amount")}


def day_first(row: Row) -> Row:
    return row | {"posting_date": f"{date.fromisoformat(row['posting_date']):%d/%m/%Y}"}


def timestamp(row: Row) -> Row:
    second = int(row["quantity"]) % 86_400
    return row | {"posting_date": f"{row['posting_date']}T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z"}


def delimited(change: Callable[[Row], Row] = dict, separator: str = ",", line_end: str = "\n") -> Writer:
    def write(path: Path, rows: Iterable[Row]) -> None:
        with path.open("w", encoding="utf-8", newline=line_end) as file:
            file.write(separator.join(FIELDS) + "\n")
            file.writelines(separator.join(change(row).values()) + "\n" for row in rows)

    return write


def gzipped(path: Path, rows: Iterable[Row]) -> None:
    delimited()(path, rows)
    path.write_bytes(gzip.compress(path.read_bytes(), 6))


def zipped(path: Path, rows: Iterable[Row]) -> None:
    delimited()(plain := path.with_suffix(".csv"), rows)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plain, plain.name)


def parquet(path: Path, rows: Iterable[Row]) -> None:
    delimited()(path, rows)
    types = dict.fromkeys(("amount", "base_amount"), pa.decimal128(18, 2))
    pq.write_table(csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types)), path)


def _record(row: Row) -> str:
    return json.dumps(row | {field: json.loads(row[field]) for field in NUMBERS})


def json_document(path: Path, rows: Iterable[Row]) -> None:
    path.write_text('{"lines": [' + ",\n".join(map(_record, rows)) + "]}")


def json_lines(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(_record(row) + "\n" for row in rows))


def xlsx(path: Path, rows: Iterable[Row]) -> None:
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, FIELDS)
        for number, row in enumerate(rows, 1):
            typed = {field: Decimal(row[field]) for field in NUMBERS}
            sheet.write_row(
                number, 0, (row | typed | {"posting_date": date.fromisoformat(row["posting_date"])}).values()
            )


def xls(path: Path, rows: Iterable[Row]) -> None:
    """Needs LibreOffice."""
    xlsx(newer := path.with_suffix(".xlsx"), rows)
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xls", "--outdir", str(path.parent), str(newer)]
    subprocess.run(convert, check=True, capture_output=True)


def sqlite(path: Path, rows: Iterable[Row]) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        columns = ", ".join(f"{field} {'numeric' if field in NUMBERS else 'text'}" for field in FIELDS)
        database.execute(f"create table lines ({columns})")
        database.executemany(f"insert into lines values ({', '.join(f':{field}' for field in FIELDS)})", rows)


def _swift(amount: Decimal) -> str:
    return f"{abs(amount)}".replace(".", ",")


def mt940(path: Path, rows: Iterable[Row]) -> None:
    parts, total = [":20:S1\n:25:DE89370400440532013000\n:28C:1\n:60F:C260330EUR0,"], Decimal("0.00")
    for row in rows:
        total += (amount := Decimal(row["amount"]))
        day = row["posting_date"].replace("-", "")[2:]
        parts.append(f":61:{day}{day[2:]}{'CD'[amount < 0]}{_swift(amount)}NTRF{row['reference']}//{row['id']}")
        parts.append(f":86:166?00SEPA?20EREF+{row['reference']}\n?21SVWZ+{row['description']}?32{row['entity']}")
    path.write_text("\n".join([*parts, f":62F:{'CD'[total < 0]}260331EUR{_swift(total)}\n-\n"]))


def camt(path: Path, rows: Iterable[Row]) -> None:
    def money(amount: Decimal) -> str:
        return f'<Amt Ccy="EUR">{abs(amount)}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'

    entries, total = [], Decimal(0)
    for row in rows:
        total += (amount := Decimal(row["amount"]))
        day, party = f"<Dt>{row['posting_date']}</Dt>", "Cdtr" if amount < 0 else "Dbtr"
        entries.append(
            f"<Ntry>{money(amount)}<Sts><Cd>BOOK</Cd></Sts><BookgDt>{day}</BookgDt><ValDt>{day}</ValDt>"
            f"<AcctSvcrRef>{row['id']}</AcctSvcrRef><BkTxCd><Prtry><Cd>NTRF</Cd></Prtry></BkTxCd>"
            f"<NtryDtls><TxDtls><Refs><EndToEndId>{row['reference']}</EndToEndId></Refs>"
            f"<RltdPties><{party}><Pty><Nm>{row['entity']}</Nm></Pty></{party}></RltdPties>"
            f"<RmtInf><Ustrd>{row['description']}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
        )
    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{money(amount)}</Bal>"
        for kind, amount in (("OPBD", Decimal(0)), ("CLBD", total))
    )
    path.write_text(
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>'
        f"<Acct><Id><IBAN>DE89370400440532013000</IBAN></Id></Acct>{balances}\n{''.join(entries)}"
        "</Stmt></BkToCstmrStmt></Document>"
    )


def bai2(path: Path, rows: Iterable[Row]) -> None:
    parts, total = ["01,BANK,US,260401,0100,1,,,2/", "02,US,BANK,1,260331,,USD,2/", "03,1010,USD/"], 0
    for row in rows:
        total += abs(cents := int(Decimal(row["amount"]) * 100))
        parts.append(
            f"16,{495 if cents < 0 else 195},{abs(cents)},Z,{row['id']},{row['reference']},{row['description']}"
        )
    count = len(parts)
    path.write_text(
        "\n".join([*parts, f"49,{total},{count - 1}/", f"98,{total},1,{count + 1}/", f"99,{total},1,{count + 3}/"])
    )


def mt535(path: Path, rows: Iterable[Row]) -> None:
    parts = [":16R:GENL\n:28E:1/ONLY\n:23G:NEWM\n:98A::STAT//20260331\n:97A::SAFE//1010\n:16S:GENL\n:16R:SUBSAFE"]
    for row in rows:
        amount = Decimal(row["amount"])
        parts.append(
            f":16R:FIN\n:35B:ISIN {row['security']}\n{row['description']}\n:93B::AGGR//UNIT/{row['quantity']},\n"
            f":19A::HOLD//{'N' * (amount < 0)}{row['currency']}{_swift(amount)}\n:16S:FIN"
        )
    path.write_text("\n".join([*parts, ":16S:SUBSAFE\n"]))
