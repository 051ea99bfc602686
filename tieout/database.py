"""In-memory DuckDB, set up the same way wherever it is used, and the SQL files that run on it."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import duckdb

from .fields import BALANCES, DATES, DECIMAL_PLACES, NUMBERS

Database = duckdb.DuckDBPyConnection
NUMBER = f"decimal(38, {DECIMAL_PLACES})"
ROWS_A_GROUP = 122_880

CONFIG: dict[str, str] = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "enable_external_file_cache": "false",  # the system already caches the store's files
    "python_enable_replacements": "false",
}


def connect() -> Database:
    return prepare(duckdb.connect(config={**CONFIG}))


def prepare(database: Database) -> Database:
    """Unless it is given a folder in the store, it spills where only this login can read."""
    spill = literal(Path(_private_folder().name, uuid4().hex))
    return database.execute(f"set TimeZone = 'UTC'; set enable_progress_bar = false; set temp_directory = {spill}")


@cache
def _private_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tieout-")


def size_for(database: Database, rows: int) -> Database:
    """DuckDB shares out work by groups of rows. With less than one group, a second thread only adds waiting."""
    return database.execute("set threads = 1") if rows < ROWS_A_GROUP else database


def confine(database: Database, readable: Iterable[Path] = ()) -> None:
    """Shut a connection off from every file but these, for good. Call it before running SQL from outside."""
    database.execute(f"set allowed_paths = {literals(readable)}")
    database.execute("set enable_external_access = false; set lock_configuration = true")


def sql_type(field: str) -> str:
    if field in NUMBERS or field in BALANCES:
        return NUMBER
    return "date" if field in DATES else "text"


def rows(database: Database, query: str, parameters: object = None) -> list[dict[str, Any]]:
    """A small result, as one dictionary a row."""
    result = database.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Text for the places that take no parameter, such as a view's definition."""
    return "'" + str(text).replace("'", "''") + "'"


def literals(texts: Iterable[object]) -> str:
    return f"[{', '.join(map(literal, texts))}]"


def csv_number(name: str) -> str:
    """A column of numbers for a CSV file, without their trailing zeros."""
    text = f"{identifier(name)}::text"
    return f"if(contains({text}, '.'), rtrim(rtrim({text}, '0'), '.'), {text})"


def csv_text(name: str) -> str:
    """A column of text for a CSV file. What a spreadsheet would run as a formula gains an apostrophe."""
    text = f"{identifier(name)}::text"
    return rf"if(regexp_matches({text}, '^(\s*[=+@＝＋－＠-]|[\t\r])'), '''' || {text}, {text})"


def sql(package: str | None, name: str, **fragments: str) -> str:
    """The file `sql/<name>.sql` of a package, with each `{fragment}` filled in. Values go in as parameters."""
    return re.sub(r"\{([a-z_]+)\}", lambda slot: fragments[slot[1]], _read(package, name))


@cache
def _read(package: str, name: str) -> str:
    return (files(package) / "sql" / f"{name}.sql").read_text(encoding="utf-8")
