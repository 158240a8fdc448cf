"""The two claims that the engine's exactness rests on: its error bound, and its residues."""

from fractions import Fraction
from itertools import product

import numpy as np
from flint import fmpz_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.geometry.dichotomies import walk
from exactperc.geometry.dichotomies.arrangement import PRIME, Arrangement, independent_rows
from exactperc.geometry.dichotomies.ranges import workspace

sizes = st.floats(1, 2) | st.floats(walk.SMALLEST, walk.LARGEST)
balls = st.builds(
    lambda size, sign, doubt: (sign * size, size * doubt),
    sizes,
    st.sampled_from([-1, 1]),
    st.sampled_from([0, walk.ROUNDOFF, 1e-9, walk.DOUBT]),
)


@settings(max_examples=200)
@given(st.tuples(*[balls] * 5))
def test_the_error_bound_covers_every_corner(inputs):
    value, error = map(Fraction, walk._cross(*inputs))
    ends = [(Fraction(v) - Fraction(e), Fraction(v) + Fraction(e)) for v, e in inputs]
    assert all(abs((p * x - q * y) / d - value) <= error for p, x, q, y, d in product(*ends))


entries = st.sampled_from([0, 1, -1, PRIME, -PRIME, PRIME * (PRIME - 18), 2**600]) | st.integers()


@settings(max_examples=150)
@given(
    st.lists(st.lists(entries, min_size=3, max_size=3).filter(any), min_size=6, max_size=6),
    st.lists(st.integers(0, 5), min_size=3, max_size=3),
)
def test_residues_give_each_determinant_its_sign_and_size(rows, chosen):
    if len(basis := independent_rows(rows)) < 3:
        return
    numbers = (arrangement := Arrangement(rows, basis)).prepare()
    _, exact = workspace(numbers)
    first, second, _ = chosen
    value, error = walk._determinant(exact, np.array(chosen), 0, first, 1, second)

    def determinant(numbers):
        return int(fmpz_mat([arrangement.rows[i] for i in numbers]).det())

    unit = np.sign(numbers.value[0, 0]) * np.sign(determinant(range(3)))
    assert np.sign(value) == unit * np.sign(determinant(chosen))
    if (exact.volumes != 1).any() and error < np.inf:  # The rows were not replaced by coordinates.
        scale = Fraction(2) ** int(exact.shift + exact.scales[chosen].sum())
        assert abs(Fraction(value) - determinant(chosen) / scale) <= error
