"""The evidence files of a day's trace: finding them, storing them, and keeping those that open breaks rely on."""

from collections.abc import Sequence
from typing import Literal

from ..database import Database
from ..errors import Refusal
from ..model import Model
from ..project import Project
from ..rulebook.calendar import DAY, every_day
from ..rulebook.trace import TraceRules
from ..sources.inbox import Inbox, fill
from ..tracing.terms import Term
from .revision import Terms

Section = Literal["rates", "corporate_actions", "notices"]


class PinnedFile(Model):
    section: Section
    place: int
    """Its place in that section of the rules."""
    path: str
    sha256: str


def gather(project: Project, trace: TraceRules, terms: Terms) -> tuple[list[PinnedFile], list[str]]:
    """Store the files that the rules point to, and give notes. A file that cannot be had never costs the day."""
    patterns: dict[Section, Sequence[str]] = {
        "rates": [table.path for table in trace.rates],
        "corporate_actions": [table.path for table in trace.corporate_actions],
        "notices": trace.notices if project.settings.model else (),
    }
    inbox, files, notes = Inbox(project.root), list[PinnedFile](), []
    for section, globs in patterns.items():
        for place, pattern in enumerate(globs):
            try:
                days = every_day(terms.previous + DAY, terms.date)
                filled = dict.fromkeys(fill(pattern, day, terms.previous) for day in days)
                paths = dict.fromkeys(path for glob in filled for path in inbox.glob(glob))
                for path in paths:
                    with inbox.open(path) as stream:
                        stored = project.store.objects.keep_stream(stream)
                    files.append(PinnedFile(section=section, place=place, path=path, sha256=stored))
            except (Refusal, OSError) as error:
                notes.append(f"Not used as evidence: {pattern}: {error}")
                continue
            if not paths and section != "notices":
                advice = f"Add it, and run `tieout trace {terms.date}`."
                notes.append(f"Not used as evidence: no file fits {list(filled)[-1]}. {advice}")
    return files, notes


def relied_on(database: Database, files: Sequence[PinnedFile], terms: Sequence[Term]) -> list[PinnedFile]:
    """The files that a proof cites, or that hold a fact about a break which a person may yet confirm."""
    if not files:
        return []
    cited = {name for (name,) in database.execute("select distinct unnest(citations).record from proofs").fetchall()}
    fitting = {name for (name,) in database.execute("select distinct id from term_fits").fetchall()}
    needed = [term for term in terms if term.id in cited or (not term.checked and term.id in fitting)]
    paths = {term.source.rpartition(", ")[0] for term in needed}
    return [file for file in files if file.path in paths]


def still_needed(
    earlier: Sequence[PinnedFile], then: TraceRules, now: TraceRules, today: Sequence[PinnedFile]
) -> list[PinnedFile]:
    """What the day before relied on, unless today has it or a newer file of its name, or it is now read otherwise."""
    paths, contents = {file.path for file in today}, {file.sha256 for file in today}
    return [
        file
        for file in earlier
        if file.path not in paths and file.sha256 not in contents
        if getattr(then, file.section)[file.place] in getattr(now, file.section)[file.place : file.place + 1]
    ]
