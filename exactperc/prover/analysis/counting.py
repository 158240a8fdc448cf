"""Factorials, binomials and Cover's counts of a large integer, by Stirling's formula."""

from contextlib import suppress

from exactperc.kernel.instances.closed_forms import BINOMIAL, COVER, FACTORIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, PI, ZERO, Term, lift, relation
from exactperc.prover import steps
from exactperc.prover.analysis.expansions import Expander
from exactperc.prover.analysis.horizon import X
from exactperc.prover.analysis.laws import chain, follows, log, needed, reverse, same
from exactperc.prover.hypergeometric.shifts import factorial, is_inverse
from exactperc.prover.rewriting import relations
from exactperc.prover.steps import Stuck


def binomial(n: Term, k: Term) -> Term:
    return Term("call", BINOMIAL, n, k)


def step(expander: Expander, atom: Term) -> Theorem:
    if atom.head == "log":
        n = atom.args[0].args[1]
        value = Term("+", (n + ONE / 2) * log(n), -n, (log(lift(2)) + log(PI)) / 2)
        return expander.estimate(atom, value, ONE / n, expander.holds(relation(n, ">=", 1)))
    definition, n, *others = atom.args
    if is_inverse(atom):
        (k,) = others
        plain = relation(atom, "==", ONE / factorial(k))
        return follows(expander.context, plain, expander.holds(relation(k, ">=", 0)))
    natural = expander.holds(relation(n, ">=", 0))
    if definition is FACTORIAL:
        positive = follows(expander.context, relation(atom, ">", 0), natural)
        return reverse(steps.instance(rules.axiom("exp_log"), [atom], positive))
    if definition is BINOMIAL:
        return _binomial(expander, atom, natural)
    if definition is COVER:
        law = expander.conclusion(steps.instance(rules.unfold(COVER)[1], [n - 1, *others]))
        return chain(same(atom, law.formula.args[0]), law)
    raise Stuck(relation(atom, "==", atom), remark=f"the growth of {definition.label} is not known")


def _binomial(expander: Expander, atom: Term, natural: Theorem) -> Theorem:
    context, (_, n, k) = expander.context, atom.args
    if k is ZERO:
        return follows(context, relation(atom, "==", 1), natural)
    if k.head == "number" and k.label > 0:
        j = lift(k.label - 1)
        ratio = relation((j + 1) * binomial(n, j + 1), "==", (n - j) * binomial(n, j))
        goal = relation(atom, "==", (n - j) * binomial(n, j) / k)
        return rules.combine(goal, [(normal(ONE / k), follows(context, ratio, natural))])
    if X not in canonical(n - k).free:
        return follows(context, relation(atom, "==", binomial(n, n - k)), natural)
    ends = expander.holds(relation(0, "<=", k)), expander.holds(relation(k, "<=", n))
    value = factorial(n) / (factorial(k) * factorial(n - k))
    return follows(context, relation(atom, "==", value), *ends)


def start_of_row(expander: Expander, atom: Term, n: Term) -> Theorem:
    """The sum of binomial(n, k) from 0 to m."""
    context, (function, _, m), whole = expander.context, atom.args, lift(2) ** n
    natural, distance = expander.holds(relation(n, ">=", 0)), n - lift(2) * m
    is_central = normal(distance).constant() is not None
    if not is_central and expander.sign(distance).side > 0:
        value = (n - m) * binomial(n, m) / distance
        given = map(expander.holds, (relation(m, ">=", 0), relation(distance, ">", 0)))
        return expander.estimate(atom, value, value * n / distance / distance, *given)
    with suppress(Stuck):
        is_full = expander.holds(relation(m, ">=", n))
        return follows(context, relation(atom, "==", whole), natural, is_full)
    rest = Term("sum", function, ZERO, Term("+", n, -m, -ONE))
    ends = [expander.holds(end) for end in (relation(-1, "<=", m), relation(m, "<=", n))]
    law = follows(context, relation(atom + rest, "==", whole), *ends, natural)
    if not is_central:
        return rules.combine(relation(atom, "==", whole - rest), [(UNIT, law)])
    # The two parts of the row then differ by a few terms.
    short, long = sorted((atom, rest), key=lambda part: normal(part.args[2] - m).constant() or 0)
    inside = context.plus(expander.holds(relation(short.args[2], ">=", 0)))
    split = needed(relations.cut(inside, long, short.args[2]))
    side, between = 1 if long is atom else -1, split.formula.args[1].args[1]
    goal = relation(atom, "==", (whole + between * side) / 2)
    return rules.combine(goal, [(normal(ONE / 2), law), (normal(lift(side) / 2), split)])
