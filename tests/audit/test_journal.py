import json

from books import MON, TUE, WED

from tieout.store import journal


def asked(books, *arguments):
    return json.loads(books.ok("journal", *arguments, "--format", "json"))


def test_it_is_asked_by_trace_person_date_and_action(published):
    steps = asked(published, "--trace", "20260303-r-001")
    assert {step["date"] for step in steps} == {TUE}
    assert all(step["elapsed_ms"] is not None for step in steps if step["action"].startswith("stage"))
    published.ok("bundle", MON, "--operator", "Second")
    assert [entry["action"] for entry in asked(published, "--by", "second")] == ["bundle"]
    assert [entry["date"] for entry in asked(published, "--date", TUE, "--to", WED, "--action", "publish")] == [
        TUE,
        WED,
    ]
    assert "No entry fits" in published.ok("journal", "--action", "%")
    assert "stage workbook" in published.ok("journal", "--last", 2)


def test_a_break_leads_to_its_history_and_back_to_its_file_and_row(published):
    name = published.one(f"select break_id from breaks where date = '{MON}'")
    journal.record(published.project.store.records, journal.Entry(operator="x", action="decision", break_id=name))
    actions = [entry["action"] for entry in asked(published, "--break", name)]
    assert actions == ["publish", "trace", "workbook"] * 3 + ["decision"]
    [line] = asked(published, "--break", name, "--date", WED, "--rows")
    assert (line["path"], line["read_on"]) == (f"inbox/gl/{MON}.csv", MON)
    original = (published.root / ".tieout" / line["stored_as"]).read_text().splitlines()
    assert original[line["row_number"] - 1] == "G2,B,50"
    said = published.ok("journal", "--break", name)
    assert said.count(f"inbox/gl/{MON}.csv") == 1 and "20260302-r-001 to 20260304-r-001" in said
    assert "has the break" in published.refused("journal", "--break", "B' or true --")
