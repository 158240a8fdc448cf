"""The closed list of axioms. No proof file can add to it."""

from functools import partial
from types import MappingProxyType

from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.terms import FUNCTIONS, ONE, Term, relation, statement

x, y, t = (Term("real", label=name) for name in "xyt")
k, m, n = (Term("integer", label=name) for name in "kmn")
f, g = (partial(Term, "entry", Term("array", label=name)) for name in "fg")
exp, log, sinh, cosh, tanh, sigmoid, sqrt, absolute, sign = (partial(Term, h) for h in FUNCTIONS)


def _law(*formulas: Term) -> Term:
    """For all values of the variables, the earlier formulas imply the last."""
    body = statement([], formulas[:-1], formulas[-1])
    return statement(sorted(body.free, key=by_order), [], body)


def _equal(left: Term, right: Term | int) -> Term:
    return relation(left, "==", right)


def _sum(high: Term) -> Term:
    return Term("sum", Term("bind", k, f(k)), m, high)


def _diff(function: Term) -> Term:
    return Term("diff", Term("bind", x, function), x)


SLOPES = MappingProxyType(
    {
        "exp": exp(x),
        "log": ONE / x,
        "sinh": cosh(x),
        "cosh": sinh(x),
        "tanh": ONE - tanh(x) ** 2,
        "sigmoid": sigmoid(x) * (ONE - sigmoid(x)),
        "sqrt": ONE / (sqrt(x) * 2),
        "abs": sign(x),
    }
)

_NEAR_ZERO = [relation(-y, "<", t), relation(t, "<", y)]

AXIOMS = MappingProxyType(
    {
        # Equality and order
        "congruence": _law(_equal(x, y), _equal(f(x), f(y))),
        "antisymmetry": _law(relation(x, "<=", y), relation(y, "<=", x), _equal(x, y)),
        "discreteness": _law(relation(m, "<", n), relation(m + 1, "<=", n)),
        "reciprocal": _law(relation(x, "!=", 0), _equal(x * (ONE / x), 1)),
        # Powers, sums and expectation
        "power_step": _law(relation(n, ">=", 0), _equal(x ** (n + 1), x * x**n)),
        "power_step_nonzero": _law(relation(x, "!=", 0), _equal(x ** (n + 1), x * x**n)),
        "power_real": _law(relation(x, ">", 0), _equal(x**y, exp(y * log(x)))),
        "sum_empty": _law(relation(n, "<", m), _equal(_sum(n), 0)),
        "sum_last": _law(relation(m, "<=", n), _equal(_sum(n), _sum(n - 1) + f(n))),
        "delta_equal": _law(_equal(x, y), _equal(Term("delta", x, y), 1)),
        "delta_unequal": _law(relation(x, "!=", y), _equal(Term("delta", x, y), 0)),
        "mean_congruence": _law(
            statement([t], [], _equal(f(t), g(t))),
            _equal(Term("mean", Term("bind", t, f(t))), Term("mean", Term("bind", t, g(t)))),
        ),
        # Real functions. The first two laws determine exp.
        "exp_add": _law(_equal(exp(x + y), exp(x) * exp(y))),
        "exp_tangent": _law(relation(exp(x), ">=", ONE + x)),
        "exp_log": _law(relation(x, ">", 0), _equal(exp(log(x)), x)),
        "sinh_definition": _law(_equal(sinh(x), (exp(x) - exp(-x)) / 2)),
        "cosh_definition": _law(_equal(cosh(x), (exp(x) + exp(-x)) / 2)),
        "tanh_definition": _law(_equal(tanh(x), sinh(x) / cosh(x))),
        "sigmoid_definition": _law(_equal(sigmoid(x), ONE / (ONE + exp(-x)))),
        "sqrt_square": _law(relation(x, ">=", 0), _equal(sqrt(x) ** 2, x)),
        "sqrt_nonnegative": _law(relation(x, ">=", 0), relation(sqrt(x), ">=", 0)),
        "abs_positive": _law(relation(x, ">=", 0), _equal(absolute(x), x)),
        "abs_negative": _law(relation(x, "<=", 0), _equal(absolute(x), -x)),
        "sign_positive": _law(relation(x, ">", 0), _equal(sign(x), 1)),
        "sign_negative": _law(relation(x, "<", 0), _equal(sign(x), -1)),
        # Derivatives
        "locally_constant": _law(
            relation(y, ">", 0),
            statement([t], _NEAR_ZERO, _equal(f(x + t), f(x))),
            _equal(_diff(f(x)), 0),
        ),
        **{
            f"{head}_derivative": _law(
                *conditions(_diff(Term(head, x))), _equal(_diff(Term(head, x)), slope)
            )
            for head, slope in SLOPES.items()
        },
    }
)
