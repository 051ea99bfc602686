import csv
import io
import re
import time
import zipfile

import pytest
from books import MON, TUE
from reviewing import APPROVER, MONDAY, PREPARER, QUICK, ROLES, SCRIPT, Visitor
from services import free_port

from tieout.errors import HumanError
from tieout.review import by_hand
from tieout.review.decisions import decide
from tieout.review.web import create_app
from tieout.review.web.server import listen
from tieout.review.web.site import Site
from tieout.store.journal import head

DAY = f"/days/r/{MON}"
LOOKERS = {"viewer", "preparer", "approver", "north", "blind"}
ANY_VIEWER = LOOKERS | {"elsewhere"}
#: For every route, the roles that get past its guard, whatever then becomes of their request.
ROUTES = {
    "pages.overview": ANY_VIEWER,
    "pages.requests": ANY_VIEWER,
    "quality.page": ANY_VIEWER,
    "pages.notices": {"approver", "north", "elsewhere"},
    **dict.fromkeys(("pages.days", "pages.day", "pages.breaks", "pages.lines", "pages.next_break"), LOOKERS),
    # These name SOUTH's break, or its group.
    **dict.fromkeys(("pages.one_break", "pages.several", "pages.group", "pages.decision"), LOOKERS - {"north"}),
    "downloads.breaks": {"preparer", "approver", "north", "blind"},
    "downloads.workbook": {"preparer", "approver"},
    "downloads.bundle": {"approver"},
    "downloads.document": {"preparer"},
    "actions.decide": {"preparer"},
    "actions.unmatch": {"preparer"},
    "actions.confirm": {"preparer"},
    "actions.answer": {"approver"},
    "actions.sign": {"approver"},
    "actions.update": {"preparer"},
    "actions.period": {"approver"},
    "actions.resolve": {"approver"},
    "door.rename": ANY_VIEWER,
    "door.sign_out": set(ROLES),
}
ACTION = {"actions.decide": "accept", "actions.answer": "second", "actions.sign": "approve", "actions.period": "close"}
ACTION["actions.resolve"] = "void"
OPEN_TO_ALL = {"static", "door.enter", "door.sign_in", "door.signed_in"}


@pytest.fixture
def app(reviewed):
    return create_app(Site(reviewed.project, QUICK, 8000))


def test_every_route_as_every_role_and_as_nobody(reviewed, app):
    """Whoever is turned away changes nothing, and NORTH's role never sees a trace of SOUTH or of a counterparty."""
    reviewed.settings(review={"write_off_limit": 9999})
    far = reviewed.pick("FAR")
    by_hand.clear(reviewed.desk, PREPARER, "write_off", "r", MONDAY, far, "ZENITH will not pay")
    reviewed.ok("workbook", MON)
    reviewed.settings()  # so that seconding it is refused, and every role meets the same day
    [(group,)] = reviewed.rows("select group_id from breaks where key = 'FAR'")
    values = {"recon": "r", "day": MON, "break_id": far.break_ids[0], "group": group, "number": 1, "fact": "none"}
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint not in OPEN_TO_ALL]
    assert {rule.endpoint for rule in rules} == set(ROUTES)

    records, let_in = reviewed.project.store.records, {endpoint: set() for endpoint in ROUTES}
    for role in (None, *ROLES):
        visitor = Visitor(app, role)
        token = visitor.field("/", "csrf_token")
        for rule in sorted(rules, key=lambda rule: rule.endpoint == "door.sign_out"):
            path = rule.build({name: values[name] for name in rule.arguments})[1]
            form = {"csrf_token": token, "action": ACTION.get(rule.endpoint), "break": far.break_ids[0], "name": "x"}
            before = head(records)
            if "GET" in rule.methods:
                response = visitor.get(path, **{"break": far.break_ids[0]})
            else:
                response = visitor.client.post(path, data=form | {"reason": "Because"})
            is_out = response.status_code in (401, 403, 404) and b"waits for confirmation" not in response.data
            assert response.status_code in (200, 302, 303, 401, 403, 404), (role, rule.endpoint)
            assert role or response.status_code == 401
            assert not is_out or head(records) == before
            assert role != "north" or not re.search(rb"SOUTH|FAR|7,?777|ZENITH|ACME", response.data)
            let_in[rule.endpoint] |= set() if is_out else {role}
    assert let_in == ROUTES


def test_a_form_is_refused_without_its_token_and_a_page_under_another_host(reviewed, app):
    visitor, choice = Visitor(app, "preparer"), reviewed.pick("BIG")
    page = f"{DAY}/breaks/{choice.break_ids[0]}"
    form = {"action": "accept", "reason": "Known", "break": choice.break_ids[0], "seen": visitor.field(page, "seen")}
    foreign = Visitor(app, "viewer").field("/", "csrf_token")
    for token in ({}, {"csrf_token": foreign}):
        assert visitor.client.post(f"{DAY}/decide", data=form | token).status_code == 400
    assert reviewed.statuses()["BIG"] == "undecided"
    assert visitor.client.get("/", headers={"Host": "other.example"}).status_code == 400
    visitor.post(f"{DAY}/decide", **form)
    assert "Decision 1: you accepted 1 break" in visitor.text(page)


def test_nothing_is_preselected_and_a_refused_form_keeps_what_was_typed(reviewed, app):
    visitor, choice = Visitor(app, "preparer"), reviewed.pick("BIG")
    page = f"{DAY}/breaks/{choice.break_ids[0]}"
    assert "checked" not in visitor.get(page).text
    form = {"reason": "A long story", "break": choice.break_ids[0], "seen": visitor.field(page, "seen")}
    assert visitor.post(f"{DAY}/decide", **form).location == page
    assert all(words in text for text in [visitor.text(page)] for words in ("Choose what to do", "A long story"))


def test_users_text_stays_text(reviewed, app):
    visitor, choice = Visitor(app, "preparer"), reviewed.pick(SCRIPT)
    decide(reviewed.desk, PREPARER, "assign", "r", MONDAY, choice, SCRIPT, to=f'">{SCRIPT}')
    for path in (f"{DAY}/breaks", f"{DAY}/breaks/{choice.break_ids[0]}", f"{DAY}/lines", "/decisions/1"):
        response = visitor.get(path, q=SCRIPT)
        assert "&lt;SCRIPT&gt;" in response.text and SCRIPT not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "0 breaks" in visitor.text(
        f"{DAY}/breaks", q="' or 1=1 --\0", status="'", age="'", order="1;", page="9" * 30
    )
    exported = csv.DictReader(io.StringIO(visitor.get(f"{DAY}/breaks.csv", q="=1").data.decode("utf-8-sig")))
    assert [(row["key"], row["difference"]) for row in exported] == [("'=1+1", "71.5")]


def test_search_totals_and_reasons_keep_to_what_a_role_sees(reviewed, app):
    def found(role, words):
        return re.search(r"(\d+) breaks?", Visitor(app, role).text(f"{DAY}/breaks", q=words))[1]

    assert [found(role, "acme") for role in ("viewer", "north")] == ["6", "0"]
    assert [found(role, "7,777.77") for role in ("viewer", "north", "blind")] == ["1", "0", "0"]
    assert "12,852.27" in Visitor(app, "viewer").text(DAY)
    assert "5,074.50" in Visitor(app, "north").text(DAY)
    choice = reviewed.pick("BIG")
    decide(reviewed.desk, PREPARER, "comment", "r", MONDAY, choice, "ACME owes 5,000")
    assert "5,000" not in Visitor(app, "blind").text(f"{DAY}/breaks/{choice.break_ids[0]}")


def test_the_queue_pages_through_every_break_once(reviewed, app):
    reviewed.next_day(TUE, " / ".join(f"{n},NORTH,1010,ACME,MANY{n},USD,1.00,{TUE}" for n in range(110)))
    visitor, path = Visitor(app, "viewer"), f"/days/r/{TUE}/breaks"
    pages = [re.findall(r">(MANY\d+)<", visitor.get(path, age="New", page=page).text) for page in (1, 2, 3)]
    assert ([len(page) for page in pages], len({*pages[0], *pages[1], *pages[2]})) == ([50, 50, 10], 110)
    assert "2 breaks" in visitor.text(path, age="1 to 7 days", material="yes")


def test_a_bundle_is_a_zip_and_its_download_is_journalled(reviewed, app):
    assert zipfile.ZipFile(io.BytesIO(Visitor(app, "approver").get(f"{DAY}/bundle").data)).testzip() is None
    assert reviewed.one("select operator from journal where action = 'download'") == "approver@example.com"


def test_a_role_that_is_taken_away_goes_at_once_and_unreadable_settings_let_nobody_in(reviewed, app):
    visitor = Visitor(app, "viewer")
    assert visitor.get(DAY).status_code == 200
    reviewed.settings(roles={"viewer": {"groups": ["others"]}})
    assert visitor.get(DAY).status_code == 403
    reviewed.settings(roles={"viewer": {"groups": ["viewer"], "mask": ["amont"]}})
    assert [visitor.get(DAY).status_code for _ in range(2)] == [409, 409]


def test_with_no_provider_it_needs_the_token_and_keeps_to_this_machine(reviewed, app, monkeypatch):
    site, visitor = app.extensions["site"], Visitor(app)
    assert [visitor.get("/enter", token=token).status_code for token in ("", "é", site.token[:-1])] == [401] * 3
    assert visitor.get(DAY).status_code == 401
    assert visitor.get("/enter", token=site.token).location == DAY
    visitor.post("/name", name="Second person")
    assert "Second person self-declared" in visitor.text("/")
    with pytest.raises(HumanError, match="set `sign_in`"):
        listen(Site(reviewed.project, QUICK, free_port()), "127.0.0.2")
    monkeypatch.setattr(time, "time", lambda then=time.time(): then + 13 * 3600)  # noqa: B008
    assert visitor.get(DAY).status_code == 401


def test_signing_out_ends_the_session_on_the_server(app):
    visitor = Visitor(app, "viewer")
    cookie = visitor.client.get_cookie("tieout-8000").value
    visitor.post("/sign-out")
    visitor.client.set_cookie("tieout-8000", cookie)
    assert visitor.get("/").status_code == 401


def test_a_reason_is_read_only_by_those_who_see_every_break_that_it_was_given_for(reviewed, app):
    reviewed.settings(roles={"north": {"groups": ["north"], "entities": ["north"]}, "viewer": {"groups": ["viewer"]}})
    decide(reviewed.desk, PREPARER, "comment", "r", MONDAY, reviewed.pick("BIG", "FAR"), "SOUTH owes 7,777.77")
    decide(reviewed.desk, PREPARER, "comment", "r", MONDAY, reviewed.pick("BIG", "SHORT"), "Both chased")
    page = f"{DAY}/breaks/{reviewed.pick('BIG').break_ids[0]}"
    theirs = Visitor(app, "north").text(page)
    assert "Both chased" in theirs and theirs.count("commented on it") == 2 and "SOUTH" not in theirs
    assert "SOUTH owes" in Visitor(app, "viewer").text(page)


def test_the_second_person_is_told_why_a_match_needs_them(reviewed, app):
    by_hand.clear(reviewed.desk, PREPARER, "match", "r", MONDAY, reviewed.pick("=1+1", "PAY1X"), "One payment")
    said = Visitor(app, "approver").text("/decisions/1")
    assert "because it does not balance" in said and "1.50" in said


def test_a_write_off_can_still_be_read_once_its_break_has_gone(reviewed, app):
    by_hand.clear(reviewed.desk, PREPARER, "write_off", "r", MONDAY, reviewed.pick("SHORT"), "Bank charge")
    by_hand.answer(reviewed.desk, APPROVER, 1, True, "Seen the advice")
    said = Visitor(app, "approver").text("/decisions/1")
    assert "approver (self-declared) seconded it" in said and "SHORT Amount break 3.00" in said
    assert "includes 1 write-off" in Visitor(app, "approver").text(DAY)
    assert "3.00" not in Visitor(app, "blind").text("/decisions/1")
