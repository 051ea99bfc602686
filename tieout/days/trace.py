"""The trace of a published day: pinning what it reads, running it, and running it again from the store."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain

from ..database import Database, connect, size_for
from ..errors import SystemFault
from ..fields import SIDES
from ..learning.playbook import Entry, advice, entries_in_force
from ..model import Model
from ..project import Project
from ..store import Store
from ..store.objects import Objects
from ..store.parquet import read_table, write_query
from ..store.shapes import SHAPES, no_rows
from ..store.views import create_views
from ..tracing.day import Day
from ..tracing.model.record import Exchange, dump_record, load_record
from ..tracing.model.settings import ModelSettings
from ..tracing.nearby import HANDED_ON, Searched, search
from ..tracing.reader.facts import Fact
from ..tracing.references import EvidenceFile
from ..tracing.terms import Term
from ..tracing.trace import conclude, not_tried, open_cases, prove, read_evidence
from .evidence import PinnedFile, gather, relied_on, still_needed
from .history import History
from .opened import calendar_of, rules_of, shelf_of
from .recall import Index, recall, revision_numbers
from .revision import Attachment, Revision

NO_MODEL = "No model is set, so only the built-in proofs were tried, and nothing left this machine."
COUNTS = ("breaks", "proved", "findings")
#: What a model's part, or a plugin's proof, may read.
VIEWS = ("breaks", "break_lines", "lines", "suggestions")
#: What a trace proved, table by table. Its sentences and guesses are left out, so that a release may better them.
PROVED = {
    "verdicts": "break_id, proved_cause, if(proved_cause is not null, [side_at_fault, counterpart], null)",
    "entries": "break_id, entry_line, entity, account, currency, debit, credit, base_debit, base_credit, cause",
}


class TracePins(Model):
    """Everything beyond the revision that decides a trace, but for the model's replies."""

    files: tuple[PinnedFile, ...] = ()
    look_back: tuple[tuple[dt.date, int], ...] = ()
    """The days, with their revisions, whose lines may be searched."""
    handed_on: dict[str, str] = {}  # noqa: RUF012
    """Tables of the trace of the day before."""
    restated: tuple[dt.date, ...] = ()
    """Days whose rows in those tables no longer count."""
    model: ModelSettings | None = None
    confirmed: tuple[str, ...] = ()
    """The ids of the facts that a person vouches for."""
    playbook: tuple[Entry, ...] = ()
    """The entries that the investigator could read."""


class TraceBody(Model):
    """The body of a trace's attachment."""

    notes: tuple[str, ...] = ()
    usage: dict[str, int] = {}  # noqa: RUF012
    pins: TracePins = TracePins()
    record: str | None = None
    """The stored exchanges with the model."""
    facts: str | None = None
    """The stored facts of the reader, one line of JSON each."""
    relied_on: tuple[PinnedFile, ...] = ()
    drawn_on: dict[dt.date, int] = {}  # noqa: RUF012
    """The days, with their revisions, that the tables which it hands on came from."""
    changes: int = 0
    """How often the days before it had been revised when it searched them."""
    indexes: tuple[Index, ...] = ()


@dataclass
class _Outcome:
    notes: list[str]
    terms: Sequence[Term]
    results: dict[str, str] = field(default_factory=dict)
    """The queries of the tables that the trace leaves."""
    usage: dict[str, int] = field(default_factory=dict)
    exchanges: Sequence[Exchange] = ()
    facts: Sequence[Fact] = ()


def trace_day(project: Project, revision: Revision, confirm: Iterable[str] = ()) -> Attachment:
    """Trace a day. `confirm` names facts that the operator has checked by eye; earlier confirmations stand."""
    store, history, terms = project.store, History(project.store, revision.recon), revision.pins.terms
    objects, rules, model = store.objects, rules_of(store.objects, terms), project.settings.model
    earlier = history.before(revision.date, rules.trace.look_back_days)
    last = history.latest(earlier[-1], "trace") if earlier else None
    yesterday = _body(last)
    # Only what the model said, and what people confirmed of it, comes from this day's own earlier traces.
    own = history.revisions(terms.date, terms.date)[: revision.number][-2:]
    before = [yesterday, *(_body(history.latest(each, "trace")) for each in own)]

    confirmed = tuple(sorted({*confirm}.union(*(body.pins.confirmed for body in before))))
    if not model and not any(revision.outcome.summary.breaks_by_bucket.values()):
        pins, usage = TracePins(confirmed=confirmed), dict.fromkeys(COUNTS, 0)
        body = TraceBody(notes=(NO_MODEL,), usage=usage, pins=pins, indexes=yesterday.indexes)
        with closing(connect()) as database:
            tables = _keep(database, objects, revision, {name: no_rows(SHAPES[name]) for name in PROVED})
        return Attachment(kind="trace", tables=tables, body=body.model_dump(mode="json"))

    files, notes = gather(project, rules.trace, terms)
    if yesterday.relied_on:
        files += still_needed(yesterday.relied_on, rules_of(objects, earlier[-1].pins.terms).trace, rules.trace, files)
    carries = rules.kind == "transactions"
    numbers, indexes = revision_numbers(history, revision.date), list(yesterday.indexes)
    restated = [day for day, number in yesterday.drawn_on.items() if numbers[day] != number]
    changes = sum(number - 1 for number in numbers.values())
    record = [exchange for body in before if model for exchange in _record(store, body)]
    with _opened(store, revision) as day:
        if carries and len(earlier) == rules.trace.look_back_days:
            follows_on = last and not restated and earlier[-1].pins.terms.rules == terms.rules
            follows_on = follows_on and yesterday.changes == changes - (earlier[-1].number - 1)
            older = {date: number for date, number in numbers.items() if date < earlier[0].date}
            recalled, indexes = recall(day, history, older, earlier[-1].date if follows_on else dt.date.min, indexes)
            earlier = recalled + earlier
        pins = TracePins(
            files=tuple(files),
            look_back=tuple((each.date, each.number) for each in earlier if carries),
            handed_on={name: last.tables[name] for name in HANDED_ON if last and name in last.tables},
            restated=tuple(restated),
            model=model,
            playbook=tuple(entries_in_force(store.records, revision.recon, revision.date)) if model else (),
            confirmed=confirmed,
        )
        database, outcome = day.database, _run(day, objects, revision, pins, earlier, record, replay=False)
        days = {name: _dates(database, query) for name, query in HANDED_ON.items() if carries}
        queries = outcome.results | {name: HANDED_ON[name] for name in days if days[name]}
        tables, needed = _keep(database, objects, revision, queries), relied_on(database, files, outcome.terms)

    numbers[revision.date] = revision.number
    facts = "\n".join(fact.model_dump_json(exclude_none=True) for fact in outcome.facts)
    body = TraceBody(
        notes=(*notes, *outcome.notes),
        usage=outcome.usage,
        pins=pins,
        record=objects.keep_bytes(dump_record(outcome.exchanges)) if outcome.exchanges else None,
        facts=objects.keep_bytes(facts.encode()) if facts else None,
        relied_on=tuple(needed),
        drawn_on={day: numbers[day] for day in sorted(chain(*days.values()))},
        changes=changes,
        indexes=tuple(indexes),
    )
    kept = {*filter(None, (body.record, body.facts)), *pins.handed_on.values(), *(file.sha256 for file in files)}
    kept |= {index.file for index in indexes} - {index.file for index in yesterday.indexes}
    return Attachment(kind="trace", tables=tables, files=tuple(sorted(kept)), body=body.model_dump(mode="json"))


def retrace(store: Store, revision: Revision, attachment: Attachment) -> bool:
    """Whether the store alone, with the model's replies as they were kept, proves the same causes and entries."""
    body = _body(attachment)
    days = [day for day, _ in body.pins.look_back]
    earlier = History(store, revision.recon).revisions(min(days), max(days)) if days else []
    for name in attachment.objects:
        store.objects.checked_path(name)
    with _opened(store, revision) as day:
        database = day.database
        outcome = _run(day, store.objects, revision, body.pins, earlier, _record(store, body), replay=True)
        for name, query in outcome.results.items():
            database.execute(f"create or replace table again as select {PROVED[name]} from ({query})")
            kept = f"select {PROVED[name]} from {read_table(store.objects.path(attachment.tables[name]))}"
            if database.execute(f"(from again except all {kept}) union all ({kept} except all from again)").fetchone():
                return False
    return True


def unchecked_facts(store: Store, trace: Attachment | None) -> list[Fact]:
    """What the reader found that waits for a person to confirm it."""
    stored = _body(trace).facts
    facts = map(Fact.model_validate_json, store.objects.read(stored).splitlines() if stored else ())
    return [fact for fact in facts if not fact.usable]


@contextmanager
def _opened(store: Store, revision: Revision) -> Iterator[Day]:
    objects, terms = store.objects, revision.pins.terms
    with closing(size_for(connect(), sum(revision.outcome.summary.lines.values()))) as database:
        day = Day(database, rules_of(objects, terms), calendar_of(objects, terms), revision.date)
        open_cases(day, objects, shelf_of(revision))
        yield day


def _run(
    day: Day,
    objects: Objects,
    revision: Revision,
    pins: TracePins,
    earlier: Sequence[Revision],
    record: Sequence[Exchange],
    replay: bool,
) -> _Outcome:
    database = day.database
    if pins.model or day.rules.trace.plugins:
        create_views(database, objects, [shelf_of(revision)], VIEWS)
    search(day, _searched(objects, revision, pins, earlier, day.rules.trace.look_back_days))
    tables = [
        EvidenceFile(getattr(day.rules.trace, file.section)[file.place], file.path, objects.path(file.sha256))
        for file in pins.files
        if file.section != "notices"
    ]
    evidence, notes = read_evidence(day, tables)
    bench, outcome = prove(day, evidence), _Outcome(notes, evidence)
    if pins.model:
        # These bring in the model's SDK, which takes a second to import.
        from ..tracing.assistance import assist
        from ..tracing.model.service import Service
        from ..tracing.reader.documents import Document

        documents = [Document(file.path, objects.read(file.sha256)) for file in pins.files if file.section == "notices"]
        with Service(pins.model, record, replay=replay) as service:
            assisted = assist(service, day, bench, evidence, documents, pins.confirmed, advice(pins.playbook, database))
        outcome.notes += assisted.notes
        outcome.exchanges, outcome.facts, outcome.terms = service.exchanges, assisted.facts, assisted.terms
        outcome.usage = service.use.model_dump() | {"tokens": service.use.tokens, "not_traced": assisted.not_traced}
    else:
        outcome.notes.append(NO_MODEL + " The notices were not read." * bool(day.rules.trace.notices))
    outcome.notes += not_tried(day)
    outcome.results = conclude(day)
    counts = "select count(*), count(proved_cause), count(distinct finding) from resolved"
    outcome.usage |= zip(COUNTS, database.execute(counts).fetchall()[0], strict=True)
    return outcome


def _searched(
    objects: Objects, revision: Revision, pins: TracePins, earlier: Sequence[Revision], span: int
) -> Searched:
    before = [each for each in earlier if (each.date, each.number) in pins.look_back]
    if len(before) != len(pins.look_back):
        raise SystemFault(f"The store has lost a day that the trace of {revision.date} read. Run `tieout verify`.")
    days = [*before, revision]
    return Searched(
        objects,
        [shelf_of(each) for each in days],
        [shelf_of(each) for each in days if any(file.excluded for file in chain(*each.outcome.counts.values()))],
        [side for side in SIDES if all(file.role != "sources" for file in revision.pins.side(side).files)],
        pins.handed_on,
        pins.restated,
        before[-span].date if len(before) >= span else None,
    )


def _keep(database: Database, objects: Objects, revision: Revision, queries: dict[str, str]) -> dict[str, str]:
    with objects.scratch() as folder:
        written = [write_query(database, query, folder / f"{name}.parquet") for name, query in queries.items()]
        return {path.stem: objects.keep_table(path, revision.recon, revision.date) for path in written}


def _body(trace: Attachment | None) -> TraceBody:
    return TraceBody.model_validate(trace.body if trace else {})


def _record(store: Store, body: TraceBody) -> list[Exchange]:
    return load_record(store.objects.read(body.record)) if body.record else []


def _dates(database: Database, query: str) -> list[dt.date]:
    return [day for (day,) in database.execute(f"select distinct date from ({query})").fetchall()]
