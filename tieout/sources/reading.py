"""What reading one file takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ..model import Exact, Model
from ..rulebook.source import Source


@dataclass(frozen=True)
class Reading:
    """One stored file, and all that decides how it is read. Nothing else may: a replay has only this."""

    content: Path
    """The stored bytes. Their name says nothing about their format."""
    path: str
    """Where the file arrived. Messages use it, and its extension is the default format."""
    source: Source
    business_date: date
    previous_date: date
    timezone: str = "UTC"
    case_sensitive: bool = False
    control: Path | None = None
    """The stored bytes of the side file that holds this file's control totals."""


class Balance(Model):
    """What a statement says that one account held."""

    account: str | None = None
    currency: str | None = None
    opening: Exact | None = None
    closing: Exact | None = None


class Page(NamedTuple):
    """One page of a statement, whose others may be in other files."""

    path: str
    row: int
    statement: str
    """What it is a page of, in words that all its pages share."""
    number: int
    is_last: bool


@dataclass(frozen=True)
class Chunk:
    """A stretch of one file. Over the whole file, `rows` adds up to its lines plus the rows set aside."""

    lines: pa.RecordBatch
    """In `line_schema(source.columns)`."""
    set_aside: pa.RecordBatch
    """In `SET_ASIDE`."""
    rows: int
    """Rows that the format's reader met, counted before any was filtered or parsed. The header is not one."""
    balances: tuple[Balance, ...] = ()
    pages: Sequence[Page] = ()
