"""Adding a matched day up: the sides' totals from every line, and the rest from the groups."""

from collections import Counter

from ..database import literal, rows, sql
from ..fields import MEASURES, SIDES
from ..store.shapes import SHAPES, no_rows
from .decided import HAND_MATCH, WRITE_OFF
from .placements import Placements
from .summary import RollForward, Summary, Total
from .workspace import Workspace


def add_up_sides(work: Workspace) -> None:
    """Fill `side_totals`, apart from the matching and on a connection of its own."""
    if not work.rules.measures:
        return
    currencies = {
        f"{side}_currency": "currency" if "currency" in work.rules.side(side).fields else "null::text" for side in SIDES
    }
    with work.database.cursor() as database:
        database.execute(sql(__package__, "side_totals", sums=_sums(work), **currencies))


def summarize(work: Workspace, placements: Placements, notes: tuple[str, ...]) -> Summary:
    by_bucket, by_pass, offsets = Counter[str](), Counter[str](), 0
    for (bucket, step, _, is_offset), count in zip(placements.outcomes, placements.counts(), strict=True):
        by_bucket[bucket] += count
        by_pass[step or ""] += count if bucket == "matched" and not is_offset else 0
        offsets += count if is_offset else 0
    carried = dict(work.database.execute("select side, count(*) from carried group by side").fetchall())
    breaks = work.database.execute(
        "select bucket, count(*), count_if(material) from breaks group by all order by all"
    ).fetchall()
    rolled = rows(work.database, "from roll_forward") if work.rules.kind == "transactions" else []
    return Summary.model_validate(
        {
            "lines": {side: placements.new[side] + carried.get(side, 0) for side in SIDES},
            "carried": placements.carried,
            "lines_by_bucket": dict(+by_bucket),
            "breaks_by_bucket": {bucket: count for bucket, count, _ in breaks},
            "offsets": offsets,
            "material": sum(material for _, _, material in breaks),
            "totals": _totals(work),
            "roll_forward": [RollForward(**row) for row in rolled],
            "matched_by_pass": dict(sorted((+by_pass).items())),
            "notes": notes,
        }
    )


def _totals(work: Workspace) -> list[Total]:
    query = no_rows(SHAPES["totals"])
    if work.rules.measures:
        query = sql(
            __package__,
            "totals",
            no_lines=no_rows({"part": "text"} | {name: SHAPES["lines"][name] for name in ("currency", *MEASURES)}),
            sums=_sums(work),
            negated_sums=_sums(work, "-"),
            measures=", ".join(work.rules.measures),
            by_hand=f"{literal(HAND_MATCH)}, {literal(WRITE_OFF)}",
        )
    work.database.execute(f"create table totals as {query}")
    return [Total(**total) for total in rows(work.database, "from totals")]


def _sums(work: Workspace, sign: str = "") -> str:
    return ", ".join(f"{sign}sum({measure}) as {measure}" for measure in work.rules.measures)
