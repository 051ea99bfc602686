"""Reading a bundle, which comes from outside.

No name in the zip is ever used as a path: an object goes where its hash says, in a store that is thrown away. The SQL
in its rules runs as all rules' SQL does, where it can reach nothing but one row.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import sqlalchemy as sa

from ... import __version__
from ...days.history import History
from ...days.revision import Attachment, Revision
from ...errors import DataError, quote
from ...rulebook.versions import RECON_NAME
from ...store import Store, schema
from ...store.journal import chained
from ...store.objects import BLOCK_BYTES, NAME, hash_in, place_of, sha256_of
from ..agreement import continuity_faults, record_faults
from ..snapshot import Row, journalled
from .manifest import CHECKSUMS, FORMAT, JOURNAL, MANIFEST, Manifest, records_member

MOST_MEMBERS = 1_000_000
#: For each member that is read into memory: the manifest, the checksums, the journal and each table of records.
MOST_TEXT_BYTES = 256 << 20
#: Beyond a small bundle, real files do not shrink this much.
MOST_GROWTH, SMALL_BYTES = 200, 64 << 20


class _Unfit(Exception):
    """Says what is wrong, to follow the bundle's name."""


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    store: Store
    revisions: list[Revision]
    """Those of the days that it was made for."""


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    """Checks every checksum, that the records are those that the journal tells of, and that the days join up."""
    with TemporaryDirectory(prefix="tieout-") as folder:
        store = Store.open(Path(folder))
        with closing(store.records):
            try:
                with ZipFile(path) as packed:
                    _require_within_limits(packed, path.stat().st_size, shutil.disk_usage(folder).free)
                    bundle = _unpack(packed, store)
            except _Unfit as unfit:
                raise DataError(f"{path} cannot be used: {unfit}.") from None
            except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise DataError(f"{path} is not a whole zip file: {quote(error)}. Ask for it again.") from None
            except (ValueError, LookupError, TypeError, AttributeError, sa.exc.StatementError) as error:
                raise DataError(f"{path} is not as `tieout bundle` wrote it: {quote(error)}.") from None
            yield bundle


def _require_within_limits(packed: ZipFile, size: int, free: int) -> None:
    """The library reads no more of a member than its stated size, so the stated sizes are what count."""
    members = packed.infolist()
    unpacked = sum(member.file_size for member in members)
    if len(members) > MOST_MEMBERS:
        raise _Unfit(f"it holds more than the limit of {MOST_MEMBERS:,} files")
    if len(set(packed.namelist())) < len(members):
        raise _Unfit("it holds two files of one name")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise _Unfit("it was packed again, by a method other than deflate")
    if unpacked > max(size * MOST_GROWTH, SMALL_BYTES):
        raise _Unfit(f"it unpacks to {unpacked:,} bytes, past the limit of {MOST_GROWTH} times its size")
    if unpacked > free:
        raise _Unfit(f"it unpacks to {unpacked:,} bytes, and {free:,} are free. Set TMPDIR to a larger disk")


def _unpack(packed: ZipFile, store: Store) -> Bundle:
    stated = json.loads(_text(packed, MANIFEST))
    if stated["format"] != FORMAT:
        raise _Unfit(f"Tieout {quote(stated['release'])} wrote it, in a format that {__version__} cannot read. Upgrade")
    manifest = Manifest.model_validate(stated)
    lines = _text(packed, CHECKSUMS).decode().splitlines()
    sums = {member: sha256 for sha256, _, member in (line.partition("  ") for line in lines)}
    members = {member.filename for member in packed.infolist() if not member.is_dir()} - {CHECKSUMS}
    if odd := sorted(members ^ {*sums, *manifest.objects.values()}):
        raise _Unfit(f"{quote(odd[0])} was {'added to' if odd[0] in members else 'taken out of'} it")

    names = {member: name for name, member in manifest.objects.items()}
    for member in sorted(members):
        name = names.get(member)
        if name and not NAME.fullmatch(name):
            raise _Unfit(f"{quote(name)} is not the name of a stored file")
        found = _copy(packed, member, store.objects.folder / (place_of(name) if name else "checked"))
        if found != sums[member] or (name and found != hash_in(name)):
            raise _Unfit(f"{quote(member)} was changed after the bundle was made")

    entries = _rows(packed, JOURNAL)
    # An older release wrote fewer tables. One that was taken out is missed by the journal.
    tables = {table.name: records_member(table.name) for table in journalled()}
    records = {table: _rows(packed, member) if member in members else [] for table, member in tables.items()}
    _require_agreement(entries, records)
    _load(store, records)
    found_revisions = [
        r for name in manifest.recons for r in History(store, name).revisions(manifest.first, manifest.last)
    ]
    current = {(revision.recon, revision.date): revision for revision in found_revisions}
    if fault := next(continuity_faults(store.objects, list(current.values())), None):
        raise _Unfit(fault.removesuffix("."))
    return Bundle(manifest, store, found_revisions)


def _text(packed: ZipFile, member: str) -> bytes:
    if member not in packed.namelist():
        raise _Unfit(f"it has no {member}, so it was cut off or is no bundle")
    if (size := packed.getinfo(member).file_size) > MOST_TEXT_BYTES:
        raise _Unfit(f"{member} is larger than the limit of {MOST_TEXT_BYTES:,} bytes. Bundle a shorter period")
    with packed.open(member) as stream:
        return stream.read(size)


def _rows(packed: ZipFile, member: str) -> list[Row]:
    return [json.loads(line) for line in _text(packed, member).splitlines()]


def _copy(packed: ZipFile, member: str, target: Path) -> str:
    """Gives the member's hash."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with packed.open(member) as stream, target.open("wb") as copy:
        shutil.copyfileobj(stream, copy, BLOCK_BYTES)
    return sha256_of(target)


def _require_agreement(entries: list[Row], records: dict[str, list[Row]]) -> None:
    hashes = {entry["entry"]: entry["hash"] for entry in entries}
    for entry in entries:
        previous = entry.pop("previous")
        if chained(previous, entry) != entry["hash"] or hashes.get(entry["entry"] - 1, previous) != previous:
            raise _Unfit(f"entry {entry['entry']:d} of its journal was changed")
    if fault := next(record_faults(entries, records), None):
        raise _Unfit(f"its records and its journal disagree. {fault.removesuffix('.')}")


def _load(store: Store, records: dict[str, list[Row]]) -> None:
    """Only what a replay reads."""
    for row in records["revisions"]:
        revision = Revision.model_validate(row["body"])
        if not RECON_NAME.fullmatch(revision.recon):
            raise _Unfit(f"{quote(revision.recon)} is not the name of a reconciliation")
    for row in records["attachments"]:
        Attachment.model_validate(row["body"])
    with store.records.writing() as connection:
        for table in (schema.revisions, schema.attachments):
            for row in records[table.name]:
                connection.execute(table.insert(), row | {"date": date.fromisoformat(row["date"])})
