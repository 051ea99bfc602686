"""CPU time to write a day's workbook and reopen it: `python benchmarks/workbook.py [BREAKS ...]`."""

import gc
import random
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tieout.cli.__main__ import OBJECTS_BETWEEN_COLLECTIONS
from tieout.days.history import History
from tieout.project import Project

DAY = date(2026, 3, 2)
FIELDS = ("id", "entity", "account", "reference", "currency", "amount", "fee", "posting_date", "description")


def publish(root: Path, breaks: int) -> None:
    """A day in which half of the pairs break: by a fee, by date, by an unexplained amount, or for want of a partner."""
    chance, left, right = random.Random(breaks), [FIELDS], [FIELDS]
    for number in range(2 * breaks):
        cents, place = chance.randrange(10**8), (f"FUND{number % 7}", str(1000 + number % 40), f"T{number:08}")

        def line(cents: int, fee: str = "", posted: str = str(DAY), place: tuple[str, ...] = place) -> tuple[str, ...]:
            currency = "EUR" if place[0] == "FUND0" else "USD"
            return (place[2], *place, currency, f"{cents // 100}.{cents % 100:02}", fee, posted, "Purchase of bonds")

        faults = [[line(cents + 250, "2.50")], [line(cents, posted="2026-02-27")], [line(cents + 777)], []]
        left.append(line(cents))
        right += faults[number % 4] if number < breaks else [line(cents)]
    rules = {"title": "Benchmark", "kind": "transactions", "match": [{"by": "key", "key": ["reference"]}]}
    for side, rows in (("left", left), ("right", right)):
        (root / f"{side}.csv").write_text("\n".join(map(",".join, rows)) + "\n")
        rules[side] = {"name": side, "sources": [{"path": f"{side}.csv", "columns": {name: name for name in FIELDS}}]}
    (root / "rules/bench").mkdir(parents=True)
    (root / f"rules/bench/{DAY}.yaml").write_text(yaml.safe_dump(rules))
    subprocess.run([sys.executable, "-m", "tieout.cli", "run", str(DAY)], cwd=root, check=True, capture_output=True)


def timed(label: str, work: Callable[[], object]) -> object:
    started = time.process_time()
    done = work()
    print(f"  {label:<10}{time.process_time() - started:6.2f} s")
    return done


def measure(breaks: int) -> None:
    with TemporaryDirectory() as folder:
        publish(Path(folder), breaks)
        project = Project(Path(folder))
        revision = History(project.store, "bench").current(DAY)
        print(f"{revision.outcome.summary.breaks:,} breaks")
        reports, checks = import_module("tieout.reports.workbook"), import_module("tieout.checks.workbook")
        edition = timed("write", lambda: reports.issue_workbook(project, revision))
        assert timed("reopen", lambda: checks.reopen(project, revision, edition)).passed


if __name__ == "__main__":
    import_module("pandas"), import_module("tieout.days.trace")  # a run has these before it reaches the workbook
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 20, 20)
    timed("imports", lambda: [import_module(name) for name in ("tieout.checks.workbook", "python_calamine")])
    for size in sys.argv[1:] or (10, 1_000, 50_000):
        measure(int(size))
