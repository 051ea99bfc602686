"""The router: each source of evidence, with when a question needs it and how much weight its word carries."""

from collections.abc import Callable

from ... import __version__
from ...plugins import Provider, find_provider, names
from ..question import LOOKED_UP, OF_BREAKS, ORDERS
from ..search import Search
from . import breaks, ledger, prices, reference, rules, texts
from .records import Fetch


def _about(*topics: str) -> Callable[[Search], bool]:
    return lambda search: bool(search.days and search.question.topics.intersection(topics))


def _about_breaks(search: Search) -> bool:
    question = search.question
    if _about(*OF_BREAKS, "decisions", "playbook")(search) or not search.days:
        return bool(search.days)
    if question.task == "define":
        return bool(question.causes or (question.required and search.subject.is_named))
    if question.task == "look_up":
        is_described = question.causes and (question.causes != ["fx"] or not question.names & _currencies(search))
        return bool(
            is_described or search.subject.is_specific or search.subject.mentions or "actions" in question.topics
        )
    is_narrowed = question.kinds or question.limits or question.leanings or question.terms or question.recons
    return bool(is_narrowed or question.hinted or question.task == "total" or search.subject.words or search.fitting)


def _about_many(search: Search) -> bool:
    is_counted = search.question.task in ("explain", "total") and (_about_breaks(search) or _about("matching")(search))
    return is_counted and not search.subject.is_specific


def _about_lines(search: Search) -> bool:
    """Matched lines: those that are named, unless the question is plainly about breaks and there are some."""
    question = search.question
    if not (search.days and question.names) or question.task == "define":
        return False
    if search.subject.is_specific:
        return True
    is_named = search.subject.is_named and not search.unknown and not question.topics & (LOOKED_UP | {"breaks"})
    return is_named and not (search.has_chosen and (question.kinds or question.topics & OF_BREAKS))


def _about_balances(search: Search) -> bool:
    """A statement has lines too, and a question that describes one is not about its balance."""
    if _about("statements")(search) and not (search.question.kinds or search.question.leanings):
        return not (search.subject.is_named or search.subject.mentions) or _about("balances")(search)
    return _about("balances")(search)


def _currencies(search: Search) -> set[str]:
    return search.subject.places.get("currency", set())


def _about_rates(search: Search) -> bool:
    """So is a question that names a currency, and no line."""
    question = search.question
    is_bare = search.days and not (
        question.topics - {"totals", "prices", "balances"} or question.kinds or question.terms
    )
    return _about("rates", "actions")(search) or bool(
        is_bare and question.names and _currencies(search) and search.subject.words == _currencies(search)
    )


def _about_rules(search: Search) -> bool:
    return _about("rules", "glossary")(search)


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
    _built_in("rules", rules.rules, _about_rules, 1, scoped=True),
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
    leads = question.topics | {"lines", "balances", "rates", "changes"}
    leads |= {"glossary"} if not (question.topics or question.kinds or question.required) else set()
    is_broad = not (question.kinds or question.leanings or question.limits or question.topics & ORDERS)
    leads |= (
        {"totals"} if is_broad and not (search.has_looked and (search.subject.is_named or search.fitting)) else set()
    )
    return leads | {"breaks"}
