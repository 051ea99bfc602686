"""Where files arrive: paths in or outside the project, and fsspec URLs."""

import glob
import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ..errors import DataError

DAY_SLOT = re.compile(r"\{(date|previous)(?::([^{}]*))?\}")
#: An open spreadsheet's lock file, and a download that is still under way.
_NOT_YET_A_FILE = re.compile(r"(?:^|/)~\$[^/]*$|\.(?:part|partial|filepart|crdownload)$")


def fill(pattern: str, day: date, previous: date) -> str:
    return DAY_SLOT.sub(lambda slot: format(day if slot[1] == "date" else previous, slot[2] or ""), pattern)


@dataclass(frozen=True)
class Inbox:
    root: Path

    def find(self, pattern: str, day: date, previous: date) -> list[str]:
        """The files that fit a source's path on a day, named as the path names them."""
        return self.glob(fill(pattern, day, previous))

    def glob(self, pattern: str, besides: Set[str] = frozenset()) -> list[str]:
        with _named(pattern):
            if "://" in pattern:
                filesystem, inner = _remote(pattern)
                found = filesystem.glob(inner, detail=True)
                paths = [pattern.removesuffix(inner) + path for path in found if found[path]["type"] == "file"]
            elif self._local(pattern).is_file():
                paths = [pattern]
            else:
                fits = glob.glob(str(Path(pattern).expanduser()), root_dir=self.root, recursive=True)  # noqa: PTH207
                paths = [path for path in fits if path not in besides and self._local(path).is_file()]
        return sorted(path for path in paths if path not in besides and not _NOT_YET_A_FILE.search(path))

    def stamp(self, path: str) -> str:
        """Changes whenever the file does."""
        with _named(path):
            if "://" in path:
                filesystem, inner = _remote(path)
                return str(filesystem.ukey(inner))
            status = self._local(path).stat()
            return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"

    @contextmanager
    def open(self, path: str) -> Iterator[Any]:
        """Refuses a file that changes while it is read."""
        before = self.stamp(path)
        with _named(path):
            if "://" in path:
                filesystem, inner = _remote(path)
                stream = filesystem.open(inner, "rb")
            else:
                stream = self._local(path).open("rb")
        with stream:
            yield stream
        if self.stamp(path) != before:
            raise DataError(f"{path} changed while it was being read. Run the day again once it has arrived whole.")

    def _local(self, path: str) -> Path:
        return self.root / Path(path).expanduser()


def _remote(url: str) -> tuple[Any, str]:
    import fsspec

    filesystem, inner = fsspec.url_to_fs(url)
    filesystem.invalidate_cache()
    return filesystem, inner


@contextmanager
def _named(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ImportError, ValueError) as error:
        raise DataError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
