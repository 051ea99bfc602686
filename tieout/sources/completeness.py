"""Whether a file is whole, is for this day, and holds each amount only once."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fnmatch import fnmatchcase

import pyarrow as pa
import pyarrow.compute as pc

from ..fields import DATES, EXACT, MEASURES
from ..rulebook.calendar import DAY, every_day
from .bare_totals import BareTotals
from .control import StatedTotals
from .inbox import fill
from .normalize import Normalizer
from .origins import Origins
from .problems import Problems
from .reading import Reading
from .rows import Sorted
from .subtotals import Subtotals
from .values.arrays import as_mask


class Completeness:
    def __init__(self, reading: Reading, origins: Origins, normalizer: Normalizer, problems: Problems) -> None:
        self._reading, self._origins, self._normalizer, self._problems = reading, origins, normalizer, problems
        control = reading.source.control
        self._controlled = [field for field in normalizer.number_fields if control and field in control.stated]
        self._totals = dict.fromkeys(self._controlled, Decimal(0))
        measures = [field for field in MEASURES if field in reading.source.columns]
        figures = [name for field in normalizer.number_fields for name in origins.names_for(field)]
        self._subtotals = Subtotals(measures, problems)
        # Where the sender states the file's sum, that shows whether a row was counted twice.
        self._bare_totals = BareTotals([] if self._controlled else measures, figures, problems)
        self._rows = 0
        self._days = _days_of(reading)

    def add(self, rows: Sorted, fields: Mapping[str, pa.Array]) -> None:
        source = self._reading.source
        self._rows += len(rows.lines)
        _add_to(self._totals, fields)
        if source.control and not source.control.after_where and rows.excluded:
            self._rows += len(rows.excluded)
            excluded = {field: self._normalizer.field(field, rows.excluded, False) for field in self._controlled}
            _add_to(self._totals, excluded)
        if source.as_of is not None:
            [texts] = self._origins.texts(source.as_of, rows.lines, Problems(self._reading.path))
            days = fields[source.as_of] if source.as_of in DATES else self._normalizer.dates(texts)
            stale = ~as_mask(pc.is_in(days, pa.array(self._days)))
            way_out = "The file may be stale: ask for this day's."
            texts.report(self._problems, stale, (f"is not {self._days[0]}, as `as_of` requires", way_out))
        self._subtotals.add(rows.lines, fields)
        self._bare_totals.add(rows.lines, fields)

    def check(self, stated: StatedTotals) -> None:
        self._subtotals.finish()
        self._problems.refuse()
        self._bare_totals.finish()
        self._problems.refuse()
        stated.check(
            self._rows,
            self._totals,
            self._normalizer.numbers_meant,
            lambda text: any(day in self._days for day in self._normalizer.dates_meant(text)),
        )


def _add_to(totals: dict[str, Decimal], fields: Mapping[str, pa.Array]) -> None:
    for field, total in totals.items():
        totals[field] = EXACT.add(total, pc.sum(fields[field]).as_py() or 0)


def _days_of(reading: Reading) -> list[date]:
    """The days that a file may be dated: the one that its path stands for, and a day off that its name gives."""
    pattern, today, previous = reading.source.path, reading.business_date, reading.previous_date
    if "{previous" in pattern and "{date" not in pattern:
        return [previous]

    days_off = every_day(previous + DAY, today - DAY) if "{date" in pattern else ()
    return [today, *(day for day in days_off if fnmatchcase(reading.path, "*" + fill(pattern, day, previous)))]
