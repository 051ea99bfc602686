"""Missing: the other side's line is overdue, and nothing there could be it."""

from ..books import LABELS, Books, Wording, Words, shown
from ..cases import LEFT, RIGHT
from ..claims import Citation, Rejected


def never_came(books: Books, cites: tuple[Citation, ...]) -> Words:
    case, day = books.case, books.standards.day
    if day.rules.kind != "transactions" or not case.is_one_sided or len(cites) != 1:
        raise Rejected("Only a transaction that one side lacks altogether can be missing: cite one of its figures.")
    side, measure = case.line(cites[0], *books.totals)["side"], cites[0].field
    if day.date <= case.due:
        raise Rejected(f"The other side has until {case.due} to show it, and until then it may only be late.")
    if case.doubt:
        raise Rejected(f"It may not be missing: {case.doubt}.")
    if any(term.kind == "settlement" and term.day and term.day >= day.date for term in case.terms):
        raise Rejected("It may not be missing: a notice says that it settles later.")
    size = books.totals[measure][side]
    books.hold([], [])

    def words() -> Wording:
        has, lacks = day.names[side], day.names[RIGHT if side == LEFT else LEFT]
        steps = [
            f"{has} has the {LABELS[measure]} {shown(measure, size)}, and {lacks} has nothing",
            f"{lacks} had until {case.due}, and this is {day.date}",
            f"no open, excluded or matched line of {lacks} could be its partner",
        ]
        clause = f"{lacks} has no record of it, though one was due by {case.due}"
        common = f"{lacks} lacks lines that were due by {case.due}"
        return Wording(clause, steps, [(line, measure) for line in case.lines[side]], 1 - side, common)

    return words
