"""The project's Dagster instance, which the command line and the UI share."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy as sa
import yaml
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.runs import SqliteRunStorage

from tieout.errors import RuleError
from tieout.model import fingerprint
from tieout.project import STORE, Project
from tieout.settings import from_environment


@cache
def _engine(url: str) -> sa.Engine:
    """Dagster makes a new engine and connection for every event, which costs more than a small day's own work."""
    engine = sa.create_engine(url, connect_args={"timeout": 60})
    # Its logs are in write-ahead mode, where this can lose the last events in a power cut but cannot corrupt them.
    sa.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
    return engine


class EventLog(ConsolidatedSqliteEventLogStorage):
    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with _engine(self._conn_string).begin() as connection:
            yield connection

    @cache  # noqa: B019
    def has_table(self, table_name: str) -> bool:
        return super().has_table(table_name)

    @cache  # noqa: B019
    def has_asset_key_col(self, column_name: str) -> bool:
        return super().has_asset_key_col(column_name)


class Runs(SqliteRunStorage):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        """Only a new database needs Dagster's migrations, which take long to load."""
        file = Path(config_value["base_dir"]) / "runs.db"
        return (
            cls(f"sqlite:///{file}", inst_data)
            if file.exists()
            else cls.from_local(inst_data=inst_data, **config_value)
        )

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        with _engine(self._conn_string).begin() as connection:
            yield connection


def dagster_home(project: Project) -> Path:
    if own := from_environment(project.settings.dagster_home):
        if not (project.root / Path(own).expanduser() / "dagster.yaml").is_file():
            raise RuleError(f"`dagster_home` in tieout.yaml is {own}, which holds no dagster.yaml. Add one.")
        return _plainly_named(project.root / Path(own).expanduser())
    (project.root / STORE / "dagster").mkdir(parents=True, exist_ok=True)
    home = _plainly_named(project.root / STORE / "dagster")
    stored = {"base_dir": str(home / "history")}
    wanted = yaml.safe_dump(
        {
            "telemetry": {"enabled": False},
            "nux": {"enabled": False},
            "event_log_storage": {"module": __name__, "class": EventLog.__name__, "config": stored},
            "run_storage": {"module": __name__, "class": Runs.__name__, "config": dict(stored)},
            "compute_logs": {
                "module": "dagster._core.storage.noop_compute_log_manager",
                "class": "NoOpComputeLogManager",
            },
            "concurrency": {"runs": {"max_concurrent_runs": 2}},
        }
    )
    file = home / "dagster.yaml"
    # It names its own folder, which may have moved.
    if not file.is_file() or file.read_text(encoding="utf-8") != wanted:
        file.write_text(wanted, encoding="utf-8")
    return home


def _plainly_named(home: Path) -> Path:
    """Dagster reads its home as a glob and as a URL. Under `Q1 [final]/` it would miss its settings, and turn
    telemetry on, so such a folder is reached through a link."""
    if not re.search(r"[\[?*%]", str(home)):
        return home
    link = Path.home() / ".cache" / "tieout" / fingerprint(str(home))[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home, target_is_directory=True)
    return link


def open_instance(project: Project) -> dg.DagsterInstance:
    with project.store.records.writing():  # two first runs must not both create Dagster's tables
        home = dagster_home(project)
        if project.settings.dagster_home:
            return dg.DagsterInstance.from_config(str(home))
        # Dagster takes a database that exists for a finished one, so what a killed first run left must go.
        unfinished = home / "being-created"
        if unfinished.exists() or not (home / "history").exists():
            unfinished.touch()
            shutil.rmtree(home / "history", ignore_errors=True)
        # Schedules are the daemon's, and opening their database would slow every run.
        settings = InstanceRef.from_dir(str(home))._replace(storage_data=None, schedule_storage_data=None)
        instance = dg.DagsterInstance.from_ref(settings)
        unfinished.unlink(missing_ok=True)
    return instance
