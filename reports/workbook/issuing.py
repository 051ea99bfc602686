"""Getting a finished book into the store and into `out/`, without harming a file that someone has written in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tieout.days.revision import Revision
from tieout.errors import SystemFault
from tieout.project import Project
from tieout.store.objects import sha256_of

from ..sheets.book import Book
from ..sheets.xlsx import write_xlsx


@contextmanager
def new_book(project: Project, recon: str, stem: str) -> Iterator[Book]:
    """An empty book in a scratch folder, under the name that it will have in `out/`."""
    stems = (stem if edition == 1 else f"{stem}-edition{edition}" for edition in count(1))
    free = next(stem for stem in stems if _may_replace(project, project.out / recon, stem))
    with project.store.objects.scratch() as folder:
        yield Book(folder / f"{free}.xlsx")


class Issued(NamedTuple):
    files: dict[str, str]
    """Each file's path within the project, the workbook's first, and its name in the store."""
    formulas: dict[str, list[tuple[int, int]]]
    """The row and column of each, by sheet."""

    @property
    def path(self) -> str:
        return next(iter(self.files))


def issued(project: Project, book: Book, title: str, revision: Revision, digest: str) -> Issued:
    footer = f"{book.path.stem}, digest {digest[:16]}"
    formulas = write_xlsx(book, title, footer, datetime.fromisoformat(revision.published_at))
    objects, folder = project.store.objects, project.out / revision.recon
    kept = {folder / path.name: objects.keep_file(path) for path in (book.path, *book.beside)}
    for target, name in reversed(kept.items()):  # the workbook last, so that the files it names are there
        copy_whole(objects.path(name), target)
    return Issued({target.relative_to(project.root).as_posix(): name for target, name in kept.items()}, formulas)


def _may_replace(project: Project, folder: Path, stem: str) -> bool:
    """Only files that the store also holds may be replaced. Any other has someone's notes or signature in it."""
    beside = (path for path in folder.glob(f"{stem}-*.csv") if not any(map(str.isdigit, path.stem[len(stem) :])))
    try:
        for path in () if project.is_rehearsal else (*folder.glob(f"{stem}.xlsx"), *beside):
            project.store.objects.path(sha256_of(path))
    except (SystemFault, OSError):
        return False
    return True


def copy_whole(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            shutil.copyfile(source, Path(folder, target.name)).replace(target)
    except OSError as error:
        raise SystemFault(
            f"{target} cannot be written: {error.strerror}. Close it if it is open, then run `tieout workbook`."
        ) from None
