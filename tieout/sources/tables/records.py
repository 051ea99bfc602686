"""JSON and JSON Lines: records with keys, whose numbers are taken from their text and never pass through a float."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain, compress, islice, repeat
from typing import Any, NamedTuple

import pyarrow as pa

from ... import __version__
from ...errors import DataError, quote
from ..formats import Format, SetAside, Table
from ..header import missing_names, name_key, no_columns
from ..limits import BATCH_CELLS, MOST_COLUMNS, MOST_DEPTH, past_limit
from ..problems import Problems
from ..reading import Reading
from ..text import read_blocks, read_text
from ..values.arrays import byte_range

#: Few enough to stay in the processor's cache while they are turned into columns.
BATCH_RECORDS = 4_000


class Values(NamedTuple):
    """One key's value in each record. A number is the bytes of its text, which tells it from a string at no cost."""

    items: list[Any]
    kinds: set[type]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f"the key {quote(Counter(key for key, _ in pairs).most_common(1)[0][0])} is given twice")
    return record


_DECODER = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, parse_constant=str, object_pairs_hook=_object)


def read_document(reading: Reading, names: Sequence[str]) -> Iterator[Table]:
    """A row's number is its record's place in the list, from 1."""
    _refuse_empty(reading)
    try:
        records = _records(reading, _DECODER.decode(read_text(reading)), names)
    except RecursionError:
        raise past_limit(reading.path, f"{MOST_DEPTH} levels of nesting") from None
    except ValueError as error:
        way_out = "If it has a record on each line, set `format: jsonl`. Otherwise ask for it again."
        raise DataError(f"{reading.path} is not JSON: {error}. {way_out}") from None
    starts = range(0, len(records), BATCH_RECORDS)
    numbers = range(1, len(records) + 1)
    batches = ((numbers[at : at + BATCH_RECORDS], records[at : at + BATCH_RECORDS]) for at in starts)
    yield from _Columns(reading, names, Problems(reading.path)).tables(batches)


def read_lines(reading: Reading, names: Sequence[str]) -> Iterator[Table]:
    _refuse_empty(reading)
    problems = Problems(reading.path)

    def record(number: int, line: str) -> Any:
        try:
            return _DECODER.decode(line) if line.strip() else {}
        except RecursionError:
            raise past_limit(f"{reading.path}, row {number},", f"{MOST_DEPTH} levels of nesting") from None
        except ValueError as error:
            problems.add(number, f"{quote(line)} is not JSON: {getattr(error, 'msg', error)}", "Correct the file.")
            problems.refuse(finished=False)
            return {}

    def batches() -> Iterator[tuple[range, list[Any]]]:
        lines = chain.from_iterable(block.decode().split("\n")[:-1] for block in read_blocks(reading))
        numbers = range(1, 1)
        while batch := list(islice(lines, BATCH_RECORDS)):
            numbers = range(numbers.stop, numbers.stop + len(batch))
            records = []
            with suppress(ValueError, RecursionError):  # one list is read faster than its records, if all are sound
                records = _DECODER.decode(f"[{','.join(batch)}]")
            yield numbers, records if len(records) == len(batch) else list(map(record, numbers, batch))

    yield from _Columns(reading, names, problems).tables(batches())


def _refuse_empty(reading: Reading) -> None:
    if not reading.content.stat().st_size:
        raise DataError(f"{reading.path} is empty. Ask for it again, or record that nothing was sent with --no-file.")


def _records(reading: Reading, document: Any, names: Sequence[str]) -> list[Any]:
    """The list that `records` names, or else the only one that can be meant."""
    lists = dict(_lists(document, "", 0))
    if reading.source.records is not None:
        fitting = [key for key in lists if name_key(key) == name_key(reading.source.records)]
    else:
        # An empty list is a rival too, or an empty `booked` would let `pending` be read in its place.
        fitting = [key for key, items in lists.items() if _may_hold_lines(key, items, names, reading.path)]
    if len(fitting) != 1:
        has = f"has lists at {', '.join(f'`{key}`' for key in list(lists)[:10])}" if lists else "has no list of records"
        raise DataError(f"{reading.path} {has}. Set `records` to the key of the list that holds the lines.")
    return lists[fitting[0]]


def _may_hold_lines(key: str, items: list[Any], names: Sequence[str], path: str) -> bool:
    if not items:
        return not key.lower().endswith(("errors", "warnings"))
    keys = [name for name, _ in _flat([item for item in items[:100] if isinstance(item, dict)], path)]
    return not key or bool(keys and (not names or len(missing_names(keys, names)) < len(names)))


def _lists(value: Any, key: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield key.removeprefix("."), value
    elif isinstance(value, dict) and depth < MOST_DEPTH:
        for name, item in value.items():
            yield from _lists(item, f"{key}.{name}", depth + 1)


class _Columns:
    """Records as columns. They may leave keys out, so a name is missing only if no record in the file has it."""

    def __init__(self, reading: Reading, names: Sequence[str], problems: Problems) -> None:
        self._path, self._problems = reading.path, problems
        self._columns = {name_key(name): name for name in names}
        self._keys: dict[str, None] = {}
        self._names = names

    def tables(self, batches: Iterable[tuple[Sequence[int], list[Any]]]) -> Iterator[Table]:
        """A batch is row numbers, and what stands at each."""
        for numbers, records in batches:
            if set(map(type, records)) != {dict} or not all(records):
                kept = [type(record) is dict and record != {} for record in records]
                yield from self._split(list(compress(numbers, kept)), list(compress(records, kept)))
                yield replace(self._table([], {}), set_aside=list(self._set_aside(numbers, records)))
            else:
                yield from self._split(numbers, records)
        self._problems.refuse()
        if self._keys and missing_names(list(self._keys), self._names):
            raise no_columns(f"{self._path}, in its records' keys,", list(self._keys), self._names)
        yield self._table([], {})

    def _set_aside(self, numbers: Sequence[int], records: list[Any]) -> Iterator[SetAside]:
        for number, record in zip(numbers, records, strict=True):
            if record == {}:
                yield SetAside(number, "skipped", "blank", "")
            elif type(record) is not dict:
                self._report(number, f"{quote(_as_text(record))} is no record with keys")

    def _split(self, numbers: Sequence[int], records: list[dict[str, Any]]) -> Iterator[Table]:
        """One table, unless the records have so many different keys that it would be too large."""
        columns: dict[str, Values] = {}
        for key, values in _flat(records, self._path):
            self._keys[key] = None
            name = self._columns.setdefault(name_key(key), key)
            if len(self._columns) > MOST_COLUMNS:
                raise past_limit(self._path, f"{MOST_COLUMNS:,} columns")
            columns[name] = self._merged(name, numbers, columns[name], values) if name in columns else values
            if len(columns) * len(records) > BATCH_CELLS:
                columns.clear()
                for half in (slice(len(records) // 2), slice(len(records) // 2, None)):
                    yield from self._split(numbers[half], records[half])
                return
        yield self._table(numbers, columns)

    def _table(self, numbers: Sequence[int], columns: dict[str, Values]) -> Table:
        texts = dict.fromkeys(self._columns.values(), pa.nulls(len(numbers), pa.string()))
        numeric = {}
        try:
            "".join(texts).encode()
            for name, values in columns.items():
                texts[name], flags = _spell(values)
                if flags is not None:
                    numeric[name] = flags
        except UnicodeError:
            raise DataError(f"{self._path} has a `\\u` escape that is half of a character. Correct the file.") from None
        return Table(pa.record_batch(texts), pa.array(numbers, pa.int64()), numeric=numeric)

    def _merged(self, name: str, numbers: Sequence[int], ones: Values, others: Values) -> Values:
        """Keys that differ only in case or spacing are one column, but a record may fill it only once."""
        for number, one, other in zip(numbers, ones.items, others.items, strict=True):
            if one is not None and other is not None:
                self._report(number, f"the key {quote(name)} is given twice")
        items = [other if one is None else one for one, other in zip(ones.items, others.items, strict=True)]
        return Values(items, ones.kinds | others.kinds)

    def _report(self, number: int, what: str) -> None:
        self._problems.add(number, what, "Correct the file.")
        self._problems.refuse(finished=False)


def _flat(records: list[dict[str, Any]], path: str, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Values]]:
    """Each key with its values. Keys inside keys are joined by a point."""
    if depth > MOST_DEPTH:
        raise past_limit(path, f"{MOST_DEPTH} levels of nesting")
    for key in dict.fromkeys(chain.from_iterable(records)):
        items: list[Any] = list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, items))
        if dict in kinds:
            yield from _flat([item if type(item) is dict else {} for item in items], path, f"{prefix}{key}.", depth + 1)
            items, kinds = [None if type(item) is dict else item for item in items], kinds - {dict}
        if kinds:
            yield prefix + key, Values(items, kinds)


def _spell(values: Values) -> tuple[pa.Array, pa.Array | None]:
    """The texts, and which were numbers. A list stays JSON text, for `sql` to open."""
    items, kinds = values
    if kinds & {list, bool}:
        items = [_as_text(item) if type(item) in (list, bool) else item for item in items]
    texts = pa.array(items, pa.string())
    if bytes not in kinds:
        return texts, None
    flags = texts.is_valid() if kinds <= {bytes, type(None)} else pa.array([type(item) is bytes for item in items])
    if byte_range(texts.filter(flags))[1] > ord("9"):
        texts = pa.array([_spelt_out(item) if type(item) is bytes else item for item in items], pa.string())
    return texts, flags


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda number: _spelt_out(number).decode())


def _spelt_out(number: bytes) -> bytes:
    """Without its exponent, unless that is so large that the number will be refused."""
    exponent = number.lower().partition(b"e")[2]
    is_short = 0 < len(exponent.lstrip(b"+-")) < 4 and abs(int(exponent)) < 100
    return f"{Decimal(number.decode()):f}".encode() if is_short else number


JSON = Format("json", __version__, read_document)
JSON_LINES = Format("jsonl", __version__, read_lines)
