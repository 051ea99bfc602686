"""`tieout decide`."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from ..choosing import the_recon
from ..options import DAY, RECON, Day, with_project
from ..tables import FORMAT, print_rows

if TYPE_CHECKING:
    from ...project import Project

REASON = click.option("--reason", required=True, metavar="TEXT", help="Why. It is kept with the record.")
SEEN = click.option("--seen", metavar="STATE", help="Refuse unless the breaks are as `decide list` showed them.")
FINDING = click.option("--finding", metavar="ID", help="Every break of this finding.")
BREAKS = click.argument("breaks", metavar="[BREAK]...", nargs=-1)
_TO = click.option("--to", metavar="NAME", help="To whom.")
_UNTIL = click.option("--until", type=Day(), help="The clearing date. Default: the expected one.")

#: The decisions about open breaks: what each does, and the options that only it takes.
ABOUT_BREAKS: dict[str, tuple[str, list[Callable[..., Any]]]] = {
    "accept": ("Accept breaks as known items, until they are due to clear or their difference changes.", [_UNTIL]),
    "reject": ("Reject the cause given for breaks, and trace the day again.", []),
    "escalate": ("Ask someone else to decide breaks.", [_TO]),
    "assign": ("Give breaks an owner.", [_TO]),
    "comment": ("Add a note to breaks.", []),
    "match": ("Match breaks with each other. If they do not balance, a second person is needed.", []),
    "write-off": ("Ask to write breaks off, within the limit. A second person is needed.", []),
}


@click.group("decide")
def command() -> None:
    """Decide breaks, as in `tieout serve`. Your name is recorded as self-declared."""


@command.command("list")
@DAY
@BREAKS
@FINDING
@RECON
@FORMAT
@with_project
def listing(
    project: "Project", day: date, breaks: tuple[str, ...], finding: str | None, recon: str | None, form: str
) -> None:
    """List a day's breaks, with the status and the finding of each."""
    from ...fields import DIFFERENCES
    from ...matching.summary import TOP_FIRST
    from ...review.choice import FINDING_ID, Choice, chosen, state_of
    from ..reviewing import sit_down

    (desk, person), choice = sit_down(project), Choice(breaks, finding)
    test, parameters = choice.test if breaks or finding else ("true", {})
    opened = desk.open(person, the_recon(project, recon, day), day)
    differences = "".join(f"{column}, " for name, column in DIFFERENCES.items() if name in opened.rules.measures)
    columns = f"break_id, key, bucket, currency, {differences}material, proved_cause, status, until, responsible"
    with opened.seen_by(person) as database:
        if breaks or finding:
            chosen(database, choice, "break_id")
        query = f"select {columns}, {FINDING_ID} as finding from queue where {test} order by {TOP_FIRST}"
        found = database.execute(query, parameters)
        print_rows(form, [column[0] for column in found.description], found.fetchall())
        if breaks or finding:
            click.echo(f"--seen {state_of(database, choice)}", err=True)


def _about_breaks(name: str) -> None:
    action: Any = name.replace("-", "_")

    @with_project
    def run(project: "Project", day: date, recon: str | None, reason: str, **given: Any) -> None:
        from ...review import by_hand, decisions
        from ...review.choice import Choice
        from ...review.outcomes import outcome_of
        from ..reviewing import sit_down

        (desk, person), choice = sit_down(project), Choice(given.pop("breaks"), given.pop("finding"), given.pop("seen"))
        take: Any = by_hand.clear if action in ("match", "write_off") else decisions.decide
        click.echo(
            outcome_of(desk, take(desk, person, action, the_recon(project, recon, day), day, choice, reason, **given))
        )

    said, options = ABOUT_BREAKS[name]
    for decorate in reversed([DAY, BREAKS, FINDING, REASON, *options, SEEN, RECON]):
        run = decorate(run)
    command.command(name, help=said)(run)


def _answer(name: str, said: str) -> None:
    @command.command(name, help=said)
    @click.argument("decision", type=int)
    @REASON
    @with_project
    def run(project: "Project", decision: int, reason: str) -> None:
        from ...review.by_hand import answer
        from ...review.outcomes import outcome_of
        from ..reviewing import sit_down

        desk, person = sit_down(project)
        click.echo(outcome_of(desk, answer(desk, person, decision, name == "second", reason)))


for _name in ABOUT_BREAKS:
    _about_breaks(_name)
_answer("second", "Agree to someone else's write-off or hand match.")
_answer("decline", "Turn down a write-off or a hand match, or withdraw your own.")


@command.command("unmatch")
@DAY
@click.argument("group", type=click.IntRange(0, 2**62))
@REASON
@RECON
@with_project
def unmatch(project: "Project", day: date, group: int, reason: str, recon: str | None) -> None:
    """Part the lines that share a `group_id` in the view `lines`, or undo a hand match or a write-off."""
    from ...review import by_hand
    from ...review.outcomes import outcome_of
    from ..reviewing import sit_down

    desk, person = sit_down(project)
    click.echo(outcome_of(desk, by_hand.unmatch(desk, person, the_recon(project, recon, day), day, group, reason)))


@command.command("confirm")
@DAY
@click.argument("fact")
@REASON
@RECON
@with_project
def confirm(project: "Project", day: date, fact: str, reason: str, recon: str | None) -> None:
    """Vouch for a fact that code could not check against its document. `tieout trace` lists them."""
    from ...review import decisions
    from ...review.outcomes import outcome_of
    from ..reviewing import sit_down

    desk, person = sit_down(project)
    click.echo(outcome_of(desk, decisions.confirm(desk, person, the_recon(project, recon, day), day, fact, reason)))


@command.command("apply")
@DAY
@RECON
@with_project
def apply(project: "Project", day: date, recon: str | None) -> None:
    """Give a day its recorded decisions, if the run that should have done so failed."""
    from ...review.by_hand import bring_up_to_date
    from ..reviewing import sit_down

    bring_up_to_date(*sit_down(project), the_recon(project, recon, day), day)
    click.echo(f"{day} is up to date.")
