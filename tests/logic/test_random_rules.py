"""Calls the kernel's rules at random, and evaluates every theorem that comes out."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.polynomials import UNIT, canonical, gap, normal, total
from exactperc.kernel.logic.terms import FALSE, NEGATION, Term, lift, negation, relation
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import bind, f, g, k, m, n, x, y
from tests.logic.semantics import SURE, TOTAL, Undefined, holds

VARIABLES = [x, y, k, m, n]
NUMBERS = [lift(number) for number in (0, 1, -1, 2, Fraction(1, 2))]
UNARY = ["-", "exp", "log", "sqrt", "abs", "sign", "floor", "sin", "tanh"]
LARGEST = 60
# What a careless caller can meet with. None of it makes a theorem.
REFUSALS = (Rejected, Exhausted, AttributeError, TypeError, ValueError, IndexError)


class Caller:
    """Most calls are plausible, so that many succeed. The others have one awkward argument."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.theorems = [rules.assume(self.comparison()) for _ in range(5)]

    def term(self, depth=2):
        pick = self.draw.choice
        if depth <= 0 or self.draw.random() < 0.25:
            return pick(
                [*VARIABLES, *NUMBERS, Term("entry", pick([f, g]), pick([k, m, NUMBERS[1]]))]
            )
        a, b = self.term(depth - 1), self.term(depth - 1)
        index, bound = pick([k, m]), pick([n, m, NUMBERS[3]])
        return pick(
            [
                lambda: Term(pick(["+", "*", "/", "+", "*", "Max", "delta"]), a, b),
                lambda: Term(pick(UNARY), a),
                lambda: a ** pick([n, *NUMBERS]),
                lambda: Term(pick(["sum", "product"]), bind(index, a), NUMBERS[1], bound),
                lambda: Term("indicator", relation(a, pick([*NEGATION]), b)),
                lambda: Term("labellings", bind(f, a), bound),
            ]
        )()

    def comparison(self):
        return relation(self.term(1), self.draw.choice([*NEGATION]), self.term(1))

    def formula(self):
        known = self.draw.choice(self.theorems)
        return self.draw.choice(
            [self.comparison(), known.formula, *sorted(known.assumptions, key=order)]
        )

    def theorem(self, *heads):
        recent = self.theorems[-40:]
        fitting = [t for t in recent if t.formula.head in heads] if self.draw.random() < 0.9 else []
        return self.draw.choice(fitting or recent)

    def awkwardly(self, items):
        """The items, at times in something that can be read only once."""
        return self.draw.choice([list, tuple, iter, lambda items: (i for i in items)])(items)

    def value(self):
        place = Term("real", label="y")
        return self.draw.choice([self.term(1), k, n, NUMBERS[1], g, bind(place, self.term(1))])

    def combine(self):
        facts = [self.theorem(*NEGATION) for _ in range(self.draw.randint(0, 2))]
        zeros = [(normal(self.term(0)), self.theorem("==")) for _ in range(self.draw.randint(0, 1))]
        weight = self.draw.choice([1, 1, 2, Fraction(1, 3), 0, -1, 0.5, True])
        root = self.draw.choice([UNIT, UNIT, normal(self.term(0))])
        scale = [self.theorem(*NEGATION)] * (self.draw.random() < 0.1)
        value = rules.Product(1, facts, root).value() * Fraction(weight)
        identity = total([value, *(factor * gap(fact.formula) for factor, fact in zeros)])
        slack = self.draw.choice([0, 0, 0, 0, 1, -1])
        goal = relation(
            identity.as_term(), self.draw.choice([">=", ">=", ">", "!=", "==", "<="]), slack
        )
        products = [rules.Product(weight, self.awkwardly(facts), root)]
        return rules.combine(goal, *map(self.awkwardly, (zeros, products, scale)))

    def detach(self):
        implication = self.theorem("implies")
        premise = self.draw.choice([rules.assume(implication.formula.args[0]), self.theorem()])
        return rules.detach(implication, premise)

    def cases(self):
        first = self.theorem()
        condition = self.draw.choice([self.formula(), *sorted(first.assumptions, key=order)])
        other = self.draw.choice([negation(condition)] * 3 + [self.comparison(), condition])
        second = self.draw.choice([first, first, self.theorem()])
        return rules.cases(rules.discharge(condition, first), rules.discharge(other, second))

    def restate(self):
        theorem = self.theorem()
        flipped = theorem.formula.is_comparison and Term(
            theorem.formula.head, *theorem.formula.args[::-1]
        )
        return rules.restate(
            theorem, self.draw.choice([canonical(theorem.formula), flipped, self.formula()])
        )

    def converges(self):
        head = self.draw.choice(["limit_at", "limit_from_above", "diff"])
        return Term("converges", Term(head, bind(x, self.term()), self.term(0)), self.term(0))

    def call(self):
        pick, draw = self.draw.choice, self.draw
        calls = {
            "axiom": lambda: rules.axiom(pick([*AXIOMS])),
            "assume": lambda: rules.assume(pick([self.comparison(), FALSE, self.term()])),
            "discharge": lambda: rules.discharge(self.formula(), self.theorem()),
            "detach": self.detach,
            "generalize": lambda: rules.generalize(pick([*VARIABLES, f, x + 1]), self.theorem()),
            "specialize": lambda: rules.specialize(self.theorem("all"), self.value()),
            "restate": self.restate,
            "cases": self.cases,
            "absurd": lambda: rules.absurd(self.theorem("<"), self.comparison()),
            "induction": lambda: rules.induction(pick([n, n, x]), self.term(0), self.comparison()),
            "combine": self.combine,
            "differentiate": lambda: rules.differentiate(
                Term("diff", bind(x, self.term()), self.term(0)), with_existence=draw.random() < 0.5
            ),
            "convergence": lambda: rules.convergence(self.converges())[2],
            "indicator": lambda: pick(rules.indicator(self.formula())),
            "labellings": lambda: pick(
                rules.labellings(Term("labellings", bind(f, self.term()), self.term(0)))
            ),
        }
        name = pick([*calls, "combine", "combine", "specialize", "specialize", "detach"])
        with suppress(*REFUSALS):
            theorem = calls[name]()
            if theorem.formula.size <= LARGEST:
                self.theorems.append(theorem)
                return name, theorem
        return name, None

    def environment(self):
        pick = self.draw.choice
        a, b = pick([1, -1, 2]), pick([0, 1, -2])
        return {
            **{v: pick([0, 1, -1, 0.5, 2, -1.5]) for v in (x, y)},
            **{v: pick([0, 1, 2, 3, -1]) for v in (k, m, n)},
            f: lambda *i: a * sum(i) + b,
            g: lambda *i: sum(i) ** 2 - a,
            TOTAL: True,
            SURE: True,
        }


def order(term):
    return term.order


def trial(seed, calls):
    """How many true instances each rule gave, and the theorems that have a false one."""
    caller, confirmed, false = Caller(seed), Counter(), []
    for _ in range(calls):
        name, theorem = caller.call()
        for env in (caller.environment() for _ in range(3 if theorem else 0)):
            with suppress(Undefined):
                if all(
                    holds(assumption, env) for assumption in sorted(theorem.assumptions, key=order)
                ):
                    confirmed[name] += 1
                    false += [] if holds(theorem.formula, env) else [(name, theorem, env)]
    return confirmed, false


def test_every_theorem_holds_in_the_model():
    confirmed = Counter()
    for seed in range(12):
        counts, false = trial(seed, 200)
        assert not false, (seed, false[0][0])
        confirmed += counts
    assert (
        len(confirmed) == 14 and min(confirmed.values()) >= 5
    )  # all but `absurd`, which never applies


@pytest.mark.parametrize(
    "reason",
    [
        "the two sides differ",
        "a weight must be positive",
        "a strict goal needs a positive term",
        "that is not the premise",
        "the two cases do not cover one goal",
        "is free in an assumption",
        "that is another statement",
        "not a contradiction",
    ],
)
def test_the_model_notices_a_missing_check(monkeypatch, reason):
    require = rules.require
    monkeypatch.setattr(rules, "require", lambda holds, why: require(holds or reason in why, why))
    assert any(trial(seed, 200)[1] for seed in range(12))
