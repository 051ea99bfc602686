"""What is kept of a day: the pins that decide its result, the outcome, and what is appended later."""

import datetime as dt
from typing import Any, Literal

from pydantic import Field

from ..fields import SIDES, SideName
from ..matching.by_hand import HandDecision
from ..matching.summary import Summary
from ..model import Exact, Model, fingerprint
from ..rulebook.rules import Role
from ..store.catalog import trace_id


class Terms(Model):
    """Which day this is, and the rules and calendar that govern it."""

    recon: str
    date: dt.date
    previous: dt.date
    """The business day before."""
    is_first: bool
    rule_version: dt.date
    rule_hash: str
    rules: str
    """The stored rules, with defaults filled in."""
    calendar: str
    """The stored calendar."""
    plugins: dict[str, str] = Field(default_factory=dict)


class InputFile(Model):
    role: Role
    source: int
    """Its source's place in the side's list for that role."""
    path: str
    sha256: str
    size: int
    day: dt.date
    """The day that its name was looked up for, which may be a weekend."""
    control: str | None = None
    """The stored side file: control totals, or a PDF's transcript."""
    copy_of: str | None = None
    """The path of a file with the same bytes, which was read in its place."""


class Delivery(Model):
    """What one side sent. A file's number is its place in `files`."""

    files: tuple[InputFile, ...]
    no_file: str | None = None
    """Why a file that the rules expect did not come."""
    accepted_repeat: str | None = None
    """Why lines that repeat an earlier day's are real."""
    accepted_jump: str | None = None
    """Why a balance does not open where the last one closed."""

    @property
    def content(self) -> list[tuple[str, int, str, str | None]]:
        """What was read, whatever the files were called."""
        return [(file.role, file.source, file.sha256, file.control) for file in self.files if not file.copy_of]


class StatedBalance(Model):
    side: SideName
    path: str
    file: int
    """The file's number in its day's delivery."""
    as_of: dt.date
    entity: str | None = None
    account: str | None = None
    currency: str | None = None
    opening: Exact | None = None
    closing: Exact | None = None


class Subtotal(Model):
    """What some lines of one account and currency come to. Differences are left minus right."""

    of: Literal["left", "right", "left_open", "right_open", "absorbed", "written_off", "jumped", "unexplained"]
    """A side's name stands for its lines that no stated balance includes yet."""
    account: str | None = None
    currency: str | None = None
    amount: Exact
    lines: int = 0
    day: dt.date | None = None
    """Of the latest file that those lines came in."""


class Jump(Model):
    """A balance that does not open where the last one closed."""

    balance: StatedBalance
    opening: Exact
    expected: Exact


class BalanceFindings(Model):
    jumps: tuple[Jump, ...] = ()
    proofs: int = 0
    unexplained: tuple[Subtotal, ...] = ()
    unpaired: tuple[StatedBalance, ...] = ()
    """Balances of accounts for which the other side states none."""


class Opening(Model):
    """All that a day takes from earlier days."""

    revision: int | None = None
    """Of the day before."""
    table: str | None = None
    """That day's `break_lines`."""
    hash: str | None = None
    """Of the values of the lines that it left open."""
    earlier: dict[SideName, tuple[InputFile, ...]] = Field(default_factory=dict)
    """The files of cumulative sources whose lines were already given."""
    balances: tuple[StatedBalance, ...] = ()
    """The last closing balance of each account."""
    so_far: tuple[Subtotal, ...] = ()
    """What the balance proof needs of earlier days."""

    @property
    def content(self) -> list[object]:
        earlier = {side: [file.sha256 for file in files] for side, files in self.earlier.items() if files}
        figures = [each.model_dump(mode="json", exclude={"path", "file"}) for each in (*self.balances, *self.so_far)]
        return [self.hash, earlier, figures]


class Pins(Model):
    """Everything that decides a day's result. With the objects that it names, it is all that a replay needs."""

    terms: Terms
    left: Delivery
    right: Delivery
    opening: Opening = Opening()
    decisions: tuple[HandDecision, ...] = ()

    def side(self, name: SideName) -> Delivery:
        return self.left if name == "left" else self.right

    @property
    def objects(self) -> set[str]:
        files = [file for side in SIDES for file in (*self.side(side).files, *self.opening.earlier.get(side, ()))]
        names = {self.terms.rules, self.terms.calendar, self.opening.table}
        return set(filter(None, names | {name for file in files for name in (file.sha256, file.control)}))


class FileCount(Model):
    """Where one file's rows went: `rows` is `lines` plus `excluded` plus `skipped`."""

    rows: int = 0
    lines: int = 0
    excluded: int = 0
    skipped: int = 0
    totals: dict[str, Exact] = Field(default_factory=dict)
    """Each measure's hash total. It adds across currencies, so it is a control and not an amount."""


class Outcome(Model):
    """What follows from the pins."""

    digest: str
    tables: dict[str, str]
    """The stored tables behind the views, by name."""
    counts: dict[SideName, tuple[FileCount, ...]]
    """One for each file of the side's delivery."""
    summary: Summary
    closing: Opening
    """What the next day takes from this one."""
    vanished: int = 0
    """Lines that a cumulative source gave before and no longer holds. The table `vanished` lists them."""
    balances: BalanceFindings = BalanceFindings()
    excerpts: tuple[str, ...] = ()
    """A sentence for each later page of a statement that came by itself. These stand in the way of sign-off."""


class CheckResult(Model):
    name: str
    passed: bool
    blocking: bool
    said: str
    """One or two plain sentences."""
    side: SideName | None = None


class Revision(Model):
    """One published result of a day."""

    number: int
    pins: Pins
    outcome: Outcome
    checks: tuple[CheckResult, ...] = ()
    operator: str
    reason: str | None = None
    """Why it replaced the revision before."""
    published_at: str
    engine: str

    @property
    def recon(self) -> str:
        return self.pins.terms.recon

    @property
    def date(self) -> dt.date:
        return self.pins.terms.date

    @property
    def trace_id(self) -> str:
        return trace_id(self.recon, self.date, self.number)

    @property
    def objects(self) -> set[str]:
        return self.pins.objects | set(self.outcome.tables.values())


class Attachment(Model):
    """Something appended to a revision. It never changes the digest."""

    kind: Literal["trace", "workbook"]
    tables: dict[str, str] = Field(default_factory=dict)
    """Stored tables, by name. The newest trace's `verdicts` fills the `breaks` view."""
    files: tuple[str, ...] = ()
    """Every other stored object that it needs."""
    body: dict[str, Any] = Field(default_factory=dict)
    """Plain JSON. A workbook's holds its `path`, relative to the project."""

    @property
    def objects(self) -> set[str]:
        return {*self.tables.values(), *self.files}


def likeness(recon: str, side: SideName, count: FileCount) -> str:
    """Equal for files that hold the same lines, and seldom otherwise."""
    return fingerprint([recon, side, count.model_dump(mode="json", include={"lines", "totals"})])
