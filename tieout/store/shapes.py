"""The columns of each kind of stored table, so that a view has them even when nothing is published."""

from collections.abc import Mapping

from ..database import NUMBER, identifier, sql_type
from ..fields import STANDARD


def _columns(**names_by_type: str) -> dict[str, str]:
    types = {"text": "text", "count": "bigint", "number": NUMBER, "date": "date", "flag": "boolean"}
    types |= {"texts": "text[]", "citations": "struct(record text, field text, source text)[]"}
    return {name: types[kind] for kind, names in names_by_type.items() for name in names.split()}


_FIELDS = {field: sql_type(field) for field in STANDARD}
_ORIGIN = _columns(text="side path sha256", count="line row_number", date="read_on")
_PLACEMENT = _columns(count="group_id", text="bucket pass why", flag="is_offset")
_BREAK = _columns(text="break_id", date="first_seen")

SHAPES: dict[str, dict[str, str]] = {
    "lines": _columns(count="line file row_number") | _FIELDS,
    "carried": _ORIGIN | _FIELDS | _BREAK,
    "vanished": _ORIGIN | _FIELDS,
    "break_lines": _ORIGIN | _FIELDS | _columns(flag="carried") | _PLACEMENT | _BREAK,
    "placements": _columns(count="line") | _PLACEMENT,
    "files": _columns(text="side role path sha256", count="file lines excluded skipped")
    | _columns(text="copy_of side_name part"),
    "set_aside": _columns(text="side path", count="row_number") | _columns(text="kind reason text"),
    "breaks": _columns(
        text="break_id bucket pass key entity asset_class account security currency",
        count="group_id left_lines right_lines",
        number="left_amount right_amount difference left_base_amount right_base_amount base_difference "
        "left_quantity right_quantity quantity_difference size",
        flag="material",
        date="first_seen",
    ),
    "cleared": _BREAK | _columns(text="currency how", number="difference", count="group_id"),
    "suggestions": _columns(count="line candidate rank", text="why"),
    "totals": _columns(
        text="currency measure",
        number="left_total right_total left_carried right_carried "
        "break_difference absorbed written_off gross_difference",
    ),
    "roll_forward": _columns(
        text="currency",
        count="opening_count new_count cleared_count closing_count",
        number="opening_amount new_amount changed_amount cleared_amount closing_amount",
    ),
    "balances": _columns(text="side path entity account currency", number="opening closing", date="as_of"),
    "balance_proof": _columns(
        text="account currency",
        number="left_balance right_balance difference left_open right_open absorbed written_off jumped unexplained",
        count="left_open_lines right_open_lines",
        date="left_as_of right_as_of",
    ),
    "verdicts": _columns(
        text="break_id suspected_cause proved_cause explanation finding owner action", date="expected_clear_date"
    )
    | _columns(texts="steps", citations="citations", flag="outside_document")
    | _columns(text="side_at_fault counterpart proposed_by", texts="rejected")
    | _columns(text="left_record right_record"),
    "entries": _columns(text="break_id", count="entry_line")
    | _columns(text="entity account currency", number="debit credit base_debit base_credit")
    | _columns(text="cause key memo"),
}

#: These also have a column for each of the user's own fields.
WITH_OWN_FIELDS = ("lines", "carried", "vanished", "break_lines")


def no_rows(shape: Mapping[str, str]) -> str:
    """A query with these columns and no rows, to put before `union all by name`."""
    return f"select {', '.join(f'null::{kind} as {identifier(name)}' for name, kind in shape.items())} where false"
