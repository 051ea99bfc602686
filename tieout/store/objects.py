"""Raw files and Parquet tables, each named for the SHA-256 of its bytes and never changed.

An object is written under `scratch/` and renamed into place, so a name never stands for half a file.
"""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import date, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Literal

from ..errors import SystemFault
from .remote import Remote

BLOCK_BYTES = 1 << 20
PARTS = ("files", "tables")
#: A raw file is named by its hash alone. A table's name is its place, which lets a query skip other days.
NAME = re.compile(r"(?:tables/recon=[\w-]+/date=[\d-]{10}/\w+-)?(?P<sha256>[0-9a-f]{64})(?:\.parquet)?")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_in(name: str) -> str:
    named = NAME.fullmatch(name)
    if named is None:
        raise SystemFault(f"The store's records name {name!r}, which is no stored object. Run `tieout verify`.")
    return named["sha256"]


def place_of(name: str) -> str:
    """Where an object lies, relative to the store."""
    return f"files/{name[:2]}/{name}" if name == hash_in(name) else name


class Objects:
    """A local folder. With a `remote` URL the folder is a cache of it; with `beneath`, a layer over other objects."""

    def __init__(self, folder: Path, remote: str | None = None, beneath: "Objects | None" = None) -> None:
        self.folder, self.remote, self._beneath = folder, Remote(remote) if remote else None, beneath

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder on the store's own disk, removed afterwards."""
        with self.in_use(), TemporaryDirectory(dir=self.folder / "scratch") as folder:
            yield Path(folder)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep clean-up away. The system holds the lock, so a crash releases it."""
        with self._scratch_root() as root:
            fcntl.flock(root, fcntl.LOCK_SH)
            yield

    @contextmanager
    def alone(self) -> Iterator[list[Path] | None]:
        """Shut out all other use, and give the scratch folders that dead runs left. None if the store is in use."""
        with self._scratch_root() as root:
            try:
                fcntl.flock(root, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield None
                return
            yield [path for path in (self.folder / "scratch").iterdir() if path.is_dir()]

    @contextmanager
    def overlay(self) -> Iterator["Objects"]:
        """These objects, with whatever is added thrown away."""
        with self.scratch() as folder:
            yield Objects(folder, beneath=self)

    def keep_stream(self, stream: IO[bytes]) -> str:
        """Store a raw file. It is hashed as it is copied, so the name fits the copy even if the original changes."""
        digest = hashlib.sha256()
        with self.scratch() as folder:
            with (folder / "copy").open("wb") as copy:
                while block := stream.read(BLOCK_BYTES):
                    digest.update(block)
                    copy.write(block)
            return self._place(folder / "copy", digest.hexdigest())

    def keep_bytes(self, content: bytes) -> str:
        return self.keep_stream(BytesIO(content))

    def keep_file(self, written: Path) -> str:
        """Move a file that was written under `scratch()` into the store."""
        return self._place(written, sha256_of(written))

    def keep_table(self, written: Path, recon: str, day: date) -> str:
        """Move `<table>.parquet`, written under `scratch()`, into the store."""
        return self._place(written, f"tables/recon={recon}/date={day}/{written.stem}-{sha256_of(written)}.parquet")

    def path(self, name: str) -> Path:
        """A local file with an object's bytes."""
        local = self.folder / place_of(name)
        if local.is_file():
            return local
        if self._beneath:
            return self._beneath.path(name)
        if self.remote:
            with suppress(FileNotFoundError), self._copy_of(name) as copy:
                self._settle(copy, name)
                return local
        raise SystemFault(f"The store has lost {place_of(name)}. Restore it from a backup, then run `tieout verify`.")

    def checked_path(self, name: str) -> Path:
        path = self.path(name)
        if sha256_of(path) != hash_in(name):
            raise SystemFault(f"{place_of(name)} in the store is damaged. Restore it from a backup.")
        return path

    def condition(self, name: str) -> Literal["intact", "damaged", "lost"]:
        """Of the object itself and, with a remote store, of any copy here. Nothing is fetched into the folder."""
        local = self.folder / place_of(name)
        try:
            hashes = {sha256_of(local)} if local.exists() or not self.remote else set()
            if self.remote:
                with self.remote.open(place_of(name)) as stream:
                    hashes.add(hashlib.file_digest(stream, "sha256").hexdigest())
        except FileNotFoundError:
            return "lost"
        return "intact" if hashes == {hash_in(name)} else "damaged"

    def listing(self) -> set[str]:
        """The name of every object that is there."""
        if self.remote:
            return _names(place for part in PARTS for place in self.remote.places(part))
        paths = (Path(at, file) for part in PARTS for at, _, files in os.walk(self.folder / part) for file in files)
        return _names(path.relative_to(self.folder).as_posix() for path in paths)

    def discard(self, name: str, unused_since: datetime) -> bool:
        """Remove a leftover, unless it was stored, or stored again, since then."""
        place, local = place_of(name), self.folder / place_of(name)
        try:
            stored = self.remote.modified(place).timestamp() if self.remote else local.stat().st_mtime
        except FileNotFoundError:  # another machine's clean-up was first
            return False
        if stored >= unused_since.timestamp():
            return False
        if self.remote:
            self.remote.remove(place)
        local.unlink(missing_ok=True)
        return True

    def trim_cache(self, unused_since: datetime) -> None:
        """Drop old copies of a remote store's objects, never an only copy. Call it while `alone()`."""
        if self.remote:
            cache = Objects(self.folder)
            for name in cache.listing() & self.listing():
                cache.discard(name, unused_since)

    def send_to(self, other: "Objects", name: str) -> None:
        """Copy an object into another store, and leave it in neither's cache."""
        with self._copy_of(name, other) as copy:
            if other.remote:
                other.remote.put(copy, place_of(name))
            else:
                other._settle(copy, name)

    def read(self, name: str) -> bytes:
        return self.checked_path(name).read_bytes()

    def make_durable(self, names: Iterable[str]) -> None:
        """Put objects beyond the reach of a power cut. Call it before a record names them."""
        if self._beneath or self.remote:
            return
        paths = {self.path(name) for name in names}
        folders = {folder for path in paths for folder in path.parents if folder.is_relative_to(self.folder)}
        for path in (*paths, *folders):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    @contextmanager
    def flushing(self, names: Iterable[str]) -> Iterator[None]:
        """`make_durable`, while other work goes on."""
        with ThreadPoolExecutor(1) as beside:
            flushed = beside.submit(self.make_durable, names)
            yield
            flushed.result()

    def put_back(self, names: Iterable[str]) -> None:
        """Upload again what another machine's clean-up took, which `in_use()` cannot keep away."""
        if not self.remote:
            return
        for name in names:
            try:
                self.remote.modified(place_of(name))
            except FileNotFoundError:
                self.remote.put(self.checked_path(name), place_of(name))

    @contextmanager
    def _scratch_root(self) -> Iterator[int]:
        (self.folder / "scratch").mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder / "scratch", os.O_RDONLY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def _place(self, written: Path, name: str) -> str:
        if self.remote:
            self.remote.put(written, place_of(name))
        self._settle(written, name)
        return name

    def _settle(self, written: Path, name: str) -> None:
        target = self.folder / place_of(name)
        if target.is_file() and sha256_of(target) == hash_in(name):
            with suppress(PermissionError):  # another login's copy can only be replaced
                target.touch()  # in use again, so not a leftover; and the copy that is already safe on disk stays
                return
        target.parent.mkdir(parents=True, exist_ok=True)
        written.chmod(0o444)
        written.replace(target)

    @contextmanager
    def _copy_of(self, name: str, near: "Objects | None" = None) -> Iterator[Path]:
        """A checked copy of the object itself, in a scratch folder."""
        place = place_of(name)
        with (near or self).scratch() as folder:
            source = self.remote.open(place) if self.remote else (self.folder / place).open("rb")
            with source as stream, (folder / "copy").open("wb") as copy:
                shutil.copyfileobj(stream, copy, BLOCK_BYTES)
            if sha256_of(folder / "copy") != hash_in(name):
                raise SystemFault(f"{place} in the store is damaged. Restore it from a backup.")
            yield folder / "copy"


def _names(places: Iterable[str]) -> set[str]:
    names = {place: place.rpartition("/")[2] if place.startswith("files/") else place for place in places}
    return {name for place, name in names.items() if NAME.fullmatch(name) and place_of(name) == place}
