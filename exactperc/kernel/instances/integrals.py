"""Encloses an integral over a finite range, by Arb's integrator.

Arb bounds its error from the integrand's size on ellipses in the complex plane. So each function
here has a value only on a region where it is analytic, and whose real points are in its domain.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flint import acb, arb

from exactperc.kernel.instances.values import NoValue, Value, integer, need
from exactperc.kernel.logic import effort
from exactperc.kernel.logic.terms import Term, is_integer

if TYPE_CHECKING:
    from exactperc.kernel.instances.evaluation import Evaluator, Values

_TOLERANCE, _MOST_VALUES = 2.0**-60, 4_000


def _to_the_right(z: acb) -> acb:
    need(z.real > 0)
    return z


def _sign(z: acb) -> acb:
    need(z.real != 0)
    return acb(1 if z.real > 0 else -1)


def _atan(z: acb) -> acb:
    need(abs(z.imag) < 1 or z.real != 0)
    return z.atan()


def _acos(z: acb) -> acb:
    need(abs(z.real) < 1)
    return z.acos()


_ANALYTIC: dict[str, Callable[..., Any]] = {
    **{name: getattr(acb, name) for name in ("exp", "sinh", "cosh", "tanh", "sin", "cos", "erf")},
    "+": lambda *zs: sum(zs),
    "*": lambda *zs: math.prod(zs),
    "-": lambda z: -z,
    "/": lambda z, w: z / w,
    "^": lambda z, w: _to_the_right(z) ** w,
    "sigmoid": lambda z: 1 / (1 + (-z).exp()),
    "log": lambda z: _to_the_right(z).log(),
    "sqrt": lambda z: _to_the_right(z).sqrt(),
    "abs": lambda z: z * _sign(z),
    "Max": lambda z, w: (z + w + (z - w) * _sign(z - w)) / 2,
    "Min": lambda z, w: (z + w - (z - w) * _sign(z - w)) / 2,
    "atan": _atan,
    "acos": _acos,
}


def integral(
    function: Term, low: Value, high: Value, evaluator: "Evaluator", values: "Values"
) -> arb:
    t, body = function.args
    extension = _extended(body, t, evaluator, values)

    stopped: list[BaseException] = []  # as by the time limit, or by Ctrl-C

    def integrand(z: acb, must_be_analytic: bool) -> acb:
        # No exception may pass through Arb. To it, "not a number" says that nothing is known.
        try:
            effort.check_time()
            need(not stopped)
            if not must_be_analytic and z.imag == 0:
                return acb(evaluator.value(body, {**values, t: z.real}))
            return extension(z)
        except NoValue:
            pass
        except BaseException as error:
            stopped.append(error)
        return acb("nan", "nan")

    options: Any = {"rel_tol": _TOLERANCE, "abs_tol": _TOLERANCE, "eval_limit": _MOST_VALUES}
    found: acb = acb.integral(integrand, low, high, **options)
    if stopped:
        raise stopped[0]
    return found.real


def _extended(
    term: Term, t: Term, evaluator: "Evaluator", values: "Values"
) -> Callable[[acb], acb]:
    """The term as a function of a complex t."""
    if t not in term.free:
        constant = acb(evaluator.value(term, values))
        return lambda z: constant
    if term is t:
        return lambda z: z
    need(term.head in _ANALYTIC)
    operation, args = _ANALYTIC[term.head], term.args
    if term.head == "^" and is_integer(args[1]):
        need(t not in args[1].free)
        times = integer(evaluator.value(args[1], values))
        operation, args = (lambda z: z**times), args[:1]
    parts = [_extended(arg, t, evaluator, values) for arg in args]

    def value(z: acb) -> acb:
        found: acb = operation(*(part(z) for part in parts))
        need(found.is_finite())
        return found

    return value
