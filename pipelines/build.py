"""Builds a project's Dagster definitions: for each reconciliation, its assets, job, schedule and sensor."""

from collections.abc import Iterable
from datetime import date

import dagster as dg
from dagster_duckdb import DuckDBResource

from tieout.assets.ingest import ingest_assets
from tieout.assets.normalize import normalize_assets
from tieout.assets.reconcile import reconcile_asset
from tieout.assets.stage import Recon, group_of
from tieout.assets.trace import trace_asset
from tieout.assets.workbook import workbook_asset
from tieout.database import CONFIG
from tieout.days.history import History
from tieout.days.opened import rules_of
from tieout.days.plan import Request
from tieout.errors import Refusal
from tieout.project import Project
from tieout.rulebook.versions import Rulebook

from .notices import notices_sensor
from .partitions import daily_partitions
from .patrol import daily_patrol, patrol_job
from .triggers import arrival_sensor, daily_schedule
from .upkeep import hourly_upkeep, upkeep

STAGES = (ingest_assets, normalize_assets, reconcile_asset, trace_asset, workbook_asset)


class DayRequest(dg.ConfigurableResource[Request]):
    """What a person can say about a day in the launchpad."""

    no_file: list[str] = []  # noqa: RUF012
    accept_repeat: list[str] = []  # noqa: RUF012
    accept_jump: list[str] = []  # noqa: RUF012
    reason: str | None = None

    def create_resource(self, context: dg.InitResourceContext) -> Request:
        return Request(
            no_file=tuple(self.no_file),
            accept_repeat=tuple(self.accept_repeat),
            accept_jump=tuple(self.accept_jump),
            reason=self.reason,
        )


def job_name(recon: str) -> str:
    return f"{group_of(recon)}_day"


def describe(project: Project, name: str, also: Iterable[date] = ()) -> Recon:
    """A published day stays visible, and can be replayed, even if the rule files are broken or gone."""
    history = History(project.store, name)
    known = [*history.days(), *also]
    try:
        rulebook = Rulebook(project.root, name)
        rules = rulebook.rules_on(date.max)
        return Recon(name, rules, daily_partitions(rulebook, known, rules.timezone))
    except Refusal:
        if not (newest := history.before(date.max)):
            raise
    rules = rules_of(project.store.objects, newest[0].pins.terms)
    return Recon(name, rules, daily_partitions(None, known, rules.timezone))


def build(project: Project, recons: Iterable[Recon]) -> dg.Definitions:
    recons = list(recons)
    jobs = [
        dg.define_asset_job(job_name(recon.name), dg.AssetSelection.groups(recon.group), description=recon.rules.title)
        for recon in recons
    ]
    triggered = list(zip(recons, jobs, strict=True))
    return dg.Definitions(
        assets=[stage(recon) for recon in recons for stage in STAGES],
        jobs=[*jobs, patrol_job, upkeep],
        schedules=[*(daily_schedule(project, recon, job) for recon, job in triggered), daily_patrol, hourly_upkeep],
        sensors=[*(arrival_sensor(project, recon, job) for recon, job in triggered), notices_sensor(project)],
        resources={
            "project": dg.ResourceDefinition.hardcoded_resource(project, "The project's rules, settings and store."),
            "request": DayRequest(),
            "duckdb": DuckDBResource(
                database=":memory:", connection_config=CONFIG | {"memory_limit": f"{project.settings.memory_mib}MiB"}
            ),
        },
        executor=dg.in_process_executor,  # a day's stages follow one another, so more processes only add start-up time
    )
