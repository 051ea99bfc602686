"""What a day's sheets are made from: a revision, its rules, its trace and its views."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tieout.database import Database, literal, size_for, sql
from tieout.days.history import History
from tieout.days.opened import open_traced, rules_of
from tieout.days.partners import partners_of
from tieout.days.revision import Attachment, Revision
from tieout.fields import SIDES
from tieout.matching.summary import BUCKETS, Summary, bucket_label
from tieout.project import Project
from tieout.rulebook.passes import ByAmount, ByCombination
from tieout.rulebook.rules import Rules


@dataclass(frozen=True)
class Day:
    project: Project
    revision: Revision
    rules: Rules
    trace: Attachment | None
    database: Database
    """Has the macros `side_name` and `bucket_name`, which give the rules' own words."""
    views: Set[str]
    """Those that the database has. Each costs time to open, so one that is known to be empty is not."""
    partners: Sequence[Revision]
    """The same day of the other reconciliations that read one of its files."""

    @property
    def summary(self) -> Summary:
        return self.revision.outcome.summary

    @property
    def sides(self) -> str:
        return f"{self.rules.left.name} against {self.rules.right.name}"

    @property
    def base_currency_note(self) -> str:
        """A sentence to add where a base amount stands in the row of another currency."""
        has_base = self.rules.base_currency and "base_amount" in self.rules.measures
        return f" Base amounts are in {self.rules.base_currency}." if has_base else ""

    def bucket_name(self, bucket: str) -> str:
        return bucket_label(bucket, self.rules.left.name, self.rules.right.name)


@contextmanager
def opened(project: Project, revision: Revision) -> Iterator[Day]:
    rules = rules_of(project.store.objects, revision.pins.terms)
    trace = History(project.store, revision.recon).latest(revision, "trace")
    views = _views_with_rows(revision, rules, trace)
    with closing(open_traced(project.store, revision, trace, views)) as database:
        day = Day(project, revision, rules, trace, database, views, partners_of(project.store, revision))
        summary = revision.outcome.summary
        size_for(database, sum(summary.lines.values()) if "lines" in views else summary.breaks)
        database.execute(sql(__package__, "words"))
        define(database, "side_name", ((side, rules.side(side).name) for side in SIDES))
        define(database, "bucket_name", ((bucket, day.bucket_name(bucket)) for bucket in BUCKETS))
        yield day


def _views_with_rows(revision: Revision, rules: Rules, trace: Attachment | None) -> set[str]:
    outcome, summary = revision.outcome, revision.outcome.summary
    proved = trace and trace.body["usage"]["proved"]
    reasons = {
        "breaks": True,  # the decisions of people are set against it even when it is empty
        "break_lines": summary.breaks,
        "verdicts": proved,
        "entries": proved,
        "suggestions": summary.breaks and any(isinstance(step, ByAmount | ByCombination) for step in rules.match),
        "cleared": any(move.cleared_count for move in summary.roll_forward),
        "lines": summary.offsets,
        "vanished": outcome.vanished,
        "balance_proof": outcome.balances.proofs,
        "set_aside": any(count.excluded or count.skipped for counts in outcome.counts.values() for count in counts),
    }
    return {name for name, reason in reasons.items() if reason}


def define(database: Database, macro: str, words: Iterable[tuple[str, str]]) -> None:
    # A string constant cannot hold a NUL.
    cases = " ".join(f"when {literal(name)} then {literal(word.replace(chr(0), ' '))}" for name, word in words)
    database.execute(f"create macro {macro}(name) as case name {cases} end")
