"""The daily patrol: what has gone stale or drifted, how the trace scores, and a few automatic matches to check."""

import datetime as dt
import statistics
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from ..database import rows, sql
from ..days.evidence import gather
from ..days.history import History
from ..days.opened import calendar_of, open_days, rules_of
from ..days.revision import Revision
from ..errors import DataError, HumanError
from ..evaluation.score import Score, score_mistakes, score_planted
from ..fields import SIDES, SideName
from ..matching.decided import HAND_MATCH, WRITE_OFF
from ..model import Model
from ..project import Project
from ..review import outbox
from ..review.records import checked_name, checked_reason
from ..rulebook.words import counted
from ..tracing.day import Day
from ..tracing.references import EvidenceFile, terms_in
from .lessons import Lesson
from .mistakes import mistakes
from .playbook import Version

SAMPLE = 3
MOST_ROWS = 6
NOTICE_OF_EXPIRY = dt.timedelta(days=14)
#: Business days by which the newest rate may trail the day.
OLDEST_RATE_DAYS = 1
#: Drift is judged against the median of up to this many earlier days, once there are enough.
USUAL_DAYS, LEAST_DAYS = 20, 5
#: It must pass both: this many robust standard deviations, and a floor that keeps a very steady source quiet.
DEVIATIONS, LEAST_VOLUME_CHANGE, LEAST_MATCH_RATE_FALL = 4, 0.5, 0.05
FEW_LINES = 10


class Sampled(Model):
    group: int
    matched_by: str
    rows: tuple[str, ...]


class Patrol(Lesson):
    kind = "patrol"

    revision: int
    findings: tuple[str, ...]
    sample: tuple[Sampled, ...]


class SpotCheck(Lesson):
    kind = "spot check"

    patrol: int
    group: int
    is_right: bool
    reason: str | None


def eval_findings() -> list[str]:
    """The built-in set, with no model. It is the same for every reconciliation."""
    [score] = score_planted(seed=1, each=1, models=[None])
    return list(_wrong(score, "the built-in eval set"))


def patrol(project: Project, recon: str, shared: Sequence[str] = ()) -> Patrol | None:
    """Patrol the newest published day. A second patrol of it looks again, but draws no second sample."""
    records, history = project.store.records, History(project.store, recon)
    if not (days := history.before(dt.date.max, USUAL_DAYS + 1)):
        return None
    *earlier, newest = days
    [score] = score_mistakes(project, mistakes(project.store, recon), [None])
    findings = (
        *_stale_entries(project, newest),
        *_stale_rates(project, newest),
        *_drift(project, newest, earlier),
        *_wrong(score, "the mistake book"),
        *shared,
    )
    sample = _sample(project, newest)
    with records.writing() as connection:
        same_day = [each for each in Patrol.all(records, recon) if each.date == newest.date]
        if same_day and same_day[-1].findings == findings:
            return same_day[-1]
        done = Patrol(
            recon=recon,
            date=newest.date,
            by=project.operator,
            revision=newest.number,
            findings=findings,
            sample=() if same_day else sample,
        ).add(connection)
        if done.findings or done.sample:
            said = f"The patrol has {counted(len(findings), 'finding')}, and {len(done.sample)} to spot-check."
            outbox.queue(connection, project, "request", f"patrol-{done.id}", recon, newest.date, said)
    return done


def unchecked(project: Project, recon: str | None = None) -> list[tuple[Patrol, Sampled]]:
    checked = {(each.patrol, each.group) for each in SpotCheck.all(project.store.records, recon)}
    patrols = Patrol.all(project.store.records, recon)
    return [(each, sampled) for each in patrols for sampled in each.sample if (each.id, sampled.group) not in checked]


def spot_check(project: Project, name: str, number: int, group: int, is_right: bool, reason: str | None) -> SpotCheck:
    """Record what a person found. It changes no match: a wrong one is for them to unmatch."""
    by, reason = checked_name(name), None if is_right and not reason else checked_reason(reason)
    with project.store.records.writing() as connection:
        for each, sampled in unchecked(project):
            if (each.id, sampled.group) == (number, group):
                found = SpotCheck(
                    recon=each.recon,
                    date=each.date,
                    by=by,
                    patrol=number,
                    group=group,
                    is_right=is_right,
                    reason=reason,
                )
                return found.add(connection)
    raise HumanError(f"No spot check {number}/{group} waits. `tieout patrol` lists those that do.")


def _wrong(score: Score, cases: str) -> Iterator[str]:
    if wrong := sum(tally.wrongly_proved for tally in score.by_kind.values()):
        yield f"The trace proves {counted(wrong, 'case')} of {cases} wrongly. See `tieout eval`."


def _stale_entries(project: Project, day: Revision) -> Iterator[str]:
    overturned = {each.break_id: each for each in mistakes(project.store, day.recon)}
    for entry in (each for version in Version.all(project.store.records, day.recon)[-1:] for each in version.entries):
        if entry.expires < day.date + NOTICE_OF_EXPIRY:
            tense = "expired" if entry.expires < day.date else "expires"
            yield f"Playbook entry {entry.number} {tense} on {entry.expires}."
        if entry.decision and entry.break_id in overturned and overturned[entry.break_id].decision > entry.decision:
            yield f"Playbook entry {entry.number} comes from an explanation that has since been overturned."


def _stale_rates(project: Project, revision: Revision) -> Iterator[str]:
    """By the files that are there now, since the trace of a day with no break reads none."""
    terms = revision.pins.terms
    rules, calendar = rules_of(project.store.objects, terms), calendar_of(project.store.objects, terms)
    if not rules.trace.rates:
        return
    with (
        project.rehearsal(terms.recon) as copy,
        closing(open_days(copy.store.objects, [revision], ["lines"])) as database,
    ):
        used = {name.upper() for (name,) in database.execute("select distinct currency from lines").fetchall() if name}
        used -= {(rules.base_currency or "").upper()}
        day = Day(database, rules, calendar, terms.date)
        spans = dict.fromkeys(used, (calendar.shift(terms.date, -OLDEST_RATE_DAYS), terms.date))
        for file in gather(copy, rules.trace, terms)[0]:
            if file.section == "rates":
                table = EvidenceFile(rules.trace.rates[file.place], file.path, copy.store.objects.path(file.sha256))
                with suppress(DataError):  # then it gives no rate, which is what is reported
                    used -= {term.currency for term in terms_in(table, day, "", spans)}
    if used:
        yield f"There is no reference rate as new as the business day before, for {', '.join(sorted(used))}."


def _drift(project: Project, day: Revision, earlier: Sequence[Revision]) -> Iterator[str]:
    if len(earlier) < LEAST_DAYS:
        return
    rules = rules_of(project.store.objects, day.pins.terms)
    for side in SIDES:
        for place, source in enumerate(rules.side(side).sources):
            *usual, lines = (_volume(each, side, place) for each in (*earlier, day))
            median, spread = _usual(usual)
            if abs(lines - median) > max(spread, LEAST_VOLUME_CHANGE * median, FEW_LINES):
                yield f"{source.path} gave {counted(lines, 'line')}, and usually gives about {median:,.0f}."
    median, spread = _usual([float(each.outcome.summary.match_rate) for each in earlier])
    if median - (rate := float(day.outcome.summary.match_rate)) > max(spread, LEAST_MATCH_RATE_FALL):
        yield f"The match rate is {rate:.1%}, and is usually about {median:.1%}."


def _volume(day: Revision, side: SideName, place: int) -> int:
    counts = zip(day.pins.side(side).files, day.outcome.counts[side], strict=True)
    return sum(count.lines for file, count in counts if (file.role, file.source) == ("sources", place))


def _usual(values: Sequence[float]) -> tuple[float, float]:
    """The median, and how far from it is unusual. 1.4826 makes a median absolute deviation a standard one."""
    median = statistics.median(values)
    return median, DEVIATIONS * 1.4826 * statistics.median(abs(value - median) for value in values)


def _sample(project: Project, day: Revision) -> tuple[Sampled, ...]:
    """The digest is the seed: nobody can choose the sample, and an auditor can draw it again."""
    parameters = {"seed": day.outcome.digest, "by_people": [HAND_MATCH, WRITE_OFF], "most": SAMPLE, "rows": MOST_ROWS}
    with closing(open_days(project.store.objects, [day], ["lines"])) as database:
        return tuple(Sampled(**row) for row in rows(database, sql(__package__, "sample"), parameters))
