"""Pinning a day, and turning its checked outcome into a revision."""

from collections.abc import Sequence

from .. import __version__
from ..errors import HumanError, RuleError
from ..project import Project
from ..store import journal
from .decided import decisions_for
from .history import History
from .opened import rules_of
from .opening import opening_for
from .plan import Plan, plan_day
from .revision import CheckResult, Delivery, Outcome, Pins, Revision


def pin(project: Project, plan: Plan, left: Delivery, right: Delivery) -> Pins:
    terms, history = plan.terms, History(project.store, plan.terms.recon)
    if plan.is_replay:
        return _planned(history, plan).pins
    # Stages can be run apart, so whatever ingest required may have stopped being true.
    now = plan_day(project, terms.recon, terms.date, plan.request)
    if now.terms.rule_hash != terms.rule_hash:
        raise RuleError(f"The rules of {terms.recon} changed after {terms.date} was ingested. Run the whole day again.")
    rules = rules_of(project.store.objects, terms)
    published = history.days()
    later = [day for day in published if day > terms.date]
    if later and terms.date not in published and rules.kind == "transactions" and plan.request.mode == "run":
        raise HumanError(
            f"{later[0]} is already published, without the open lines of {terms.date}. "
            f"Use `tieout restate {terms.date} --to {later[0]} --reason TEXT` to put this day before it."
        )
    opening = opening_for(history, terms, rules)
    pins = Pins(terms=terms, left=left, right=right, opening=opening)
    return pins.model_copy(update={"decisions": decisions_for(history, terms, opening, pins)})


def publish(project: Project, plan: Plan, pins: Pins, outcome: Outcome, checks: Sequence[CheckResult]) -> Revision:
    """A result that the day already has adds no revision."""
    history = History(project.store, plan.terms.recon)
    current = history.current(plan.terms.date)
    if current and current.outcome.digest == outcome.digest:
        return current
    revision = Revision(
        number=plan.revision,
        pins=pins,
        outcome=outcome,
        checks=tuple(checks),
        operator=project.operator,
        reason=plan.request.reason if current else None,
        published_at=journal.now(),
        engine=__version__,
    )
    return history.publish(revision)


def reproduced(project: Project, plan: Plan, outcome: Outcome) -> tuple[Revision, list[str]]:
    """The revision that a replay was to reproduce, and what went wrong if it did not."""
    revision = _planned(History(project.store, plan.terms.recon), plan)
    said = (
        f"Tieout {revision.engine} published the digest {revision.outcome.digest}, and Tieout {__version__} gets "
        f"{outcome.digest}. `tieout replay {revision.date}` shows the lines that differ."
    )
    return revision, [said] if outcome.digest != revision.outcome.digest else []


def _planned(history: History, plan: Plan) -> Revision:
    return history.revisions(plan.terms.date, plan.terms.date)[plan.revision - 1]
