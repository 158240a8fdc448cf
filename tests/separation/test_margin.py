from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from sklearn.svm import SVC

import exactperc as ep
from exactperc.kernel.certificates import check_certificate
from tests.separation.oracles import degenerate_sets, dot, signed_rows


@pytest.mark.parametrize(
    ("X", "y", "bias", "squared"),
    [
        ([[0, 0], [3, 4]], [-1, 1], True, Fraction(25, 4)),
        ([[3, 4]], [1], False, 25),
        ([[1, 0], [0, 1]], [1, 1], False, Fraction(1, 2)),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1], True, Fraction(1, 8)),
        ([["0.1"], ["0.3"], ["7"]], [-1, 1, 1], True, Fraction(1, 100)),
        ([["0"], ["2e-100"]], [-1, 1], True, Fraction(1, 10**200)),
        ([[1], [2]], [1, 1], True, None),
        ([[1], [2]], [1, -1], False, None),
    ],
)
def test_known_margins(X, y, bias, squared):
    result = ep.max_margin(X, y, bias=bias)
    assert result.margin_squared == squared
    assert result.to_json()["margin_squared"] == (squared and str(squared))
    assert ("largest margin" in check_certificate(result.certificate)) == (squared is not None)


@given(degenerate_sets())
def test_the_optimality_conditions_hold(case):
    X, y, bias = case
    result = ep.max_margin(X, y, bias=bias)
    if result.margin_squared is None:
        assert not result.separable or (bias and len(set(y)) == 1)
        return
    rows, weights = signed_rows(*case), result.weights
    fields = [dot(row, [*weights, *[result.bias] * bias]) for row in rows]
    assert min(fields) > 0
    assert {fields[i] for i in result.rows} == {min(fields)}
    assert result.margin_squared == min(fields) ** 2 / dot(weights, weights)
    support = zip(*(rows[i] for i in result.rows), strict=True)
    total = [dot(column, result.multipliers) for column in support]
    factor = min(fields) * sum(result.multipliers) / dot(weights, weights)
    assert total == [factor * weight for weight in weights] + [0] * bias


def test_agrees_with_a_hard_margin_svm():
    random = np.random.default_rng(3)
    X = random.standard_normal((300, 6)) * [1, 2, 3, 1, 5, 1] + 4
    fields = X @ random.standard_normal(6)
    y = fields > np.median(fields)
    X[y, 0] += np.sign(np.polyfit(X[:, 0], fields, 1)[0])
    result, machine = ep.max_margin(X, y, bias=True), SVC(kernel="linear", C=1e9, tol=1e-7)
    machine.fit(X, y)
    assert float(result.margin) == pytest.approx(1 / np.linalg.norm(machine.coef_), rel=1e-3)
    assert result.rows == sorted(machine.support_)
    assert result.margin_squared == ep.max_margin(X, y, bias=True, method="exact").margin_squared


def test_the_margin_is_correctly_rounded_even_on_a_tie():
    assert str(ep.max_margin([[1, 1]], [1], bias=False).margin) == "1.4142135623730950488"
    assert str(ep.max_margin([["0.15"]], [1], bias=False, digits=1).margin) == "0.2"
