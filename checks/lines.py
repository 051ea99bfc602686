"""Pandera schemas for a side's lines: their format, amount range and date logic. They see every batch as it is read."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

import pandas as pd
import pandera.pandas as pandera
import pyarrow as pa

from tieout.days.revision import CheckResult
from tieout.errors import quote
from tieout.fields import REQUIRED, SideName, money, plain
from tieout.lines import field_type
from tieout.rulebook.checks import AmountRange, Checks, DateLogic

#: Where the rules set no limits, lines beyond these get a warning.
USUAL_AMOUNT = Decimal(10) ** 12
USUAL_DAYS_BEFORE, USUAL_DAYS_AFTER = 366, 7
MOST_EXAMPLES = 3

PASSED = {
    "format": "Every line has its required fields, of the right types.",
    "amount_range": "Every amount is in range.",
    "date_logic": "Every date is plausible.",
}


@dataclass(frozen=True)
class Demand:
    """One thing that must hold of each line, or that should."""

    check: str
    fields: tuple[str, ...]
    """The first is the one that a failure shows."""
    holds: Callable[[pd.DataFrame], pd.Series]
    otherwise: str
    blocks: bool = False


def demands(checks: Checks, day: date) -> list[Demand]:
    amounts = checks.amount_range or AmountRange()
    dates = checks.date_logic or DateLogic()
    least = -USUAL_AMOUNT if amounts.min is None else amounts.min
    most = USUAL_AMOUNT if amounts.max is None else amounts.max
    first = day - timedelta(USUAL_DAYS_BEFORE if dates.max_days_before is None else dates.max_days_before)
    last = day + timedelta(USUAL_DAYS_AFTER if dates.max_days_after is None else dates.max_days_after)
    return [
        *(Demand("format", (name,), _is_filled(name), "is blank", True) for name in REQUIRED),
        Demand(
            "amount_range",
            ("amount",),
            lambda f: f.amount >= least,
            f"is below {money(least)}",
            amounts.min is not None,
        ),
        Demand(
            "amount_range", ("amount",), lambda f: f.amount <= most, f"is above {money(most)}", amounts.max is not None
        ),
        Demand("amount_range", ("fx_rate",), lambda f: f.fx_rate > 0, "is not above zero"),
        Demand(
            "date_logic",
            ("posting_date",),
            lambda f: f.posting_date >= first,
            f"is before {first}",
            dates.max_days_before is not None,
        ),
        Demand(
            "date_logic",
            ("posting_date",),
            lambda f: f.posting_date <= last,
            f"is after {last}",
            dates.max_days_after is not None,
        ),
        Demand(
            "date_logic",
            ("settle_date", "trade_date"),
            lambda f: f.settle_date >= f.trade_date,
            "is before the trade date",
        ),
    ]


def _is_filled(name: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda frame: frame[name].notna()


@cache
def _wrong_types(schema: pa.Schema) -> list[str]:
    fields = [name for name in schema.names if name != "row_number"]
    columns = {name: pandera.Column(pd.ArrowDtype(field_type(name)), nullable=True) for name in fields}
    return [str(error) for error in _errors(pandera.DataFrameSchema(columns), _as_frame(schema.empty_table()))]


def _as_frame(lines: pa.RecordBatch | pa.Table) -> pd.DataFrame:
    return lines.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)


def _errors(schema: pandera.DataFrameSchema, frame: pd.DataFrame) -> list[pandera.errors.SchemaError]:
    try:
        schema.validate(frame, lazy=True, inplace=True)
    except pandera.errors.SchemaErrors as invalid:
        return list(invalid.schema_errors)
    return []


class LineChecks:
    """Call it with each batch, then ask for the `results`."""

    def __init__(self, checks: Checks, day: date, side: SideName) -> None:
        self._demands, self._side = demands(checks, day), side
        self._schemas: dict[pa.Schema, pandera.DataFrameSchema] = {}
        self._failures: Counter[tuple[str, bool]] = Counter()
        self._examples: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        self._last_path: dict[tuple[str, bool], str] = {}

    def __call__(self, lines: pa.RecordBatch, path: str) -> None:
        """Types belong to a batch's schema, so they are checked once for each. Values are checked in every batch."""
        names = tuple(lines.schema.names)
        if faults := _wrong_types(lines.schema):
            self._failures["format", True] += len(lines)
            self._examples["format", True] = [f"{path}: {fault}" for fault in faults]
            return
        if lines.schema not in self._schemas:
            self._schemas[lines.schema] = self._values(names)
        judged = {"row_number", *(field for demand in self._demands for field in demand.fields)}
        frame = _as_frame(lines.select([name for name in names if name in judged]))
        for error in _errors(self._schemas[lines.schema], frame):
            self._note(self._demands[int(error.check.name)], frame, path)

    def results(self) -> list[CheckResult]:
        return [self._result(name) for name in PASSED]

    def _values(self, names: tuple[str, ...]) -> pandera.DataFrameSchema:
        """Each check answers for the whole batch: Pandera's own list of failing cells is too slow for a million."""
        return pandera.DataFrameSchema(
            checks=[
                pandera.Check(lambda frame, demand=demand: bool(demand.holds(frame).all()), name=str(number))
                for number, demand in enumerate(self._demands)
                if set(demand.fields) <= set(names)
            ],
        )

    def _note(self, demand: Demand, frame: pd.DataFrame, path: str) -> None:
        failing, key = frame[~demand.holds(frame).fillna(True)], (demand.check, demand.blocks)
        self._failures[key] += len(failing)
        field, room = demand.fields[0], max(MOST_EXAMPLES - len(self._examples[key]), 0)
        for row, value in zip(failing.row_number[:room], failing[field][:room], strict=True):
            shown = "" if pd.isna(value) else f" {quote(plain(value) if isinstance(value, Decimal) else value)}"
            place = f"row {row}" if self._last_path.get(key) == path else f"{path}, row {row}"
            self._examples[key].append(f"{place}: {field}{shown} {demand.otherwise}")
            self._last_path[key] = path

    def _result(self, name: str) -> CheckResult:
        blocking = any(demand.blocks for demand in self._demands if demand.check == name)
        key = (name, bool(self._failures[name, True]))
        if not self._failures[key]:
            return CheckResult(name=name, side=self._side, passed=True, blocking=blocking, said=PASSED[name])
        more = self._failures[key] - len(self._examples[key])
        said = "; ".join(self._examples[key]) + (f"; and {more:,} more lines." if more > 0 else ".")
        way_out = " Correct the file, or change the limits under `checks` in the rules." if key[1] else ""
        return CheckResult(name=name, side=self._side, passed=False, blocking=key[1], said=said + way_out)
