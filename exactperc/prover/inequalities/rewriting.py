"""Rewrites a polynomial in as few kinds of atom as possible, each with the simplest argument.

Hyperbolic functions and powers give way to exp and log. The exp, sin or cos of a sum, and the log
or reciprocal of a product, are taken apart. So equal values mostly come to be written alike.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import ONE, PI, ZERO, Term, is_integer, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover.algebra.equations import Equations, Pivot, Reduction, eliminate
from exactperc.prover.algebra.monomials import (
    all_atoms,
    atoms,
    degree,
    divided,
    divisible_part,
    factored,
    lone_coefficient,
)
from exactperc.prover.inequalities import clearing, effort, recurrences
from exactperc.prover.inequalities.clearing import LARGEST_MULTIPLE, of_sum
from exactperc.prover.inequalities.samples import Samples
from exactperc.prover.steps import about, with_argument

if TYPE_CHECKING:
    from exactperc.prover.inequalities.region import Region

PIECEWISE = ("abs", "sign", "delta", "^")  # what these are depends on the region
_LARGEST_PRIME = 100


def rewritten(region: "Region", polynomial: Polynomial) -> Reduction:
    equations = ((atom, _equation(region, atom)) for atom in atoms(polynomial))
    pivots = [Pivot(equation, atom, 1, UNIT) for atom, equation in equations if equation]
    reduction = Equations([], pivots).reduce(polynomial)
    for atom in atoms(reduction.remainder):
        is_squared = atom.head == "sqrt" and degree(reduction.remainder, atom) > 1
        if is_squared and (square := clearing.of_root(region, atom)):
            eliminate(reduction, Pivot(square, atom, 2, UNIT))
    for atom in atoms(reduction.remainder):
        if atom.head == "/":  # x * (1/x) is 1
            while top := divisible_part(reduction.remainder, (atom, atom.args[1])):
                if not (inverse := region.axiom("reciprocal", atom.args[1])):
                    break
                reduction.remainder -= top * gap(inverse.formula)
                reduction.zeros.append((top, inverse))
    return reduction


def is_final(atom: Term, equation: Theorem | None) -> bool:
    """Whether a smaller region would rewrite the atom in the same way."""
    value = of_atoms(atom) - gap(equation.formula) if equation else of_atoms(atom)
    return not any(part.head in PIECEWISE for part in all_atoms(value))


def _equation(region: "Region", atom: Term) -> Theorem | None:
    """A theorem whose gap is the atom less its rewritten value; None if it stays as it is."""
    if atom not in region.rewritten:
        with effort.pending(region.rewritten, atom, None):
            region.rewritten[atom] = _found(region, atom)
    return region.rewritten[atom]


def _found(region: "Region", atom: Term) -> Theorem | None:
    step = region.solved.get(atom) or _in_arguments(region, atom) or _by_rule(region, atom)
    if not step or not (weight := lone_coefficient(gap(step.formula), atom)):
        return None
    scale = UNIT * (1 / Fraction(weight))
    rest = rewritten(region, of_atoms(atom) - gap(step.formula) * scale)
    if atom in atoms(rest.remainder):
        return None
    return rules.combine(
        relation(atom, "==", rest.remainder.as_term()), [(scale, step), *rest.zeros]
    )


def _in_arguments(region: "Region", atom: Term) -> Theorem | None:
    for i, arg in enumerate(atom.args):
        if arg.kind == "n" and (reduction := rewritten(region, normal(arg))).zeros:
            equal = rules.combine(
                relation(arg, "==", reduction.remainder.as_term()), reduction.zeros
            )
            return with_argument(atom, i, equal)
    return None


def _by_rule(region: "Region", atom: Term) -> Theorem | None:
    if atom.head in ("sinh", "cosh", "tanh", "sigmoid", "Max", "Min"):
        return region.axiom(f"{atom.head}_definition", *atom.args)
    rule = _RULES.get(atom.head)
    is_marked = not rule or atom.head == "call"
    return (_marked_value(region, atom) if is_marked else None) or (
        rule(region, atom) if rule else None
    )


def _marked_value(region: "Region", atom: Term) -> Theorem | None:
    return next((fact for fact in region.laws(atom) if fact.formula.head == "=="), None)


def _added(*equations: tuple[Polynomial, Theorem | None]) -> Theorem | None:
    zeros = [(factor, equation) for factor, equation in equations if equation]
    whole = sum((factor * gap(equation.formula) for factor, equation in zeros), Polynomial())
    return rules.combine(about(whole, "=="), zeros) if len(zeros) == len(equations) else None


def _addends(argument: Polynomial) -> tuple[Term, Term] | None:
    """Two parts of a sum, or of a small multiple."""
    (monomial, c), *others = argument.terms.items()
    if not others and not 1 < c.numerator <= LARGEST_MULTIPLE:
        return None
    first = Polynomial([(monomial, c if others else Fraction(c.numerator // 2, c.denominator))])
    return first.as_term(), (argument - first).as_term()


def _is_negated(argument: Polynomial) -> bool:
    return factored(argument)[0] < 0


def _exp(region: "Region", atom: Term) -> Theorem | None:
    (x,) = atom.args
    if x is ZERO:
        return region.law(atom, "==", 1)
    if addends := _addends(normal(x)):
        return of_sum(region, "exp", *addends)
    ((monomial, c),) = normal(x).terms.items()
    if c < 0:
        opposite = (normal(x) * -1).as_term()
        return region.law(Term("exp", -opposite), "==", ONE / Term("exp", opposite))
    if len(monomial) == 1 and monomial[0].head == "log":
        (log,), (base,) = monomial, monomial[0].args
        if c == 1:
            return region.axiom("exp_log", base)
        if 2 * c == 1:
            return region.law(Term("exp", log / 2), "==", Term("sqrt", base))
    return None


def _circular(region: "Region", atom: Term) -> Theorem | None:
    head, (x,) = atom.head, atom.args
    if x is ZERO or x is PI:
        return _marked_value(region, atom)
    if addends := _addends(normal(x)):
        return of_sum(region, head, *addends)
    ((monomial, c),) = normal(x).terms.items()
    if c < 0:
        return _by_parity(region, atom)
    if monomial == (PI,):
        return _marked_value(region, Term(head, PI / c.denominator)) if c.numerator == 1 else None
    if x.head == "acos":
        root = Term("sqrt", ONE - x.args[0] ** 2)
        return region.axiom("cos_acos", *x.args) if head == "cos" else region.law(atom, "==", root)
    if x.head == "atan" and head == "sin":
        return region.law(atom, "==", x.args[0] * Term("cos", x))
    return None


def _by_parity(region: "Region", atom: Term) -> Theorem | None:
    opposite = (normal(atom.args[0]) * -1).as_term()
    value = Term(atom.head, opposite)
    return region.law(Term(atom.head, -opposite), "==", value if atom.head == "cos" else -value)


def _known_angle(region: "Region", atom: Term) -> Theorem | None:
    """An inverse function at a constant may be a multiple of pi/12."""
    twelfths = Samples(1).values(of_atoms(atom)).centre[0] / math.pi * 12
    is_near = math.isfinite(twelfths) and abs(twelfths - round(twelfths)) < 1e-9
    return region.law(atom, "==", PI * round(twelfths) / 12) if is_near else None


def _atan(region: "Region", atom: Term) -> Theorem | None:
    return _odd(region, atom) or (None if atom.free else _known_angle(region, atom))


def _acos(region: "Region", atom: Term) -> Theorem | None:
    (x,) = atom.args
    if x.head == "cos":
        return region.law(atom, "==", x.args[0])
    if not x.free:
        return _known_angle(region, atom)
    if _is_negated(normal(x)):
        opposite = (normal(x) * -1).as_term()
        return region.law(Term("acos", -opposite), "==", PI - Term("acos", opposite))
    return _marked_value(region, atom)


def _odd(region: "Region", atom: Term) -> Theorem | None:
    return (_by_parity if _is_negated(normal(atom.args[0])) else _marked_value)(region, atom)


def _log(region: "Region", atom: Term) -> Theorem | None:
    def of_product(a: Term, b: Term) -> Theorem | None:
        return region.law(Term("log", a * b), "==", Term("log", a) + Term("log", b))

    (x,) = atom.args
    if x is ONE:
        return region.law(atom, "==", 0)
    if x.head in ("exp", "sqrt"):
        return region.law(atom, "==", x.args[0] if x.head == "exp" else Term("log", *x.args) / 2)
    if x.head == "number":
        top, bottom = x.label.as_integer_ratio()
        prime = next((p for p in range(2, min(top, _LARGEST_PRIME)) if top % p == 0), None)
        if bottom > 1:
            return of_product(x, lift(bottom))
        return of_product(lift(prime), lift(top // prime)) if prime else None
    reduction = clearing.cleared(region, normal(x))
    if reduction.zeros:
        below = Product(1, reduction.scale).value().as_term()
        goal = relation(x * below, "==", reduction.remainder.as_term())
        same = with_argument(atom, 0, rules.combine(goal, reduction.zeros))
        return _added((UNIT, same), (UNIT * -1, of_product(x, below)))
    weight, found = factored(normal(x))
    if abs(weight) != 1 and weight:
        return of_product(lift(abs(weight)), (normal(x) * (1 / abs(weight))).as_term())
    for factor, power in found:
        sign = region.sign(factor, strict=True) if (len(found), power) != (1, 1) else None
        first = gap(sign.formula) if sign else math.prod([factor] * (power // 2 * 2), start=UNIT)
        rest = divided(normal(x), first)
        if rest and atoms(first) and atoms(rest):
            return of_product(first.as_term(), rest.as_term())
    return None


def _reciprocal(region: "Region", atom: Term) -> Theorem | None:
    def inverse(polynomial: Polynomial) -> tuple[Polynomial, Theorem | None]:
        term = polynomial.as_term()
        return normal(ONE / term), region.axiom("reciprocal", term)

    if atom.args[1].head == "sqrt":
        return region.law(atom, "==", atom.args[1] / atom.args[1].args[0])
    x = normal(atom.args[1])
    reduction = clearing.cleared(region, x)
    if reduction.zeros:
        below = Product(1, reduction.scale).value()
        (r, of_x), (s, of_top) = inverse(x), inverse(reduction.remainder)
        same = rules.combine(about(x * below - reduction.remainder, "=="), reduction.zeros)
        return _added((below * s, of_x), (r * s * -1, same), (r * -1, of_top))
    a = next((factor for factor, _ in factored(x)[1]), None)
    if not a or not (b := divided(x, a)) or b.constant() == 1:
        return None
    (r, of_x), (s, of_a), (t, of_b) = inverse(x), inverse(a), inverse(b)
    return _added((s * t, of_x), (r * t * b * -1, of_a), (r * -1, of_b))


def _power(region: "Region", atom: Term) -> Theorem | None:
    base, exponent = atom.args
    if exponent.head == "number" and is_integer(exponent):
        opposite = lift(-exponent.label)
        return region.law(base ** (-opposite), "==", ONE / base**opposite)
    if base is ZERO:
        return region.axiom("power_step", exponent - 1, base) if is_integer(exponent) else None
    if by_exp := region.axiom("power_real", base, exponent):
        return by_exp
    if is_integer(exponent) and (addends := _addends(normal(exponent))):
        a, b = addends
        return region.law(base ** (a + b), "==", base**a * base**b)
    return None


def _sqrt(region: "Region", atom: Term) -> Theorem | None:
    """Take out what is a square."""
    (x,) = atom.args
    weight, found = factored(normal(x))
    for factor, power in found:
        if power > 1 and (sign := region.sign(factor, strict=False)):
            rest = (divided(normal(x), factor * factor) or UNIT).as_term()
            y = gap(sign.formula).as_term()
            return region.law(Term("sqrt", y**2 * rest), "==", y * Term("sqrt", rest))
    if found or weight < 0:
        return None
    top, bottom = x.label.as_integer_ratio()
    whole = top * bottom
    divisors = (math.isqrt(whole), *range(_LARGEST_PRIME, 0, -1))
    root = next(d for d in divisors if d and whole % (d * d) == 0)
    left = whole // root**2
    if left == x.label and left > 1:
        return None
    value = Term("sqrt", lift(left)) if left > 1 else lift(left)
    return region.law(atom, "==", value * root / bottom)


def _by_sign(region: "Region", atom: Term) -> Theorem | None:
    head, (x,) = atom.head, atom.args
    return region.axiom(f"{head}_positive", x) or region.axiom(f"{head}_negative", x)


def _delta(region: "Region", atom: Term) -> Theorem | None:
    return region.axiom("delta_equal", *atom.args) or region.axiom("delta_unequal", *atom.args)


def _derivative(region: "Region", atom: Term) -> Theorem | None:
    try:
        return region.apply(rules.differentiate(atom))
    except Rejected:
        return None  # no rule differentiates it


_RULES: dict[str, Callable[["Region", Term], Theorem | None]] = {
    "exp": _exp,
    "log": _log,
    "/": _reciprocal,
    "^": _power,
    "sqrt": _sqrt,
    "sin": _circular,
    "cos": _circular,
    "acos": _acos,
    "atan": _atan,
    "erf": _odd,
    "abs": _by_sign,
    "sign": _by_sign,
    "delta": _delta,
    "diff": _derivative,
    **dict.fromkeys(("sum", "product", "call"), recurrences.worked_out),
}
