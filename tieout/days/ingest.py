"""Ingest: find one side's files for a day, and keep them by content hash."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase

import sqlalchemy as sa

from ..errors import DataError, HumanError
from ..fields import SIDES, SideName
from ..project import Project
from ..rulebook.calendar import DAY, every_day
from ..rulebook.rules import ROLES, Role, Rules
from ..rulebook.source import Source
from ..rulebook.versions import Rulebook
from ..sources.formats import format_by_extension
from ..sources.inbox import Inbox, fill
from ..store.schema import files as index
from .history import History
from .opened import rules_of
from .plan import Plan, is_among
from .revision import Delivery, InputFile, Terms


@dataclass(frozen=True)
class Slot:
    """One source on one day: a place where files may be."""

    role: Role
    number: int
    source: Source
    day: date
    previous: date
    is_required: bool

    @property
    def pattern(self) -> str:
        return fill(self.source.path, self.day, self.previous)

    @property
    def is_shared(self) -> bool:
        """Whether other days' files take the same name, as with `bank.csv` or `{date:%Y-%m}.csv`."""
        return any(fill(self.source.path, self.day + n, self.previous + n) == self.pattern for n in (DAY, -DAY))

    def find(self, inbox: Inbox) -> tuple[list[str], list[str]]:
        """Its files, and their files of control totals."""
        if self.source.query:
            return [], []
        control = self.source.control
        side_files = inbox.find(control.path, self.day, self.previous) if control and control.path else []
        return [path for path in inbox.glob(self.pattern) if path not in side_files], side_files


def slots(rules: Rules, side: SideName, day: date, previous: date, is_first: bool) -> Iterator[Slot]:
    """Transactions also take the files of the closed days since the last business day."""
    for role in ROLES:
        if role == "opening" and not is_first:
            continue
        since = previous + DAY if role != "opening" and rules.kind == "transactions" else day
        for number, source in enumerate(rules.side(side).of(role)):
            days = {fill(source.path, each, previous): each for each in every_day(since, day)}
            for each in days.values():
                yield Slot(role, number, source, each, previous, each == day and not source.optional)


def slots_on(rulebook: Rulebook, day: date) -> list[Slot]:
    """Both sides', for a day that is not yet planned."""
    rules, previous = rulebook.rules_on(day), rulebook.previous(day)
    return [slot for side in SIDES for slot in slots(rules, side, day, previous, previous < rulebook.start)]


def ingest(project: Project, plan: Plan, side: SideName) -> Delivery:
    terms, request = plan.terms, plan.request
    published = History(project.store, terms.recon).current(terms.date)
    pinned = published.pins.side(side) if published else Delivery(files=())
    if published and request.mode != "restate":
        return pinned

    rules = rules_of(project.store.objects, terms)
    name = rules.side(side).name
    declared = is_among(name, request.no_file)
    files, missing = [], []
    not_ours = _read_only_later(project, terms, side, pinned) if published else set()
    for slot in slots(rules, side, terms.date, terms.previous, terms.is_first):
        found = [f for f in _collect(project, slot, pinned) if not (slot.is_shared and (f.path, f.sha256) in not_ours)]
        found = found or ([] if declared else _pinned_for(slot, pinned))
        files += found
        missing += [slot] if slot.is_required and not found else []
    no_file = request.reason if declared else pinned.no_file if missing else None
    if missing and not no_file:
        raise DataError(
            f"{name} has no file for {terms.date}: nothing fits {' or '.join(slot.pattern for slot in missing)}. "
            f"Add it and run again. If none was sent, run `tieout run {terms.date} --no-file {name} --reason TEXT`."
        )
    if declared and not missing and any(file.day == terms.date for file in files):
        raise HumanError(f"{name} did send {files[-1].path}. Leave out --no-file, or take the file out of the inbox.")
    return Delivery(
        files=_mark_copies(files),
        no_file=no_file,
        accepted_repeat=request.reason if is_among(name, request.accept_repeat) else pinned.accepted_repeat,
        accepted_jump=request.reason if is_among(name, request.accept_jump) else pinned.accepted_jump,
    )


def refitted(rules: Rules, terms: Terms, side: SideName, pinned: Delivery) -> Delivery:
    """A published day's files, as the sources of other rules would take them."""
    wanted = slots(rules, side, terms.date, terms.previous, terms.is_first)
    return pinned.model_copy(update={"files": _mark_copies([f for slot in wanted for f in _pinned_for(slot, pinned)])})


def changed_files(project: Project, terms: Terms, side: SideName, delivery: Delivery) -> list[str]:
    """Files that the inbox now holds for a published day, with bytes that the day did not read."""
    inbox, read = Inbox(project.root), {file.sha256 for file in delivery.files}
    wanted = slots(rules_of(project.store.objects, terms), side, terms.date, terms.previous, terms.is_first)
    is_shared = {path: slot.is_shared for slot in wanted for path in slot.find(inbox)[0]}
    changed = {(path, sha256) for path in is_shared if (sha256 := hash_of(inbox, path)) not in read}
    not_ours = _read_only_later(project, terms, side, delivery) if changed else set()
    return sorted(path for path, sha256 in changed if not (is_shared[path] and (path, sha256) in not_ours))


def _read_only_later(project: Project, terms: Terms, side: SideName, pinned: Delivery) -> set[tuple[str, str]]:
    """Paths and hashes. Where each day's file overwrites the last, these are later days' files, not corrections."""
    later = sa.select(index.c.path, index.c.sha256).filter_by(recon=terms.recon, side=side)
    found = project.store.records.rows(later.where(index.c.date > terms.date))
    return {(row.path, row.sha256) for row in found} - {(file.path, file.sha256) for file in pinned.files}


def hash_of(inbox: Inbox, path: str) -> str:
    with inbox.open(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _collect(project: Project, slot: Slot, pinned: Delivery) -> list[InputFile]:
    objects, inbox, source = project.store.objects, Inbox(project.root), slot.source

    def keep(path: str) -> str:
        with inbox.open(path) as stream:
            return objects.keep_stream(stream)

    def described(path: str, sha256: str, control: str | None) -> InputFile:
        size = objects.path(sha256).stat().st_size
        return InputFile(
            role=slot.role, source=slot.number, path=path, sha256=sha256, size=size, day=slot.day, control=control
        )

    if source.query:
        from ..sources.query import fetch

        with objects.scratch() as folder:
            fetch(source, slot.day, slot.previous, folder / "result")
            return [described(slot.pattern, objects.keep_file(folder / "result"), None)]

    paths, side_files = slot.find(inbox)
    if paths and source.control and source.control.path and len(side_files) != 1:
        raise DataError(
            f"{paths[0]} needs one file of control totals, and {len(side_files)} fit "
            f"{fill(source.control.path, slot.day, slot.previous)}. "
            "Leave exactly one there and run again."
        )
    control, kept = keep(side_files[0]) if side_files else None, {path: keep(path) for path in paths}
    return [
        described(path, sha256, control or _transcript(project, source, path, sha256, pinned))
        for path, sha256 in kept.items()
    ]


def _transcript(project: Project, source: Source, path: str, sha256: str, pinned: Delivery) -> str | None:
    """A model reads a PDF once. Its transcript is pinned, so that no later run needs the model."""
    if (source.format or format_by_extension(path)) != "pdf":
        return None
    from ..sources.statements.pdf.transcribe import transcribe_with

    objects = project.store.objects
    known = next((file.control for file in pinned.files if file.sha256 == sha256), None)
    return known or objects.keep_bytes(transcribe_with(project.settings.model, objects.path(sha256), source, path))


def _pinned_for(slot: Slot, pinned: Delivery) -> list[InputFile]:
    """The pinned files that fit this source's path or, if its path has changed, that were read in its place."""
    alike = [file for file in pinned.files if (file.role, file.day) == (slot.role, slot.day)]
    fitting = [file for file in alike if file.path == slot.pattern or fnmatchcase(file.path, slot.pattern)]
    chosen = fitting or [file for file in alike if file.source == slot.number and slot.is_required]
    return [file.model_copy(update={"source": slot.number}) for file in {f.path: f for f in chosen}.values()]


def _mark_copies(files: list[InputFile]) -> tuple[InputFile, ...]:
    """Of one source's files with the same bytes, the one with the shortest name is read: `x.csv`, not `x (1).csv`."""
    originals: dict[tuple[str, int, str], InputFile] = {}
    for file in sorted(files, key=lambda file: (file.day, len(file.path), file.path)):
        originals.setdefault((file.role, file.source, file.sha256), file)
    marked = ((file, originals[file.role, file.source, file.sha256]) for file in files)
    return tuple(file.model_copy(update={"copy_of": None if file is first else first.path}) for file, first in marked)
