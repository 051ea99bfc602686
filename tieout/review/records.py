"""What review keeps: decisions, sign-offs and closings. Each is added with its journal entry, and never changed."""

import datetime as dt
import re
import unicodedata
from typing import Literal

import sqlalchemy as sa

from ..errors import HumanError
from ..matching.by_hand import HandDecision
from ..model import Exact, Model, fingerprint
from ..store import journal, schema
from ..store.catalog import trace_id
from .access import Person

LONGEST_NAME = 200
LONGEST_REASON = 2000


class Actor(Model):
    name: str
    subject: str | None = None

    @classmethod
    def of(cls, person: Person) -> "Actor":
        return cls(name=checked_name(person.name), subject=person.subject)

    def __str__(self) -> str:
        return self.name if self.subject else f"{self.name} (self-declared)"

    def may_be(self, other: "Actor") -> bool:
        """Whether these could be one person. A name that someone typed is compared loosely, since they chose it."""
        if self.subject and other.subject:
            return self.subject == other.subject or self.name.casefold() == other.name.casefold()
        return not _spellings(self.name).isdisjoint(_spellings(other.name))


def _spellings(name: str) -> set[str]:
    """Less case, accents, punctuation, a domain and the order of words: `Lee, Ann` is `ann.lee@example.com`."""
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", name).casefold() if not unicodedata.combining(each)
    )
    words = re.findall(r"[^\W_]+", letters.rpartition("\\")[2].partition("@")[0]) or [letters]
    return {"".join(words), "".join(sorted(words))}


class Record(Model):
    id: int
    recon: str
    date: dt.date
    by: Actor
    at: str
    reason: str | None = None

    @property
    def signature(self) -> str:
        """Who, when and why."""
        return f"{self.by}, {self.at[:16].replace('T', ' ')} UTC{f': {self.reason}' if self.reason else ''}"


class Shown(Model):
    """A break, as it stood when someone decided it."""

    break_id: str
    key: str | None
    bucket: str
    currency: str | None
    left_lines: int
    right_lines: int
    difference: Exact | None
    base_difference: Exact | None
    quantity_difference: Exact | None
    proved_cause: str | None
    suspected_cause: str | None
    until: dt.date | None = None
    """The last day on which an acceptance of it holds."""


DecisionAction = Literal[
    "accept", "reject", "escalate", "assign", "comment", "match", "unmatch", "write_off", "second", "decline", "confirm"
]


class Decision(Record):
    action: DecisionAction
    revision: int
    digest: str
    verdicts: str | None
    """The stored trace that they were shown. With the revision, it gives back their whole page."""
    masked: tuple[str, ...] = ()
    applies_on: dt.date
    """Its own day, or the first unsigned day after it."""
    breaks: tuple[Shown, ...] = ()
    to: str | None = None
    """Whom it is assigned or escalated to."""
    fact: str | None = None
    answers: int | None = None
    """The decision that this seconds or declines."""
    by_hand: tuple[HandDecision, ...] = ()
    """What matching is to do. A decision that needs a second person has none: the seconding has it."""
    undoes: str | None = None
    """The id of the hand match or write-off that an unmatch takes back."""


class SignOff(Record):
    action: Literal["submit", "approve", "return"]
    revision: int
    digest: str


class Closing(Record):
    """After it, every day up to and including `date` is closed."""

    action: Literal["close", "reopen"]


def next_id(connection: sa.Connection, table: sa.Table) -> int:
    return (connection.scalar(sa.select(sa.func.max(table.c.id))) or 0) + 1


def add(connection: sa.Connection, record: Decision | SignOff | Closing) -> None:
    body = record.model_dump(mode="json")
    row = {"id": record.id, "recon": record.recon, "date": record.date, "body": body}
    table, action, revision, break_id = schema.periods, "period", None, None
    if isinstance(record, Decision):
        table, action, revision = schema.decisions, "decision", record.revision
        row |= {"applies_on": record.applies_on, "changes_matching": bool(record.by_hand or record.undoes)}
        break_id = record.breaks[0].break_id if len(record.breaks) == 1 else None
    elif isinstance(record, SignOff):
        table, action, revision = schema.sign_offs, "sign-off", record.revision
    connection.execute(table.insert(), row)
    detail = {"record": fingerprint(body), "id": record.id, "action": record.action, "subject": record.by.subject}
    entry = journal.Entry(
        operator=record.by.name,
        action=action,
        recon=record.recon,
        date=record.date,
        revision=revision,
        trace_id=trace_id(record.recon, record.date, revision) if revision else None,
        break_id=break_id,
        detail=detail,
    )
    journal.append(connection, entry)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not (name and name.isprintable() and len(name) <= LONGEST_NAME):
        raise HumanError(f"Give a name, of at most {LONGEST_NAME} printable characters.")
    return name


def checked_note(note: str | None) -> str | None:
    """A reason that may be left out."""
    return checked_reason(note) if (note or "").strip() else None


def checked_reason(reason: str | None) -> str:
    reason = "\n".join((reason or "").strip().splitlines())
    if not any(character.isalnum() for character in reason):
        raise HumanError("Give a reason: it is kept with the record.")
    if len(reason) > LONGEST_REASON:
        raise HumanError(f"The reason has {len(reason):,} characters, and the limit is {LONGEST_REASON:,}. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") and character not in "\n\t" for character in reason):
        raise HumanError("The reason holds a control character. Type it as plain text.")
    return reason
