"""The critic against claims that nobody should believe, and proofs that other packages add."""

import random
from collections import Counter
from contextlib import closing

from tieout import plugins
from tieout.days.opened import calendar_of, open_days, rules_of, shelf_of
from tieout.evaluation.fund import DAYS, RECON
from tieout.evaluation.planted import plant
from tieout.evaluation.scratch import publish_unchecked
from tieout.project import Project
from tieout.tracing.bench import Bench
from tieout.tracing.books import Wording
from tieout.tracing.claims import Citation, Claim, Correction
from tieout.tracing.day import Day
from tieout.tracing.nearby import Searched, search
from tieout.tracing.proofs import catalogue
from tieout.tracing.references import EvidenceFile
from tieout.tracing.trace import open_cases, read_evidence

#: The fields that each proof reads, so that a claim is well formed and fails on its merits. `value` is a term's.
SHAPES = {
    "dates": [("posting_date", "posting_date")],
    "rate": [("fx_rate", "fx_rate"), ("value", "value"), ("fx_rate", "value")],
    "fee": [("fee",), ("fee", "fee"), ("value",), ("value", "amount")],
    "sign": [("amount",), ("quantity",), ("quantity", "amount"), ("base_amount",)],
    "unit": [("amount",), ("quantity",), ("base_amount",)],
    "split": [("quantity", "value")],
    "dividend": [("quantity", "value")],
    "account": [("account",)],
    "identifier": [("reference",), ("security",)],
    "duplicate": [("reference",)],
    "missing": [("amount",)],
}


def test_ten_thousand_false_claims_prove_nothing(tmp_path):
    kinds, project, pick = plant(tmp_path, 20, 3), Project(tmp_path), random.Random(20)
    *_, revision = (publish_unchecked(project, RECON, day) for day in DAYS)
    objects, methods = project.store.objects, catalogue()
    assert SHAPES.keys() == methods.keys()
    with closing(open_days(objects, [revision])) as database:
        rules = rules_of(objects, revision.pins.terms)
        day = Day(database, rules, calendar_of(objects, revision.pins.terms), revision.date)
        open_cases(day, objects, shelf_of(revision))
        search(day, Searched(objects, [shelf_of(revision)]))
        tables = (*rules.trace.rates, *rules.trace.corporate_actions)
        terms, _ = read_evidence(day, [EvidenceFile(table, table.path, tmp_path / table.path) for table in tables])
        bench = Bench(day, terms)
        query = "select break_id, min(id), list('line:' || line order by line) from break_lines group by all order by 1"
        # With no look-back, what an earlier day would have shown is out of sight, so lines of the first are left out.
        unseen = ("recurring payment", "partner was excluded")
        breaks = [row for row in database.execute(query).fetchall() if kinds[row[1]].name not in unseen]
        bench.prepare([name for name, _, _ in breaks])
        proofs = {
            verdict.claim.break_id: verdict.claim for batch in bench.settle() for verdict in batch if verdict.proof
        }
        proofs = {name: proofs[name] for name, _, _ in breaks if name in proofs}
        assert len(proofs) > 60 and all(bench.judge(claim._replace(by="model")).proof for claim in proofs.values())

        def invented(item):
            """Mostly the item's own lines, under any proofs."""
            near = [record for _, other, records in breaks if other == item for record in records]

            def cite(field):
                own = near if pick.random() < 0.9 else pick.choice(breaks)[2]
                return Citation(pick.choice(terms).id if field == "value" else pick.choice(own), field)

            names = pick.sample(sorted(SHAPES), pick.choice((1, 1, 1, 2, 2, 3)))
            return tuple(Correction(name, tuple(map(cite, pick.choice(SHAPES[name])))) for name in names)

        reasons, items = Counter(), {name: item for name, item, _ in breaks}
        while reasons.total() < 10_000:
            name, item, _ = pick.choice(breaks)
            lender, roll, true = pick.choice(sorted(proofs)), pick.random(), proofs.get(name)
            if roll < 0.2:  # a true proof, but of another item
                corrections, is_false = proofs[lender].corrections, items[lender] != item
            else:
                corrections = invented(item)
                if true and roll < 0.4:  # the true proof with a cause too many, or one too few
                    corrections = pick.choice((true.corrections + corrections[:1], true.corrections[1:] or corrections))
                is_false = "+".join(sorted({methods[each.proof].cause for each in corrections})) != kinds[item].cause
            if is_false:
                verdict = bench.judge(Claim(name, corrections, "model"))
                assert verdict.proof is None, (kinds[item].name, verdict)
                reasons[verdict.reason[:24]] += 1
        assert len(reasons) > 20
        assert reasons["After the correction the"] > 50 and reasons["It fits, but so does fee"]
        assert not bench.judge(Claim("B0", proofs[lender].corrections)).proof
        assert not bench.judge(Claim(lender, ())).proof


def test_a_plugin_proves_through_the_same_critic(books, traced, monkeypatch):
    def take_out_tax(books, cites):
        line = books.case.line(cites[0], "fee")
        books.restate("amount", 0, books.totals["amount"][0] - line["fee"] * 6 / 5)
        return lambda: Wording("the fee was taxed at a fifth", ["fee × 1.2"], [(line, "fee")])

    propose = "select break_id, line, 'fee' as field from break_lines where fee is not null"
    taxed = plugins.Proof("taxed", "1", "fee", propose, take_out_tax)
    monkeypatch.setattr(
        plugins, "_load", lambda kind, name, load=plugins._load: taxed if kind == "proof" else load(kind, name)
    )
    books.rules("id,reference,amount,fee", trace={"plugins": ["taxed"]})
    day = traced("A,A,106, / B,B,107, / C,C,3,", "A,A,100,5 / B,B,100,5 / C,C,-3,5")
    assert day.proved == {"A": "fee", "B": None, "C": None}
    assert day.of["A"]["explanation"] == "Fee: the fee was taxed at a fifth."
