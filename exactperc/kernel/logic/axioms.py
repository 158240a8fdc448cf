"""The closed list of axioms. No proof file can add to it."""

from functools import partial
from types import MappingProxyType

from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.terms import (
    FUNCTIONS,
    ONE,
    PI,
    ZERO,
    Term,
    between,
    exists,
    relation,
    statement,
)

x, y, t = (Term("real", label=name) for name in "xyt")
k, m, n = (Term("integer", label=name) for name in "kmn")
f, g = (partial(Term, "entry", Term("array", label=name)) for name in "fg")
exp, log, sinh, cosh, tanh, sigmoid, sqrt, absolute, sign, sin, cos, atan, acos, erf, floor = (
    partial(Term, head) for head in FUNCTIONS
)


def _law(*formulas: Term) -> Term:
    """For all values of the variables, the earlier formulas imply the last."""
    body = statement([], formulas[:-1], formulas[-1])
    return statement(sorted(body.free, key=by_order), [], body)


def _equal(left: Term, right: Term | int) -> Term:
    return relation(left, "==", right)


def _sum(high: Term) -> Term:
    return Term("sum", Term("bind", k, f(k)), m, high)


def _product(high: Term) -> Term:
    return Term("product", Term("bind", k, f(k)), m, high)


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
        "sin": cos(x),
        "cos": -sin(x),
        "atan": ONE / (ONE + x**2),
        "acos": -(ONE / sqrt(ONE - x**2)),
        "erf": exp(-(x**2)) * 2 / sqrt(PI),
    }
)
EXTREMES = MappingProxyType(
    {"Max": (x + y + absolute(x - y)) / 2, "Min": (x + y - absolute(x - y)) / 2}
)

_NEAR_ZERO = [relation(-y, "<", t), relation(t, "<", y)]
_SLOPE_OF_F_IS_G = Term("converges", Term("diff", Term("bind", t, f(t)), t), g(t))

AXIOMS = MappingProxyType(
    {
        # Equality and order
        "congruence": _law(_equal(x, y), _equal(f(x), f(y))),
        "antisymmetry": _law(relation(x, "<=", y), relation(y, "<=", x), _equal(x, y)),
        "discreteness": _law(relation(m, "<", n), relation(m + 1, "<=", n)),
        "floor_below": _law(relation(floor(x), "<=", x)),
        "floor_above": _law(relation(x, "<", floor(x) + 1)),
        "reciprocal": _law(relation(x, "!=", 0), _equal(x * (ONE / x), 1)),
        # Powers, sums and expectation
        "power_step": _law(relation(n, ">=", 0), _equal(x ** (n + 1), x * x**n)),
        "power_step_nonzero": _law(relation(x, "!=", 0), _equal(x ** (n + 1), x * x**n)),
        "power_real": _law(relation(x, ">", 0), _equal(x**y, exp(y * log(x)))),
        "sum_empty": _law(relation(n, "<", m), _equal(_sum(n), 0)),
        "sum_last": _law(relation(m, "<=", n), _equal(_sum(n), _sum(n - 1) + f(n))),
        "product_empty": _law(relation(n, "<", m), _equal(_product(n), 1)),
        "product_last": _law(relation(m, "<=", n), _equal(_product(n), _product(n - 1) * f(n))),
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
        **{
            f"{head}_definition": _law(_equal(Term(head, x, y), value))
            for head, value in EXTREMES.items()
        },
        # With its derivative, a value at 0 determines each of these functions.
        "sin_zero": _equal(sin(ZERO), 0),
        "cos_zero": _equal(cos(ZERO), 1),
        "atan_zero": _equal(atan(ZERO), 0),
        "erf_zero": _equal(erf(ZERO), 0),
        "erf_limit": Term("converges", Term("limit_at_infinity", Term("bind", x, erf(x))), ONE),
        # pi is twice the first zero of cos, and acos is the inverse of cos from 0 to pi.
        "pi_positive": relation(PI, ">", 0),
        "cos_half_pi": _equal(cos(PI / 2), 0),
        "cos_positive": _law(
            relation(x, ">=", 0), relation(x, "<", PI / 2), relation(cos(x), ">", 0)
        ),
        "cos_acos": _law(*between(-1, x, 1), _equal(cos(acos(x)), x)),
        "acos_nonnegative": _law(*between(-1, x, 1), relation(acos(x), ">=", 0)),
        "acos_at_most_pi": _law(*between(-1, x, 1), relation(acos(x), "<=", PI)),
        # Derivatives and integrals. These hold of every f, since they ask that its slope exists.
        "mean_value": _law(
            relation(x, "<", y),
            statement([t], between(x, t, y), _SLOPE_OF_F_IS_G),
            exists(
                [t], [relation(x, "<", t), relation(t, "<", y), _equal(f(y) - f(x), g(t) * (y - x))]
            ),
        ),
        "fundamental_theorem": _law(
            statement([t], [relation((t - x) * (t - y), "<=", 0)], _SLOPE_OF_F_IS_G),
            _equal(Term("integral", Term("bind", t, g(t)), x, y), f(y) - f(x)),
        ),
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
