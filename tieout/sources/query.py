"""A database query as a source: run read-only, with its result kept as a Parquet file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote as url_quote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sa

from ..database import connect, identifier, literal
from ..errors import DataError, Refusal, RuleError, SystemFault, quote
from ..fields import plain
from ..model import canonical
from ..rulebook.source import Source
from .values.arrays import byte_range, matches

ROWS_A_FETCH, ROWS_A_BATCH = 5_000, 50_000
CONNECT_SECONDS = 30
_DECIMAL_DIGITS = 38

#: What makes the server itself refuse a write. On any other, the transaction is only rolled back.
_READ_ONLY = {
    "sqlite": "pragma query_only = on",
    **dict.fromkeys(("postgresql", "mysql", "mariadb", "oracle"), "set transaction read only"),
}
# Comments and quoted text. Dialects disagree on where a backslash or a dollar quote ends, so what follows one counts.
_NOT_CODE = re.compile(r"""(?P<rest>(?:\$\w*\$|'[^']*\\).*)|--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*\"""", re.DOTALL)
_ONE_SELECT = re.compile(r"[\s(]*(?:select|with|values)\b[^;]*(?:;\s*)?", re.IGNORECASE)


def fetch(source: Source, day: date, previous: date, target: Path) -> None:
    """Write the query's result to `target`. Equal results give equal bytes, in whatever order the rows came."""
    statement = _statement(source, {"date": day, "previous": previous})
    url = _url(source)
    with TemporaryDirectory(prefix="tieout-query-") as folder:
        unsorted = Path(folder, "unsorted.parquet")
        try:
            with _read_only(url) as connection:
                result = connection.execute(statement, execution_options={"stream_results": True})
                columns = _spool(source, list(result.keys()), result.partitions(ROWS_A_FETCH), unsorted)
        except Refusal:
            raise
        except Exception as error:  # drivers raise their own kinds, and any of them may quote the URL
            failure = _without_secrets(source, url, error)
        else:
            return _write_sorted(unsorted, columns, target)
    # Raised out here, so that no log can follow the chain of exceptions back to the driver's.
    raise failure


def _statement(source: Source, days: dict[str, date]) -> sa.TextClause:
    query = source.query or ""
    if not _ONE_SELECT.fullmatch(_NOT_CODE.sub(lambda part: part["rest"] or " ", query)):
        raise RuleError(f"{source.path}: `query` must be one SELECT statement, with no `;` inside it.")
    # SQLAlchemy would not see the parameter in PostgreSQL's `:date::text`.
    statement = sa.text(re.sub(r"(?<![:\w])(:date|:previous)(?=::)", r"(\1)", query.strip().removesuffix(";")))
    used = statement.compile().params.keys()
    if unknown := used - days.keys():
        raise RuleError(
            f"{source.path}: `query` has no parameter `:{min(unknown)}`. Use `:date` or `:previous`, "
            "and write a colon that is plain text as `\\:`."
        )
    if re.search(r"':(?:date|previous)'|\{(?:date|previous)\b", query):
        raise RuleError(f"{source.path}: in `query`, write `:date` or `:previous`, with no quotes or braces.")
    return statement.bindparams(*(sa.bindparam(name, days[name], sa.Date) for name in used))


def _url(source: Source) -> sa.URL:
    name = source.database
    if not (text := os.environ.get(name or "", "").strip()):
        raise RuleError(
            f"Set the environment variable {name} to the database's URL, such as postgresql://user@host/db."
        )
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, the rest of it would be looked up as a host's name.
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise RuleError(f"{name} does not hold a database URL. In a password, write @ as %40.")
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg2")
    if url.get_backend_name() == "postgresql" and "psycopg" in url.drivername and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS)})
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise DataError(f"{name} names a SQLite file that does not exist. Correct its path.")
    return url


@contextmanager
def _read_only(url: sa.URL) -> Iterator[sa.Connection]:
    """A connection whose transaction is never committed."""
    with sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True).connect() as connection:
        if guard := _READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(guard)
        yield connection


def _without_secrets(source: Source, url: sa.URL, error: Exception) -> Refusal:
    if isinstance(error, ImportError | sa.exc.NoSuchModuleError):
        return SystemFault(
            f"{source.database} needs a driver that is not installed. For PostgreSQL, install tieout[postgres]."
        )
    options = [value for name, values in url.normalized_query.items() if name != "connect_timeout" for value in values]
    secrets = {url.password or "", *options, *(part for value in options for part in re.findall(r"=([^;]+)", value))}
    said = str(getattr(error, "orig", error))
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        said = said.replace(secret, "***").replace(url_quote(secret, safe=""), "***")
    said = said.strip().partition("\n")[0]
    return DataError(f"{source.path} failed: {said}. Check `query`, and the URL in {source.database}.")


class _Column:
    """One column of the result. Drivers need not declare types, so its values tell whether it holds numbers."""

    def __init__(self, name: str) -> None:
        self.name, self.numeric, self.whole_digits, self.places = name, True, 0, 0

    def texts(self, values: Sequence[Any]) -> pa.Array:
        kinds = set(map(type, values)) - {type(None)}
        self.numeric = self.numeric and kinds <= {int, float, Decimal}
        # Nearly all whole numbers, decimals and days already have their one spelling in `str`.
        write = str if kinds <= {int, float, Decimal, date} else _text
        texts = pa.array(
            values if kinds <= {str} else [None if value is None else write(value) for value in values], "str"
        )
        if kinds & {float, Decimal} and write is str:
            if byte_range(texts)[1] > ord("9"):
                texts = pa.array([None if value is None else _text(value) for value in values], "str")
                self.numeric = self.numeric and not matches(texts, "[A-Za-z]").any()
            else:
                short = pc.ascii_rtrim(pc.ascii_rtrim(texts, "0"), ".")
                texts = pc.if_else(pc.match_substring(texts, "."), short, texts)
        if self.numeric and kinds:
            length, point = pc.binary_length(texts.drop_null()), pc.find_substring(texts.drop_null(), ".")
            whole = pc.if_else(pc.less(point, 0), length, point)
            self.whole_digits = max(self.whole_digits, pc.max(whole).as_py())
            self.places = max(self.places, pc.max(pc.subtract(length, whole)).as_py() - 1)
        return texts

    @property
    def sql_type(self) -> str:
        fits = self.numeric and self.whole_digits and self.whole_digits + self.places <= _DECIMAL_DIGITS
        return f"decimal({_DECIMAL_DIGITS}, {self.places})" if fits else "varchar"


def _text(value: object) -> str:
    """The one spelling of a value, whatever the session's settings."""
    match value:
        case bool():
            return str(value).lower()
        case float() | Decimal():
            number = Decimal(str(value))
            return plain(number) if number.is_finite() and len(number.as_tuple().digits) < 100 else str(number)
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).isoformat()
        case date() | time():
            return value.isoformat()
        case bytes() | memoryview():
            return value.hex()
        case dict() | list():
            return canonical(value).decode()
    return str(value)


def _spool(source: Source, names: list[str], batches: Iterator[Sequence[Any]], path: Path) -> list[_Column]:
    folded = [name.strip().casefold() for name in names]
    if repeated := next((name for name in folded if folded.count(name) > 1), None):
        raise RuleError(f"{source.path} gives two columns named {quote(repeated)}. Rename one with AS.")
    columns = [_Column(name) for name in names]
    schema = pa.schema({f"c{number}": pa.string() for number in range(len(columns))})
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as writer:
        for rows in batches:
            texts = [column.texts(values) for column, values in zip(columns, zip(*rows, strict=True), strict=True)]
            writer.write_batch(pa.record_batch(texts, schema=schema))
    return columns


def _write_sorted(unsorted: Path, columns: list[_Column], target: Path) -> None:
    selected = ", ".join(f"c{n}::{column.sql_type} as {identifier(column.name)}" for n, column in enumerate(columns))
    with connect() as database:
        database.execute(f"set temp_directory = {literal(unsorted.parent)}")
        rows = database.sql(f"select {selected} from read_parquet({literal(unsorted)}) order by all")
        batches = rows.to_arrow_reader(ROWS_A_BATCH)
        with pq.ParquetWriter(target, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
