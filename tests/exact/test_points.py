import ctypes
import platform
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc import InputError, LimitError
from exactperc.exact.points import as_points, conversion
from exactperc.kernel.reading import read_points

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
INTEGERS = st.integers(-(2**63), 2**63 - 1)
ANY_NUMBER = FLOATS | st.integers() | st.fractions()


def tables(entries):
    return st.lists(st.lists(entries, min_size=2, max_size=2), min_size=1, max_size=4)


@given(tables(FLOATS) | tables(st.floats(-9, 9)) | tables(INTEGERS) | tables(ANY_NUMBER))
def test_every_form_holds_the_same_numbers(X):
    points, exact = as_points(X), [list(map(Fraction, row)) for row in X]
    assert points.fractions() == points.integral().fractions() == exact
    assert points.texts() == [list(map(str, row)) for row in exact]
    assert np.asarray(points).tolist() == [list(map(float, row)) for row in exact]
    assert points.with_bias().fractions() == [[*row, 1] for row in exact]
    assert all(type(entry) is int for row in points.integer_rows() for entry in row)
    floats, exponents = points.unit_columns()
    for row, values in zip(floats.tolist(), points.values.tolist(), strict=True):
        for rounded, value, exponent in zip(row, values, exponents.tolist(), strict=True):
            error = Fraction(rounded) - Fraction(value) / Fraction(2) ** exponent
            assert abs(error) <= Fraction(1, 2**53)
            assert abs(rounded) <= 1


@pytest.mark.parametrize(
    ("X", "expected", "source"),
    [
        ([["0.1", Decimal("0.2")]], [Fraction(1, 10), Fraction(1, 5)], "decimal"),
        ([[2**53 + 1, 0.5]], [2**53 + 1, Fraction(1, 2)], "binary"),
        (np.array([[2**64 - 1]], np.uint64), [2**64 - 1], "decimal"),
        (np.array([[0.1]], np.float32), [Fraction(13421773, 2**27)], "binary"),
        (np.array([[True, False]]), [1, 0], "decimal"),
        (np.array([["1/3"]]), [Fraction(1, 3)], "decimal"),
        (sympy.Matrix([[sympy.Rational(1, 3), 2]]), [Fraction(1, 3), 2], "decimal"),
        (pd.DataFrame({"a": [2**62 + 1], "b": [0.5]}), [2**62 + 1, Fraction(1, 2)], "binary"),
        (scipy.sparse.csr_array([[0, 3]]), [0, 3], "decimal"),
        (iter([(1, 2)]), [1, 2], "decimal"),
    ],
)
def test_kinds_of_input(X, expected, source):
    points = as_points(X)
    assert (points.fractions(), points.source) == ([expected], source)


def test_a_long_double_keeps_its_digits():
    third = np.longdouble(1) / 3
    assert as_points(np.array([[third]]))[0, 0] == Fraction(*third.as_integer_ratio())


def test_numbers_past_pythons_digit_limit_become_text_and_return():
    points = as_points([[10**5000], [Fraction(1, 10**5000)]])
    assert read_points(points.texts()) == ([[10**10000], [1]], [10**5000])
    assert np.asarray(points).tolist() == [[np.inf], [0]]


def test_indexing():
    points = as_points(pd.DataFrame({"a": ["0.5", "1"], "b": [2, 3]}))
    assert (points[0], points[:, 1], points[1, 0]) == ([Fraction(1, 2), 2], [2, 3], 1)
    assert (points[1:, 1:].fractions(), points[:, [1]].columns) == ([[3]], ("b",))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([1, 2], "one point a row"),
        ([[1, 2], [3]], "rows of one length"),
        ("table.csv", "must be a table"),
        ([[1, float("nan")]], r"X\[0, 1\] must be a finite number"),
        ([[1, 2], [None, 3]], r"X\[1, 0\]"),
        ([["one"]], r"X\[0, 0\]"),
        (np.array([[1j]]), r"X\[0, 0\]"),
        (np.array([["2020-01-01"]], "datetime64[ns]"), "must hold numbers"),
        (np.ma.masked_equal([[1, 2]], 2), r"X\[0, 1\] is masked"),
        (list(np.ma.masked_equal([[1, 2]], 2)), r"X\[0, 1\] is masked"),
        ([[1, np.ma.masked]], r"X\[0, 1\]"),
        (pd.DataFrame({"a": pd.Categorical([1, 2])}), "holds categories"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None])}), r"X\[1, 1\]"),
    ],
)
def test_bad_input_names_its_place(X, message):
    with pytest.raises(InputError, match=message):
        as_points(X)


def test_limits(monkeypatch):
    with pytest.raises(LimitError, match="entries"):
        as_points(np.broadcast_to(1.0, (10**6, 10**3)))
    monkeypatch.setattr(conversion, "TOTAL_BITS", 1000)
    with pytest.raises(LimitError, match="one denominator"):
        as_points([[Fraction(1, k)] for k in range(1, 100)])


@pytest.fixture
def flushing():
    """Set the two bits of MXCSR that take subnormals for zero, as PyTorch can."""
    if (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"):
        pytest.skip("the layout of the floating-point environment is that of glibc on x86-64")
    libm, before = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    libm.fesetenv((ctypes.c_uint32 * 8)(*before[:7], before[7] | 0x8040))
    yield
    libm.fesetenv(before)


def subnormals(dtype):
    """The column -1, 1, 2, in units of the smallest number of the type."""
    size = np.dtype(dtype).itemsize
    return np.array([[1 + (1 << 8 * size - 1)], [1], [2]], f"u{size}").view(dtype)


@pytest.mark.parametrize(("dtype", "bits"), [("f8", 1074), ("f4", 149), ("f2", 24)])
@pytest.mark.parametrize(
    "form", [np.asarray, list, pd.DataFrame, lambda X: [list(row) for row in X]]
)
def test_subnormals_while_the_processor_flushes_them(flushing, dtype, bits, form):
    assert subnormals("f8")[1, 0] == 0
    X = form(subnormals(dtype))
    assert as_points(X).fractions() == [[Fraction(k, 2**bits)] for k in (-1, 1, 2)]
    assert ep.separate(X, [0, 0, 1], bias=True).separable
    assert ep.count_dichotomies(X, bias=True) == 6
    assert ep.train(X, [0, 1, 1], bias=False).converged
    assert (
        len(ep.separate_classes([[1], [2], [3]] * 2, [*subnormals(dtype)[:, 0]] * 2, bias=True))
        == 3
    )
