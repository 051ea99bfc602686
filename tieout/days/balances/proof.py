"""The balance proof: one side's balance less the other's is the open lines, plus all that matching has let go.

Every line that was ever read is in its side's balance, and is either open or in a settled group. So whatever is left
over was never a line: a difference from before go-live, or a balance that moved with no line to show for it.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from ...fields import SIDES
from ..revision import StatedBalance, Subtotal

#: Account and currency. The account is None where a currency's accounts are proved together.
Place = tuple[str | None, str | None]
_LET_GO = ("absorbed", "written_off", "jumped")
MOST_ACCOUNTS_NAMED = 4


def prove(
    balances: Sequence[StatedBalance], subtotals: Sequence[Subtotal], lines_keep_to_accounts: bool
) -> tuple[list[dict[str, Any]], list[StatedBalance]]:
    """The proofs and, if both sides state balances, those that the other side has none to set against."""
    if {balance.side for balance in balances} != set(SIDES):
        return [], []
    places = _Places(balances, subtotals, lines_keep_to_accounts)
    stated: dict[Place, list[StatedBalance]] = defaultdict(list)
    summed: dict[Place, list[Subtotal]] = defaultdict(list)
    for balance in balances:
        stated[places.of(balance)].append(balance)
    for subtotal in subtotals:
        summed[places.of(subtotal)].append(subtotal)
    proofs, unpaired = [], []
    for place in sorted(stated, key=lambda place: (place[0] or "", place[1] or "")):
        if {balance.side for balance in stated[place]} == set(SIDES):
            proofs.append(_proof(place[1], stated[place], summed[place]))
        else:
            unpaired += stated[place]
    return proofs, unpaired


def _proof(currency: str | None, balances: Sequence[StatedBalance], subtotals: Sequence[Subtotal]) -> dict[str, Any]:
    def total(kind: str) -> Decimal:
        return sum((each.amount for each in subtotals if each.of == kind), Decimal(0))

    names = list(dict.fromkeys(balance.account for balance in balances if balance.account))
    more = f" and {len(names) - MOST_ACCOUNTS_NAMED:,} more" if len(names) > MOST_ACCOUNTS_NAMED else ""
    row: dict[str, Any] = {"account": ", ".join(names[:MOST_ACCOUNTS_NAMED]) + more or None, "currency": currency}
    for side in SIDES:
        ours = [balance for balance in balances if balance.side == side]
        row[f"{side}_balance"] = sum((balance.closing or 0 for balance in ours), total(side))
        row[f"{side}_as_of"] = min(balance.as_of for balance in ours)
        row[f"{side}_open"] = total(f"{side}_open")
        row[f"{side}_open_lines"] = sum(each.lines for each in subtotals if each.of == f"{side}_open")
    row["difference"] = row["left_balance"] - row["right_balance"]
    let_go = {kind: total(kind) for kind in _LET_GO}
    explained = row["left_open"] - row["right_open"] + sum(let_go.values())
    return row | let_go | {"unexplained": row["difference"] - explained}


class _Places:
    """Which proof a balance or a line belongs to, where some of them name no account or no currency."""

    def __init__(self, balances: Sequence[StatedBalance], subtotals: Sequence[Subtotal], by_account: bool) -> None:
        self._currencies: dict[str | None, set[str]] = defaultdict(set)
        # The lines' currencies count only where no balance names one.
        for each in balances if any(balance.currency for balance in balances) else subtotals:
            for account in (None, each.account) if each.currency else ():
                self._currencies[account].add(each.currency or "")
        names: dict[str | None, dict[str, set[str | None]]] = defaultdict(lambda: defaultdict(set))
        for balance in balances:
            names[self._currency(balance)][balance.side].add(balance.account)
        # Lines can be set against one account only if they match within it, and both sides know it by one name.
        self._accounts = {
            currency: named["left"] | named["right"]
            for currency, named in names.items()
            if by_account and named["left"] & named["right"] and None not in named["left"] | named["right"]
        }

    def of(self, figure: StatedBalance | Subtotal) -> Place:
        currency = self._currency(figure)
        if currency not in self._accounts:
            return None, currency
        return figure.account or _only(self._accounts[currency]), currency

    def _currency(self, figure: StatedBalance | Subtotal) -> str | None:
        return figure.currency or _only(self._currencies.get(figure.account) or self._currencies[None])


def _only(names: Collection[str | None]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
