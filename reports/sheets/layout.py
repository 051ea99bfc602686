"""How wide each column must be and how tall each row, since no spreadsheet works that out on opening."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, inf

#: Widths are in digits of the body font, heights in points.
PADDING, LINE_POINTS, ROW_POINTS, TALLEST_ROW = 3, 13, 17, 409
NARROWEST_PAGE, WIDEST_NOTE = 104, 130


def width_of(text: str, code: bool = False) -> float:
    """Of the longest line. Lower-case prose is narrower than digits; capitals and East Asian scripts are wider."""
    if "\n" in text:
        return max(width_of(line, code) for line in text.split("\n"))
    digits = len(text) if text.isascii() else len(text) + sum(character >= "\u2e80" for character in text)
    return digits * (1.1 if code or text.isupper() else 0.88 if digits > 20 and " " in text else 1)


class Layout:
    """Collects what the cells need. Text that may wrap is measured last, once the widths are known."""

    def __init__(self) -> None:
        self.widths: dict[int, float] = defaultdict(float)
        self._least_heights: dict[int, float] = {}
        self._wrapped: list[tuple[int, int, int, str, float]] = []

    @property
    def width(self) -> float:
        return sum(self.widths.values())

    def widen(self, place: int, width: float) -> None:
        self.widths[place] = max(self.widths[place], width + PADDING)

    def heighten(self, row: int, points: float) -> None:
        self._least_heights[row] = max(self._least_heights.get(row, 0), points)

    def wrap(self, row: int, first: int, last: int, text: str, most_lines: float = inf) -> None:
        self._wrapped.append((row, first, last, text, most_lines))

    def fill_page(self) -> None:
        """Widen a narrow sheet, so that its notes have room. Where there are several columns the first stays."""
        growing = list(self.widths)[1:] or [0]
        spare = max(NARROWEST_PAGE - self.width, 0) / len(growing)
        for place in growing:
            self.widths[place] += spare

    def reach(self, first: int, to_the_edge: bool) -> int:
        """The last column of a text that runs across several. On a long list it stops where it is still in view."""
        last, width = first, self.widths[first]
        while last + 1 in self.widths and (to_the_edge or width < WIDEST_NOTE):
            last += 1
            width += self.widths[last]
        return last

    def heights(self) -> Iterator[tuple[int, float]]:
        """For the rows that differ from the usual."""
        for row, first, last, text, most_lines in self._wrapped:
            width = self.widths[first] if first == last else sum(self.widths[n] for n in range(first, last + 1))
            lines = min(_lines(text, width - PADDING + 0.01), most_lines)
            if lines > 1:
                self.heighten(row, ROW_POINTS + (lines - 1) * LINE_POINTS)
        return ((row, min(points, TALLEST_ROW)) for row, points in self._least_heights.items())


def _lines(text: str, room: float) -> int:
    if "\n" in text:
        return sum(_lines(line, room) for line in text.split("\n"))
    width = width_of(text)
    return 1 if width <= room else ceil(1.08 * width / room)  # wrapping at words wastes the end of each line
