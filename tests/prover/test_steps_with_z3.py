"""z3 confirms every algebraic step of the shipped proofs and of the derived gradients.

It does the arithmetic itself, from the terms as written. Only which atoms are the same, and
how a sum splits, come from the kernel; tests/logic checks those on numbers.
"""

import operator
from functools import cache, reduce

import pytest
import z3

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, canonical
from exactperc.networks.derivation import derive
from exactperc.prover.library import Library
from tests.logic.deciding import COMPARISONS
from tests.logic.notation import fact, formula
from tests.prover.shipped import FILES


@cache
def translated(term):
    head, args = term.head, term.args
    if head == "number":
        return z3.RealVal(str(term.label))
    if head in ("+", "*", "-"):
        return {"+": z3.Sum, "*": z3.Product, "-": operator.neg}[head](*map(translated, args))
    last = canonical(args[-1]) if head in ("/", "^") else None
    if head == "/" and last.head == "number" and last.label:
        return translated(args[0]) / translated(args[1])
    if head == "/" and args[0].label != 1:
        return translated(args[0]) * translated(canonical(last**0 / last))
    if head == "^" and last.head == "number" and last.label in range(100):
        return product([translated(args[0])] * int(last.label))
    return z3.FreshReal() if canonical(term) is term else translated(canonical(term))


def product(factors):
    return reduce(operator.mul, factors, z3.RealVal(1))


def confirmed(goal, zeros=(), products=(), scale=()):
    """The identity holds for the terms as written, and any numbers that meet it meet the goal."""
    facts = [zero for _, zero in zeros] + [fact for p in products for fact in p.facts] + [*scale]
    comparisons = dict.fromkeys([goal, *(fact.formula for fact in facts)])
    others = [factor for factor, _ in zeros] + [p.root for p in products]

    def residue(difference, polynomial):
        def signed(comparison):
            return -difference[comparison] if "<" in comparison.head else difference[comparison]

        def positive(facts):
            return product(
                signed(f.formula) for f in facts for _ in range(1 + (f.formula.head == "!="))
            )

        parts = [polynomial[factor] * signed(zero.formula) for factor, zero in zeros]
        parts += [
            z3.RealVal(str(p.weight)) * polynomial[p.root] * polynomial[p.root] * positive(p.facts)
            for p in products
        ]
        return signed(goal) * positive(scale) - z3.Sum(z3.RealVal(0), *parts)

    written = {c: translated(c.args[0]) - translated(c.args[1]) for c in comparisons}
    exact = {p: translated(p.as_term()) for p in others}
    if not valid(z3.simplify(residue(written, exact), som=True, som_blowup=10**6) == 0):
        return False
    unknown = {c: z3.Real(f"d{i}") for i, c in enumerate(comparisons)}
    free = {p: z3.Real(f"p{i}") if any(p.terms) else exact[p] for i, p in enumerate(others)}
    known = [COMPARISONS[fact.formula.head](unknown[fact.formula], 0) for fact in facts]
    return valid(
        z3.Implies(
            z3.And(*known, residue(unknown, free) == 0), COMPARISONS[goal.head](unknown[goal], 0)
        )
    )


VERDICTS = {}


def valid(statement):
    if (key := statement.sexpr()) not in VERDICTS:
        solver = z3.SolverFor("QF_NRA")
        solver.add(z3.Not(statement))
        VERDICTS[key] = solver.check() == z3.unsat
    return VERDICTS[key]


def test_z3_confirms_every_algebraic_step(monkeypatch):
    steps, combine = {}, rules.combine

    def recording(goal, zeros=(), products=(), scale=()):
        facts = (*(zero for _, zero in zeros), *(f for p in products for f in p.facts), *scale)
        steps[goal, *(fact.formula for fact in facts)] = (goal, zeros, products, scale)
        return combine(goal, zeros, products, scale)

    monkeypatch.setattr(rules, "combine", recording)
    library = Library()
    for file in FILES:
        library.shipped(file)
    for widths in ("N,1", "N,M,1"):
        derive(widths, library=library)
    assert len(steps) > 1000
    assert all(confirmed(*step) for step in steps.values())


@pytest.mark.parametrize(
    "step",
    [
        (formula("x == y"), [(UNIT, fact("x == 2*y"))]),
        (formula("x > 0"), [], [rules.Product(1, [fact("x >= 0")])]),
        (formula("x < 0"), [], [rules.Product(-1, [fact("x > 0")])]),
    ],
)
def test_z3_refuses_a_wrong_step(step):
    assert not confirmed(*step)
