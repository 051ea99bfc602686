"""Evidence from the published days: totals, matched lines and stated balances.

Every kind of file is here alike, be it a table, a statement message, JSON or XML: each has become lines with a row.
"""

from collections.abc import Iterator
from decimal import Decimal

from ...database import literals, sql
from ...model import fingerprint
from ...tracing.evidence import Citation, Evidence
from ..relevance import has_word, searchable
from ..search import Search
from ..subject import is_near
from ..vocabulary import VOCABULARY
from .breaks import lines_of
from .records import MOST_CITED, Row, amount, cite, fading, filled, is_label, line_values

LINE_FIELDS = (
    *("id", "reference", "entity", "account", "security", "counterparty"),
    *("quantity", "amount", "base_amount", "fx_rate", "fee", "posting_date", "description"),
)


def totals(search: Search) -> Iterator[Evidence]:
    """Added up after the asker's scope is applied, so a total never holds a row that they could not see."""
    if search.unknown:
        return
    found = search.rows(sql("tieout.evidence", "totals"), most=search.most + 1, cited=MOST_CITED)
    lines = lines_of(search, [name for row in found for name in row["largest"]])
    for place, row in enumerate(found):
        recon, currency, days = row["recon"], row["currency"], search.days[row["recon"]]
        content = {
            "currency": currency if is_label(currency) else None,
            "open_breaks": f"{row['open']:,}",
            "open_in_all_currencies": f"{row['open_in_all']:,}" if row["open_in_all"] > row["open"] else None,
            "net_difference": amount(row["net"], currency),
            "gross_difference": amount(row["gross"], currency),
            "material": f"{row['material']:,}",
            "proved": f"{row['proved']:,}",
            "oldest_open_since": row["oldest"],
            "no_longer_reported": f"{gone:,}" if (gone := row["reported"] - row["open"]) else None,
            "reported_in_period": f"{row['reported']:,}" if len(days.asked) > 1 else None,
        }
        cited = tuple(cite(line) for name in row["largest"] for line in lines[recon, name][:1])
        yield _metric(
            search, recon, f"total:{recon}:{content['currency'] or place}", content, cited, fading(place / 2 + 0.5)
        )
    if not found or "matching" in search.question.topics:
        yield from _matched(search, none_open=not found)


def lines(search: Search) -> Iterator[Evidence]:
    """The lines that are named and in no break, each with the rows that it was matched with."""
    question, held = search.question, [recon for recon, days in search.days.items() if days.asked[-1].holds_positions]
    clues = [test for name, test in question.leanings.items() if name in VOCABULARY["natures"]]
    clues += [has_word(word, "description") for word in searchable(question.loose | question.wording)]
    fit = " + ".join(f"if({clue}, 1, 0)" for clue in (f"recon in {literals(search.recons)}", *clues))
    rounded = () if search.subject.is_specific else search.unknown
    near = [f"({is_near(question.sizes[name], question.rounded[name], ['amount'])})" for name in rounded]
    query = sql("tieout.evidence", "lines", asked=" and ".join([search.line_test(), *near]), fit=fit)
    found = search.rows(query, most=search.most + 1, held=held)
    for place, line in enumerate(line for line in found if line["place"]):
        recon, days = line["recon"], search.days[line["recon"]]
        group = [each for each in found if all(each[name] == line[name] for name in ("recon", "date", "group_id"))]
        content, outside = line_values(line, days, LINE_FIELDS)
        others = [each["id"] for each in group if each["side"] != line["side"] and is_label(each["id"])]
        name = f"line:{line['sha256'][:12]}:{line['row_number']}:{line['line']}"
        yield Evidence(
            id=name,
            content=content
            | {"status": f"matched on {line['date']}"}
            | filled({"matched_by": line["pass"], "matched_with": ", ".join(others[:MOST_CITED]) or None}),
            untrusted=outside,
            evidence_type="fact",
            source=days.outline[line["side"]]["name"],
            canonical_ref=name,
            recon=recon,
            as_of=line["date"],
            relevance=fading(place + 4 * ("breaks" in question.topics and not search.subject.is_specific)),
            citations=tuple(dict.fromkeys(map(cite, [line, *group])))[:MOST_CITED],
        )


def balances(search: Search) -> Iterator[Evidence]:
    """Both sides' balances of one account answer one question, so they merge or show as a divergence."""
    accounts = {value for term in search.question.terms.values() for value in term.where.get("account", ())}
    names = search.question.names | {name.upper() for name in accounts}
    found = search.rows("from balances order by recon, account, currency, side")
    found = [row for row in found if row["date"] == search.days[row["recon"]].last]
    found = [row for row in found if "account" not in search.person.masked(row["recon"])]  # or any two would clash
    hinted = [row for row in found if row["recon"] in search.recons or names & {str(row["account"]).upper()}]
    found = found if not hinted and "balances" in search.question.topics else hinted
    known = {str(row[name]).upper() for row in found for name in ("account", "currency")}
    currencies = names & {
        *(row["currency"] for row in found),
        *search.question.required & VOCABULARY["currencies"].keys(),
    }
    if accounts or search.question.required - known or names & {str(row["account"]).upper() for row in found}:
        found = [row for row in found if str(row["account"]).upper() in names]
    found = [row for row in found if row["currency"] in currencies or not currencies]
    end = "opening" if "opening" in search.question.topics else "closing"
    for row in [row for row in found if row[end] is not None][: 2 * search.most + 1]:
        recon, days, account = row["recon"], search.days[row["recon"]], row["account"]
        hashes = {file.path: file.sha256 for file in days.revision.pins.side(row["side"]).files}
        question = f"balance:{recon}:{fingerprint([account, row['currency']])[:8]}:{row['date']}"
        content = {"account": account if is_label(account) else None}
        yield Evidence(
            id=f"{question}:{row['side']}",
            content=filled(content | {f"{end}_balance": amount(row[end], row["currency"])}),
            untrusted={} if is_label(account) else filled({"account": account}),
            evidence_type="metric",
            source=days.outline[row["side"]]["name"],
            canonical_ref=question,
            recon=recon,
            as_of=row["date"],
            relevance=fading(days.outline[row["side"]]["name"] not in search.question.sides),
            citations=(cite({"path": row["path"], "sha256": hashes.get(row["path"])}),),
        )


def _matched(search: Search, none_open: bool) -> Iterator[Evidence]:
    """That there are no breaks is said only where there are lines to say it of."""
    found = search.rows(
        f"""select recon, date, count(*) filter (not is_offset) as lines,
            count(*) filter (bucket = 'matched' and not is_offset) as matched,
            min_by({{'path': path, 'sha256': sha256}}, line, 1) as first_file
        from lines where {search.line_test()} group by all order by all"""
    )
    is_beside_breaks = none_open and search.question.task != "total" and bool(search.nearest)
    for row in found:
        if row["date"] == search.days[row["recon"]].last and row["lines"]:
            share = Decimal(10_000 * row["matched"] // row["lines"]).scaleb(-2)
            content = {"breaks_that_fit": "0" if none_open else None}
            content |= {"lines": f"{row['lines']:,}", "matched": f"{row['matched']:,}", "match_rate": f"{share}%"}
            cited = tuple(map(cite, row["first_file"]))
            yield _metric(search, row["recon"], f"matched:{row['recon']}", content, cited, fading(3 * is_beside_breaks))


def _metric(
    search: Search, recon: str, name: str, content: Row, cited: tuple[Citation, ...], relevance: float
) -> Evidence:
    covers = None if search.person.sees_whole(recon) else "only what your roles let you see"
    return Evidence(
        id=name,
        content=filled({**content, "date": search.days[recon].last, "covers": covers}),
        evidence_type="metric",
        source="matching",
        canonical_ref=name,
        recon=recon,
        as_of=search.days[recon].last,
        relevance=relevance,
        citations=cited,
    )
