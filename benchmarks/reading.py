"""How long each format takes from the stored file to typed lines, and how time and memory grow with its size.

Each file is read in a fresh process. Times are CPU, and the best of a few. Memory is the growth of the process's peak.
A total that differs from the rows' own stops the run. `.xls` needs LibreOffice to write it, and holds 65,535 rows.
"""

import argparse
import gc
import multiprocessing
import os
import resource
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import made_up_files as made
import pyarrow.compute as pc
from made_up_files import DAY, FIELDS, SWAP_MARKS, Writer, amounts, clean_rows, delimited

from tieout.cli.__main__ import OBJECTS_BETWEEN_COLLECTIONS
from tieout.rulebook.source import Source
from tieout.sources.query import fetch
from tieout.sources.read import read_lines
from tieout.sources.reading import Reading

SMALL, MOST_XLS_ROWS = 1_000, 65_535
TABLE = {"columns": {field: field for field in FIELDS}}


class Case(NamedTuple):
    extension: str
    write: Writer
    settings: dict[str, Any] = TABLE


CASES = {
    "CSV": Case("csv", delimited()),
    "CSV, decimal commas": Case("csv", delimited(amounts(lambda amount: f"{amount}".translate(SWAP_MARKS)), ";")),
    "CSV, grouped commas": Case("csv", delimited(amounts(lambda amount: f"{amount:,}".translate(SWAP_MARKS)), ";")),
    "CSV, quoted, with $": Case("csv", delimited(amounts(lambda amount: f'"${amount:,}"'))),
    "CSV, CRLF, day first": Case("csv", delimited(made.day_first, line_end="\r\n")),
    "CSV, accents": Case("csv", delimited(lambda row: row | {"description": f"Société {row['description']}"})),
    "CSV, timestamps": Case("csv", delimited(made.timestamp)),
    "CSV, blank cells": Case("csv", delimited(lambda row: row | {f: "" for f in FIELDS[:7] if row[f][-1] in "12D"})),
    "CSV, with `where`": Case("csv", delimited(), TABLE | {"where": "entity <> 'NONE'"}),
    "gzip": Case("csv.gz", made.gzipped),
    "zip": Case("zip", made.zipped),
    "Parquet": Case("parquet", made.parquet),
    "JSON": Case("json", made.json_document),
    "JSON Lines": Case("jsonl", made.json_lines),
    "xlsx": Case("xlsx", made.xlsx),
    "xls": Case("xls", made.xls),
    "SQLite query": Case("db", made.sqlite, TABLE | {"database": "LINES", "query": "select * from lines"}),
    "MT940": Case("sta", made.mt940, {}),
    "camt.053": Case("xml", made.camt, {}),
    "BAI2": Case("bai", made.bai2, {}),
    "MT535": Case("mt535", made.mt535, {"columns": {"amount": "holding_value"}}),
}


def read(path: Path, settings: dict[str, Any]) -> Decimal:
    source, previous = Source.model_validate({"path": path.name} | settings), DAY - timedelta(1)
    if source.query:
        os.environ["LINES"] = f"sqlite:///{path}"
        fetch(source, DAY, previous, path := path.with_suffix(".result"))
    chunks = read_lines(Reading(path, path.name, source, DAY, previous))
    return sum((pc.sum(chunk.lines["amount"], min_count=0).as_py() for chunk in chunks), Decimal(0))


def measure(path: Path, small: Path, settings: dict[str, Any], repeats: int) -> tuple[float, int, Decimal]:
    """Seconds, MiB and the total. The small file is read first, so that imports are not counted."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 20, 20)  # as the command line does
    read(small, settings)
    seconds, peak = [], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for _ in range(repeats):
        start, total = time.process_time(), read(path, settings)
        seconds.append(time.process_time() - start)
    return min(seconds), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) >> 10, total


def main(rows: int, names: list[str], repeats: int) -> None:
    print(f"| format | ms for {SMALL:,} rows | CPU s a million, at {rows // 4:,} | at {rows:,} ", end="")
    print(f"| MiB at {rows // 4:,} | at {rows:,} |\n" + "|---" * 6 + "|")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for name in names:
            (extension, write, settings), figures = CASES[name], []
            most = min(rows, MOST_XLS_ROWS) if name == "xls" else rows
            paths = {count: Path(folder, f"{count}.{extension}") for count in (SMALL, most // 4, most)}
            for count, path in paths.items():
                write(path, clean_rows(count))
                seconds, memory, total = fresh.submit(measure, path, paths[SMALL], settings, repeats).result()
                if total != sum(Decimal(row["amount"]) for row in clean_rows(count)):
                    raise SystemExit(f"{name} gave the wrong total, {total}.")
                figures.append((seconds * 1e6 / count, memory))
            (small, _), (quarter, less), (whole, more) = figures
            name += f" ({most // 4:,} and {most:,} rows)" * (most < rows)
            print(f"| {name} | {small:.0f} | {quarter:.1f} | {whole:.1f} | {less} | {more} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", type=int, nargs="?", default=200_000, help="in the largest file")
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="FORMAT", help="as named in the table")
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    if arguments.rows < 8 * SMALL:
        parser.error(f"give at least {8 * SMALL} rows")
    available = [name for name in CASES if name != "xls" or shutil.which("soffice")]
    main(arguments.rows, arguments.only or available, arguments.repeats)
