"""Made-up ledgers for the speed benchmarks: two 12-column CSV files with a four-part key, and rules that tie them."""

from datetime import date, timedelta
from pathlib import Path

import duckdb
import yaml

KEY = ["entity", "account", "security", "reference"]
COLUMNS = ["id", *KEY, "currency", "quantity", "amount", "base_amount", "fx_rate", "posting_date", "description"]
FIRST_DAY = date(2026, 1, 5)

# One line in `every` breaks, in one of five ways. The right file is in another order than the left.
LINES = """
with drawn as (
    select n, hash(n, $seed) as dice, if(hash(n, $seed, 1) % $every = 0, hash(n, $seed, 2) % 5, null) as fault,
        $side = 'right' as is_right
    from range($lines) as numbers (n)
),
valued as (
    select *, ['USD', 'EUR', 'GBP', 'CHF'][(dice % 4 + 1)::int] as currency,
        [1.0000, 1.0843, 1.2711, 1.1290][(dice % 4 + 1)::int] as fx_rate,
        ((dice >> 8) % 20000000)::bigint * 0.01 - 100000
            + if(is_right and fault = 0, ((dice >> 40) % 90000 + 2)::bigint * 0.01, 0) as amount
    from drawn
    where fault is distinct from if(is_right, 1, 2)
)
select upper($side[1]) || $seed || '-' || n as id, 'FUND' || (dice >> 4) % 20 as entity,
    (10000 + (dice >> 12) % 200)::text as account, 'US' || lpad(((dice >> 20) % 5000)::text, 10, '0') as security,
    'T' || $seed || lpad(n::text, 9, '0') as reference, currency,
    (dice >> 32) % 5000 + if(is_right and fault = 3, 11, 1) as quantity, amount,
    round(amount * fx_rate, 2) as base_amount, fx_rate,
    $day - if(is_right and fault = 4, 7, 0) as posting_date,
    ['Purchase', 'Sale', 'Dividend', 'Coupon'][((dice >> 2) % 4 + 1)::int] || ' lot ' || (dice >> 44) % 9999
        as description
from valued
order by if(is_right, hash(n, $seed, 3), n)
"""

# What the right side books to put an earlier day's breaks right.
CORRECTIONS = """
select 'C' || reference, entity, account, security, reference, currency, sum(sign * quantity) as quantities,
    sum(sign * amount) as amounts, sum(sign * base_amount), min(fx_rate), $day, 'Correction'
from (select *, 1 as sign from earlier_left union all select *, -1 from earlier_right)
group by entity, account, security, reference, currency
having quantities <> 0 or amounts <> 0
order by reference
"""


def write_day(project: Path, day: date, lines: int, seed: int = 1, every: int = 200, corrects: int | None = None):
    """`corrects` is the seed of an earlier day, whose breaks this one clears."""
    duckdb.execute("set enable_progress_bar = false")
    for side in ("left", "right") if corrects is not None else ():
        given = {"lines": lines, "seed": corrects, "every": every, "side": side, "day": day}
        duckdb.execute(f"create or replace table earlier_{side} as {LINES}", given)
    for side in ("left", "right"):
        file = project / f"inbox/{side}/{day}.csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        query = f"({LINES}) union all ({CORRECTIONS})" if side == "right" and corrects is not None else LINES
        given = {"lines": lines, "seed": seed, "every": every, "side": side, "day": day, "file": str(file)}
        duckdb.execute(f"copy ({query}) to $file (header)", given)


def write_days(project: Path, count: int, seed: int = 1, open_for: int = 5) -> list[date]:
    """Weekdays of 1,000 lines a side. Each break is corrected `open_for` days later."""
    days = [day for n in range(count * 2) if (day := FIRST_DAY + timedelta(n)).weekday() < 5][:count]
    for number, day in enumerate(days):
        write_day(project, day, 1000, seed + number, corrects=seed + number - open_for if number >= open_for else None)
    return days


def write_rules(project: Path) -> None:
    sides = {
        side: {"name": side, "sources": [{"path": f"inbox/{side}/{{date}}.csv", "columns": {c: c for c in COLUMNS}}]}
        for side in ("left", "right")
    }
    rules = {"title": "Benchmark", "kind": "transactions", "match": [{"by": "key", "key": KEY}], "materiality": 1000}
    file = project / f"rules/ledger/{FIRST_DAY}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(rules | sides))
