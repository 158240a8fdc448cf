"""Random points that meet some facts, in floats. They steer the search, and prove nothing."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.kernel.logic.polynomials import Polynomial, by_order, gap, normal, of_atoms
from exactperc.kernel.logic.rules import is_strict
from exactperc.kernel.logic.terms import PI, Term
from exactperc.prover.algebra.monomials import atoms, coefficients
from exactperc.prover.algebra.semidefinite import Array

_DRAWN, _KEPT, _FEWEST = 1200, 300, 5
_ROUNDING = 1e-14  # some tens of units in the last place
_SECANT_STEPS, _ERROR_OF_A_ROOT = 25, 1e-10

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "atan", "acos")},
    **{name: getattr(np, name) for name in ("sinh", "cosh", "tanh", "abs", "sign", "floor")},
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf, otypes=[float]),
}
_ELEMENTARY = (*FUNCTIONS, "/", "^", "Max", "Min", "pi")


class Values(NamedTuple):
    """A number at each point, and how far rounding may have moved it."""

    centre: Array
    error: Array

    def signs(self) -> Array:
        """0 where the sign is in doubt, and NaN where there is no value."""
        known = np.where(np.abs(self.centre) > self.error, np.sign(self.centre), 0)
        return np.where(np.isfinite(self.centre + self.error), known, np.nan)


def exactly(centre: Array) -> Values:
    return Values(centre, np.abs(centre) * _ROUNDING)


def is_opaque(atom: Term) -> bool:
    """Variables, sums and the like get any value that the facts allow."""
    return atom.head not in _ELEMENTARY


@lru_cache(maxsize=1 << 12)
def _unknowns_of(atom: Term) -> frozenset[Term]:
    if is_opaque(atom):
        return frozenset([atom])
    return frozenset[Term]().union(*(unknowns(normal(arg)) for arg in atom.args))


def unknowns(polynomial: Polynomial) -> frozenset[Term]:
    return frozenset[Term]().union(*map(_unknowns_of, atoms(polynomial)))


class Samples:
    def __init__(self, size: int, given: dict[Term, Values] | None = None) -> None:
        self.size, self._given = size, dict(given or {})
        self._computed: dict[Term, Values] = {}
        self.edges: list[NDArray[np.bool_]] = []  # where a fact is tight, or an unknown is zero

    def where(self, unknown: Term, values: Values) -> "Samples":
        return Samples(self.size, self._given | {unknown: values})

    def chosen(self, wanted: Array, most: int) -> "Samples":
        kept = np.flatnonzero(wanted)[:most]
        given = {u: Values(v.centre[kept], v.error[kept]) for u, v in self._given.items()}
        return Samples(len(kept), given)

    @np.errstate(all="ignore")
    def values(self, polynomial: Polynomial) -> Values:
        centre, error = np.zeros(self.size), np.zeros(self.size)
        for monomial, c in polynomial.terms.items():
            weight = float(c) if -(2**1000) < c < 2**1000 else math.nan
            if not monomial:
                centre, error = centre + weight, error + abs(weight) * _ROUNDING
                continue
            value = reduce(_times, map(self._atom, monomial))
            centre, error = centre + weight * value.centre, error + abs(weight) * value.error
        return Values(centre, error)

    @np.errstate(all="ignore")
    def signs(self, polynomial: Polynomial) -> Array:
        return self.values(polynomial).signs()

    def allow(self, polynomial: Polynomial, *, strict: bool = False) -> bool:
        """Whether no point shows it to be negative nor, if `strict`, zero all along some edge."""
        signs = self.signs(polynomial)
        is_zero = strict and any((signs[edge] == 0).all() for edge in self.edges)
        return not (is_zero or (signs < 0).any())

    def _atom(self, atom: Term) -> Values:
        if atom not in self._given and is_opaque(atom):
            drawn = _drawn(self, atom, [], len(self._given)).centre[: self.size]
            self._given[atom] = exactly(drawn)
            self.edges += [drawn == 0] if 0 in drawn else []
        if atom not in self._given and atom not in self._computed:
            self._computed[atom] = self._function(atom)
        return self._given.get(atom) or self._computed[atom]

    def _function(self, atom: Term) -> Values:
        if atom is PI:
            return exactly(np.full(self.size, math.pi))
        args = [self.values(normal(arg)) for arg in atom.args]
        binary = {"/": np.divide, "^": np.power, "Max": np.maximum, "Min": np.minimum}
        function: Callable[..., Array] = FUNCTIONS.get(atom.head) or binary[atom.head]
        centre = function(*(arg.centre for arg in args))
        moved = function(args[0].centre + args[0].error, *(arg.centre for arg in args[1:]))
        if atom.head == "/":
            moved = function(args[0].centre, args[1].centre + args[1].error)
        # What underflows is as unknown as what overflows.
        lost = atom.head == "exp" and np.where(centre < 1e-100, np.nan, 0)
        return Values(centre + lost, np.abs(moved - centre) + np.abs(centre) * _ROUNDING)


def _times(a: Values, b: Values) -> Values:
    error = np.abs(a.centre) * b.error + (np.abs(b.centre) + b.error) * a.error
    return Values(a.centre * b.centre, error)


@cache
def _random(seed: int) -> tuple[Array, Array, Array]:
    """Sizes of every order, signs, and shares that often lie near 0 or 1."""
    generator = np.random.default_rng(seed)
    sizes = np.exp(generator.normal(size=_DRAWN) * generator.choice([0.5, 1, 1.5, 2.5], _DRAWN))
    shares = generator.beta(*[generator.choice([0.4, 1, 1], _DRAWN)] * 2)
    return sizes, generator.choice([-1.0, 1.0], _DRAWN), shares.clip(1e-4, 1 - 1e-4)


def shares(size: int) -> Array:
    return _random(0)[2][-size:] if size else np.empty(0)


@np.errstate(all="ignore")
def meeting(facts: Iterable[Term], also_unknown: Iterable[Term] = ()) -> Samples:
    """Points that meet these comparisons. There may be none, even if some exist."""
    pending, free = list(facts), set(also_unknown)

    def needs(fact: Term) -> set[Term]:
        parts = ({a} if a in free else _unknowns_of(a) for a in atoms(gap(fact)))
        return set[Term]().union(*parts)

    needed = {fact: needs(fact) for fact in pending}
    order = sorted(free.union(*needed.values()), key=by_order)
    samples = Samples(_DRAWN)
    for seed, unknown in enumerate(order):
        last = [fact for fact in pending if max(needed[fact], key=by_order, default=0) is unknown]
        samples = samples.where(unknown, _drawn(samples, unknown, last, seed))
    met = np.ones(_DRAWN)
    for fact in pending:
        values = samples.values(gap(fact))
        if fact.head == "==":
            met *= np.abs(values.centre) <= values.error
        elif fact.head == "!=":
            met *= np.abs(values.signs()) > 0
        else:
            met *= values.signs() > 0 if is_strict(fact) else values.signs() >= 0
    samples = samples.chosen(met, _KEPT if met.sum() >= _FEWEST else 0)
    tight = [*(gap(fact) for fact in pending if not is_strict(fact)), *map(of_atoms, order)]
    samples.edges = [edge for p in tight if (edge := samples.signs(p) == 0).any()]
    return samples


def _drawn(samples: Samples, unknown: Term, facts: list[Term], seed: int) -> Values:
    """Values within the bounds that the facts give, once the earlier unknowns have theirs."""
    sizes, signs, share = _random(seed)
    low, high = np.full(_DRAWN, -np.inf), np.full(_DRAWN, np.inf)
    is_integer = unknown.head == "integer"
    # A few points lie on the boundary, or at zero.
    on_boundary = np.roll(share, 1) < 0.04
    for rest, slope in _linear(facts, unknown):
        rate = samples.values(slope).centre
        bound = -samples.values(rest).centre / rate
        low = np.where(rate > 0, np.fmax(low, bound), low)
        high = np.where(rate < 0, np.fmin(high, bound), high)
    sizes = np.floor(sizes * 3) if is_integer else np.where(on_boundary, 0, sizes)
    share = np.where(on_boundary, signs > 0, share)
    if is_integer:
        low, high = np.ceil(low), np.floor(high)
    inside = np.select(
        [np.isfinite(low + high), np.isfinite(low), np.isfinite(high)],
        [low + share * (high - low), low + sizes, high - sizes],
        sizes * signs,
    )
    for fact in facts:
        if fact.head == "==" and not is_integer:
            return _root(samples, unknown, gap(fact), inside)
    return exactly(np.rint(inside) if is_integer else inside)


def _linear(facts: list[Term], unknown: Term) -> Iterator[tuple[Polynomial, Polynomial]]:
    for fact in facts:
        if fact.head not in ("==", "!=") and (parts := linear_parts(gap(fact), unknown)):
            yield parts


def linear_parts(polynomial: Polynomial, atom: Term) -> tuple[Polynomial, Polynomial] | None:
    """r and q, if the polynomial is r + q * atom, and the atom stands nowhere within them."""
    parts = coefficients(polynomial, atom)
    is_inside = any(contains(other, atom) for other in atoms(polynomial) if other is not atom)
    return (parts[0], parts[1]) if len(parts) == 2 and not is_inside else None


@lru_cache(maxsize=1 << 14)
def contains(term: Term, atom: Term) -> bool:
    """Whether the atom is in the term, other than within something opaque."""
    is_closed = is_opaque(term) and term.head not in ("+", "-", "*")
    return term is atom or (not is_closed and any(contains(arg, atom) for arg in term.args))


def _root(samples: Samples, unknown: Term, polynomial: Polynomial, start: Array) -> Values:
    """By the secant method. The points at which it fails are weeded out later."""

    def at(x: Array) -> Array:
        return samples.where(unknown, exactly(x)).values(polynomial).centre

    before, x = start * 1.01 + 0.001, start
    earlier = at(before)
    for _ in range(_SECANT_STEPS):
        value = at(x)
        step = np.nan_to_num(value * (x - before) / (value - earlier), posinf=0, neginf=0)
        before, earlier, x = x, value, x - step
    return Values(x, (np.abs(x) + 1e-3) * _ERROR_OF_A_ROOT)
