import shutil
from datetime import timedelta

import pytest
from books import MON, THU, TUE, WED, Books
from tampering import execute, flip_a_byte, forge, revision_of

from tieout.audit.leftovers import clean
from tieout.audit.verify import verify_new
from tieout.pipelines.build import build
from tieout.store import journal

AT_ONCE = timedelta(0)


@pytest.mark.parametrize(
    "statement, named",
    [
        ("update journal set operator = 'other' where entry = 3", "Entry 3 of the journal"),
        ("update journal set detail = '{' where entry = 3", "Entry 3 of the journal"),
        ("update journal set date = 'never' where entry = 3", "Entry 3 of the journal"),
        ("delete from journal where entry in (2, 3)", "lost entries 2 to 3"),
        ("delete from journal where entry = (select max(entry) from journal)", "for the stage workbook"),
        (f"delete from journal where date = '{WED}'", f"`revisions` (r, {WED}, revision 1) is not in the journal"),
        (f"delete from revisions where date = '{WED}'", f"(publish, r, {WED}, revision 1) was changed or deleted"),
        ("update revisions set body = replace(body, '\"first\"', '\"other\"')", f"`revisions` (r, {MON}, revision 1)"),
        (f"update revisions set body = 'x' where date = '{TUE}'", f"`revisions` (r, {TUE}, revision 1)"),
        (f"update revisions set revision = 2 where date = '{TUE}'", f"`revisions` (r, {TUE}, revision 2)"),
        ("delete from attachments where id = 1", f"(trace, r, {MON}, revision 1) was changed or deleted"),
        ("update attachments set kind = 'workbook' where id = 1", "`attachments` (workbook"),
        ("update attachments set id = 99 where id = 1", "out of the journal's order"),
        (f"insert into sign_offs values (1, 'r', '{MON}', '{{}}')", f"`sign_offs` (r, {MON}) is not in the journal"),
        (f"delete from files where date = '{TUE}'", f"index of files lacks inbox/gl/{TUE}.csv"),
        ("update files set likeness = null", "index of files has a wrong row"),
    ],
)
def test_an_edited_added_or_deleted_row_is_named(published, statement, named):
    execute(published, statement)
    assert named in published.refused("verify")


def test_damaged_lost_and_orphaned_files_are_named(published):
    objects, pins = published.project.store.objects, revision_of(published, TUE).pins
    orphan = objects.keep_bytes(b"left by a refused run")
    assert "No record names 1 stored file" in published.ok("verify")
    flip_a_byte(objects.path(pins.left.files[0].sha256))
    flip_a_byte(objects.path(orphan))
    objects.path(pins.right.files[0].sha256).unlink()
    said = published.refused("verify")
    assert f"(inbox/gl/{TUE}.csv) is damaged. 20260303-r-001 needs it" in said
    assert f"(inbox/sub/{TUE}.csv) is lost" in said and f"{orphan} is damaged. No record needs it" in said


def test_only_a_head_kept_elsewhere_exposes_a_journal_that_was_written_anew(published):
    _, head = journal.head(published.project.store.records)
    assert f"{head} is entry" in published.ok("verify", "--head", head.upper())
    forge(published, MON, lambda body: body.update(operator="other"))
    published.ok("verify")
    assert "rewritten or cut back" in published.refused("verify", "--head", head)


def test_a_day_that_does_not_open_with_what_the_last_left_is_named(published):
    forge(published, TUE, lambda body: body["pins"].update(opening={}))
    assert f"{TUE} does not open with what {MON} left open" in published.refused("verify")


def test_a_remote_store_is_checked_itself_and_not_through_the_copy_here(published):
    remote, name = published.root / "remote", revision_of(published, MON).pins.left.files[0].sha256
    for part in ("files", "tables"):
        shutil.copytree(published.root / ".tieout" / part, remote / part)
    published.write("tieout.yaml", f"store: {{files: 'file://{remote}'}}")
    published.ok("verify")
    flip_a_byte(remote / "files" / name[:2] / name)
    assert f"(inbox/gl/{MON}.csv) is damaged" in published.refused("verify")


def test_the_hourly_job_hashes_what_is_new_and_fails_on_damage(published):
    project = published.project
    job = build(project, []).resolve_job_def("upkeep")
    assert job.execute_in_process().success
    head = journal.head(project.store.records)
    assert verify_new(project.store, "hourly").files == 0 and journal.head(project.store.records) == head
    name = project.store.objects.keep_bytes(b"new")
    journal.record(project.store.records, journal.Entry(operator="x", action="note", artifacts=(name,)))
    flip_a_byte(project.store.objects.path(name))
    assert not job.execute_in_process(raise_on_error=False).success
    assert verify_new(project.store, "hourly").faults


def test_clean_up_takes_a_refused_runs_leftovers_once_they_are_old_and_nothing_else(published):
    store = published.project.store
    published.day(THU, "G5,E,five", "S5,E,5")
    published.refused("run", THU)
    history = store.objects.listing()
    published.day(THU, "G5,E,5", "S5,E,5")
    published.ok("run", THU)
    stranger = store.objects.keep_bytes(b"of a run that these records never saw")
    published.write(".tieout/scratch/dead/half", "written")
    with store.objects.scratch():
        assert "under way" in published.refused("clean")
    assert "1 scratch folder, 0 checkpoints and 0 files" in published.ok("clean")
    cleaned = clean(store, "hourly", AT_ONCE)
    assert (cleaned.checkpoints, cleaned.files) == (4, 1)
    assert len(history - store.objects.listing()) == 1 and stranger in store.objects.listing()
    published.ok("verify")


def test_lost_records_are_a_fault_and_never_make_history_a_leftover(published):
    (published.root / ".tieout/records.db").unlink()
    assert f"tables of r {WED}, and the journal knows of no such run" in published.refused("verify")
    assert clean(published.project.store, "hourly", AT_ONCE).files == 0


def test_nothing_is_cleaned_while_the_records_are_damaged(published):
    execute(published, "update journal set artifacts = '[]'")
    assert "Nothing was removed" in published.refused("clean")


def test_a_backup_is_restored_into_an_empty_folder_and_into_no_other_that_is_not_a_project(published, tmp_path_factory):
    backup, other = tmp_path_factory.mktemp("backup"), Books(tmp_path_factory.mktemp("other"))
    published.ok("backup", backup)
    other.write("notes.txt", "Not books")
    assert "not a Tieout project" in other.refused("restore", backup)
    new = Books(other.root / "new")
    new.ok("restore", backup)
    assert new.ok("verify") == published.ok("verify")
