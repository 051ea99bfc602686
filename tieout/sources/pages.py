"""The pages of long statements, which may come in a file each: whether one side's files of a day hold them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..errors import DataError
from .reading import Page


def check_pages(pages: Iterable[Page]) -> tuple[str, ...]:
    """Refuses a statement that was begun and has a gap. A later page that came by itself is read, as an excerpt.

    Gives one sentence for each excerpt. Senders differ on which ids a statement's pages share, so pages are counted:
    for each that says more follow there must be one with the next number."""
    statements: defaultdict[str, list[Page]] = defaultdict(list)
    for page in pages:
        statements[page.statement].append(page)
    excerpts = []
    for statement, found in statements.items():
        there = Counter(page.number for page in found)
        promised = Counter(page.number + 1 for page in found if not page.is_last)
        gaps = [(number, number - 1) for number in promised - there]
        gaps += [(number - 1, number) for number in there - promised if number > 1]
        if not gaps:
            continue
        missing, number = min(gaps)
        page = next(page for page in found if page.number == number)
        said = f"{page.path}, row {page.row}, is page {number} of {statement}"
        if len(found) == 1 and number > 1:
            excerpts.append(f"{said}, and its other pages are missing. Add them, and restate the day.")
        else:
            raise DataError(
                f"{said}, but page {missing} is missing or page {number} is repeated. Put each page among the day's "
                "files once, or read them as they are with `balance_check: false`."
            )
    return tuple(excerpts)
