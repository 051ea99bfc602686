"""Whatever makes a published day less than it seems, for whoever is to sign it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..fields import SIDES
from ..rulebook.rules import Rules
from ..rulebook.words import counted, titled
from ..sources.formats import format_by_extension
from .revision import Revision


class Caution(NamedTuple):
    label: str
    text: str
    is_grave: bool = False


def cautions_of(revision: Revision, rules: Rules) -> Iterator[Caution]:
    for side in SIDES:
        name, delivery = rules.side(side).name, revision.pins.side(side)
        if delivery.no_file is not None:
            yield Caution("No file", f"{name} sent no file: {delivery.no_file}")
        if delivery.accepted_repeat is not None:
            said = f"Lines from {name} repeat an earlier day's, and were accepted: {delivery.accepted_repeat}"
            yield Caution("Repeat accepted", said)
        for file in delivery.files:
            if (rules.side(side).of(file.role)[file.source].format or format_by_extension(file.path)) == "pdf":
                yield Caution("Read by a model", f"A model transcribed the lines of {file.path}.")
    if vanished := revision.outcome.vanished:
        yield Caution("Vanished lines", f"A month-to-date file has lost {counted(vanished, 'line')}.")
    yield from (Caution("Missing pages", said, True) for said in revision.outcome.excerpts)
    for check in revision.checks:
        if not check.passed:
            yield Caution(titled(check.name), check.said, check.blocking)
    yield from (Caution("Matching", note) for note in revision.outcome.summary.notes)
