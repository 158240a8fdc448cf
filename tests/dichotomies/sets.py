"""Point sets for the tests, and answers worked out in ways that the product does not use."""

from fractions import Fraction
from itertools import combinations, product
from math import prod

import numpy as np
import z3
from flint import fmpq, fmpq_mat
from hypothesis import strategies as st


def cube(n):
    return list(product((-1, 1), repeat=n))


def zero_one_vectors(n):
    return list(product((0, 1), repeat=n))[1:]


def type_a(n):
    return [a - b for a, b in combinations(np.identity(n, int), 2)]


def type_d(n):
    return type_a(n) + [a + b for a, b in combinations(np.identity(n, int), 2)]


E8 = [2 * root for root in type_d(8)] + [np.array(x) for x in cube(8) if prod(x) == 1]
E7 = [root for root in E8 if root.sum() == 0]
F4 = [*type_d(4), *np.identity(4, int), *np.array(cube(4)) / 2]


def vectors(X, bias):
    return [[*map(Fraction, row), *[Fraction(1)] * bias] for row in X]


def rank(rows):
    entries = [[fmpq(*Fraction(x).as_integer_ratio()) for x in row] for row in rows]
    return fmpq_mat(entries).rank() if rows else 0


def assert_minimal_dependent(rows, result):
    assert result.general_position == (result.count == result.cover_count)
    chosen = [rows[i] for i in result.dependent_rows]
    if chosen:
        assert rank(chosen) < len(chosen) <= len(rows[0])
        assert all(rank(fewer) == len(fewer) for fewer in combinations(chosen, len(chosen) - 1))


def whitney_polynomial(rows):
    """The characteristic polynomial as a sum over all subsets, from the highest power down."""
    coefficients = [0] * (len(rows[0]) + 1)
    for size in range(len(rows) + 1):
        for subset in combinations(rows, size):
            coefficients[rank(subset)] += (-1) ** size
    return tuple(coefficients) if any(coefficients) else (0,)


def z3_dichotomies(rows):
    """Depth first, with one incremental solver. The second half is the first, negated."""
    weights = z3.Reals(" ".join(f"w{j}" for j in range(len(rows[0]))))
    fields = [
        z3.Sum([z3.RealVal(x) * w for x, w in zip(row, weights, strict=True)]) for row in rows
    ]
    sides = [{1: field >= 1, -1: field <= -1} for field in fields]
    solver = z3.SolverFor("QF_LRA")

    def extend(signs):
        if len(signs) == len(rows):
            yield signs
            return
        other_failed = False
        for sign in (1, -1) if signs else (1,):
            solver.push()
            solver.add(sides[len(signs)][sign])
            if (other_failed and any(rows[len(signs)])) or solver.check() == z3.sat:
                yield from extend([*signs, sign])
            else:
                other_failed = True
            solver.pop()

    half = list(extend([]))
    return half + [[-sign for sign in signs] for signs in reversed(half)]


def realises(rows, signs, weights):
    fields = [sum(x * w for x, w in zip(row, weights, strict=True)) for row in rows]
    return all(field * int(sign) > 0 for field, sign in zip(fields, signs, strict=True))


ENTRIES = [
    st.integers(-1, 1),
    st.integers(-3, 3),
    st.integers(-3, 3).map(lambda k: k * 0.1),
    st.integers(-2, 2).map(lambda k: 1_700_000_000 + k),
    st.integers(-(10**30), 10**30),
    st.fractions(-2, 2, max_denominator=5),
    st.floats(-4, 4),
    st.sampled_from([0, 1, -1, 1e-300, 1e300, -(2**63), 2**53 + 1]),
]


@st.composite
def point_sets(draw, most=8):
    """Rows of one kind of number, some of them exactly or very nearly combinations of others."""
    width, entries = draw(st.integers(1, 5)), draw(st.sampled_from(ENTRIES))
    rows = []
    for _ in range(draw(st.integers(1, most))):
        if rows and draw(st.integers(0, 2)) == 2:
            parts = draw(st.lists(st.sampled_from(rows), min_size=1, max_size=3))
            factors = [draw(st.sampled_from([1, -1, 2, -3, 10**20])) for _ in parts]
            row = [
                sum(f * part[j] for f, part in zip(factors, parts, strict=True))
                for j in range(width)
            ]
            row[-1] += draw(st.sampled_from([0, 0, Fraction(1, 10**17), Fraction(-1, 10**120)]))
        else:
            row = [Fraction(draw(entries)) for _ in range(width)]
        rows.append(row)
    return draw(st.permutations(rows))
