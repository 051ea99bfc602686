"""The screen between the records and the investigator. Everything that it is told about a break passes through here."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import date
from decimal import Decimal

from ...fields import DIFFERENCES, STANDARD, plain
from ...model import fingerprint
from ..cases import RECORD
from ..evidence import CONFIDENCE, Evidence, is_code
from ..model.stand_ins import CONFIDENTIAL, Secrets, StandIns
from .records import TERM_FIELDS, Records, Row

LONGEST_DESCRIPTION = 300
LONGEST_REASON = 500

#: How far a term is trusted: the team's own table, a checked reading of a document, or one that waits for a person.
_SOURCES = {
    (False, True): ("reference table", CONFIDENCE["record"]),
    (True, True): ("outside document", CONFIDENCE["outside document"]),
    (True, False): ("outside document; no proof can use it until a person confirms it", CONFIDENCE["unproved"]),
}


class Misuse(Exception):
    """A tool call that cannot be carried out. The model is told why."""


class Screen:
    """Records as one conversation sees them.

    They go by labels, L1 and T1, given in order of appearance. So the model can cite only what it was shown, and a
    carried break reads the same tomorrow, when its lines have other numbers.
    """

    def __init__(self, break_id: str, records: Records, secrets: Secrets, confidential: Collection[str]) -> None:
        self._break_id = break_id
        self._fields = fields = records.fields
        self._schedules = records.rules.trace.fees
        self._secrets = secrets
        # Nobody has said what a field of the user's own holds, so it is taken to be confidential.
        self._masked = {*CONFIDENTIAL, *confidential, *(field for field in fields if field not in STANDARD)}
        self._stand_ins = StandIns()
        self._labels: dict[str, str] = {}
        self._shown: dict[str, tuple[str, Row]] = {}
        self._counts: Counter[str] = Counter()

    def the_break(self, row: Row) -> Evidence:
        content = {"bucket": row["bucket"]} | self._values(row, ("currency",))
        for measure, column in DIFFERENCES.items():
            if row[column] is not None and measure in self._fields:
                content[f"{measure}_difference"] = plain(row[column])
        return Evidence(id="break", content=content, evidence_type="metric", source="matching", canonical_ref="break")

    def line(self, row: Row) -> Evidence:
        standing = "this break" if row["break_id"] == self._break_id else row["bucket"]
        label = self._label("L", row[RECORD], row)
        content = {"in": standing} | self._values(row, self._fields)
        return Evidence(id=label, content=content, evidence_type="fact", source=row["side"], canonical_ref=label)

    def term(self, row: Row) -> Evidence:
        label = self._label("T", row["id"], row)
        source, confidence = _SOURCES[row["outside"], row["checked"] or not row["outside"]]
        # One trade can bear two fees, but one day has one rate and one split: two answers to those are a clash.
        question = fingerprint([row[field] for field in TERM_FIELDS if field != "value"])
        content = self._values(row, TERM_FIELDS[1:])
        if row["kind"] == "schedule":  # its value is its place in the rules
            formula = self._schedules[int(row["value"])]
            content = formula.model_dump(mode="json", exclude={"name", "when"}, exclude_defaults=True)
        return Evidence(
            id=label,
            content={"kind": row["kind"]} | content,
            evidence_type="fact",
            source=source,
            canonical_ref=label if row["kind"] in ("fee", "schedule") else question,
            confidence=confidence,
        )

    def extra(self, evidence: Evidence) -> Evidence:
        """What the caller adds is its own to vouch for, but it is masked like the rest."""
        if evidence.sensitivity in ("confidential", "pii"):
            return evidence.model_copy(update={"content": self._stand_ins.of("withheld", str(evidence.content))})
        return self._stand_ins.mask_evidence(evidence, self._secrets, self._masked)

    def reason(self, text: str) -> str:
        """The critic's words, with records by their labels and any quoted value left out."""
        text = re.sub(r"“[^”]*”", "a value", text)
        for record in sorted(self._labels, key=len, reverse=True):
            text = text.replace(record, self._labels[record])
        return re.sub(r"\b(?:line|fact):[\w:-]+", "another record", text)[:LONGEST_REASON]

    def behind(self, label: str) -> tuple[str, Row]:
        """The id and the values of the record that a label stands for."""
        if label not in self._shown:
            raise Misuse("That is not the id of a record that you were shown. Use ids such as L1 or T1.")
        return self._shown[label]

    def _value(self, field: str, value: object) -> str:
        if isinstance(value, Decimal):
            return plain(value)
        if isinstance(value, date):
            return value.isoformat()
        text = str(value)
        if field in self._masked:
            return self._stand_ins.of(field, text)
        if field == "description":  # only a trusted side's is in the records
            return self._stand_ins.mask(text, self._secrets)[:LONGEST_DESCRIPTION]
        plainly = is_code(text) and (field == "currency" or StandIns().mask(text, self._secrets) == text)
        return text if plainly else self._stand_ins.of(field, text)

    def _values(self, row: Row, fields: Collection[str]) -> dict[str, str]:
        return {field: self._value(field, row[field]) for field in fields if row[field] is not None}

    def _label(self, letter: str, record: str, row: Row) -> str:
        if record not in self._labels:
            self._counts[letter] += 1
            self._labels[record] = f"{letter}{self._counts[letter]}"
            self._shown[self._labels[record]] = record, row
        return self._labels[record]
