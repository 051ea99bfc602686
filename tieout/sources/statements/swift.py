"""The text of SWIFT messages: envelopes, and fields that start with a tag and may run over several rows."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from .entries import LONGEST_FIELD, Aside, Unreadable, unsigned

END = "-"

_TAG = re.compile(r" *:(\w\w[A-Z]?):", re.ASCII)
_END = re.compile(r"-(?:\}.*|XXX|\$)?")
_TRANSMISSION_MARKS = "\x01\x03\x1a\x0c\ufeff\r\n"


@dataclass(slots=True)
class Field:
    row: int
    tag: str
    """`END` stands for the end of a message."""
    text: str
    """Its first row, trimmed."""
    lines: list[str]


def fields(rows: Iterable[str], free_text: Container[str], known: Container[str]) -> Iterator[Field | Aside]:
    """Within a `free_text` field only a `known` tag starts another field, since text may look like `:12:30`."""
    field: Field | None = None
    envelope = size = 0
    for row, raw in enumerate(rows, 1):
        line = raw.strip(_TRANSMISSION_MARKS)
        if not (bare := line.strip()):
            continue
        ends = bare[0] == END and _END.fullmatch(bare)
        if ends or bare.startswith(("{1:", "{4:")) or (field is None and bare[0] in "{$"):
            if envelope and not ends:
                raise _cut_off(envelope)
            if field:
                yield field
            if field or ends:
                yield Field(row, END, "", [""])
            _, opens, line = bare.partition("{4:")
            field, envelope = None, row if opens else 0
            if not line:
                continue
        tag = _TAG.match(line)
        if tag and (field is None or field.tag not in free_text or tag[1] in known):
            if field:
                yield field
            first = line[tag.end() :]
            field, size = Field(row, tag[1], first.strip(), [first]), len(line)
        elif field is None:
            yield Aside(row, "skipped", "outside any message", line)
        elif (size := size + len(line)) > LONGEST_FIELD:
            raise Unreadable(field.row, f"this field is longer than the limit of {LONGEST_FIELD:,} characters")
        else:
            field.lines.append(line)
    if envelope:
        raise _cut_off(envelope)
    if field:
        yield field


def number(text: str, row: int, *, negative: bool = False) -> Decimal:
    """SWIFT's decimal mark is the comma, and it has no grouping."""
    return unsigned(text.replace(",", "."), row, negative=negative)


def _cut_off(row: int) -> Unreadable:
    return Unreadable(row, "the message that starts here has no closing `-}`, so it is cut off")
