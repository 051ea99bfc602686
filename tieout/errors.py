"""Refusals: every failure says whose it is, what was wrong and the way out."""

from typing import ClassVar

from .interrupts import stop_if_interrupted

LONGEST_QUOTE = 80


class Refusal(Exception):
    """A failure with a plain message. The command line prints it and exits with status 1."""

    kind: ClassVar[str]


class DataError(Refusal):
    """A file is missing, or cannot be read without guessing."""

    kind = "data"


class RuleError(Refusal):
    """A rule version or setting is wrong."""

    kind = "rule"


class SystemFault(Refusal):
    """The machine, the store or the engine failed."""

    kind = "system"


class HumanError(Refusal):
    """What was asked for is not allowed, or must wait for a person."""

    kind = "human"


KINDS: dict[str, type[Refusal]] = {error.kind: error for error in (DataError, RuleError, SystemFault, HumanError)}


def quote(value: object) -> str:
    """Show a value from someone's books in a message, between the marks that logs mask."""
    text = "".join(c if c.isprintable() and c not in "“”" else ascii(c)[1:-1] for c in str(value)[:LONGEST_QUOTE])
    return f"“{text}{'…' if len(str(value)) > LONGEST_QUOTE else ''}”"


def as_refusal(error: Exception) -> Refusal:
    """Class any failure. What the engine did not foresee is the system's fault."""
    if isinstance(error, Refusal):
        return error
    stop_if_interrupted()
    return SystemFault(f"{type(error).__name__}: {error}")
