"""Answers that share no code with the product: z3, and plain Fractions."""

from fractions import Fraction

import z3
from hypothesis import strategies as st


def signed_rows(X, y, bias):
    return [
        [int(sign) * Fraction(entry) for entry in [*row, *[1] * bias]]
        for row, sign in zip(X, y, strict=True)
    ]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def z3_fields(rows):
    weights = [z3.Real(f"w{j}") for j in range(len(rows[0]))]
    terms = ([z3.RealVal(str(a)) * w for a, w in zip(row, weights, strict=True)] for row in rows)
    return [z3.Sum([z3.RealVal(0), *row]) for row in terms]


def satisfiable(*conditions):
    solver = z3.SolverFor("QF_LRA")
    solver.add(*conditions)
    answer = solver.check()
    assert answer != z3.unknown
    return answer == z3.sat


def z3_kind(rows):
    fields = z3_fields(rows)
    if satisfiable(*(field > 0 for field in fields)):
        return "complete"
    weak = satisfiable(*(field >= 0 for field in fields), z3.Sum(fields) > 0)
    return "quasi-complete" if weak else "overlap"


def z3_separated(rows):
    fields = z3_fields(rows)
    admissible = [field >= 0 for field in fields]
    return [i for i, field in enumerate(fields) if satisfiable(*admissible, field > 0)]


def z3_coefficients(rows, bias):
    """A word for each weight, with the bias last."""
    width = len(rows[0])
    weights, fields = [z3.Real(f"w{j}") for j in range(width)], z3_fields(rows)
    kept, words = [], {}
    for j in sorted(range(width), key=lambda j: not (bias and j == width - 1)):
        others = [weights[k] == 0 for k in range(width) if k not in [*kept, j]]
        if satisfiable(*(field == 0 for field in fields), *others, weights[j] == 1):
            words[j] = "aliased"
        else:
            kept.append(j)
    admissible = [*(field >= 0 for field in fields), *(weights[j] == 0 for j in words)]
    for j in kept:
        up, down = (satisfiable(*admissible, sign * weights[j] > 0) for sign in (1, -1))
        words[j] = [["finite", "-inf"], ["+inf", "either"]][up][down]
    return [words[j] for j in range(width)]


def z3_joint(X, y, bias):
    """The kind, and the rows that can beat every other class. No class's score is fixed at 0."""
    points, classes = signed_rows(X, [1] * len(X), bias), sorted(set(y))
    weights = {c: [z3.Real(f"w{c}_{j}") for j in range(len(points[0]))] for c in classes}
    scores = [
        {c: dot([z3.RealVal(str(x)) for x in p], weights[c]) for c in classes} for p in points
    ]
    leads = [[s[own] - s[c] for c in classes if c != own] for s, own in zip(scores, y, strict=True)]
    every = [lead for row in leads for lead in row]
    admissible = [lead >= 0 for lead in every]
    wins = [i for i, row in enumerate(leads) if satisfiable(*admissible, *(x > 0 for x in row))]
    if satisfiable(*(lead > 0 for lead in every)):
        return "complete", wins
    return "quasi-complete" if satisfiable(*admissible, z3.Sum(every) > 0) else "overlap", wins


def assert_sound(X, y, result):
    """The weights separate, or the few rows conflict."""
    rows = signed_rows(X, y, result.has_bias)
    if result.separable:
        vector = [*result.weights, *[result.bias] * result.has_bias]
        assert all(type(weight) is int for weight in vector)
        assert all(dot(row, vector) > 0 for row in rows)
        return
    chosen = [rows[i] for i in result.rows]
    assert 0 < len(chosen) <= len(rows[0]) + 1
    assert all(type(multiplier) is int and multiplier > 0 for multiplier in result.multipliers)
    assert all(dot(column, result.multipliers) == 0 for column in zip(*chosen, strict=True))


@st.composite
def degenerate_sets(draw):
    """Few distinct values, so that ties, repeats, zero rows and dependent columns are common."""
    width, count = draw(st.integers(1, 4)), draw(st.integers(1, 9))
    entry = st.sampled_from([0, 0, 1, -1, 2, Fraction(1, 3), 1 + Fraction(1, 10**30)])
    rows = st.lists(st.lists(entry, min_size=width, max_size=width), min_size=count, max_size=count)
    signs = st.lists(st.sampled_from([-1, 1]), min_size=count, max_size=count)
    return draw(rows), draw(signs), draw(st.booleans())
