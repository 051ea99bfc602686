"""The resolver: from verdicts alone, who should act on each break, how and by when. All of it is a proposal."""

from ..database import literal, literals
from ..rulebook.trace import Assignment
from .claims import Cause
from .day import Day

ACCOUNTING, OPERATIONS = "Accounting", "Operations"

#: The rows that follow a version's own.
OWNERS = (
    Assignment(at_fault="other", proved=True, owner=OPERATIONS, action="raise_ticket"),
    Assignment(cause=("data_quality",), proved=True, owner="Data management", action="raise_ticket", days=3),
    Assignment(cause=("corporate_action",), owner="Corporate actions", action="raise_ticket", days=3),
    Assignment(cause=("duplicate", "fee", "fx", "mapping", "missing"), owner=ACCOUNTING, action="adjust", days=2),
    Assignment(cause=("timing",), owner=OPERATIONS, action="monitor", days=0),
    Assignment(owner=OPERATIONS, action="raise_ticket"),
)

#: Where a draft entry's other half goes, unless the rules name an account.
ACCOUNTS: dict[Cause, str] = {"fee": "Fees", "fx": "FX gain or loss"}
SUSPENSE = "Suspense"


def resolve(day: Day, judged: str) -> str:
    """Write the table `resolved` from the verdicts in `judged` and no source. Give the query of the draft entries."""
    trace = day.rules.trace
    table, ledger = (*trace.owners, *OWNERS), literal(trace.ledger)
    day.run(
        "resolve",
        judged=judged,
        ledger=ledger,
        assignment=f"case {' '.join(f'when {_fits(day, row)} then {n}' for n, row in enumerate(table, 1))} end",
        owners=literals(row.owner for row in table),
        actions=literals(row.action for row in table),
        days=str([row.days for row in table]),
    )
    accounts = " ".join(f"when '{cause}' then {literal(name)}" for cause, name in (ACCOUNTS | trace.accounts).items())
    return day.text("entries", ledger=ledger, account=f"case cause {accounts} else {literal(SUSPENSE)} end")


def _fits(day: Day, row: Assignment) -> str:
    tests = (
        day.fits(row.when),
        f"list_has_any(causes, {literals(row.cause)})" if row.cause else None,
        None if row.proved is None else f"(proved_cause is not null) = {row.proved}",
        None if row.material is None else f"material = {row.material}",
        f"at_fault = {literal(row.at_fault)}" if row.at_fault else None,
    )
    return " and ".join(filter(None, tests))
