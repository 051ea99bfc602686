"""How long the web app's pages take on a day with many open breaks.

    python benchmarks/pages.py [--breaks 100000] [--keep DIR]

Pages go through Flask's test client, so the time is the server's own. A fifth of the breaks are accepted first, in one
decision. Each figure is the median of several requests: time on the clock, and CPU time over all threads.
"""

import argparse
import gc
import random
import statistics
import tempfile
import time
from datetime import date
from pathlib import Path

import yaml

from tieout.cli.__main__ import OBJECTS_BETWEEN_COLLECTIONS
from tieout.cli.reviewing import WORKSHOP
from tieout.days.history import History
from tieout.days.trace import trace_day
from tieout.evaluation.scratch import publish_unchecked
from tieout.project import Project
from tieout.review.access import Person
from tieout.review.choice import FINDING_ID, Choice
from tieout.review.decisions import decide
from tieout.review.desk import Desk, Workshop
from tieout.review.web import compile_templates, create_app
from tieout.review.web.site import Site

DAY = date(2026, 3, 2)
FIELDS = ("id", "entity", "account", "counterparty", "reference", "currency", "amount", "posting_date", "description")
ROLES = {
    "whole": {"groups": ["whole"], "actions": ["accept", "match", "submit"]},
    "scoped": {"groups": ["scoped"], "actions": ["accept"], "entities": ["FUND1*"], "mask": ["counterparty"]},
}
OWNER = Person.declared("benchmark")
REPEATS = 5


def write_project(root: Path, breaks: int) -> None:
    """As many matched pairs as breaks. The breaks are one-sided lines, other amounts and opposite signs."""
    chance, lines = random.Random(7), {"gl": [",".join(FIELDS)], "sub": [",".join(FIELDS)]}
    for n in range(2 * breaks):
        cents = chance.randrange(100, 10**8)
        start = f"{n},FUND{chance.randrange(20)},{chance.randrange(10000, 10200)},BROKER{chance.randrange(50)},T{n:07}"
        currency = chance.choice(("USD", "EUR", "GBP"))
        kinds = [(cents, None), (None, cents), (cents, cents + chance.randrange(2, 5000)), (cents, -cents)]
        for name, amount in zip(lines, kinds[n % 4] if n < breaks else (cents, cents), strict=True):
            if amount is not None:
                written = f"{'-' * (amount < 0)}{abs(amount) // 100}.{abs(amount) % 100:02}"
                lines[name].append(f"{start},{currency},{written},{DAY},Settlement of trade {chance.randrange(10**6)}")
    rules = {"title": "Many breaks", "kind": "transactions", "match": [{"by": "key", "key": ["reference"]}]}
    for side, name in (("left", "gl"), ("right", "sub")):
        source = {"path": f"{name}-{{date}}.csv", "columns": {field: field for field in FIELDS}}
        rules[side] = {"name": name, "sources": [source]}
        (root / f"{name}-{DAY}.csv").write_text("\n".join(lines[name]) + "\n")
    (root / "rules" / "many").mkdir(parents=True)
    (root / "rules" / "many" / f"{DAY}.yaml").write_text(yaml.safe_dump(rules | {"materiality": 1000}))
    (root / "tieout.yaml").write_text(yaml.safe_dump({"roles": ROLES}))


def publish(project: Project) -> None:
    revision = publish_unchecked(project, "many", DAY)
    History(project.store, "many").attach(revision, trace_day(project, revision), project.operator)
    desk = Desk(project, Workshop(WORKSHOP.runner, lambda *_: None, WORKSHOP.bundle))
    with desk.open(OWNER, "many", DAY).seen_by(OWNER) as database:
        fifth = database.execute("select break_id from breaks where hash(key) % 5 = 0").fetchall()
    decide(desk, OWNER, "accept", "many", DAY, Choice(tuple(name for (name,) in fifth)), "Known items")


def timed(client, path: str) -> tuple[float, float]:
    clock, cpu = time.perf_counter(), time.process_time()
    response = client.get(path)
    assert response.status_code in (200, 302), (path, response.status_code)
    return 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)


def measure(project: Project) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 20, 20)  # as `tieout serve` has it
    site = Site(project, WORKSHOP, 8000)
    app, day = compile_templates(create_app(site)), f"/days/many/{DAY}"
    clients = {role: app.test_client() for role in ROLES}
    for role, client in clients.items():
        with client.session_transaction() as session:
            session["visit"] = site.begin(role, role, frozenset([role]))
    clients["whole"].get("/requests")
    firsts = []
    for _ in range(1 + REPEATS):
        site.desk = Desk(project, WORKSHOP)
        firsts.append(timed(clients["whole"], day))
    later = map(statistics.median, zip(*firsts[1:], strict=True))
    print("The first page of a day that is not in memory: {:.0f} ms ({:.0f} of CPU)".format(*later))
    print("The same, as the first that a new process opens: {:.0f} ms ({:.0f} of CPU)".format(*firsts[0]))
    with site.desk.open(OWNER, "many", DAY).seen_by(OWNER) as database:
        [(count, finding)] = database.execute(f"select count(*), max({FINDING_ID}) from breaks").fetchall()
        ours = "select max(break_id), max(group_id) from breaks where entity = 'FUND1' group by bucket order by bucket"
        (two_sided, group), (one_sided, _), *_ = database.execute(ours).fetchall()
    pages = {
        "overview": "/",
        "day": day,
        "queue": f"{day}/breaks",
        "queue, last page": f"{day}/breaks?page=99999",
        "queue, filtered": f"{day}/breaks?status=open&material=yes&currency=EUR&order=key",
        "queue, searched": f"{day}/breaks?q=trade+123",
        "a break": f"{day}/breaks/{two_sided}",
        "a one-sided break": f"{day}/breaks/{one_sided}",
        "next undecided": f"{day}/next?after={two_sided}",
        "two breaks": f"{day}/decide?break={two_sided}&break={one_sided}",
        "a finding": f"{day}/decide?finding={finding}",
        "lines, searched": f"{day}/lines?q=T00123",
        "a group": f"{day}/groups/{group}",
    }
    print(f"{count:,} open breaks. Milliseconds on the clock (and of CPU), for each role:")
    print(f"{'':20}" + "".join(f"{role:>16}" for role in ROLES))
    for name, path in pages.items():
        row = f"{name:20}"
        for role, client in clients.items():
            if (name, role) != ("a finding", "scoped"):  # a role with a mask is shown no findings
                clock, cpu = map(statistics.median, zip(*(timed(client, path) for _ in range(REPEATS)), strict=True))
                row += f"{f'{clock:.0f} ({cpu:.0f})':>16}"
        print(row)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--breaks", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="Build the project here, or use the one that is here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = given.keep or Path(scratch)
        if not (root / "rules").exists():
            root.mkdir(exist_ok=True)
            write_project(root, given.breaks)
            publish(Project(root))
        measure(Project(root))
