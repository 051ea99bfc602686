"""How long `tieout ask` takes over a year of published days, from a fresh process and with no model; and how long
the tools of a running `tieout mcp` take.

python benchmarks/asking.py [--days 250] [--lines 2000] [--keep DIR]
"""

import argparse
import asyncio
import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from mcp import Client, StdioServerParameters

import tieout
from tieout.days.history import History
from tieout.days.trace import trace_day
from tieout.evaluation.scratch import publish_unchecked
from tieout.project import Project

FIELDS = ("id", "entity", "account", "reference", "currency", "amount", "fee", "posting_date")
FIRST, SEED, RUNS = date(2025, 3, 3), 1, 3
ROLES = "roles: {desk: {can: [ask], accounts: ['110*']}}"


def write_rules(root: Path) -> None:
    def side(name: str) -> dict:
        source = {"path": f"inbox/{name}/{{date}}.csv", "columns": {field: field for field in FIELDS}}
        return {"name": name, "sources": [source]}

    rules = {"title": "A year", "kind": "transactions", "left": side("gl"), "right": side("sub")}
    (root / "rules/year").mkdir(parents=True)
    (root / f"rules/year/{FIRST}.yaml").write_text(json.dumps(rules | {"match": [{"by": "key", "key": ["reference"]}]}))
    (root / "tieout.yaml").write_text(ROLES)


def publish_year(root: Path, days: list[date], lines: int) -> None:
    """Each day, 1% of the subledger's lines come a day late, and one has a fee that is never corrected."""
    write_rules(root)
    pick, project, late = random.Random(SEED), Project(root), []
    for number, day in enumerate(days):
        ours, theirs, late = [], late, []
        for n in range(lines):
            cents, fee = pick.randrange(10_000, 10**8), 1250 * (n == 0)
            names = f"FUND{n % 3},{1100 + n % 40},T{number:03}{n:05},{pick.choice(('USD', 'EUR', 'GBP'))}"
            ours.append(f"G{number}-{n},{names},{cents // 100}.{cents % 100:02},,{day}")
            cents += fee
            (late if n % 100 == 1 else theirs).append(
                f"S{number}-{n},{names},{cents // 100}.{cents % 100:02},{'12.50' if fee else ''},{day}"
            )
        for name, rows in (("gl", ours), ("sub", theirs)):
            (root / "inbox" / name).mkdir(parents=True, exist_ok=True)
            (root / f"inbox/{name}/{day}.csv").write_text("\n".join([",".join(FIELDS), *rows, ""]))
        revision = publish_unchecked(project, "year", day)
        History(project.store, "year").attach(revision, trace_day(project, revision), project.operator)


def timed(root: Path, arguments: tuple[str, ...]) -> tuple[float, float, int]:
    command = [sys.executable, "-m", "tieout.cli", "--project", str(root), "ask", *arguments, "--format", "json"]
    before, started = os.times(), time.perf_counter()
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    seconds, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu, len(json.loads(printed)["evidence"])


async def time_server(root: Path, questions: list[str]) -> None:
    """As a client sees it. The first piece of each answer is followed to its rows."""

    async def call(tool: str, **arguments: object) -> tuple[float, dict]:
        seconds = []
        for _ in range(1 + RUNS):
            started = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            seconds.append(time.perf_counter() - started)
            assert not result.is_error, result.content
        return statistics.median(seconds[1:]), result.structured_content

    server = StdioServerParameters(command=sys.executable, args=["-m", "tieout.cli", "--project", str(root), "mcp"])
    async with Client(server) as client:
        print("Through a running MCP server, wall s.\n    ask  open_citation")
        for question in questions:
            asking, found = await call("ask", question=question)
            opening = found["evidence"] and f"{(await call('open_citation', entry=found['entry'], number=1))[0]:.2f}"
            print(f"{asking:7.2f}{opening or '':>15}  {question}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=250)
    parser.add_argument("--lines", type=int, default=2000, help="for each side and day")
    parser.add_argument("--keep", type=Path, help="build the project here, or use the one that is")
    given = parser.parse_args()
    days = [day for n in range(2 * given.days) if (day := FIRST + timedelta(n)).weekday() < 5][: given.days]
    questions = [
        ("Why is account 1100 off, and since when?",),
        ("Why is account 1100 off, and since when?", "--role", "desk"),
        ("How many breaks were there last month?",),
        (f"What was open on {days[len(days) // 2]}?",),
        ("What is the tolerance?",),
        ("Which payment of about 12.50 has not reached the gl?",),
        ("Is there a commission that nobody has looked into properly?",),
        ("What happened to T00300101?",),
        ("What happened to T99999999?",),
        (f"How many timing breaks were there since {FIRST}?",),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        root = given.keep or Path(scratch)
        if not (root / "rules").exists():
            publish_year(root, days, given.lines)
        compileall.compile_dir(tieout.__path__[0], quiet=2)  # as an installed package is
        shutil.rmtree(root / ".tieout/packs", ignore_errors=True)
        print(f"{len(days)} days of {given.lines:,} lines a side. Medians of {RUNS} runs, after a first.")
        print(" wall s  CPU s  first, CPU s  found")
        for arguments in questions:
            first = timed(root, arguments)[1]
            wall, cpu, found = map(statistics.median, zip(*(timed(root, arguments) for _ in range(RUNS)), strict=True))
            print(f"{wall:7.2f}{cpu:7.2f}{first:13.2f}{found:7}  {' '.join(arguments)}", flush=True)
        asyncio.run(time_server(root, [question for question, *options in questions if not options]))


if __name__ == "__main__":
    main()
