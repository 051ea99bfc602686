"""Times whole `tieout` processes, beside bare diffs of the same files.

python benchmarks/speed.py peers 1000000 10000000 --peers PYTHON   # PYTHON has datacompy, polars and duckdb
python benchmarks/speed.py large 10000000 30000000 --cap 4         # Tieout alone
python benchmarks/speed.py days 250                                # 1,000-line days: one, then a backfill
python benchmarks/speed.py commands 1000000 [--every 1]            # each command; with 1, every line breaks
"""

import argparse
import compileall
import csv
import io
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ledgers import FIRST_DAY, write_days, write_rules

HERE = Path(__file__).resolve().parent
TIEOUT = [sys.executable, "-m", "tieout.cli"]
DAY = str(FIRST_DAY)


@dataclass(order=True)
class Timed:
    seconds: float
    gib: float
    said: str
    stages: dict | None = None

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.gib:.2f} GiB"


def timed(command, folder):
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    said = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.\n{said}")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 2**20, said)


def tieout(project, *arguments):
    return timed([*TIEOUT, *arguments], project)


def rows(project, query):
    return list(csv.reader(io.StringIO(tieout(project, "sql", query, "--format", "csv").said)))[1:]


def fresh_run(project):
    for made in (".tieout", "out"):
        shutil.rmtree(project / made, ignore_errors=True)
    os.sync()
    return tieout(project, "run", DAY)


def best(repeats, measure):
    return min(measure() for _ in range(repeats))


def made_up(project, lines, options):
    """In a process of its own with no cap, since a child's peak memory starts from its parent's."""
    write_rules(project)
    call = f"write_day(Path({str(project)!r}), FIRST_DAY, {lines}, {options.seed}, {options.every})"
    uncapped = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (r.RLIM_INFINITY, r.RLIM_INFINITY))"
    timed([sys.executable, "-c", f"{uncapped}; from ledgers import *; {call}"], HERE)
    os.sync()
    return [str(project / f"inbox/{side}/{DAY}.csv") for side in ("left", "right")]


def whole_day(project):
    """A fresh run, and the seconds of each of its stages."""
    run = fresh_run(project)
    stages = rows(project, "select action[7:], elapsed_ms / 1000 from journal where action like 'stage %'")
    run.stages = {stage: float(seconds) for stage, seconds in stages}
    return run


def show(lines, ours):
    print(f"{lines:,} lines a side\n  Tieout: {ours}\n    {ours.said.splitlines()[0]}\n    stages: {ours.stages}")


def large(project, lines, options):
    made_up(project, lines, options)
    show(lines, best(options.repeats, lambda: whole_day(project)))


def peers(project, lines, options):
    """The contenders take turns, so that a slow minute of the machine slows them all."""
    files, runs = made_up(project, lines, options), defaultdict(list)
    for _ in range(options.repeats):
        runs["Tieout"].append(whole_day(project))
        for peer in options.only:
            os.sync()
            runs[peer].append(timed([options.peers, str(HERE / "peers.py"), peer, *files, str(project)], project))
    ours = min(runs["Tieout"])
    show(lines, ours)
    for peer in options.only:
        theirs = min(runs[peer])
        comparing = float(theirs.said)
        ratios = f"time {ours.seconds / theirs.seconds:.2f}, memory {ours.gib / theirs.gib:.2f}"
        print(f"  {peer}: {theirs}, comparing {comparing:.2f} s")
        print(f"    Tieout over it: {ratios}, reconcile over comparing {ours.stages['reconcile'] / comparing:.2f}")


def days(project, count, options):
    write_rules(project)
    weekdays = write_days(project, count, options.seed, options.open_for)
    print(f"first day, with a new store: {best(options.repeats, lambda: fresh_run(project))}")
    print(f"second day: {tieout(project, 'run', str(weekdays[1]))}")
    print(f"{count - 3} days in one command: {tieout(project, 'run', str(weekdays[-2]))}")
    print(f"last day: {tieout(project, 'run', str(weekdays[-1]))}")
    stages = "select journal.at from journal where action = 'stage workbook' order by date"
    ends = [datetime.fromisoformat(at) for (at,) in rows(project, stages)][:-1]
    early, late = ((ends[last] - ends[last - 20]).total_seconds() / 20 for last in (30, -1))
    print(f"a day of that command: {early:.2f} s over days 12 to 31, {late:.2f} s over the last twenty")
    for arguments in (
        ["--help"],
        ["sql", f"select count(*) from breaks where date = '{weekdays[-1]}'"],
        ["sql", "select bucket, count(*) from lines group by 1"],
        ["replay", DAY, "--to", str(weekdays[-1])],
        ["verify"],
    ):
        print(
            f"{' '.join(arguments)}: {best(options.repeats, lambda arguments=arguments: tieout(project, *arguments))}"
        )


def commands(project, lines, options):
    large(project, lines, options)
    version = project / f"rules/ledger/{DAY}.yaml"
    wider = version.read_text() + "tolerance: {amount: 100}\n"
    version.with_stem("draft").write_text(wider)
    for line in (
        f"preview {DAY}",
        "sql 'select bucket, count(*) from lines group by 1'",
        "ask 'What is the largest break?'",
        f"trace {DAY}",
        f"workbook {DAY}",
        f"replay {DAY}",
        "verify",
        f"bundle {DAY} -o day.zip",
        "replay day.zip",
        "backup ../backup",
        "backtest",
    ):
        print(f"  {line}: {tieout(project, *shlex.split(line))}")
    version.write_text(wider)
    print(f"  restate: {tieout(project, 'restate', DAY, '--reason', 'A wider tolerance')}")
    print(f"  changes: {tieout(project, 'changes', DAY)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=["peers", "large", "days", "commands"])
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--peers", default=sys.executable)
    parser.add_argument("--only", nargs="+", default=["polars", "pandas", "duckdb"], help="which peers")
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs is shown")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=200, help="one line in this many breaks")
    parser.add_argument("--open-for", type=int, default=5, help="days after which a small day's breaks are corrected")
    parser.add_argument("--cap", type=int, help="GiB that a process may allocate, whether it uses them or not")
    options = parser.parse_args()
    if options.cap:
        resource.setrlimit(resource.RLIMIT_DATA, (options.cap << 30, resource.RLIM_INFINITY))
    for package in ("tieout", "pipelines", "assets", "checks", "reports"):
        compileall.compile_dir(HERE.parent / package, quiet=1)
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            globals()[options.benchmark](Path(folder, "project"), size, options)
