"""What a person is told once their action is recorded. It says done only of what the store shows as done."""

from ..days.history import History
from ..rulebook.words import counted
from .clearing import removed_by
from .desk import Desk
from .records import Closing, Decision, SignOff

DONE = {
    "accept": "accepted",
    "reject": "rejected the cause of",
    "escalate": "escalated",
    "assign": "assigned",
    "comment": "commented on",
    "match": "matched",
    "unmatch": "unmatched",
    "write_off": "wrote off",
    "second": "seconded",
    "decline": "declined",
    "confirm": "confirmed",
    "submit": "submitted",
    "approve": "approved",
    "return": "returned",
}


def outcome_of(desk: Desk, record: Decision | SignOff | Closing) -> str:
    if isinstance(record, Closing):
        return f"{record.recon} is {'closed through' if record.action == 'close' else 'open after'} {record.date}."
    if isinstance(record, SignOff):
        waits = " It waits for a different person to approve it." * (record.action == "submit")
        return f"You {DONE[record.action]} {record.date}, with the digest {record.digest[:12]}.{waits}"
    said, breaks = f"Decision {record.id}:", counted(len(record.breaks), "break")
    if record.action in ("match", "write_off") and not record.by_hand:
        what = "hand match" if record.action == "match" else "write-off"
        removes = f" It would remove {size}." if (size := removed_by(record)) else ""
        return f"{said} the {what} of {breaks} waits for a second person.{removes} Nothing has changed yet."
    what = f"decision {record.answers}" if record.answers else breaks if record.breaks else record.fact or "the lines"
    if ends := {shown.until for shown in record.breaks if shown.until}:
        what += f", until {max(ends)}{' at the latest' * (len(ends) > 1)}"
    said = f"{said} you {DONE[record.action]} {what}."
    if record.by_hand or record.undoes:
        if revision := History(desk.project.store, record.recon).current(record.applies_on):
            return f"{said} {revision.date} is now at revision {revision.number}."
        return f"{said} {record.date} is signed, so it will apply when the next day is run."
    if record.applies_on != record.date:
        return f"{said} {record.date} is signed, so it counts from {record.applies_on}."
    return said + " The day was traced again." * (record.action in ("reject", "confirm"))
