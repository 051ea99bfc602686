"""What the pages and the workbook both say, so that they say it alike."""

from collections import Counter
from datetime import date
from decimal import ROUND_DOWN, Decimal

from ..days.revision import Revision

STATUSES = {
    "undecided": "Undecided",
    "accepted": "Accepted",
    "lapsed": "Acceptance lapsed",
    "rejected": "Cause rejected",
    "escalated": "Escalated",
    "waiting": "Needs a second person",
}
_BY_HAND = {
    "write_off": ("write-off", "write-offs"),
    "match": ("hand match", "hand matches"),
    "unmatch": ("group kept apart", "groups kept apart"),
}


def long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def percent(share: Decimal) -> Decimal:
    """Rounded down, so that a day with a break never shows 100%."""
    return (share * 100).quantize(Decimal("0.01"), ROUND_DOWN)


def done_by_hand(revision: Revision) -> str:
    """For whoever signs, since these no longer show among the breaks. Empty if there are none."""
    counts = Counter[str](decision.action for decision in revision.pins.decisions)
    return ", ".join(f"{counts[name]:,} {said[counts[name] > 1]}" for name, said in _BY_HAND.items() if counts[name])
