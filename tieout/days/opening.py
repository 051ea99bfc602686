"""What a day of transactions takes from the day before."""

from ..errors import HumanError, RuleError
from ..fields import SIDES, SideName
from ..rulebook.rules import Rules
from .history import History
from .revision import InputFile, Opening, Revision, Terms


def opening_for(history: History, terms: Terms, rules: Rules) -> Opening:
    before = None if terms.is_first else history.current(terms.previous)
    if rules.kind == "positions" and before and before.outcome.closing.table:
        raise RuleError(
            f"{terms.previous} left lines open, and `kind: positions` would drop them. "
            "Clear them first, or make the positions a reconciliation of their own."
        )
    if rules.kind == "positions" or terms.is_first:
        return Opening()
    if before is None:
        raise HumanError(
            f"{terms.date} needs the open lines of {terms.previous}, which is not published. "
            f"Run that day first: `tieout run {terms.previous} --recon {terms.recon}`."
        )
    return opening_after(before, rules, history)


def opening_after(before: Revision, rules: Rules, history: History | None = None) -> Opening:
    """A source that has only now been called cumulative has already given the lines of the month's files.

    Without `history`, those of the days before `before` are left out."""
    closing = before.outcome.closing
    earlier: dict[SideName, tuple[InputFile, ...]] = {}
    for side in SIDES:
        sources = rules.side(side).sources
        known = closing.earlier.get(side) or before.pins.side(side).files
        cumulative = [number for number, source in enumerate(sources) if source.cumulative]
        if history and cumulative and side not in closing.earlier:
            month = history.between(before.date.replace(day=1), before.date)
            known = tuple(file for day in month for file in day.pins.side(side).files)
        if side in closing.earlier and len(cumulative) == 1:
            known = tuple(file.model_copy(update={"source": cumulative[0]}) for file in known)
        kept = tuple(
            file for file in known if file.role == "sources" and file.source in cumulative and not file.copy_of
        )
        earlier |= {side: kept} if kept else {}
    return closing.model_copy(update={"revision": before.number, "earlier": earlier})


def taken_from(before: Revision, opening: Opening) -> Opening:
    """The part of an opening that the day before gave."""
    known, since = before.outcome.closing.earlier, before.pins.terms.previous
    earlier = {
        side: tuple(file for file in files if side in known or file.day > since)
        for side, files in opening.earlier.items()
    }
    return opening.model_copy(update={"earlier": earlier})
