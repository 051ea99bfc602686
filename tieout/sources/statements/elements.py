"""XML as a stream of small elements with their row numbers, within limits."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple
from xml.parsers import expat

from ...errors import quote
from ..limits import MOST_DEPTH
from ..reading import Reading
from ..text import as_utf8
from .entries import LONGEST_FIELD, Unreadable

LONGEST_NAME = 200
#: Under one path, so many names are remembered.
MOST_NAMES = 1_000
BLOCK_BYTES = 1 << 16
_TOO_LONG = f"a value here is longer than the limit of {LONGEST_FIELD:,} characters"
_LATE_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)")


class Element(NamedTuple):
    row: int
    name: str
    values: dict[str, list[str]]
    """The text of all that is inside it, by path: `Refs/EndToEndId`, or `Amt@Ccy` for an attribute."""

    def one(self, *paths: str) -> str:
        """The text at the first of these paths that has any."""
        for path in paths:
            if texts := self.values.get(path):
                if len(texts) > 1:
                    raise Unreadable(self.row, f"<{self.name}> has more than one {path}")
                if texts[0]:
                    return texts[0]
        return ""


def elements(reading: Reading, containers: Container[str]) -> Iterator[Element]:
    """Each child of a container, and then the container itself, empty. Namespaces are ignored."""
    # XML declares its own encoding. The source's is for a file that declares the wrong one.
    parser, fed = expat.ParserCreate(None if reading.source.encoding == "utf-8" else "utf-8"), 0
    done: list[Element] = []
    text: list[str] = []
    _collect(parser, containers, done, text)
    try:
        for block in _blocks(reading):
            # Blank rows before the declaration go after it, where XML allows them.
            parser.Parse(block if fed else _LATE_DECLARATION.sub(rb"\2\1", block), False)
            fed += len(block)
            # Expat reads an unfinished token again with each block, which would take quadratic time.
            if fed - max(parser.CurrentByteIndex, 0) > 4 * LONGEST_FIELD or sum(map(len, text)) > LONGEST_FIELD:
                raise _PastLimit(_TOO_LONG)
            yield from done
            done.clear()
        parser.Parse(b"", True)
    except _PastLimit as error:
        raise Unreadable(parser.CurrentLineNumber, str(error)) from None
    except expat.ExpatError as error:
        problem = (
            f"the XML is broken or cut off, or is not in the `encoding` it declares: {expat.ErrorString(error.code)}"
        )
        raise Unreadable(error.lineno, problem) from None
    except (LookupError, ValueError) as error:
        raise Unreadable(1, f"the XML's encoding cannot be read ({quote(error)})", "Name it in `encoding`.") from None
    yield from done


def _blocks(reading: Reading) -> Iterator[bytes]:
    if reading.source.encoding == "utf-8":
        with reading.content.open("rb") as file:
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")
    else:
        for step in as_utf8(reading):
            yield from (step[at : at + BLOCK_BYTES] for at in range(0, len(step), BLOCK_BYTES))


class _Place(dict[str, "_Place"]):
    """A path inside an element, and the places under it by their names as written. Each is worked out once."""

    __slots__ = ("depth", "parent", "path")

    def __init__(self, path: str, depth: int, parent: "_Place | None" = None) -> None:
        self.path, self.depth, self.parent = path, depth, parent

    def __missing__(self, name: str) -> "_Place":
        if self.depth >= MOST_DEPTH:
            raise _PastLimit(f"the XML nests deeper than the limit of {MOST_DEPTH} levels")
        if len(name) > LONGEST_NAME:
            raise _PastLimit(f"a name here is longer than the limit of {LONGEST_NAME} characters")
        if len(self) > MOST_NAMES:
            self.clear()
        self[name] = _Place(f"{self.path}/{name.rpartition(':')[2]}".lstrip("/"), self.depth + 1, self)
        return self[name]


class _PastLimit(Exception):
    pass


def _collect(parser: expat.XMLParserType, containers: Container[str], done: list[Element], text: list[str]) -> None:
    """Give the parser its handlers. Two of them run for every tag, so they are closures and do little."""
    outer: list[Element] = []
    values: dict[str, list[str]] = {}
    place = _Place("", 0)
    tops = [_Place("", depth + 1) for depth in range(MOST_DEPTH)]

    def start_outside(name: str, _: object) -> None:
        nonlocal place, values
        name = _Place("", len(outer))[name].path
        is_child = name not in containers and bool(outer) and outer[-1].name in containers
        place, values = tops[len(outer)], {}
        outer.append(Element(parser.CurrentLineNumber, name, values))
        if is_child:
            parser.StartElementHandler, parser.EndElementHandler = start, end

    def end_outside(_: str) -> None:
        text.clear()
        if (element := outer.pop()).name in containers:
            done.append(element)

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal place
        place = place[name]
        text.clear()
        if attributes:
            for key, value in attributes.items():
                values.setdefault(f"{place.path}@{key}", []).append(value.strip())

    def end(_: str) -> None:
        nonlocal place
        if place.parent is None:
            done.append(outer.pop())
            parser.StartElementHandler, parser.EndElementHandler = start_outside, end_outside
            return
        found = ""
        if text:
            if len(found := "".join(text).strip()) > LONGEST_FIELD:
                raise _PastLimit(_TOO_LONG)
            text.clear()
        if place.path in values:
            values[place.path].append(found)
        else:
            values[place.path] = [found]
        place = place.parent

    def doctype(*_: object) -> None:
        raise _PastLimit("a statement has no DOCTYPE, and entities are never expanded")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start_outside, end_outside
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text.append, doctype
