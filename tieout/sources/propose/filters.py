"""The rows of a file that are not to be reconciled: subtotals, and a ledger's other accounts."""

from collections import Counter, defaultdict
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

import pyarrow.compute as pc

from ...database import identifier, literal
from .keys import share
from .measures import Measure, candidates, overlap
from .sample import Sample

MOST_ACCOUNTS = 30
_TOTAL = r"\b(SUB)?TOTAL|\bBALANCE\b|\bSUMME\b|\bSALDO\b"


class Filter(NamedTuple):
    sql: str
    reason: str


def drop_totals(sample: Sample) -> Filter | None:
    """Only if every row that lacks a date or a security is plainly no line: else its blank should refuse the file."""
    anchors = [*sample.named("posting_date", sample.dates), *sample.dates, *sample.named("security")]
    if sample.fields or not anchors:
        return None
    name, texts = anchors[0], sample.texts[anchors[0]]
    is_line = pc.match_substring_regex(texts, "[0-9]" if name in sample.dates else ".").fill_null(False)
    if not (is_line.false_count and is_line.true_count):
        return None
    worded = (pc.match_substring_regex(each, _TOTAL).fill_null(False) for each in sample.texts.values())
    if reduce(pc.or_, worded, is_line).false_count:
        return None
    sample.keep(is_line)
    just_blanks = is_line.false_count == texts.null_count
    sql = f"{identifier(name)} is not null" if just_blanks else f"regexp_matches({identifier(name)}, '[0-9]')"
    return Filter(sql, f"rows with no {name} are totals or balances")


def drop_blank_amounts(sample: Sample, measure: Measure) -> Filter | None:
    """Ledgers list lines that carry no money, such as an invoice's notes."""
    names = [] if sample.fields else [name for name in measure.columns if name in sample.numbers]
    if not names or not (blank := reduce(pc.and_, (sample.texts[name].is_null() for name in names)).true_count):
        return None
    filled = " or ".join(f"{identifier(name)} is not null" for name in names)
    return Filter(f"({filled})" if names[1:] else filled, f"{blank:,} rows have no amount")


def keep_one_account(sample: Sample, other: Sample) -> Filter | None:
    """A ledger lists every account, and a bank only one. Keep the account whose amounts are the other side's."""
    ours, theirs = candidates(sample, "amount")[:2], candidates(other, "amount")[:3]
    if not (ours and theirs and sample.named("account")):
        return None

    def agreement(counts: Counter[Decimal]) -> float:
        return max(overlap(counts, measure.counts, sign) for measure in theirs for sign in (1, -1))

    [name, *_], their_names = sample.named("account"), other.named("account")
    accounts = pc.unique(other.texts[their_names[0]]) if their_names else []
    if len(accounts) > 1 and share(sample.texts[name], accounts) > 0.5:
        return None  # both sides list the same several accounts
    scores = [(agreement(counts), account) for each in ours for account, counts in _by_account(sample, name, each)]
    score, account = max(scores, default=(0, ""))
    if score <= max(0.5, *(agreement(measure.counts) + 0.15 for measure in ours)):
        return None
    sample.keep(pc.equal(sample.spelt[name], account).fill_null(False))
    return Filter(f"{identifier(name)} = {literal(account.strip())}", "this account's amounts are the other side's")


def _by_account(sample: Sample, name: str, measure: Measure) -> list[tuple[str, Counter[Decimal]]]:
    accounts: defaultdict[str, Counter[Decimal]] = defaultdict(Counter)
    for account, value in zip(sample.spelt[name].to_pylist(), measure.values, strict=True):
        if account and value:
            accounts[account][value] += 1
    return sorted(accounts.items(), key=lambda each: -each[1].total())[:MOST_ACCOUNTS]
