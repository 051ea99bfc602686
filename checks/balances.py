"""Each opening balance is the last closing one, and the two sides' balances differ only by what is known."""

import shlex
from collections.abc import Sequence

from tieout.days.revision import BalanceFindings, CheckResult, Jump, Pins, StatedBalance, Subtotal
from tieout.errors import quote
from tieout.fields import money
from tieout.rulebook.rules import Rules
from tieout.rulebook.words import counted

from .controls import verdict

MOST_NAMED = 5


def balances_continue(pins: Pins, rules: Rules, found: BalanceFindings, is_published: bool = False) -> CheckResult:
    """A jump stops the day, unless a person has accepted it or its source has `balance_check: false`."""

    def stops_the_day(jump: Jump) -> bool:
        side, delivery = rules.side(jump.balance.side), pins.side(jump.balance.side)
        file = delivery.files[jump.balance.file]
        return not delivery.accepted_jump and side.of(file.role)[file.source].balance_check

    stopping = list(filter(stops_the_day, found.jumps))
    faults = _some([_jump(jump) for jump in stopping or found.jumps])
    sides = sorted({jump.balance.side for jump in stopping or found.jumps})
    if stopping:
        accept = " ".join(f"--accept-jump {shlex.quote(rules.side(side).name)}" for side in sides)
        faults.append(
            "If a statement is missing, add it to the inbox under this day's date. If the balance truly jumped, run "
            f"`tieout {'restate' if is_published else 'run'} {pins.terms.date} --recon {pins.terms.recon} {accept} "
            "--reason TEXT`."
        )
    else:
        faults += [f"Accepted: {reason}" for side in sides if (reason := pins.side(side).accepted_jump)]
    said = "Each stated opening balance is the last closing one."
    return verdict("balances_continue", faults, said, blocking=bool(stopping) or not faults)


def balances_proved(rules: Rules, found: BalanceFindings) -> CheckResult:
    faults = _some([f"{quote(money(each.amount))} is unexplained in {_place(each)}." for each in found.unexplained])
    if faults:
        faults.append(
            "Either an item that was open at go-live is not in the rules' `opening`, or a balance moved with no line."
        )
    faults += _some(
        [f"Only {rules.side(each.side).name} states a balance for {_place(each)}." for each in found.unpaired]
    )
    if found.unpaired:
        faults.append("To prove it, give it one name on both sides with `map`; or leave it out with `where`.")
    said = f"Nothing is unexplained in {counted(found.proofs, 'balance proof')}."
    said = said if found.proofs else "There is no balance proof, which needs both sides' balances."
    return verdict("balances_proved", faults, said, blocking=False)


def _jump(jump: Jump) -> str:
    balance = jump.balance
    opens = f"{balance.path} opens {_place(balance)} at {quote(money(jump.opening))}"
    return f"{opens}, but its last closing balance was {quote(money(jump.expected))}."


def _place(figure: StatedBalance | Subtotal) -> str:
    account = f"account {quote(figure.account)}" if figure.account else "the account"
    return f"{account} ({figure.currency})" if figure.currency else account


def _some(faults: Sequence[str]) -> list[str]:
    more = len(faults) - MOST_NAMED
    return [*faults[:MOST_NAMED], f"So with {more:,} more."] if more > 0 else list(faults)
