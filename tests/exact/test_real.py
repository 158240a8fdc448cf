import decimal
import math
import operator
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, ctx, fmpq, fmpz

from exactperc import LimitError, Real, UndecidedError, binomial_tail
from exactperc.exact.rounding import Interval

ROOT_TWO = "1.41421356237309504880168872420969807856967187537694807317667973799"


def root_two(bits):
    return arb(2).sqrt()


def disguised_quarter(bits):
    return arb(2).sqrt() ** 2 / 8


def test_digits_and_double():
    real = Real(root_two, 5)
    assert (str(real), repr(real), float(real)) == ("1.4142", "Real(1.4142)", math.sqrt(2))
    assert str(real.with_digits(60)) == ROOT_TWO[:60] + "8"


def test_refines_through_cancellation():
    real = Real(lambda bits: (1 + arb("1e-300")).log() * 3, 3)
    assert (str(real), float(real)) == ("3.00e-300", 3e-300)


def test_a_tie_that_no_ball_decides_is_undecided_and_shows_its_enclosure():
    real = Real(disguised_quarter, 1, top=256)
    with pytest.raises(UndecidedError, match=r"at 256 bits .*0\.25"):
        str(real)
    assert repr(real).startswith("Real(undecided")
    with pytest.raises(UndecidedError):
        real < Fraction(1, 4)  # noqa: B015
    assert float(real) == 0.25


def test_comparisons_are_of_the_true_value():
    real = Real(root_two, 3)
    assert Fraction(ROOT_TWO) < real < math.sqrt(2)
    assert -math.inf < 1 < Decimal("1.414") < real <= real < mpmath.mpf(1.5) < math.inf
    assert real > Real.exact(1) and real == Real(root_two, 9) and real < math.inf
    assert real != "1.41" and real != math.nan and real != 1j
    assert Fraction(1, 3) == Real.exact(Fraction(1, 3)) != 1 / 3
    assert Real.exact(Fraction(1, 2)) == 0.5 and real and not Real.exact(0)
    with pytest.raises(TypeError):
        real < "2"  # noqa: B015


def test_comparisons_at_an_open_end_and_at_vast_exponents():
    below_one = Real(lambda bits: Interval(fmpz(10) ** bits - 1, fmpz(10) ** bits, -bits))
    assert 0.999 < below_one < 1
    tiny = Real(lambda bits: Interval(fmpz(3), fmpz(3), -(10**18)))
    assert tiny == Real(lambda bits: Interval(fmpz(30), fmpz(30), -(10**18) - 1))
    assert 0 < tiny < 5e-324


def test_bounds_hold_the_value_and_are_narrow():
    low, high = (m * Fraction(2) ** e for m, e in Real(root_two, 30).bounds())
    assert low**2 < 2 < high**2 and high - low < Fraction(1, 10**29)
    assert Real.exact(Fraction(3, 8)).bounds() == ((3, -3), (3, -3))


@pytest.mark.parametrize("precision", [5, 53, 1000])
def test_mpmath_gets_the_nearest_number_at_its_own_precision(precision):
    context = mpmath.mp.clone()
    context.prec = precision
    assert context.mpf(Real(root_two, 3)) == context.sqrt(2)
    assert context.mpf(Real.exact(1 + Fraction(1, 2**precision))) == 1
    assert Real.exact(1 + Fraction(2, 2**precision)) == 1 + context.eps > Real.exact(1)
    assert mpmath.mp.prec == 53


def test_formats_round_once():
    real = Real.exact(Fraction(1, 8) + Fraction(1, 10**40), 4)
    assert f"{real} {real:>7} {real:.2f} {real:9.1e}" == "0.1250  0.1250 0.13    1.3e-1"
    assert f"{Real.exact(0):.1e}" == "0.0e+00"
    vast = Real(lambda bits: arb((1, -(10**19))))
    assert f"{vast:.2e} {vast:.3f}" == "7.29e-3010299956639811953 0.000"
    assert Real.exact(Fraction(1, 10**9), 2)._repr_latex_() == r"$1.0 \times 10^{-9}$"


def test_minus_infinity():
    real = Real(lambda bits: arb("-inf"))
    assert str(real) == f"{real:.2f}" == "-inf" and float(real) == mpmath.mpf(real) == -math.inf
    assert real == -math.inf and real < -(10**400)
    with pytest.raises(OverflowError, match="no mantissa"):
        real.bounds()


def test_pickles_after_use():
    real = Real(root_two, 7)
    assert str(real) == str(pickle.loads(pickle.dumps(real))) == "1.414214"


def test_threads_at_different_precisions_leave_flint_as_it_was():
    before, lengths = ctx.prec, [5, 60, 20, 40] * 25
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda digits: str(Real(root_two, digits)), lengths))
    assert texts == [f"{Decimal(ROOT_TWO):.{digits}g}" for digits in lengths]
    assert ctx.prec == before


KINDS = [float, Decimal, mpmath.mpf, np.float16, np.float32, np.longdouble]
RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["inf", "-inf", "nan", "0", "-2", "0.171875", "0.25"])
def test_comparisons_with_any_float_are_those_of_a_float(kind, text):
    minus_infinity = binomial_tail(5, -1, log=True)
    for real, double in (binomial_tail(10, 3), 0.171875), (minus_infinity, -math.inf):
        for holds in RELATIONS:
            assert holds(real, kind(text)) == holds(double, float(text))
            assert holds(kind(text), real) == holds(float(text), double)


def test_comparisons_with_other_exact_numbers():
    real = binomial_tail(10, 3)
    for equal in fmpq(11, 64), sympy.Rational(11, 64), 0.171875 + 0j:
        assert real == equal and equal == real
    assert fmpz(0) < real < fmpq(1, 5) and -sympy.oo < real < sympy.oo and real == arb(0.171875)
    assert Decimal("1e-301030") < binomial_tail(10**6, 0) < Decimal("2e-301030")
    assert Decimal("-1e-999999999") < real < mpmath.mpf("1e999999999")


def test_formats_ignore_the_decimal_context():
    strict = decimal.Context(2, decimal.ROUND_DOWN, traps=[decimal.Inexact, decimal.FloatOperation])
    with decimal.localcontext(strict):
        real = binomial_tail(10, 3, digits=6)
        assert f"{real:.3f} {real:.1%} {real:.2e} {real:e}" == "0.172 17.2% 1.72e-1 1.71875e-1"


@pytest.mark.parametrize("spec", ["e", "E", "f", "%", "+", "12", "012", ".>12", "=+12,"])
def test_formats_without_a_precision_show_the_digits_as_decimal_does(spec):
    assert format(Real(root_two, 5), spec) == format(Decimal("1.4142"), spec)
    assert format(Real.exact(-12345, 6), spec) == format(Decimal("-12345.0"), spec)


def test_formats_of_vast_exponents():
    tiny = binomial_tail(10**19, 0, digits=3)
    assert f"{tiny:e}" == f"{tiny:>5}" == str(tiny) == "7.29e-3010299956639811953"
    assert f"{Real.exact(Fraction(1, 10**5), 1):08}" == "00001e-5"
    with pytest.raises(LimitError, match="fixed-point"):
        format(tiny, "f")


def test_a_format_knows_on_which_side_of_a_tie_the_value_lies():
    above = Real(lambda bits: Interval(25 * fmpz(10) ** bits, 25 * fmpz(10) ** bits + 1, -bits - 2))
    assert f"{above:.1f}" == "0.3"


def test_floor_and_ceiling_are_of_the_true_value():
    tiny, near_one = binomial_tail(10**6, 5), binomial_tail(10**6, 900_000)
    for real, whole in [(tiny, (0, 1)), (near_one, (0, 1)), (Real.exact(-3), (-3, -3))]:
        assert (math.floor(real), math.ceil(real)) == whole
    assert math.floor(binomial_tail(10**6, 900_000, log=True)) == -1


def test_sympy_gets_the_digits_and_the_right_side_of_one():
    exact = sympy.Rational(sum(math.comb(2000, i) for i in range(4)), 2**2000)
    assert abs(sympy.sympify(binomial_tail(2000, 3, digits=30)) / exact - 1) < 1e-30
    assert sympy.sympify(binomial_tail(5, -1, log=True)) == -sympy.oo
    assert sympy.Integer(1) > binomial_tail(10**6, 900_000)
