"""The router: each source of evidence, with when a question needs it and how much weight its word carries."""

from collections.abc import Callable

from ... import __version__
from ...plugins import Provider, find_provider, names
from ..question import LOOKED_UP, OF_BREAKS, ORDERS
from ..search import Search
from . import breaks, ledger, prices, reference, rules, texts
from .records import Fetch

_FIGURES = frozenset(("rates", "prices", "balances"))


def _about(*topics: str) -> Callable[[Search], bool]:
    return lambda search: bool(search.days and search.question.topics.intersection(topics))


def _about_breaks(search: Search) -> bool:
    question = search.question
    if not search.days or question.topics & {*OF_BREAKS, "decisions", "playbook", "actions"}:
        return bool(search.days)
    if question.task == "define":
        is_named = (question.required or question.loose) and (search.subject.is_named or search.subject.mentions)
        return bool(question.causes or question.leanings or is_named)
    if question.topics & _FIGURES:
        is_of_a_rate = question.causes == ["fx"] and _currencies(search)
        return bool((question.causes and not is_of_a_rate) or search.subject.is_specific or search.subject.mentions)
    is_narrowed = question.kinds or question.limits or question.leanings or question.terms or question.recons
    return bool(is_narrowed or question.hinted or question.task == "total" or search.subject.words or search.fitting)


def _about_many(search: Search) -> bool:
    is_of_breaks = search.question.task in ("explain", "total") and _about_breaks(search)
    is_counted = is_of_breaks or (_about("matching", "totals")(search) and not search.question.topics & _FIGURES)
    return is_counted and not search.subject.is_specific


def _about_lines(search: Search) -> bool:
    """Matched lines: those that are named, unless the question is plainly about breaks and there are some."""
    question = search.question
    if not (search.days and question.names) or (question.task == "define" and not question.codes):
        return False
    if search.subject.is_specific:
        return True
    if search.unknown - (question.rounded.keys() & question.sizes.keys()) or question.topics & LOOKED_UP:
        return False
    is_of_breaks = search.has_chosen and (question.kinds or question.topics & OF_BREAKS)
    return bool((search.subject.is_named or search.unknown) and not is_of_breaks)


def _is_bare(search: Search, *topics: str) -> bool:
    """Whether a question names no line, kind of break or topic but these, and so may be for a figure to look up."""
    question = search.question
    if not search.days or question.topics - {"totals", *topics} or question.kinds or question.limits:
        return False
    return not (search.subject.is_named or search.subject.mentions or question.leanings.keys() - {"cash", "value"})


def _about_balances(search: Search) -> bool:
    """So is a question about an account that has no break, or that asks nothing else of it."""
    question = search.question
    if not search.days or "balances" in question.topics or question.task in ("define", "look_up"):
        return _about("balances")(search)
    is_of_an_account = "account" in search.subject.places or any("account" in t.where for t in question.terms.values())
    if _is_bare(search, "statements"):
        is_of_cash = "cash" in question.leanings or (question.sides and _currencies(search))
        return bool(is_of_an_account or is_of_cash or "statements" in question.topics)
    return is_of_an_account and not (search.subject.is_named or search.nearest or question.kinds)


def _about_rates(search: Search) -> bool:
    """So is a question that names a currency, and nothing else."""
    question = search.question
    if _about("rates", "actions")(search):
        return True
    is_bare = _is_bare(search, "prices", "balances", "changes") and not (question.terms or "cash" in question.leanings)
    return is_bare and bool(_currencies(search)) and search.subject.words == _currencies(search)


def _currencies(search: Search) -> set[str]:
    return search.subject.places.get("currency", set())


def _about_changes(search: Search) -> bool:
    return _about("rules")(search) and _about("changes", "why", "decisions")(search)


def _to_explain(*topics: str) -> Callable[[Search], bool]:
    """Sources that may say why something broke, as well as answer questions of their own."""
    return lambda search: _about(*topics)(search) or (_about("why")(search) and bool(search.subject.words))


def _built_in(name: str, fetch: Fetch, wanted: Callable[[Search], object], authority: float, scoped: bool) -> Provider:
    return Provider(name, __version__, fetch, wanted, authority, scoped)


BUILT_IN = (
    _built_in("breaks", breaks.breaks, _about_breaks, 1, scoped=True),
    _built_in("totals", ledger.totals, _about_many, 1, scoped=True),
    _built_in("lines", ledger.lines, _about_lines, 1, scoped=True),
    _built_in("balances", ledger.balances, _about_balances, 1, scoped=True),
    _built_in("decisions", breaks.decisions, _about("decisions"), 0.8, scoped=True),
    _built_in("rates", reference.rates, _about_rates, 0.9, scoped=False),
    _built_in("prices", prices.prices, _about("prices"), 0.9, scoped=True),
    _built_in(
        "documents", reference.documents, _to_explain("documents", "rates", "actions", "prices"), 0.7, scoped=False
    ),
    _built_in("rules", rules.rules, _about("rules", "glossary"), 1, scoped=True),
    _built_in("changes", rules.changes, _about_changes, 1, scoped=False),
    _built_in(
        "glossary", texts.glossary, lambda search: search.question.terms or search.question.periods, 0.8, scoped=True
    ),
    _built_in("playbook", texts.playbook, _to_explain("playbook"), 0.6, scoped=False),
    _built_in("news", texts.news, _to_explain("news"), 0.1, scoped=False),
)


def route(search: Search) -> list[Provider]:
    return [provider for provider in (*BUILT_IN, *map(find_provider, names("provider"))) if provider.wanted(search)]


def leading(search: Search) -> set[str]:
    """The providers that may well hold the answer. Where a question reads two ways, the best of each comes first."""
    question = search.question
    is_named = search.has_looked and (search.subject.is_named or search.fitting)
    is_broad = not (is_named or question.kinds or question.leanings or question.limits or question.topics & ORDERS)
    may_lead = {
        "glossary": not (question.topics or question.kinds or question.required),
        "totals": is_broad or ("matching" in question.topics and not question.required),
    }
    return {"breaks", "lines", "balances", "rates", "changes", *question.topics, *filter(may_lead.get, may_lead)}
