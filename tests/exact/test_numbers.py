import decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.exact.numbers import to_ratio


@settings(max_examples=1000)
@given(st.text("0159.-+eE ", max_size=6))
def test_text_is_read_as_fraction_reads_it_whatever_the_decimal_context(text):
    try:
        expected = Fraction(text).as_integer_ratio()
    except ValueError:
        expected = None
    with decimal.localcontext(prec=1, Emax=1, Emin=-1):
        try:
            assert to_ratio(text, "x") == expected
        except ep.InputError:
            assert expected is None


@pytest.mark.parametrize("text", ["1_0", "nan", "inf", "1/2/3", "1/", "/2", "1/0", "\u0663"])
def test_other_text_is_refused(text):
    with pytest.raises(ep.InputError):
        to_ratio(text, "x")


@pytest.mark.parametrize("function", [ep.cover_count, ep.cover_probability])
def test_a_bias_is_true_or_false_and_nothing_else(function):
    assert function(5, 2, bias=np.True_) == function(5, 3)
    with pytest.raises(ep.InputError, match="bias must be True or False, not 'False'"):
        function(5, 2, bias="False")


def test_a_value_of_another_type_gets_one_line_that_lists_the_types():
    with pytest.raises(ep.InputError, match="int, float, Fraction, Decimal or text") as caught:
        ep.binomial_tail(5, 2, sympy.eye(2))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("start", [np.array([[True, False]]), sympy.Matrix([1, 0]), [np.True_, 0]])
def test_weights_may_be_a_row_or_a_column(start):
    assert ep.train([[1, 2]], [1], bias=False, start=start).weights == [1, 0]
