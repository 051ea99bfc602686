"""Which breaks a decision is about, and whether they still are as the person saw them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..database import Database, rows
from ..errors import HumanError, quote
from ..model import fingerprint
from .desk import NotFound

MOST_BREAKS = 100_000
CHANGED = "That changed after you were shown it, so nothing was recorded. Look again, then decide."


@dataclass(frozen=True)
class Choice:
    break_ids: tuple[str, ...] = ()
    finding: str | None = None
    """A finding's name, as `finding_id` gives it, for all of its breaks."""
    seen: str | None = None
    """What `state_of` gave when the person was shown them."""

    @classmethod
    def of(cls, breaks: Iterable[Mapping[str, Any]]) -> "Choice":
        return cls(tuple(row["break_id"] for row in breaks))

    @property
    def test(self) -> tuple[str, dict[str, object]]:
        if self.finding:
            return f"{FINDING_ID} = $finding", {"finding": self.finding}
        return "break_id in (select unnest($ids::text[]))", {"ids": list(self.break_ids)}


#: Made from the text that the person sees, so it tells them nothing more.
FINDING_ID = "'F' || left(md5(finding), 8)"


def state_of(database: Database, choice: Choice) -> str:
    test, parameters = choice.test
    found = database.execute(f"select count(*), bit_xor(state) from queue where {test}", parameters).fetchall()
    return fingerprint(found)[:12]


def chosen(database: Database, choice: Choice, columns: str = "*") -> list[dict[str, Any]]:
    """Rows of `queue`, for a decision: all that were named, and as they were seen."""
    if bool(choice.break_ids) == bool(choice.finding):
        raise HumanError("Name either some breaks or one finding.")
    test, parameters = choice.test
    query = f"select {columns} from queue where {test} order by break_id limit {MOST_BREAKS + 1}"
    found = rows(database, query, parameters)
    if len(found) > MOST_BREAKS:
        raise HumanError(f"One decision covers at most {MOST_BREAKS:,} breaks.")
    if missing := sorted(set(choice.break_ids) - {row["break_id"] for row in found}):
        raise NotFound(f"A break with the id {quote(missing[0])} is not open on this day.")
    if not found:
        raise NotFound(f"This day has no finding {quote(choice.finding)}.")
    if choice.seen is not None and choice.seen != state_of(database, choice):
        raise HumanError(CHANGED)
    return found
