import shutil
import subprocess
import sys

import duckdb
import pytest
from books import MON, THU, TUE, WED
from tampering import execute, flip_a_byte, forge, revision_of

from tieout.days import trace
from tieout.rulebook.limits import Tolerance
from tieout.tracing.trace import conclude


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_needs_only_the_store_changes_nothing_and_never_loads_dagster(published):
    for folder in ("inbox", "rules", "out"):
        shutil.rmtree(published.root / folder)
    before = everything_in(published.root)
    program = (
        "import sys; from tieout.cli import main; "
        f"main(['replay', '{MON}', '--to', '{WED}'], standalone_mode=False); assert 'dagster' not in sys.modules"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=published.root, env={"TZ": "Pacific/Kiritimati"}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode().count("with its trace") == 3
    assert published.digest(TUE) in done.stdout.decode()
    assert everything_in(published.root) == before


def test_an_engine_that_answers_otherwise_is_caught_with_the_lines_and_the_release(published, monkeypatch):
    monkeypatch.setattr(Tolerance, "of", lambda *_: Tolerance().quantity + 1)
    monkeypatch.setattr("tieout.audit.replay.__version__", "9.0")
    said = published.refused("replay", MON, "--to", WED)
    assert f"{MON} revision 1 reproduced" in said and f"{WED} revision 1 NOT reproduced" in said
    assert f"published the digest {published.digest(WED)}, and Tieout 9.0 gets" in said
    assert f"inbox/sub/{WED}.csv 2 S4 D 9.50 amount_break matched" in said


def test_a_damaged_input_is_named_as_damage(published):
    name = revision_of(published, TUE).pins.left.files[0].sha256
    flip_a_byte(published.project.store.objects.path(name))
    assert f"{name} in the store is damaged" in published.refused("replay", TUE)


def test_a_stored_table_that_the_inputs_do_not_give_is_caught(published):
    revision, objects = revision_of(published, TUE), published.project.store.objects
    with objects.scratch() as folder:
        honest = duckdb.read_parquet(str(objects.path(revision.outcome.tables["left_lines"])), hive_partitioning=False)
        honest.select("* replace ('G9' as id)").write_parquet(str(folder / "left_lines.parquet"))
        false = objects.keep_table(folder / "left_lines.parquet", "r", revision.date)
    forge(published, TUE, lambda body: body["outcome"]["tables"].update(left_lines=false))
    said = published.refused("replay", TUE)
    assert "rows of `left_lines` differ" in said and "1 other values" in said


def test_stored_figures_rules_and_plugins_are_held_to_what_was_pinned(published):
    forge(published, MON, lambda body: body["outcome"]["summary"].update(material=0))
    forge(published, TUE, lambda body: body["pins"]["terms"].update(rule_hash="0" * 64))
    forge(published, WED, lambda body: body["pins"]["terms"].update(plugins={"format:ledger": "2.1"}))
    said = published.refused("replay", MON, "--to", WED)
    assert "stored figures differ" in said and "rules do not have the hash" in said
    assert "Install version 2.1" in said and "3 of 3 revisions" in said


def test_opening_items_must_be_those_that_the_digest_stands_for(published):
    forge(published, TUE, lambda body: body["pins"]["opening"].update(table=None))
    assert "opening items are not those" in published.refused("replay", TUE)


def conclude_otherwise(monkeypatch, **columns):
    def otherwise(day):
        return {name: f"select {columns.get(name, '*')} from ({query})" for name, query in conclude(day).items()}

    monkeypatch.setattr(trace, "conclude", otherwise)


def test_a_trace_that_comes_out_otherwise_fails_unless_it_is_left_out(published, monkeypatch):
    conclude_otherwise(monkeypatch, verdicts="* replace ('fee' as proved_cause)")
    assert "the trace proves other causes" in published.refused("replay", MON)
    assert "1 revision reproduced" in published.ok("replay", MON, "--no-trace")


def test_a_release_that_words_a_trace_otherwise_or_reports_more_still_reproduces(published, monkeypatch):
    other = "'Other words.' as explanation, ['Other words.'] as steps, 'fee' as suspected_cause"
    conclude_otherwise(monkeypatch, verdicts=f"* replace ({other}), 1 as added", entries="*, 1 as added")
    forge(published, WED, lambda body: body["outcome"]["tables"].pop("roll_forward"))
    forge(published, WED, lambda body: body["outcome"]["summary"].pop("roll_forward"))
    assert "with its trace" in published.ok("replay", WED)


@pytest.mark.parametrize(
    "statement",
    [
        "delete from revisions where date = ?",
        "update revisions set body = 'x' where date = ?",
        "update revisions set body = replace(body, 'first', 'other') where date = ?",
        "delete from attachments where kind = 'trace' and date = ?",
    ],
)
def test_a_changed_or_deleted_record_is_never_passed_over(published, statement):
    execute(published, statement, WED)
    assert f"r, {WED}, revision 1) was changed or deleted" in published.refused("replay", TUE, "--to", WED)


def test_nothing_to_replay_is_a_refusal(published):
    assert "No day is published" in published.refused("replay", THU)
    assert "no such revision" in published.refused("replay", MON, "--revision", 2)
    assert published.call("replay", "monday").exit_code == published.call("replay", "gone.zip").exit_code == 2
