"""What a run of one day is to do: under which rules, and whether it makes a revision or reproduces one."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from ..errors import HumanError, RuleError
from ..model import Model, canonical
from ..plugins import require_versions, versions_needed
from ..project import Project
from ..rulebook.calendar import DAY
from ..rulebook.versions import Rulebook, version_files
from ..store.catalog import trace_id
from .closed import require_open
from .history import History
from .revision import Terms
from .unfinished import require_finished, was_killed


class Request(Model):
    """What a person asks of one day, beyond running it."""

    mode: Literal["run", "restate", "follow"] = "run"
    """`restate` takes today's rule files and inbox. `follow` keeps the pinned ones, and takes today's opening items
    and decisions. Both add a revision, unless nothing has changed."""
    no_file: tuple[str, ...] = ()
    """Names of the sides that sent nothing."""
    accept_repeat: tuple[str, ...] = ()
    """Names of the sides whose lines truly repeat an earlier day's."""
    accept_jump: tuple[str, ...] = ()
    """Names of the sides whose balances truly do not open where they last closed."""
    reason: str | None = None

    @property
    def sides_named(self) -> tuple[str, ...]:
        return (*self.no_file, *self.accept_repeat, *self.accept_jump)


def is_among(side: str, names: Iterable[str]) -> bool:
    """A person may type a side's name in any case."""
    return side.casefold() in map(str.casefold, names)


class Plan(Model):
    terms: Terms
    revision: int
    """The number of the revision that this run makes or reproduces."""
    is_replay: bool = False
    request: Request = Request()

    @property
    def trace_id(self) -> str:
        return trace_id(self.terms.recon, self.terms.date, self.revision)


def plan_day(project: Project, recon: str, day: date, request: Request) -> Plan:
    history = History(project.store, recon)
    current = history.current(day)
    if (request.mode != "run" or request.sides_named) and not (request.reason or "").strip():
        raise HumanError("Give a reason: it is kept with the day.")
    if current is None or request.mode != "run":
        require_open(project.store.records, recon, day)
    if current and (request.mode != "restate" or not has_rule_file(project, recon, day)):
        require_versions(current.pins.terms.plugins)
        replays = request.mode == "run"
        return Plan(
            terms=current.pins.terms, revision=current.number + (not replays), is_replay=replays, request=request
        )
    rulebook = Rulebook(project.root, recon)
    if current is None:
        _require_business_day(rulebook, day)
    if request.mode == "run" and rulebook.rules_on(day).kind == "transactions":
        require_finished(history)
    terms = _freeze(project, rulebook, history, day)
    if request.mode == "run":
        _require_unedited(rulebook, history, terms)
    return Plan(terms=terms, revision=current.number + 1 if current else 1, request=request)


def has_rule_file(project: Project, recon: str, day: date) -> bool:
    """Whether any of today's version files is in effect on a day. If none is, a restatement keeps the pinned rules."""
    return any(effective <= day for effective in version_files(project.root, recon))


def days_to_run(project: Project, recon: str, first: date, last: date) -> list[date]:
    """The business days of a range, after any earlier days whose open lines they need."""
    history = History(project.store, recon)
    published = history.days()
    again = [day for day in published if first <= day <= last]
    if again and (first == last or not version_files(project.root, recon)):
        return again
    rulebook = Rulebook(project.root, recon)
    if first == last:
        _require_business_day(rulebook, first)
    days = sorted({*again, *rulebook.business_days(first, last)})
    if days and days[-1] not in again and rulebook.rules_on(days[0]).kind == "transactions":
        since = max((day + DAY for day in published if day < days[0]), default=rulebook.start)
        killed = [day.date for day in history.before(days[0]) if was_killed(history, day)]
        return killed + rulebook.business_days(since, days[0] - DAY) + days
    return days


def _require_business_day(rulebook: Rulebook, day: date) -> None:
    if day < rulebook.start:
        raise HumanError(
            f"No rules of {rulebook.recon} are in effect on {day}: its first version is {rulebook.start}. "
            "Name a version file for an earlier day to start sooner."
        )
    if not rulebook.is_business_day(day):
        raise HumanError(
            f"{day} is not a business day in the calendar `{rulebook.rules_on(day).calendar}` of {rulebook.recon}. "
            f"The next one is {rulebook.calendar_on(day).shift(day, 1)}."
        )


def _freeze(project: Project, rulebook: Rulebook, history: History, day: date) -> Terms:
    rules, objects = rulebook.rules_on(day), project.store.objects
    before = [revision.date for revision in history.before(day)]
    previous = max([rulebook.previous(day), *before]) if rules.kind == "transactions" else rulebook.previous(day)
    return Terms(
        recon=rulebook.recon,
        date=day,
        previous=previous,
        is_first=not before and previous < rulebook.start,
        rule_version=rulebook.version_on(day),
        rule_hash=rules.hash,
        rules=objects.keep_bytes(rules.model_dump_json().encode()),
        calendar=objects.keep_bytes(canonical(rulebook.calendar_on(day).model_dump())),
        plugins=versions_needed(rules),
    )


def _require_unedited(rulebook: Rulebook, history: History, terms: Terms) -> None:
    used, folder = history.terms_used(), f"rules/{terms.recon}"
    for row in used:
        if str(terms.rule_version) < row.rule_version <= str(terms.date):
            raise RuleError(
                f"{folder}/{row.rule_version}.yaml governed {row.date} and is gone. Put it back, or use "
                f"`tieout restate {row.date} --to {used[-1].date} --reason TEXT` to redo its days without it."
            )
    under = [row for row in used if row.rule_version == str(terms.rule_version)]
    if under and terms.rule_hash not in {row.rule_hash for row in under}:
        raise RuleError(
            f"{folder}/{rulebook.files[terms.rule_version].name} was edited after {under[0].date} was published under "
            "it, or a lookup table that it names was. "
            f"Undo the edit and save the change as a new version, {folder}/{terms.date}.yaml; or, if it was wrong "
            f"from the start, use `tieout restate {under[0].date} --to {under[-1].date} --reason TEXT`."
        )
