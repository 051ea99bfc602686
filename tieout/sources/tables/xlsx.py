"""A look inside an .xlsx before it is loaded: for what would exhaust memory, and for what loading would hide."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from defusedxml import ElementTree

from ...errors import DataError
from ..limits import MOST_DEPTH, MOST_DOCUMENT_BYTES, MOST_SHEET_CELLS, check_growth, past_limit
from ..reading import Reading

STEP_BYTES = 2**22
#: Text shorter than this cannot swell a sheet by much, however many cells share it.
LONG_TEXT_BYTES = 256

# Only cells with content count: a whole column may have been given a colour.
_COLUMN = re.compile(rb""" r=["']([A-Z]+)\d[^>/]*>""")
_ROW = re.compile(rb""" r=["'][A-Z]+(\d+)[^>/]*>""")
#: A sheet with no cell past column Z or row 999,999 is within the limit.
_FAR = re.compile(rb""" r=["'][A-Z](?:[A-Z]|\d{7})""")
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_FORMULA = (
    rb"""<(?:\w+:)?c\s(?![^>]*t=["'](?:str|b))[^>]*?r=["']([A-Z]+)(\d+)[^>/]*>\s*"""
    rb"""<(?:\w+:)?f(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v>%b</[^>]*>)?\s*</(?:\w+:)?c>"""
)
_NO_RESULT = re.compile(_FORMULA % b"")
#: Programs that cannot calculate write 0 for the result, and ask Excel to calculate on opening.
_NO_RESULT_OR_ZERO = re.compile(_FORMULA % rb"(?:0|0\.0)?")


class Findings(NamedTuple):
    unsolved: list[tuple[int, int]]
    """The row and column, from 0, of each formula with no result."""
    merges: bool
    """Whether any cells may be merged."""


class Package:
    """The zip archive that an .xlsx is."""

    def __init__(self, reading: Reading, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = reading.path, archive
        self._packed_bytes = reading.content.stat().st_size
        check_growth(self._path, self._packed_bytes, sum(member.file_size for member in archive.infolist()))
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        targets = {link["Id"]: link["Target"] for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship")}
        self._sheets = {
            sheet["name"]: posixpath.normpath(posixpath.join("/xl", targets[sheet["id"]])).lstrip("/").lower()
            for sheet in self._elements("xl/workbook.xml", "sheet")
        }
        self._long_texts = self._find_long_texts()
        stale = any(how.get("fullCalcOnLoad") in ("1", "true") for how in self._elements("xl/workbook.xml", "calcPr"))
        self._no_result = _NO_RESULT_OR_ZERO if stale else _NO_RESULT

    def inspect(self, sheet: str) -> Findings:
        """Refuses a sheet that is too large."""
        text_bytes, far, merges = 0, False, False
        unsolved: list[tuple[int, int]] = []
        for part in self._parts(self._sheets[sheet], b"row>"):
            far, merges = far or bool(_FAR.search(part)), merges or b"mergeCell" in part
            if self._long_texts:
                uses = Counter(map(int, _SHARED.findall(part)))
                text_bytes += sum(self._long_texts.get(index, 0) * count for index, count in uses.items())
                check_growth(self._path, self._packed_bytes, text_bytes)
            if b"<f" in part or b":f" in part:
                found = self._no_result.findall(part)
                unsolved += [(int(row) - 1, _column_number(column) - 1) for column, row in found]
        if far:
            self._check_extent(sheet)
        return Findings(unsolved, merges)

    def _check_extent(self, sheet: str) -> None:
        rows = columns = 0
        for part in self._parts(self._sheets[sheet], b"row>"):
            columns = max([columns, *map(_column_number, set(_COLUMN.findall(part)))])
            rows = max([rows, *map(int, set(_ROW.findall(part)))])
            if rows * columns > MOST_SHEET_CELLS:
                raise past_limit(
                    f"{self._path}, sheet `{sheet}`, which reaches row {rows} and column {columns},",
                    f"{MOST_SHEET_CELLS:,} cells",
                    "Delete the stray cells far from the table, or save it as CSV.",
                )

    def _find_long_texts(self) -> dict[int, int]:
        if "xl/sharedstrings.xml" not in self._members:
            return {}
        parts = self._parts("xl/sharedstrings.xml", b"si>")
        if all(max(map(len, part.split(b"</si>"))) <= LONG_TEXT_BYTES for part in parts):
            return {}
        parts = self._parts("xl/sharedstrings.xml", b"si>")
        texts = (text for part in parts for text in re.split(rb"<(?:\w+:)?si[ >/]", part)[1:])
        return {index: len(text) for index, text in enumerate(texts) if len(text) > LONG_TEXT_BYTES}

    def _parts(self, name: str, end: bytes) -> Iterator[bytes]:
        """A member in parts that each stop after a closing tag with this end."""
        closing = re.compile(rb"(?s:.*)</(?:\w+:)?" + end)
        held = b""
        with self._archive.open(self._members[name]) as content:
            while step := content.read(STEP_BYTES):
                if b"<!DOCTYPE" in step:
                    raise DataError(f"{self._path} declares XML entities, which no spreadsheet does. Ask for it again.")
                held += step
                cut = found.end() if (found := closing.match(held)) else 0
                if len(held) - cut > 4 * STEP_BYTES:
                    raise past_limit(f"{self._path} has a row or a text that", f"{4 * STEP_BYTES >> 20} MiB")
                yield held[:cut]
                held = held[cut:]
        yield held

    def _elements(self, name: str, tag: str) -> Iterator[dict[str, str]]:
        """The attributes of a small member's elements with this tag, less their namespaces."""
        if self._archive.getinfo(self._members[name]).file_size > MOST_DOCUMENT_BYTES // 8:
            raise past_limit(f"{self._path}, in its list of sheets,", f"{MOST_DOCUMENT_BYTES >> 23} MiB")
        depth = 0
        with self._archive.open(self._members[name]) as content:
            for event, element in ElementTree.iterparse(content, ("start", "end"), forbid_dtd=True):
                depth += 1 if event == "start" else -1
                if depth > MOST_DEPTH:
                    raise past_limit(self._path, f"{MOST_DEPTH} levels of nesting")
                if event == "start" and element.tag.rpartition("}")[2] == tag:
                    yield {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:8])))
