"""What every asset shares: its key, its checkpoints, the way it fails, and the metadata that says what governed it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import dagster as dg

from tieout import __version__
from tieout.days.checkpoints import Checkpoints
from tieout.days.plan import Plan
from tieout.days.revision import CheckResult, Delivery
from tieout.errors import DataError, Refusal, as_refusal
from tieout.fields import SIDES, SideName
from tieout.masking import mask
from tieout.project import Project
from tieout.rulebook.rules import Rules

P = ParamSpec("P")
T = TypeVar("T")
Events = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]


def group_of(recon: str) -> str:
    """Dagster takes no hyphen in a name."""
    return recon.replace("-", "_")


@dataclass(frozen=True)
class Recon:
    """One reconciliation as Dagster shows it. Its newest rules only describe it: each day runs under its own."""

    name: str
    rules: Rules
    partitions: dg.PartitionsDefinition

    @property
    def group(self) -> str:
        return group_of(self.name)

    def key(self, *path: str) -> dg.AssetKey:
        return dg.AssetKey([self.name, "_".join(path)])

    def spec(self, *path: str, **more: Any) -> dg.AssetSpec:
        return dg.AssetSpec(self.key(*path), group_name=self.group, partitions_def=self.partitions, **more)

    def checks(self, path: Sequence[str], descriptions: dict[str, str]) -> list[dg.AssetCheckSpec]:
        """All are blocking: a result that only warns says so by its severity."""
        return [
            dg.AssetCheckSpec(
                name, asset=self.key(*path), description=said, blocking=True, partitions_def=self.partitions
            )
            for name, said in descriptions.items()
        ]

    def checkpoints(self, context: dg.AssetExecutionContext, project: Project) -> Checkpoints:
        return Checkpoints(project, self.name, date.fromisoformat(context.partition_key), context.run.run_id)


def masked(stage: Callable[P, Events]) -> Callable[P, Events]:
    """Let a failure into Dagster's log only classed and masked."""

    @wraps(stage)
    def run(*args: P.args, **kwargs: P.kwargs) -> Events:
        try:
            yield from stage(*args, **kwargs)
            return
        except Exception as error:
            refusal = as_refusal(error)
        # Raised out here, since Dagster would also log the error that was being handled.
        raise dg.Failure(mask(str(refusal)), metadata={"kind": refusal.kind}, allow_retries=refusal.kind == "system")

    return run


def on_each_side(context: dg.AssetExecutionContext, work: Callable[[SideName], Events]) -> Events:
    """Run the selected sides at once. One side's refusal does not hide what became of the other."""

    def gather(side: SideName) -> tuple[list[Any], Refusal | None]:
        events: list[Any] = []
        try:
            events.extend(work(side))
        except Refusal as refusal:
            return events, refusal
        return events, None

    keys = {*context.selected_asset_keys, *(check.asset_key for check in context.selected_asset_check_keys)}
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(gather, [side for side in SIDES if any(key.path[-1].endswith(side) for key in keys)]))
    for events, _ in results:
        yield from (event for event in events if _is_selected(context, event))
    if refusal := next((refusal for _, refusal in results if refusal), None):
        raise refusal


def _is_selected(context: dg.AssetExecutionContext, event: Any) -> bool:
    if isinstance(event, dg.AssetCheckResult):
        return dg.AssetCheckKey(event.asset_key, event.check_name) in context.selected_asset_check_keys  # type: ignore[arg-type]
    return event.asset_key in context.selected_asset_keys


def reported(key: dg.AssetKey, results: Iterable[CheckResult]) -> Iterator[dg.AssetCheckResult]:
    for result in results:
        severity = dg.AssetCheckSeverity.ERROR if result.blocking else dg.AssetCheckSeverity.WARN
        yield dg.AssetCheckResult(
            asset_key=key,
            check_name=result.name,
            passed=result.passed,
            severity=severity,
            description=mask(result.said),
        )


def stop_if_blocked(key: dg.AssetKey, results: Sequence[CheckResult], kind: type[Refusal] = DataError) -> Events:
    """If a blocking check failed, report every result and refuse."""
    if failed := [result for result in results if result.blocking and not result.passed]:
        yield from reported(key, results)
        raise kind("\n".join(f"The check {result.name} failed. {result.said}" for result in failed))


def governed_by(project: Project, plan: Plan, *deliveries: Delivery) -> dict[str, Any]:
    return {
        "trace id": plan.trace_id,
        "rule version": str(plan.terms.rule_version),
        "rule hash": plan.terms.rule_hash,
        "input hashes": {file.path: file.sha256 for delivery in deliveries for file in delivery.files},
        "operator": project.operator,
        "engine version": __version__,
        "replay": plan.is_replay,
    }
