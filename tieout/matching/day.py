"""One day's matching, from its lines to its groups, breaks and totals."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

from ..database import identifier, literal, size_for, sql
from ..errors import DataError, RuleError
from ..fields import SIDES, WHOLE_DIGITS
from ..rulebook.passes import ByKey, ByTotal
from ..rulebook.words import counted
from .by_hand import HandDecision
from .by_key import SAME_VALUES, TOTALS_AGREE, match_by_key
from .decided import HAND_MATCH, WRITE_OFF, find_decided, place_decided
from .placements import Placements
from .plain_pairs import plain_pairs
from .summary import Summary
from .totals import add_up_sides, summarize
from .workspace import Workspace, identity, pass_name


@dataclass(frozen=True)
class Matched:
    """The workspace's database then also has `breaks`, `break_lines`, `suggestions`, `totals` and, for
    transactions, `cleared` and `roll_forward`."""

    placements: Placements
    summary: Summary


def match_day(work: Workspace, decisions: Sequence[HandDecision], keep: Callable[[Placements], object]) -> Matched:
    """The many small steps use one core. So the sides are added up on another, and `keep` is called there too."""
    sizes = {table: work.count(table) for table in ("carried", "left_lines", "right_lines")}
    size_for(work.database, sum(sizes.values()))
    placements = Placements(*sizes.values())
    try:
        with ThreadPoolExecutor(1) as beside:
            notes = (*_set_plain_pairs_aside(work, decisions, placements), *_walled_in(work, placements))
            adding_up = beside.submit(add_up_sides, work)
            notes += _run_passes(work)
            _place_the_rest(work, placements)
            keeping = beside.submit(keep, placements)
            _name_breaks(work)
            adding_up.result()
            matched = Matched(placements, summarize(work, placements, notes))
            keeping.result()
            return matched
    except duckdb.OutOfRangeException:
        raise DataError(
            f"The lines of {work.date} add up to more than the limit of {WHOLE_DIGITS + 2} digits before the point. "
            "Check that `columns` maps no identifier as an amount or a quantity."
        ) from None


def _set_plain_pairs_aside(
    work: Workspace, decisions: Sequence[HandDecision], placements: Placements
) -> tuple[str, ...]:
    """Gather the rest, and place those of them that people have decided. Gives the notes on their decisions."""
    first, decided = work.rules.match[0], find_decided(work, decisions)
    by_hand = decided.lines("match", "write_off", "unmatch")
    why = SAME_VALUES if isinstance(first, ByKey) else TOTALS_AGREE
    plain = placements.add_outcomes([("matched", pass_name(1, first), why, False)])
    for left, right in plain_pairs(work, placements.new["left"], placements.new["right"]):
        untouched = ~np.isin(left, by_hand) & ~np.isin(right, by_hand) if by_hand else slice(None)
        placements.place_pairs(left[untouched], right[untouched], plain)
    work.hold("withheld", pa.table({"line": pa.array(decided.lines("unmatch"), pa.int64())}))
    work.gather(pa.array(placements.unplaced()))
    place_decided(work, decided)
    return decided.notes


def _walled_in(work: Workspace, placements: Placements) -> Iterator[str]:
    """A new rule version may map a field that carried lines were read without. No new line can then be theirs."""
    if not (placements.carried and work.rules.walls):
        return
    blanks = ", ".join(f"count(*) - count({identifier(field)})" for field in work.rules.walls)
    [counts] = work.database.execute(f"select {blanks} from carried").fetchall()
    for field, count in zip(work.rules.walls, counts, strict=True):
        filled = (work.count(f"{side}_lines where {identifier(field)} is not null") for side in SIDES)
        if count and 0 < sum(filled) == sum(placements.new.values()):
            yield (
                f"`{field}` is blank in {counted(count, 'carried line')} and in no new line, so they cannot meet. If "
                "the rules have only now begun to map it, restate from the day that read them, or match them by hand."
            )


def _run_passes(work: Workspace) -> tuple[str, ...]:
    notes: tuple[str, ...] = ()
    for number, step in enumerate(work.rules.match, 1):
        if not work.count("unplaced"):
            break
        if isinstance(step, ByKey | ByTotal):
            match_by_key(work, step, pass_name(number, step))
        else:
            from .by_evidence import match_by_evidence

            notes += match_by_evidence(work, step, pass_name(number, step))
    work.run("leave_open", sums=work.sums("members"))
    return notes


def _place_the_rest(work: Workspace, placements: Placements) -> None:
    coded = work.query("outcomes").to_arrow_table()
    outcomes = work.database.execute("select * exclude (code) from outcomes order by code").fetchall()
    lines, groups, codes = (column.to_numpy() for column in coded.columns)
    placements.place(lines, groups, codes + placements.add_outcomes(outcomes))
    placements.require_each_once()


def _name_breaks(work: Workspace) -> None:
    carries = work.rules.kind == "transactions"
    work.run(
        "breaks",
        sums=work.sums("placed"),
        identity=identity(dict.fromkeys(("side", *work.rules.walls, "id"))),
        salt=literal(f"{work.recon}|{work.date}" if carries else work.recon),
        first_seen=literal(work.date) if carries else "null",
    )
    if work.count("groups where mixes_currencies"):
        side = next(side for side in map(work.rules.side, SIDES) if "currency" not in side.fields)
        raise RuleError(
            f"Lines in different currencies fell into one group, because {side.name} maps no `currency`. "
            "Map it, as a column or as `currency: {value: USD}`."
        )
    if carries:
        work.run("cleared", write_off=literal(WRITE_OFF), hand_match=literal(HAND_MATCH))
        work.database.execute(f"create table roll_forward as {sql(__package__, 'roll_forward')}")
