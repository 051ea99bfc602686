"""One read-only query over the views, from someone who may write any SQL."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from ..database import Database, confine, connect
from ..errors import HumanError
from . import Store
from .catalog import RECORD_VIEWS, shelves
from .views import VIEWS, create_views

_LISTS_VIEWS = {"show", "information_schema", "duckdb_views", "duckdb_columns"}


@contextmanager
def answer(store: Store, query: str) -> Iterator[Database]:
    """The connection, with the query's result waiting on it. Only the views that the query names are opened."""
    words = set(re.findall(r"\w+", query.lower()))
    wanted = [name for name in (*VIEWS, *RECORD_VIEWS) if name in words or words & _LISTS_VIEWS]
    with connect() as database:
        try:
            statements = database.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise HumanError("`tieout sql` is read-only, and runs one SELECT.")
            stored = [name for name in wanted if name in VIEWS]
            readable = create_views(database, store.objects, shelves(store.records) if stored else [], stored)
            for name in set(wanted) - set(stored):
                database.execute(f"create view {name} as {RECORD_VIEWS[name](store.records)}")
            confine(database, readable)
            yield database.execute(statements[0])
        except duckdb.Error as error:
            said = str(error)
            if "Table with name" in said:
                views = ", ".join(sorted((*VIEWS, *RECORD_VIEWS)))
                said = f"{said.partition('Did you mean')[0].strip()}\nThe views are: {views}."
            raise HumanError(said) from None
