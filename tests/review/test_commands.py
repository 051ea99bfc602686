"""The command line, through Dagster and with real workbooks."""

import json

import spreadsheets
from books import MON, TUE


def test_a_range_that_was_refused_half_way_can_be_submitted_again(reviewed):
    reviewed.next_day()
    known = reviewed.pick("BIG", "FAR").break_ids
    assert f"2 breaks, until {MON}" in reviewed.ok("decide", "accept", MON, *known, "--reason", "Due", "--until", MON)
    month = ("signoff", "submit", "2026-03-01", "--to", "2026-03-31", "--reason", "All seen")
    assert f"{TUE} cannot be signed yet" in reviewed.refused(*month)
    reviewed.ok("decide", "accept", TUE, *known, "--reason", "Still due")
    assert f"{MON} is already submitted.\nYou submitted {TUE}" in reviewed.ok(*month)
    assert "UTC: All seen" in reviewed.ok("signoff", "status", TUE)
    assert "with the id “BIG” is not open" in reviewed.refused("decide", "list", MON, "BIG")


def test_a_day_goes_from_its_breaks_to_a_closed_period(reviewed):
    def run(name, *arguments):
        return reviewed.ok("--operator", name, *arguments)

    ids = {row["key"]: row["break_id"] for row in json.loads(reviewed.ok("decide", "list", MON, "--format", "json"))}
    assert "2 material breaks" in reviewed.ok("signoff", "status", MON)
    assert "you were shown" in reviewed.refused("decide", "accept", MON, ids["BIG"], "--reason", "x", "--seen", "old")
    assert "is not open on this day" in reviewed.refused("decide", "accept", MON, "B0", "--reason", "x")
    run("maker", "decide", "accept", MON, ids["BIG"], ids["FAR"], "--reason", "=Due on Friday", "--until", "2026-03-06")
    assert "=Due on Friday" in reviewed.workbook_text()["Decisions"]

    assert "waits for a second" in run("maker", "decide", "write-off", MON, ids["SHORT"], "--reason", "Bank charge")
    assert "second" in reviewed.ok("requests")
    assert "now at revision 2" in run("checker", "decide", "second", 2, "--reason", "Seen the advice")
    run("maker", "signoff", "submit", MON)
    run("checker", "signoff", "approve", MON)
    sheets = reviewed.workbook_text()
    assert "By hand | 1 write-off" in sheets["Cover"]
    assert "Prepared by | maker (self-declared)" in sheets["Cover"]
    assert "Approved by | checker (self-declared)" in sheets["Cover"]
    assert all(words in sheets["Decisions"] for words in ("Due on Friday", "Bank charge", "Seen the advice"))

    period = spreadsheets.sheets(reviewed.root / reviewed.ok("period", MON, MON).strip())
    assert spreadsheets.table(period["Days"], "Approved by") == [("checker (self-declared)",)]
    assert "Signed off | 1 of 1 day" in spreadsheets.text_of(period["Cover"])

    run("checker", "close", MON, "--recon", "r")
    assert "closed period" in reviewed.refused("restate", MON, "--reason", "Late file", "--recon", "r")
    assert "open after 2026-03-01" in run("checker", "reopen", MON, "--reason", "Late file", "--recon", "r")
    reviewed.ok("run", MON, "--recon", "r")
    assert ": signed" in reviewed.ok("signoff", "status", MON)
    reviewed.rules(reviewed.fields, materiality=2000)
    reviewed.ok("restate", MON, "--reason", "New materiality", "--recon", "r")
    status, sheets = reviewed.ok("signoff", "status", MON), reviewed.workbook_text()
    assert ": voided" in status and "material break" not in status
    assert all(words in sheets["Decisions"] for words in ("Due on Friday", "Bank charge"))
    assert reviewed.sql("select id from lines where pass = 'written off' order by id") == [("G4",), ("S4",)]
    reviewed.ok("replay", MON)
    reviewed.ok("verify")
