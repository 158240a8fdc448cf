"""Small inferences that the rest of the package shares."""

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, canonical
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import FALSE, Term, parts_of, relation, statement
from exactperc.prover import steps
from exactperc.prover.search.context import Context
from exactperc.prover.search.marks import Mark, Theorems
from exactperc.prover.steps import Stuck


def follows(context: Context, conclusion: Term, *premises: Theorem) -> Theorem:
    """By the marked theorem whose premises and conclusion are written as these are."""
    whole = statement([], [premise.formula for premise in premises], conclusion)
    for mark, _ in [*context.theorems.fitting(conclusion), *context.theorems.fitting(whole)]:
        variables, needed, concluded = parts_of(mark.theorems[0].formula)
        alone = Theorems({})
        alone.mark([Mark(mark.theorems, statement([], needed, concluded))])
        for _, values in alone.fitting(whole) if len(needed) == len(premises) else ():
            law = steps.instance(mark.theorems[0], [values[v.label] for v in variables])
            if canonical(law.formula) is canonical(whole):
                return steps.instance(rules.restate(law, whole), [], *premises)
    raise Stuck(conclusion, premises, "no law has this form")


def needed(fact: Theorem | None) -> Theorem:
    if fact is None:
        raise Stuck(FALSE, remark="a side condition was not shown")
    return fact


def shown(context: Context, left: Term, comparison: str, right: Term | int) -> Theorem:
    return needed(context.establish(relation(left, comparison, right)))


def same(left: Term, right: Term) -> Theorem:
    """An equation that holds by algebra."""
    return rules.combine(relation(left, "==", right))


def chain(*equations: Theorem) -> Theorem:
    """a == c, from a == b and b == c."""
    goal = relation(equations[0].formula.args[0], "==", equations[-1].formula.args[1])
    return rules.combine(goal, [(UNIT, equation) for equation in equations])


def reverse(equation: Theorem) -> Theorem:
    return steps.restated(equation, Term("==", *equation.formula.args[::-1]))


def carried(fact: Theorem, variable: Term, formula: Term, equal: Theorem) -> Theorem:
    """The formula at b, from the formula at a and a == b."""
    before, after = (substitute(formula, {variable: side}) for side in equal.formula.args)
    truths = steps.alike(steps.function_of(variable, Term("indicator", formula)), equal)
    one = rules.detach(rules.indicator(before)[0], rules.restate(fact, before))
    unless_zero = rules.indicator(after)[1]
    zero = rules.assume(steps.opposite(unless_zero.formula.args[0]))
    zeros = [(UNIT, one), (UNIT * -1, truths), (UNIT * -1, zero)]
    clash = rules.combine(FALSE, zeros, [rules.Product(1)])
    return rules.detach(unless_zero, steps.by_contradiction(unless_zero.formula.args[0], clash))


def nonzero(term: Term, side: int, positive: Theorem) -> Theorem:
    """term != 0, from side*term > 0."""
    return steps.nonzero(relation(term, "!=", 0), rules.Product(1, [positive]), UNIT * side)


def exp_positive(context: Context, exponent: Term) -> Theorem:
    return follows(context, relation(exp(exponent), ">", 0))


def size(term: Term) -> Term:
    return Term("abs", term)


def exp(term: Term) -> Term:
    return Term("exp", term)


def log(term: Term) -> Term:
    return Term("log", term)


def sqrt(term: Term) -> Term:
    return Term("sqrt", term)
