"""One reconciliation's published days: reading them, and adding to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from ..errors import HumanError
from ..fields import SIDES
from ..model import fingerprint
from ..project import Project
from ..rulebook.versions import recon_names
from ..store import Store, journal
from ..store.catalog import IS_CURRENT
from ..store.schema import attachments, files, revisions
from .closed import require_open
from .revision import Attachment, Revision, likeness


def recons_of(project: Project, only: str | None = None) -> list[str]:
    """The reconciliations that have rule files or published days, or just the one that a person named."""
    published = project.store.records.rows(sa.select(revisions.c.recon).distinct())
    names = sorted({*recon_names(project.root), *(row.recon for row in published)})
    if only is not None and only not in names:
        raise HumanError(f"There is no reconciliation named {only}. This project has: {', '.join(names) or 'none'}.")
    return [only] if only else names


def entry_for(revision: Revision, operator: str, action: str, **more: Any) -> journal.Entry:
    """A journal entry about a revision."""
    return journal.Entry(
        operator=operator,
        action=action,
        recon=revision.recon,
        date=revision.date,
        revision=revision.number,
        trace_id=revision.trace_id,
        rule_version=revision.pins.terms.rule_version,
        **more,
    )


@dataclass(frozen=True)
class History:
    store: Store
    recon: str

    def days(self) -> list[date]:
        query = sa.select(revisions.c.date).where(revisions.c.recon == self.recon).distinct()
        return sorted(row.date for row in self.store.records.rows(query))

    def current(self, day: date) -> Revision | None:
        return next(iter(self.between(day, day)), None)

    def between(self, first: date, last: date) -> list[Revision]:
        """Each day's current revision, oldest first."""
        return self._load(self._current().where(revisions.c.date.between(first, last)))

    def before(self, day: date, most: int = 1) -> list[Revision]:
        """The current revisions of the last few published days before this one, oldest first."""
        return self._load(self._current().where(revisions.c.date < day).order_by(revisions.c.date.desc()).limit(most))

    def revisions(self, first: date, last: date) -> list[Revision]:
        """Every revision, old ones too."""
        ours = sa.select(revisions.c.body).where(revisions.c.recon == self.recon)
        return self._load(ours.where(revisions.c.date.between(first, last)))

    def terms_used(self) -> Sequence[sa.Row[Any]]:
        """For each published day: its `date` and, as text, `previous`, `rule_version`, `rule_hash` and `rules`."""
        [(count,)] = self.store.records.rows(sa.select(sa.func.count()).where(revisions.c.recon == self.recon))
        return self._terms_used(count)

    @lru_cache(maxsize=4)  # noqa: B019
    def _terms_used(self, count: int) -> Sequence[sa.Row[Any]]:
        """A run asks five times, and it reads every revision. They are only ever added, so their count dates it."""
        terms = [revisions.c.body["pins", "terms", name].as_string().label(name) for name in _RULE_TERMS]
        return self.store.records.rows(self._current().with_only_columns(revisions.c.date, *terms).order_by("date"))

    def attached(self, revision: Revision, kind: str) -> list[Attachment]:
        """Oldest first: the last is the one that is shown."""
        query = sa.select(attachments.c.body).filter_by(**_key(revision), kind=kind).order_by(attachments.c.id)
        return [Attachment.model_validate(row.body) for row in self.store.records.rows(query)]

    def latest(self, revision: Revision, kind: str) -> Attachment | None:
        return next(reversed(self.attached(revision, kind)), None)

    def publish(self, revision: Revision) -> Revision:
        """Add a revision in one transaction. If another run has just published the same result, that one stands."""
        body = revision.model_dump(mode="json")
        with self.store.recording(revision.objects) as connection:
            rival = connection.scalar(sa.select(revisions.c.body).filter_by(**_key(revision)))
            if rival is not None and rival["outcome"]["digest"] == revision.outcome.digest:
                return Revision.model_validate(rival)
            if rival is not None or self._opening_moved(connection, revision):
                raise HumanError(f"Another run changed {self.recon} while {revision.date} was running. Run it again.")
            require_open(self.store.records, self.recon, revision.date)
            connection.execute(revisions.insert(), _key(revision) | {"body": body})
            self._index_files(connection, revision)
            detail = {"record": fingerprint(body), "digest": revision.outcome.digest, "reason": revision.reason}
            objects = tuple(sorted(revision.objects))
            journal.append(
                connection, entry_for(revision, revision.operator, "publish", detail=detail, artifacts=objects)
            )
        return revision

    def attach(self, revision: Revision, attachment: Attachment, operator: str, elapsed_ms: int | None = None) -> None:
        body = attachment.model_dump(mode="json")
        entry = entry_for(
            revision,
            operator,
            attachment.kind,
            detail={"record": fingerprint(body)},
            artifacts=tuple(sorted(attachment.objects)),
            elapsed_ms=elapsed_ms,
        )
        with self.store.recording(attachment.objects) as connection:
            connection.execute(attachments.insert(), _key(revision) | {"kind": attachment.kind, "body": body})
            journal.append(connection, entry)

    def _current(self) -> sa.Select[Any]:
        return sa.select(revisions.c.body).where(revisions.c.recon == self.recon, IS_CURRENT)

    def _load(self, query: sa.Select[Any]) -> list[Revision]:
        found = [Revision.model_validate(row.body) for row in self.store.records.rows(query)]
        return sorted(found, key=lambda revision: (revision.date, revision.number))

    def _opening_moved(self, connection: sa.Connection, revision: Revision) -> bool:
        if revision.pins.opening.revision is None:
            return False
        before = self._current().where(revisions.c.date < revision.date).order_by(revisions.c.date.desc()).limit(1)
        return bool(connection.scalar(before.with_only_columns(revisions.c.revision)) != revision.pins.opening.revision)

    def _index_files(self, connection: sa.Connection, revision: Revision) -> None:
        connection.execute(files.delete().filter_by(recon=self.recon, date=revision.date))
        for row in index_rows(revision):
            connection.execute(files.insert(), row)


def index_rows(revision: Revision) -> Iterator[dict[str, Any]]:
    """What the index of files holds of a current revision."""
    for side in SIDES:
        counted = zip(revision.pins.side(side).files, revision.outcome.counts[side], strict=True)
        for number, (file, count) in enumerate(counted):
            alike = likeness(revision.recon, side, count) if count.lines and file.role == "sources" else None
            named = {"side": side, "file": number, "path": file.path, "sha256": file.sha256, "likeness": alike}
            yield {"recon": revision.recon, "date": revision.date} | named


_RULE_TERMS = ("previous", "rule_version", "rule_hash", "rules")


def _key(revision: Revision) -> dict[str, Any]:
    return {"recon": revision.recon, "date": revision.date, "revision": revision.number}
