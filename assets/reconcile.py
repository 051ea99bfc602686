"""Reconcile: match the two sides, check the result, and publish the day."""

from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from tieout.checks.balances import balances_continue, balances_proved
from tieout.checks.controls import control_totals, nothing_vanished, roll_forward, verdict
from tieout.checks.expectations import expectations
from tieout.database import prepare
from tieout.days.history import History
from tieout.days.opened import rules_of
from tieout.days.publish import pin, publish, reproduced
from tieout.days.reconcile import reconcile
from tieout.days.repeats import refuse_repeats
from tieout.days.revision import CheckResult, Outcome, Pins
from tieout.errors import HumanError
from tieout.fields import SIDES
from tieout.project import Project
from tieout.rulebook.rules import Rules

from .figures import day_figures, top_breaks
from .handover import Reconciled, side_of
from .lineage import break_columns
from .stage import Events, Recon, governed_by, masked, reported, stop_if_blocked

CHECKS = {
    "control_totals": "What went in came out, and the two sides' difference is all in breaks or tolerance.",
    "roll_forward": "Open breaks roll forward: opening plus new less cleared equals closing.",
    "balances_continue": "Each stated opening balance is the last closing one.",
    "balances_proved": "Warns where the open lines do not explain the difference between the sides' balances.",
    "nothing_vanished": "Warns of lines that a month-to-date file gave before and no longer holds.",
    "expectations": "The expectations that the rules state. Each warns or blocks, as the rules say.",
    "reproduced": "A published day, run again from its pinned inputs and rules, reaches the same digest.",
}


def reconcile_asset(recon: Recon) -> dg.AssetsDefinition:
    key, sides = recon.key("reconcile"), {side: recon.key("normalize", side) for side in SIDES}
    upstream: list[Any] = [*sides.values()]
    if recon.rules.kind == "transactions":
        yesterday = dg.TimeWindowPartitionMapping(
            start_offset=-1, end_offset=-1, allow_nonexistent_upstream_partitions=True
        )
        upstream.append(dg.AssetDep(key, partition_mapping=yesterday))
    said = f"{recon.rules.title}. Each line of the two sides is matched, or is in a break."
    columns = break_columns(recon.rules, sides)

    @dg.multi_asset(
        name=f"{recon.group}_reconcile",
        specs=[recon.spec("reconcile", deps=upstream, description=said, metadata=columns, kinds={"duckdb"})],
        check_specs=recon.checks(("reconcile",), CHECKS),
    )
    @masked
    def asset(context: dg.AssetExecutionContext, project: dg.ResourceParam[Project], duckdb: DuckDBResource) -> Events:
        checkpoints, history = recon.checkpoints(context, project), History(project.store, recon.name)
        objects = project.store.objects
        with checkpoints.step("reconcile") as step:
            (left, left_read), (right, right_read) = (side_of(checkpoints, side) for side in SIDES)
            step.plan = plan = left.plan
            if plan.terms != right.plan.terms:
                raise HumanError("The two sides were ingested under different rules. Run the whole day again.")
            pins = pin(project, plan, left.delivery, right.delivery)
            rules = rules_of(objects, plan.terms)
            normalized = dict(zip(SIDES, (left_read.normalized, right_read.normalized), strict=True))
            inputs = [file.sha256 for side in SIDES for file in pins.side(side).files]
            inputs += [table for side in SIDES for table in normalized[side].tables.values()]
            with objects.flushing(inputs), duckdb.get_connection() as connection, prepare(connection) as database:
                if not plan.is_replay and plan.request.mode != "follow":
                    for side in SIDES:
                        refuse_repeats(database, history, pins, rules, side, normalized[side])
                outcome = reconcile(database, objects, pins, normalized)
                top = {"top breaks": top_breaks(database, rules)}

            checks = _controls(pins, rules, outcome, is_published=plan.revision > 1)
            if plan.is_replay:
                revision, faults = reproduced(project, plan, outcome)
                # Expectations look at other days, which may have changed since. Their result is pinned.
                pinned = [check for check in revision.checks if check.name == "expectations"]
                checks += pinned or [verdict("expectations", [], "No result was pinned.", blocking=False)]
                checks.append(
                    verdict("reproduced", faults, f"Reproduced under the rules of {plan.terms.rule_version}.")
                )
                yield from stop_if_blocked(key, checks)
            else:
                checks.append(expectations(history, pins, rules, outcome))
                yield from stop_if_blocked(key, checks)
                earlier = (*left.checks, *right.checks, *left_read.checks, *right_read.checks)
                revision = publish(project, plan, pins, outcome, (*earlier, *checks))
                checks.append(verdict("reproduced", [], "Newly published, so there was nothing to reproduce."))
            step.result, step.detail = Reconciled(plan=plan), {"digest": outcome.digest}
            step.status = "reproduced" if plan.is_replay else "done"
        metadata = day_figures(revision) | top | governed_by(project, plan, pins.left, pins.right)
        yield dg.MaterializeResult(asset_key=key, metadata=metadata, data_version=dg.DataVersion(outcome.digest))
        yield from reported(key, checks)

    return asset


def _controls(pins: Pins, rules: Rules, outcome: Outcome, is_published: bool) -> list[CheckResult]:
    return [
        control_totals(pins, outcome),
        roll_forward(outcome),
        balances_continue(pins, rules, outcome.balances, is_published),
        balances_proved(rules, outcome.balances),
        nothing_vanished(outcome),
    ]
