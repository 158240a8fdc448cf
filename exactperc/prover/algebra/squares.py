"""Refuting polynomial facts by sums of squares: a numerical guess, made into an exact identity.

The identity is 0 = sum of (a product of facts) * (a sum of squares) + multiples of equations,
in which some product of strict facts has a positive weight.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.effort import check_time
from exactperc.kernel.logic.polynomials import UNIT, by_order, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term, negation
from exactperc.prover.algebra.monomials import atoms, from_flint, to_flint
from exactperc.prover.algebra.semidefinite import LEAST_MARGIN, Array, most_definite, on_one_thread
from exactperc.prover.steps import by_contradiction

_MOST_MONOMIALS, _MOST_PRODUCTS, _MOST_ENTRIES = 500, 70, 9_000
_MOST_REDUCTIONS = 5
_GRID = 2**36  # the roots' coefficients are rounded to multiples of its inverse
_CLEARLY_SINGULAR = 1e-3  # as a share of the obstacles' largest eigenvalue


class Block(NamedTuple):
    """weight * the facts' product * a sum of squares of combinations of the basis."""

    facts: tuple[Theorem, ...]
    weight: fmpq
    value: fmpq_mpoly  # with the weight
    basis: list[fmpq_mpoly]

    def is_strict(self) -> bool:
        is_constant = len(self.basis) == 1 and self.basis[0].is_constant()
        return is_constant and all(rules.is_strict(fact.formula) for fact in self.facts)

    def entries(self) -> Iterator[tuple[int, int, fmpq_mpoly]]:
        for i, left in enumerate(self.basis):
            check_time()
            scaled = self.value * left
            yield from ((i, j, scaled * right) for j, right in enumerate(self.basis[: i + 1]))


class Multiple(NamedTuple):
    equation: Theorem
    factor: fmpq_mpoly
    value: fmpq_mpoly


def by_squares(goal: Term, facts: Sequence[Theorem], extra_degree: int) -> Theorem | None:
    """An inequality, by an identity whose degree passes that of the problem by `extra_degree`."""
    problem = _Problem(rules.assume(negation(goal)), facts, extra_degree)
    if problem.is_too_large:
        return None
    with on_one_thread(), suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        clash = _refuted(problem)
        return clash and by_contradiction(goal, clash)
    return None


def _refuted(problem: "_Problem") -> Theorem | None:
    multiples = list(problem.multiples())
    blocks = _pruned(list(problem.blocks()), multiples)
    for _ in range(_MOST_REDUCTIONS):
        size = sum(len(block.basis) ** 2 for block in blocks)
        if size > _MOST_ENTRIES or not any(map(Block.is_strict, blocks)):
            return None
        system = _System(blocks, multiples)
        solution = most_definite(*system.in_floats())
        if solution is None:
            return None
        if solution.margin > LEAST_MARGIN:
            return system.certificate(solution.matrices, solution.margin, problem.names)
        blocks = _pruned(_without_kernels(blocks, solution.obstacles), multiples)
    return None


class _Problem:
    def __init__(self, denial: Theorem, facts: Sequence[Theorem], extra_degree: int) -> None:
        self._denial = denial
        self._equations = [fact for fact in facts if fact.formula.head == "=="]
        self._bounds = [fact for fact in facts if fact.formula.head not in ("==", "!=")]
        gaps = {fact: gap(fact.formula) for fact in (denial, *self._bounds, *self._equations)}
        self.names = sorted({atom for p in gaps.values() for atom in atoms(p)}, key=by_order)
        self._values = {fact: to_flint(p, self.names) for fact, p in gaps.items()}
        self._one = to_flint(UNIT, self.names)
        self._degree = max(max(map(len, gaps[denial].terms), default=0), 2) + extra_degree
        self._is_homogeneous = all(len({*map(len, p.terms)}) == 1 for p in gaps.values())
        count = len(self.names) - self._is_homogeneous
        self.is_too_large = comb(count + self._degree, self._degree) > _MOST_MONOMIALS

    def _monomials(self, degree: int) -> list[fmpq_mpoly]:
        variables = self._one.context().gens()
        return [
            prod(chosen, start=self._one)
            for length in range(degree if self._is_homogeneous else 0, degree + 1)
            for chosen in combinations_with_replacement(variables, length)
        ]

    def _room(self, facts: Sequence[Theorem]) -> int:
        return self._degree - sum(int(self._values[fact].total_degree()) for fact in facts)

    def _block(self, facts: tuple[Theorem, ...], basis: list[fmpq_mpoly]) -> Block:
        value = prod((self._values[fact] for fact in facts), start=self._one)
        weight = 1 / max(map(abs, value.coeffs()), default=fmpq(1))
        return Block(facts, weight, value * weight, basis)

    def blocks(self) -> Iterator[Block]:
        products: list[tuple[Theorem, ...]] = []
        for length in range(self._degree + 1):
            if length > 1 and comb(len(self._bounds), length) + len(products) > _MOST_PRODUCTS:
                break
            products += combinations(self._bounds, length)
        for facts in [*products, *((self._denial, *p) for p in products if len(p) <= 1)]:
            room = self._room(facts)
            if room >= 0 and not (self._is_homogeneous and room % 2):
                yield self._block(facts, self._monomials(room // 2))
        # A strict goal needs positive terms of its own, and any other a multiple of its denial.
        start = (self._denial,) * rules.is_strict(self._denial.formula)
        strict = [fact for fact in self._bounds if rules.is_strict(fact.formula)]
        for length in range(self._room(start) + 1):
            if comb(len(strict) + length, length) > _MOST_PRODUCTS:
                break
            for chosen in combinations_with_replacement(strict, length):
                room = self._room((*start, *chosen))
                if room == 0 or (room > 0 and not self._is_homogeneous):
                    yield self._block((*start, *chosen), [self._one])

    def multiples(self) -> Iterator[Multiple]:
        for equation in self._equations:
            value, room = self._values[equation], self._room([equation])
            for monomial in self._monomials(room) if room >= 0 else []:
                factor = monomial / max(map(abs, value.coeffs()))
                yield Multiple(equation, factor, factor * value)


def _pruned(blocks: list[Block], multiples: list[Multiple]) -> list[Block]:
    """Drop, again and again, each root whose square has a term that nothing could cancel."""
    free = {monomial for multiple in multiples for monomial in multiple.value.monoms()}
    entries = [
        ((b, i), (b, j), [(monomial, c > 0) for monomial, c in value.terms()])
        for b, block in enumerate(blocks)
        for i, j, value in block.entries()
    ]
    while True:
        check_time()
        crossed = free.union(m for left, right, terms in entries if left != right for m, _ in terms)
        squares = [(left, terms) for left, right, terms in entries if left == right]
        opposite = {(m, not positive) for _, terms in squares for m, positive in terms}
        useless = {
            root
            for root, terms in squares
            if any(term not in opposite and term[0] not in crossed for term in terms)
        }
        if not useless:
            break
        entries = [entry for entry in entries if useless.isdisjoint(entry[:2])]
    kept = defaultdict(list)
    for (b, i), _ in squares:
        kept[b].append(blocks[b].basis[i])
    return [blocks[b]._replace(basis=basis) for b, basis in kept.items()]


def _without_kernels(blocks: list[Block], obstacles: list[Array]) -> list[Block]:
    """Where the goal is tight, each square must vanish. Keep the roots that do."""
    spectra = [np.linalg.eigh(obstacle) for obstacle in obstacles]
    threshold = _CLEARLY_SINGULAR * max(values[-1] for values, _ in spectra)
    reduced = []
    for block, (values, vectors) in zip(blocks, spectra, strict=True):
        rows = _rational_echelon(vectors[:, values > threshold].T)
        if rows is None:
            continue  # no rational squares of this block vanish there
        basis = [
            root - sum(block.basis[pivot] * row[j] for pivot, row in rows.items())
            for j, root in enumerate(block.basis)
            if j not in rows
        ]
        reduced += [block._replace(basis=basis)] if basis else []
    return reduced


def _rational_echelon(rows: Array) -> dict[int, list[fmpq]] | None:
    """The reduced echelon form, by pivot, with the simple fractions that its entries stand for."""
    rows, pivots = rows.copy(), []
    for i, row in enumerate(rows):
        pivots.append(pivot := int(np.argmax(np.abs(row))))
        unit = row / row[pivot]
        rows -= np.outer(rows[:, pivot], unit)
        rows[i] = unit
    # Any number is within 1/q^2 of a fraction with a denominator up to q. These must be closer.
    for largest in (6, 30, 150, 1000):
        guess = [[Fraction(float(x)).limit_denominator(largest) for x in row] for row in rows]
        error = np.abs(np.array(guess, dtype=float).reshape(rows.shape) - rows).max(initial=0)
        if error < 0.15 / largest**2:
            exact = ([to_fmpq(x) for x in row] for row in guess)
            return dict(zip(pivots, exact, strict=True))
    return None


class _System:
    """The linear equations, one for each monomial, on the blocks' matrices and the multiples."""

    def __init__(self, blocks: list[Block], multiples: list[Multiple]) -> None:
        self._blocks, self._multiples = blocks, multiples
        self._places = []
        self._columns = [multiple.value for multiple in multiples]
        for b, block in enumerate(blocks):
            for i, j, value in block.entries():
                self._places.append((b, i, j))
                self._columns.append(value)
        monomials = dict.fromkeys(m for column in self._columns for m in column.monoms())
        self._rows = {monomial: row for row, monomial in enumerate(monomials)}

    def in_floats(self) -> tuple[list[Array], Array]:
        matrix = np.zeros((len(self._rows), len(self._columns)))
        for j, column in enumerate(self._columns):
            for monomial, c in column.terms():
                matrix[self._rows[monomial], j] = float(c)
        blocks = [np.zeros((len(matrix), len(b.basis), len(b.basis))) for b in self._blocks]
        free = len(self._multiples)
        for (b, i, j), entries in zip(self._places, matrix.T[free:], strict=True):
            blocks[b][:, i, j] = blocks[b][:, j, i] = entries
        return blocks, matrix[:, :free]

    def _solve(self, wanted: fmpq_mpoly) -> dict[int, fmpq] | None:
        """Weights on the columns, which add up to this polynomial exactly."""
        last = len(self._columns)
        matrix = fmpq_mat(len(self._rows), last + 1)
        for j, column in enumerate([*self._columns, wanted]):
            for monomial, c in column.terms():
                matrix[self._rows[monomial], j] = c
        echelon, rank = matrix.rref()
        weights, pivot = {}, 0
        for row in range(rank):
            while not echelon[row, pivot]:
                pivot += 1
            weights[pivot] = echelon[row, last]
        return None if last in weights else weights

    def certificate(
        self, matrices: list[Array], margin: float, names: list[Term]
    ) -> Theorem | None:
        """Half the margin is held back on each diagonal, to absorb the errors of rounding."""
        spare = fmpq(int(margin / 2 * _GRID), _GRID)
        zero = self._blocks[0].value * 0
        squares, diagonal = [], {}
        for b, (block, matrix) in enumerate(zip(self._blocks, matrices, strict=True)):
            factor = np.linalg.cholesky(matrix - float(spare) * np.eye(len(matrix)))
            for i, column in enumerate(np.rint(factor.T * _GRID)):
                root = sum((int(c) * e for c, e in zip(column, block.basis, strict=True)), zero)
                squares.append((block, fmpq(1, _GRID**2), root))
                diagonal[b, i] = spare

        def on_diagonal() -> list[tuple[Block, fmpq, fmpq_mpoly]]:
            return [
                (self._blocks[b], w, self._blocks[b].basis[i]) for (b, i), w in diagonal.items()
            ]

        rounded = sum((b.value * w * r * r for b, w, r in [*squares, *on_diagonal()]), zero)
        weights = self._solve(-rounded)
        if weights is None:
            return None
        zeros = []
        for position, weight in weights.items():
            if position < len(self._multiples):
                equation, multiplier, _ = self._multiples[position]
                zeros.append((from_flint(multiplier * weight, names), equation))
                continue
            b, i, j = self._places[position - len(self._multiples)]
            block = self._blocks[b]
            if i == j:
                diagonal[b, i] += weight
            elif weight:  # 2uv is (u + v)^2 - u^2 - v^2
                root = block.basis[i] + block.basis[j] * (1 if weight > 0 else -1)
                squares.append((block, abs(weight) / 2, root))
                diagonal[b, i] -= abs(weight) / 2
                diagonal[b, j] -= abs(weight) / 2
        if min(diagonal.values()) <= 0:
            return None
        products = [
            Product(from_fmpq(weight * block.weight), block.facts, from_flint(root, names))
            for block, weight, root in [*squares, *on_diagonal()]
        ]
        return rules.combine(FALSE, zeros, products)
