import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpz

from exactperc import Real, UndecidedError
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
