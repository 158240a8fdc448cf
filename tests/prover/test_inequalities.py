"""The prover of inequalities proves true statements, and not the false ones next to them."""

import random
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import z3

import exactperc as ep
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.terms import Term, lift, relation
from exactperc.prover import inequalities
from exactperc.prover.algebra.squares import by_squares
from exactperc.prover.algebra.univariate import by_pieces
from exactperc.prover.inequalities.intervals import Box, between
from exactperc.prover.inequalities.region import Region
from exactperc.prover.inequalities.samples import Samples
from exactperc.prover.inequalities.search import search
from exactperc.prover.library import known_theory
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Typed, parse_statement

x, y = (Term("real", label=name) for name in "xy")


def read_cases():
    for line in Path(__file__).with_name("inequalities.txt").read_text().splitlines():
        if line.startswith("["):
            method = getattr(inequalities, line.strip("[]"))
        elif line and not line.startswith("#"):
            text, edit = line.rsplit("|", 1)
            old, new = map(str.strip, edit.split("->"))
            assert old in text
            yield pytest.param(method, text, text.replace(old, new, 1), id=text.split("|")[0])


CASES = list(read_cases())


def is_proved(method, text, milliseconds):
    statement, givens, integers = text.split("|")
    givens = [given for given in givens.split(";") if given.strip()]
    theory = known_theory()
    parsed = parse_statement(
        Typed(statement, givens, integers=integers.split()), theory.definitions
    )
    (goal,) = parsed.conclusions
    with suppress(Stuck, Exhausted), time_limit(milliseconds):
        proof = method(Context(theory.theorems, map(rules.assume, parsed.givens)), goal)
        assert proof.formula is goal
        assert proof.assumptions <= {*parsed.givens, *theory.postponed}
        return True
    return False


@pytest.mark.parametrize(("method", "true", "false"), CASES)
def test_a_true_statement_is_proved_and_its_false_neighbour_is_not(method, true, false):
    assert is_proved(method, true, 10_000)
    assert not is_proved(method, false, 150)


@pytest.mark.parametrize(("method", "true", "false"), CASES[::3])
def test_nothing_false_is_proved_when_the_samples_allow_everything(
    method, true, false, monkeypatch
):
    monkeypatch.setattr(Samples, "allow", lambda *_, **__: True)
    assert not is_proved(method, false, 100)


def test_polynomials_in_one_variable_agree_with_z3():
    rng, real, outcomes = random.Random(0), z3.Real("x"), set()
    for _ in range(150):
        weights = [rng.randint(-3, 9) for _ in range(rng.randint(2, 7))] + [1]
        low, high = rng.randint(-3, 0), rng.randint(1, 4)
        bounds = rng.sample(
            [(">=", low, real >= low), ("<=", high, real <= high)], rng.randint(0, 2)
        )
        polynomial = sum((x**k * c for k, c in enumerate(weights)), lift(0))
        facts = [rules.assume(relation(x, comparison, end)) for comparison, end, _ in bounds]
        solver = z3.Solver()
        value = sum(c * real**k if k else c for k, c in enumerate(weights))
        solver.add(value <= 0, *(bound for *_, bound in bounds))
        is_true = solver.check() == z3.unsat
        assert bool(by_pieces(relation(polynomial, ">", 0), facts)) == is_true, (weights, bounds)
        outcomes.add(is_true)
    assert outcomes == {True, False}


def test_a_sum_of_squares_with_a_zero_is_found_and_none_is_found_just_below_it():
    rng = random.Random(0)
    u, v = x - 1, y + 2
    for _ in range(10):
        roots = [
            sum((m * rng.randint(-3, 3) for m in (u, v, u * u, u * v, v * v)), lift(0))
            for _ in range(6)
        ]
        whole = sum((root**2 for root in roots), lift(0))
        assert by_squares(relation(whole, ">=", 0), [], 0)
        assert not by_squares(relation(whole, ">=", Fraction(1, 10**7)), [], 0)


@pytest.mark.parametrize("head", ["exp", "log", "sqrt", "sin", "cos", "atan"])
def test_proved_intervals_are_narrow_and_hold_the_value(head):
    rng, region = random.Random(0), Region(Context(known_theory().theorems), search)
    for _ in range(4):
        low = Fraction(rng.randint(1 if head in ("log", "sqrt") else -900, 900), 100)
        high = low + Fraction(1, 10**6)
        facts = map(rules.assume, (relation(x, ">=", low), relation(x, "<=", high)))
        box = Box(region).where(x, between(normal(x), low, high, *facts))
        bounds = box.enclose(normal(Term(head, x)))
        below, above = (fact.formula.args[1].label for fact in bounds.proofs())
        value = Fraction(str(getattr(mpmath, head)(mpmath.mpf(float(low + high) / 2))))
        assert below < value < above < below + (1 + abs(value)) / 10**4


@pytest.mark.parametrize(
    ("statement", "given", "integer"),
    [
        ("tanh(x) <= x", ["x >= 0"], []),
        ("Sum(binomial(n,k),(k,0,m))/2^n <= exp(-2*(n/2-m)^2/n)", ["1 <= 2*m <= n"], ["m", "n"]),
        ("Sum(1/sqrt(k),(k,1,n)) <= 2*sqrt(n)", ["n >= 1"], ["n"]),
    ],
)
def test_claim_uses_these_methods(statement, given, integer):
    assert ep.claim(statement, given=given, integer=integer).level == "proved"
