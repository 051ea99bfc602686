"""Duplicate: a line repeats another on its own side, reference and all."""

from ...fields import DATES, MEASURES
from ..books import ZERO, Books, Wording, Words, shown
from ..cases import DAY, LEFT, RECORD, RIGHT, SOURCE, Line
from ..claims import Citation, Rejected
from .counterpart import is_a_name


def posted_twice(books: Books, cites: tuple[Citation, ...]) -> Words:
    reference = books.standards.day.reference
    if reference is None:
        raise Rejected("These lines have no reference, so a second posting cannot be told from a second item.")
    if books.case.is_mirror_unnamed:
        raise Rejected("The same amount is open on the other side with no reference, so there may be two items.")
    records = {line[RECORD]: line for line in (*books.case.twins, *books.lines[LEFT], *books.lines[RIGHT])}
    repeats: dict[str, tuple[Line, Line]] = {}
    for citation in cites:
        original = records.get(citation.record)
        if original is None or citation.field not in ("reference", reference) or citation.record in repeats:
            raise Rejected("Cite the reference of a line that this break repeats, on the same side.")
        if not is_a_name(original[reference]):
            raise Rejected("That line has no reference of its own.")
        copies = [line for line in books.lines[original["side"]] if _repeats(books, line, original)]
        if not copies:
            raise Rejected("No line of this break agrees with the cited one in everything.")
        if any(_reverses(line, original, reference) for line in records.values()):
            raise Rejected("The cited line was reversed, so posting it again is no duplicate.")
        repeats |= {copy[RECORD]: (copy, original) for copy in copies}
    sides = {copy["side"] for copy, _ in repeats.values()}
    if len(sides) > 1:
        raise Rejected("Duplicates on both sides at once prove nothing.")
    books.hold(*([line for line in lines if line[RECORD] not in repeats] for lines in books.lines))
    return lambda: _wording(books, sides.pop(), list(repeats.values()), reference)


def _repeats(books: Books, line: Line, original: Line) -> bool:
    """Rent has one reference and amount every month, and an accrual one trade date too, so all days must agree."""
    same = (*books.standards.day.identifiers, *MEASURES, "fee", *DATES, DAY)
    return line is not original and all(line.get(field) == original.get(field) for field in same)


def _reverses(line: Line, original: Line, reference: str) -> bool:
    measure = "amount" if original.get("amount") else "quantity"
    same_item = line["side"] == original["side"] and line[reference] == original[reference]
    return bool(same_item and original.get(measure) and line.get(measure) == -original[measure])


def _wording(books: Books, side: int, repeats: list[tuple[Line, Line]], reference: str) -> Wording:
    name, (_, first) = books.standards.names[side], repeats[0]
    measure = "amount" if "amount" in books.totals else next(iter(books.totals))
    times = "twice" if len(repeats) == 1 else "more than once"
    steps = [
        f"{copy[SOURCE]} repeats {original[SOURCE]}: {shown(measure, copy[measure] or ZERO)} is taken out"
        for copy, original in repeats
    ]
    read = [(line, reference) for pair in repeats for line in pair]
    files = {copy[SOURCE].rpartition(", row ")[0] for copy, _ in repeats}
    common = f"{name} repeats lines in {files.pop()}" if len(files) == 1 else None
    return Wording(f"{name} posted {first[reference]} {times}, first at {first[SOURCE]}", steps, read, side, common)
