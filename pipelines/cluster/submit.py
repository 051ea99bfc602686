"""Handing days to the daemon's queue, and following each until it is published or has failed for good."""

import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import dagster as dg
from dagster._core.code_pointer import ModuleCodePointer
from dagster._core.origin import JobPythonOrigin, RepositoryPythonOrigin
from dagster._core.remote_origin import ManagedGrpcPythonEnvCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from dagster._core.storage.tags import AUTO_RETRY_RUN_ID_TAG, PARTITION_NAME_TAG, WILL_RETRY_TAG
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._daemon.controller import all_daemons_live

from tieout.days.checkpoints import Checkpoints
from tieout.days.history import History
from tieout.days.revision import Revision
from tieout.errors import Refusal, SystemFault
from tieout.project import Project
from tieout.rulebook.versions import Rulebook

from ..runner import QUIET, day_job
from .launcher import ANSWER_SECONDS, OPERATOR, WORKER, keep_connections, open_cluster

#: The module that the daemon is started with, which is also its name for the code location.
DEFINITIONS = "tieout.pipelines.definitions"
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Ended:
    recon: str
    day: date
    worker: str | None
    result: Revision | Refusal


class Submitter:
    def __init__(self, project: Project) -> None:
        self._project = project
        instance, launcher = open_cluster(project)
        self._instance = keep_connections(instance)
        if not all_daemons_live(self._instance):
            raise SystemFault("Dagster's daemon is not running, so no day would start. Start it with `tieout ui`.")
        if not launcher.celery.control.ping(timeout=ANSWER_SECONDS, limit=1):
            raise SystemFault("No worker answers, so no day would start. Start one with `tieout worker`.")

    def run(self, days: Mapping[str, list[date]]) -> Iterator[Ended]:
        """In the order that they end. A day that needs the open lines of a failed one is not started."""
        jobs = {recon: day_job(self._project, recon, its_days) for recon, its_days in days.items()}
        chains = [(recon, chain) for recon, its_days in days.items() for chain in self._chains(recon, its_days)]
        waiting = {self._queue(jobs[recon], chain[0]): (recon, chain) for recon, chain in chains}
        while waiting:
            time.sleep(POLL_SECONDS)
            for run in self._instance.get_runs(dg.RunsFilter(run_ids=list(waiting))):
                if again := run.tags.get(AUTO_RETRY_RUN_ID_TAG):
                    waiting[again] = waiting.pop(run.run_id)
                elif self._is_over(run):
                    recon, (day, *later) = waiting.pop(run.run_id)
                    if run.is_success and later:
                        waiting[self._queue(jobs[recon], later[0])] = (recon, later)
                    yield Ended(recon, day, run.tags.get(WORKER), self._result(run, recon, day))

    def _chains(self, recon: str, days: list[date]) -> list[list[date]]:
        """New days of transactions follow one another. Positions, and days that are published, need no other."""
        published = set(History(self._project.store, recon).days())
        new = [day for day in days if day not in published]
        carried = [day for day in new if Rulebook(self._project.root, recon).rules_on(day).kind == "transactions"]
        alone = [[day] for day in days if day not in carried]
        return [carried, *alone] if carried else alone

    def _queue(self, job: dg.JobDefinition, day: date) -> str:
        location = ManagedGrpcPythonEnvCodeLocationOrigin(LoadableTargetOrigin(module_name=DEFINITIONS), DEFINITIONS)
        code = RepositoryPythonOrigin(sys.executable, ModuleCodePointer(DEFINITIONS, "definitions"))
        run = self._instance.create_run_for_job(
            job,
            run_config=QUIET,
            tags={PARTITION_NAME_TAG: str(day), OPERATOR: self._project.operator},
            remote_job_origin=RemoteJobOrigin(RemoteRepositoryOrigin(location, "__repository__"), job.name),
            job_code_origin=JobPythonOrigin(job.name, code),
        )
        self._instance.report_dagster_event(dg.DagsterEvent.job_enqueue(run), run.run_id)
        return run.run_id

    def _is_over(self, run: dg.DagsterRun) -> bool:
        """Dagster says whether it will try again just after it says that a run failed."""
        if run.status == dg.DagsterRunStatus.FAILURE and self._instance.run_retries_enabled:
            return run.tags.get(WILL_RETRY_TAG) == "false"
        return run.is_finished

    def _result(self, run: dg.DagsterRun, recon: str, day: date) -> Revision | Refusal:
        if run.is_success and (revision := History(self._project.store, recon).current(day)):
            return revision
        failures = self._instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_FAILURE)
        said = " ".join(failure.message for failure in failures) or "The run was stopped."
        return Checkpoints(self._project, recon, day, run.run_id).refusal() or SystemFault(said)
