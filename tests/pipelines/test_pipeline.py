"""The assets as Dagster runs them, from the command line and one stage at a time, as a backfill may."""

import json
import os
import signal
from contextlib import suppress
from datetime import UTC, date, datetime

import dagster as dg
import pytest
from books import FRI, MON, PLAIN, TUE, WED, Books, source

from tieout import interrupts
from tieout.days.reconcile import reconcile
from tieout.pipelines.build import build, describe
from tieout.pipelines.definitions import definitions as loaded
from tieout.pipelines.instance import dagster_home, open_instance


def definitions(books):
    project = books.project
    return build(project, [describe(project, "r")])


def materialize(books, day, *stages):
    keys = [dg.AssetKey(["r", stage.replace(" ", "_")]) for stage in stages]
    job = definitions(books).resolve_job_def("r_day")
    return job.execute_in_process(partition_key=day, asset_selection=keys or None, raise_on_error=False)


def test_a_run_shows_in_dagster_with_what_governed_it(books):
    books.rules("id,reference,currency,amount")
    books.day(MON, "G1,A,EUR,5 / G2,B,EUR,70", "S1,A,EUR,5")
    assert "66.66% matched, 1 break." in books.ok("run", MON, "--operator", "preparer")
    instance = open_instance(books.project)
    keys = instance.get_asset_keys()
    assert len(keys) == 7 and "enabled: false" in (dagster_home(books.project) / "dagster.yaml").read_text()
    for key in keys:
        made = instance.get_latest_materialization_event(key).asset_materialization
        shown = {name: entry.value for name, entry in made.metadata.items()}
        assert (made.partition, shown["trace id"], shown["rule version"]) == (MON, "20260302-r-001", MON)
        assert shown["operator"] == "preparer" and shown["input hashes"]
        if key.path[-1] == "reconcile":
            assert (shown["breaks"], shown["gross difference EUR"]) == (1, 70)
            assert shown["top breaks"].records[0].data["bucket"] == "gl only"


def test_a_refusal_is_whole_on_the_command_line_and_masked_in_every_log(books):
    books.rules()
    books.day(MON, "G1,A,4471.2O", "S1,A,1,2")
    said = books.refused("run", MON)
    assert "4471.2O" in said and f"inbox/sub/{MON}.csv" in said and "(data)" in said
    instance = open_instance(books.project)
    logged = "".join(map(dg.serialize_value, instance.all_logs(instance.get_runs()[0].run_id)))
    logged += json.dumps(books.sql("select detail from journal"))
    assert "row 2" in logged and "4471" not in logged
    assert books.sql("from runs") == []


def test_a_failed_check_stops_the_day_even_when_later_stages_run_on_their_own(books):
    books.rules(checks={"amount_range": {"max": 100}})
    books.day(MON, "G1,A,500", "S1,A,5")
    first = materialize(books, MON)
    failed = [
        (check.asset_key.path[-1], check.check_name)
        for check in first.get_asset_check_evaluations()
        if not check.passed
    ]
    assert failed == [("normalize_left", "amount_range")]
    assert not any(materialize(books, MON, stage).success for stage in ("reconcile", "trace", "workbook"))
    assert books.sql("from runs") == []


def test_stages_can_run_apart_but_not_on_a_stale_input(books):
    books.rules()
    books.day(MON, "G1,A,5", "S1,A,5")
    assert materialize(books, MON, "ingest left", "ingest right", "normalize left", "normalize right").success
    books.file("gl", MON, "G1,A,6")
    assert materialize(books, MON, "ingest left").success
    assert not materialize(books, MON, "reconcile").success
    assert materialize(books, MON, "normalize left", "reconcile").success
    assert books.sql("select difference from breaks") == [("1",)]


def test_a_backfill_of_a_published_day_replays_its_own_rules_and_warns_of_new_bytes(books):
    rules = books.rules()
    books.day(MON, "G1,A,5", "S1,A,7")
    digest = books.publish(MON).outcome.digest
    rules.write_text("not: [rules")
    books.file("gl", MON, "G1,A,7")
    result = materialize(books, MON)
    checks = {(check.asset_key.path[-1], check.check_name): check for check in result.get_asset_check_evaluations()}
    assert result.success and checks["reconcile", "reproduced"].description.startswith("Reproduced")
    assert [name for name, check in checks.items() if not check.passed] == [("ingest_left", "all_files_read")]
    assert books.sql("select digest from runs") == [(digest,)]
    assert "restate" in books.refused("run", MON)


def test_a_preview_works_through_earlier_days_and_keeps_nothing(books):
    books.rules()
    books.day(MON, "G1,A,5", "")
    books.day(TUE, "", "S1,A,7")
    assert "Amount break" in books.ok("preview", TUE)
    assert books.sql("from runs") == books.sql("from journal") == [] and list(books.root.glob("out/preview/**/*.xlsx"))


def test_one_reconciliations_refusal_does_not_stop_another(books):
    books.rules(recon="a", left=source("lost", PLAIN))
    books.rules(recon="b")
    books.rules(recon="later", effective=WED)
    books.day(MON, "G1,A,5", "S1,A,5")
    said = books.refused("run", MON)
    assert "a: Refused" in said and "later" not in said and books.sql("select recon from runs") == [("b",)]


def test_a_preview_follows_a_day_that_has_no_workbook(books):
    books.rules()
    books.day(MON, "G1,A,5", "")
    books.publish(MON)
    books.day(TUE, "", "S1,A,7")
    assert "Amount break" in books.ok("preview", TUE)


@pytest.fixture
def signals_noted(monkeypatch):
    monkeypatch.setattr(interrupts, "_pipes", [])
    monkeypatch.setattr(interrupts, "_received", bytearray())
    interrupts.note_signals()
    yield
    os.close(signal.set_wakeup_fd(-1))
    os.close(*interrupts._pipes)


@pytest.mark.parametrize("becomes", [KeyboardInterrupt(), ValueError("Connection is busy"), None])
def test_ctrl_c_stops_every_reconciliation_whatever_a_library_makes_of_it(books, monkeypatch, signals_noted, becomes):
    calls = []

    def interrupted(*arguments):
        calls.append(arguments)
        with suppress(dg.DagsterExecutionInterruptedError):
            signal.raise_signal(signal.SIGINT)
        if becomes:
            raise becomes
        return reconcile(*arguments)

    monkeypatch.setattr("tieout.assets.reconcile.reconcile", interrupted)
    books.rules(recon="a")
    books.rules(recon="b")
    books.day(MON, "G1,A,5", "S1,A,5")
    said = books.refused("run", MON)
    assert "Aborted" in said and "Failed" not in said and len(calls) == 1


def test_two_names_that_dagster_cannot_tell_apart_do_not_stop_it_loading(books, monkeypatch, caplog):
    books.rules(recon="a-b")
    books.rules(recon="a_b")
    monkeypatch.setenv("TIEOUT_PROJECT", str(books.root))
    assert {key.path[0] for key in loaded().resolve_all_asset_keys()} == {"a-b"} and "a_b is left out" in caplog.text


def test_partitions_are_business_days_and_every_published_day(books):
    books.rules(effective="2026-04-02", kind="positions")
    books.day("2026-04-03", "", "")
    books.publish("2026-04-03")
    books.rules(effective="2026-04-02", kind="positions", calendar="XNYS")
    keys = describe(books.project, "r").partitions.get_partition_keys(datetime(2026, 6, 1, tzinfo=UTC))
    assert keys[:3] == ["2026-04-02", "2026-04-03", "2026-04-06"] and "2026-05-25" not in keys


@pytest.mark.parametrize(("morning", "asked"), [(3, []), (7, [FRI]), (8, []), (9, []), (10, ["2026-03-09"])])
def test_the_schedule_asks_for_each_business_day_once(books, morning, asked):
    books.rules()
    books.day(MON, "", "")
    books.publish(MON)
    found = definitions(books)
    context = dg.build_schedule_context(
        scheduled_execution_time=datetime(2026, 3, morning, 6, tzinfo=UTC), repository_def=found.get_repository_def()
    )
    requests = found.resolve_schedule_def("r_each_morning").evaluate_tick(context).run_requests
    assert [request.partition_key for request in requests] == asked


def test_the_sensor_waits_until_files_stop_changing(books):
    books.rules()
    books.write("tieout.yaml", "quiet_seconds: 0")
    found, cursor, asked = definitions(books), None, []
    for left in ("G1,A,1", "G1,A,1 / G2,B,2", None):
        if left:
            books.day(MON, left, "")
        context = dg.build_sensor_context(cursor=cursor, definitions=found, instance=dg.DagsterInstance.ephemeral())
        tick = found.resolve_sensor_def("r_files_arrived").evaluate_tick(context)
        cursor = tick.cursor
        asked.append([date.fromisoformat(request.partition_key).day for request in tick.run_requests])
    assert asked == [[], [], [2]]


def test_a_project_folder_may_have_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    books = Books(tmp_path / "Q1 [final]? 100% O'Neil")
    assert books.once(PLAIN, "G1,A,5", "S1,A,5") == {"G1": "matched", "S1": "matched"}
    assert not open_instance(books.project).telemetry_enabled
    assert "use `tieout restate`" in books.refused("run", MON, "--no-file", "gl", "--reason", "Too late")
