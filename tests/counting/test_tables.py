from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.counting import beta, tables
from tests.counting import oracles

rows = st.lists(st.integers(0, 160)) | st.builds(range, st.just(0), st.just(130), st.integers(1, 9))


@given(st.integers(0, 150), rows, st.fractions(0, 1, max_denominator=20), st.booleans())
def test_tables_over_k_against_exact_fractions(n, ks, p, other_side):
    for table, oracle, side in (
        (tables.binomial_tail_table, oracles.tail, {"upper": other_side}),
        (tables.binomial_pmf_table, oracles.pmf, {"complement": other_side}),
    ):
        expected = {k: abs(other_side - oracle(n, k, p)) for k in [-1, *ks]}
        assert list(table(n, [-1, *ks], p, exact=True, **side).items()) == list(expected.items())
        for k, real in table(n, ks, p, digits=4, **side).items():
            assert Decimal(str(real)) == oracles.rounded(expected[k], 4)
            assert float(real) == float(expected[k])


@given(rows, st.integers(0, 70), st.booleans())
def test_tables_over_P_against_single_values(Ps, N, bias):
    for table, single, options in (
        (tables.cover_count_table, ep.cover_count, {}),
        (tables.cover_count_table, ep.cover_count, {"digits": 3}),
        (tables.cover_probability_table, ep.cover_probability, {"complement": True}),
        (tables.cover_probability_table, ep.cover_probability, {"log": True}),
    ):
        found = {P: repr(value) for P, value in table(Ps, N, bias=bias, **options).items()}
        assert found == {P: repr(single(P, N, bias=bias, **options)) for P in Ps}


def test_huge_sizes():
    n = 10**18
    ks = [*range(3 * 10**17 - 50, 3 * 10**17 + 50, 7), 5, n // 2, n // 2 + 1]
    for k, value in tables.binomial_tail_table(n, ks, "0.3", log=True).items():
        assert str(value) == str(ep.binomial_tail(n, k, "0.3", log=True))
    Ps = range(n - 9, n + 9)
    assert tables.cover_count_table(Ps, 3) == {P: P**2 - P + 2 for P in Ps}
    for P, value in tables.cover_probability_table(Ps, n // 2, digits=40).items():
        assert str(value) == str(ep.cover_probability(P, n // 2, digits=40))


def test_neighbours_share_their_work(monkeypatch):
    calls, lower_tail = [], beta.lower_tail
    monkeypatch.setattr(beta, "lower_tail", lambda *args: calls.append(args) or lower_tail(*args))
    for table in (
        tables.binomial_tail_table(10**9, range(499_999_000, 500_001_000)),
        tables.cover_probability_table(range(999_000, 1_001_000), 500_000, digits=20),
    ):
        assert len({str(value) for value in table.values()}) == 2000
    assert len(calls) <= 6


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tables.cover_count_table(range(10**18), 2), "1,000,000 rows"),
        (lambda: tables.cover_count_table([5, 10**8], 10**7), "--digits"),
        (lambda: tables.cover_count_table(range(10**7 - 500, 10**7), 5 * 10**6), "fewer rows"),
        (lambda: tables.binomial_tail_table(10**8, [1], exact=True), "--digits"),
        (lambda: tables.binomial_tail_table(10**7, range(500), exact=True), "fewer rows"),
        (lambda: tables.binomial_tail_table(10**7, range(10**4), Fraction(1, 10**99_999)), "rows"),
        (lambda: tables.cover_count_table(5, 2), "range or list of P"),
        (lambda: tables.cover_count_table([-1], 2), "P must be at least 0"),
        (lambda: tables.binomial_pmf_table(5, [0.5]), "k must be a whole number"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ep.InputError, match=message):
        make()
