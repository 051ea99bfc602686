"""Rows as evidence: figures with their units, a citation for each line, and outside text kept apart."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Context, Decimal
from typing import Any

from ...fields import DATES, NUMBERS, TEXTS, money, plain
from ...tracing.evidence import Citation, Evidence, is_code
from ..search import Search
from ..shelves import Days

Row = Mapping[str, Any]
Fetch = Callable[[Search], Iterable[Evidence]]
MOST_CITED = 6
#: Masking an entity or an account hides the names of files too. The hash still leads to the row.
MASKED_FILE = "(a file whose name is masked)"


def fading(place: float) -> float:
    """The relevance of the row at this place in a provider's own order."""
    return max(1 - 0.08 * place, 0.1)


def cite(line: Row) -> Citation:
    return Citation(path=line["path"] or MASKED_FILE, sha256=line["sha256"], row_number=line.get("row_number"))


def amount(figure: Decimal | None, currency: str | None) -> str | None:
    return None if figure is None else f"{money(figure)} {currency if is_label(currency) else ''}".strip()


def quotient(value: Decimal, per: Decimal) -> Decimal:
    """To ten digits, for showing a rate or a price. Proofs never divide."""
    return Context(prec=10).divide(value, per)


def units(figure: Decimal | None) -> str | None:
    return None if figure is None else f"{Decimal(plain(figure)):,f} units"


def filled(values: Mapping[str, object]) -> dict[str, str]:
    """Without what is blank or masked."""
    return {
        name: ("yes" if value else "no") if isinstance(value, bool) else str(value)
        for name, value in values.items()
        if value is not None
    }


def is_label(text: str | None) -> bool:
    """A code, or one short word. Neither can spell an instruction."""
    return text is not None and (is_code(text) or bool(re.fullmatch(r"[A-Za-z0-9]{1,12}", text)))


def outside_text(line: Row, days: Days, fields: Iterable[str]) -> dict[str, str]:
    """What a side that is not trusted wrote in these fields, unless it is a figure, a date or a label."""
    if days.outline[line["side"]]["trusted"]:
        return {}
    written = {name: line[name] for name in fields if name not in (*NUMBERS, *DATES) and line.get(name) is not None}
    return {name: text for name, text in written.items() if name in TEXTS or not is_label(text)}


def line_values(line: Row, days: Days, fields: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """A line's values, and apart from them its outside text."""
    values = {name: line.get(name) for name in fields}
    outside = outside_text(line, days, values)
    with_units = {
        "amount": amount(line["amount"], line["currency"]),
        "fee": amount(line["fee"], line["currency"]),
        "base_amount": amount(line["base_amount"], days.outline["base_currency"]),
        "quantity": units(line["quantity"]),
        "fx_rate": line["fx_rate"] and plain(line["fx_rate"]),
    }
    return filled({name: with_units.get(name, value) for name, value in values.items() if name not in outside}), outside
