"""After a supply: reading it back from the journal, and following one of its citations to the row."""

import json
from contextlib import closing
from itertools import islice
from typing import Any

import sqlalchemy as sa

from ..database import rows
from ..errors import HumanError
from ..fields import STANDARD
from ..model import canonical
from ..review.access import Person, open_views
from ..store import Store, schema
from ..tracing.evidence import Citation, Evidence
from .providers.records import MASKED_FILE, line_values
from .shelves import published_days
from .supplying import ACTION, Context, cleared, journalled

LONGEST_ROW = 2000
MOST_LINES_A_ROW = 20


def supplied_at(store: Store, entry: int) -> dict[str, Any]:
    """What one entry of the journal says was asked, by whom, and what they were given or refused."""
    query = schema.journal.select().filter_by(entry=entry, action=ACTION)
    found = store.records.rows(query) if 0 < entry < 2**31 else ()
    if not found:
        raise HumanError(f"Entry {entry} of the journal is no supply. `tieout journal --action supply` lists them.")
    [row] = found
    given = json.loads(store.objects.read(row.artifacts[0])) if row.artifacts else {"evidence": []}
    return {"entry": entry, "at": row.at, "operator": row.operator, "status": row.status, "journal": row.detail} | given


def follow(context: Context, entry: int, number: int) -> list[Evidence]:
    """The rows that one piece of evidence cites. Only whoever was given it may follow it, as far as they still may."""
    with journalled(context, "follow", supply=entry, number=number) as pending:
        person, earlier = context.person.using("ask"), supplied_at(context.project.store, entry)
        is_theirs = earlier["operator"] == person.name and earlier["journal"]["roles"] == pending.detail["roles"]
        if not (is_theirs and 1 <= number <= len(earlier["evidence"])):
            raise HumanError(f"Supply {entry} gave you no evidence with the number {number}.")
        given = {name: value for name, value in earlier["evidence"][number - 1].items() if name != "number"}
        evidence = Evidence.model_validate(given)
        opened = [row for citation in evidence.citations for row in _open(context, person, evidence, citation)]
        shown = [each for row in opened if (each := cleared(row, person, context.is_agent))]
        pending.artifact = canonical([each.model_dump(mode="json") for each in shown])
    return shown


def _open(context: Context, person: Person, evidence: Evidence, citation: Citation) -> list[Evidence]:
    """A row that became a line comes with its fields. The file's own text is for those who see everything in it."""
    project, files, recon = context.project, schema.files.c, evidence.recon
    place = f"{citation.sha256 or citation.path}:{citation.row_number}"
    row = evidence.model_copy(
        update={
            "id": f"row:{place}",
            "canonical_ref": f"row:{place}",
            "citations": (citation,),
            "source": "the stored file",
        }
        | {"resolution": "primary", "divergence_of": None}
    )
    if not (recon and citation.sha256 and citation.row_number) or evidence.evidence_type == "definition":
        return [row.model_copy(update={"source": evidence.source})]
    read = sa.select(files.date).filter_by(recon=recon, sha256=citation.sha256)
    read = read if citation.path == MASKED_FILE else read.filter_by(path=citation.path)
    days = [day for (day,) in project.store.records.rows(read.order_by(files.date.desc()).limit(1))]
    lines, fields = [], list(STANDARD)
    for day in days:
        with closing(open_views(project, person, recon, day, day, ["lines"])) as database:
            query = f"from lines where sha256 = ? and row_number = ? order by line limit {MOST_LINES_A_ROW}"
            lines = rows(database, query, [citation.sha256, citation.row_number])
    # A row's text holds every column, so an agent, which is never given people's names, gets only a line's fields.
    text = _text(project.store, citation) if person.sees_whole(recon) and not (lines and context.is_agent) else {}
    published = published_days(project, person)[recon] if lines else None
    values = [line_values(line, published, fields) for line in lines if published] or [({}, {})] * bool(text)
    return [
        row.model_copy(
            update={"content": content, "untrusted": outside | text, "evidence_type": "fact", "confidence": 1}
        )
        for content, outside in values
    ]


def _text(store: Store, citation: Citation) -> dict[str, str]:
    """The row as it stands in a file of text. A spreadsheet or an archive has none."""
    assert citation.sha256 and citation.row_number
    with store.objects.path(citation.sha256).open("rb") as file:
        if b"\0" in file.read(4096):
            return {}
    with store.objects.path(citation.sha256).open(encoding="utf-8-sig", errors="replace") as file:
        line = next(islice(file, citation.row_number - 1, None), "")
    return {"text": line.rstrip()[:LONGEST_ROW]}
