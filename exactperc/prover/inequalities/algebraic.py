"""Inequalities that hold by algebra: by the signs of terms or factors, or by sums of squares."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import prod

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term, negation
from exactperc.prover import steps
from exactperc.prover.algebra import squares, univariate
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import (
    atoms,
    coefficients,
    degree,
    divided,
    factored,
    ratio,
    square_root,
)
from exactperc.prover.inequalities.clearing import of_angle, of_root
from exactperc.prover.inequalities.region import Region, above_zero, required
from exactperc.prover.inequalities.samples import contains, meeting
from exactperc.prover.steps import about

_EXTRA_DEGREES = (0, 1, 2, 3, 4)
_MOST_TERMS_TO_SQUARE = 150


def plainly(region: Region, goal: Term) -> Theorem | None:
    """From the facts and the bounds on its atoms, by adding them up."""
    own = [fact for atom in atoms(gap(goal)) for fact in region.about(atom)]
    for fact in (*own, *region.facts):
        is_enough = rules.is_strict(fact.formula) or not rules.is_strict(goal)
        if is_enough and fact.formula.head not in ("==", "!="):
            weight = ratio(gap(goal), gap(fact.formula))
            if weight and weight > 0:
                return rules.combine(goal, products=[Product(weight, [fact])])
    known = {monomial for fact in (*own, *region.facts) for monomial in gap(fact.formula).terms}
    if not known.issuperset(filter(None, gap(goal).terms)):
        return None
    return (
        Arithmetic([*region.facts, *own]).prove(goal, Effort.LINEAR)
        if own
        else region.linearly(goal)
    )


def by_signs(region: Region, goal: Term) -> Theorem | None:
    """No term is negative, or none is once those with the same functions are collected."""
    terms = gap(goal).terms.items()
    groups = defaultdict(list)
    for monomial, c in terms:
        groups[tuple(atom for atom in monomial if atom.args and atom.free)].append((monomial, c))
    for parts in ([Polynomial([term]) for term in terms], [*map(Polynomial, groups.values())]):
        if len(parts) > 1 and all(map(region.samples.allow, parts)):
            products: list[Product] = []
            for part in sorted(parts, key=degree):
                needs_strict = rules.is_strict(goal) and not any(map(Product.is_positive, products))
                strictly = region.positive(part) if needs_strict else None
                products.append(Product(1, [strictly]) if strictly else _not_negative(region, part))
            if not rules.is_strict(goal) or any(map(Product.is_positive, products)):
                return rules.combine(goal, products=products)
    return None


def _not_negative(region: Region, part: Polynomial) -> Product:
    (monomial, c), *others = part.terms.items()
    root, rest = square_root(monomial)
    signs = [] if others else [region.sign(of_atoms(atom), strict=False) for atom in rest]
    product = Product(max(c, -c), list(filter(None, signs)), of_atoms(*root))
    is_plain = not product.value() - part
    return product if is_plain else Product(1, [required(region.positive(part, strict=False))])


@lru_cache(maxsize=256)
def factors_of(goal: Term) -> list[tuple[Polynomial, int]]:
    """The simplest first; none if the gap is irreducible."""
    found = factored(gap(goal))[1]
    is_product = sum(power for _, power in found) > 1
    return sorted(found, key=lambda pair: pair[0].as_term().order) if is_product else []


def _signed_factors(region: Region, goal: Term) -> Iterator[Product]:
    strict = rules.is_strict(goal)
    for factor, power in factors_of(goal):
        if power > 1 and not strict:
            yield Product(1, [], prod([factor] * (power // 2), start=UNIT))
        elif power > 1 and (nonzero := region.establish(about(factor, "!="))):
            yield Product(1, [nonzero] * (power // 2))
    for factor, _ in factors_of(goal):
        # A factor that can be zero is no use unless the rest has a sign there too.
        if sign := region.sign(factor, strict=strict):
            yield Product(1, [sign])


def has_signed_factor(region: Region, goal: Term) -> bool:
    return any(_signed_factors(region, goal))


def by_factors(region: Region, goal: Term) -> Theorem | None:
    """Divide by a factor whose sign is known."""
    known, strict = next(_signed_factors(region, goal)), rules.is_strict(goal)
    rest = divided(gap(goal), known.value()) or UNIT
    if proof := region.positive(rest, strict=strict):
        return rules.combine(goal, products=[Product(1, [*known.facts, proof], known.root)])
    return None


def related(region: Region, goal: Term) -> list[Theorem]:
    """The facts that share atoms with the goal or with one another, and what those atoms obey."""
    found: dict[Term, Theorem] = {}
    pending, seen = atoms(gap(goal)), set()
    while pending:
        if (atom := pending.pop()) in seen:
            continue
        seen.add(atom)
        facts = [fact for fact in region.facts if contains(gap(fact.formula).as_term(), atom)]
        is_paired = (
            atom.head in ("sin", "cos") and {Term(f, *atom.args) for f in ("sin", "cos")} <= seen
        )
        circle = of_angle(region, *atom.args) if is_paired else None
        for fact in filter(None, [*facts, *region.about(atom), of_root(region, atom), circle]):
            found[fact.formula] = fact
            pending += atoms(gap(fact.formula))
    return list(found.values())


def needs_no_calculus(region: Region, goal: Term) -> bool:
    """Whether the goal seems to follow from the facts, whatever functions its atoms stand for."""
    formulas = [fact.formula for fact in related(region, goal)]
    free = {atom for formula in (goal, *formulas) for atom in atoms(gap(formula))}
    return meeting(formulas, free).allow(gap(goal))


def in_one_atom(region: Region, goal: Term) -> Theorem | None:
    found = atoms(gap(goal))
    if len(found) != 1:
        return None
    return univariate.by_pieces(goal, [*region.facts, *region.about(found[0])])


def by_products(region: Region, goal: Term) -> Theorem | None:
    return Arithmetic(related(region, goal)).prove(goal)


def by_squares(region: Region, goal: Term) -> Theorem | None:
    if not atoms(gap(goal)) or not needs_no_calculus(region, goal):
        return None
    facts = related(region, goal)
    return next(filter(None, (squares.by_squares(goal, facts, d) for d in _EXTRA_DEGREES)), None)


def by_squaring(region: Region, goal: Term) -> Theorem | None:
    """Compare the terms that have a square root with those that do not, by their squares."""
    polynomial, strict = gap(goal), rules.is_strict(goal)
    roots = [atom for atom in atoms(polynomial) if atom.head == "sqrt"]
    if (
        not roots
        or len(polynomial.terms) > _MOST_TERMS_TO_SQUARE
        or degree(polynomial, roots[0]) > 1
    ):
        return None
    rest, _ = coefficients(polynomial, roots[0])
    if not rest:
        return None
    parts = sorted([rest, polynomial - rest], key=lambda part: not region.samples.allow(part))
    for high, low in (parts, parts[::-1])[: 1 if region.samples.size else 2]:
        if not (sign := region.positive(high, strict=False)):
            continue

        def squared(
            inner: Region, high: Polynomial = high, low: Polynomial = low, sign: Theorem = sign
        ) -> Theorem | None:
            if low_sign := inner.positive(low, strict=strict):
                return rules.combine(goal, products=[Product(1, [sign]), Product(1, [low_sign])])
            if not (larger := inner.positive(high * high - low * low, strict=strict)):
                return None
            # With d = -(high + low), the denial, high^2 - low^2 + 2*high*d + d^2 is zero.
            denial = rules.assume(negation(goal))
            products = [Product(1, [larger]), Product(2, [sign, denial]), Product(1, [denial] * 2)]
            return steps.by_contradiction(goal, rules.combine(FALSE, products=products))

        if region.samples.allow(high * high - low * low) and (proof := squared(region)):
            return proof
        if region.samples.size and not region.samples.allow(low * -1):
            return region.split(above_zero(low, strict=strict), squared)
    if region.samples.size and not region.samples.allow(parts[0]) and "root" not in region.spent:
        return region.after("root").split(above_zero(rest, strict=False), lambda r: r.prove(goal))
    return None
