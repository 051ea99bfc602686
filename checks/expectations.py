"""The checks that a rule version adds: Great Expectations, and checks from plugins.

Great Expectations turns decimals into floats, so it judges the shape of a day and is never a control on money.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from tieout.database import Database, confine, connect
from tieout.days.history import History
from tieout.days.revision import CheckResult, Outcome, Pins
from tieout.errors import RuleError, quote
from tieout.fields import SIDES, SideName
from tieout.plugins import find_check
from tieout.rulebook.checks import Expectation, MatchRate, Volume
from tieout.rulebook.rules import Rules
from tieout.store.views import Shelf, create_views

from .controls import source_counts, verdict

MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class _Trial:
    name: str
    arguments: dict[str, Any]
    frame: Any
    otherwise: str


def expectations(history: History, pins: Pins, rules: Rules, outcome: Outcome) -> CheckResult:
    checks = rules.checks
    if not checks.expectations and not checks.plugins:
        return verdict("expectations", [], "The rules state no expectations.", blocking=False)
    with connect() as database:
        shelf = Shelf(pins.terms.recon, pins.terms.date, outcome.tables)
        confine(database, create_views(database, history.store.objects, [shelf], ("lines", "breaks")))
        failed = [
            (wanted.severity == "block", said)
            for wanted in checks.expectations
            for trial in _trials(wanted, database, history, pins, rules, outcome)
            if (said := _failure(trial))
        ]
        failed += [
            (True, said) for name, given in checks.plugins.items() for said in find_check(name).run(database, given)
        ]
    can_block = bool(checks.plugins) or any(wanted.severity == "block" for wanted in checks.expectations)
    blocking = any(blocks for blocks, _ in failed) if failed else can_block
    return verdict(
        "expectations", [said for _, said in failed], "Every expectation in the rules is met.", blocking=blocking
    )


def _trials(
    wanted: Expectation, database: Database, history: History, pins: Pins, rules: Rules, outcome: Outcome
) -> Iterator[_Trial]:
    import pandas as pd

    def between(value: int, least: int, most: int | None, otherwise: str) -> _Trial:
        limits = {"column": "value", "min_value": least, "max_value": most}
        return _Trial("expect_column_values_to_be_between", limits, pd.DataFrame({"value": [value]}), otherwise)

    if isinstance(wanted, MatchRate):
        rate = outcome.summary.match_rate
        said = f"The match rate is {rate:.2%}, and the rules expect at least {wanted.at_least:.2%}."
        yield between(int(rate.scaleb(6)), math.ceil(wanted.at_least.scaleb(6)), None, said)
    elif isinstance(wanted, Volume):
        recent = history.before(pins.terms.date, wanted.days)
        for side in SIDES if recent else ():
            usual = int(median(_new_lines(day.pins, day.outcome, side) for day in recent))
            lines = _new_lines(pins, outcome, side)
            margin = int(usual * wanted.within)
            said = f"{rules.side(side).name} sent {lines:,} lines, against {usual:,} lines on a usual recent day."
            yield between(lines, usual - margin, usual + margin, said)
    else:
        rows = "breaks" if wanted.on == "breaks" else f"lines where side = '{wanted.on}' and not carried"
        if database.sql(f"select 1 from {rows} limit 1 offset {MOST_ROWS}").fetchall():
            raise RuleError(f"`{wanted.expect}` cannot run on more than {MOST_ROWS:,} rows. Take it out of the rules.")
        frame = database.sql(f"from {rows}").to_arrow_table().to_pandas()
        yield _Trial(wanted.expect, wanted.arguments, frame, f"`{wanted.expect}` failed on {wanted.on}.")


def _new_lines(pins: Pins, outcome: Outcome, side: SideName) -> int:
    return sum(count.lines for count in source_counts(pins, outcome, side))


def _failure(trial: _Trial) -> str | None:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.exceptions.exceptions import GreatExpectationsError
    from great_expectations.expectations.registry import get_expectation_impl

    try:
        expectation = get_expectation_impl(trial.name)(**trial.arguments)
    except (GreatExpectationsError, ValueError) as error:
        raise RuleError(f"The expectation `{trial.name}` in the rules is not valid: {error}") from None
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    frames = context.data_sources.add_pandas("day").add_dataframe_asset("rows")
    result = (
        frames.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": trial.frame}).validate(expectation)
    )
    if result.success:
        return None
    raised = [info for info in (result.exception_info, *result.exception_info.values()) if isinstance(info, dict)]
    if message := next((info["exception_message"] for info in raised if info.get("raised_exception")), None):
        raise RuleError(f"The expectation `{trial.name}` in the rules cannot run: {message}")
    examples = result.result.get("partial_unexpected_list", [])[:3] if len(trial.frame.columns) > 1 else []
    return trial.otherwise + (f" For example: {', '.join(map(quote, examples))}." if examples else "")
