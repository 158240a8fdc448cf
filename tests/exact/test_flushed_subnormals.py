"""Single numbers keep their values while the processor takes subnormals for zero."""

from fractions import Fraction

import pytest
from flint import arb, fmpq

import exactperc as ep
from exactperc.exact.numbers import to_fmpq, to_fraction
from exactperc.exact.rounding import to_double
from exactperc.testing import make_vectors

torch = pytest.importorskip("torch")
LEAST = 5e-324
QUARTERS = [Fraction(n, 2**1076) for n in (*range(-9, 10), 2**54 - 3, 2**54 - 2, 2**54 - 1)]


def test_numbers_go_in_and_come_out_unchanged():
    def answers():
        return (
            (to_fraction(LEAST, "x"), to_fmpq(-LEAST)),
            ep.binomial_tail(1074, 0) == LEAST,
            [to_double(value) for value in QUARTERS],
            to_double(arb((4, -1074), (1, -1074))),
            make_vectors("binomial-cdf"),
        )

    doubles = list(map(float, QUARTERS))
    expected = (Fraction(1, 2**1074), fmpq(-1, 2**1074)), True, doubles, None
    assert (usual := answers())[:4] == expected
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor has no such mode")
    try:
        flushed = answers()
    finally:
        torch.set_flush_denormal(False)
    assert flushed == usual
