"""Match rate and precision of the passes without a key on made-up lines, and how their time grows.

python benchmarks/matching_quality.py [--lines 15000] [--seeds 1 2 3]
python benchmarks/matching_quality.py --growth
python benchmarks/matching_quality.py --scaling
"""

import argparse
import gc
import random
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
from bank_lines import STYLES, WITHIN_DAYS, BankLine, as_pool

from tieout.cli.__main__ import OBJECTS_BETWEEN_COLLECTIONS
from tieout.matching.keyless import by_amount, by_combination
from tieout.rulebook.passes import ByAmount, ByCombination

Groups = list[list[int]]
AMOUNT = ByAmount(by="amount", within_days=WITHIN_DAYS, text=("description",))
COMBINATION = ByCombination(by="combination", within_days=WITHIN_DAYS, text=("description",))


def without(pool: pa.Table, groups: pa.Table) -> pa.Table:
    return pool.filter(pc.invert(pc.is_in(pool["line"], groups["line"].combine_chunks())))


def tieout(lines: list[BankLine]) -> Groups:
    pool = as_pool(lines)
    first = by_amount(pool, AMOUNT).groups
    second = by_combination(without(pool, first), COMBINATION).groups
    groups = defaultdict(list)
    for table in (first, second):
        for line, group in zip(table["line"].to_pylist(), table["group_id"].to_pylist(), strict=True):
            groups[group].append(line)
    return list(groups.values())


def unique_amount_and_date(lines: list[BankLine]) -> Groups:
    """The baseline: two lines match if each is the other's only equal amount within the window."""
    by_cents = defaultdict(list)
    for number, line in enumerate(lines):
        by_cents[line.side, line.cents].append(number)

    def candidates(line: BankLine) -> list[int]:
        others = by_cents["right" if line.side == "left" else "left", line.cents]
        return [other for other in others if abs(lines[other].day - line.day) <= WITHIN_DAYS]

    only = {number: found[0] for number, line in enumerate(lines) if len(found := candidates(line)) == 1}
    return [[one, other] for one, other in only.items() if one < other and only.get(other) == one]


def is_right(group: list[BankLine]) -> bool:
    """No line is cleared against another event's: each event's lines in the group balance among themselves."""
    net: Counter[int] = Counter()
    for line in group:
        net[line.event] += line.cents if line.side == "left" else -line.cents
    return not any(net.values())


def score(lines: list[BankLine], groups: Groups) -> Counter[str]:
    """Counts of bank lines. `strict` leaves out right groups that join two events which nothing told apart."""
    in_ledger = {line.event for line in lines if line.side == "left"}
    counts = Counter(partnered=sum(line.side == "right" and line.event in in_ledger for line in lines))
    for numbers in groups:
        group = [lines[number] for number in numbers]
        bank_lines = sum(line.side == "right" for line in group)
        one_event = len({line.event for line in group}) == 1
        counts.update(matched=bank_lines, right=bank_lines * is_right(group), strict=bank_lines * one_event)
    return counts


def quality(bank_lines: int, days: int, seeds: list[int]) -> None:
    print("| made-up data | matcher | match rate | precision | strict precision | bank lines matched | CPU s a run |")
    print("|---" * 7 + "|")
    for style, month in STYLES.items():
        months = [month(seed, days).make(bank_lines) for seed in seeds]
        for matcher in (unique_amount_and_date, tieout):
            started = time.process_time()
            total = sum((score(lines, matcher(lines)) for lines in months), Counter())
            print(
                f"| {style} | {matcher.__name__.replace('_', ' ')} | {total['right'] / total['partnered']:.2%} "
                f"| {total['right'] / total['matched']:.2%} | {total['strict'] / total['matched']:.2%} "
                f"| {total['matched']:,} | {(time.process_time() - started) / len(seeds):.1f} |"
            )


def growth(days: int, seed: int) -> None:
    """Each pass on ever busier months. The second sees what the first left. The peak includes the made-up lines."""
    print("| lines | by amount, CPU s | lines left | by combination, CPU s | peak MiB |\n" + "|---" * 5 + "|")
    for bank_lines in (500, 5_000, 20_000, 80_000):
        pool = as_pool(next(iter(STYLES.values()))(seed, days).make(bank_lines))
        started = time.process_time()
        rest = without(pool, by_amount(pool, AMOUNT).groups)
        between = time.process_time()
        by_combination(rest, COMBINATION)
        print(
            f"| {len(pool):,} | {between - started:.1f} | {len(rest):,} | {time.process_time() - between:.1f} "
            f"| {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} |"
        )


def scaling() -> None:
    """Crowds of one amount on one day, each at two sizes."""
    draw = random.Random(1)
    names = ["".join(draw.choices("bcdfgklmnprstvz", k=7)) for _ in range(50_000)]
    references = draw.sample(range(10**8, 10**9), 100_000)
    texts: dict[str, Callable[[int], tuple[str, str]]] = {
        "no text": lambda n: ("", ""),
        "shared references": lambda n: (f"Invoice {references[n]}", f"REF00{references[n]}"),
        "references that are not shared": lambda n: (f"Invoice {references[n]}", f"TRN {references[-n - 1]}"),
        "a name each": lambda n: (names[n], names[n][:6]),
    }
    print("| one amount, one day | lines | matched | CPU s |\n" + "|---" * 4 + "|")
    for case, text in texts.items():
        for pairs in (5_000, 50_000):
            lines = [
                BankLine(side, 999, 0, written, n, case)
                for n in range(pairs)
                for side, written in zip(("left", "right"), text(n), strict=True)
            ]
            started = time.process_time()
            matched = sum(map(len, tieout(lines)))
            print(f"| {case} | {len(lines):,} | {matched:,} | {time.process_time() - started:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lines", type=int, default=15_000, help="bank lines in a run")
    parser.add_argument("--days", type=int, default=21, help="business days that they are spread over")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--scaling", action="store_true", help="time crowds of one amount instead")
    parser.add_argument("--growth", action="store_true", help="time each pass at four sizes instead")
    arguments = parser.parse_args()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 20, 20)  # as the command line does
    if arguments.growth:
        growth(arguments.days, arguments.seeds[0])
    elif arguments.scaling:
        scaling()
    else:
        quality(arguments.lines, arguments.days, arguments.seeds)
