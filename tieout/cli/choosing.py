"""Which reconciliations a command means, when `--recon` may be left out."""

from datetime import date
from typing import TYPE_CHECKING

from ..errors import HumanError

if TYPE_CHECKING:
    from ..project import Project


def recons_published(project: "Project", named: str | None, first: date, last: date) -> list[str]:
    """Those that have a published day in the range: all of them, or just the one named."""
    from ..days.history import History, recons_of

    chosen = recons_of(project, named)
    found = [name for name in chosen if any(first <= day <= last for day in History(project.store, name).days())]
    if not found:
        when, days = (f"on {first}", first) if first == last else (f"from {first} to {last}", f"{first} --to {last}")
        raise HumanError(f"No day is published {when}{f' for {named}' if named else ''}. Use `tieout run {days}`.")
    return found


def the_recon(project: "Project", named: str | None, day: date | None = None) -> str:
    """For a command that acts on just one. With a day, it is one that has published that day."""
    from ..days.history import recons_of

    names = recons_published(project, named, day, day) if day else recons_of(project, named)
    if not names:
        raise HumanError("This project has no rules.")
    if len(names) > 1:
        raise HumanError(f"Say which reconciliation, with --recon: {', '.join(names)}.")
    return names[0]
