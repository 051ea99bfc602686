"""Runs days in this process, through the same job that the Dagster UI launches."""

from collections.abc import Iterable
from datetime import date

import dagster as dg
from dagster._core.events import RunFailureReason

from tieout.days.checkpoints import Checkpoints
from tieout.days.history import History
from tieout.days.plan import Request
from tieout.days.revision import Revision
from tieout.errors import SystemFault
from tieout.interrupts import stop_if_interrupted
from tieout.project import Project

from .build import build, describe, job_name
from .instance import open_instance

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def day_job(project: Project, recon: str, days: Iterable[date]) -> dg.JobDefinition:
    """`days` are those that it will be asked for, so that each has a partition."""
    return build(project, [describe(project, recon, days)]).resolve_job_def(job_name(recon))


class Runner:
    """For one reconciliation."""

    def __init__(self, project: Project, recon: str, days: Iterable[date], instance: dg.DagsterInstance | None = None):
        self.project, self.recon = project, recon
        self._job, self._instance = day_job(project, recon, days), instance or open_instance(project)

    def run(self, day: date, request: Request | None = None) -> Revision:
        """The day's current revision once the run is done. A refusal is raised with its whole message."""
        stop_if_interrupted()
        asked = {"request": dg.ResourceDefinition.hardcoded_resource(request)} if request else None
        result = self._job.execute_in_process(
            QUIET, self._instance, partition_key=str(day), raise_on_error=False, resources=asked
        )
        revision = History(self.project.store, self.recon).current(day)
        if result.success and revision:
            return revision
        endings = [event.job_failure_data.failure_reason for event in result.all_events if event.is_run_failure]
        if RunFailureReason.UNEXPECTED_TERMINATION in endings:
            raise KeyboardInterrupt
        failures = [event.step_failure_data.error for event in result.get_step_failure_events()]
        said = " ".join(error.message.strip() for error in failures if error) or "The run was stopped."
        raise Checkpoints(self.project, self.recon, day, result.run_id).refusal() or SystemFault(said)
