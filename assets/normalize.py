"""Normalize: each side's lines, typed and checked."""

import dagster as dg

from tieout.checks.controls import rows_accounted
from tieout.checks.lines import LineChecks
from tieout.days.checkpoints import Checkpoints
from tieout.days.normalize import normalize
from tieout.days.opened import rules_of
from tieout.fields import SIDES, SideName
from tieout.project import Project

from .handover import Ingested, Read
from .lineage import line_columns
from .stage import Events, Recon, governed_by, masked, on_each_side, reported, stop_if_blocked

CHECKS = {
    "rows_accounted": "Every row of every file is a line, or is listed as excluded or skipped.",
    "format": "Every line has its required fields, of the right types.",
    "amount_range": "Amounts are in range. It only warns, unless the rules set limits.",
    "date_logic": "Dates are near the business date and in order. It only warns, unless the rules set limits.",
}


def normalize_assets(recon: Recon) -> dg.AssetsDefinition:
    def spec(side: SideName) -> dg.AssetSpec:
        said = f"The lines of {recon.rules.side(side).name} in standard fields, with exact amounts and real dates."
        columns = line_columns(recon.rules.side(side), recon.key("ingest", side))
        upstream = [recon.key("ingest", side)]
        return recon.spec("normalize", side, deps=upstream, description=said, metadata=columns, kinds={"parquet"})

    @dg.multi_asset(
        name=f"{recon.group}_normalize",
        specs=[spec(side) for side in SIDES],
        check_specs=[spec for side in SIDES for spec in recon.checks(("normalize", side), CHECKS)],
        can_subset=True,
    )
    @masked
    def asset(context: dg.AssetExecutionContext, project: dg.ResourceParam[Project]) -> Events:
        checkpoints = recon.checkpoints(context, project)

        def one(side: SideName) -> Events:
            key = recon.key("normalize", side)
            with checkpoints.step(f"normalize {side}") as step:
                ingested = checkpoints.load(f"ingest {side}", Ingested)
                step.plan, step.key = ingested.plan, ingested.key
                resumed = _resumed(checkpoints, side, ingested)
                step.result = read = resumed or _read(project, side, ingested)
                yield from stop_if_blocked(key, read.checks)
                counts = {
                    name: sum(getattr(count, name) for count in read.normalized.counts)
                    for name in ("lines", "excluded", "skipped")
                }
                step.status, step.detail = "resumed" if resumed else "done", counts
            governance = governed_by(project, ingested.plan, ingested.delivery)
            yield dg.MaterializeResult(asset_key=key, metadata=counts | governance)
            yield from reported(key, read.checks)

        yield from on_each_side(context, one)

    return asset


def _resumed(checkpoints: Checkpoints, side: SideName, ingested: Ingested) -> Read | None:
    """A replay reads the files again: that is what it is for."""
    read = None if ingested.plan.is_replay else checkpoints.reusable(f"normalize {side}", ingested.key, Read)
    conditions = map(checkpoints.project.store.objects.condition, read.normalized.tables.values() if read else ())
    return read if set(conditions) == {"intact"} else None


def _read(project: Project, side: SideName, ingested: Ingested) -> Read:
    objects, terms = project.store.objects, ingested.plan.terms
    line_checks = LineChecks(rules_of(objects, terms).checks, terms.date, side)
    normalized = normalize(objects, terms, side, ingested.delivery, line_checks)
    checks = (rows_accounted(objects, side, ingested.delivery, normalized), *line_checks.results())
    return Read(key=ingested.key, normalized=normalized, checks=checks)
