import shutil
from datetime import date

from books import FRI, MON, PLAIN, THU, TUE, WED

from tieout.store.schema import periods

REVISIONS = "select max(revision) from runs group by date order by date"


def test_a_corrected_file_reaches_later_days_under_their_own_files_and_both_answers_replay(published):
    signed = published.digest(MON)
    published.file("sub", MON, "S1,A,100 / S2,B,50")
    published.file("sub", WED, "S4,D,9")
    said = " ".join(published.ok("restate", MON, "--reason", "Sent whole").split())
    assert "replaces the file that was read before" in said and "breaks 1 → 0, difference 50.00 → 0.00" in said
    assert "G2 B 50 left_only matched" in said and f"{WED} followed as revision 2" in said
    assert published.sql("select date, difference::double from breaks") == [(WED, "-0.5")]
    assert published.one(f"select reason from runs where date = '{TUE}' and current") == f"Follows {MON}: Sent whole"
    replayed = published.ok("replay", MON)
    assert signed in replayed and published.digest(MON) in replayed
    published.ok("verify")


def test_what_a_revision_changed_is_shown_afterwards_from_the_store_or_a_bundle(published):
    assert "replaced nothing" in published.ok("changes", WED)
    published.file("sub", WED, "S7,X,1 / S4,D,9.25")
    published.ok("restate", WED, "--reason", "Sent again", "--operator", "second")
    published.ok("bundle", WED, "-o", published.root / "day.zip")
    for source in (WED, published.root / "day.zip"):
        said = " ".join(published.ok("changes", source).split())
        assert f"r {WED} revision 2, by second" in said and "Sent again Replaces revision 1" in said
        assert "Lines that differ: 1 added, 1 other values." in said
        assert "2 S7 X 1.00 right_only added" in said
        assert "3 S4 D 9.25 amount_break amount_break other values amount 9.5 → 9.25" in said


def test_of_equal_lines_only_the_one_that_went_is_a_change_and_new_partners_are_one(books):
    books.match(PLAIN, "G,A,1 / G,A,1 / G,A,2 / G5,B,5 / G6,B,6", "S1,A,4 / S5,B,11")
    books.day(MON, "G,A,2 / G,A,1 / G5,B,5 / G7,B,6", "S1,A,4 / S5,B,11")
    books.publish(MON, mode="restate", reason="Sent again")
    assert "1 added, 3 other bucket, 2 other partners, 2 removed." in books.ok("changes", MON)


def test_later_days_stay_when_what_they_open_with_is_the_same(published):
    published.file("sub", TUE, "S3,C,3 / S9,C,4")
    published.ok("restate", TUE, "--reason", "Two fills")
    assert published.numbers(REVISIONS) == [1, 2, 1]


def test_a_rule_that_was_wrong_from_the_start_is_put_right_on_the_pinned_files(published):
    published.rules(tolerance={"amount": 1})
    for file in published.root.glob("inbox/*/*.csv"):
        file.unlink()
    assert f"the rules of {MON}" in published.ok("restate", MON, "--to", FRI, "--reason", "Agreed tolerance")
    assert published.buckets(WED) == {"G2": "left_only", "G4": "matched", "S4": "matched"}


def test_a_day_that_no_rule_file_governs_keeps_its_pinned_rules(published):
    shutil.rmtree(published.root / "rules")
    published.file("gl", WED, "G4,D,9.25")
    assert "keeps the rules that it pinned" in published.ok("restate", WED, "--reason", "Sent again")
    published.rules(effective=THU, tolerance={"amount": 1})
    assert "revision 2 stands" in published.ok("restate", WED, "--reason", "Thursday's rules are not Wednesday's")
    assert published.numbers(f"select difference from breaks where date = '{WED}' order by 1") == [-0.25, 50]


def test_positions_are_restated_alone_and_those_not_published_that_day_are_left_out(published):
    published.rules(recon="held", kind="positions")
    published.publish(TUE, "held")
    assert "held" not in published.ok("restate", MON, "--reason", "Nothing has changed")
    published.publish(WED, "held")
    published.file("sub", TUE, "S3,C,8")
    published.ok("restate", TUE, "--recon", "held", "--reason", "Sent again")
    assert published.sql("select recon, date from runs where revision = 2") == [("held", TUE)]


def test_a_side_can_be_found_to_have_sent_nothing(published):
    (published.root / f"inbox/sub/{WED}.csv").unlink()
    assert "sub is recorded as having sent nothing" in published.ok("restate", WED, "--no-file", "sub", "--reason", "x")
    assert published.buckets(WED) == {"G2": "left_only", "G4": "left_only"}


def test_one_that_is_cut_short_shows_stops_new_days_and_is_finished(published):
    published.file("sub", MON, "S1,A,100 / S2,B,50")
    published.file("gl", TUE, "G3,C,seven")
    published.day(THU, "G5,E,1", "S5,E,1")
    assert "restate --finish" in published.refused("restate", MON, "--to", TUE, "--reason", "Sent again")
    assert "cut short" in published.refused("run", THU) and "cut short" in published.ok("verify")
    assert "cut short" in published.refused("bundle", MON)
    published.file("gl", TUE, "G3,C,7")
    assert f"{MON} is unchanged" in published.ok("restate", "--finish")
    assert published.numbers(REVISIONS) == [2, 2, 2]
    assert "cut short" not in published.ok("verify")
    assert "No restatement" in published.ok("restate", "--finish")


def test_one_that_is_refused_before_it_changes_anything_holds_nothing_up(published):
    published.file("gl", WED, "G4,D,nine")
    assert "--finish" not in published.refused("restate", WED, "--reason", "Sent again")
    assert "No restatement" in published.ok("restate", "--finish")


def test_an_earlier_first_day_is_put_in_only_with_the_day_that_follows_it(published):
    friday = "2026-02-27"
    published.rules(effective=friday)
    published.day(friday, "", "S0,B,50")
    assert f"--to {MON}" in published.refused("restate", friday, "--reason", "Earlier start")
    published.ok("restate", friday, "--to", MON, "--reason", "Earlier start")
    assert published.buckets(MON)["G2"] == "matched" and "G2" not in published.buckets(WED)


def test_it_needs_a_reason_a_published_day_and_an_open_period(published):
    assert published.call("restate", MON, "--reason", " ").exit_code == 2
    assert "nothing to restate" in published.refused("restate", THU, "--reason", "x")
    with published.project.store.records.writing() as connection:
        connection.execute(periods.insert().values(id=1, recon="r", date=date.fromisoformat(TUE), body={}))
    assert "closed period" in published.refused("restate", MON, "--to", WED, "--reason", "x")
    assert published.one("select count(*) from journal where action = 'restate'") == "0"
